"""From requests (take off, go there, fly at this speed, land) to the controller's setpoint."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.control.settings import OFF, POSITION, VELOCITY
from drone_sim.control.trajectory import Trajectory
from drone_sim.errors import InputError
from drone_sim.physics.kernel.lanes import Quaternion, Vector
from drone_sim.physics.kernel.vectors import ZERO, norm, rotate
from drone_sim.quantity import Array

_STILL_MPS = 0.02
_COAST_S = 0.1  # past a trajectory's end, so that streamed single points keep their feed-forward
_TOUCHDOWN_S = 0.5


@dataclass(frozen=True)
class Motion:
    """The body frame's origin at one time."""

    time: float
    position: Vector
    orientation: Quaternion
    velocity_world: Vector
    rate_body: Vector

    @property
    def yaw(self) -> float:
        return heading(self.orientation)


@dataclass(frozen=True)
class Setpoint:
    """A yaw of None leaves the heading where the controller has turned it to."""

    mode: float
    position: Sequence[float] = ZERO
    yaw: float | None = None
    velocity: Sequence[float] = ZERO
    acceleration: Sequence[float] = ZERO
    jerk: Sequence[float] = ZERO
    yaw_rate: float = 0.0


def heading(orientation: Quaternion) -> float:
    east, north, _ = rotate(orientation, (1.0, 0.0, 0.0))
    return math.atan2(north, east)


class Guidance:
    """Begins with stopped rotors. If the vehicle turns out to be in the air, it holds it there."""

    def __init__(self, first: Motion) -> None:
        self._now = self._last_standing = first
        self._plan: Callable[[], Setpoint] = self._stand
        self._landing: Callable[[], Setpoint] | None = None
        self._watchful_until = first.time + 0.5

    @property
    def is_flying(self) -> bool:
        return self._plan != self._stand

    def follows(self, motion: Motion) -> bool:
        """Whether the vehicle can have flown here, or else was reset or moved."""
        gap = motion.time - self._now.time
        speed = norm(motion.velocity_world) + norm(self._now.velocity_world) + 20 * gap
        return gap > 0 and math.dist(motion.position, self._now.position) < 0.01 + speed * gap

    def setpoint(self, motion: Motion) -> Setpoint:
        self._now = motion
        return self._plan()

    def take_off(self, height: float) -> None:
        if self.is_flying and self._plan is not self._landing:
            raise InputError('It is in the air already; send a goal_pose to move it.')
        x, y, z = self._now.position
        self._hold((x, y, max(z, height) if self.is_flying else z + height), self._now.yaw)

    def go_to(self, position: Vector, yaw: float, usual_height: float) -> None:
        """A z of exactly 0, which is what rviz sends, keeps the height, or takes off."""
        x, y, z = position
        if z == 0:
            z = self._now.position[2] + usual_height * (not self.is_flying)
        self._hold((x, y, z), yaw)

    def fly_at(self, velocity: Vector, yaw_rate: float, in_world: bool, timeout: float) -> None:
        """Outside the world frame, x is along the heading and z is still up."""
        if not self.is_flying and velocity[2] <= 0:
            if any(velocity) or yaw_rate:
                raise InputError('it is on the ground; call takeoff, or ask for a climb.')
            return
        until = self._now.time + (timeout or math.inf)
        first_yaw = [] if self.is_flying else [self._now.yaw]

        def plan() -> Setpoint:
            yaw = first_yaw.pop() if first_yaw else None
            if self._now.time < until and (any(velocity) or yaw_rate):
                half = 0.0 if in_world else self._now.yaw / 2
                turned = rotate((0.0, 0.0, math.sin(half), math.cos(half)), velocity)
                return Setpoint(VELOCITY, yaw=yaw, velocity=turned, yaw_rate=yaw_rate)
            if norm(self._now.velocity_world) < 5 * _STILL_MPS:
                self._hold(self._now.position, yaw)
            return Setpoint(VELOCITY, yaw=yaw)

        self._plan = plan

    def follow(self, start: float | None, offsets: Sequence[float], knots: Array) -> None:
        """Fly through points that come `offsets` seconds after `start`, or after now."""
        now = self._now
        times = [(now.time if start is None else start) + offset for offset in offsets]
        if times[0] > now.time:
            if offsets[0] == 0:  # Its own start, where it is at rest unless it says otherwise.
                knots = np.concatenate([np.nan_to_num(knots[:1]), knots[1:]])
            here = [(*now.position, now.yaw), (*now.velocity_world, 0), (0, 0, 0, 0)]
            times, knots = [now.time, *times], np.concatenate([[here], knots])
        trajectory = Trajectory(times, knots)

        def plan() -> Setpoint:
            if self._now.time > trajectory.end + _COAST_S:
                return Setpoint(POSITION, knots[-1, 0, :3].tolist(), knots[-1, 0, 3])
            value, speed, acceleration, jerk = trajectory.at(self._now.time).tolist()
            return Setpoint(POSITION, value[:3], value[3], speed[:3], acceleration[:3], jerk[:3],
                            speed[3])

        self._plan = plan

    def land(self) -> None:
        if not self.is_flying:
            raise InputError('It is on the ground already.')
        x, y, _ = self._now.position
        yaw, moving_at = self._now.yaw, self._now.time

        def plan() -> Setpoint:
            nonlocal moving_at
            now = self._now
            if abs(now.velocity_world[2]) > 2 * _STILL_MPS:
                moving_at = now.time
            if now.time > moving_at + _TOUCHDOWN_S:
                self._plan, self._last_standing = self._stand, now
            sink = min(max(0.8 * now.position[2], 0.3), 1.5)
            return Setpoint(POSITION, (x, y, now.position[2]), yaw, (0, 0, -sink))

        self._plan = self._landing = plan

    def _hold(self, position: Vector, yaw: float | None) -> None:
        setpoint = Setpoint(POSITION, position, yaw)
        self._plan = lambda: setpoint

    def _stand(self) -> Setpoint:
        now, before = self._now, self._last_standing
        if now.velocity_world[2] < (-_STILL_MPS if now.time < self._watchful_until else -1) or (
                now is before and norm(now.velocity_world) > 0.5):
            self._hold(before.position, before.yaw)
            return self._plan()
        if norm(now.velocity_world) < _STILL_MPS:
            self._last_standing = now
        return Setpoint(OFF)
