"""From actions between -1 and 1 to commands. Zero is hover, whatever the vehicle."""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.physics.models.control.tuning import authority, require_hover
from drone_sim.quantity import STANDARD_GRAVITY, XYZ, Array, Indices, Range
from drone_sim.simulation import Simulation, inputs
from drone_sim.simulation.learning.transfer import ActionWriter

# The controller that each kind needs.
CONTROLLERS = {'rpm': None, 'rates': 'rates'}
TOP_RATES_RADPS = (6.0, 6.0, 3.0)
_RATES = Range(0, 100, includes_low=False)
_MOST_ON_THE_WAY = 100


class Actions:
    def __init__(self, simulation: Simulation, kind: str, max_rates: ArrayLike) -> None:
        vehicle = simulation.vehicle
        if isinstance(max_rates, int | float):
            max_rates = [max_rates] * 3
        self._max_rates = inputs.per_vehicle('max_rates', max_rates, 1, (3,), _RATES)[0]
        if kind == 'rpm' and tuple(self._max_rates) != TOP_RATES_RADPS:
            raise InputError("max_rates has no effect on rotor speeds; add action='rates'.")
        require_hover(vehicle)
        limits = authority(vehicle)
        if kind == 'rpm':
            self.properties = [f'rotor.{n}.command_rpm' for n in range(len(vehicle.rotors))]
            ends = np.array([0 * limits.top_rpm, vehicle.hover_rpm, limits.top_rpm])
        else:
            self.properties = ['setpoint.thrust',
                               *(f'setpoint.angular_velocity.{axis}' for axis in XYZ)]
            thrusts = vehicle.mass * np.array([0, STANDARD_GRAVITY, limits.acceleration])
            ends = np.column_stack([thrusts, np.outer((-1, 0, 1), self._max_rates)])
        self._simulation, self._kind, self.size = simulation, kind, len(self.properties)
        self.command = ActionWriter(simulation.batch, self.properties, ends).write

    def __reduce__(self) -> tuple[object, ...]:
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
