from typing import Any, NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim.kernel import single
from drone_sim.kernel.native import entry_point
from drone_sim.kernel.pixels import (
    bit_count,
    highest_lane,
    in_packs,
    lane_bits,
    lowest_bit,
    row_of,
    to_whole,
)


class Arrays(NamedTuple):
    given: Any
    table: Any
    found: Any


def unguarded(function):
    """As the package's own code is. A user's has no lanes in arrays."""
    function.__module__ = 'drone_sim.tested'
    return function


@unguarded
def look_up(arrays):
    bits, highest = 0, -1.0
    for i in in_packs(32):
        x = arrays.given[0, i]
        arrays.found[0, i] = arrays.table[to_whole(x), 1] + arrays.table[2, to_whole(x) & 1]
        bits |= lane_bits(x > 5.0, i)
        highest = max(highest, highest_lane(x))
    return bits, lowest_bit(bits), bit_count(bits), highest


def test_lanes_read_arrays_as_plain_python_does():
    random = np.random.default_rng(0)
    given, table = random.uniform(0, 9, (1, 32)).astype('f4'), random.integers(99, size=(9, 2))
    plain, compiled = (Arrays(given, table.astype('i4'), np.zeros((1, 32), 'i4')) for _ in 'ab')
    function = entry_point(look_up, compiled, is_single=True)
    assert function(compiled) == look_up(plain)
    assert_array_equal(compiled.found, plain.found)
    with pytest.raises(TypeError):  # Its rows have another shape.
        function(compiled._replace(table=np.zeros((9, 3), 'i4')))


@unguarded
def transpose(arrays):
    for i in in_packs(16):
        row = row_of(arrays.table, to_whole(arrays.given[0, i]))
        for column in range(16):
            arrays.found[column, i] = row[column]


def test_each_lane_can_read_a_whole_row():
    random = np.random.default_rng(0)
    rows, table = random.integers(40, size=(1, 16), dtype='i4'), random.random((40, 16), 'f4')
    arrays = Arrays(rows, table, np.zeros((16, 16), 'f4'))
    entry_point(transpose, arrays, is_single=True)(arrays)
    assert_array_equal(arrays.found, table[rows[0]].T)


@unguarded
def evaluate(arrays):
    for row in range(len(arrays.given)):
        for i in in_packs(16):
            x, y = arrays.given[row, i], arrays.table[row, i]
            results = (single.angle_of(y - 0.5, x - 0.5), single.decay(50.0 * x),
                       single.rough_log2(x), *single.normals_of(x**2 * x, y))
            for part in range(5):
                arrays.found[row, part, i] = results[part]


def test_the_quick_functions_are_close_to_numpys():
    x, y = np.random.default_rng(0).random((2, 500, 16), 'f4')
    arrays = Arrays(x, y, np.zeros((500, 5, 16), 'f4'))
    entry_point(evaluate, arrays, is_single=True)(arrays)
    angle, decay, logarithm, first, second = arrays.found.swapaxes(0, 1)
    assert_allclose(angle, np.arctan2(y - 0.5, x - 0.5), atol=2e-5)
    assert_allclose(decay, np.exp(-50.0 * x), rtol=2e-5)
    assert_allclose(logarithm, np.log2(x), atol=0.087)
    assert_allclose(first + 1j * second, np.sqrt(-6 * np.log(x)) * np.exp(2j * np.pi * y),
                    atol=2e-5)
