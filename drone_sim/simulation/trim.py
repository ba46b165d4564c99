"""Starting states: at rest on the ground, and in steady flight."""

import numpy as np
from numpy.typing import NDArray

from drone_sim.physics.tiles import Chosen
from drone_sim.quantity import Array
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.doubts import check_height
from drone_sim.simulation.state import State
from drone_sim.vehicle.pose import quaternion_from_rpy, rpy_from_quaternion

# Always the same number, so that a vehicle's result doesn't depend on its batch.
_ITERATIONS = 8


def level_start(
    batch: Batch, position: Array, attitude: Array, chosen: Chosen = None,
) -> tuple[Array, Array]:
    """Those that start level, at or under the ground, are set down as they would come to rest."""
    batch.reset(chosen=chosen, on_bare_ground=True)
    rest = State(batch.executive.state_rows()[slice(None) if chosen is None else chosen])
    position, ground = position.copy(), batch.read('ground.height', chosen)
    check_height(position[:, 2], ground)
    is_down = ~attitude[:, :2].any(axis=1) & (
        position[:, 2] <= np.maximum(rest.position[:, 2], ground))
    position[is_down, 2] = rest.position[is_down, 2]
    return position, attitude + is_down[:, None] * rpy_from_quaternion(rest.orientation)


def trim(
    batch: Batch, position: Array, attitude: Array, velocity: Array,
) -> tuple[Array, Array, NDArray[np.bool_]]:
    """Find the attitude and rpm without acceleration, at the given yaw, by Newton's method.

    Also return whether each was found. The batch is left in no particular state.
    """
    tiles, hover = batch.tiles, batch.vehicle.hover_rpm
    scale = hover.max(initial=0) or 1.0
    top = (np.minimum(tiles.read('rotor.max_rpm'), 100 * scale) / scale)**2

    def unpack(unknowns: Array) -> tuple[Array, Array]:
        return (np.column_stack([unknowns[:, :2], attitude[:, 2]]),
                scale * np.sqrt(np.maximum(unknowns[:, 2:], 0)))

    def accelerations(unknowns: Array) -> Array:
        rpy, rpm = unpack(unknowns)
        batch.reset(position, quaternion_from_rpy(rpy), velocity, rpm=rpm)
        batch.executive.state_rows()
        return np.hstack([tiles.read('acceleration_world'),
                          tiles.read('angular_acceleration_body')])

    # Roll, pitch, and the squared speeds, in which thrust is linear.
    unknowns = np.column_stack([0 * attitude[:, :2], np.minimum((hover / scale)**2, 0.99 * top)])
    for _ in range(_ITERATIONS):
        now = accelerations(unknowns)
        slopes = np.stack([(accelerations(unknowns + step) - now) / 1e-7
                           for step in 1e-7 * np.eye(unknowns.shape[1])], axis=-1)
        unknowns -= (np.linalg.pinv(np.nan_to_num(slopes, posinf=0, neginf=0), 1e-7)
                     * now[:, None]).sum(axis=-1).clip(-0.5, 0.5)
        unknowns[:, 2:] = unknowns[:, 2:].clip(0, top * (1 - 1e-6))
    return *unpack(unknowns), abs(accelerations(unknowns)).max(axis=1) < 1e-7
