"""A vehicle as a firmware sees it: outputs, what each one does, and gains that suit them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.polar import polar_of
from drone_sim.autopilot.wiring import Wiring, wiring_of
from drone_sim.errors import InputError
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.physics.models.control.tuning import authority, compensated_lag, default_gains
from drone_sim.physics.models.rotor.esc import throttle_of_share
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle import Vehicle

_LEAST_UPWARD = math.cos(math.radians(45))
_HIGHEST_HOVER = 0.9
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
    wiring: Wiring
    is_plane: bool  # It flies on its wings, and perhaps hovers too.
    copter: Vehicle  # with only the rotors that it hovers on; the rest is about those
    outputs: tuple[int, ...]  # the mixer's output for each rotor
    effect: Array  # (6, outputs): force and torque at full thrust, about the centre of mass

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
        return self.vehicle.wings.body_from_nose if self.is_plane else np.eye(3)

    @property
    def mixer(self) -> Array:
        """(outputs, 4): shares of full thrust for a unit of lift, and of each torque."""
        return np.asarray(np.linalg.pinv(self.effect[2:]), float)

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

    def gains(self, mixer: Array) -> Gains:
        """`mixer` is (outputs, 3): the shares of full thrust for a unit of each loop's output."""
        vehicle = self.copter
        delay = _FILTER_DELAY_S + self.constant('imu.delay') + 0.5 / self.constant('imu.rate')
        wanted = default_gains(vehicle, 0.0, delay)
        per_output = np.linalg.solve(vehicle.inertia, self.effect[3:] @ mixer).diagonal()
        bandwidth = np.array(wanted['control_rate_gain'])
        # Yaw has little authority, and more gain would only fill the outputs with noise.
        bandwidth[2] = min(bandwidth[2], 8.0, 0.8 * per_output[2])
        p = bandwidth / per_output
        lead = max((rotor.time_constant_up + rotor.time_constant_down) / 2 - compensated_lag(rotor)
                   for rotor in vehicle.rotors)
        acceleration = 0.5 * authority(vehicle).angular_acceleration
        angle = np.minimum(np.minimum(0.3 * bandwidth, [7, 7, 3]), 1.5 * np.sqrt(acceleration))
        return Gains(p, p * np.minimum(0.1 * bandwidth, 2), p * [lead, lead, 0], angle,
                     acceleration, float(wanted['control_max_tilt']))


def is_plane(vehicle: Vehicle) -> bool:
    """Whether it is meant to fly on its wings. A multirotor with fins is not."""
    forward = vehicle.wings.body_from_nose[:, 0]
    return vehicle.is_aeroplane or _is_tilt_rotor(vehicle) or (bool(vehicle.wings) and any(
        rotor.axis @ forward > _LEAST_UPWARD for rotor in vehicle.rotors))


def _is_tilt_rotor(vehicle: Vehicle) -> bool:
    return bool(vehicle.wings and vehicle.servos and polar_of(vehicle)
                and flight_controls(vehicle).cruise_angles.any())


def airframe_of(vehicle: Vehicle, firmware: str, most_outputs: int, channels: int,
                has_plane: bool) -> Airframe:
    """Refuse a vehicle that the firmware can't fly. With no `channels`, it drives no servos."""
    def refuse(reason: str) -> InputError:
        return InputError(f'{vehicle.source}: {firmware} cannot fly it: {reason}')

    copter, on_wings = vehicle, is_plane(vehicle)
    if _is_tilt_rotor(vehicle):
        raise refuse('its rotors tilt forward for flight on the wings, and that is not set up for '
                     'any firmware; fix their joints, or use the built-in controller.')
    if on_wings and not has_plane:
        raise refuse('it flies on wings, and those are only set up for ArduPilot; use that.')
    if on_wings:
        _check_plane(vehicle, refuse)
        copter = replace(vehicle, rotors=tuple(
            rotor for rotor in vehicle.rotors if rotor.axis[2] >= _LEAST_UPWARD))
    outputs = _outputs(copter, most_outputs)
    motors = _by_channel(vehicle) if on_wings else outputs
    effect = (copter.allocation * copter.max_rpm**2) @ np.eye(len({*outputs}))[list(outputs)]
    airframe = Airframe(
        vehicle, wiring_of(vehicle, motors, channels) if channels else Wiring(outputs), on_wings,
        copter, outputs, effect)
    if copter.rotors or not on_wings:
        _check_copter(airframe, most_outputs, refuse)
    return airframe


def _check_plane(vehicle: Vehicle, refuse: Callable[[str], InputError]) -> None:
    controls = flight_controls(vehicle)
    if not polar_of(vehicle):
        raise refuse('its wings give no lift; check them with drone-sim info.')
    if not controls.pushes.any() or np.isinf(vehicle.max_rpm).any():
        raise refuse('it needs a rotor that pushes it forward, with a max_rpm; add that.')
    for index, axis in enumerate(('roll', 'pitch')):
        if not controls.mix[:, index].any():
            raise refuse(f'no surface controls its {axis}; add one, with a <servo>.')
    if not vehicle.is_aeroplane and vehicle.wings.body_from_nose[0, 0] != 1:
        raise refuse("its wings don't point along the body's x axis; turn the body's frame.")


def _check_copter(
    airframe: Airframe, most_outputs: int, refuse: Callable[[str], InputError],
) -> None:
    rotors, effect = airframe.copter.rotors, airframe.effect
    if len(rotors) < 4:
        raise refuse(f'it has {len(rotors)} rotors for hovering, and the mixer that is written '
                     'takes four to control lift, roll, pitch and yaw; add rotors.')
    for index, rotor in enumerate(rotors):
        if rotor.axis[2] < _LEAST_UPWARD:
            raise refuse(f"rotor {index} leans more than 45° from the body's z axis, and its "
                         'mixer is for rotors that lift; turn that rotor, or leave it out.')
    if airframe.count > most_outputs:
        raise refuse(f'it has {most_outputs} outputs, too few even for pairs of rotors that spin '
                     'the same way; use as many cw rotors as ccw ones.')
    rows = effect[2:] / np.maximum(abs(effect[2:]).max(axis=1, keepdims=True), 1e-12)
    for count, (axis, remedy) in enumerate([
            ('roll', 'place rotors to both sides'), ('pitch', 'place rotors ahead and behind'),
            ('yaw', 'state their torque constants, and let neighbours spin opposite ways')], 2):
        if np.linalg.matrix_rank(rows[:count], tol=0.05) < count:
            raise refuse(f'its rotors cannot control {axis} by itself; {remedy}.')
    if airframe.hover_shares.min() <= 0:
        raise refuse('no mix of its rotors lifts it without turning it; check their spins and the '
                     'centre of mass, with drone-sim info.')
    if (share := airframe.hover_shares.max()) > _HIGHEST_HOVER:
        raise refuse(f"hovering takes {share:.0%} of a rotor's thrust, which leaves too little "
                     'for control; lighten it, or raise max_rpm.')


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
