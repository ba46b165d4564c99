"""Tasks among obstacles."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.rl.draws import Draws
from drone_sim.rl.flight import Flight, Target
from drone_sim.rl.tasks import Hover
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS
from drone_sim.vehicle.importers.writing import add
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import quaternion_from_rpy
from drone_sim.vehicle.xml.expand import parse_tree
from drone_sim.world import Obstacle, World, forest, gates

_LAYOUTS = 64
_MISSED_WITHIN = 4  # half openings. Further out, it may be on its way round to the gate.
_VELOCITY, _ATTITUDE = slice(3, 6), slice(9, None)  # among the features; the second has the rest


def _level_start(random: Draws, position: Array, heading: Array) -> dict[str, Any]:
    rpy = random.uniform(-0.1, 0.1, 3) * (1, 1, 3)
    rpy[:, 2] += heading
    return {'position': position + random.uniform(-0.3, 0.3, 3),
            'orientation': quaternion_from_rpy(rpy)}


def _is_gate(obstacle: Obstacle) -> bool:
    return obstacle.name.rpartition('/')[2].startswith('gate')


def _opening(gate: Obstacle) -> tuple[Array, float]:
    """Its centre in the world, and the distance from there to the frame."""
    if gate.path is not None:
        raise InputError(f'"{gate.name}" has a path; the gates of a race have to stand still.')
    center, points = gate.pose.position, []
    for shape in gate.collisions:
        if shape.kind in SOLID_KINDS:
            points.append(shape.pose.position[None])
        else:  # the middles of its edges
            corners = shape.triangles()
            points.append(shape.pose.apply((corners + corners[:, (1, 2, 0)]).reshape(-1, 3) / 2))
    frame = np.concatenate(points)
    if frame[:, 2].min() > center[2] - 1e-6:
        center = np.array([*center[:2], (center[2] + frame[:, 2].max()) / 2])
    reach = float(np.linalg.norm(frame - center, axis=1).min())
    if reach < 1e-3:
        raise InputError(f'"{gate.name}" is solid where it is to be flown through; put its origin '
                         'into its opening.')
    return center, reach


class Race(Hover):
    """Fly through gates in their order, as quickly as possible. `passed` counts them."""

    duration = 15.0
    max_distance = 12.0

    def on_create(
        self, vehicle: Vehicle, worlds: Sequence[World], count: int,
    ) -> tuple[Vehicle, Sequence[World]]:
        worlds = worlds or [gates(seed) for seed in range(_LAYOUTS)]
        courses = [list(filter(_is_gate, world.obstacles)) for world in worlds]
        if not all(courses):
            raise InputError('A race needs obstacles whose names begin with "gate"; use '
                             'drone_sim.world.gates(), or name yours so.')
        self._lengths = np.array([len(course) for course in courses])
        # The last is repeated, so that there are always two ahead.
        courses = [course + course[-1:] * (self._lengths.max() + 2 - len(course))
                   for course in courses]
        openings = {gate: _opening(gate) for course in courses for gate in course}
        self._centers = np.array([[openings[gate][0] for gate in course] for course in courses])
        self._reach = np.array([[openings[gate][1] for gate in course] for course in courses])
        self._axes = np.array([[gate.pose.rotation.T for gate in course] for course in courses])
        longest_leg = float(np.linalg.norm(np.diff(self._centers, axis=1), axis=2).max())
        self.max_distance = max(self.max_distance, 1.5 * longest_leg)
        self.passed, self._has_missed = np.zeros(count, int), np.zeros(count, bool)
        self._before, self._gain = np.zeros((count, 3)), np.zeros(count)
        return vehicle, worlds

    def goal(self, random: Draws) -> Array:
        """The layout."""
        return random.layout[:, None].astype(float)

    def _next(self, goal: Array, ahead: int = 0) -> tuple[Indices, Indices]:
        return goal[:, 0].astype(int), self.passed + ahead

    def target(self, goal: Array, time: Array) -> Target:
        return self._centers[self._next(goal)], np.zeros(3), np.zeros(3)

    def start(self, random: Draws, goal: Array) -> dict[str, Any]:
        """Four metres before the first gate."""
        layout = goal[:, 0].astype(int)
        forward = self._axes[layout, 0, 0]
        return _level_start(random, self._centers[layout, 0] - 4 * forward,
                            np.arctan2(forward[:, 1], forward[:, 0]))

    def on_reset(self, chosen: Indices, flight: Flight) -> None:
        self.passed[chosen], self._has_missed[chosen] = 0, False
        self._before[chosen] = flight.position[chosen]

    def on_step(self, flight: Flight) -> None:
        gate = self._next(flight.goal)
        beyond, *aside = (self._axes[gate] * (flight.position - flight.target)[:, None]).sum(2).T
        before = self._before - flight.target
        was_before = (self._axes[gate][:, 0] * before).sum(axis=1) <= 0
        has_crossed = was_before & (beyond > 0) & (self.passed < self._lengths[gate[0]])
        off_center = np.abs(aside).max(axis=0) / self._reach[gate]
        is_through = has_crossed & (off_center < 1)
        self._has_missed |= has_crossed & ~is_through & (off_center < _MISSED_WITHIN)
        self._gain = np.linalg.norm(before, axis=1) - flight.distance + 2 * is_through
        self.passed += is_through
        self._before = flight.position.copy()

    def observe(self, flight: Flight) -> Any:
        after = self._centers[self._next(flight.goal, 1)]
        return [flight.features[:, :3] / 4, flight.features[:, _VELOCITY] / 4,
                flight.in_body(self._axes[self._next(flight.goal)][:, 0]),
                flight.in_body(after - flight.target) / 4, flight.features[:, _ATTITUDE]]

    def reward(self, flight: Flight) -> Array:
        """The metres gained towards the next gate, 2 for passing it, and -5 for a crash."""
        spin = np.square(flight.angular_velocity).sum(axis=1)
        return np.asarray(self._gain - 5 * (flight.has_touched | self._has_missed) - 2e-4 * spin)

    def is_over(self, flight: Flight) -> Mask:
        return np.asarray(super().is_over(flight) | self._has_missed
                          | (self.passed == self._lengths[self._next(flight.goal)[0]]))


def _with_depth_camera(vehicle: Vehicle) -> Vehicle:
    name = 'front'
    while any(optic.prefix == f'camera.{name}' for optic in vehicle.optics):
        name += '_depth'
    robot = parse_tree(vehicle.urdf)
    add(add(robot, 'drone_sim', version='1'), 'camera', name=name, link=vehicle.body_frame,
        rate=50, width=32, height=24, horizontal_fov=1.6, max_range=10)
    seeing = vehicle_from_text(ElementTree.tostring(robot, 'unicode'), vehicle.source,
                               models=vehicle.models)
    return replace(vehicle, optics=seeing.optics)


class Avoid(Hover):
    """Cross a forest at a steady speed and height, seeing it only through a depth camera."""

    duration = 6.0
    speed, height = 3.0, 2.0  # in m/s and m

    def on_create(
        self, vehicle: Vehicle, worlds: Sequence[World], count: int,
    ) -> tuple[Vehicle, Sequence[World]]:
        """A vehicle without a depth camera is given one."""
        if not any('depth' in optic.images for optic in vehicle.optics):
            vehicle = _with_depth_camera(vehicle)
        self._camera = next(optic.name for optic in vehicle.optics if 'depth' in optic.images)
        return vehicle, worlds or [forest(seed) for seed in range(_LAYOUTS)]

    def goal(self, random: Draws) -> Array:
        """The heading in which to fly."""
        return random.uniform(-math.pi, math.pi, 1)

    def target(self, goal: Array, time: Array) -> Target:
        velocity = self.speed * np.column_stack([np.cos(goal), np.sin(goal), 0 * goal])
        return velocity * time[:, None] + (0, 0, self.height), velocity, np.zeros(3)

    def start(self, random: Draws, goal: Array) -> dict[str, Any]:
        return _level_start(random, np.array([0, 0, self.height]), goal[:, 0])

    def observe(self, flight: Flight) -> Any:
        """The image is 1 m over the depth, up to 2; so it is 0 where nothing is in range."""
        ahead = self.target(flight.goal, flight.time)[1] / self.speed
        return {'nearness': (1 / np.maximum(flight.image(self._camera), 0.5))[:, None],
                'state': [flight.features[:, _VELOCITY] / self.speed, flight.in_body(ahead),
                          flight.position[:, 2] - self.height, flight.features[:, _ATTITUDE]]}

    def reward(self, flight: Flight) -> Array:
        """Between 0 and 1: for the speed along the heading, the height, and facing that way."""
        ahead = self.target(flight.goal, flight.time)[1] / self.speed
        lag = 1 - (flight.velocity * ahead).sum(axis=1) / self.speed
        errors = (2 * lag**2 + (flight.position[:, 2] - self.height)**2
                  + 2 * (1 - flight.in_body(ahead)[:, 0])
                  + 0.01 * np.square(flight.angular_velocity).sum(axis=1))
        return np.asarray(1 / (1 + 2 * errors))

    def is_over(self, flight: Flight) -> Mask:
        return np.asarray(flight.has_touched | (abs(flight.position[:, 2] - self.height) > 1.5))
