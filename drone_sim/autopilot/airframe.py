"""A vehicle as a firmware sees it: outputs, what each one does, and gains that suit them."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.analysis.envelope import Envelope, envelope_of
from drone_sim.analysis.flight_controls import flight_controls, washed_torques
from drone_sim.autopilot.airframe_checks import check_hover, check_wings
from drone_sim.autopilot.layout import (
    ALIGNED,
    Kind,
    Steering,
    Tilt,
    kind_of,
    steering_of,
    tilts_of,
)
from drone_sim.autopilot.wiring import Wiring, direction_of, pulse_table, wiring_of
from drone_sim.errors import InputError
from drone_sim.kernel.vectors import up_in_body
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.physics.models.control.tuning import authority, compensated_lag, default_gains
from drone_sim.physics.models.rotor.esc import throttle_of_share
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.simulation.start import resting_orientation
from drone_sim.vehicle import Vehicle

# The firmwares' filters take this much longer than the built-in controller's latency allows for.
_FILTER_DELAY_S = 0.016


@dataclass(frozen=True)
class Gains:
    """By body axis. A rate loop's output is that of a mixer, and its input in rad/s."""

    p: Array
    i: Array
    d: Array
    angle: Array  # in 1/s
    acceleration: Array  # the most that is to be asked for, in rad/s²
    max_tilt: float


@dataclass(frozen=True, eq=False)
class Airframe:
    vehicle: Vehicle
    firmware: str  # its name
    wiring: Wiring
    kind: Kind
    tilts: tuple[Tilt, ...]
    copter: Vehicle  # with only the rotors that it hovers on; the rest is about those
    outputs: tuple[int, ...]  # the mixer's output for each rotor
    effect: Array  # (6, outputs): force and torque at full thrust, about the centre of mass
    is_level_in_hover: bool = False  # what a tailsitter's firmware takes for level

    def refusal(self, reason: str) -> InputError:
        return InputError(f'{self.vehicle.source}: {self.firmware} cannot fly it: {reason}')

    @property
    def is_plane(self) -> bool:
        """It flies on its wings, and perhaps hovers too."""
        return self.kind is not Kind.MULTIROTOR

    @property
    def steers_by_rotors(self) -> bool:
        """On its wings, as a tailsitter does that lacks surfaces for roll or pitch."""
        return self.is_plane and not flight_controls(self.vehicle).mix[:, :2].any(axis=0).all()

    @property
    def envelope(self) -> Envelope:
        envelope = envelope_of(self.vehicle)
        if not envelope:
            raise self.refusal('nothing holds it level on its wings, with a margin over the '
                               'stall; see drone-sim info.')
        return envelope

    @property
    def pulse_tables(self) -> list[Array]:
        """By servo. Firmwares take it that a rotor tilts forward evenly with the pulse."""
        even = {tilt.servo for tilt in self.tilts if tilt.cruise_angle}
        return [pulse_table(servo, index in even)
                for index, servo in enumerate(self.vehicle.servos)]

    @property
    def throws(self) -> Array:
        """By servo: the angle for a loop's full output."""
        return np.array([np.ptp(angles) / 2 for _, angles in self.pulse_tables])

    @property
    def steering(self) -> Steering | None:
        return steering_of(self.vehicle, self.kind)

    @property
    def runway_pitch_deg(self) -> float:
        """Up, for the take-off's run. A nose wheel stays down, and a tail may rise."""
        sine = np.dot(up_in_body(resting_orientation(self.vehicle)), self.body_from_nose[:, 0])
        return min(max(math.degrees(math.asin(sine)), -5.0), 0.0)

    def turn_radius(self, steering: Steering) -> float:
        """On the ground, at the longest pulse. It is negative if that turns it to the left."""
        angle = direction_of(self.pulse_tables[steering.servo]) * self.throws[steering.servo]
        return float(-1 / (steering.curvature * angle))

    @property
    def washed_torques(self) -> Array:
        """By body axis, of a hovering tailsitter's surfaces at their full throw."""
        if self.kind is not Kind.TAILSITTER or not self.vehicle.servos:
            return np.zeros(3)
        mix = flight_controls(self.vehicle).mix @ self.vehicle.wings.body_from_nose.T
        return np.asarray(self.throws @ (washed_torques(self.vehicle) * mix))

    @property
    def is_twin_tailsitter(self) -> bool:
        """In a hover, its rotors only lift and roll it. Surfaces in their wash do the rest."""
        return self.kind is Kind.TAILSITTER and self.count == 2

    @property
    def rotor_axes(self) -> int:
        """How many of roll, pitch and yaw the rotors' speeds can control in a hover."""
        if self.is_twin_tailsitter:
            return 1
        return 2 if self.tilts and self.copter.needs_steering else 3

    @property
    def count(self) -> int:
        return int(self.effect.shape[1])

    @property
    def channels(self) -> list[int]:
        """That of each of the mixer's outputs."""
        channel_of = dict(zip(self.vehicle.rotors, self.wiring.rotors, strict=True))
        return [channel_of[self.copter.rotors[self.outputs.index(output)]]
                for output in range(self.count)]

    @property
    def body_from_nose(self) -> Array:
        """The firmware's forward, left and up."""
        if not self.is_plane or (self.kind is Kind.TAILSITTER and self.is_level_in_hover):
            return np.eye(3)
        return self.vehicle.wings.body_from_nose

    @property
    def mixer(self) -> Array:
        """(outputs, 4): shares of full thrust for a unit of lift, and of each torque."""
        return self.mixer_for(self.rotor_axes)

    def mixer_for(self, axes: int) -> Array:
        """The same, if only this many of roll, pitch and yaw are left to the rotors' speeds."""
        mixer = np.zeros((self.count, 4))
        mixer[:, :1 + axes] = np.linalg.pinv(self.effect[2:3 + axes])
        return mixer

    @property
    def hover_shares(self) -> Array:
        return self.mixer[:, 0] * self.vehicle.mass * STANDARD_GRAVITY

    def constant(self, name: str, default: float = 0.0) -> float:
        return float(np.max(self.vehicle.constants.get(name, default)))

    @property
    def expo(self) -> float:
        return self.constant('esc.expo', 1)

    def throttle_for(self, share: float) -> float:
        return float(throttle_of_share(share, self.expo))

    def mounts(self, **prefixes: str) -> dict[str, float]:
        """Parameters for where the first sensor of each kind is, from the centre of mass."""
        values: dict[str, float] = {}
        for kind, prefix in prefixes.items():
            x, y, z = ((self.vehicle.sensors_of(kind)[0].body_from_sensor.position
                        - self.vehicle.center_of_mass) @ self.body_from_nose).tolist()
            values |= zip([f'{prefix}_{axis}' for axis in 'XYZ'], swap_flu_frd((x, y, z)),
                          strict=True)
        return values

    def gains(self, mixer: Array, servo_torques: ArrayLike = 0.0, is_stiff: bool = False,
              ) -> Gains:
        """`mixer` is (outputs, 3): the shares of full thrust for a unit of each loop's output.

        `servo_torques` are what tilts and surfaces add for the same. Stiff gains also serve on
        the wings, against the air's damping.
        """
        vehicle = self.copter
        delay = _FILTER_DELAY_S + self.constant('imu.delay') + 0.5 / self.constant('imu.rate')
        wanted = default_gains(vehicle, 0.0, delay)
        torques = self.effect[3:] @ mixer + np.eye(3) * np.asarray(servo_torques)
        per_output = np.linalg.solve(vehicle.inertia, torques).diagonal()
        bandwidth = np.array(wanted['control_rate_gain'])
        # Yaw has little authority, and more gain would only fill the outputs with noise.
        bandwidth[2] = min(bandwidth[2], math.inf if is_stiff else 8.0, 0.8 * per_output[2])
        p = bandwidth / per_output
        lead = max((rotor.time_constant_up + rotor.time_constant_down) / 2 - compensated_lag(rotor)
                   for rotor in vehicle.rotors)
        acceleration = 0.5 * (authority(vehicle).angular_acceleration
                              + self.washed_torques / vehicle.inertia.diagonal())
        angle = np.minimum(np.minimum(0.3 * bandwidth, [7, 7, 3]), 1.5 * np.sqrt(acceleration))
        i = p * (0.3 * bandwidth if is_stiff else np.minimum(0.1 * bandwidth, 2))
        return Gains(p, i, p * [lead, lead, 0], angle, acceleration,
                     float(wanted['control_max_tilt']))


def is_plane(vehicle: Vehicle) -> bool:
    """Whether it is meant to fly on its wings."""
    return kind_of(vehicle) is not Kind.MULTIROTOR


def airframe_of(vehicle: Vehicle, firmware: str, most_outputs: int, channels: int,
                has_plane: bool) -> Airframe:
    """Refuse a vehicle that the firmware can't fly. With no `channels`, it drives no servos."""
    copter, kind = vehicle, kind_of(vehicle)
    on_wings = kind is not Kind.MULTIROTOR
    if on_wings:
        copter = replace(vehicle, rotors=tuple(
            rotor for rotor in vehicle.rotors if rotor.axis[2] >= ALIGNED))
    outputs = _outputs(copter, most_outputs)
    motors = _by_channel(vehicle) if on_wings else outputs
    effect = (copter.allocation * copter.max_rpm**2) @ np.eye(len({*outputs}))[list(outputs)]
    wiring = wiring_of(vehicle, motors, channels) if channels else Wiring(outputs)
    airframe = Airframe(vehicle, firmware, wiring, kind, tilts_of(vehicle, kind), copter, outputs,
                        effect)
    if on_wings and not has_plane:
        raise airframe.refusal('it flies on wings; use ArduPilot or PX4.')
    if airframe.tilts and not channels:
        raise airframe.refusal('it yaws by tilting a rotor, and no servo is driven; use ArduPilot '
                               'or PX4.')
    if on_wings:
        check_wings(airframe)
    if copter.rotors or not on_wings:
        check_hover(airframe, most_outputs)
    return airframe


def _by_channel(vehicle: Vehicle) -> tuple[int, ...]:
    """Number the rotors in turn. Those that state the same channel get the same number."""
    keys = [rotor.channel or -1 - index for index, rotor in enumerate(vehicle.rotors)]
    distinct = list(dict.fromkeys(keys))
    return tuple(map(distinct.index, keys))


def _outputs(vehicle: Vehicle, most: int) -> tuple[int, ...]:
    """Rotor n is on output n. If they are too many, neighbours that spin alike share one."""
    rotors, outputs = vehicle.rotors, _by_channel(vehicle)
    if len({*outputs}) <= most:
        return outputs
    middle = np.mean([rotor.position for rotor in rotors], axis=0)

    def bearing(index: int) -> float:
        x, y, _ = rotors[index].position - middle
        return round(math.degrees(math.atan2(-y, x)), 3) % 360

    pairs = []
    for spin in ('ccw', 'cw'):
        alike = sorted((n for n, rotor in enumerate(rotors) if rotor.spin == spin), key=bearing)
        pairs += [alike[first:first + 2] for first in range(0, len(alike), 2)]
    output_of = {index: output for output, pair in enumerate(sorted(pairs)) for index in pair}
    return tuple(output_of[index] for index in range(len(rotors)))
