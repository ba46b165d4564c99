"""Which of a firmware's outputs drives each rotor and servo, and what a pulse means to a servo."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.servo import Servo

MIDDLE_PULSE_US, HALF_RANGE_US = 1500.0, 500.0


@dataclass(frozen=True)
class Wiring:
    """The channel of each, from 0."""

    rotors: tuple[int, ...]
    servos: tuple[int, ...] = ()


def wiring_of(vehicle: Vehicle, motors: Sequence[int], channels: int) -> Wiring:
    """Rotors with the same number in `motors` share a channel.

    Those that state none take the free ones in turn.
    """
    stated = {('rotor', motor): rotor.channel
              for motor, rotor in zip(motors, vehicle.rotors, strict=True)}
    wanted = dict(sorted(stated.items())) | {
        ('servo', index): servo.channel for index, servo in enumerate(vehicle.servos)}
    taken = [channel for channel in wanted.values() if channel]
    if twice := [channel for channel in taken if taken.count(channel) > 1]:
        raise InputError(f'{vehicle.source}: two rotors or servos have the channel {twice[0]}; '
                         'give each its own.')
    free = (channel for channel in itertools.count(1) if channel not in taken)
    found = {part: (channel or next(free)) - 1 for part, channel in wanted.items()}
    if max(found.values(), default=0) >= channels:
        raise InputError(f'{vehicle.source}: its rotors and servos need {len(found)} channels, '
                         f'and there are {channels}; let joints that move together <mimic> one.')
    return Wiring(tuple(found['rotor', motor] for motor in motors),
                  tuple(found['servo', index] for index in range(len(vehicle.servos))))


def pulse_table(servo: Servo, is_even: bool = False) -> Array:
    """Two rows: pulses in µs, and their angles. By default the middle is the angle 0."""
    if servo.pwm_table:
        return np.transpose(servo.pwm_table)
    lower, upper = np.nan_to_num([servo.lower, servo.upper], neginf=-math.pi, posinf=math.pi)
    middle = 0 if lower < 0 < upper and not is_even else (lower + upper) / 2
    return np.array([MIDDLE_PULSE_US + HALF_RANGE_US * np.array([-1, 0, 1]),
                     [lower, middle, upper]])


def pulse_for(table: Array, angle: float) -> float:
    pulses, angles = table
    order = np.argsort(angles)
    return float(np.interp(angle, angles[order], pulses[order]))


def direction_of(table: Array) -> int:
    """1 if a longer pulse gives a greater angle, and otherwise -1."""
    return 1 if table[1, -1] > table[1, 0] else -1
