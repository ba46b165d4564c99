"""From requests (take off, go there, fly at this speed, land) to the controller's setpoint."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.control.settings import OFF, POSITION, VELOCITY
from drone_sim.control.trajectory import Trajectory
from drone_sim.errors import InputError
from drone_sim.physics.kernel.lanes import Quaternion, Vector
from drone_sim.physics.kernel.vectors import ZERO, add_scaled, norm, rotate
from drone_sim.quantity import Array

_STILL_MPS = 0.02
_COAST_S = 0.1  # past a trajectory's end, so that streamed single points keep their feed-forward
_TOUCHDOWN_S = 0.5
_BRAKING_S = 0.2  # the distance in which it stops, over its speed
_LOW_M = 0.05  # From below this, a vehicle with stopped rotors is left to settle.


@dataclass(frozen=True)
class Motion:
    """The body frame's origin at one time."""

    time: float
    position: Vector
    orientation: Quaternion
    velocity_world: Vector
    rate_body: Vector
    clearance: float  # of its lowest point above the ground

    @property
    def is_on_ground(self) -> bool:
        return self.clearance < 1e-4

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
        self._watchful_until, self._busy_at = first.time + 0.5, first.time
        self._plan: Callable[[], Setpoint] = self._stand
        self._task, self._height = 'stand', first.position[2]

    def follows(self, motion: Motion) -> bool:
        """Whether the vehicle can have flown here, or else was reset or moved."""
        gap = motion.time - self._now.time
        speed = norm(motion.velocity_world) + norm(self._now.velocity_world) + 20 * gap
        return gap > 0 and math.dist(motion.position, self._now.position) < 0.01 + speed * gap

    def setpoint(self, motion: Motion) -> Setpoint:
        self._now = motion
        setpoint = self._plan()
        climbs = setpoint.velocity[2] > 0 or (
            setpoint.mode == POSITION and setpoint.position[2] > motion.position[2] + 0.005)
        # A landing also ends on whatever stops it, wherever the ground was thought to be.
        is_down = motion.is_on_ground or (
            self._task == 'land' and abs(motion.velocity_world[2]) < 2 * _STILL_MPS)
        if climbs or not is_down or self._task in ('stand', 'follow'):
            self._busy_at = motion.time
        elif motion.time > self._busy_at + _TOUCHDOWN_S:
            self._last_standing = motion
            self._begin('stand', self._stand)
        return setpoint

    def take_off(self, height: float) -> None:
        if self._is_airborne and self._task != 'land':
            raise InputError('It is in the air already; send a goal_pose to move it.')
        x, y, z = self._now.position
        lowest = z - self._now.clearance if self._is_airborne else z
        self._hold((x, y, max(z, lowest + height)), self._now.yaw)

    def go_to(self, position: Vector, yaw: float, usual_height: float) -> None:
        """A z of exactly 0, which is what rviz sends, keeps the height, or takes off."""
        x, y, z = position
        if z == 0 and self._is_airborne:
            z = self._height if self._task == 'hold' else self._now.position[2]
        elif z == 0:
            z = self._now.position[2] + usual_height
        self._hold((x, y, z), yaw)

    def fly_at(self, velocity: Vector, yaw_rate: float, in_world: bool, timeout: float) -> None:
        """Outside the world frame, x is along the heading and z is still up."""
        is_idle = not (any(velocity) or yaw_rate)
        if is_idle and self._task != 'steer':
            return  # A joystick at rest sends these, and they must not cancel a landing.
        if self._task == 'stand' and velocity[2] <= 0:
            raise InputError('it is on the ground; call takeoff, or ask for a climb.')
        if self._task != 'steer' and (
                self._task != 'hold' or abs(self._height - self._now.position[2]) > 0.1):
            self._height = self._now.position[2]
        until = -math.inf if is_idle else self._now.time + (timeout or math.inf)
        first_yaw = [] if self._task == 'steer' else [self._now.yaw]

        def plan() -> Setpoint:
            now, yaw = self._now, first_yaw.pop() if first_yaw else None
            x, y, z = velocity if now.time < until else ZERO
            if z:
                self._height = now.position[2] + _BRAKING_S * now.velocity_world[2]
            else:
                z = (self._height - now.position[2]) / (3 * _BRAKING_S)
            if now.time >= until and norm(now.velocity_world) < 5 * _STILL_MPS:
                self._hold((*now.position[:2], self._height), yaw)
            half = 0.0 if in_world else now.yaw / 2
            return Setpoint(VELOCITY, yaw=yaw, yaw_rate=yaw_rate * (now.time < until),
                            velocity=rotate((0.0, 0.0, math.sin(half), math.cos(half)), (x, y, z)))

        self._begin('steer', plan)

    def follow(self, start: float | None, offsets: Sequence[float], knots: Array) -> None:
        """Fly through points that come `offsets` seconds after `start`, or after now."""
        times = [(self._now.time if start is None else start) + offset for offset in offsets]
        if times[0] > self._now.time:
            if offsets[0] == 0:  # Its own start, where it is at rest unless it says otherwise.
                knots = np.concatenate([np.nan_to_num(knots[:1]), knots[1:]])
            lead_times, lead = self._lead_in(times[0])
            times, knots = [*lead_times, *times], np.concatenate([lead, knots])
        trajectory = Trajectory(times, knots)

        def plan() -> Setpoint:
            if self._now.time > trajectory.end + _COAST_S:
                x, y, z, yaw = knots[-1, 0].tolist()
                self._hold((x, y, z), yaw)
                return self._plan()
            value, speed, acceleration, jerk = trajectory.at(self._now.time).tolist()
            return Setpoint(POSITION, value[:3], value[3], speed[:3], acceleration[:3], jerk[:3],
                            speed[3])

        self._begin('follow', plan)

    def land(self) -> None:
        if self._task == 'stand':
            raise InputError('It is on the ground already.')
        x, y, _ = add_scaled(self._now.position, 3 * _BRAKING_S, self._now.velocity_world)
        yaw = self._now.yaw
        self._begin('land', lambda: Setpoint(
            POSITION, (x, y, self._now.position[2]), yaw,
            (0, 0, -min(max(0.8 * self._now.clearance, 0.3), 1.5))))

    @property
    def _is_airborne(self) -> bool:
        return self._task != 'stand' and not self._now.is_on_ground

    def _begin(self, task: str, plan: Callable[[], Setpoint]) -> None:
        if task != self._task:
            self._busy_at = self._now.time
        self._task, self._plan = task, plan

    def _hold(self, position: Vector, yaw: float | None) -> None:
        setpoint, self._height = Setpoint(POSITION, position, yaw), position[2]
        self._begin('hold', lambda: setpoint)

    def _lead_in(self, until: float) -> tuple[list[float], Array]:
        """From the present motion. Given time, it stops first, or it would swing far out."""
        now, knots = self._now, np.zeros((2, 3, 4))
        knots[:, 0], knots[0, 1, :3] = (*now.position, now.yaw), now.velocity_world
        braking = 0.3 + norm(now.velocity_world) / 3
        if until - now.time < 2 * braking or norm(now.velocity_world) < 5 * _STILL_MPS:
            return [now.time], knots[:1]
        knots[1, 0] += knots[0, 1] * braking / 2
        return [now.time, now.time + braking], knots

    def _stand(self) -> Setpoint:
        now, before = self._now, self._last_standing
        falls = now.velocity_world[2] < (-_STILL_MPS if now.time < self._watchful_until else -1)
        if now.clearance > _LOW_M and (falls
                                       or (now is before and norm(now.velocity_world) > 0.5)):
            self._hold(before.position, before.yaw)
            return self._plan()
        if norm(now.velocity_world) < _STILL_MPS:
            self._last_standing = now
        return Setpoint(OFF)
