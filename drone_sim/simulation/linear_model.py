"""The linear model at hover, by central differences on the simulator's own equations."""

from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import XYZ, Array
from drone_sim.simulation.simulation import Simulation
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import Pose, rotation_from_rpy

STATES = (*(f'{name}.{axis}' for name in ('position', 'velocity') for axis in XYZ),
          'attitude.roll', 'attitude.pitch', 'attitude.yaw',
          *(f'angular_velocity.{axis}' for axis in XYZ))
_FAR_ABOVE_M = 1e6
_ACCELERATIONS, _TILT = [3, 4, 5, 9, 10, 11], [6, 7]


@dataclass(frozen=True, eq=False)
class LinearModel:
    """dx/dt = A·x + B·u, for deviations x from `state` and u from the actual speeds `rpm`."""

    a: Array
    b: Array
    state: Array
    rpm: Array


def linearize(vehicle: Vehicle) -> LinearModel:
    if not vehicle.can_balance or (vehicle.hover_rpm > vehicle.max_rpm).any():
        raise InputError(f'{vehicle.source}: it cannot hover, so there is no linear model; '
                         'drone-sim info says why.')
    point = np.concatenate([np.zeros(12), vehicle.hover_rpm])
    sim = Simulation(vehicle, 2 * len(point) + 1)
    # A speed's range is no part of the slope.
    sim.update({f'rotor.{index}.max_rpm': 1e9 for index in range(len(vehicle.rotors))})
    steps = np.diag([1e-6] * 12 + [1e-5 * vehicle.hover_rpm.max()] * len(vehicle.rotors))
    trimmed = [*_TILT, *range(12, len(point))]
    # hover_rpm leaves out buoyancy, and the lean of tilted rotors. Newton's method adds them.
    for _ in range(20):
        slopes = _slopes(sim, np.vstack([point, point + steps, point - steps]))
        ahead, behind = np.split(slopes[1:], 2)
        jacobian = (ahead - behind).T / (2 * steps.diagonal())
        if abs(slopes[0]).max() < 1e-10:
            break
        point[trimmed] -= np.linalg.lstsq(jacobian[np.ix_(_ACCELERATIONS, trimmed)],
                                          slopes[0, _ACCELERATIONS], rcond=1e-10)[0]
    else:
        raise InputError(f'{vehicle.source}: no steady hover was found; check the buoyancy.')
    # Below this, it is rounding, or the drag that is quadratic and so has no slope at rest.
    jacobian *= abs(jacobian * steps.diagonal()) > 2e-12
    return LinearModel(jacobian[:, :12] + 0.0, jacobian[:, 12:] + 0.0, point[:12], point[12:])


def _slopes(sim: Simulation, points: Array) -> Array:
    """The derivative of the state, for each row of states and speeds."""
    velocity, rpy, rate = points[:, 3:6], points[:, 6:9], points[:, 9:12]
    turns = np.array([rotation_from_rpy(angles) for angles in rpy])
    sim.reset(points[:, :3] + (0, 0, _FAR_ABOVE_M), [Pose(turn).quaternion for turn in turns],
              velocity, rate, abs(points[:, 12:]))
    acceleration = np.einsum('nij,nj->ni', turns, sim.state.specific_force)
    acceleration[:, 2] -= sim['gravity']
    roll, pitch = rpy[:, 0], rpy[:, 1]
    yawing = (rate[:, 1] * np.sin(roll) + rate[:, 2] * np.cos(roll)) / np.cos(pitch)
    return np.column_stack([
        velocity, acceleration, rate[:, 0] + yawing * np.sin(pitch),
        rate[:, 1] * np.cos(roll) - rate[:, 2] * np.sin(roll), yawing,
        sim._tiles.read('angular_acceleration_body')])
