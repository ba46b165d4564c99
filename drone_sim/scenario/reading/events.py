"""Reading a scenario's events and expectations."""

import math

import yaml

from drone_sim.errors import suggest, warn
from drone_sim.files.document import Entry
from drone_sim.kernel.expression import COMPARISONS, Call, Tree, names_in
from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE
from drone_sim.scenario.definition import (
    ACTIONS,
    EXPECTATION_KINDS,
    FIRINGS,
    Change,
    Event,
    Expectation,
)
from drone_sim.scenario.reading.names import MODE, REQUESTED_MODE, Names
from drone_sim.simulation.cautions import check_angles

_CONDITIONS = ('on_ground', 'collision.active', 'autopilot.armed', 'autopilot.mission_done')
_PARTS_PER_CHANGE = 12


def read_event(entry: Entry, number: int, names: Names) -> Event:
    given = entry.mapping(['name', 'when', 'delay', 'firing', 'set', 'message', 'end'], ['when'])
    changes = given['set'].mapping() if 'set' in given else {}
    return Event(
        given['name'].text() if 'name' in given else f'event {number}',
        names.expression(given['when']),
        names.expression(given['delay'], NOT_NEGATIVE) if 'delay' in given else 0.0,
        given['firing'].choice(FIRINGS) if 'firing' in given else 'once',
        tuple(_read_change(name, value, names) for name, value in changes.items()),
        given['message'].text() if 'message' in given else '',
        'end' in given and given['end'].flag())


def _read_change(name: str, entry: Entry, names: Names) -> Change:
    names.spend(_PARTS_PER_CHANGE, entry)
    if name == MODE and names.modes:  # It changes only once the firmware obeys.
        names.writable(REQUESTED_MODE, entry)
        if (mode := entry.text().upper()) not in names.modes:
            raise entry.error(f'there is no flight mode "{mode:.80}". '
                              + suggest(mode, names.modes))
        return Change(REQUESTED_MODE, float(names.modes[mode]), False, 'step', 1.0)
    valid = names.writable(name, entry)
    given = entry.mapping(['to', 'by', 'action', 'tc']) if (
        isinstance(entry.node, yaml.MappingNode)) else {'to': entry}
    if ('to' in given) == ('by' in given):
        raise entry.error(f'{name} needs either to, for a value, or by, for a difference.')
    action = given['action'].choice(ACTIONS) if 'action' in given else 'step'
    if action == 'step' and 'tc' in given:
        raise given['tc'].error('tc has no effect on a step; add "action: ramp" or "action: exp".')
    if action != 'step' and valid.whole:
        raise entry.error(f'{name} is a whole number, so it can only step.')
    value = names.expression(given['to'], valid) if 'to' in given else (
        names.expression(given['by'], FINITE))
    if isinstance(value, float):
        check_angles(name, [value], entry.place)
    return Change(name, value, 'by' in given, action,
                  names.expression(given['tc'], POSITIVE) if 'tc' in given else 1.0)


def read_expectation(entry: Entry, names: Names, duration: float) -> Expectation:
    given = entry.mapping(['name', *EXPECTATION_KINDS, 'during'])
    kinds = [kind for kind in EXPECTATION_KINDS if kind in given]
    if len(kinds) != 1:
        raise entry.error(f'an expectation needs one of {", ".join(EXPECTATION_KINDS)}.')
    kind, window = kinds[0], (0.0, math.inf)
    text = ' '.join(given[kind].text().split())
    statement, condition = f'{kind}: {text}', names.expression(given[kind])
    if not (isinstance(condition, Call)
            and condition.operation in (*COMPARISONS, 'and', 'or', 'not')
            ) and condition not in (*_CONDITIONS, *names.variables):
        raise given[kind].error(f'"{text}" is a number, and not a condition; compare it.')
    if 'during' in given:
        start, stop = given['during'].numbers([2], NOT_NEGATIVE)
        window = (start, stop)
        if kind == 'at_end' or start > min(stop, duration):
            raise given['during'].error('during is [start, stop], within the duration, and goes '
                                        'with always or eventually.')
        if stop > duration:
            warn(f'{given["during"].place}: the window ends at {stop:g} s, and the run at '
                 f'{duration:g} s, so the rest is not checked; shorten the one, or lengthen the '
                 'other.')
        statement += f' during [{start:g}, {stop:g}]'
    shown: dict[str, Tree] = {name: name for name in names_in(condition) if name != 'time'}
    if isinstance(condition, Call) and condition.operation in COMPARISONS and (
            isinstance(condition.operands[0], Call)):
        shown = {'the left side': condition.operands[0], **shown}
    name = given['name'].text() if 'name' in given else statement
    return Expectation(name, kind, condition, window, tuple(shown.items()), statement)
