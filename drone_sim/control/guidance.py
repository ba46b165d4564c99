"""From requests (take off, go there, fly at this speed, land) to the controller's setpoint."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.control.trajectory import Trajectory
from drone_sim.errors import InputError, warn
from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.kernel.vectors import ZERO, add_scaled, norm, rotate, subtract
from drone_sim.physics.models.control.settings import ATTITUDE, OFF, POSITION, RATES, VELOCITY
from drone_sim.quantity import Array
from drone_sim.simulation.rigs.controller import Setpoint

_STILL_MPS = 0.02
_COAST_S = 0.1  # past a trajectory's end, so that streamed single points keep their feed-forward
_TOUCHDOWN_S = 0.5
_BRAKING_S = 0.2  # the distance in which it stops, over its speed
_LOW_M = 0.05  # From below this, a vehicle with stopped rotors is left to settle.
_FALLING_MPS = 0.3  # more than an estimate is wrong by, while the vehicle stands
_LANDING_MPS = 0.3  # at the end
_PRESSING_MPS2, _DROPPING_MPS = 3.0, 1.5
_CARRIED_LOAD = 0.7  # less than ground effect leaves of the thrust
_SMOOTHING_S = 0.05
_HEIGHT_ERROR_M = 0.3  # of an estimate, at most


@dataclass(frozen=True)
class Motion:
    """The body frame's origin at one time."""

    time: float
    position: Vector
    orientation: Quaternion
    velocity_world: Vector
    rate_body: Vector
    clearance: float  # of its lowest point above the ground
    load: float = 1.0  # the rotors' thrust over the weight

    @property
    def yaw(self) -> float:
        return heading(self.orientation)


def heading(orientation: Quaternion) -> float:
    east, north, _ = rotate(orientation, (1.0, 0.0, 0.0))
    return math.atan2(north, east)


class Guidance:
    """Begins with stopped rotors. If the vehicle turns out to be in the air, it holds it there.

    The motion may be an estimate, with noise and with an error in height. So what is decided from
    it goes by a smoothed velocity, and by more than the height alone.
    """

    def __init__(self, first: Motion, most_acceleration: float = math.inf) -> None:
        self._now = self._last_standing = first
        self._velocity, self._most_acceleration = first.velocity_world, most_acceleration
        self._watchful_until, self._busy_at = first.time + 0.5, first.time
        self._plan: Callable[[], Setpoint] = self._stand
        self._task, self._height = 'stand', first.position[2]
        self._usual_load, self._is_carried = 1.0, False
        self._wanted_climb, self._free_at = 0.0, first.time

    @property
    def is_settling(self) -> bool:
        """Whether it has only just begun, and has had no request."""
        return self._now.time < self._watchful_until

    def setpoint(self, motion: Motion) -> Setpoint:
        period, self._now = motion.time - self._now.time, motion
        self._velocity = add_scaled(self._velocity, min(period / _SMOOTHING_S, 1),
                                    subtract(motion.velocity_world, self._velocity))
        setpoint = self._plan()
        if self._task in ('hold', 'steer', 'follow'):
            self._notice_ground(setpoint, period)
        climbs = setpoint.velocity[2] > 0 or (
            setpoint.mode == POSITION and setpoint.position[2] > motion.position[2] + 0.005)
        is_down = self._is_on_ground
        if climbs or not is_down or self._task in ('stand', 'follow', 'pass on'):
            self._busy_at = motion.time
        elif motion.time > self._busy_at + _TOUCHDOWN_S:
            if motion.clearance > 2 * _HEIGHT_ERROR_M:
                warn(f'Something carries the vehicle {motion.clearance:.1f} m above the ground, '
                     'so its rotors stop. If that is the ground, set ground.height.')
            self._last_standing = motion
            self._begin('stand', self._stand)
        return replace(setpoint, on_ground=True) if is_down else setpoint

    def _notice_ground(self, setpoint: Setpoint, period: float) -> None:
        """Where the estimate is too high, it is found by pressing down in vain, as in landing."""
        now = self._now
        wanted = setpoint.velocity[2]
        if setpoint.mode == POSITION:
            wanted += (setpoint.position[2] - now.position[2]) / _BRAKING_S
        self._wanted_climb += min(period / _BRAKING_S, 1) * (wanted - self._wanted_climb)
        presses = self._wanted_climb < -_LANDING_MPS / 2
        if not presses:
            self._usual_load += min(period / 2, 1) * (now.load - self._usual_load)
        if not presses or abs(self._velocity[2]) > _LANDING_MPS / 2:
            self._free_at = now.time
        if now.clearance > _HEIGHT_ERROR_M or self._wanted_climb > 2 * _STILL_MPS:
            self._is_carried = False
        elif now.time > self._free_at + _TOUCHDOWN_S:
            self._is_carried |= now.load < _CARRIED_LOAD * self._usual_load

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
        first_yaw = None if self._task == 'steer' else self._now.yaw

        def plan() -> Setpoint:
            nonlocal first_yaw
            now, yaw = self._now, first_yaw
            first_yaw = None
            x, y, z = velocity if now.time < until else ZERO
            if z:
                self._height = now.position[2] + _BRAKING_S * now.velocity_world[2]
            else:
                z = (self._height - now.position[2]) / (3 * _BRAKING_S)
            if now.time >= until and self._is_slow:
                self._hold((*now.position[:2], self._height), yaw)
            half = 0.0 if in_world else now.yaw / 2
            return Setpoint(VELOCITY, yaw=yaw, yaw_rate=yaw_rate if now.time < until else 0.0,
                            velocity=rotate((0.0, 0.0, math.sin(half), math.cos(half)), (x, y, z)))

        self._begin('steer', plan)

    def hold_attitude(self, command: Sequence[float], timeout: float) -> None:
        """Roll, pitch, yaw and thrust."""
        roll, pitch, yaw, thrust = command
        self._pass_on(Setpoint(ATTITUDE, yaw=yaw, roll=roll, pitch=pitch, thrust=thrust), timeout)

    def hold_rates(self, command: Sequence[float], timeout: float) -> None:
        """The body rate and the thrust."""
        self._pass_on(Setpoint(RATES, angular_velocity=command[:3], thrust=command[3]), timeout)

    def _pass_on(self, setpoint: Setpoint, timeout: float) -> None:
        """When no more come, it stops and holds; or, on the ground, stops its rotors."""
        if setpoint.thrust < 0:
            raise InputError('its thrust is negative; give it in N, along the rotors.')
        until = self._now.time + (timeout or math.inf)

        def plan() -> Setpoint:
            if self._now.time < until:
                return setpoint
            if self._now.load < 0.9 and self._is_slow and self._now.clearance < _HEIGHT_ERROR_M:
                self._begin('stand', self._stand)
            else:
                self._hold(self._stopping_point(), self._now.yaw)
            return self._plan()

        self._begin('pass on', plan)

    def follow(self, start: float | None, offsets: Sequence[float], knots: Array) -> None:
        """Fly through points that come `offsets` seconds after `start`, or after now."""
        times = [(self._now.time if start is None else start) + offset for offset in offsets]
        if times[0] > self._now.time:
            if offsets[0] == 0:  # Its own start, where it is at rest unless it says otherwise.
                knots = np.concatenate([np.nan_to_num(knots[:1]), knots[1:]])
            lead_times, lead = self._lead_in(times[0])
            times, knots = [*lead_times, *times], np.concatenate([lead, knots])
        trajectory = Trajectory(times, knots, self._most_acceleration)
        if trajectory.is_too_fast[len(times) - len(offsets):].any():
            warn('A trajectory asks for more acceleration than the vehicle has, so it falls '
                 'behind there; leave more time between the points.')

        def plan() -> Setpoint:
            if self._now.time > times[-1] + _COAST_S:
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
        x, y, _ = self._stopping_point()
        yaw, moved_at = self._now.yaw, self._now.time + _TOUCHDOWN_S

        def plan() -> Setpoint:
            nonlocal moved_at
            now = self._now
            if abs(self._velocity[2]) > _LANDING_MPS / 2:
                moved_at = now.time
            # A landing ends on whatever carries it, wherever the ground was thought to be.
            if self._is_carried:
                self._is_carried = self._velocity[2] > -_DROPPING_MPS
            elif now.time > moved_at + 0.1:
                self._is_carried = now.load < _CARRIED_LOAD * self._usual_load
            # Once something holds it up, such as the cushion of ground effect, it presses on.
            pressing = min(_PRESSING_MPS2 * max(now.time - moved_at, 0), 2)
            speed = min(max(0.8 * now.clearance, _LANDING_MPS), 1.5) + pressing
            return Setpoint(POSITION, (x, y, now.position[2]), yaw, (0, 0, -speed))

        self._begin('land', plan)

    @property
    def _is_slow(self) -> bool:
        return bool(norm(self._velocity) < 5 * _STILL_MPS)

    @property
    def _is_airborne(self) -> bool:
        return self._task != 'stand' and not self._is_on_ground

    @property
    def _is_on_ground(self) -> bool:
        sinks = self._velocity[2] < -_LANDING_MPS / 2
        return self._is_carried or (self._now.clearance < 1e-4 and not sinks)

    def _stopping_point(self) -> Vector:
        return add_scaled(self._now.position, 3 * _BRAKING_S, self._now.velocity_world)

    def _begin(self, task: str, plan: Callable[[], Setpoint]) -> None:
        if task != self._task:
            self._busy_at = self._now.time
        self._task, self._plan, self._watchful_until = task, plan, -math.inf
        self._is_carried &= task in ('hold', 'steer') and self._now.clearance < _HEIGHT_ERROR_M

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
        falls = now.velocity_world[2] < (-_FALLING_MPS if self.is_settling else -1)
        began_moving = now is before and norm(now.velocity_world) > 0.5
        if now.clearance > _LOW_M and (falls or began_moving):
            watchful_until = self._watchful_until
            self._hold(before.position, before.yaw)
            self._watchful_until = watchful_until
            return self._plan()
        if not self.is_settling and self._is_slow:
            self._last_standing = now
        return Setpoint(OFF)
