"""Straight and steady flight on the wings: with no sideslip, if there is a rudder to hold that."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.polar import polar_of
from drone_sim.kernel.vectors import quaternion_product
from drone_sim.quantity import STANDARD_GRAVITY, Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import Pose, on_rows, quaternion_from_rpy, rpy_from_quaternion

# The unknowns. The push is the share of their top speed squared; or for a glider, its descent.
_ALPHA, _BANK, _SIDESLIP, _PUSH = range(4)
_TURNS = slice(4, 7)  # the commands for roll, pitch and yaw
TRIALS = 8  # one, and one more for each unknown
_MOST_ITERATIONS, _NUDGE = 30, 1e-7
_MOST_STEPS = np.array([0.1, 0.1, 0.1, 0.3, 0.2, 0.2, 0.2])


@dataclass(frozen=True, eq=False)
class Trims:
    """With a row for each vehicle."""

    attitude: Array
    rpm: Array
    servo_angles: Array
    is_steady: Mask
    velocity: Array  # through the air. Only a glider's is not the one that was asked for.


def solve_wing_trim(
    accelerations: Callable[[Array, Array, Array, Array], Array], velocity: Array,
    vehicle: Vehicle, max_rpm: Array,
) -> Trims:
    """Newton's method. `velocity` is through the air, and rotors that don't push stay stopped.

    `accelerations` takes orientations, such velocities, speeds and servo angles, each as (TRIALS,
    vehicles, ...).
    """
    controls, polar = flight_controls(vehicle), polar_of(vehicle)
    speed, is_glider = np.linalg.norm(velocity, axis=1), not controls.pushes.any()
    descent = np.arctan2(-velocity[:, 2], np.hypot(velocity[:, 0], velocity[:, 1]))
    course = np.arctan2(velocity[:, 1], velocity[:, 0])
    ample = np.sqrt([10 * vehicle.mass * STANDARD_GRAVITY / rotor.kf_per_rpm2
                     for rotor in vehicle.rotors])
    top = np.where(np.isfinite(max_rpm), max_rpm, ample) * controls.pushes
    limits = np.reshape([(each.lower, each.upper) for each in vehicle.servos], (-1, 2)).T
    nose_from_body = Pose(vehicle.wings.body_from_nose.T).quaternion

    def unpack(unknowns: Array) -> tuple[Array, Array, Array, Array]:
        alpha, bank, sideslip, push = np.moveaxis(unknowns[..., :4], -1, 0)
        down, heading = np.broadcast_arrays(push if is_glider else descent, course, alpha)[:2]
        orientation = quaternion_from_rpy(np.stack([bank, down, heading], axis=-1))
        for turn in (quaternion_from_rpy(np.stack([0 * alpha, -alpha, sideslip], axis=-1)),
                     nose_from_body):
            orientation = on_rows(quaternion_product, *(
                np.broadcast_to(each, orientation.shape).reshape(-1, 4)
                for each in (orientation, turn))).reshape(orientation.shape)
        path = np.stack([np.cos(down) * np.cos(heading), np.cos(down) * np.sin(heading),
                         -np.sin(down)], axis=-1)
        commands = unknowns[..., None, _TURNS]
        shares = push[..., None] + 0.1 * (commands * controls.rotor_mix).sum(axis=-1)
        return (orientation, speed[:, None] * path, top * np.sqrt(shares.clip(0, 1)),
                controls.cruise_angles + (commands * controls.mix).sum(axis=-1))

    reach = np.array([polar.stall_angle if polar else 0.3, 1, 0.5, 1.5 if is_glider else 1 - 1e-6,
                      2, 2, 2])
    lowest = np.where((np.arange(7) == _PUSH) & ~np.array(is_glider), 0, -reach)
    lowest[_ALPHA] = -0.4
    is_free = (np.arange(7) != _SIDESLIP) | ~np.vstack(
        [controls.mix, controls.rotor_mix]).any(axis=0).all()
    unknowns = np.zeros((len(velocity), 7))
    unknowns[:, _PUSH] = 0.1 if is_glider else 0.8
    for iteration in range(_MOST_ITERATIONS + 1):
        now, *nudged = accelerations(*unpack(unknowns + _NUDGE * np.eye(TRIALS, 7, -1)[:, None]))
        # Each stops by itself, so that its result doesn't depend on its batch.
        is_open = ~(abs(now).max(axis=1) < 1e-11)
        if iteration == _MOST_ITERATIONS or not is_open.any():
            break
        slopes = np.nan_to_num((np.stack(nudged, axis=-1) - now[..., None]) / _NUDGE, posinf=0,
                               neginf=0)
        step = (np.linalg.pinv(slopes * is_free, 1e-7) * np.nan_to_num(now)[:, None]).sum(axis=-1)
        unknowns = np.clip(unknowns - is_open[:, None] * step.clip(-_MOST_STEPS, _MOST_STEPS),
                           lowest, reach)
    orientation, through_air, rpm, angles = unpack(unknowns)
    is_steady = (abs(now).max(axis=1) < 1e-7) & (angles == angles.clip(*limits)).all(axis=1)
    return Trims(rpy_from_quaternion(orientation), rpm, angles, is_steady, through_air)
