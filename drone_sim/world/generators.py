"""Worlds that are drawn from a seed. Each leaves space for a vehicle at the origin."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array, Range
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.world import finishes
from drone_sim.world.world import FIRST_LABEL, MAX_SHAPES, USUAL_GROUND, Obstacle, World

_LENGTH, _DISTANCE = Range(0.01, 1e4), Range(0, 1e4)
_WALL_M, _BAR_M = 0.15, 0.1
_UPRIGHT = np.eye(3)
_PLASTER, _CRATE = (0.82, 0.8, 0.74, 1.0), (0.6, 0.45, 0.3, 1.0)


def forest(
    seed: int = 0, trees: int = 200, size: Sequence[float] = (40, 40),
    radius: Sequence[float] = (0.1, 0.3), height: Sequence[float] = (6, 10), gap: float = 1.2,
    clearing: float = 2.0,
) -> World:
    """Trunks around the origin, at least `gap` apart, and none within `clearing` of it."""
    random = _random(seed)
    count = int(_number('trees', trees, Range(0, MAX_SHAPES // 2, whole=True)))
    sides, radii, heights = _pair('size', size), _pair('radius', radius), _pair('height', height)
    gap, clearing = _number('gap', gap, _DISTANCE), _number('clearing', clearing, _DISTANCE)
    # Each stands somewhere in a cell of its own.
    least = gap + 2 * radii.max()
    cells = np.maximum(np.floor(sides / max(least, math.sqrt(sides.prod() / (2 * count + 1)))), 1)
    cells = np.minimum(cells, 2 * count + 1)
    grid = np.indices(cells.astype(int).tolist()).reshape(2, -1).T
    play = np.maximum(sides / cells - least, 0)
    places = (grid + 0.5) * sides / cells - sides / 2 + play * (random.random(grid.shape) - 0.5)
    places = places[np.hypot(*places.T) >= clearing + radii.max()]
    if len(places) < count:
        raise InputError(f'The forest has room for {len(places)} trees, and not for {count}; make '
                         'its size larger, or its gap or its clearing smaller.')
    shares, parts = random.random((count, 3)).tolist(), []
    places = places[np.argsort(random.random(len(places)))]
    (thinnest, thickest), (lowest, highest) = (2 * radii).tolist(), heights.tolist()
    for index, (girth, growth, shade) in enumerate(shares):
        width = thinnest + (thickest - thinnest) * girth
        length = lowest + (highest - lowest) * growth
        pose = Pose(_UPRIGHT, np.array([*places[index], length / 2]))
        bark = (0.35 + 0.2 * shade, 0.25 + 0.15 * shade, 0.18, 1.0)
        trunk = Shape('cylinder', (width, width, length), pose, bark,
                      material=finishes.bark(index))
        parts.append((f'tree {index + 1}', (trunk,), pose))
    return _world('forest', parts)


def rooms(
    seed: int = 0, count: Sequence[int] = (3, 3), size: float = 5.0, height: float = 3.0,
    door: Sequence[float] = (1.4, 2.2), ceiling: bool = False,
) -> World:
    """A grid of rooms, from the one around the origin towards +x and +y. Doors join them all."""
    random = _random(seed)
    columns, rows = map(int, _pair('count', count, Range(1, 40, whole=True)))
    size, height = _number('size', size), _number('height', height)
    width, lintel = _pair('door', door)
    if width + 4 * _WALL_M > size or lintel >= height:
        raise InputError('The door does not fit into a wall; make it smaller.')
    cells = list(itertools.product(range(columns), range(rows)))
    # A wall is named by the room on its lower side, and by the axis that it divides.
    walls = [((x, y), axis) for x in range(-1, columns) for y in range(-1, rows) for axis in (0, 1)
             if (y, x)[axis] >= 0]
    group_of, parts = {cell: [cell] for cell in cells}, []
    for index in np.argsort(random.random(len(walls))).tolist():
        ((x, y), axis), (chance, along) = walls[index], random.random(2)
        here, there = group_of.get((x, y)), group_of.get((x + 1 - axis, y + axis))
        spans = [(-size / 2, size / 2, 0.0)]  # from, to, and the height at which it begins
        if here and there and (here is not there or chance < 0.25):
            if here is not there:
                here += there
                group_of |= dict.fromkeys(there, here)
            left = -size / 2 + 2 * _WALL_M + along * (size - width - 4 * _WALL_M)
            spans = [(-size / 2, left, 0.0), (left, left + width, lintel),
                     (left + width, size / 2, 0.0)]
        pose = _standing(size * (x + 0.5 - 0.5 * axis), size * (y + 0.5 * axis), 0,
                         axis * math.pi / 2)
        boxes = [_box((_WALL_M, b - a, height - z), (0, (a + b) / 2, (height + z) / 2), _PLASTER,
                      finishes.plaster(index + len(walls) * piece))
                 for piece, (a, b, z) in enumerate(spans)]
        parts.append((f'wall {index + 1}', tuple(box.moved(pose) for box in boxes), pose))
    for number, (x, y) in enumerate(cells, 1):
        shares = random.random(4)
        corner, side = np.sign(shares[:2] - 0.5) * 0.3 * size, size * (0.08 + 0.05 * shares[2])
        pose = _standing(size * x + corner[0], size * y + corner[1], side / 2, math.pi * shares[3])
        crate = Shape('box', (side,) * 3, pose, _CRATE, material=finishes.boards(number))
        parts.append((f'crate {number}', (crate,), pose))
    if ceiling:
        pose = _standing(size * (columns - 1) / 2, size * (rows - 1) / 2, height + _WALL_M / 2, 0)
        slab = Shape('box', (size * columns, size * rows, _WALL_M), pose, _PLASTER,
                     material=finishes.CEILING)
        parts.append(('ceiling', (slab,), pose))
    return _world('rooms', parts, finishes.FLOOR)


def gates(
    seed: int = 0, count: int = 8, spacing: float = 5.0, opening: float = 1.5,
    height: Sequence[float] = (1.5, 3.0), turn: float = 0.8,
) -> World:
    """A course from the origin towards +x, which turns by up to `turn` rad at each gate.

    A gate's pose is the middle of its opening, and it is flown through along its x axis.
    """
    random, count = _random(seed), int(_number('count', count, Range(1, 2000, whole=True)))
    spacing, opening = _number('spacing', spacing), _number('opening', opening)
    heights = _pair('height', height)
    turn, reach = _number('turn', turn, Range(0, 1.5)), (opening + _BAR_M) / 2
    if heights.min() <= reach + _BAR_M:
        raise InputError('The lowest gate would reach into the ground; raise its height.')
    place, heading, parts = np.zeros(2), 0.0, []
    for number, (bend, rise) in enumerate(random.random((count, 2)), 1):
        place = place + spacing * np.array([math.cos(heading), math.sin(heading)])
        # It never turns back, so it never crosses itself.
        before, heading = heading, float(np.clip(heading + turn * (2 * bend - 1), -1.4, 1.4))
        z = heights[0] + rise * (heights[1] - heights[0])
        pose = _standing(place[0], place[1], z, (before + heading) / 2)
        outer = opening + 2 * _BAR_M
        frame = [*(((_BAR_M, _BAR_M, outer), (0, y, 0)) for y in (-reach, reach)),
                 *(((_BAR_M, opening, _BAR_M), (0, 0, up)) for up in (-reach, reach))]
        bars = [_box(sides, center, finishes.ORANGE, finishes.paint(4 * number + bar))
                for bar, (sides, center) in enumerate(frame)]
        bars.append(_box((_BAR_M, _BAR_M, z - outer / 2), (0, 0, -(z + outer / 2) / 2), _PLASTER,
                         finishes.plaster(number)))
        parts.append((f'gate {number}', tuple(bar.moved(pose) for bar in bars), pose))
    return _world('gates', parts)


GENERATORS: dict[str, Callable[..., World]] = {'forest': forest, 'rooms': rooms, 'gates': gates}


def _random(seed: int) -> 'np.random.Generator':
    return np.random.default_rng(int(_number('seed', seed, Range(0, 2**53, whole=True))))


def _number(name: str, value: object, valid: Range = _LENGTH) -> float:
    if isinstance(value, int | float) and valid.holds_number(value):
        return value
    return float(_pair(name, value, valid, 1)[0])


def _pair(name: str, value: object, valid: Range = _LENGTH, most: int = 2) -> Array:
    """One number stands for both."""
    given = np.asarray(value, object)
    if not 1 <= given.size <= most or not all(
            isinstance(x, int | float | np.number) and valid.holds(x) for x in given.flat):
        wanted = 'one or two numbers' if most == 2 else 'one number'
        raise InputError(f'{name} is {value!r:.80}; give {wanted}, {valid}.')
    return np.broadcast_to(given.astype(float).ravel(), 2)


def _standing(x: float, y: float, z: float, yaw: float) -> Pose:
    return Pose(rotation_from_rpy(np.array([0, 0, yaw])), np.array([x, y, z], float))


def _box(size: tuple[float, ...], center: Sequence[float], color: tuple[float, ...],
         material: Material) -> Shape:
    return Shape('box', size, Pose(_UPRIGHT, np.array(center, float)), color, material=material)


def _world(source: str, parts: Sequence[tuple[str, tuple[Shape, ...], Pose]],
           ground: Material = USUAL_GROUND) -> World:
    obstacles = tuple(Obstacle(name, shapes, shapes, pose, label=label)
                      for label, (name, shapes, pose) in enumerate(parts, FIRST_LABEL))
    return World(source, obstacles, ground_material=ground)
