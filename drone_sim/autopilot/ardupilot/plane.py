"""ArduPlane's parameters for flight on the wings, from the trim and the slopes of the models."""

import math

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.wing_gains import wing_gains
from drone_sim.autopilot.wiring import direction_of, pulse_for

_FULL_OUTPUT_RAD = math.radians(45)  # Its loops take each servo's whole throw for this angle.

_THROTTLE, _RUDDER = 70, 21
_STEERING_TIME_CONSTANT_S = 0.25
# By what a longer pulse does: it rolls right, pitches up and yaws right. The opposite is reversed.
_FUNCTIONS = {(1, 0, 0): 4, (0, 1, 0): 19, (0, 0, 1): 21,  # aileron, elevator and rudder
              (-1, 1, 0): 77, (1, 1, 0): 78,  # elevons
              (0, 1, 1): 79, (0, 1, -1): 80}  # a V-tail
_FIXED = {
    'SCHED_LOOP_RATE': 400, 'MIXING_GAIN': 1,
    'ARSPD_TYPE': 100, 'ARSPD_USE': 1, 'SIM_ARSPD_RND': 0,  # our sensor, with our errors
    'ARSPD_SKIP_CAL': 1,  # Or it would take the wind at its start for an offset.
    'TKOFF_THR_MAX': 100,  # whatever steady flight takes
    'LAND_DISARMDELAY': 3,
    'RTL_AUTOLAND': 3,  # At 0 it won't arm with a landing pattern. A return still only circles.
    'FLIGHT_OPTIONS': 4,  # It may take off while it stands on its tail.
}


def plane_parameters(airframe: Airframe) -> dict[str, float]:
    envelope = airframe.envelope
    cruise, radius = envelope.cruise, envelope.turn_radius
    return _throttles(airframe) | _surfaces(airframe) | _gains(airframe) | _wheels(airframe) | {
        'AIRSPEED_MIN': max(math.ceil(envelope.slowest.speed), 5),
        'AIRSPEED_MAX': math.ceil(envelope.fastest.speed), 'AIRSPEED_CRUISE': cruise.speed,
        'AIRSPEED_STALL': envelope.stall_speed, 'SCALING_SPEED': cruise.speed,
        'PTCH_TRIM_DEG': math.degrees(cruise.pitch),
        'TECS_CLMB_MAX': max(0.8 * envelope.climb.climb_rate, 0.5),
        'TECS_SINK_MIN': envelope.sink_rate, 'TECS_SINK_MAX': envelope.steepest_sink_rate,
        'ROLL_LIMIT_DEG': math.degrees(envelope.bank),
        'WP_RADIUS': round(1.5 * radius), 'WP_LOITER_RAD': round(2 * radius),
        'NAVL1_PERIOD': max(round(2 * math.pi * radius / cruise.speed), 10), **_FIXED}


def _throttles(airframe: Airframe) -> dict[str, float]:
    vehicle, envelope = airframe.vehicle, airframe.envelope
    values: dict[str, float] = {}
    for rotor, channel in zip(vehicle.rotors, airframe.wiring.rotors, strict=True):
        if rotor not in airframe.copter.rotors:
            values[f'SERVO{channel + 1}_FUNCTION'] = _THROTTLE
        if rotor not in airframe.copter.rotors or airframe.is_twin_tailsitter:
            values |= {f'SERVO{channel + 1}_MIN': airframe.constant('esc.pwm_min', 1000),
                       f'SERVO{channel + 1}_MAX': airframe.constant('esc.pwm_max', 2000)}
    cruise, most = envelope.cruise.push, envelope.most_push
    if airframe.steers_by_rotors:  # The hover's mixer takes shares of thrust, and needs some.
        values['THR_MIN'] = round(100 * envelope.slowest.push)
    else:
        cruise, most = airframe.throttle_for(cruise), airframe.throttle_for(most)
    return values | {'TRIM_THROTTLE': 100 * cruise, 'THR_MAX': min(math.ceil(110 * most), 100)}


def _surfaces(airframe: Airframe) -> dict[str, float]:
    values: dict[str, float] = {}
    for table, channel, mix, angle in zip(
            airframe.pulse_tables, airframe.wiring.servos, flight_controls(airframe.vehicle).mix,
            airframe.envelope.cruise.servo_angles, strict=True):
        effect = direction_of(table) * mix * (1, -1, -1)
        forward, backward = (_FUNCTIONS.get(tuple(sign * effect), 0) for sign in (1, -1))
        values |= {f'SERVO{channel + 1}_{name}': round(value) for name, value in (
            ('FUNCTION', forward or backward), ('REVERSED', bool(backward)), ('MIN', table[0, 0]),
            ('MAX', table[0, -1]), ('TRIM', pulse_for(table, angle)))}
    return values


def _wheels(airframe: Airframe) -> dict[str, float]:
    """The wheel is a second rudder. With a function of its own, it alone would hold the course,
    and in a crosswind its grip fades as the wings take the load.
    """
    if not (steering := airframe.steering):
        return {}
    radius, lag = airframe.turn_radius(steering), _STEERING_TIME_CONSTANT_S
    # Its feed-forward is (P - I·lag)·lag, which should be the radius of the tightest turn.
    integral = 1.0 * abs(radius)
    values = {'GROUND_STEER_ALT': 3.0, 'STEER2SRV_TCONST': lag, 'STEER2SRV_I': integral,
              'STEER2SRV_P': abs(radius) / lag + integral * lag, 'STEER2SRV_D': 0.1 * abs(radius),
              # Until then, it keeps its wings level and its nose wheel down.
              'TKOFF_ROTATE_SPD': airframe.envelope.slowest.speed,
              'TKOFF_GND_PITCH': airframe.runway_pitch_deg}
    if not steering.is_surface:
        output = f'SERVO{airframe.wiring.servos[steering.servo] + 1}'
        values |= {f'{output}_FUNCTION': _RUDDER, f'{output}_REVERSED': int(radius < 0)}
    return values


def _gains(airframe: Airframe) -> dict[str, float]:
    gains = wing_gains(airframe)
    values: dict[str, float] = {}
    for axis, name in enumerate(('RLL', 'PTCH')):
        values |= {f'{name}_RATE_FF': _FULL_OUTPUT_RAD * gains.feed_forward[axis],
                   f'{name}_RATE_P': _FULL_OUTPUT_RAD * gains.p[axis],
                   f'{name}_RATE_I': _FULL_OUTPUT_RAD * gains.i[axis], f'{name}_RATE_D': 0,
                   f'{name}2SRV_TCONST': gains.time_constant[axis]}
    return values
