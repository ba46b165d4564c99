"""From a scenario to the parts of its script."""

import collections
import math

from drone_sim.kernel.expression import Call, Tree
from drone_sim.kernel.tiles import Tiles
from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, Range
from drone_sim.scenario.definition import (
    ACTIONS,
    EXPECTATION_KINDS,
    FIRINGS,
    Event,
    Expectation,
    Scenario,
)
from drone_sim.scenario.formula import formula_of
from drone_sim.scenario.script import memory
from drone_sim.scenario.script.memory import TIME_TOLERANCE
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.rigs.direct import is_direct, place_of

_STAGING_PERIOD_S = 0.01
_LARGEST = 1e300
_ANGLES = ('attitude.roll', 'attitude.pitch', 'attitude.yaw')


class Script:
    """A scenario as the kernel code takes it. With `is_watched`, it keeps margins."""

    def __init__(self, scenario: Scenario, batch: Batch, is_watched: bool) -> None:
        self._scenario, self._batch, self._is_watched = scenario, batch, is_watched
        self._columns: dict[str, list[float]] = collections.defaultdict(list)  # by field
        self.counts = dict.fromkeys(memory.PARTS, 0)
        self.shapes: dict[str, int] = {}
        self.limits: list[tuple[str, Range]] = []  # what each is for, and its range
        self.read: set[str] = set()  # properties
        self.targets: dict[str, int] = {}
        self.staged: dict[str, int] = {}  # those of the targets that Python writes

        self._inputs = scenario.inputs.names if scenario.inputs else ()
        changed = [change.name for event in scenario.events for change in event.changes]
        for name in dict.fromkeys([*self._inputs, *changed, *scenario.variables]):
            self._add_target(name)
        for name in scenario.output_names:
            self._add('reading', expression=self._expression(name))
        for event in scenario.events:
            self._add_event(event)
        for expectation in scenario.expectations:
            self._add_check(expectation)

    def tiles_for(self, runs: int) -> Tiles:
        scenario = self._scenario
        settings = {
            'rate': scenario.rate, 'last_step': scenario.steps, 'is_watched': self._is_watched,
            'staging_period': max(1, round(_STAGING_PERIOD_S * scenario.rate)),
            'is_linear': bool(scenario.inputs and scenario.inputs.is_linear),
            'input_columns': len(self._inputs), 'outputs': len(scenario.output_names)}
        tiles = Tiles(memory.LAYOUT, self.counts, runs, scenario.dt)
        tiles.separate(memory.STATE)
        for name, values in (settings | self._columns).items():
            tiles.write(name, values)
        return tiles

    def _add(self, part: str, **values: float) -> int:
        """Return the new part's number."""
        for name in memory.PARTS[part]:
            self._columns[f'{part}.{name}'].append(values[name])
        self.counts[part] += 1
        return self.counts[part] - 1

    def _limit(self, what: str, valid: Range) -> int:
        self.limits.append((what, valid))
        low = valid.low if valid.includes_low else math.nextafter(valid.low, math.inf)
        return self._add('limit', low=max(low, -_LARGEST), high=min(valid.high, _LARGEST))

    def _add_target(self, name: str) -> None:
        source, place, valid = memory.VARIABLE, 0, FINITE
        if name not in self._scenario.variables:
            self.read.add(name)
            source = memory.IN_TILE if is_direct(self._batch, name) else memory.STAGED
            place = place_of(self._batch, name)
            valid = self._batch.catalogue[name].quantity.valid or FINITE
        self.targets[name] = self._add('target', source=source, place=place,
                                       limit=self._limit(name, valid))
        if source == memory.STAGED:
            self.staged[name] = self.targets[name]

    def _locate(self, operand: str | float) -> tuple[int, float]:
        if not isinstance(operand, str):
            return memory.NUMBER, operand
        if operand == 'time':
            return memory.TIME, 0
        if operand in _ANGLES:
            return memory.ANGLE, _ANGLES.index(operand)
        if operand in self._scenario.variables:
            return memory.VARIABLE, self.targets[operand]
        if operand in self.staged:
            return memory.STAGED, self.targets[operand]
        self.read.add(operand)
        return memory.IN_TILE, place_of(self._batch, operand)

    def _expression(self, tree: Tree) -> int:
        formula, first = formula_of(tree), self.counts['operand']
        for source, which in map(self._locate, formula.operands):
            self._add('operand', source=source, which=which)
        self.counts['argument'] = max(self.counts['argument'], len(formula.operands))
        shape = self.shapes.setdefault(formula.shape, len(self.shapes))
        return self._add('expression', shape=shape, first_operand=first,
                         operand_stop=self.counts['operand'])

    def _add_event(self, event: Event) -> None:
        first = self.counts['change']
        for change in event.changes:
            self._add('change', target=self.targets[change.name],
                      action=ACTIONS.index(change.action), is_relative=change.is_relative,
                      origin_expression=self._expression(change.name),
                      amount_expression=self._expression(change.value),
                      length_expression=self._expression(change.time_constant),
                      length_limit=self._limit(f'the tc of {change.name}', POSITIVE))
        self._add('event', firing=FIRINGS.index(event.firing), ends_run=event.ends_run,
                  condition=self._expression(event.when), delay=self._expression(event.delay),
                  delay_limit=self._limit(f'the delay of "{event.name}"', NOT_NEGATIVE),
                  first_change=first, change_stop=self.counts['change'])

    def _add_check(self, expectation: Expectation) -> None:
        first, rate = self.counts['reading'], self._scenario.rate
        for _, tree in expectation.shown:
            self._add('reading', expression=self._expression(tree))
        start, stop = expectation.window
        last_time = stop if stop == math.inf else min(stop, self._scenario.steps / rate)
        margin = _margin(expectation.condition) if self._is_watched else 0.0
        self._add('check', kind=EXPECTATION_KINDS.index(expectation.kind),
                  condition=self._expression(expectation.condition),
                  margin_expression=self._expression(margin), start=start - TIME_TOLERANCE,
                  stop=stop + TIME_TOLERANCE, last_after=last_time - 1 / rate + TIME_TOLERANCE,
                  first_reading=first, reading_stop=self.counts['reading'])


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
