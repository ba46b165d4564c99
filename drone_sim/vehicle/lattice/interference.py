"""From the lattice to the few numbers with which each wing gives the same forces in flight.

A wing's own lift comes from its angle of attack, its control surface, and its rates of roll and
pitch. Each wing takes a share of the own lift of each. What that leaves of the lattice's torque is
a couple.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from drone_sim.quantity import Array, frozen
from drone_sim.vehicle.lattice.joints import Outline, join, lies_on
from drone_sim.vehicle.lattice.vortices import Lattice
from drone_sim.vehicle.parts.rotor import Rotor
from drone_sim.vehicle.parts.wing import Spread, Wing, induced_drag

_SLIPSTREAM = 0.85  # Its width is that of the propeller at speed, and 0.71 of it at rest.
_FACING, _TURNED_ASIDE = 0.1, 0.2  # cosines
_NEGLIGIBLE = 1e-9


def with_interference(wings: Sequence[Wing],
                      warnings: list[str]) -> tuple[tuple[Wing, ...], Array]:
    """Also return what each wing's lift coefficient gains from the own one of each."""
    found, coupling = list(wings), np.zeros((len(wings), len(wings)))
    for outlines, nose in _lattices(wings, warnings):
        chosen = list(outlines)
        solved, coupling[np.ix_(chosen, chosen)] = _solved(
            [wings[number] for number in chosen], list(outlines.values()), nose)
        for number, wing in zip(chosen, solved, strict=True):
            found[number] = wing
    return tuple(found), frozen(coupling * (abs(coupling) > _NEGLIGIBLE))


def _lattices(wings: Sequence[Wing],
              warnings: list[str]) -> list[tuple[dict[int, Outline], Array]]:
    """Wings that point along one axis share one. Each is by the wings' numbers, with its nose."""
    axes = np.vstack([np.eye(3), -np.eye(3)])
    shared: list[tuple[dict[int, Outline], Array]] = [({}, nose) for nose in axes]
    alone = []
    for number, wing in enumerate(wings):
        if not wing.planform:
            continue
        others, nose = shared[int(np.argmax(axes @ wing.forward))]
        outline = Outline(wing.planform, nose)
        covered = [other for other in others if lies_on(outline, others[other])]
        if covered:
            warnings.append(f'The wing on "{wing.link}" lies on that on '
                            f'"{wings[covered[0]].link}", so it feels no other wing; place it '
                            'beside that, or behind.')
        # One that is turned aside meets the air as if that came along its own chord.
        if covered or abs(wing.planform.root.rotation[:, 1] @ nose) > _TURNED_ASIDE:
            alone.append(({number: Outline(wing.planform, wing.forward)}, wing.forward))
        else:
            others[number] = outline
    return [lattice for lattice in (*shared, *alone) if lattice[0]]


def _solved(wings: Sequence[Wing], outlines: Sequence[Outline],
            nose: Array) -> tuple[list[Wing], Array]:
    groups = join(outlines)
    lattice = Lattice(outlines, groups, nose)
    owns = lattice.owners == np.arange(len(wings))[:, None]
    sizes = np.linalg.norm(lattice.lifts, axis=1)
    # Each whole wing alone: at an angle of attack, and with its control surfaces down.
    alone = lattice.circulations(np.column_stack([np.ones(len(sizes)), lattice.controlled]), True)
    loading, flapped = owns * (sizes * alone[:, 0]), owns @ (sizes * alone[:, 1])
    plain = loading.sum(axis=1)
    centers, ups = loading @ lattice.middles / plain[:, None], owns @ lattice.lifts
    ups /= np.linalg.norm(ups, axis=1, keepdims=True)

    upflows = [own[:, None] * _modes(lattice, nose, up, center)
               for own, up, center in zip(owns, ups, centers, strict=True)]
    solved, shares = [], np.zeros((len(wings), len(wings)))
    for index, modes in enumerate(np.hsplit(lattice.circulations(np.hstack(upflows)), len(wings))):
        wing, center, left = wings[index], centers[index], np.cross(ups[index], nose)
        lifts = (owns * sizes) @ modes
        shares[:, index] = lifts[:, 0] / plain[index]
        own = np.r_[plain[index], flapped[index], lifts[index, 2:] / shares[index, index]]
        couples = (modes.T @ np.cross(lattice.middles - center, lattice.lifts)
                   - np.outer(own, shares[:, index] @ np.cross(centers - center, ups)))
        roll, pitch = couples @ nose, couples @ -left
        slipping = (owns[index] * alone[:, 0]) @ lattice.torques_in(
            left, outlines[index].planform.root.position) @ nose
        spread = Spread(
            lift_by_roll=own[2] / wing.area, lift_by_pitch=own[3] / wing.area,
            roll_by_lift=roll[0] / own[0], roll_by_flap=roll[1] / own[1],
            roll_damping=roll[2] / wing.area, pitch_by_lift=pitch[0] / own[0],
            pitch_by_flap=pitch[1] / own[1], pitch_damping=pitch[3] / wing.area,
            roll_by_slip=slipping / plain[index],
            variance=loading[index] @ ((lattice.middles - center) @ left)**2 / plain[index])
        solved.append(_restated(wing, center, plain[index] / wing.area,
                                flapped[index] / plain[index], spread))
    for index, wing in enumerate(solved):
        whole = [outline for outline, group in zip(outlines, groups, strict=True)
                 if group == groups[index]]
        if 'induced_drag' not in wing.stated:
            drag = _induced_drag(wing, whole, shares[index, index])
            solved[index] = replace(wing, induced_drag=drag,
                                    stated={**wing.stated, 'induced_drag': drag})

    areas = np.array([wing.area for wing in wings])
    coupling = (shares - np.eye(len(wings))) * areas / areas[:, None]
    # A slope that is stated is the one that it has behind the others.
    is_stated = np.array(['lift_slope' in wing.stated for wing in wings])
    return solved, coupling * (~is_stated[:, None] | np.equal.outer(groups, groups))


def _modes(lattice: Lattice, nose: Array, up: Array, center: Array) -> Array:
    """The upflow of a unit angle of attack, deflection, rate of roll and rate of pitch."""
    turning = np.cross(lattice.normals, lattice.points - center)
    return np.column_stack([np.ones(len(turning)), lattice.controlled, turning @ nose,
                            turning @ np.cross(nose, up)])


def _restated(wing: Wing, center: Array, slope: float, flapped: float, spread: Spread) -> Wing:
    """`flapped` is the share of its lift that the strips with the control surface command."""
    assert wing.planform
    slope = wing.stated.get('lift_slope', float(slope))
    flap_lift = wing.flap_lift * float(flapped) / wing.planform.control_span
    return replace(wing, position=frozen(center), lift_slope=slope, flap_lift=flap_lift,
                   control_lift=wing.stated.get('control_lift', flap_lift * slope), spread=spread,
                   stated={**wing.stated, 'lift_slope': slope})


def _induced_drag(wing: Wing, whole: Sequence[Outline], gain: float) -> float:
    """`whole` are the parts of its wing, and `gain` is what other wings make of its own lift."""
    if len(whole) > 1:
        span = sum(outline.area / outline.chord for outline in whole)
        return float(induced_drag(span**2 / sum(outline.area for outline in whole)))
    slope, drag = wing.lift_slope, wing.induced_drag
    if gain <= 1 or not 0 < slope * drag < 1:
        return drag
    # Lift that it owes to a wing at its end brings no more pull on its leading edge.
    return float((1 - (1 - slope * drag) / gain) / slope)


def washed_shares(wings: Sequence[Wing], rotors: Sequence[Rotor],
                  moving_links: Collection[str]) -> Array:
    """(wings, rotors): the share of the wing that is right behind the rotor, over its disc."""
    shares = np.zeros((len(wings), len(rotors)))
    for row, wing in zip(shares, wings, strict=True):
        if not wing.planform:
            continue
        right, left = wing.planform.ends
        edges = np.linspace(right, left, 801)
        areas = np.diff(edges[::2]) * wing.planform.chords(edges[1::2])
        middles = wing.planform.quarter_chord(edges[1::2])
        for index, rotor in enumerate(rotors):
            offsets = middles - rotor.position
            aside = np.linalg.norm(np.cross(offsets, wing.forward), axis=1)
            is_washed = (offsets @ wing.forward < 0) & (aside < _SLIPSTREAM * rotor.diameter / 2)
            could_face = rotor.axis @ wing.forward > _FACING or rotor.link in moving_links
            if could_face and is_washed.any():
                row[index] = areas @ is_washed / (areas.sum() * np.pi * rotor.diameter**2 / 4)
    return shares
