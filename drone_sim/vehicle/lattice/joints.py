"""Where wings meet. A lattice is only right if their strips have common edges there."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.lattice.planform import Planform

_STRIPS = 8  # from a root to a tip
_NARROW = 0.15  # A gap of less than this share of the chord lets no air through.
_PARALLEL, _IN_LINE = 0.95, 0.7  # cosines between two wings' normals


class Outline:
    """A planform in a lattice. Seen from the front it is a line, whose ends may be moved."""

    def __init__(self, planform: Planform, nose: Array) -> None:
        self.planform, self.ends, self._nose = planform, planform.ends, nose
        self._shifts, self._joints = np.zeros((2, 3)), {*self.ends.tolist(), 0.0}
        self.normal, self.chord = planform.root.rotation[:, 2], planform.mean_chord
        self.area = planform.reach * np.ptp(self.ends) * self.chord

    def quarter_chord(self, places: Array) -> Array:
        share = (places - self.ends[0]) / np.ptp(self.ends)
        return self.planform.quarter_chord(places) + np.c_[1 - share, share] @ self._shifts

    def edges(self) -> Array:
        """From right to left, closer near each joint. Every other one is a strip's middle."""
        parts = [self.ends[:1]]
        for start, end in itertools.pairwise(sorted(self._joints)):
            angles = np.linspace(0, math.pi, 2 * math.ceil(_STRIPS * (end - start)**0.5) + 1)
            parts.append(start + (end - start) * (1 - np.cos(angles[1:])) / 2)
        return np.concatenate(parts)

    def from_front(self, place: float) -> Array:
        point = self.quarter_chord(np.array([place]))[0]
        return np.asarray(point - (point @ self._nose) * self._nose)

    def nearest(self, point: Array) -> float:
        first, last = map(self.from_front, self.ends)
        share = (point - first) @ (last - first) / ((last - first) @ (last - first))
        return float(self.ends[0] + np.clip(share, 0, 1) * np.ptp(self.ends))

    def crossing(self, other: 'Outline') -> float | None:
        """The place at which it passes through the other's plane."""
        start, end = map(other.from_front, other.ends)
        first, last = (np.cross(self.from_front(place) - start, end - start) @ self._nose
                       for place in self.ends)
        if first * last >= 0:
            return None
        return float(self.ends[0] + first / (first - last) * np.ptp(self.ends))

    def is_abreast(self, place: float, other: 'Outline', its_place: float) -> bool:
        """Whether the two chords overlap along the nose."""
        (front, back), (its_front, its_back) = self.chord_at(place), other.chord_at(its_place)
        return bool(min(front, its_front) - max(back, its_back) > 0.01 * self.chord)

    def joint_near(self, place: float, within_m: float) -> float:
        """An old one, or else a new one."""
        near = min(self._joints, key=lambda joint: abs(joint - place))
        place = near if abs(near - place) * self.planform.reach < within_m else place
        self._joints.add(place)
        return place

    def move_end(self, place: float, to: Array) -> None:
        self._shifts[int(place == self.ends[1])] += to - self.from_front(place)

    def chord_at(self, place: float) -> Array:
        places = np.array([place])
        return np.asarray(self.quarter_chord(places) @ self._nose
                          + self.planform.chords(places) * (0.25, -0.75))


def _narrow(one: Outline, other: Outline) -> float:
    return min(_NARROW * one.chord, _NARROW * other.chord, 0.25 * one.planform.reach,
               0.25 * other.planform.reach)


def lies_on(one: Outline, other: Outline) -> bool:
    """Whether they cover each other, by more than an end that could be moved."""
    if abs(one.normal @ other.normal) < _PARALLEL:
        return False
    narrow = _narrow(one, other)
    for place in [*one.ends, *(one.nearest(other.from_front(end)) for end in other.ends),
                  one.ends.mean()]:
        under = other.nearest(point := one.from_front(place))
        depth = max(abs(ends - at).min() * each.planform.reach for each, ends, at in (
            (one, one.ends, place), (other, other.ends, under)))
        if (depth > narrow > np.linalg.norm(other.from_front(under) - point)
                and one.is_abreast(place, other, under)):
            return True
    return False


def join(outlines: Sequence[Outline]) -> list[int]:
    """Close narrow gaps, and put joints where wings meet. Label those that form one wing alike."""
    labels = list(range(len(outlines)))
    # The halves of a wing come first, since others may stand on its middle.
    pairs = sorted(itertools.permutations(labels, 2), key=lambda pair: not _are_halves(
        outlines[pair[0]], outlines[pair[1]]))
    for first, second in pairs:
        one, other = outlines[first], outlines[second]
        if _are_halves(one, other):
            middle = (one.from_front(0) + other.from_front(0)) / 2
            one.move_end(0, middle)
            other.move_end(0, middle)
        elif not (_meet_end_to_end(one, other) and one.normal @ other.normal > _IN_LINE):
            continue
        labels = [labels[second] if label == labels[first] else label for label in labels]
    for one, other in itertools.combinations(outlines, 2):
        place, its_place = one.crossing(other), other.crossing(one)
        if place is not None and its_place is not None and one.is_abreast(place, other, its_place):
            one.joint_near(place, 0.1 * _narrow(one, other))
            other.joint_near(its_place, 0.1 * _narrow(one, other))
    return labels


def _are_halves(one: Outline, other: Outline) -> bool:
    """Up to a chord of fuselage may lie between them, which carries the lift across."""
    a, b = one.planform, other.planform
    gap = a.root.position - b.root.position
    outward = a.side * (a.root.rotation[:, 1] + b.root.rotation[:, 1])
    width = float(np.linalg.norm(gap))
    is_across = width < _narrow(one, other) or (
        width < a.root_chord and gap @ outward > _PARALLEL * width * np.linalg.norm(outward))
    return a.side * b.side == -1 and is_across and bool(one.normal @ other.normal > -0.5)


def _meet_end_to_end(one: Outline, other: Outline) -> bool:
    """Move the first's ends that nearly touch the second. Of two ends, the smaller's moves."""
    narrow, do_meet = _narrow(one, other), False
    for end in one.ends.tolist():
        place = other.nearest(point := one.from_front(end))
        if (np.linalg.norm(other.from_front(place) - point) >= narrow
                or not one.is_abreast(end, other, place)):
            continue
        place = other.joint_near(place, narrow)
        target = other.from_front(place)
        if place in other.ends:
            do_meet = True
            if math.isclose(one.area, other.area):
                other.move_end(place, target := (target + point) / 2)
            elif one.area > other.area:
                continue
        one.move_end(end, target)
    return do_meet
