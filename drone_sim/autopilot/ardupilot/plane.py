"""ArduPlane's parameters for flight on the wings, from the trim and the slopes of the models."""

import math

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.newton import Trims
from drone_sim.analysis.polar import polar_of
from drone_sim.analysis.wing_trim import TRIALS, solve_wing_trim
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.wiring import pulse_table
from drone_sim.errors import InputError
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import rotation_from_rpy

_SLOWEST, _CRUISE, _FASTEST = 1.25, 1.6, 2.2  # times the stall speed
_SLOPES, _LEVEL = np.linspace(-0.4, 0.4, 41), 20  # the rates of climb over the airspeed
_BANK_RAD, _NUDGE = math.radians(45), 0.01
_FULL_OUTPUT_RAD = math.radians(45)  # Its loops take each servo's whole throw for this angle.
_FILTER_DELAY_S = 0.03

_THROTTLE = 70
# By what a longer pulse does: it rolls right, pitches up and yaws right. The opposite is reversed.
_FUNCTIONS = {(1, 0, 0): 4, (0, 1, 0): 19, (0, 0, 1): 21,  # aileron, elevator and rudder
              (-1, 1, 0): 77, (1, 1, 0): 78,  # elevons
              (0, 1, 1): 79, (0, 1, -1): 80}  # a V-tail
_FIXED = {
    'SCHED_LOOP_RATE': 400, 'MIXING_GAIN': 1,
    'ARSPD_TYPE': 100, 'ARSPD_USE': 1, 'SIM_ARSPD_RND': 0,  # our sensor, with our errors
    'ARSPD_SKIP_CAL': 1,  # Or it would take the wind at its start for an offset.
    'LAND_DISARMDELAY': 3,
    'RTL_AUTOLAND': 3,  # At 0 it won't arm with a landing pattern. A return still only circles.
    'FLIGHT_OPTIONS': 4,  # It may take off while it stands on its tail.
}


def plane_parameters(airframe: Airframe) -> dict[str, float]:
    vehicle, polar = airframe.vehicle, polar_of(airframe.vehicle)
    assert polar
    tunnel, pushes = WindTunnel(vehicle, (TRIALS, len(_SLOPES))), flight_controls(vehicle).pushes

    def trimmed(speeds: Array, slopes: Array) -> Trims:
        return solve_wing_trim(
            tunnel.accelerations,
            speeds[:, None] * np.column_stack([np.sqrt(1 - slopes**2), 0 * slopes, slopes]),
            vehicle, np.tile(vehicle.max_rpm, (len(slopes), 1)))

    # The elevator may run out before the wing stalls.
    speeds = polar.stall_speed * np.geomspace(1, 5, len(_SLOPES))
    slowest = int(trimmed(speeds, 0 * _SLOPES).is_steady.argmax())
    stall_speed = float(speeds[max(slowest - 1, 0)])
    speed = _CRUISE * stall_speed
    trims = trimmed(np.full(len(_SLOPES), speed), _SLOPES)
    if not trims.is_steady[_LEVEL]:
        raise InputError(f'{vehicle.source}: ArduPilot cannot fly it: nothing holds it level on '
                         f'its wings at {speed:.3g} m/s; see drone-sim info.')
    rotation, angles = rotation_from_rpy(trims.attitude[_LEVEL]), trims.servo_angles[_LEVEL]
    share = float((trims.rpm[_LEVEL] / vehicle.max_rpm)[pushes].mean()**2)
    climb, sink = speed * _SLOPES[trims.is_steady].max(), speed / polar.glide_ratio
    radius = speed**2 / (STANDARD_GRAVITY * math.tan(_BANK_RAD))
    pulses = {f'SERVO{channel + 1}_{name}': value
              for channel in np.compress(pushes, airframe.wiring.rotors) for name, value in (
                  ('FUNCTION', _THROTTLE), ('MIN', airframe.constant('esc.pwm_min', 1000)),
                  ('MAX', airframe.constant('esc.pwm_max', 2000)))}
    return pulses | _servos(airframe, angles) | _gains(vehicle, speed * rotation[0], angles) | {
        'AIRSPEED_MIN': max(math.ceil(_SLOWEST * stall_speed), 5),
        'AIRSPEED_MAX': math.ceil(_FASTEST * stall_speed), 'AIRSPEED_CRUISE': speed,
        'AIRSPEED_STALL': stall_speed, 'SCALING_SPEED': speed,
        'TRIM_THROTTLE': 100 * airframe.throttle_for(share),
        'PTCH_TRIM_DEG': math.degrees(math.asin(rotation[2] @ vehicle.wings.body_from_nose[:, 0])),
        'TECS_CLMB_MAX': max(0.8 * climb, 0.5), 'TECS_SINK_MIN': sink,
        'TECS_SINK_MAX': max(0.25 * speed, 1.5 * sink), 'ROLL_LIMIT_DEG': math.degrees(_BANK_RAD),
        'WP_RADIUS': round(1.5 * radius), 'WP_LOITER_RAD': round(2 * radius),
        'NAVL1_PERIOD': max(round(2 * math.pi * radius / speed), 10), **_FIXED}


def _servos(airframe: Airframe, trim_angles: Array) -> dict[str, float]:
    values: dict[str, float] = {}
    vehicle = airframe.vehicle
    for servo, channel, mix, angle in zip(vehicle.servos, airframe.wiring.servos,
                                          flight_controls(vehicle).mix, trim_angles, strict=True):
        pulses, angles = pulse_table(servo)
        way, order = np.sign(angles[-1] - angles[0]), np.argsort(angles)
        effect = way * mix * (1, -1, -1)
        forward, backward = (_FUNCTIONS.get(tuple(sign * effect), 0) for sign in (1, -1))
        values |= {f'SERVO{channel + 1}_{name}': round(value) for name, value in (
            ('FUNCTION', forward or backward), ('REVERSED', bool(backward)), ('MIN', pulses[0]),
            ('MAX', pulses[-1]), ('TRIM', np.interp(angle, angles[order], pulses[order])))}
    return values


def _gains(vehicle: Vehicle, airspeed_body: Array, trim_angles: Array) -> dict[str, float]:
    """The feed-forward holds a rate against the air's damping, and the feedback does the rest."""
    controls, nose = flight_controls(vehicle), vehicle.wings.body_from_nose
    speed, inertia = np.linalg.norm(airspeed_body), (nose.T @ vehicle.inertia @ nose).diagonal()
    # As it is; rolling; pitching; and at more angle of attack.
    cases = _NUDGE * np.eye(4)[:, 1:]
    force, torque = (
        (load[1:] - load[0]) @ nose / _NUDGE for load in WindTunnel(vehicle, (4,)).loads(
            airspeed_body - speed * cases[:, 2:] * nose[:, 2], trim_angles,
            cases[:, :2] @ nose.T[:2]))
    damping = -torque.diagonal()[:2] / inertia[:2]
    # A steady pitch rate also takes the angle of attack that bends the path as fast.
    damping[1] += torque[2, 1] / inertia[1] * vehicle.mass * speed / force[2, 2]
    throws = np.array([np.ptp(pulse_table(servo)[1]) / 2 for servo in vehicle.servos])
    per_output = speed**2 * throws @ (controls.torques * controls.mix) / inertia / _FULL_OUTPUT_RAD
    lag = _FILTER_DELAY_S + max(servo.time_constant for servo, mix in zip(
        vehicle.servos, controls.mix, strict=True) if mix.any())
    values: dict[str, float] = {}
    for name, axis in (('RLL', 0), ('PTCH', 1)):
        forward, p = max(damping[axis], 0) / per_output[axis], 0.4 / lag / per_output[axis]
        values |= {f'{name}_RATE_FF': forward, f'{name}_RATE_P': p, f'{name}_RATE_D': 0,
                   f'{name}_RATE_I': max(forward, p) * min(1, 0.15 / lag),
                   f'{name}2SRV_TCONST': max(0.5, 1.5 * lag)}
    return values
