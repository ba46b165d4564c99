"""The box that a replay shows at first: the whole flight, and whole obstacles around it."""

from collections.abc import Iterable, Sequence

import numpy as np

from drone_sim.display.meshes import Mesh
from drone_sim.display.surfaces import Surfaces
from drone_sim.quantity import Array

Box = Array  # (2, 3): the lowest corner, and the highest

EYE = np.array([-1.2, -1.7, 0.95])  # from the middle of the box, over its longest side
_MARGIN = 2.5  # around the flight, in radii of the vehicle
_REACH, _LARGEST = 0.5, 3.0  # over the longest side of the flight's own box
_LEAST_SIDES = np.array([0.8, 0.8, 0.3])  # over the longest side


def box_around(points: Array) -> Box:
    points = np.reshape(points, (-1, 3))
    return np.array([np.nanmin(points, axis=0), np.nanmax(points, axis=0)])


def framed(flown: Array, radius: float, ground: float, obstacles: Iterable[Box]) -> Box:
    """Obstacles come nearest first. One that would dwarf the flight, such as terrain, is cut."""
    content = _grown(box_around(flown), _MARGIN * radius)
    content[0, 2] = min(ground, np.nanmin(flown[:, 2])) - 0.1 * radius
    content[1, 2] = max(ground, content[1, 2])
    longest = _longest_side(content)
    near = _grown(content, _REACH * longest)
    for obstacle in obstacles:
        wider = box_around(np.vstack([content, _grown(obstacle, 0.1 * radius)]))
        is_in_view = _overlap(obstacle, near) or _overlap(obstacle, _proportioned(content))
        if is_in_view and _longest_side(wider) <= _LARGEST * longest:
            content = wider
    return _proportioned(content)


def is_hidden(flown: Array, box: Box, meshes: Sequence[Mesh]) -> bool:
    """Whether what is drawn of them covers much of the flight, as walls and a roof do."""
    surfaces, eye = Surfaces(meshes, -np.inf), box.mean(axis=0) + EYE * _longest_side(box)
    covered = []
    for point in flown[::len(flown) // 20 + 1]:
        hit = surfaces.first_hit(point, (eye - point) / np.linalg.norm(eye - point))
        covered.append(hit is not None and _overlap(box_around(hit.point), box))
    return sum(covered) > len(covered) / 3


def _grown(box: Box, margin: float) -> Box:
    return np.array([box[0] - margin, box[1] + margin])


def _longest_side(box: Box) -> float:
    return float((box[1] - box[0]).max())


def _overlap(first: Box, second: Box) -> bool:
    return bool((first[0] < second[1]).all() and (second[0] < first[1]).all())


def _proportioned(box: Box) -> Box:
    """A thin box is widened to both sides, and a low one is raised."""
    lacking = np.maximum(_LEAST_SIDES * _longest_side(box) - (box[1] - box[0]), 0)
    below = lacking * (0.5, 0.5, 0)
    return np.array([box[0] - below, box[1] + lacking - below])
