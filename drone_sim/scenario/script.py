"""A scenario's inputs, events and expectations, as the machine's instructions."""

import functools
import math
from dataclasses import dataclass

from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.model import Phase
from drone_sim.physics.model_set import STANDARD
from drone_sim.physics.models.motion import report
from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, Range
from drone_sim.scenario import machine
from drone_sim.scenario.assembler import Assembler, Formula, Register
from drone_sim.scenario.definition import Change, Event, Expectation, Scenario
from drone_sim.scenario.expression import Call, Tree
from drone_sim.scenario.machine import ALIVE, ATTENTION
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle.pose import euler_angles

DIVERGED = -1.0
_SLOW_PERIOD_S = 0.01
# These are only right after the force models have run on the present state.
_NEEDS_FORCES = {'specific_force', *(
    quantity.name for model in STANDARD.ordered if Phase.OBSERVE in model.phases
    for quantity in model.quantities if quantity.valid is None)}
_REPORTED = {'position': report.POSITION, 'velocity': report.VELOCITY,
             'orientation': report.ORIENTATION, 'angular_velocity': report.ANGULAR_VELOCITY,
             'specific_force': report.SPECIFIC_FORCE}
_ATTITUDE = ('attitude.roll', 'attitude.pitch', 'attitude.yaw')


@dataclass(frozen=True)
class Watch:
    """The registers of an expectation. The time is that of the verdict, and NaN before it."""

    passed: Register
    time: Register
    shown: tuple[Register, ...]
    margin: Register


class Script:
    """`fault` holds DIVERGED, or 1 plus the place in `checked` of a value out of range."""

    def __init__(self, scenario: Scenario, tiles: Tiles, notify: bool) -> None:
        self._scenario, self._tiles, self._notify = scenario, tiles, notify
        self._properties = catalogue(scenario.vehicle)
        self.assembler = do = self._do = Assembler(self._read)
        self.read_names: set[str] = set()
        self.needs_forces = False
        changed = [*(scenario.inputs.names if scenario.inputs else ()),
                   *(change.name for event in scenario.events for change in event.changes)]
        self.written = list(dict.fromkeys(changed))
        # The machine writes these itself, by their fields. Others go through Python.
        self.direct = {name: field for name in self.written if name in self._properties
                       and (field := self._properties[name].quantity.field)
                       in STANDARD.direct_fields}
        self.checked: list[tuple[str, Range]] = []
        # What Python has to write; NaN when there is nothing.
        self.staged = {name: do.register(math.nan) for name in changed
                       if name not in scenario.variables and name not in self.direct}
        self.variables = {name: do.register() for name in scenario.variables}
        self.fault, self.fault_value = do.register(), do.register()
        self.end_time, self._ending = do.register(math.nan), do.register()
        self._owners: dict[str, Register] = {}

        self._step = do.emit(machine.LOAD, c=tiles.place('step_count'))
        self._time = do('/', self._step, scenario.rate)
        size = do.emit(machine.SIZE, b=report.SPECIFIC_FORCE.start, c=tiles.place('report'))
        self._stop(do('unless', ALIVE, do('<', size, 1e12)), DIVERGED, 0.0)
        if inputs := scenario.inputs:
            for column, name in enumerate(inputs.names, 1):
                value = do.emit(machine.LOOK_UP, self._time, column, inputs.is_linear)
                self._write(name, value, ALIVE, do('not', float(inputs.is_linear)))
        self.firings = [self._event(event) for event in scenario.events]

        ending = do('and', ALIVE, do('or', self._ending,
                                     do('>=', self._step, float(scenario.steps))))
        self.watches = [self._watch(each, ending) for each in scenario.expectations]
        self.finals = {name: do.register(math.nan) for name in scenario.output_names}
        with do.only_if_any(ending):
            for name, register in self.finals.items():
                do.set(ending, register, self._read(name))
            do.set(ending, self.end_time, self._time)
            do.set(ending, ALIVE, 0.0)

    def _read(self, name: str) -> Register:
        if name in self.variables:
            return self._do.copy(self.variables[name])
        if name == 'time':
            return self._time
        if name in _ATTITUDE:
            formula = functools.partial(Formula, self._do)
            angles = euler_angles([formula(f'orientation.{part}') for part in 'xyzw'], *(
                functools.partial(formula, function) for function in ('atan2', 'hypot')))
            return angles[_ATTITUDE.index(name)].register
        self.read_names.add(name)
        self.needs_forces |= self._properties[name].quantity.name in _NEEDS_FORCES
        value = self._do.emit(machine.LOAD, c=self._place(name))
        if staged := self.staged.get(name):
            self._do.set(self._do('==', staged, staged), value, staged)
        return value

    def _place(self, name: str) -> int:
        location = self._properties[name]
        index = [part for part in location.index if isinstance(part, int)]
        if location.from_state:
            return self._tiles.place('report', _REPORTED[location.quantity.name].start + index[0])
        return self._tiles.place(location.quantity.field, *index)

    def _stop(self, mask: Register, fault: float, value: Register | float) -> None:
        with self._do.only_if_any(mask):
            for register, new in ((self.fault, fault), (self.fault_value, value),
                                  (self.end_time, self._time), (ALIVE, 0.0)):
                self._do.set(mask, register, new)

    def _truth(self, condition: Tree) -> Register:
        """Zero and NaN are false."""
        return self._do('<', 0.0, self._do('abs', self._do.value(condition)))

    def _require(self, what: str, value: Register, valid: Range, mask: Register) -> Register:
        """Stop the runs in which it is out of range, and return the others."""
        do, low, high = self._do, float(max(valid.low, -1e300)), float(min(valid.high, 1e300))
        fits = do('and', do('<=' if valid.includes_low else '<', low, value),
                  do('<=', value, high))
        self.checked.append((what, valid))
        self._stop(do('unless', mask, fits), float(len(self.checked)), value)
        return do('and', mask, fits)

    def _write(self, name: str, value: Register, mask: Register, at_once: Register) -> None:
        do = self._do
        valid = (name in self._properties and self._properties[name].quantity.valid) or FINITE
        mask = self._require(name, value, valid, mask)
        if name in self.variables:
            do.set(mask, self.variables[name], value)
        elif name in self.direct:
            do.emit(machine.STORE, mask, value, self._place(name))
        else:
            period = float(max(1, round(_SLOW_PERIOD_S * self._scenario.rate)))
            is_due = do('or', at_once, do('not', do('%', self._step, period)))
            mask = do('and', mask, is_due, do('!=', value, self._read(name)))
            do.set(mask, self.staged[name], value)
            do.set(mask, ATTENTION, 1.0)

    def _event(self, event: Event) -> Register:
        """Return the register that counts its firings."""
        do = self._do
        armed = do.register(1.0)
        waiting, active, due_at, count = (do.register() for _ in range(4))
        held = [(do.register(), do.register(), do.register()) for _ in event.changes]
        with do.only_if_any(armed if event.firing == 'once' else ALIVE):
            holds = do('and', ALIVE, self._truth(event.when))
            with do.only_if_any(do('and', holds, armed)) as triggers:
                delay = do.value(event.delay)
                self._require(f'the delay of "{event.name}"', delay, NOT_NEGATIVE, triggers)
                do.set(triggers, due_at, do('+', self._time, delay))
                do.set(triggers, waiting, 1.0)
                do.set(triggers, armed, 0.0)
                for change, (origin, target, length) in zip(event.changes, held, strict=True):
                    do.set(triggers, origin, self._read(change.name))
                    do.set(triggers, target, self._target(change, origin))
                    do.set(triggers, length, do.value(change.time_constant))
                    self._require(f'the tc of {change.name}', length, POSITIVE, triggers)
            if event.firing != 'once':
                lapsed = do('not', holds)
                for register, value in ((armed, 1.0), (waiting, 0.0), (active, 0.0)):
                    do.set(lapsed, register, value)

        # The latest change to begin on a property takes it over from a ramp that is under way.
        owners = [self._owners.setdefault(change.name, do.register()) for change in event.changes]
        with do.only_if_any(waiting), do.only_if_any(do(
                'and', waiting, ALIVE, do('<=', due_at, do('+', self._time, 1e-9)))) as begins:
            for register, value in ((waiting, 0.0), (active, 1.0), (count, do('+', count, 1.0)),
                                    *((owner, float(count)) for owner in owners),
                                    *[(self._ending, 1.0)] * event.ends_run,
                                    *[(ATTENTION, 1.0)] * self._notify):
                do.set(begins, register, value)
        with do.only_if_any(active):
            is_continuous, goes_on = event.firing == 'continuous', do.value(0.0)
            for change, owner, (origin, target, length) in zip(event.changes, owners, held,
                                                               strict=True):
                mask = do('and', active, ALIVE, 1.0 if is_continuous else (
                    do('==', owner, float(count))))
                if change.action == 'step':
                    value = self._target(change, origin) if is_continuous else target
                    is_over = do.value(1.0)
                else:
                    value, is_over = self._between(change.action, origin, target, do(
                        '/', do('max', do('-', self._time, due_at), 0.0), length))
                is_first = do('<', do('-', self._time, due_at), 1 / self._scenario.rate - 1e-9)
                self._write(change.name, value, mask,
                            is_first if is_continuous else do('or', is_first, is_over))
                goes_on = do('or', goes_on, do('unless', mask, is_over))
            if not is_continuous:
                do.set(1.0, active, goes_on)
        return count

    def _target(self, change: Change, origin: Register) -> Register:
        value = self._do.value(change.value)
        return self._do('+', origin, value) if change.is_relative else value

    def _between(
        self, action: str, origin: Register, target: Register, lengths: Register,
    ) -> tuple[Register, Register]:
        """The value after this many time constants, and whether it has arrived."""
        do = self._do
        is_over = do('>=', lengths, 1 - 1e-9 if action == 'ramp' else 20.0)
        share = lengths if action == 'ramp' else do('-', 1.0, do('exp', do('-', 0.0, lengths)))
        value = do('+', origin, do('*', share, do('-', target, origin)))
        do.set(is_over, value, target)
        return value, is_over

    def _watch(self, expectation: Expectation, ending: Register) -> Watch:
        do, (start, stop), kind = self._do, expectation.window, expectation.kind
        watch = Watch(do.register(), do.register(math.nan),
                      tuple(do.register(math.nan) for _ in expectation.shown),
                      do.register(-math.inf if kind == 'eventually' else math.inf))
        if self._notify:  # A sweep has no use for it.
            self._note_margin(expectation, watch.margin, ending)
        is_open = do.register(1.0)
        looks = ending if kind == 'at_end' else do('and', ALIVE, is_open)
        if start:
            looks = do('and', looks, do('>=', self._time, start - 1e-9))
        with do.only_if_any(looks):
            holds = self._truth(expectation.condition)
            is_last = ending if stop == math.inf else do(
                '>', self._time, min(stop, self._scenario.steps / self._scenario.rate)
                - 1 / self._scenario.rate + 1e-9)
            settles = do('or', is_last, holds if kind == 'eventually' else do('not', holds))
            with do.only_if_any(do('and', looks, settles)) as now:
                do.set(now, watch.passed, holds)
                do.set(now, watch.time, self._time)
                do.set(now, is_open, 0.0)
                for register, (_, tree) in zip(watch.shown, expectation.shown, strict=True):
                    do.set(now, register, do.value(tree))
        return watch

    def _note_margin(self, expectation: Expectation, margin: Register, ending: Register) -> None:
        """The least in its window, also after a failure; or for `eventually`, the greatest."""
        do, (start, stop) = self._do, expectation.window
        looks = ending if expectation.kind == 'at_end' else do(
            'and', ALIVE, do('>=', self._time, start - 1e-9), do('<=', self._time, stop + 1e-9))
        with do.only_if_any(looks):
            do.set(looks, margin, do('max' if expectation.kind == 'eventually' else 'min', margin,
                                     self._margin(expectation.condition)))

    def _margin(self, condition: Tree) -> Register:
        """It is infinite for what is only true or false, so that the comparisons decide."""
        do = self._do
        if isinstance(condition, Call):
            operation, operands = condition.operation, condition.operands
            if operation in ('and', 'or'):
                return do('min' if operation == 'and' else 'max', *map(self._margin, operands))
            if operation == 'not':
                return do('-', 0.0, self._margin(operands[0]))
            if operation in ('<', '<=', '>', '>='):
                return do('-', *map(do.value, operands[::-1] if '<' in operation else operands))
        return do('*', math.inf, do('-', self._truth(condition), 0.5))
