"""Choosing entities by the standard's EntityFilters."""

import contextlib
import math
import re
import signal
import warnings
from collections.abc import Iterator

import numpy as np
from simulation_interfaces.msg import Bounds, EntityCategory, EntityFilters, Result

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.models.motion.report import POSITION
from drone_sim.quantity import Array
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.standard.results import RefusedError
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.ros.transport.conversion import get_vector
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape
from drone_sim.world import Obstacle

_MOST_CHARACTERS, _MOST_SECONDS = 1000, 0.05
# The classes of POSIX that Python lacks, as far as a name can hold them.
_CLASSES = {'alpha': 'A-Za-z', 'digit': '0-9', 'alnum': 'A-Za-z0-9', 'upper': 'A-Z',
            'lower': 'a-z', 'xdigit': '0-9A-Fa-f', 'punct': r'!-/:-@\[-`{-~', 'space': r'\s',
            'blank': r' \t', 'graph': '!-~', 'print': ' -~', 'cntrl': r'\x00-\x1f'}


def matching(entities: Entities, filters: EntityFilters) -> list[Entity | Obstacle]:
    if filters.tags.tags:
        raise RefusedError(Result.RESULT_FEATURE_UNSUPPORTED,
                           'Entities have no tags; filter by name or by a sphere.')
    found = _named(entities.with_obstacles, filters.filter)
    if categories := [wanted.category for wanted in filters.categories]:
        found = [entity for entity in found if _category(entity) in categories]
    if filters.bounds.type != Bounds.TYPE_EMPTY:
        center, radius = _sphere(filters.bounds)
        found = [entity for entity in found
                 if _is_within(entity, entities.obstacles.time, center, radius)]
    return found


def _category(entity: Entity | Obstacle) -> int:
    if not isinstance(entity, Obstacle):
        return int(EntityCategory.CATEGORY_ROBOT)
    return int(EntityCategory.CATEGORY_STATIC_OBJECT if entity.path is None
               else EntityCategory.CATEGORY_DYNAMIC_OBJECT)


def _named(entities: list[Entity | Obstacle], pattern: str) -> list[Entity | Obstacle]:
    if len(pattern) > _MOST_CHARACTERS:
        raise InputError(f'The filter is past the limit of {_MOST_CHARACTERS} characters; '
                         'shorten it.')
    pattern = re.sub(r'\[:(\w+):\]', lambda found: _CLASSES.get(found[1], found[0]), pattern)
    try:
        with _time_limit(), warnings.catch_warnings():
            warnings.simplefilter('ignore')
            search = re.compile(pattern).search
            return [entity for entity in entities if search(entity.name)]
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f'The filter is no regular expression: {error}.') from None


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """A pattern can take years on a short name, and the simulation waits meanwhile."""
    def give_up(*_: object) -> None:
        raise InputError('The filter takes too long to match; simplify it.')

    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _sphere(bounds: Bounds) -> tuple[Vector, float]:
    if bounds.type != Bounds.TYPE_SPHERE:
        raise RefusedError(Result.RESULT_FEATURE_UNSUPPORTED,
                           'The bounds can only be a sphere; give TYPE_SPHERE.')
    if len(bounds.points) != 2 or not 0 <= bounds.points[1].x < np.inf:
        raise InputError('A sphere needs two points: its centre, and one whose x is its radius.')
    return get_vector(bounds.points[0]), bounds.points[1].x


def _is_within(entity: Entity | Obstacle, time: float, center: Vector, radius: float) -> bool:
    """A vehicle counts as the sphere that holds its contact points."""
    if not isinstance(entity, Obstacle):
        reach = radius + entity.handle.outline_radius
        return math.dist(entity.handle.report()[POSITION], center) <= reach
    point = np.array(center)
    if entity.path is not None:  # Its shapes are stored as they stand at time 0.
        point = entity.displacement_at(time).inverse.apply(point)
    return any(_distance(shape, point) <= radius for shape in entity.collisions or entity.visuals)


def _distance(shape: Shape, point_world: Array) -> float:
    """A mesh, or terrain, counts as the box around it."""
    point = shape.pose.inverse.apply(point_world)
    if shape.kind not in SOLID_KINDS:
        corners = shape.triangles().reshape(-1, 3)
        return math.dist(point, point.clip(corners.min(axis=0), corners.max(axis=0)))
    half = np.array(shape.size) / 2
    if shape.kind == 'sphere':
        return max(math.hypot(*point) - float(half[0]), 0.0)
    if shape.kind == 'cylinder':
        aside, beyond = math.hypot(*point[:2]) - half[0], abs(point[2]) - half[2]
        return math.hypot(max(aside, 0), max(beyond, 0))
    return math.dist(point, point.clip(-half, half))
