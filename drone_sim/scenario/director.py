"""Runs a scenario's script on a simulation, in which each vehicle is one run."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH
from drone_sim.quantity import Array, Indices
from drone_sim.scenario import machine
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.outcome import Check, Mark, Result
from drone_sim.scenario.script import DIVERGED, Script
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.cautions import check_sensor_rates, check_spin

MAX_MARKS = 1000
# Work is counted in the machine's instructions on one tile. The most takes about 0.05 s.
_STEP_WORK, _MOST_WORK, _MOST_STEPS = 300, 4_000_000, 1000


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


class Director:
    """The first `runs` vehicles follow the script. `on_event` is for a run that is alone."""

    def __init__(
        self, scenario: Scenario, batch: Batch, runs: int,
        on_event: Callable[[Mark], None] | None = None,
    ) -> None:
        self._scenario, self.batch, self._runs = scenario, batch, runs
        self._on_event = on_event
        self._tiles, self._executive = batch.tiles, batch.executive
        self._script = script = Script(scenario, self._tiles, notify=on_event is not None)
        if any(name.startswith('imu.') for name in script.read_names):
            self.use_imu(scenario.rate)
        if any(name.startswith('air.') for name in script.read_names):
            batch.observe_air()
        self._executive.keep_on(set(script.direct.values()))
        self._tiles.separate(script.direct.values())
        self._code = np.array(script.assembler.code, dtype=np.int64)
        self._table = np.ascontiguousarray(scenario.inputs.rows if scenario.inputs else [[0.0]])
        self._registers = np.empty((len(self._tiles), len(script.assembler.initial), WIDTH))
        self._run = self._executive.bind(machine.run_script, *self._arguments(0, False))
        self.step = 0
        # Between looks at the progress, and at Ctrl-C.
        self.steps_at_once = min(_MOST_STEPS, max(_MOST_WORK // len(self._registers)
                                                  // (_STEP_WORK + len(self._code)), 1))
        self._errors: dict[int, str] = {}
        self._marks: list[Mark] = []

    @property
    def written_names(self) -> list[str]:
        return [name for name in self._script.written if name not in self._script.variables]

    @property
    def is_over(self) -> bool:
        return not self._registers[:, machine.ALIVE].any()

    @property
    def end_times(self) -> Array:
        """NaN for runs that go on."""
        return self._get(self._script.end_time)

    @property
    def firings(self) -> Array:
        """(events, runs): how often each event has fired."""
        return np.reshape([self._get(count) for count in self._script.firings], (-1, self._runs))

    def use_imu(self, rate: float) -> None:
        """An IMU that is not described only samples once it has a rate."""
        own = self.batch['imu.rate']
        self.batch.update({'imu.rate': np.where(own > 0, own, rate)})

    def read(self, name: str) -> Array:
        if name in self._script.variables:
            return self._get(self._script.variables[name])
        return self.batch[name][:self._runs]

    def begin(self, values: Mapping[str, Array], errors: Mapping[int, str]) -> None:
        """Start on a simulation that has just been reset. Runs with errors don't start."""
        self._registers[...] = np.array(self._script.assembler.initial)[:, None]
        self._registers[:, machine.ALIVE] = 0
        self._put(machine.ALIVE, np.ones(self._runs))
        for name, register in self._script.variables.items():
            self._put(register, values[name])
        self.step, self._errors, self._marks = 0, {}, []
        self._check_at, self._was_warned = _MOST_STEPS, False
        self._counts = [0.0] * len(self._script.firings)
        self._fail(errors)
        self._go(0, at_once=True)

    def advance(self, until: int) -> None:
        """Go on to this count of steps, or to the end if that comes first."""
        if not self._scenario.is_batched:
            while self.step < until and not self.is_over:
                self.batch.engine.advance(1)
                self._go(0, at_once=True)
        else:
            self._executive.specialiser.count(min(until, self._scenario.steps) - self.step)
            self._go(until, at_once=False)
        if not self._was_warned and (self.is_over or self.step >= self._check_at):
            self._check_at = self.step + _MOST_STEPS
            self._was_warned = check_spin(self.batch)
        if self.is_over and any(name.endswith('.rate') for name in self.written_names):
            check_sensor_rates(self.batch)

    def result(self, run: int) -> Result:
        script, scenario = self._script, self._scenario
        own = self._registers[run // WIDTH, :, run % WIDTH].tolist()
        end_time, error = own[script.end_time], self._errors.get(run, '')
        if own[script.fault] == DIVERGED:
            error = (f'the state diverged at t = {end_time:.10g} s; use a smaller dt, or check '
                     'the inertia, the drag and the rotor constants.')
        elif own[script.fault]:
            name, valid = script.checked[int(own[script.fault]) - 1]
            error = (f'at t = {end_time:.10g} s, {name} was to be {own[script.fault_value]:.6g}; '
                     f'it must be {valid}.')
        checks = []
        for expectation, watch in zip(scenario.expectations, script.watches, strict=True):
            passed, time, detail = bool(own[watch.passed]), own[watch.time], ''
            if math.isnan(time):
                detail = 'the run ended before this was settled'
            elif not passed:
                detail = 'still ' * (expectation.kind == 'eventually')
                detail += f'false at t = {time:.10g} s'
                detail += ''.join(f', {label} = {own[register]:.6g}'
                                  for register, (label, _)
                                  in zip(watch.shown, expectation.shown, strict=True))
            margin = own[watch.margin]
            checks.append(Check(expectation.name, passed, time, detail,
                                margin if math.isfinite(margin) else None, expectation.text))
        unfired = tuple(event.name for event, count
                        in zip(scenario.events, script.firings, strict=True) if not own[count])
        return Result(self.step / scenario.rate if math.isnan(end_time) else end_time,
                      tuple(checks),
                      error, {name: own[register] for name, register in script.finals.items()},
                      tuple(self._marks), unfired=unfired)

    def close(self, folder: Path | None = None) -> None:
        """End any other program that took part, and keep its logs in this folder."""

    def _arguments(self, until: int, at_once: bool) -> tuple[object, ...]:
        return (self._registers, self._code, self._table,
                *self._executive.programs(self._script.needs_forces), float(until), at_once)

    def _go(self, until: int, at_once: bool) -> None:
        with np.errstate(all='ignore'):  # A run that has diverged holds NaN.
            while self._run(*self._arguments(until, at_once)):
                self._attend()
                at_once = False
        self.step = int(self._tiles.view('step_count')[:, 0].max())
        self.batch.engine.steps = self.step
        self._executive.forget_state()

    def _attend(self) -> None:
        self._registers[:, machine.ATTENTION] = 0
        staged = {}
        for name, register in self._script.staged.items():
            staged[name] = np.full(self.batch.count, np.nan)
            staged[name][:self._runs] = self._get(register)
            self._registers[:, register] = np.nan
        self._fail(write_each(self.batch, staged))
        for index, register in enumerate(self._script.firings if self._on_event else ()):
            count, event = self._registers[0, register, 0], self._scenario.events[index]
            if count > self._counts[index] and len(self._marks) < MAX_MARKS and self._on_event:
                self._marks.append(Mark(self._tiles.view('step_count')[0, 0] / self._scenario.rate,
                                        event.name, event.message))
                self._on_event(self._marks[-1])
            self._counts[index] = count

    def _fail(self, errors: Mapping[int, str]) -> None:
        for run, error in errors.items():
            tile, lane = divmod(run, WIDTH)
            time = self._tiles.view('step_count')[tile, lane] / self._scenario.rate
            self._registers[tile, [machine.ALIVE, self._script.end_time], lane] = 0, time
            self._errors[run] = f'at t = {time:.10g} s: {error}'

    def _get(self, register: int) -> Array:
        return self._registers[:, register].flatten()[:self._runs]

    def _put(self, register: int, values: Array) -> None:
        self._registers[np.arange(self._runs) // WIDTH, register,
                        np.arange(self._runs) % WIDTH] = values
