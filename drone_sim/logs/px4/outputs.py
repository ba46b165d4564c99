"""The rotors and servos in a PX4 ULog: what the ESCs measured, or else what they were told."""

import functools
import itertools
from dataclasses import replace

import numpy as np

from drone_sim.errors import InputError
from drone_sim.logs.px4.ulog import Fields, Topics
from drone_sim.logs.recording import Signal, if_usable
from drone_sim.logs.rotors import Rotors, commanded_rpm, rotor_order
from drone_sim.logs.units import OF_FULL_SPEED, Hints, in_rpm
from drone_sim.physics.models.rotor.esc import throttle_of_pwm, throttle_of_share
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.vehicle import Vehicle

_FIRST_MOTOR, _FIRST_SERVO = 101, 201  # PX4's numbers for the functions "Motor 1" and "Servo 1"
_MOST_SERVOS = 8
_BANKS, _PINS = ('PWM_AUX', 'PWM_MAIN'), range(1, 17)
_FULL_DSHOT = 1999
_LOCKSTEP_S = 0.005  # A simulation that is logged this often misses no step.


def read_rotors(log: Topics, vehicle: Vehicle, hints: Hints, notes: list[str]) -> Rotors:
    motors, factor = _order(log, vehicle, notes), hints.factor('rotors') or 1.0
    names = _esc_fields(log, motors)
    if names and factor != OF_FULL_SPEED and _is_from_gazebo(log):
        notes.append("It is from PX4's Gazebo, where esc_rpm repeats the commands, in rad/s.")
        told = log.read('the rotor speed', 'esc_status', names)
        rpm = Signal(told.times, abs(told.values) * (hints.factor('rotors') or 1 / RADPS_PER_RPM))
        return Rotors(rpm, names, is_commanded=True, are_all_logged=rpm.period < _LOCKSTEP_S)
    has_commands = bool(log['actuator_motors'] or log['actuator_outputs'])
    is_simulated = bool(names) and _are_made_up(log['esc_status'], names[0])
    if names and factor != OF_FULL_SPEED and not is_simulated:
        speeds = log.read('the rotor speed', 'esc_status', names).where(
            _are_online(log), 'an ESC is offline', notes)
        # By default they are logged at 10 Hz, which says nothing of the lag.
        commands = if_usable(lambda: _throttles(log, motors, [])[0], 'commands are', []) if (
            has_commands) else None
        return Rotors(Signal(speeds.times, abs(factor * speeds.values)), names,
                      commands=commands if commands and commands.period < 0.021 else None)
    if not has_commands:
        more = '' if names else f', and esc_status holds no speeds of {len(motors)} motors'
        raise InputError(f'{log.place}: neither actuator_motors nor actuator_outputs was '
                         f'logged{more}. Log ESC telemetry, or actuator_motors.')
    if factor != OF_FULL_SPEED and not is_simulated and log['actuator_motors']:
        raise InputError(f'{log.place}: esc_status holds no speeds of {len(motors)} motors. Log '
                         'ESC telemetry; or, if each speed is linear in its command from min_rpm '
                         'to max_rpm, add --unit rotors=fraction to use actuator_motors.')
    throttles, names = _throttles(log, motors, notes)
    if is_simulated:
        notes.append("Its esc_rpm is not measured: PX4's simulation makes it up.")
    if is_simulated or factor != OF_FULL_SPEED or 'esc.expo' in vehicle.constants:
        rpm = commanded_rpm(log.place, throttles, vehicle, notes)
    else:
        rpm = replace(throttles, values=abs(in_rpm(log.place, throttles.values, factor, vehicle)))
    return Rotors(rpm, names, is_commanded=True,
                  are_all_logged=is_simulated and rpm.period < _LOCKSTEP_S)


def _is_from_gazebo(log: Topics) -> bool:
    """A log only has the parameters that were in use."""
    return any(log.parameters.get(name, 0) > 0 for name in ('SIM_GZ_EN', 'SIM_GZ_EC_FUNC1'))


def _are_online(log: Topics) -> Signal | None:
    """Whether all ESCs answer that ever do. The drivers number their bits differently."""
    bits = np.nan_to_num(log['esc_status'].get('esc_online_flags', 0)).astype(np.int64)
    return log.flag('esc_status', {'esc_online_flags': int(np.bitwise_or.reduce(bits.ravel()))})


def _order(log: Topics, vehicle: Vehicle, notes: list[str]) -> list[int]:
    count = len(vehicle.rotors)
    places = np.array([[log.parameters.get(f'CA_ROTOR{motor}_{name}', 0)
                        for name in ('PY', 'PX', 'KM')] for motor in range(count)], float)
    if log.parameters.get('CA_ROTOR_COUNT') != count or not (
            places.any() and np.isfinite(places).all()):
        return list(range(count))
    return rotor_order(-places, vehicle, notes)


def _esc_fields(log: Topics, motors: list[int]) -> list[str]:
    """The order of the motors need not be that of the ESCs."""
    status = log['esc_status']
    escs = [name.removesuffix('.esc_rpm') for name in status if name.endswith('.esc_rpm')]
    by_motor = {status[f'{esc}.actuator_function'].max().item() - _FIRST_MOTOR: esc
                for esc in escs if f'{esc}.actuator_function' in status}
    if 0 not in by_motor:  # Gazebo's ESCs have their functions in parameters.
        by_motor = {log.parameters.get(f'SIM_GZ_EC_FUNC{index + 1}', _FIRST_MOTOR + index)
                    - _FIRST_MOTOR: esc for index, esc in enumerate(escs)}
    fields = [f'{by_motor[motor]}.esc_rpm' for motor in motors if motor in by_motor]
    return fields if len(fields) == len(motors) and any(
        (status[name] != 0).any() for name in fields) else []


def _are_made_up(status: Fields, field: str) -> bool:
    """For a simulator on MAVLink, PX4 reports 6000 rpm and 20 + 40 °C times the command."""
    celsius = status.get(field.replace('esc_rpm', 'esc_temperature'))
    return celsius is not None and bool(
        (abs(20 + 40 * abs(status[field]) / 6000 - celsius) < 0.02).all())


def _throttles(log: Topics, motors: list[int], notes: list[str]) -> tuple[Signal, list[str]]:
    if not log['actuator_motors']:
        return _outputs(log, motors, notes)
    names = [f'control[{motor}]' for motor in motors]
    thrusts = log.read('the rotor speed', 'actuator_motors', names)
    if not 0 < (curve := float(log.parameters.get('THR_MDL_FAC', 0))) <= 1:
        return thrusts, names
    notes.append(f'Its THR_MDL_FAC of {curve:.3g} turns actuator_motors into signals.')
    return replace(thrusts, values=throttle_of_share(thrusts.values.clip(0), curve)), names


def _outputs(log: Topics, motors: list[int], notes: list[str]) -> tuple[Signal, list[str]]:
    """From pulses or DShot values. Before 1.13, the motors were on the first main outputs."""
    parameters, bank, channels = log.parameters, 'PWM_MAIN', [motor + 1 for motor in motors]
    for option in _BANKS:
        by_function = {parameters.get(f'{option}_FUNC{pin}'): pin for pin in _PINS}
        if all(_FIRST_MOTOR + motor in by_function for motor in motors):
            bank, channels = option, [by_function[_FIRST_MOTOR + motor] for motor in motors]
    names = [f'output[{channel - 1}]' for channel in channels]
    # Each bank has an instance, in the order in which their drivers started.
    instance = max(log.instances('actuator_outputs'),
                   key=lambda data: min(len(np.unique(data.get(name, []))) for name in names))
    outputs = log.read('the rotor speed', 'actuator_outputs', names, instance)

    def limit(name: str, default: float) -> list[float]:
        options = ([parameters.get(key, 0) for key in (
            f'{bank}_{name}{channel}', f'{bank}_{name}', f'PWM_{name}')] for channel in channels)
        return [next((value for value in values if value > 0), default) for values in options]

    low, high = np.array([limit('MIN', 1000), limit('MAX', 2000)], float)
    if parameters.get('DSHOT_CONFIG', 0) > 0 or any(
            parameters.get(f'{bank}_TIM{timer}', 0) < -1 for timer in range(8)):
        low[:], high[:] = _FULL_DSHOT * parameters.get('DSHOT_MIN', 0), _FULL_DSHOT
    if not (low < high).all() or not low.min() < outputs.values.max() < 1.05 * high.max():
        raise InputError(f'{log.place}: actuator_outputs reaches {outputs.values.max():g}, and by '
                         f'its parameters runs from {low.min():g} to {high.max():g}; log '
                         'actuator_motors, with a flight.')
    notes.append(f'The commands are actuator_outputs, from {low.min():g} to {high.max():g}.')
    return replace(outputs, values=throttle_of_pwm(outputs.values, low, high).clip(0, 1)), names


def servo_pulses(log: Topics, notes: list[str]) -> dict[int, Signal]:
    """In µs, by pin from 1. Of two pins with one number, that of the main outputs counts."""
    pulses = {}
    for bank, pin in itertools.product(_BANKS, _PINS) if log['actuator_servos'] else ():
        servo = int(log.parameters.get(f'{bank}_FUNC{pin}', 0)) - _FIRST_SERVO
        read = functools.partial(log.read, 'the command', 'actuator_servos', [f'control[{servo}]'])
        if 0 <= servo < _MOST_SERVOS and (told := if_usable(read, f'servo {servo + 1} is', notes)):
            ends = [log.parameters.get(f'{bank}_{name}{pin}', usual)
                    for name, usual in (('MIN', 1000), ('MAX', 2000))]
            is_reversed = int(log.parameters.get(f'{bank}_REV', 0)) >> (pin - 1) & 1
            controls = -told.values if is_reversed else told.values
            pulses[pin] = Signal(told.times, np.interp(controls, (-1, 1), ends))
    return pulses
