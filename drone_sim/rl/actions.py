"""From actions between -1 and 1 to commands. Zero is hover, whatever the vehicle."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError, suggest
from drone_sim.physics.models.control.tuning import authority, require_hover
from drone_sim.quantity import STANDARD_GRAVITY, Array, Indices, Range
from drone_sim.rl import transfer
from drone_sim.simulation import Simulation, inputs

# The controller that each kind needs.
CONTROLLERS = {'rpm': None, 'rates': 'rates'}
TOP_RATES_RADPS = (6.0, 6.0, 3.0)
_MOST_ON_THE_WAY = 100


def controller_for(kind: str) -> str | None:
    if kind not in CONTROLLERS:
        raise InputError(f'action is "{kind}". {suggest(str(kind), CONTROLLERS)}')
    return CONTROLLERS[kind]


class Actions:
    def __init__(self, simulation: Simulation, kind: str, max_rates: ArrayLike) -> None:
        vehicle = simulation.vehicle
        self._max_rates = inputs.per_vehicle(
            'max_rates', [max_rates] * 3 if isinstance(max_rates, int | float) else max_rates, 1,
            (3,), Range(0, 100, includes_low=False))[0]
        if kind == 'rpm' and tuple(self._max_rates) != TOP_RATES_RADPS:
            raise InputError("max_rates has no effect on rotor speeds; add action='rates'.")
        require_hover(vehicle)
        able, tiles, self._simulation = authority(vehicle), simulation.batch.tiles, simulation
        if kind == 'rpm':
            ends = np.array([0 * able.top_rpm, vehicle.hover_rpm, able.top_rpm])
            places = tiles.places('rotor.command_rpm')
        else:
            thrusts = vehicle.mass * np.array([0, STANDARD_GRAVITY, able.acceleration])
            ends = np.column_stack([thrusts, np.outer((-1, 0, 1), self._max_rates)])
            places = [tiles.place('setpoint_thrust'), *tiles.places('setpoint_angular_velocity')]
            tiles.separate(['setpoint_thrust', 'setpoint_angular_velocity'])
        self.size, self._kind = len(places), kind
        self._places, self._ends = np.array(places), np.ascontiguousarray(ends)
        self._command = simulation.batch.executive.bind(transfer.command, self._places,
                                                        self._ends, self._ends)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy binds to its own simulation.
        return Actions, (self._simulation, self._kind, self._max_rates)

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

    def command(self, action: Array) -> None:
        self._command(self._places, action, self._ends)


class Delay:
    """Actions on their way to the vehicle. Before an episode's first arrives, the action is 0."""

    def __init__(self, seconds: float, dt: float, steps_per_action: int,
                 shape: tuple[int, int]) -> None:
        steps = inputs.per_vehicle('action_delay', seconds, 1, (), Range(0, 1))[0] / dt
        whole, self._rest = divmod(round(steps), steps_per_action)
        if whole > _MOST_ON_THE_WAY:
            raise InputError(f'action_delay is past the limit of {_MOST_ON_THE_WAY} actions; '
                             'shorten it, or raise steps_per_action.')
        self._steps = steps_per_action
        self._waiting = [np.zeros(shape) for _ in range(whole + bool(self._rest))]  # oldest first

    def clear(self, chosen: Indices) -> None:
        for action in self._waiting:
            action[chosen] = 0

    def arrivals(self, action: Array) -> list[tuple[Array, int]]:
        """What holds until the next action, each with its count of steps."""
        if not self._waiting:
            return [(action, self._steps)]
        oldest, *self._waiting = (*self._waiting, action.copy())
        if not self._rest:
            return [(oldest, self._steps)]
        return [(oldest, self._rest), (self._waiting[0], self._steps - self._rest)]
