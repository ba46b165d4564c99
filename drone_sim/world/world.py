"""Obstacles, and the worlds that they make up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from drone_sim.errors import InputError, suggest
from drone_sim.quantity import Array
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.appearance.patterns import pattern_material
from drone_sim.vehicle.geometry.shapes import ALL_BITS, Shape
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.world.path import BEGINNING, path_at

MAX_SHAPES = 50_000
TOO_MANY_SHAPES = f'there are more shapes than the limit of {MAX_SHAPES}; join them into a mesh.'
# In a camera's labels. The obstacles' follow.
NO_LABEL, GROUND_LABEL, VEHICLE_LABEL, FIRST_LABEL, LAST_LABEL = 0, 1, 2, 3, 65_535
# The ground's texture lies with +x to the right and +y up, and its middle at the origin.
USUAL_GROUND = pattern_material('grass')


@dataclass(frozen=True, eq=False)
class Obstacle:
    """Its shapes and its pose are in the world frame, at time 0."""

    name: str
    collisions: tuple[Shape, ...]
    visuals: tuple[Shape, ...]
    pose: Pose = field(default_factory=Pose)
    path: Array | None = None  # as path.py has it
    label: int = NO_LABEL  # Without one, its world gives it the next that is free.

    def moved(self, pose: Pose) -> 'Obstacle':
        collisions = tuple(shape.moved(pose) for shape in self.collisions)
        visuals = collisions if self.visuals is self.collisions else tuple(
            shape.moved(pose) for shape in self.visuals)
        path = self.path
        if path is not None:
            path = path.copy()
            path[1:, 1:4] = pose.apply(path[1:, 1:4])
        return replace(self, collisions=collisions, visuals=visuals, pose=pose @ self.pose,
                       path=path)

    @property
    def begins_at(self) -> float:
        return 0.0 if self.path is None else float(self.path[BEGINNING])

    def beginning_at(self, time: float) -> 'Obstacle':
        if self.path is None:
            return self
        path = self.path.copy()
        path[BEGINNING] = time
        return replace(self, path=path)

    def pose_at(self, time: float) -> Pose:
        """Where its path has taken it at this time."""
        if self.path is None:
            return self.pose
        *position, yaw = path_at(self.path, 0, time)
        return Pose(rotation_from_rpy(np.array([0, 0, yaw])) @ self.pose.rotation,
                    np.array(position))

    def displacement_at(self, time: float) -> Pose:
        """What takes its shapes from where they are at time 0 to where they are then."""
        return self.pose_at(time) @ self.pose.inverse

    def twist_during(self, time: float, duration: float) -> tuple[Array, Array]:
        """Its mean velocity and rate over a short time, in the world frame."""
        now, then = self.pose_at(time), self.pose_at(time + duration)
        rotation_vector = 2 * Pose(then.rotation @ now.rotation.T).quaternion[:3]
        return (then.position - now.position) / duration, rotation_vector / duration


def labelled(obstacles: Iterable[Obstacle], beside: Iterable[Obstacle]) -> tuple[Obstacle, ...]:
    taken = {obstacle.label for obstacle in beside}
    free = (label for label in range(FIRST_LABEL, LAST_LABEL + 1) if label not in taken)
    return tuple(obstacle if obstacle.label else replace(obstacle, label=next(free, LAST_LABEL))
                 for obstacle in obstacles)


@dataclass(frozen=True, eq=False)
class World:
    """Obstacles and the height of the ground. Make one with `load_world` or `make_world`.

    Vehicles start in it with its `properties`, such as gravity and wind.x.
    """

    source: str
    obstacles: tuple[Obstacle, ...]
    ground_height: float = 0.0  # the z of the level ground, in m
    properties: Mapping[str, float] = field(default_factory=dict)
    ground_bitmask: int = ALL_BITS  # as a shape's collide_bitmask
    ground_material: Material = USUAL_GROUND  # With a texture, it needs a size.

    def __post_init__(self) -> None:
        if len(self.collisions) + len(self.visuals) > MAX_SHAPES:
            raise InputError(f'{self.source}: {TOO_MANY_SHAPES}')
        if not all(obstacle.label for obstacle in self.obstacles):
            object.__setattr__(self, 'obstacles', labelled(self.obstacles, self.obstacles))

    @property
    def site(self) -> tuple[float, float] | None:
        """The latitude and longitude of its origin in degrees, if it states them."""
        if 'gnss.home_latitude' not in self.properties:
            return None
        return self.properties['gnss.home_latitude'], self.properties['gnss.home_longitude']

    @property
    def collisions(self) -> list[Shape]:
        return [shape for obstacle in self.obstacles for shape in obstacle.collisions]

    @property
    def visuals(self) -> list[Shape]:
        return [shape for obstacle in self.obstacles for shape in obstacle.visuals]

    def __getitem__(self, name: str) -> Obstacle:
        for obstacle in self.obstacles:
            if obstacle.name == name:
                return obstacle
        raise self._unknown(name)

    def _unknown(self, name: str) -> InputError:
        return InputError(f'There is no obstacle "{name!s:.80}". '
                          + suggest(str(name), [obstacle.name for obstacle in self.obstacles]))

    def with_obstacles(self, added: Iterable[Obstacle], time: float) -> 'World':
        """Their paths begin at this time."""
        names = {obstacle.name for obstacle in self.obstacles}
        added = tuple(obstacle.beginning_at(time) for obstacle in added)
        for obstacle in added:
            if obstacle.name in names:
                raise InputError(f'There is an obstacle "{obstacle.name}" already; choose another '
                                 'name, or remove that one first.')
        return replace(self, obstacles=self.obstacles + added)

    def rewound(self, time: float = 0.0) -> 'World':
        """All its paths begin at this time."""
        return replace(self, obstacles=()).with_obstacles(self.obstacles, time)

    def __contains__(self, name: str) -> bool:
        return len(self._others(name)) < len(self.obstacles)

    def _others(self, name: str) -> tuple[Obstacle, ...]:
        """A generator's obstacles go by their own names, or together by that of their entry."""
        return tuple(obstacle for obstacle in self.obstacles
                     if name != obstacle.name and not obstacle.name.startswith(f'{name}/'))

    def without(self, name: str) -> 'World':
        if name not in self:
            raise self._unknown(name)
        return replace(self, obstacles=self._others(name))
