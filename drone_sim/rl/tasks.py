"""What is to be learnt. Each method takes and gives arrays with a row per environment."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_sim.kernel.vectors import dot
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.rl.draws import Draws
from drone_sim.rl.flight import Flight, Target
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy
from drone_sim.world import World


class Hover:
    """Reach a point and stay there. For a task of your own, override any part of this."""

    duration = 5.0  # in s, after which an episode is truncated
    max_distance = 1.5  # in m from the target, beyond which it has failed

    def on_create(
        self, vehicle: Vehicle, worlds: Sequence[World], count: int,
    ) -> tuple[Vehicle, Sequence[World]]:
        """Given what the user chose, return what to fly. Each episode draws one of the worlds."""
        return vehicle, worlds

    def on_reset(self, chosen: Indices, flight: Flight) -> None:
        """These environments have begun an episode. It is for a task with a state of its own."""

    def on_step(self, flight: Flight) -> None:
        """Likewise after each action, and before its reward."""

    def goal(self, random: Draws) -> Array:
        """Numbers that describe an episode: here, the point."""
        return np.column_stack([np.zeros((random.count, 2)), np.maximum(random.floor, 0) + 2.5])

    def target(self, goal: Array, time: Array) -> Target:
        """The position, velocity and acceleration to follow, in the world frame."""
        return goal[:, :3], np.zeros(3), np.zeros(3)

    def start(self, random: Draws, goal: Array) -> dict[str, Any]:
        """Arguments of `Simulation.reset`. The rpm is that of hover, unless it is given."""
        position, velocity, _ = self.target(goal, np.zeros(random.count))
        widest = np.array([0.3, 0.3, math.pi])
        return {'position': position + random.uniform(-0.5, 0.5, 3),
                'velocity': velocity + random.uniform(-0.5, 0.5, 3),
                'orientation': quaternion_from_rpy(random.uniform(-widest, widest)),
                'angular_velocity': random.uniform(-0.5, 0.5, 3)}

    def observe(self, flight: Flight) -> Any:
        """A list of blocks of columns, or an image, or a dict of those."""
        return [flight.features]

    def reward(self, flight: Flight) -> Array:
        """Between 0 and 1, so that ending early never pays."""
        rate = tuple(flight.angular_velocity.T)
        return 1 / ((1 + 4 * flight.distance) * (1 + 0.05 * dot(rate, rate)))

    def is_over(self, flight: Flight) -> Mask:
        """Whether the episode terminates."""
        return flight.has_touched | (flight.distance > self.max_distance)


class Tracking(Hover):
    """Follow a figure of eight of random size, pace and direction."""

    duration = 10.0

    def goal(self, random: Draws) -> Array:
        """After the centre: the half widths along x, y and z, the pace in rad/s, and the phase."""
        return np.column_stack([
            super().goal(random), random.uniform((-1.2, -0.6, -0.3), (1.2, 0.6, 0.3)),
            math.tau / random.uniform(5, 10), random.uniform(0, math.tau)])

    def target(self, goal: Array, time: Array) -> Target:
        size, pace, angle = goal[:, 3:6].T, goal[:, 6], goal[:, 6] * time + goal[:, 7]
        sine, cosine = np.sin(angle), np.cos(angle)
        offset = size * np.array([sine, 2 * sine * cosine, cosine])
        velocity = pace * size * np.array([cosine, 2 - 4 * sine * sine, -sine])
        return (goal[:, :3] + offset.T, velocity.T,
                (np.outer((-1, -4, -1), pace * pace) * offset).T)


TaskSource = Hover | type[Hover] | str
