"""Properties that are drawn anew for each episode."""

import fnmatch
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import InputError, suggest
from drone_sim.quantity import Array
from drone_sim.rl.draws import Draws
from drone_sim.simulation import Simulation

Ranges = Mapping[str, ArrayLike]


class Randomization:
    def __init__(self, simulation: Simulation, values: Ranges | None, scales: Ranges | None):
        self._ranges: dict[str, tuple[float, float]] = {}
        for option, given in (('randomize', values), ('randomize_scale', scales)):
            if not isinstance(given, Mapping | None):
                raise InputError(f"{option} is {given!r:.80}; give a dict like "
                                 "{'mass': (0.9, 1.1)}.")
            for pattern, bounds in (given or {}).items():
                if not (names := fnmatch.filter(simulation.properties, str(pattern))):
                    raise InputError(f'{option}: there is no property "{pattern}". ' + suggest(
                        str(pattern), [name for name, each in simulation.properties.items()
                                       if each.valid]))
                if option == 'randomize_scale':  # A factor leaves those that are 0 as they are.
                    names = [name for name in names if simulation[name][0]] or names
                for name in names:
                    self._add(simulation, option, name, bounds)
        groups = {name.split('.')[0] for name in self._ranges}
        if 'payload' in groups and groups & {'mass', 'inertia', 'center_of_mass'}:
            raise InputError('mass, inertia and center_of_mass include the payload; randomize '
                             'either those or the payload.')

    def draw(self, keys: NDArray[np.uint64]) -> dict[str, Array]:
        return {name: Draws(keys, name).uniform(*bounds) for name, bounds in self._ranges.items()}

    def _add(self, simulation: Simulation, option: str, name: str, bounds: ArrayLike) -> None:
        described, valid = simulation[name][0], simulation.properties[name].valid
        if valid is None or name.startswith(('setpoint.', 'control.mode', 'world.')) or (
                'command' in name):
            raise InputError(f'{option}: "{name}" is no constant; a task\'s start() sets the '
                             'state.')
        if name in self._ranges:
            raise InputError(f'{option}: {name} is given twice; keep one.')
        try:
            low, high = np.broadcast_to(np.asarray(bounds, dtype=float), 2).tolist()
        except (TypeError, ValueError):
            raise InputError(f'{option}: {name} is {bounds!r:.80}; give (low, high), or one '
                             'number.') from None
        if option == 'randomize_scale':
            if described == 0:
                raise InputError(f'randomize_scale: {name} is 0, so a factor changes nothing; '
                                 'give its range under randomize.')
            low, high = sorted([low * described, high * described])
        if not (valid.holds([low, high]) and low <= high) or (valid.whole and low != high):
            raise InputError(f'{option}: {name} would run from {low:g} to {high:g}; it must be '
                             f'{valid}, with the lower end first.')
        self._ranges[name] = low, high
