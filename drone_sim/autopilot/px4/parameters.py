"""PX4's parameters for a vehicle. A whole number among them is an int."""

import math
from collections.abc import Sequence

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.layout import Kind
from drone_sim.autopilot.px4.plane import plane_parameters, surfaces_of
from drone_sim.autopilot.px4.tilts import tilt_parameters
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.quantity import Array

# MAV_TYPE and CA_AIRFRAME
_TYPES = {Kind.AEROPLANE: (1, 1), Kind.QUADPLANE: (22, 2), Kind.TILT_ROTOR: (21, 3),
          Kind.TAILSITTER: (20, 4)}
_MULTIROTOR_TYPES = {3: 15, 6: 13, 8: 14, 10: 35, 12: 29}
_TWIN_TAILSITTER = 19  # a MAV_TYPE
_FIXED_ROTORS, _TILTING_ROTORS = 0, 8
# The first of each kind of function. MAV_CMD_DO_SET_ACTUATOR moves the actuator sets.
_MOTOR, _SERVO, _ACTUATOR_SET = 101, 201, 301
_WHEEL = 440
_MOST_MOTORS, _MOST_SERVOS, _ACTUATOR_SETS = 12, 8, 6


def parameters(airframe: Airframe) -> dict[str, float]:
    if airframe.is_plane:
        mav_type, geometry = _TYPES[airframe.kind]
    else:
        mav_type = _MULTIROTOR_TYPES.get(airframe.count, 2)
        geometry = _TILTING_ROTORS if airframe.tilts else _FIXED_ROTORS
    values = _outputs(airframe) | {
        'MAV_TYPE': mav_type, 'CA_AIRFRAME': geometry, 'THR_MDL_FAC': airframe.expo,
        'IMU_GYRO_CUTOFF': 60.0}  # as the gains allow for
    mixer = np.zeros((0, 3))
    if airframe.count:
        tilts, tilt_torque = tilt_parameters(airframe)
        mixer = _mixer(airframe, bool(tilt_torque))
        values |= _lifting_rotors(airframe) | tilts | _hovering(airframe, mixer, tilt_torque)
    if airframe.is_plane:
        values |= plane_parameters(airframe, mixer)
    return values


def _outputs(airframe: Airframe) -> dict[str, float]:
    """The rotors that lift come before those that only push, and surfaces before tilts."""
    wiring, lifting = airframe.wiring, airframe.channels
    motors = list(dict.fromkeys([*lifting, *wiring.rotors]))
    flying = [*surfaces_of(airframe), *(tilt.servo for tilt in airframe.tilts)]
    if len(motors) > _MOST_MOTORS or len(flying) > _MOST_SERVOS:
        raise airframe.refusal(
            f'it flies with {len(motors)} motors and {len(flying)} servos, and there are '
            f'{_MOST_MOTORS} and {_MOST_SERVOS}; let some share a channel, or <mimic> a joint.')
    spare = [channel for servo, channel in enumerate(wiring.servos) if servo not in flying]
    functions = dict.fromkeys(range(4), 0)  # Its start-up script puts motors there.
    values: dict[str, float] = {'CA_ROTOR_COUNT': len(motors)}
    steering = airframe.steering
    if steering and not steering.is_surface:
        channel = wiring.servos[steering.servo]
        spare.remove(channel)
        functions[channel] = _WHEEL
        if airframe.turn_radius(steering) < 0:
            values['PWM_MAIN_REV'] = 1 << channel
    for first, channels in ((_MOTOR, motors), (_SERVO, [wiring.servos[servo] for servo in flying]),
                            (_ACTUATOR_SET, spare[:_ACTUATOR_SETS])):
        functions |= {channel: first + index for index, channel in enumerate(channels)}
    for motor in range(len(lifting), len(motors)):  # All that push get the same throttle.
        values |= _rotor(motor, (0, 0, 0, 1, 0, 0, 0, 1))
    return values | {f'PWM_MAIN_FUNC{channel + 1}': function
                     for channel, function in functions.items()}


def _rotor(motor: int, numbers: Sequence[float]) -> dict[str, float]:
    return {f'CA_ROTOR{motor}_{name}': float(number) for name, number in zip(
        ('PX', 'PY', 'PZ', 'AX', 'AY', 'AZ', 'KM', 'CT'), numbers, strict=True)}


def _mixer(airframe: Airframe, yaws_by_tilts: bool) -> Array:
    """Its torque columns, scaled as PX4's control allocation scales them."""
    torques = airframe.mixer_for(2 if yaws_by_tilts else airframe.rotor_axes)[:, 1:]
    used = (abs(torques) > 1e-3 * abs(torques).max(axis=0)).sum(axis=0)
    tilt = np.sqrt((torques**2).sum(axis=0) / (np.maximum(used, 1) / 2))[:2].max()
    return np.asarray(torques / [tilt, tilt, (-torques[:, 2]).max() or 1])


def _twin(airframe: Airframe) -> dict[str, float]:
    """Two rotors side by side, so that it leaves the pitch to the surfaces.

    With no pitch, it only scales a mixer down. Their thrusts make that scale 1.
    """
    lift, rolling = airframe.effect[2:4]
    scale = float(np.linalg.norm(airframe.mixer[:, 1]))
    values: dict[str, float] = {'MAV_TYPE': _TWIN_TAILSITTER}
    for motor in range(2):
        values |= _rotor(motor, (0, -rolling[motor] / lift[motor], 0, 0, 0, -1, 0,
                                 scale * lift[motor]))
    return values


def _lifting_rotors(airframe: Airframe) -> dict[str, float]:
    if airframe.is_twin_tailsitter:
        return _twin(airframe)
    vehicle = airframe.copter
    values: dict[str, float] = {}
    # PX4 drops an axis on which all effects are small, as they are on a small vehicle. Only
    # their ratios count, so the thrusts are scaled up until it drops none.
    scale = max(1.0, 0.2 / abs(airframe.effect[2:3 + airframe.rotor_axes]).max(axis=1).min())
    for output in range(airframe.count):
        rotors = [rotor for rotor, driver in zip(vehicle.rotors, airframe.outputs, strict=True)
                  if driver == output]
        thrusts = [rotor.kf_per_rpm2 * rotor.max_rpm**2 for rotor in rotors]
        means = np.average([
            (*swap_flu_frd(tuple(rotor.position - vehicle.center_of_mass)),
             *swap_flu_frd(tuple(rotor.axis)),
             rotor.spin_sign * rotor.km_per_rpm2 / rotor.kf_per_rpm2) for rotor in rotors],
            axis=0, weights=thrusts)
        values |= _rotor(output, (*means, scale * sum(thrusts)))
    return values


def _hovering(airframe: Airframe, mixer: Array, tilt_torque: float) -> dict[str, float]:
    servo_torques = airframe.washed_torques if airframe.is_twin_tailsitter else (0, 0, tilt_torque)
    gains, hover = airframe.gains(mixer, servo_torques), float(airframe.hover_shares.mean())
    values: dict[str, float] = {}
    for index, axis in enumerate(('ROLL', 'PITCH', 'YAW')):
        values |= {f'MC_{axis}RATE_K': 1.0, f'MC_{axis}RATE_P': gains.p[index],
                   f'MC_{axis}RATE_I': gains.i[index], f'MC_{axis}RATE_D': gains.d[index],
                   f'MC_{axis}_P': gains.angle[index]}
    return values | {
        'MPC_THR_HOVER': hover, 'MC_YAW_TQ_CUTOFF': 10.0,  # as the gains allow for
        'MPC_THR_MIN': min(0.3 * hover, 0.12), 'MPC_MANTHR_MIN': min(0.2 * hover, 0.08),
        'MPC_TILTMAX_AIR': math.degrees(gains.max_tilt)}
