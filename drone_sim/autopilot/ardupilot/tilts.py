"""ArduPilot's parameters for servos that tilt rotors."""

import math

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.ardupilot.frames import Frame
from drone_sim.autopilot.layout import Tilt
from drone_sim.autopilot.wiring import direction_of, pulse_for

_TAIL_SERVO, _ALL_TILTS, _REAR_TILT, _LEFT_TILT, _RIGHT_TILT = 39, 41, 45, 75, 76
_CONTINUOUS, _VECTORED = 0, 2  # Q_TILT_TYPE
_LEAST_TAIL_RAD, _MOST_TAIL_RAD = math.radians(5), math.radians(45)
_LEAST_VECTORING_RAD, _MOST_VECTORING_RAD = math.radians(5), math.radians(30)
_TRANSITION_RAD = math.radians(60)  # until it has the speed to fly on its wings
_TRANSITION = {
    'Q_TILT_MAX': round(math.degrees(_TRANSITION_RAD)),
    # With its nose up, the wings would carry it early, and leave the rotors too idle to go faster.
    'Q_TRAN_PIT_MAX': 0,
    # It divides the thrust by the tilt's cosine, and cruises on with what that comes to. So the
    # thrust fades as fast as the rotors tilt, and the transition ends 15° short of level.
    'Q_TRANSITION_MS': 800, 'Q_TILT_WING_FLAP': 15}


def tilt_parameters(airframe: Airframe, frame: Frame) -> tuple[dict[str, float], float]:
    """Also return the yaw torque that they give for a unit of the loop's output."""
    steering = [tilt for tilt in airframe.tilts if not tilt.cruise_angle]
    forward = [tilt for tilt in airframe.tilts if tilt.cruise_angle]
    values: dict[str, float] = {}
    torque = 0.0
    if steering:
        values, torque = _tail_servos(airframe, steering)
    if forward:
        is_vectored = not steering and any(tilt.yaw_torque for tilt in forward)
        if not steering and not is_vectored:
            _check_yaw(airframe, frame, forward)
        tilting, yaw_angle = _forward_tilts(airframe, frame, forward, is_vectored)
        values |= tilting
        torque += yaw_angle * sum(abs(tilt.yaw_torque) / _gearing(tilt) for tilt in forward)
    return values, torque


def _gearing(tilt: Tilt) -> float:
    """The rotors' angle over the servo's."""
    return float(np.linalg.norm(tilt.lean))


def _output(airframe: Airframe, tilt: Tilt, function: int, first: float, last: float,
            ) -> dict[str, float]:
    """The servo's angles are those for the least and for the greatest value of the function."""
    table = airframe.pulse_tables[tilt.servo]
    low, high = sorted(pulse_for(table, angle) for angle in (first, last))
    is_reversed = bool(direction_of(table) * (last - first) < 0)
    return {f'SERVO{airframe.wiring.servos[tilt.servo] + 1}_{name}': round(value)
            for name, value in (('FUNCTION', function), ('MIN', low), ('MAX', high),
                                ('TRIM', pulse_for(table, 0)), ('REVERSED', is_reversed))}


def _tail_servos(airframe: Airframe, tilts: list[Tilt]) -> tuple[dict[str, float], float]:
    """The function's greatest value yaws to the right."""
    reach = min(_gearing(tilt) * abs(airframe.pulse_tables[tilt.servo][1, [0, -1]]).min()
                for tilt in tilts)
    if reach < _LEAST_TAIL_RAD:
        raise airframe.refusal('its tail servo has to lean both ways; let the joint go 5° or '
                               'more to each side.')
    reach = min(reach, _MOST_TAIL_RAD)
    values, torque = {'MOT_YAW_SV_ANGLE': math.degrees(reach)}, 0.0
    for tilt in tilts:
        to_the_left = math.copysign(reach / _gearing(tilt), tilt.yaw_torque)
        values |= _output(airframe, tilt, _TAIL_SERVO, to_the_left, -to_the_left)
        torque += abs(tilt.yaw_torque) / _gearing(tilt) * math.sin(reach)
    return values, torque


def _check_yaw(airframe: Airframe, frame: Frame, tilts: list[Tilt]) -> None:
    """It yaws by the rotors' speeds as if they were upright, though their thrust then yaws too."""
    vehicle = airframe.vehicle
    factor_on = dict(zip(airframe.channels, frame.factors[:, 2], strict=True))
    factors = [factor_on.get(channel, 0) for channel in airframe.wiring.rotors]
    torques = vehicle.allocation[5].copy()
    for tilt in tilts:
        forward = vehicle.tilt_effects[tilt.servo, 5] * np.sign(tilt.cruise_angle) / _gearing(tilt)
        torques[list(tilt.rotors)] *= math.cos(_TRANSITION_RAD)
        torques += math.sin(_TRANSITION_RAD) * forward
    if torques @ (vehicle.max_rpm**2 * factors) <= 0:
        raise airframe.refusal('as its rotors tilt forward, their speeds would yaw it the wrong '
                               "way; reverse every rotor's spin, or give each side its own servo.")


def _backward_reach(airframe: Airframe, tilt: Tilt) -> float:
    """How far past upright its rotors go."""
    angles = airframe.pulse_tables[tilt.servo][1]
    return _gearing(tilt) * float((-np.sign(tilt.cruise_angle) * angles).max())


def _forward_tilts(airframe: Airframe, frame: Frame, tilts: list[Tilt], is_vectored: bool,
                   ) -> tuple[dict[str, float], float]:
    """Also return how far they move to each side for yaw, in a hover."""
    motor_on = dict(zip(airframe.channels, frame.motors, strict=True))
    motors = {motor_on[airframe.wiring.rotors[rotor]] for tilt in tilts for rotor in tilt.rotors}
    back = yaw_angle = 0.0
    if is_vectored:
        back = min(*(_backward_reach(airframe, tilt) for tilt in tilts), _MOST_VECTORING_RAD)
        # Rotors that can't lean so far back lean a little forward in a hover.
        yaw_angle = max(back, _LEAST_VECTORING_RAD)
    values = {'Q_TILT_ENABLE': 1, 'Q_TILT_MASK': sum(1 << motor for motor in motors),
              'Q_TILT_TYPE': _VECTORED if is_vectored else _CONTINUOUS,
              'Q_TILT_YAW_ANGLE': math.degrees(yaw_angle), **_TRANSITION}
    for tilt in tilts:
        function = _ALL_TILTS
        if is_vectored:  # A rotor on the right yaws it to the left as it tilts forward.
            side = np.sign(tilt.yaw_torque * tilt.cruise_angle)
            function = {1: _RIGHT_TILT, -1: _LEFT_TILT, 0: _REAR_TILT}[side]
        first = -back * np.sign(tilt.cruise_angle) / _gearing(tilt)
        values |= _output(airframe, tilt, function, first, tilt.cruise_angle)
    return values, yaw_angle
