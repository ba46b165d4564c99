"""Runs a scenario's script on a simulation, in which each vehicle is one run."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH
from drone_sim.quantity import Array, Indices
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.outcome import Mark, Result
from drone_sim.scenario.script.runs import Runs
from drone_sim.scenario.script.translation import Script
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.cautions import check_sensor_rates, check_spin

MAX_MARKS = 1000
# Work is counted in the script's operands on one tile. The most takes about 0.05 s.
_STEP_WORK, _MOST_WORK, _MOST_STEPS = 150, 2_000_000, 1000


def write_each(batch: Batch, values: Mapping[str, Array]) -> dict[int, str]:
    """Write the values that are not NaN. Return why, for vehicles whose values are refused."""
    def write(chosen: Indices) -> dict[int, str]:
        mask = np.isin(np.arange(batch.count), chosen)
        try:
            batch.update({name: np.where(mask, new, np.nan) for name, new in values.items()
                          if not np.isnan(new[mask]).all()}, skip_nan=True)
        except InputError as error:
            if len(chosen) == 1:
                return {int(chosen[0]): str(error)}
            return write(chosen[:len(chosen) // 2]) | write(chosen[len(chosen) // 2:])
        return {}

    touched = np.flatnonzero(np.any([~np.isnan(new) for new in values.values()], axis=0))
    return write(touched) if values and len(touched) else {}


def is_wind(name: str) -> bool:
    """Neighbours get these properties too, since the wind bends their wakes."""
    return name.startswith('wind.')


class Director:
    """The first `count` vehicles follow the script. `on_event` is for a run that is alone."""

    def __init__(
        self, scenario: Scenario, batch: Batch, count: int,
        on_event: Callable[[Mark], None] | None = None,
    ) -> None:
        self._scenario, self.batch, self._count, self._on_event = scenario, batch, count, on_event
        script = Script(scenario, batch, is_watched=on_event is not None)
        self.written_names = [name for name in script.targets if name not in scenario.variables]
        self.read_names = script.read
        if any(name.startswith('imu.') for name in script.read):
            self.use_imu(scenario.rate)
        self.runs = Runs(scenario, script, batch, count)
        self.step = 0
        # Between looks at the progress, and at Ctrl-C.
        work = (_STEP_WORK + script.counts['operand']) * math.ceil(count / WIDTH)
        self.steps_at_once = min(_MOST_STEPS, max(_MOST_WORK // work, 1))
        self._marks: list[Mark] = []

    @property
    def is_over(self) -> bool:
        return self.runs.are_over

    def use_imu(self, rate: float) -> None:
        """An IMU that is not described only samples once it has a rate."""
        described = self.batch['imu.rate']
        self.batch.update({'imu.rate': np.where(described > 0, described, rate)})

    def read(self, name: str) -> Array:
        if name in self._scenario.variables:
            return self.runs.variable(name)
        return self.batch[name][:self._count]

    def begin(self, values: Mapping[str, Array], errors: Mapping[int, str]) -> None:
        """Start on a simulation that has just been reset. Runs with errors don't start."""
        self.runs.start(values)
        self.runs.fail(errors)
        self.step, self._marks = 0, []
        self._check_at, self._was_warned = _MOST_STEPS, False
        self._firings = self.runs.firings[0]
        self._follow(0, at_once=True)

    def advance(self, until: int) -> None:
        """Go on to this count of steps, or to the end if that comes first."""
        if not self._scenario.is_batched:
            while self.step < until and not self.is_over:
                self.batch.engine.advance(1)
                self._follow(0, at_once=True)
                self._share_wind()
        else:
            self.runs.stepper.expect(min(until, self._scenario.steps) - self.step)
            self._follow(until, at_once=False)
        if not self._was_warned and (self.is_over or self.step >= self._check_at):
            self._check_at = self.step + _MOST_STEPS
            self._was_warned = check_spin(self.batch)
        if self.is_over and any(name.endswith('.rate') for name in self.written_names):
            check_sensor_rates(self.batch)

    def result(self, run: int) -> Result:
        return self.runs.result(run, self.step / self._scenario.rate, tuple(self._marks))

    def close(self, folder: Path | None = None) -> None:
        """End any other program that took part, and keep its logs in this folder."""

    def _follow(self, until: int, at_once: bool) -> None:
        while self.runs.follow(until, at_once):
            self.runs.fail(write_each(self.batch, self.runs.take_staged()))
            if self._on_event:
                self._mark_firings(self._on_event)
            at_once = False
        self.step = self.batch.engine.steps = self.runs.stepper.latest_step()

    def _share_wind(self) -> None:
        for name in filter(is_wind, self.written_names if self._scenario.neighbours else ()):
            if np.ptp(values := self.batch[name]):
                self.batch.update({name: values[0]})

    def _mark_firings(self, on_event: Callable[[Mark], None]) -> None:
        before, self._firings = self._firings, self.runs.firings[0]
        for number in np.flatnonzero(self._firings > before)[:MAX_MARKS - len(self._marks)]:
            event = self._scenario.events[number]
            self._marks.append(Mark(self.runs.time(0), event.name, event.message))
            on_event(self._marks[-1])
