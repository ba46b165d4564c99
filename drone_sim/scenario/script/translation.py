"""From a scenario to the rows of its script."""

import math

from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, Range
from drone_sim.scenario.definition import (
    ACTIONS,
    EXPECTATION_KINDS,
    FIRINGS,
    Change,
    Event,
    Expectation,
    Scenario,
)
from drone_sim.scenario.expression import Call, Tree
from drone_sim.scenario.formula import formula_of
from drone_sim.scenario.script import memory
from drone_sim.scenario.script.memory import TIME_TOLERANCE, Row
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.rigs.direct import is_direct, place_of

_STAGING_PERIOD_S = 0.01
_LARGEST = 1e300
_ANGLES = ('attitude.roll', 'attitude.pitch', 'attitude.yaw')


class Script:
    """A scenario as the kernel code takes it. With `is_watched`, it keeps margins."""

    def __init__(self, scenario: Scenario, batch: Batch, is_watched: bool) -> None:
        self._scenario, self._batch, self._is_watched = scenario, batch, is_watched
        self.rows: dict[str, list[Row]] = {part: [] for part in memory.ROWS}
        self.most_operands = 0
        self.shapes: dict[str, int] = {}
        self.limits: list[tuple[str, Range]] = []  # what each is for, and its range
        self.read: set[str] = set()  # properties
        self.targets: dict[str, int] = {}
        self.staged: dict[str, int] = {}  # those of the targets that Python writes

        inputs = scenario.inputs.names if scenario.inputs else ()
        changed = [change.name for event in scenario.events for change in event.changes]
        for name in dict.fromkeys([*inputs, *changed, *scenario.variables]):
            self._add_target(name)
        for name in scenario.output_names:
            self._add('reading', memory.ReadingRow(self._expression(name)))
        for event in scenario.events:
            self._add_event(event)
        for expectation in scenario.expectations:
            self._add_check(expectation)
        self.settings = memory.Settings(
            rate=scenario.rate, last_step=scenario.steps,
            staging_period=max(1, round(_STAGING_PERIOD_S * scenario.rate)),
            is_watched=is_watched, is_linear=bool(scenario.inputs and scenario.inputs.is_linear),
            input_columns=len(inputs), outputs=len(scenario.output_names))

    def _add(self, part: str, row: Row) -> int:
        self.rows[part].append(row)
        return len(self.rows[part]) - 1

    def _limit(self, what: str, valid: Range) -> int:
        self.limits.append((what, valid))
        low = valid.low if valid.includes_low else math.nextafter(valid.low, math.inf)
        return self._add('limit', memory.LimitRow(max(low, -_LARGEST), min(valid.high, _LARGEST)))

    def _add_target(self, name: str) -> None:
        source, place, valid = memory.VARIABLE, 0, FINITE
        if name not in self._scenario.variables:
            self.read.add(name)
            source = memory.IN_TILE if is_direct(self._batch, name) else memory.STAGED
            place = place_of(self._batch, name)
            valid = self._batch.catalogue[name].quantity.valid or FINITE
        row = memory.TargetRow(source, place, self._limit(name, valid))
        self.targets[name] = self._add('target', row)
        if source == memory.STAGED:
            self.staged[name] = self.targets[name]

    def _operand(self, operand: str | float) -> memory.OperandRow:
        if not isinstance(operand, str):
            return memory.OperandRow(memory.NUMBER, operand)
        if operand == 'time':
            return memory.OperandRow(memory.TIME, 0)
        if operand in _ANGLES:
            return memory.OperandRow(memory.ANGLE, _ANGLES.index(operand))
        if operand in self._scenario.variables:
            return memory.OperandRow(memory.VARIABLE, self.targets[operand])
        if operand in self.staged:
            return memory.OperandRow(memory.STAGED, self.targets[operand])
        self.read.add(operand)
        return memory.OperandRow(memory.IN_TILE, place_of(self._batch, operand))

    def _expression(self, tree: Tree) -> int:
        formula, operands = formula_of(tree), self.rows['operand']
        first = len(operands)
        operands += map(self._operand, formula.operands)
        self.most_operands = max(self.most_operands, len(formula.operands))
        shape = self.shapes.setdefault(formula.shape, len(self.shapes))
        return self._add('expression', memory.ExpressionRow(shape, first, len(operands)))

    def _change(self, change: Change) -> memory.ChangeRow:
        return memory.ChangeRow(
            target=self.targets[change.name], action=ACTIONS.index(change.action),
            is_relative=change.is_relative, origin_expression=self._expression(change.name),
            amount_expression=self._expression(change.value),
            length_expression=self._expression(change.time_constant),
            length_limit=self._limit(f'the tc of {change.name}', POSITIVE))

    def _add_event(self, event: Event) -> None:
        changes = self.rows['change']
        first = len(changes)
        changes += map(self._change, event.changes)
        self._add('event', memory.EventRow(
            firing=FIRINGS.index(event.firing), ends_run=event.ends_run,
            condition=self._expression(event.when), delay=self._expression(event.delay),
            delay_limit=self._limit(f'the delay of "{event.name}"', NOT_NEGATIVE),
            first_change=first, change_stop=len(changes)))

    def _add_check(self, expectation: Expectation) -> None:
        readings, rate = self.rows['reading'], self._scenario.rate
        first = len(readings)
        readings += [memory.ReadingRow(self._expression(tree)) for _, tree in expectation.shown]
        start, stop = expectation.window
        last_time = stop if stop == math.inf else min(stop, self._scenario.steps / rate)
        margin = _margin(expectation.condition) if self._is_watched else 0.0
        self._add('check', memory.CheckRow(
            kind=EXPECTATION_KINDS.index(expectation.kind),
            condition=self._expression(expectation.condition),
            margin_expression=self._expression(margin), start=start - TIME_TOLERANCE,
            stop=stop + TIME_TOLERANCE, last_after=last_time - 1 / rate + TIME_TOLERANCE,
            first_reading=first, reading_stop=len(readings)))


def _margin(condition: Tree) -> Tree:
    """It is infinite for what is only true or false, so that the comparisons decide."""
    match condition:
        case Call('and', operands):
            return Call('min', tuple(map(_margin, operands)))
        case Call('or', operands):
            return Call('max', tuple(map(_margin, operands)))
        case Call('not', (operand,)):
            return Call('-', (0.0, _margin(operand)))
        case Call('<' | '<=', (smaller, larger)) | Call('>' | '>=', (larger, smaller)):
            return Call('-', (larger, smaller))
    truth = Call('>', (Call('abs', (condition,)), 0.0))
    return Call('*', (math.inf, Call('-', (truth, 0.5))))
