"""What PX4 told its servos."""

import numpy as np

from drone_sim.logs.px4.ulog import Topics
from drone_sim.logs.recording import Signal, if_usable

_FIRST_SERVO, _MOST_SERVOS = 201, 8  # PX4's number for the output function "Servo 1"
_PINS = 16


def servo_pulses(log: Topics, notes: list[str]) -> dict[int, Signal]:
    """In µs, by pin from 1. Of two pins with one number, that of the main outputs counts."""
    if not log['actuator_servos']:
        return {}
    pulses = {}
    for bank in ('PWM_AUX', 'PWM_MAIN'):
        for pin in range(1, _PINS + 1):
            servo = int(log.parameters.get(f'{bank}_FUNC{pin}', 0)) - _FIRST_SERVO
            if 0 <= servo < _MOST_SERVOS and (found := _pulses(log, bank, pin, servo, notes)):
                pulses[pin] = found
    return pulses


def _pulses(log: Topics, bank: str, pin: int, servo: int, notes: list[str]) -> Signal | None:
    control = if_usable(lambda: log.read('the command', 'actuator_servos', [f'control[{servo}]']),
                        f'servo {servo + 1} is', notes)
    if not control:
        return None
    low, high = (log.parameters.get(f'{bank}_{name}{pin}', usual)
                 for name, usual in (('MIN', 1000), ('MAX', 2000)))
    is_reversed = int(log.parameters.get(f'{bank}_REV', 0)) >> (pin - 1) & 1
    return Signal(control.times, np.interp(-control.values if is_reversed else control.values,
                                           (-1, 1), (low, high)))
