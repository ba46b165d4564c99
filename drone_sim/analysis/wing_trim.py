"""Straight and steady flight on the wings: with no sideslip, if there is a rudder to hold that."""

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls, servo_limits
from drone_sim.analysis.newton import Linearization, Trims, solve
from drone_sim.analysis.polar import polar_of
from drone_sim.kernel.vectors import quaternion_product
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.simulation.rigs.wind_tunnel import Accelerations
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import Pose, on_rows, quaternion_from_rpy, rpy_from_quaternion

# The unknowns. The push is the share of their top speed squared; or for a glider, its descent.
_ALPHA, _BANK, _SIDESLIP, _PUSH = range(4)
_TURNS = slice(4, 7)  # the commands for roll, pitch and yaw
TRIALS = 8  # one, and one more for each unknown
_MOST_ITERATIONS = 30
_MOST_STEPS = np.array([0.1, 0.1, 0.1, 0.3, 0.2, 0.2, 0.2])


def _turned(orientation: Array, turn: Array) -> Array:
    turns = np.broadcast_to(turn, orientation.shape).reshape(-1, 4)
    product = on_rows(quaternion_product, orientation.reshape(-1, 4), turns)
    return product.reshape(orientation.shape)


def _bounds(vehicle: Vehicle, is_glider: bool) -> tuple[Array, Array]:
    polar = polar_of(vehicle)
    highest = np.array([polar.stall_angle if polar else 0.3, 1, 0.5, 1.5, 2, 2, 2])
    lowest = -highest
    lowest[_ALPHA] = -0.4
    if not is_glider:
        lowest[_PUSH], highest[_PUSH] = 0, 1 - 1e-6
    return lowest, highest


def solve_wing_trim(accelerations: Accelerations, velocity: Array, vehicle: Vehicle,
                    max_rpm: Array) -> Trims:
    """`velocity` is through the air. Rotors that don't push stay stopped."""
    controls = flight_controls(vehicle)
    is_glider = not controls.pushes.any()
    speed = np.linalg.norm(velocity, axis=1)
    descent = np.arctan2(-velocity[:, 2], np.hypot(velocity[:, 0], velocity[:, 1]))
    course = np.arctan2(velocity[:, 1], velocity[:, 0])
    ample = np.sqrt([10 * vehicle.mass * STANDARD_GRAVITY / rotor.kf_per_rpm2
                     for rotor in vehicle.rotors])
    top = np.where(np.isfinite(max_rpm), max_rpm, ample) * controls.pushes
    nose_from_body = Pose(vehicle.wings.body_from_nose.T).quaternion
    bounds = _bounds(vehicle, is_glider)
    is_free = np.ones(TRIALS - 1, bool)
    is_free[_SIDESLIP] = not np.vstack([controls.mix, controls.rotor_mix]).any(axis=0).all()

    def unpack(unknowns: Array) -> tuple[Array, Array, Array, Array]:
        alpha, bank, sideslip, push = np.moveaxis(unknowns[..., :4], -1, 0)
        down = np.broadcast_to(push if is_glider else descent, alpha.shape)
        heading = np.broadcast_to(course, alpha.shape)
        world_from_path = quaternion_from_rpy(np.stack([bank, down, heading], axis=-1))
        path_from_nose = quaternion_from_rpy(np.stack([0 * alpha, -alpha, sideslip], axis=-1))
        orientation = _turned(_turned(world_from_path, path_from_nose), nose_from_body)
        path = np.stack([np.cos(down) * np.cos(heading), np.cos(down) * np.sin(heading),
                         -np.sin(down)], axis=-1)
        commands = unknowns[..., None, _TURNS]
        shares = push[..., None] + 0.1 * (commands * controls.rotor_mix).sum(axis=-1)
        servo_angles = controls.cruise_angles + (commands * controls.mix).sum(axis=-1)
        return orientation, speed[:, None] * path, top * np.sqrt(shares.clip(0, 1)), servo_angles

    def improve(unknowns: Array, here: Linearization) -> Array:
        return np.clip(unknowns - here.step(is_free).clip(-_MOST_STEPS, _MOST_STEPS), *bounds)

    guess = np.zeros((len(velocity), TRIALS - 1))
    guess[:, _PUSH] = 0.1 if is_glider else 0.8
    guess[:, _ALPHA] = 0.05  # At 0, tables often have a corner.
    unknowns, is_steady = solve(lambda trials, _: accelerations(*unpack(trials)), improve, guess,
                                _MOST_ITERATIONS)
    orientation, airspeed, rpm, angles = unpack(unknowns)
    is_steady &= (angles == angles.clip(*servo_limits(vehicle))).all(axis=1)
    return Trims(rpy_from_quaternion(orientation), rpm, angles, is_steady, airspeed)
