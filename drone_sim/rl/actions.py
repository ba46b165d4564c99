"""From actions between -1 and 1 to commands. Zero is hover, whatever the vehicle."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.control.tuning import authority, require_hover
from drone_sim.errors import InputError, suggest
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.rl import transfer
from drone_sim.simulation import Simulation, inputs
from drone_sim.simulation.internals import executive_of, tiles_of

# The controller that each kind needs.
CONTROLLERS = {'rpm': None, 'rates': 'rates'}
_TOP_RATES_RADPS = (6.0, 6.0, 3.0)


def controller_for(kind: str) -> str | None:
    if kind not in CONTROLLERS:
        raise InputError(f'action is "{kind}". {suggest(str(kind), CONTROLLERS)}')
    return CONTROLLERS[kind]


class Actions:
    def __init__(self, simulation: Simulation, kind: str) -> None:
        vehicle = simulation.vehicle
        require_hover(vehicle)
        able, tiles, self._simulation = authority(vehicle), tiles_of(simulation), simulation
        if kind == 'rpm':
            ends = np.array([0 * able.top_rpm, vehicle.hover_rpm, able.top_rpm])
            places = [tiles.offset('rotor.command_rpm', n) for n in range(len(vehicle.rotors))]
        else:
            thrusts = vehicle.mass * np.array([0, STANDARD_GRAVITY, able.acceleration])
            ends = np.column_stack([thrusts, np.outer((-1, 0, 1), _TOP_RATES_RADPS)])
            places = [tiles.offset('setpoint_thrust'),
                      *(tiles.offset('setpoint_angular_velocity', axis) for axis in range(3))]
        self.size, self._kind = len(places), kind
        self._places, self._ends = np.array(places), np.ascontiguousarray(ends)
        self._command = executive_of(simulation).compile(transfer.command, tiles.memory,
                                                         self._places, self._ends, self._ends)

    def __reduce__(self) -> tuple[Any, ...]:
        return Actions, (self._simulation, self._kind)  # A copy binds to its own simulation.

    def checked(self, action: ArrayLike, shape: tuple[int, ...]) -> Array:
        """Return it clipped, with a row per environment."""
        if (array := inputs.as_array(action, 'iuf')) is None:
            raise InputError(f'The action is {action!r:.80}; give an array of numbers.')
        if array.shape != shape:
            raise InputError(f'The action has the shape {array.shape}; give the shape {shape}.')
        if not (is_finite := np.isfinite(array)).all():
            place = np.argwhere(~is_finite)[0].tolist()
            raise InputError(f'The action holds {array[tuple(place)]} at {place}; give finite '
                             'numbers from -1 to 1. Has the policy diverged?')
        return np.array(array.clip(-1, 1), float, order='C').reshape(-1, self.size)

    def fly(self, action: Array, steps: int) -> None:
        self._command(tiles_of(self._simulation).memory, self._places, action, self._ends)
        self._simulation.step(steps=steps)
