"""Steady flight, as a state to start from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.wind_tunnel import read_accelerations, set_servos
from drone_sim.analysis.wing_trim import Trims, solve_wing_trim
from drone_sim.physics.model import Phase
from drone_sim.physics.models.rotor.dc_motor import DC_MOTOR
from drone_sim.quantity import Array, Mask
from drone_sim.simulation.batch import Batch
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy

_STAGES, _MOST_ITERATIONS = 10, 20


def trim(batch: Batch, position: Array, attitude: Array, velocity: Array) -> Trims:
    """Find the flight without acceleration. The batch is left in no particular state.

    On its wings, a vehicle points into the air. On its rotors, which is where the built-in
    controller flies it, it keeps the given yaw. The returned velocities are over the ground.
    """
    vehicle, tiles = batch.vehicle, batch.tiles
    wind, max_rpm = tiles.read('wind'), tiles.read('rotor.max_rpm')
    airspeed = velocity - wind

    def one_trial(orientation: Array, through_air: Array, rpm: Array, angles: Array) -> Array:
        batch.reset(position, orientation, wind + through_air, rpm=rpm)
        set_servos(tiles, angles)
        batch.executive.observe()
        return read_accelerations(tiles)

    def accelerations(*trials: Array) -> Array:
        return np.array([one_trial(*each) for each in zip(*trials, strict=True)])

    found = solve_trim(accelerations, airspeed, attitude[:, 2], vehicle, True, max_rpm) if (
        vehicle.hover_rpm.any() or not vehicle.wings) else None
    if found and not found.is_steady.all() and idle_rotors(vehicle.hover_rpm).any():
        _replace(found, ~found.is_steady,
                 solve_trim(accelerations, airspeed, attitude[:, 2], vehicle, False, max_rpm))
    if vehicle.wings:
        on_wings = solve_wing_trim(accelerations, airspeed, vehicle, max_rpm)
        _replace(found := found or on_wings, on_wings.is_steady & (tiles.read('control_mode') == 0)
                 & (flight_controls(vehicle).pushes.any() or vehicle.is_aeroplane), on_wings)
    assert found
    if tiles.any('rotor.kv'):  # Its top speed is only known under this load.
        one_trial(quaternion_from_rpy(found.attitude), found.velocity, found.rpm,
                  found.servo_angles)
        batch.executive.schedule([(DC_MOTOR, Phase.BEFORE)])()
        found.is_steady[:] &= ((found.rpm <= tiles.read('rotor.top_rpm'))
                               | (tiles.read('rotor.kv') == 0)).all(axis=1)
    return replace(found, velocity=velocity + (found.velocity - airspeed))


def _replace(found: Trims, rows: Mask, other: Trims) -> None:
    for own, better in zip(vars(found).values(), vars(other).values(), strict=True):
        own[rows] = better[rows]


def idle_rotors(hover_rpm: Array) -> Mask:
    """Those that hovering doesn't need, such as a pusher."""
    return np.asarray(hover_rpm <= 1e-3 * hover_rpm.max(initial=0))


def trials_for(vehicle: Vehicle) -> int:
    """How many cases `solve_trim` tries at once: one, and one more for each unknown."""
    return 3 + vehicle.needs_steering + len(vehicle.rotors)


def solve_trim(
    accelerations: Callable[[Array, Array, Array, Array], Array], velocity: Array, yaw: Array,
    vehicle: Vehicle, uses_idle: bool, max_rpm: Array,
) -> Trims:
    """Newton's method, from hover. The airspeed is raised by stages, or it would lose its way.

    `accelerations` and `velocity` are as for `solve_wing_trim`.
    """
    hover_rpm, first = vehicle.hover_rpm, 2 + vehicle.needs_steering
    scale = hover_rpm.max(initial=0) or 1.0
    top = (np.minimum(max_rpm, 100 * scale) / scale)**2 * (uses_idle | ~idle_rotors(hover_rpm))

    def unpack(unknowns: Array) -> tuple[Array, Array, Array]:
        yaws = np.broadcast_to(yaw[:, None], (*unknowns.shape[:-1], 1))
        return (np.concatenate([unknowns[..., :2], yaws], axis=-1),
                scale * np.sqrt(np.maximum(unknowns[..., first:], 0)),
                unknowns[..., 2:first].sum(axis=-1, keepdims=True) * vehicle.steering)

    # Roll, pitch, perhaps the steering, and the squared speeds, in which thrust is nearly linear.
    unknowns = np.column_stack([np.zeros((len(yaw), first)),
                                np.minimum((hover_rpm / scale)**2, 0.99 * top)])
    angles, squares = unknowns[:, :first], unknowns[:, first:]
    nudges = 1e-7 * np.eye(trials_for(vehicle), unknowns.shape[1], -1)[:, None]
    for iteration in range(_MOST_ITERATIONS + 1):
        eased = velocity.any() * max(1 - (iteration + 1) / _STAGES, 0)
        rpy, rpm, steering = unpack(unknowns + nudges)
        now, *nudged = accelerations(quaternion_from_rpy(rpy), np.broadcast_to(
            (1 - eased) * velocity, rpy.shape), rpm, steering)
        # Each stops by itself, so that its result doesn't depend on its batch.
        is_open = ~(abs(now).max(axis=1) < 1e-11)
        if iteration == _MOST_ITERATIONS or not (eased or is_open.any()):
            break
        slopes = np.nan_to_num((np.stack(nudged, axis=-1) - now[..., None]) / 1e-7, posinf=0,
                               neginf=0)
        is_free = np.column_stack([np.ones(angles.shape, bool), top > 0])
        for _ in range(2):  # The second time without the rotors that would have to run backwards.
            step = (np.linalg.pinv(slopes * is_free[:, None], 1e-7) * now[:, None]).sum(axis=-1)
            is_free[:, first:] &= (squares > 0) | (step[:, first:] < 0)
        step[~is_open] = 0
        angles[:] = (angles - step[:, :first].clip(-0.4, 0.4)).clip(-1.57, 1.57)
        squares[:] = (squares - step[:, first:].clip(
            -2 * np.maximum(squares, 0.5), np.maximum(0.4 * squares, 0.1))).clip(
                0, top * (1 - 1e-6))
    return Trims(*unpack(unknowns), abs(now).max(axis=1) < 1e-7, velocity.copy())
