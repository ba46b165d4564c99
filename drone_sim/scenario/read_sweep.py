"""Reading what a sweep varies."""

import math

import numpy as np
import yaml

from drone_sim.document import Entry
from drone_sim.quantity import MODERATE, POSITIVE, Range
from drone_sim.scenario.definition import Variation
from drone_sim.scenario.names import INITIAL_NAMES, Names

MAX_RUNS = 2_000_000


def read_variation(name: str, entry: Entry, names: Names) -> Variation:
    valid = MODERATE if name in INITIAL_NAMES else names.writable(name, entry)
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
        raise numbers.error(f'{kind} is [low, high]{", above 0" * (kind == "log_uniform")}.')
    return Variation(name, kind, (first, second))
