"""One vehicle's commands: checked, and converted to rpm and the servos' angles."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header

from drone_sim.errors import InputError, suggest
from drone_sim.kernel.elementary import clamp
from drone_sim.physics.models.rotor.esc import NO_TOP_SPEED, rpm_of_throttle, throttle_of_pwm
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.ros.configuration.rates import timer_rate
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.transport.conversion import to_nanoseconds
from drone_sim.ros.transport.inbox import COUNTED_STREAM, STREAM
from drone_sim.ros.transport.packing import NumbersReader
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.coupling.lockstep import CommandQueue

try:
    from actuator_msgs.msg import Actuators
except ImportError:
    Actuators = None

# A rotor that spins up passes through low speeds, so only those that last get a warning.
_LOW_SPEEDS_S = 0.5

Angles = Mapping[int, float]  # by servo
_NO_ANGLES: Angles = {}


def _checked(angles: Iterable[tuple[int, float]]) -> Angles:
    """NaN leaves a servo as it is."""
    given = {index: angle for index, angle in angles if not math.isnan(angle)}
    if not all(map(math.isfinite, given.values())):
        raise InputError('a position is infinite. The last good command holds.')
    return given


def _by_joint(
    names: Sequence[str], wanted: Sequence[str], values: Sequence[float], plural: str,
    singular: str,
) -> dict[str, float]:
    """There is a value for every name; or, as ros2_control sends them, for the wanted alone."""
    if not wanted and len(set(names)) == len(names):
        return {}
    if len(values) not in (len(names), len(wanted)) or len(set(names)) != len(names):
        raise InputError(f'it has {len(set(names))} different names and {len(values)} {plural}; '
                         f'name each joint once, with {singular}.')
    found = dict(zip(names if len(values) == len(names) else wanted, values, strict=True))
    return {name: found[name] for name in wanted}


class Commands:
    """Times are the vehicle's own, in seconds since the reset."""

    def __init__(self, endpoints: Endpoints, handle: VehicleHandle) -> None:
        self._entry, self._handle, self._complaints = endpoints.entry, handle, endpoints.complaints
        self._node, lockstep = endpoints.node, endpoints.node.parameters['lockstep']
        self._has_timer = timer_rate(self._node.parameters) > 0
        self.queue = CommandQueue(handle, lockstep, self._has_timer)
        self.first_publishers: frozenset[bytes] = frozenset()  # at a timer's first command
        rotors = handle.vehicle.rotors
        self._rotors_on = {rotor.joint: [index for index, other in enumerate(rotors)
                                         if other.joint == rotor.joint]
                           for rotor in rotors if rotor.joint}
        # Rotors that state the same channel may be given one command.
        sources = [rotor.channel or -index - 1 for index, rotor in enumerate(rotors)]
        self._command_of = [list(dict.fromkeys(sources)).index(source) for source in sources]
        self._servo_on = {servo.joint: n for n, servo in enumerate(handle.vehicle.servos)}
        self._hover_rpm = float(handle.vehicle.hover_rpm.max(initial=0))
        self._reader = NumbersReader(len(rotors))
        self._limits_of: object = None
        self.autopilot = ''  # the name of one that commands the rotors
        self.forget(0.0)

        topics = [(Float64MultiArray, 'cmd_rpm', self._on_rpm),
                  (Float64MultiArray, 'cmd_throttle', self._on_throttle),
                  (Float64MultiArray, 'cmd_pwm', self._on_pwm),
                  (JointState, 'joint_commands', self._on_joints),
                  (Actuators, 'actuators', self._on_actuators)]
        subscribe: Callable[..., Subscription] = functools.partial(
            endpoints.subscribe, qos=COUNTED_STREAM if lockstep else STREAM)
        # A timer does not answer again, so a lost command would stop time for good.
        if self._has_timer:
            subscribe = endpoints.subscribe_without_loss
        self.subscriptions = [subscribe(kind, name, callback, raw=kind is Float64MultiArray)
                              for kind, name, callback in topics if kind is not None]

    @property
    def publishers(self) -> frozenset[bytes]:
        """Their ids."""
        return frozenset(
            bytes(publisher.endpoint_gid) for subscription in self.subscriptions
            for publisher in self._node.get_publishers_info_by_topic(subscription.topic_name))

    @property
    def age(self) -> float | None:
        """Simulated seconds since the latest command, if there was one."""
        return None if self._commanded_at is None else self._handle.time - self._commanded_at

    def forget(self, time: float) -> None:
        """Begin again after a reset."""
        self.queue.clear()
        self._begun_at = time
        self._commanded_at: float | None = None
        self._low_since: float | None = None

    def apply(self, time: float, timeout: float, is_due: bool) -> None:
        """Give the rotors their command for the steps that follow."""
        if (rpm := self.queue.apply(is_due)) is not None:
            self._commanded_at = time
            if self._has_timer and self.queue.taken == 1:
                self.first_publishers = self.publishers
            if not 0 < max(rpm, default=0) < 0.2 * self._hover_rpm:
                self._low_since = None
            elif self._low_since is None:
                self._low_since = time
        elif timeout and time - (self._commanded_at or self._begun_at) >= timeout - 1e-9:
            self._time_out(timeout)
        if self._low_since is not None and time - self._low_since > _LOW_SPEEDS_S:
            self._low_since = None
            self._warn_of_low_speeds()

    def _time_out(self, timeout: float) -> None:
        rpm = self._handle.latest('rotor.command_rpm')
        if any(rpm) and not (self._handle.is_controlled or self.autopilot):
            self._handle.hold([0.0] * len(rpm))
            self._warn('timeout', f'No command came for {timeout:g} s, so the rotors stop; send '
                                  'commands more often, or raise command_timeout.')

    def _warn_of_low_speeds(self) -> None:
        top = max(self._handle.latest('rotor.command_rpm'))
        if 0 < top <= 1 or top > 0.5 * RADPS_PER_RPM * self._hover_rpm:
            guess = 'a throttle from 0 to 1' if top <= 1 else 'rad/s sent as rpm'
            self._warn('unit', f'The commands come to {top:.4g} rpm, and hovering takes '
                               f'{self._hover_rpm:.0f}; are they {guess}? cmd_rpm takes rpm, '
                               'joint_commands and actuators take rad/s, and cmd_throttle takes a '
                               'throttle.', period=60)

    def _on_rpm(self, serialized: bytes) -> None:
        self.take_rpm(self._reader.read(serialized))

    def take_rpm(self, rpm: Sequence[float]) -> None:
        self._accept(self._all_rotors(rpm, 'data', 1.0), None)

    def _on_throttle(self, serialized: bytes) -> None:
        self._accept_throttles(self._reader.read(serialized), 'data', None)

    def _on_pwm(self, serialized: bytes) -> None:
        low, high = map(self._handle.latest, ('esc.pwm_min', 'esc.pwm_max'))
        # Firmware sends 0 for a motor that is off.
        self._accept_throttles([pwm and throttle_of_pwm(pwm, low, high)
                                for pwm in self._reader.read(serialized)], 'data', None)

    def _on_actuators(self, message: Any) -> None:
        angles = self._all_servos(message.position)
        if len(message.normalized) and not len(message.velocity):
            self._accept_throttles(message.normalized, 'normalized', message.header, angles)
        else:
            self._accept_unnamed(message, angles)

    def _accept_unnamed(self, message: Any, angles: Angles) -> None:
        # Servos alone answer no state, and may go beside any controller of the rotors.
        if angles and not len(message.velocity):
            self._handle.hold_servos(angles)
        else:
            self._accept(self._all_rotors(message.velocity, 'velocity', RADPS_PER_RPM),
                         message.header, angles)

    def _all_servos(self, positions: Sequence[float]) -> Angles:
        if not self._servo_on or not len(positions):
            return {}
        if len(positions) != len(self._servo_on):
            raise InputError(f'position has {len(positions)} values; give one for each of the '
                             f'{len(self._servo_on)} servos.')
        return _checked(enumerate(positions))

    def _accept_throttles(
        self, values: Sequence[float], field: str, header: Header | None,
        angles: Angles = _NO_ANGLES,
    ) -> None:
        throttles = self._all_rotors(values, field, 1.0)
        expo, tops = map(self._handle.latest, ('esc.expo', 'rotor.max_rpm'))
        if math.inf in tops:
            raise InputError(NO_TOP_SPEED)
        if any(throttle < 0 or throttle > 1 for throttle in throttles):
            self._warn('throttle', 'A throttle is clamped to its range, which is from 0 to 1, or '
                                   'on cmd_pwm from esc.pwm_min to esc.pwm_max.')
        # One that is not finite is passed on, to be refused.
        rpm = [rpm_of_throttle(clamp(throttle, 0.0, 1.0), expo, top) if math.isfinite(throttle)
               else throttle for throttle, top in zip(throttles, tops, strict=True)]
        self._accept(rpm, header, angles)

    def _on_joints(self, message: JointState) -> None:
        if not (names := message.name):
            self._accept_unnamed(message, self._all_servos(message.position))
            return
        servos = [name for name in names if name in self._servo_on]
        speeds = _by_joint(names, [name for name in names if name not in servos],
                           message.velocity, 'velocities', 'one velocity in rad/s')
        positions = _by_joint(names, servos, message.position, 'positions', 'one position in rad')
        angles = _checked((self._servo_on[name], angle) for name, angle in positions.items())
        if not speeds:
            self._handle.hold_servos(angles)
            return
        rpm = self.queue.latest
        for name, speed in speeds.items():
            if name not in self._rotors_on:
                kinds = 'a rotor or a servo' if self._servo_on else 'a rotor'
                raise InputError(f'"{name[:80]}" is not the joint of {kinds}. '
                                 + suggest(name, [*self._rotors_on, *self._servo_on]))
            for index in self._rotors_on[name]:
                rpm[index] = speed / RADPS_PER_RPM
        self._accept(rpm, message.header, angles)

    def _all_rotors(self, speeds: Sequence[float], field: str, per_rpm: float) -> list[float]:
        rotors = len(self._entry.vehicle.rotors)
        if len(speeds) != rotors:
            if len(speeds) != len(set(self._command_of)):
                raise InputError(f'{field} has {len(speeds)} values; give one for each of the '
                                 f'{rotors} rotors.')
            speeds = [speeds[index] for index in self._command_of]
        return [speed / per_rpm for speed in speeds]

    def _accept(self, rpm: list[float], header: Header | None,
                angles: Angles = _NO_ANGLES) -> None:
        if not all(map(math.isfinite, rpm)):
            raise InputError('it holds NaN or infinity. The last good command holds.')
        if self.autopilot:
            raise InputError(f'{self.autopilot} commands the rotors; talk to that instead.')
        if self._handle.is_controlled:
            raise InputError("the simulator's own controller commands the rotors; set the "
                             'parameter control.mode to 0.')
        if self.queue.offer(rpm, header and to_nanoseconds(header.stamp), angles):
            self._check_range(rpm, in_radps=header is not None)

    def _check_range(self, rpm: list[float], in_radps: bool) -> None:
        if self._limits_of is not self._handle.batch.revision:
            self._limits_of = self._handle.batch.revision
            names = ('rotor.min_rpm', 'rotor.max_rpm', 'rotor.reversible')
            self._limits = list(zip(*map(self._handle.latest, names), strict=True))
        for index, (speed, limits) in enumerate(zip(rpm, self._limits, strict=True)):
            low, high, is_reversible = limits
            size = abs(speed) if is_reversible else speed
            # With a margin for the rounding of a change of unit.
            if speed != 0 and not low * (1 - 1e-9) <= size <= high * (1 + 1e-9):
                hint = ''
                if size < 0:
                    hint = ' Speeds are positive for both spins.'
                elif in_radps and size > 3 * high:
                    hint = ' Is it rpm? This topic takes rad/s.'
                self._warn('range', f'Rotor {index} was asked for {speed:.6g} rpm, which is '
                                    f'clamped to its range of {low:.6g} to {high:.6g}.{hint}')
                return

    def _warn(self, kind: str, text: str, **options: float) -> None:
        name = self._entry.name
        self._complaints.warn(kind, f'{name}: {text}' if name else text, **options)
