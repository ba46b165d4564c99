"""Properties that are drawn anew for each episode."""

import fnmatch
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import InputError, suggest
from drone_sim.quantity import Array
from drone_sim.rl.bodies import BODY, PAYLOAD, are_possible, excess_of
from drone_sim.rl.draws import Draws
from drone_sim.simulation import Simulation

Ranges = Mapping[str, ArrayLike]

# If at least this share of bodies is possible, that many attempts find one for every episode.
_LEAST_POSSIBLE, _MOST_ATTEMPTS = 0.02, 3000
_TRIAL_COUNT = 1000
_NEAR_END = 1e-9  # A draw is never quite at the end of its range.


class Randomization:
    def __init__(self, simulation: Simulation, values: Ranges | None, scales: Ranges | None):
        self._simulation = simulation
        self._ranges: dict[str, tuple[float, float]] = {}
        for option, given in (('randomize', values), ('randomize_scale', scales)):
            if not isinstance(given, Mapping | None):
                raise InputError(f"{option} is {given!r:.80}; give a dict like "
                                 "{'mass': (0.9, 1.1)}.")
            for pattern, bounds in (given or {}).items():
                names = fnmatch.filter(simulation.properties, str(pattern))
                if not names:
                    writable = [name for name, known in simulation.properties.items()
                                if known.valid]
                    raise InputError(f'{option}: there is no property "{pattern}". '
                                     + suggest(str(pattern), writable))
                if option == 'randomize_scale':  # A factor leaves those that are 0 as they are.
                    names = [name for name in names if simulation[name][0]] or names
                for name in names:
                    self._add(option, name, bounds)
        self._groups = {name.split('.')[0] for name in self._ranges}
        if 'payload' in self._groups and self._groups & {'mass', 'inertia', 'center_of_mass'}:
            raise InputError('mass, inertia and center_of_mass include the payload; randomize '
                             'either those or the payload.')
        self._body_names = [name for name in self._ranges if name in BODY]
        # A description that is impossible itself has been warned of. No draw is worse than it.
        self._excess = excess_of(self._present_bodies())
        self._check_bodies()
        self._check_ends()

    def draw(self, keys: NDArray[np.uint64]) -> dict[str, Array]:
        drawn = {name: Draws(keys, name).uniform(*bounds) for name, bounds in self._ranges.items()}
        if 'inertia' in self._groups or (
                self._body_names and self._simulation['payload.mass'].any()):
            self._redraw_impossible_bodies(keys, drawn)
        return drawn

    def _present_bodies(self) -> dict[str, Array]:
        return {name: self._simulation[name] for name in (*BODY, *PAYLOAD)}

    def _draw_bodies(self, keys: NDArray[np.uint64], attempt: int) -> dict[str, Array]:
        return {name: Draws(keys, f'{name}, attempt {attempt}').uniform(*self._ranges[name])
                for name in self._body_names}

    def _redraw_impossible_bodies(self, keys: NDArray[np.uint64], drawn: dict[str, Array]) -> None:
        """All possible ones stay equally likely, and each row still depends on its key alone."""
        bodies = self._present_bodies() | {name: drawn[name] for name in self._body_names}
        rows = np.arange(len(keys))
        for attempt in range(_MOST_ATTEMPTS):
            tried = {name: values[rows] for name, values in bodies.items()}
            rows = rows[~are_possible(tried, self._excess)]
            if not len(rows):
                return
            for name, values in self._draw_bodies(keys[rows], attempt).items():
                drawn[name][rows] = values
        raise self._impossible_bodies('With what was written to the simulation, hardly any')

    def _check_bodies(self) -> None:
        if self._body_names:
            bodies = {name: np.full(_TRIAL_COUNT, values[0])
                      for name, values in self._present_bodies().items()}
            bodies |= self._draw_bodies(np.arange(_TRIAL_COUNT, dtype=np.uint64), 0)
            share = are_possible(bodies, self._excess).mean()
            if share < _LEAST_POSSIBLE:
                raise self._impossible_bodies(f'Only {share:.1%}')

    def _impossible_bodies(self, how_many: str) -> InputError:
        return InputError(
            f'{how_many} of the draws of {", ".join(self._body_names)} give a possible body. '
            'Without its payload, it must have mass, and no moment of inertia above the sum of '
            'the other two; change the ranges.')

    def _check_ends(self) -> None:
        """Refuse now what could stop the training later, such as a min_rpm above the max_rpm."""
        names = [name for name in self._ranges if name not in BODY]
        if not names:
            return
        # A row for each bit of the names' numbers, and its opposite: any two meet in all four
        # combinations of their ends. The highest bit is always 0.
        bits = np.arange(len(names)) >> np.arange(len(names).bit_length() + 1)[:, None] & 1
        shares = np.clip(np.vstack([bits, 1 - bits]), _NEAR_END, 1 - _NEAR_END)
        trial = Simulation(self._simulation.vehicle, len(shares), self._simulation.dt, threads=1)
        try:
            trial.update({name: np.interp(column, (0, 1), self._ranges[name])
                          for name, column in zip(names, shares.T, strict=True)})
        except InputError as error:
            raise InputError('The randomised ranges can give a vehicle that is refused: '
                             f'{error}') from None

    def _add(self, option: str, name: str, bounds: ArrayLike) -> None:
        described, valid = self._simulation[name][0], self._simulation.properties[name].valid
        is_state = name.startswith(('setpoint.', 'control.mode', 'world.')) or 'command' in name
        if valid is None or is_state or self._simulation.batch.is_state(name):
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
