"""Reading a <lookup>: a table of one, two or three arguments."""

import math

import numpy as np

from drone_sim.vehicle.formulas.definition import Lookup, Numbers
from drone_sim.vehicle.xml.element import Element

MAX_BREAKPOINTS, MAX_VALUES = 1000, 200_000
_AXES = ('rows', 'columns', 'pages')


def read_lookup(element: Element, name: str, values_left: int) -> Lookup:
    element.allow_only(('name', 'values', *_AXES))
    count = 3 if 'pages' in element else 2 if 'columns' in element else 1
    breakpoints = tuple(_read_breakpoints(element, axis) for axis in _AXES[:count])
    size = math.prod(map(len, breakpoints))
    if size > values_left:
        raise element.error(f'the lookups are past the limit of {MAX_VALUES} values; leave some '
                            'rows out.')
    if (given := _count_words(element, 'values', size)) != size:
        shape = ' by '.join(f'{len(points)} {axis}'
                            for points, axis in zip(breakpoints, _AXES, strict=False))
        raise element.error(f'values has {"more" if given > size else given} numbers, and '
                            f'{shape} need {size}; give one for each entry.')
    return Lookup(name, breakpoints, tuple(element.numbers('values', [size]).tolist()))


def _count_words(element: Element, attribute: str, most: int) -> int:
    return len(element.text(attribute).split(maxsplit=most))


def _read_breakpoints(element: Element, axis: str) -> Numbers:
    if (count := _count_words(element, axis, MAX_BREAKPOINTS)) > MAX_BREAKPOINTS:
        raise element.error(f'{axis} is past the limit of {MAX_BREAKPOINTS} entries; leave some '
                            'out.')
    points = element.numbers(axis, [count])
    for index in np.flatnonzero(np.diff(points) <= 0):
        raise element.error(f'{axis} has {points[index + 1]:g} after {points[index]:g}; make '
                            'each number higher than the one before.')
    return tuple(points.tolist())
