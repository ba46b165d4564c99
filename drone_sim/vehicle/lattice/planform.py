"""The outline of a wing: one trapezoid, or two that mirror each other."""

import math
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import Array, Range
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element

PLANFORM_ATTRIBUTES = ('planform', 'sweep', 'taper', 'thickness')
_SIDES = {'left': 1, 'right': -1, 'whole': 0}
_SWEEPS, _TAPERS = Range(-1.2, 1.2), Range(0.01, 3)


@dataclass(frozen=True, eq=False)
class Planform:
    """Places along it are shares of the way from the root to a tip, negative to the right."""

    root: Pose  # on the quarter chord
    side: int  # 1 for left, -1 for right, and 0 for both
    reach: float  # from the root to a tip
    root_chord: float
    sweep: float
    taper: float
    control_span: float

    @property
    def mean_chord(self) -> float:
        return self.root_chord * (1 + self.taper) / 2

    @property
    def ends(self) -> Array:
        """Its right place and its left one."""
        return np.array([-1.0 * (self.side <= 0), 1.0 * (self.side >= 0)])

    def quarter_chord(self, places: Array) -> Array:
        """(places, 3), in the body frame."""
        forward, left, _ = self.root.rotation.T
        return np.asarray(self.root.position + self.reach * (
            np.outer(places, left) - np.outer(abs(places), forward) * math.tan(self.sweep)))

    def chords(self, places: Array) -> Array:
        return self.root_chord * (1 + (self.taper - 1) * abs(places))

    def corners(self) -> Array:
        """In order, in the body frame."""
        places = np.insert(self.ends, 1, 0)
        chords = np.outer(self.chords(places), self.root.rotation[:, 0])
        line = self.quarter_chord(places)
        return np.vstack([line + 0.25 * chords, (line - 0.75 * chords)[::-1]])

    def controlled(self, starts: Array, ends: Array) -> Array:
        """The share of each strip that has the control surface. A half has it at its tip."""
        if not self.side:
            return np.full(len(starts), self.control_span)
        outer = np.maximum(abs(starts), abs(ends))
        return np.asarray(((outer - 1 + self.control_span) / abs(ends - starts)).clip(0, 1))


def read_planform(element: Element, root: Pose, span: float, chord: float,
                  control_span: float) -> Planform | None:
    if 'planform' not in element:
        if idle := [name for name in PLANFORM_ATTRIBUTES if name in element]:
            raise element.error(f'{idle[0]} needs the outline; add planform="left", "right" or '
                                '"whole", and put xyz at the root. In a macro, leave out '
                                'aspect_ratio, middle_y and force_y.')
        return None
    if (name := element.text('planform')) not in _SIDES:
        raise element.error(f'planform is "{name[:80]}". {suggest(name, _SIDES)}')
    if abs(sweep := element.number_or('sweep', 0)) > _SWEEPS.high:
        raise element.error(f'sweep is {sweep:g}; it must be {_SWEEPS}, in rad and not degrees.')
    side, taper = _SIDES[name], element.number_or('taper', 1, _TAPERS)
    return Planform(root, side, span if side else span / 2, 2 * chord / (1 + taper), sweep, taper,
                    control_span)
