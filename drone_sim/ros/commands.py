"""One vehicle's rotor commands: checked, converted to rpm, and in lockstep matched to states."""

import collections
import math
from collections.abc import Sequence
from typing import Any

from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from drone_sim.errors import InputError, suggest
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.ros.fleet_file import Listed
from drone_sim.ros.inbox import COUNTED_STREAM, STREAM, Inbox
from drone_sim.ros.messages import Complaints, to_nanoseconds
from drone_sim.simulation.fleet import Member

try:
    from actuator_msgs.msg import Actuators
except ImportError:
    Actuators = None

_MAX_WAITING = 100_000
# A rotor that spins up passes through low speeds, so they have to last before they are doubted.
_DOUBT_S = 0.5


class Commands:
    def __init__(
        self, listed: Listed, member: Member, inbox: Inbox, complaints: Complaints, lockstep: bool,
    ) -> None:
        self._listed, self._member, self._complaints = listed, member, complaints
        self._lockstep = lockstep
        rotors = listed.vehicle.rotors
        self._rotors_on = {rotor.joint: [index for index, other in enumerate(rotors)
                                         if other.joint == rotor.joint]
                           for rotor in rotors if rotor.joint}
        self._hover_rpm = float(listed.vehicle.hover_rpm.max(initial=0))
        self._waiting: collections.deque[list[float]] = collections.deque()
        self._wanted_stamp_ns: int | None = None
        self.ignored_stamp_ns: int | None = None
        self.forget()

        topics = [(Float64MultiArray, 'cmd_rpm', self._on_rpm),
                  (JointState, 'joint_commands', self._on_joints),
                  (Actuators, 'actuators', self._on_actuators)]
        for kind, name, callback in topics:
            if kind is not None:
                topic = listed.topic(name)
                inbox.subscribe(kind, topic, complaints.guard(topic, callback),
                                COUNTED_STREAM if lockstep else STREAM)

    @property
    def is_ready(self) -> bool:
        return bool(self._waiting) or self._member.is_controlled

    @property
    def age(self) -> float | None:
        """Simulated seconds since the latest command, if there was one."""
        return None if self._commanded_at is None else (
            self._member.simulation.time - self._commanded_at)

    def forget(self) -> None:
        """Begin again after a reset."""
        self._waiting.clear()
        self._commanded_at: float | None = None
        self._low_since: float | None = None

    def expect(self, stamp_ns: int, jumped: bool) -> None:
        """Note that a new state is out. After a jump, what answered the old one is void."""
        self._wanted_stamp_ns, self.ignored_stamp_ns = stamp_ns, None
        if jumped and self._lockstep:
            self._waiting.clear()

    def apply(self, timeout: float, period_begins: bool) -> None:
        """Give the rotors their command for the steps that follow."""
        time = self._member.simulation.time
        if self._waiting and (period_begins or not self._lockstep):
            rpm = self._waiting.popleft()
            self._member.command(rpm)
            self._commanded_at, self._wanted_stamp_ns = time, None
            if not 0 < max(rpm, default=0) < 0.2 * self._hover_rpm:
                self._low_since = None
            elif self._low_since is None:
                self._low_since = time
        elif timeout and time - (self._commanded_at or 0) >= timeout - 1e-9:
            self._time_out(timeout)
        if self._low_since is not None and time - self._low_since > _DOUBT_S:
            self._low_since = None
            self._doubt_low_speeds()

    def _time_out(self, timeout: float) -> None:
        rpm = self._member.read('rotor.command_rpm')
        if any(rpm) and not self._member.is_controlled:
            self._member.command([0.0] * len(rpm))
            self._warn('timeout', f'No command came for {timeout:g} s, so the rotors stop; send '
                                  'commands more often, or raise command_timeout.')

    def _doubt_low_speeds(self) -> None:
        top = max(self._member.read('rotor.command_rpm'))
        if 0 < top <= 1 or top > 0.5 * RADPS_PER_RPM * self._hover_rpm:
            guess = 'a throttle from 0 to 1' if top <= 1 else 'rad/s sent as rpm'
            self._warn('unit', f'The commands come to {top:.4g} rpm, and hovering takes '
                               f'{self._hover_rpm:.0f}; are they {guess}? cmd_rpm takes rpm, and '
                               'joint_commands and actuators take rad/s.', period=60)

    def _on_rpm(self, message: Any) -> None:
        self._accept(self._all_rotors(message.data, 'data', 1.0), None)

    def _on_actuators(self, message: Any) -> None:
        self._accept(self._all_rotors(message.velocity, 'velocity', RADPS_PER_RPM), message.header)

    def _on_joints(self, message: Any) -> None:
        names, speeds = message.name, message.velocity
        if not names:
            self._accept(self._all_rotors(speeds, 'velocity', RADPS_PER_RPM), message.header)
            return
        if len(speeds) != len(names) or len(set(names)) != len(names):
            raise InputError(f'it has {len(set(names))} different names and {len(speeds)} '
                             'velocities; name each joint once, with one velocity in rad/s.')
        rpm = list(self._waiting[-1] if self._waiting else self._member.read('rotor.command_rpm'))
        for name, speed in zip(names, speeds, strict=True):
            if name not in self._rotors_on:
                raise InputError(f'"{name[:80]}" is not the joint of a rotor. '
                                 + suggest(name, self._rotors_on))
            for index in self._rotors_on[name]:
                rpm[index] = speed / RADPS_PER_RPM
        self._accept(rpm, message.header)

    def _all_rotors(self, speeds: Sequence[float], field: str, per_rpm: float) -> list[float]:
        rotors = len(self._listed.vehicle.rotors)
        if len(speeds) != rotors:
            raise InputError(f'{field} has {len(speeds)} values; give one for each of the '
                             f'{rotors} rotors.')
        return [speed / per_rpm for speed in speeds]

    def _accept(self, rpm: list[float], header: Any) -> None:
        if not all(map(math.isfinite, rpm)):
            raise InputError('it holds NaN or infinity. The last good command holds.')
        if self._member.is_controlled:
            raise InputError("the simulator's own controller commands the rotors; set the "
                             'parameter control.mode to 0.')
        if not self._lockstep:
            self._waiting.clear()
        elif header is not None:
            stamp_ns = to_nanoseconds(header.stamp)
            if stamp_ns != self._wanted_stamp_ns or self._waiting:
                self.ignored_stamp_ns = stamp_ns
                return
        elif len(self._waiting) == _MAX_WAITING:
            raise InputError(f'{_MAX_WAITING} commands are waiting; send one for each state.')
        self._waiting.append(rpm)
        self._check_range(rpm, in_radps=header is not None)

    def _check_range(self, rpm: list[float], in_radps: bool) -> None:
        limits = zip(rpm, self._member.read('rotor.min_rpm'), self._member.read('rotor.max_rpm'),
                     strict=True)
        for index, (speed, low, high) in enumerate(limits):
            # With room for the rounding of a change of unit.
            if speed != 0 and not low * (1 - 1e-9) <= speed <= high * (1 + 1e-9):
                hint = ' Speeds are positive for both spins.' if speed < 0 else (
                    ' Is it rpm? This topic takes rad/s.' if in_radps and speed > 3 * high else '')
                self._warn('range', f'Rotor {index} was asked for {speed:.6g} rpm, which is '
                                    f'clamped to its range of {low:.6g} to {high:.6g}.{hint}')
                return

    def _warn(self, kind: str, text: str, **options: float) -> None:
        name = self._listed.name
        self._complaints.warn(f'{name} {kind}', f'{name}: {text}' if name else text, **options)
