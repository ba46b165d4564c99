"""Steady flight on the rotors."""

import numpy as np

from drone_sim.analysis.newton import Linearization, Trims, solve
from drone_sim.quantity import Array, Mask
from drone_sim.simulation.rigs.wind_tunnel import Accelerations
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy

_STAGES, _MOST_ITERATIONS = 10, 20


def idle_rotors(vehicle: Vehicle) -> Mask:
    """Those that hovering doesn't need, such as a pusher."""
    return np.asarray(vehicle.hover_rpm <= 1e-3 * vehicle.hover_rpm.max(initial=0))


def trials_for(vehicle: Vehicle) -> int:
    """How many states are tried at once: one, and one more for each unknown."""
    return 3 + vehicle.needs_steering + len(vehicle.rotors)


def solve_rotor_trim(accelerations: Accelerations, velocity: Array, yaw: Array, vehicle: Vehicle,
                     max_rpm: Array) -> Trims:
    """It begins at hover, and raises the airspeed by stages, or it would lose its way.

    The unknowns are roll, pitch, perhaps the steering, and then the squared speeds, in which
    thrust is nearly linear. A rotor with a `max_rpm` of 0 stays stopped.
    """
    angle_count = 2 + vehicle.needs_steering
    scale = vehicle.hover_rpm.max(initial=0) or 1.0
    top = (np.minimum(max_rpm, 100 * scale) / scale)**2
    stages = _STAGES if velocity.any() else 1

    def unpack(unknowns: Array) -> tuple[Array, Array, Array]:
        yaws = np.broadcast_to(yaw[:, None], (*unknowns.shape[:-1], 1))
        attitude = np.concatenate([unknowns[..., :2], yaws], axis=-1)
        rpm = scale * np.sqrt(np.maximum(unknowns[..., angle_count:], 0))
        steering = unknowns[..., 2:angle_count].sum(axis=-1, keepdims=True)
        return attitude, rpm, steering * vehicle.steering

    def accelerations_at(unknowns: Array, iteration: int) -> Array:
        attitude, rpm, servo_angles = unpack(unknowns)
        withheld = max(1 - (iteration + 1) / stages, 0)
        airspeed = np.broadcast_to((1 - withheld) * velocity, attitude.shape)
        return accelerations(quaternion_from_rpy(attitude), airspeed, rpm, servo_angles)

    def improve(unknowns: Array, here: Linearization) -> Array:
        angles, squares = np.hsplit(unknowns, [angle_count])
        is_free = np.column_stack([np.ones(angles.shape, bool), top > 0])
        # Leave out the rotors that would have to run backwards.
        is_free[:, angle_count:] &= (squares > 0) | (here.step(is_free)[:, angle_count:] < 0)
        turn, slowing = np.hsplit(here.step(is_free), [angle_count])
        slowing = slowing.clip(-2 * np.maximum(squares, 0.5), np.maximum(0.4 * squares, 0.1))
        return np.column_stack([(angles - turn.clip(-0.4, 0.4)).clip(-1.57, 1.57),
                                (squares - slowing).clip(0, top * (1 - 1e-6))])

    hover = np.column_stack([np.zeros((len(yaw), angle_count)),
                             np.minimum((vehicle.hover_rpm / scale)**2, 0.99 * top)])
    unknowns, is_steady = solve(accelerations_at, improve, hover, _MOST_ITERATIONS, stages - 1)
    return Trims(*unpack(unknowns), is_steady, velocity.copy())
