"""The runs of a script, as Python starts them, attends to them and reads their results."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from drone_sim.kernel import native
from drone_sim.quantity import Array
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.outcome import Check, Mark, Result
from drone_sim.scenario.script.memory import DIVERGED, LAYOUT, NO_FAULT, STATE
from drone_sim.scenario.script.stepping import run_script
from drone_sim.scenario.script.translation import Script
from drone_sim.scenario.script.values import arithmetic_of
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.rigs.direct import DirectStepper


class Runs:
    """One for each of the batch's first `count` vehicles."""

    def __init__(self, scenario: Scenario, script: Script, batch: Batch, count: int) -> None:
        self._scenario, self._script, self._batch = scenario, script, batch
        self._memory = script.tiles_for(count)
        self._errors: dict[int, str] = {}
        self._arguments = (
            native.for_kernel(self._memory),
            native.model_address(arithmetic_of(tuple(script.shapes)), LAYOUT),
            np.ascontiguousarray(scenario.inputs.rows if scenario.inputs else [[0.0]]))
        direct = script.targets.keys() - script.staged.keys() - set(scenario.variables)
        self.stepper = DirectStepper(batch, script.read, direct, run_script, *self._arguments,
                                     0.0, False)

    @property
    def are_over(self) -> bool:
        return not self._memory.any('is_flying')

    @property
    def end_times(self) -> Array:
        """NaN for runs that go on."""
        return self._memory.read('end_time')

    @property
    def firings(self) -> Array:
        """(runs, events): how often each event has fired."""
        return self._memory.read('event.firings')

    def variable(self, name: str) -> Array:
        return self._memory.read('target.value')[:, self._script.targets[name]]

    def set_variable(self, name: str, value: float) -> None:
        targets = self._memory.read('target.value')
        targets[:, self._script.targets[name]] = value
        self._memory.write('target.value', targets)

    def time(self, run: int) -> float:
        return self.stepper.step_count(run) / self._scenario.rate

    def start(self, values: Mapping[str, Array]) -> None:
        self._errors = {}
        for name, value in STATE.items():
            self._memory.write(name, value)
        targets = self._memory.read('target.value')
        for name in self._scenario.variables:
            targets[:, self._script.targets[name]] = values[name]
        self._memory.write('target.value', targets)
        margins = [-math.inf if expectation.kind == 'eventually' else math.inf
                   for expectation in self._scenario.expectations]
        self._memory.write('check.margin', margins)

    def follow(self, until: int, at_once: bool) -> bool:
        """As `run_script`. Return whether some wait for `take_staged`."""
        with np.errstate(all='ignore'):  # Uncompiled, numpy would warn of each NaN.
            return self.stepper(*self._arguments, float(until), at_once) > 0

    def take_staged(self) -> dict[str, Array]:
        """What Python has to write, for each vehicle of the batch. NaN stands for nothing."""
        targets, staged = self._memory.read('target.value'), {}
        for name, column in self._script.staged.items():
            staged[name] = np.full(self._batch.count, np.nan)
            staged[name][:len(targets)] = targets[:, column]
            targets[:, column] = np.nan
        self._memory.write('target.value', targets)
        self._memory.write('needs_python', 0)
        return staged

    def fail(self, errors: Mapping[int, str]) -> None:
        for run, error in errors.items():
            self._errors[run] = f'at t = {self.time(run):.10g} s: {error}'
            self._memory.write('is_flying', 0, np.array([run]))
            self._memory.write('end_time', self.time(run), np.array([run]))

    def result(self, run: int, now: float, marks: tuple[Mark, ...]) -> Result:
        scenario, end_time = self._scenario, self._memory.value('end_time', run)
        readings = iter(self._memory.value('reading.value', run))
        final = {name: next(readings) for name in scenario.output_names}
        firings = zip(scenario.events, self._memory.value('event.firings', run), strict=True)
        return Result(now if math.isnan(end_time) else end_time,
                      tuple(self._checks(run, readings)), self._error(run, end_time), final, marks,
                      unfired=tuple(event.name for event, count in firings if not count))

    def _error(self, run: int, end_time: float) -> str:
        fault = int(self._memory.value('fault', run))
        if fault == NO_FAULT:
            return self._errors.get(run, '')
        if fault == DIVERGED:
            return (f'the state diverged at t = {end_time:.10g} s; use a smaller dt, or check '
                    'the inertia, the drag and the rotor constants.')
        (name, valid), value = self._script.limits[fault], self._memory.value('fault_value', run)
        return f'at t = {end_time:.10g} s, {name} was to be {value:.6g}; it must be {valid}.'

    def _checks(self, run: int, readings: Iterator[float]) -> Iterator[Check]:
        columns = [self._memory.value(f'check.{name}', run)
                   for name in ('passed', 'time', 'margin')]
        for expectation, passed, time, margin in zip(self._scenario.expectations, *columns,
                                                     strict=True):
            shown = [(label, next(readings)) for label, _ in expectation.shown]
            detail = ''
            if math.isnan(time):
                detail = 'the run ended before this was settled'
            elif not passed:
                verdict = 'still false' if expectation.kind == 'eventually' else 'false'
                detail = ', '.join([f'{verdict} at t = {time:.10g} s',
                                    *(f'{label} = {value:.6g}' for label, value in shown)])
            yield Check(expectation.name, bool(passed), time, detail,
                        margin if math.isfinite(margin) else None, expectation.text)
