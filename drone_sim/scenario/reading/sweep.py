"""Reading what a sweep varies."""

import math
from collections.abc import Mapping

import numpy as np
import yaml

from drone_sim.files.document import Entry
from drone_sim.quantity import MODERATE, POSITIVE, Range
from drone_sim.scenario.definition import Variation
from drone_sim.scenario.reading.names import FIRMWARE_PARAMETER, INITIAL_NAMES, Names
from drone_sim.simulation.cautions import check_angles

MAX_RUNS = 2_000_000


def read_variations(given: Mapping[str, Entry], names: Names) -> tuple[Variation, ...]:
    variations, points = [], 1
    for name, entry in given.items():
        variation = _read_variation(name, entry, names)
        check_angles(name, variation.numbers, entry.place)
        variations.append(variation)
        if variation.kind == 'grid':
            points *= len(variation.numbers)
        if points > MAX_RUNS:
            raise entry.error(f'the sweep is past the limit of {MAX_RUNS:,} runs; use fewer '
                              'values, or draw them from distributions.')
    return tuple(variations)


def _read_variation(name: str, entry: Entry, names: Names) -> Variation:
    valid = MODERATE if name in INITIAL_NAMES or name.startswith(FIRMWARE_PARAMETER) else (
        names.writable(name, entry))
    if isinstance(entry.node, yaml.SequenceNode) and entry.items():
        return Variation(name, 'grid', tuple(item.number(valid) for item in entry.items()))
    given = entry.mapping(['linspace', 'uniform', 'log_uniform', 'normal']) if (
        isinstance(entry.node, yaml.MappingNode)) else {}
    if len(given) != 1:
        raise entry.error(f'{name} needs a list of values, or one of linspace, uniform, '
                          'log_uniform and normal, as in {uniform: [0, 1]}.')
    (kind, numbers), = given.items()
    first, second, *_ = numbers.numbers([3 if kind == 'linspace' else 2])
    items = numbers.items()
    items[0].number(valid)
    items[1].number(POSITIVE if kind == 'normal' else valid)
    if valid.whole:
        raise entry.error(f'{name} is a whole number; give a list of values.')
    if kind == 'linspace':
        count = int(items[2].number(Range(1, 100_000, whole=True)))
        return Variation(name, 'grid', tuple(np.linspace(first, second, count).tolist()))
    if kind != 'normal' and not (0 if kind == 'log_uniform' else -math.inf) < first <= second:
        form = '[low, high], above 0' if kind == 'log_uniform' else '[low, high]'
        raise numbers.error(f'{kind} is {form}; correct its numbers, and put the lower one first.')
    return Variation(name, kind, (first, second))
