"""What ArduPilot told its motors, from a log's parameters and outputs."""

from collections.abc import Mapping

import numpy as np

from drone_sim.errors import InputError
from drone_sim.logs.recording import Signal
from drone_sim.logs.rotors import mixer_of
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.physics.models.rotor.esc import throttle_of_pwm, throttle_of_share, thrust_share
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows

Parameters = Mapping[str, float]

# Values of SERVOn_FUNCTION.
_MOTOR_FUNCTIONS = (*range(33, 41), *range(82, 86), *range(160, 180))  # motors 1 to 32
_THROTTLE_FUNCTIONS = (70, 73, 74)  # a plane's motor, or its left and its right one
_TAIL_SERVO = 39  # On a tricopter, motor 7 is that.
_TRICOPTER = 7  # as FRAME_CLASS
_OUTPUTS = 32
_MARGIN = 0.005  # of the throttle, from a limit
_LEAST_EXPLAINED = 0.7  # for outputs to be worked out; pulses are rounded to 1 µs


def _functions(parameters: Parameters) -> dict[int, float]:
    """Of each output that has one, from 0."""
    every = {output: parameters.get(f'SERVO{output + 1}_FUNCTION', 0)
             for output in range(_OUTPUTS)}
    return {output: function for output, function in every.items() if function > 0}


def outputs(place: str, parameters: Parameters, vehicle: Vehicle) -> tuple[list[int], list[int]]:
    """The outputs, from 0, of a multirotor's motors in their order, and of a plane's."""
    functions, count = _functions(parameters), len(vehicle.rotors)
    by_function = {function: output for output, function in reversed(functions.items())}
    if _TRICOPTER in (parameters.get('FRAME_CLASS'), parameters.get('Q_FRAME_CLASS')):
        by_function.pop(_TAIL_SERVO, None)
    lifting = [by_function[function] for function in _MOTOR_FUNCTIONS if function in by_function]
    pushing = [output for output, function in functions.items() if function in _THROTTLE_FUNCTIONS]
    if not lifting and not pushing:
        lifting = [output for output in range(count) if output not in functions]
    elif len(lifting) == count:  # A tilt-rotor may keep a plane's output, with nothing on it.
        pushing = []
    elif len(pushing) == 1:  # Several motors may hang on it.
        pushing *= max(len(pushing_rotors(vehicle)), 1)
    if len(lifting) + len(pushing) != count or (
            pushing and len(pushing) != len(pushing_rotors(vehicle))):
        pushers = f', of which {len(pushing)} push' if pushing else ''
        raise InputError(f'{place}: its SERVO functions name {len(lifting) + len(pushing)} motors'
                         f'{pushers}, and the vehicle has {count} rotors; use the description of '
                         'the vehicle that flew.')
    if len(pushing) == 2:  # The left one is first.
        pushing.sort(key=functions.__getitem__)
    return lifting, pushing


def pushing_rotors(vehicle: Vehicle) -> list[int]:
    """Those that point along the nose of a vehicle with wings, from left to right."""
    if not vehicle.wings:
        return []
    forward, left, _ = vehicle.wings.body_from_nose.T
    return sorted((index for index, rotor in enumerate(vehicle.rotors)
                   if rotor.axis @ forward > 0.7),
                  key=lambda index: -vehicle.rotors[index].position @ left)


def servo_outputs(parameters: Parameters, motors: list[int]) -> list[int]:
    return [output for output, function in _functions(parameters).items()
            if output not in motors and function not in _THROTTLE_FUNCTIONS]


def throttles(parameters: Parameters, pulses: Signal) -> Signal:
    low, high = parameters.get('MOT_PWM_MIN', 0), parameters.get('MOT_PWM_MAX', 0)
    if not 0 < low < high:  # Before 4.2, zeros stood for the range of the throttle stick.
        low, high = parameters.get('RC3_MIN', 1000), parameters.get('RC3_MAX', 2000)
    return Signal(pulses.times, throttle_of_pwm(pulses.values, low, high).clip(0, 1))


def plane_throttles(parameters: Parameters, pulses: Signal, pushing: list[int]) -> Signal:
    """Each output has a range of its own."""
    low, high, is_reversed = (
        np.array([parameters.get(f'SERVO{output + 1}_{name}', usual) for output in pushing])
        for name, usual in (('MIN', 1100), ('MAX', 1900), ('REVERSED', 0)))
    shares = throttle_of_pwm(pulses.values, low, np.maximum(high, low + 1)).clip(0, 1)
    return Signal(pulses.times, np.where(is_reversed, 1 - shares, shares) * (pulses.values > 0))


def with_copter_names(parameters: Parameters) -> Parameters:
    """A quadplane has the parameters of its lifting motors under other names."""
    return {**parameters, **{f'MOT_{name.removeprefix("Q_M_")}': value
                             for name, value in parameters.items() if name.startswith('Q_M_')}}


def _spin_range(parameters: Parameters) -> tuple[float, float]:
    return parameters.get('MOT_SPIN_MIN', 0.15), parameters.get('MOT_SPIN_MAX', 0.95)


def esc_expo(parameters: Parameters) -> float:
    """MOT_THST_EXPO bends the curve within the spin range. This is that curve, from 0 to 1."""
    (low, high), expo = _spin_range(parameters), parameters.get('MOT_THST_EXPO', 0.65)
    return float(np.clip(expo / max(high - low + expo * (1 - high - low), 1e-6), 0, 1))


def _are_free(parameters: Parameters, throttles: Signal) -> Mask:
    low, high = _spin_range(parameters)
    return (throttles.values > low + _MARGIN) & (throttles.values < high - _MARGIN)


def without_saturation(
    parameters: Parameters, logged: Signal, mixed: Signal, notes: list[str],
) -> Signal:
    """With a motor at its limit, the others don't follow the demands. That leaves a gap from one
    logged output to the next."""
    spans = np.searchsorted(logged.times, mixed.times)
    is_flying = mixed.values.max(axis=1) > _spin_range(parameters)[0] + 10 * _MARGIN
    limited = spans[is_flying & ~_are_free(parameters, mixed).all(axis=1)]
    if not (is_lost := np.isin(spans, limited)).any() or is_lost.mean() > 0.9:
        return mixed
    notes.append(f'For {is_lost.sum() * mixed.period:.3g} s a motor is at its limit, and the '
                 'outputs are not known; these count as gaps.')
    return Signal(mixed.times[~is_lost], mixed.values[~is_lost])


def through_mixer(
    parameters: Parameters, logged: Signal, demands: Signal,
) -> tuple[Signal, Array | None]:
    """Return the throttles at the rate of the demands, and each motor's torque, if they show it.

    The outputs are logged at 10 Hz only, but the demands for roll, pitch, yaw and lift that they
    are mixed from can be logged in every loop. What the mixer leaves unexplained, such as the
    correction for the battery, is interpolated.
    """
    expo, (_, high) = esc_expo(parameters), _spin_range(parameters)
    shares, asked = thrust_share(logged.values, expo), demands.at(logged.times, hold=True)
    is_free = demands.covers(logged.times) & _are_free(parameters, logged).all(axis=1)
    mixer, explained = mixer_of(asked[is_free], shares[is_free])
    if explained < 0.5:
        return logged, None
    torques = on_rows(swap_flu_frd, mixer[:3].T)
    if explained < _LEAST_EXPLAINED or demands.period > 0.7 * logged.period:
        return logged, torques
    times = demands.times[logged.covers(demands.times)]
    shares = demands.at(times) @ mixer + Signal(logged.times, shares - asked @ mixer).at(times)
    return Signal(times, np.minimum(throttle_of_share(shares.clip(0), expo), high)), torques
