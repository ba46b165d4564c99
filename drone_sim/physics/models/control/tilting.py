"""Yaw by tilting rotors: servos give the torque that the rotors' speeds could not."""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.elementary import TURNS_PER_RAD, clamp, cos_sin
from drone_sim.kernel.lanes import Real, Tile, lanes, maximum, where
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.control.nominal import SWITCHES, lag_share
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.allocation import MOST_STEERING_RAD

# A row for each rotor that a steering servo tilts: its yaw torque per rad and per rpm².
_SERVO, _ROTOR, _EFFECT, _COLUMNS = range(4)


def _sine(angle: Real) -> Real:
    return cos_sin(TURNS_PER_RAD * angle)[1]


def steer(tile: Tile, _: int) -> None:
    """It adds to the servos' commands, which stay the user's."""
    for i in lanes(tile):
        is_on, lacking = tile.control_mode[i] > 0.0, tile.wanted_torque[i][2]
        for rotor in tile.rotors:
            lacking -= rotor.known_torque[i][2] * rotor.mixed_rpm2[i]
        able = 0.0
        for row in tile.steering:
            servo = tile.servos[int(row[_SERVO])]
            effect = row[_EFFECT] * tile.rotors[int(row[_ROTOR])].mixed_rpm2[i]
            able += effect * servo.steering[i]
            lacking -= effect * _sine(servo.command[i])
        angle = clamp(lacking / maximum(able, 1e-12), -MOST_STEERING_RAD, MOST_STEERING_RAD)
        for servo in tile.servos:
            servo.steer[i] = where(is_on, servo.steering[i] * angle, 0.0)
            gap = clamp(servo.command[i] + servo.steer[i], servo.lower[i],
                        servo.upper[i]) - servo.expected_angle[i]
            servo.expected_angle[i] += gap * lag_share(servo.time_constant[i],
                                                       tile.control_period[i])
        expected = 0.0
        for row in tile.steering:
            rpm = tile.rotors[int(row[_ROTOR])].expected_rpm[i]
            expected += row[_EFFECT] * rpm * rpm * _sine(
                tile.servos[int(row[_SERVO])].expected_angle[i])
        tile.steering_torque[i] = where(is_on, expected, 0.0)


def _let_go_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        for servo in tile.servos:
            servo.steer[i] = where(tile.control_mode[i] > 0.0, servo.steer[i], 0.0)


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    if not vehicle.steering.any():
        return {}
    effects = vehicle.tilt_effects[:, 5] * (vehicle.steering != 0)[:, None]
    return {'servo.steering': vehicle.steering,
            'steering': [(*pair, effects[tuple(pair)]) for pair in np.argwhere(effects)]}


STEERING = Model(
    steer, (Phase.BEFORE,), SWITCHES, needs=('steering',),
    state={'steering_torque': 1, 'servo.steer': 1, 'servo.expected_angle': 1},
    constants={'servo.steering': 1}, tables={'steering': _COLUMNS}, describe=_describe,
    derive=_let_go_while_off)
