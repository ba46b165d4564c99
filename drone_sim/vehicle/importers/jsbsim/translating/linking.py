"""Choosing the formulas that the flight depends on, and writing them into the description."""

import graphlib
import itertools
import re
from collections.abc import Iterable
from xml.etree import ElementTree

from drone_sim.vehicle.formulas.reader import MAX_ELEMENTS
from drone_sim.vehicle.importers.jsbsim.aircraft import Aircraft
from drone_sim.vehicle.importers.jsbsim.reading.units import unit_of
from drone_sim.vehicle.importers.jsbsim.translating.builtin import (
    define_builtin,
    first_value,
    is_ours,
)
from drone_sim.vehicle.importers.jsbsim.translating.expressions import number
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Definition, Formulas
from drone_sim.vehicle.importers.writing import add

MAX_LOOPS = 50
_NAME = re.compile(r'(?<![\w.])[A-Za-z_][\w.]*')
_UNKNOWN = ('The flight depends on these properties, which nothing here works out, so each is an '
            'input that starts at 0: {}.')


def names_behind(formulas: Formulas, texts: Iterable[str]) -> dict[str, None]:
    """The inputs, formulas and lookups that these expressions depend on, in a fixed order."""
    found: dict[str, None] = {}
    waiting = list(texts)
    while waiting:
        for name in _NAME.findall(waiting.pop()):
            if name in found or not (name in formulas.definitions or name in formulas.properties):
                continue
            found[name] = None
            if name not in formulas.definitions:
                define_builtin(formulas, formulas.properties[name])
            if definition := formulas.definitions.get(name):
                waiting += [definition.text, definition.initial]
    return found


def write_formulas(aircraft: Aircraft) -> set[str]:
    """Return JSBSim's properties that were kept."""
    formulas, entries = aircraft.formulas, aircraft.entries
    roots = [*formulas.shown, *(effect.get(key, '') for effect in formulas.effects
                                for key in ('value', 'x', 'y', 'z'))]
    kept = names_behind(formulas, roots)
    if len(kept) > MAX_ELEMENTS:
        raise aircraft.top.error(f'it needs more formulas than the limit of {MAX_ELEMENTS}; leave '
                                 'out some systems.')
    _start_delayed(formulas, _break_loops(aircraft, kept))
    kept = names_behind(formulas, roots)
    for name in sorted(kept.keys() - formulas.definitions.keys()):
        if (value := _first_value(formulas, name)) is None:
            aircraft.remarks.gather(_UNKNOWN, formulas.properties[name])
        add(entries, 'input', name=name, value=number(value or 0), **_labels(formulas, name))
    used = [(name, item) for name, item in formulas.definitions.items() if name in kept]
    for name, definition in sorted(used, key=lambda pair: pair[1].stage):
        _write(entries, name, definition, _labels(formulas, name))
        if name in formulas.warnings:
            aircraft.remarks.gather(*formulas.warnings[name])
    entries.extend(formulas.effects)
    return {formulas.properties[name] for name in kept if name in formulas.properties}


def _first_value(formulas: Formulas, name: str) -> float | None:
    return formulas.declared.get(name, first_value(formulas.properties.get(name, '')))


def _break_loops(aircraft: Aircraft, kept: Iterable[str]) -> list[str]:
    """JSBSim reads what it has not yet worked out from the step before. Only loops need that.

    Return the values, each after those that it reads.
    """
    formulas = aircraft.formulas
    ranks = {name: rank for rank, name in enumerate(formulas.definitions)}
    values = {name: formulas.definitions[name] for name in kept
              if name in ranks and formulas.definitions[name].kind == 'value'}
    for _ in range(MAX_LOOPS + 1):
        reads = {name: [read for read in _NAME.findall(definition.text) if read in values]
                 for name, definition in values.items()}
        try:
            return list(graphlib.TopologicalSorter(reads).static_order())
        except graphlib.CycleError as error:
            late, reader = max(itertools.pairwise(error.args[1]), key=lambda pair: ranks[pair[0]])
        values[reader].text = re.sub(rf'(?<![\w.]){re.escape(late)}(?![\w.])',
                                     formulas.earlier(late), values[reader].text)
    raise aircraft.top.error(f'its functions read each other in more loops than the limit of '
                             f'{MAX_LOOPS}; move some into a <channel>.')


def _start_delayed(formulas: Formulas, values: list[str]) -> None:
    """Where it can, a value from the step before starts as the present one. Trim sees it then."""
    has_memory = {name for name, definition in formulas.definitions.items()
                  if definition.kind == 'next'}
    for name in values:
        if has_memory.intersection(_NAME.findall(formulas.definitions[name].text)):
            has_memory.add(name)
    for before, name in formulas.delayed.items():
        first = number(_first_value(formulas, name) or 0)
        formulas.definitions[before].initial = first if name in has_memory else name


def _labels(formulas: Formulas, name: str) -> dict[str, str]:
    """What `drone-sim properties` shows of it."""
    path = formulas.properties.get(name, '')
    if not path or is_ours(path):
        return {}
    labels = {'meaning': f"JSBSim's {path[:200]}"}
    if (unit := unit_of(path)) != '1':
        labels['unit'] = unit
    return labels


def _write(entries: ElementTree.Element, name: str, definition: Definition,
           labels: dict[str, str]) -> None:
    if table := definition.table:
        axes = dict(zip(('rows', 'columns', 'pages'), table.breakpoints, strict=False))
        add(entries, 'lookup', name=name, **axes, values=table.values)
        return
    formula = add(entries, 'formula', name=name, **{definition.kind: definition.text}, **labels)
    if definition.initial != '0':
        formula.set('initial', definition.initial)
