"""Mistakes in a description that still leave something to fly."""

import math
from collections.abc import Iterator

import numpy as np

from drone_sim.quantity import RADPS_PER_RPM, STANDARD_GRAVITY
from drone_sim.vehicle.mass import breaks_triangle, link_masses, point_inertia
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.remarks import listing

_UNIT_FACTOR = RADPS_PER_RPM**-2
_USUAL_THRUST_TO_WEIGHT = (1.1, 16)
_LARGEST_M = 10
_MOST_WH_PER_KG = 5000  # of the whole vehicle; far beyond any battery or fuel cell


def find_mistakes(vehicle: Vehicle, tree: Tree) -> Iterator[str]:
    yield from _joints(vehicle, tree)
    if vehicle.mass > 0:
        yield from _triangle(vehicle, tree)
        yield from _size(vehicle, tree)
        yield from _moving_mass(vehicle, tree)
        yield from _soft_wheels(vehicle)
        yield from _idle_wheels(vehicle)
    if not vehicle.rotors and not vehicle.wings:
        if not vehicle.formulas.loads:
            yield 'There are no rotors; add a <drone_sim> element with a <rotor> for each.'
        return
    yield from _missing_constants(vehicle)
    yield from _battery(vehicle)
    if not vehicle.is_aeroplane:
        yield from _authority(vehicle)
        yield from _thrust(vehicle)
        yield from _torque_constants(vehicle)
    yield from _odd_rotors(vehicle)


def _arm(vehicle: Vehicle) -> float:
    """How far the furthest hub is from the middle of them all, if they are for hovering."""
    if vehicle.is_aeroplane or not vehicle.rotors:
        return 0.0
    hubs = np.array([rotor.position for rotor in vehicle.rotors])
    return float(np.linalg.norm((hubs - hubs.mean(axis=0))[:, :2], axis=1).max())


def _joints(vehicle: Vehicle, tree: Tree) -> Iterator[str]:
    driven = {*(rotor.joint for rotor in vehicle.rotors), *vehicle.linkage.by_joint}
    tilting, tilted = [], []
    for index, rotor in enumerate(vehicle.rotors):
        for joint in tree.joints_over(rotor.link):
            if joint.can_move and joint.name not in driven:
                tilting.append(joint.name)
                tilted.append(index)
    if tilting:
        yield (f'Rotor {listing(tilted, 16)}: tilting it takes a servo, so the joint '
               f'{listing(tilting)} is held at zero; add a <servo>, or make it fixed.')
    # A wheel's own joints, on which it spins or swivels, need not move.
    driven |= {joint.name for wheel in vehicle.wheels for joint in tree.joints_over(wheel.link)
               if joint.kind == 'continuous'}
    others = [joint.name for joint in tree.joint_above.values()
              if joint.can_move and joint.name not in (*driven, *tilting)]
    if others and vehicle.rotors:
        yield (f'No servo turns these joints, so they are held at zero: {listing(others)}. Add a '
               '<servo> for each, or make them fixed.')


def _triangle(vehicle: Vehicle, tree: Tree) -> Iterator[str]:
    links = [f'"{name}"' for name, part in link_masses(tree).items()
             if breaks_triangle(part.inertia)]
    if links or breaks_triangle(vehicle.inertia):
        owner = f'link {listing(links)}' if links else 'the vehicle'
        yield (f'The inertia of {owner} breaks the triangle inequality: no real body has one '
               'moment above the sum of the other two. Check the figures, or compute them with '
               'drone-sim inertia.')


def _size(vehicle: Vehicle, tree: Tree) -> Iterator[str]:
    points = np.vstack([vehicle.contact_points, *([*pose.position, 0]
                                                  for pose in tree.body_from_link.values())])
    arm = _arm(vehicle)
    reach = max(arm, (np.linalg.norm(points[:, :3] - vehicle.center_of_mass, axis=1)
                      + points[:, 3]).max())
    gyration = math.sqrt(np.linalg.eigvalsh(vehicle.inertia)[2] / vehicle.mass)
    # An airliner is that large too, but its mass in kg is far above its reach squared.
    is_too_large = reach > _LARGEST_M and vehicle.mass < reach**2
    if is_too_large or (gyration > 10 * _LARGEST_M and not arm):
        yield (f'It is about {2 * max(reach, gyration):.4g} m across; are the lengths in '
               'millimetres? Give them in metres.')
    elif arm > 1e-6 and not 0.1 * arm < gyration < min(1.05 * reach, 1.6 * arm):
        yield (f'The inertia is far too {"small" if gyration < arm else "large"} for the '
               f'geometry: it puts the mass {gyration:.3g} m from the centre, and the rotors are '
               f'at {arm:.3g} m. Check that sizes are in m and it is in kg·m²; '
               f'about {vehicle.mass * arm**2 / 4:.2g} '
               'would be usual for izz.')


def _moving_mass(vehicle: Vehicle, tree: Tree) -> Iterator[str]:
    """The mass properties are those with every servo at zero."""
    if not vehicle.servos:
        return
    parts = {name: part.moved(tree.body_from_link[name])
             for name, part in link_masses(tree).items() if name in vehicle.linkage.hinge_of}
    gyration = math.sqrt(vehicle.inertia.trace() / 2 / vehicle.mass)
    heavy, shifts, shares = [], [], []
    for index, servo in enumerate(vehicle.servos):
        moment, share = np.zeros(3), 0.0
        for name, part in parts.items():
            for hinge in vehicle.linkage.above(name):
                if hinge.servo != index:
                    continue
                arm, axis = part.center - hinge.position, hinge.axis
                moment += hinge.multiplier * part.mass * np.cross(axis, arm)
                share += float(axis @ (part.inertia + point_inertia(part.mass, arm)) @ axis / (
                    axis @ vehicle.inertia @ axis + 1e-300))
        swing = 2 * math.sin(min(max(-servo.lower, servo.upper), math.pi) / 2)
        shift = swing * float(np.linalg.norm(moment)) / vehicle.mass
        if shift > 0.05 * gyration or share > 0.1:
            heavy.append(index)
            shifts.append(shift)
            shares.append(share)
    if heavy:
        yield (f'Servo {listing(heavy, 16)} moves much mass: enough to shift the centre of mass '
               f'by {1000 * max(shifts):.3g} mm, with {max(shares):.0%} of the inertia about its '
               'axis. Both effects are neglected, so expect errors while it is far from zero or '
               'quick.')


def _soft_wheels(vehicle: Vehicle) -> Iterator[str]:
    carried = sum(wheel.stiffness * (wheel.travel or math.inf) for wheel in vehicle.wheels)
    if 0 < carried < vehicle.mass * STANDARD_GRAVITY:
        yield (f'The wheels carry only {carried:.3g} N at the end of their travel, which is less '
               'than the weight, so it may slide on their stops; raise stiffness or travel.')


def _idle_wheels(vehicle: Vehicle) -> Iterator[str]:
    rolling = {index: wheel for index, wheel in enumerate(vehicle.wheels) if wheel.type != 'skid'}
    # A tailsitter may stand on wheels that point along its x, but nothing stands on its side.
    if sideways := [index for index, wheel in rolling.items() if abs(wheel.upward[1]) > 0.9]:
        yield (f'Wheel {listing(sideways)}: its z, along which it gives way, points sideways, so '
               "it carries nothing. If its link's z is the axle, give it rpy=\"1.5708 0 0\" or "
               '"-1.5708 0 0", so that z points up.')
    hull = vehicle.contact_points
    if rolling and (hull[:, 2] - hull[:, 3]).min() < min(
            wheel.position[2] - wheel.radius for wheel in vehicle.wheels) and hull[:, :3].any():
        yield ('Its hull reaches lower than all its wheels, so it stands on that; lower the '
               'wheels. z points up.')


def _missing_constants(vehicle: Vehicle) -> Iterator[str]:
    rotors = list(enumerate(vehicle.rotors))
    if unlimited := [index for index, rotor in rotors if rotor.max_rpm == math.inf]:
        yield f'Rotor {listing(unlimited)}: the speed has no limit; add max_rpm.'
    # Formulas that drive a rotor are taken to give its torque too.
    if torqueless := [index for index, rotor in rotors
                      if rotor.km_per_rpm2 == 0 and not vehicle.formulas.drives_rotor(index)]:
        yield (f'Rotor {listing(torqueless)}: there is no reaction torque; add km_per_rpm2, '
               'km_per_radps2 or cp.')


def _battery(vehicle: Vehicle) -> Iterator[str]:
    capacity, volts = (vehicle.constants.get(f'battery.{name}', 0)
                       for name in ('capacity_ah', 'voltage_full'))
    if capacity * volts > _MOST_WH_PER_KG * vehicle.mass:
        yield f'No battery of {capacity:g} A·h is this light; give capacity_ah in A·h, not mAh.'


def _authority(vehicle: Vehicle) -> Iterator[str]:
    if len(vehicle.rotors) > 1 and _arm(vehicle) < 1e-6:
        yield ('The rotors are all at one point, so they can neither roll nor pitch it; give each '
               "its position, as the <origin> of its joint or as the rotor's xyz.")
        return
    if not vehicle.hover_rpm.any() or max(rotor.axis[2] for rotor in vehicle.rotors) < 1e-3:
        yield 'No rotor pushes upward; a rotor pushes along its own +z, so check each rpy.'
        return
    effect = vehicle.allocation[2:] / np.linalg.norm(vehicle.allocation[:3], axis=0)
    effect[1:] /= _arm(vehicle) or 1
    if vehicle.steering.any():
        effect = np.column_stack([effect, (0, 0, 0, 1)])
    if np.linalg.matrix_rank(effect, tol=1e-4) < 4:
        # The last axis that adds nothing to those before it is the one that is lost.
        ranks = [np.linalg.matrix_rank(effect[:rows], tol=1e-4) for rows in range(1, 5)]
        lost = [axis for axis, before, after in zip(('roll', 'pitch', 'yaw'), ranks, ranks[1:],
                                                    strict=False) if before == after]
        remedy = ('That takes four rotors or more, or three and a servo that tilts one.'
                  if len(vehicle.rotors) < 4 else
                  'Check the spins and the positions: neighbours turn opposite ways.')
        yield f'The {" and ".join(lost)} is uncontrollable: it cannot be set by itself. {remedy}'
    elif not vehicle.can_balance:
        yield ('No rotor speeds lift it without turning it; check the spins, the rotor '
               'positions and the centre of mass.')


def _thrust(vehicle: Vehicle) -> Iterator[str]:
    ratio, (low, high) = vehicle.thrust_to_weight, _USUAL_THRUST_TO_WEIGHT
    # Without a limit, the hover speed times the arm is the only clue: 50 to 200 m/s is usual.
    pace = vehicle.hover_rpm.max() * RADPS_PER_RPM * _arm(vehicle)
    too_slow = ('The thrust constant looks 91 times too small: if it is per rpm², give it as '
                'kf_per_rpm2')
    if (vehicle.hover_rpm > vehicle.max_rpm * (1 + 1e-9)).any():
        worst = int(np.argmax(vehicle.hover_rpm / vehicle.max_rpm))
        remedy = 'Check the masses, the thrust constant and max_rpm.'
        if low < ratio * _UNIT_FACTOR < high:
            remedy = f'{too_slow}. Or is max_rpm in rad/s, or one of the masses in grams?'
        elif low < ratio * 1000 < high:
            remedy = 'Are the masses in grams? Give them in kg.'
        yield (f'It is too heavy to hover: rotor {worst} would need '
               f'{vehicle.hover_rpm[worst]:.0f} rpm and reaches {vehicle.max_rpm[worst]:.0f}. '
               f'{remedy}')
    elif 2 * high < ratio < math.inf or (ratio == math.inf and 0 < pace < 22):
        remedy = ('1000 times too large: was the thrust in grams? Give it in N.'
                  if high * _UNIT_FACTOR < ratio < math.inf else
                  '91 times too large: if it is per (rad/s)², give it as kf_per_radps2.')
        yield (f'It hovers at only {vehicle.hover_rpm.max():.0f} rpm. The thrust constant looks '
               f'{remedy}')
    elif ratio == math.inf and pace > 500 and _arm(vehicle) < _LARGEST_M:
        yield f'It hovers at {vehicle.hover_rpm.max():.0f} rpm. {too_slow}.'


def _torque_constants(vehicle: Vehicle) -> Iterator[str]:
    arm = _arm(vehicle)
    levers = [rotor.km_per_rpm2 / rotor.kf_per_rpm2 for rotor in vehicle.rotors]
    odd = {index: lever for index, lever in enumerate(levers)
           if lever and not 0.008 * arm < lever < 1.5 * arm}
    if odd and 1e-6 < arm < _LARGEST_M:
        yield (f'Rotor {listing(odd)}: torque over thrust is {max(odd.values()):.3g} m, and about '
               f'{0.06 * arm:.2g} m would be usual. Is one constant per rpm² and the other per '
               '(rad/s)², a factor of 91? km is torque over speed squared, not over thrust.')


def _odd_rotors(vehicle: Vehicle) -> Iterator[str]:
    rotors, arm = list(enumerate(vehicle.rotors)), _arm(vehicle)
    for odd, said in (
        ([n for n, rotor in rotors if rotor.diameter > 4 * arm > 1e-6],
         'the propeller is far too large for the frame; give its diameter in m, not inches.'),
        ([n for n, rotor in rotors if max(rotor.time_constant_up, rotor.time_constant_down) > 1],
         'the time constant is above a second; give it in s, not ms.'),
        ([n for n, rotor in rotors if rotor.min_rpm > vehicle.hover_rpm[n] > 0],
         'min_rpm is above the speed of hovering, so it can only climb; lower it.'),
    ):
        if odd:
            yield f'Rotor {listing(odd)}: {said}'
