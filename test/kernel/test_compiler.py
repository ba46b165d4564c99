"""Compiled code means what plain Python means, and all else is refused with its place."""

import ast
import asyncio
import functools
import importlib.util
import linecache
import math
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import InputError
from drone_sim.kernel import native, symbols
from drone_sim.kernel.compiler.request import Facts, Target
from drone_sim.kernel.lanes import lanes, run_model, where
from drone_sim.kernel.layout import Layout
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import PythonTiles
from support import random_programs, scaled

LAYOUT = Layout({'a': 1, 'zero': 1, 'one': 1, 'shared': 1, 'result': 1, 'vector': 3, 'spare': 1,
                 'wheel.size': 1}, {'wheel': 'wheels'}, {'table': 2}, {'spare'})
SEPARATE = ('a', 'result', 'vector', 'wheel.size')


@pytest.mark.parametrize('seed', range(scaled(40, 3000)))
def test_a_random_function_gives_what_python_gives(seed):
    function, text = random_programs.function_of_numbers(seed)
    random = np.random.default_rng(seed)
    given = random.normal(size=5)
    compiled = native.entry_point(function, 0.0, 0, given, given, fma=False)
    for x, n in zip(random.normal(0, 3, 8).tolist(), random.integers(-9, 9, 8).tolist(),
                    strict=True):
        plain, out = [0.0] * 8, np.zeros(8)
        assert compiled(x, n, given, out) == function(x, n, given.tolist(), plain), text
        assert out.tolist() == plain, text


def run_at(tiles, address, phase):
    for number in range(len(tiles)):
        run_model(address, tiles[number], phase)


def results_of(run, seed):
    tiles, random = Tiles(LAYOUT, {'wheel': 2}, 43, 0.25), np.random.default_rng(seed)
    for name in SEPARATE:
        tiles.write(name, random.normal(size=(43, *tiles.shape(name))))
    tiles.set_table('table', [(0, 0.0), (0, -1.5)])
    tiles.write('one', 1)
    tiles.write('shared', 0.7)
    run(tiles)
    return np.column_stack([tiles.read(name) for name in SEPARATE])


@pytest.mark.parametrize('seed', range(scaled(20, 1500)))
def test_a_random_model_gives_what_python_gives_in_lanes_and_specialised(seed, monkeypatch):
    pack = native.target().pack
    monkeypatch.setattr(native, 'target', lambda count=0: Target(count or pack, has_fma=False))
    function, text = random_programs.model(seed)
    facts = Facts(0.25, {'wheel': 2}, ('zero', 'one', 'shared'), {('zero', 0): 0., ('one', 0): 1.})

    def at(address, *phases):
        def run(tiles):
            batch = native.for_kernel(tiles)
            for phase in phases:
                native.entry_point(run_at, batch, 0, 0)(batch, address, phase)
        return results_of(run, seed)

    expected = results_of(lambda tiles: [run_at(PythonTiles(tiles), function, phase)
                                         for phase in (0, 3)], seed)
    assert_array_equal(at(native.model(function, LAYOUT).address, 0, 3), expected, text)
    fused = native.fused([(function, 0), (function, 3)], LAYOUT, facts, frozenset({'spare'}),
                         (1, 4, pack)[seed % 3], may_compile=True)
    assert_array_equal(at(fused.address, 0), expected, text)


def halve_a_negative_number(tile, phase):
    for i in lanes(tile):
        tile.result[i] = ((tile.a[i] > 0.0) - 5) >> 1


def test_a_whole_number_of_each_vehicle_keeps_its_sign_in_a_shift():
    model = native.model(halve_a_negative_number, LAYOUT)

    def run(tiles):
        batch = native.for_kernel(tiles)
        native.entry_point(run_at, batch, 0, 0)(batch, model.address, 0)

    a, result = results_of(run, seed=0).T[:2]
    assert_array_equal(result, np.where(a > 0, -2, -3))


def imported(tmp_path, text):
    (path := tmp_path / 'mine.py').write_text(text)
    spec = importlib.util.spec_from_file_location('mine', path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


MODEL = """import math
import numpy as np
from drone_sim.kernel.lanes import lanes, where
from drone_sim.kernel.vectors import dot, scale
GAINS = [1.0, 2.0]
def forever(x):
    return forever(x)
def run(tile, phase):
    for i in lanes(tile):
        x, v = tile.a[i], tile.vector[i]
        {}
"""


@pytest.mark.parametrize(('line', 'said'), [
    ('tile.result[i] = tile.shraed[i]', 'Did you mean "shared"?'),
    ('tile.result[i] = tile.wheels[0].sise[i]', 'Did you mean "wheel.size"?'),
    ('tile.shared[i] = x', 'may not write "shared". Write to a field that it declares'),
    ('tile.table[0, 0] = 1.0', 'Declare it in its workspaces'),
    ('tile.result[i] = x if x > 0 else 0.0', 'where(condition, a, b)'),
    ('tile.result[i] = where(0 < x < 1, x, 0.0)', 'join conditions with & and |'),
    ('tile.result[i] = where(x > 0 & x < 1, x, 0.0)', '(a < b) & (c < d)'),
    ('tile.result[i] = v', '"result" takes a number, and this is a tuple of 3'),
    ('tile.vector[i] = 2.0 * v', 'use add, subtract, scale'),
    ('tile.vector[i] = where(x > 0, v, v)', 'use choose'),
    ('tile.vector[i] = scale(v, x)', 'In scale, which this line calls'),
    ('tile.result[i] = dot(v)', 'dot cannot take these arguments: missing a required argument'),
    ('tile.result[i] = tile.a * 2', 'the field a; add [i]'),
    ('tile.result = x', 'tile.name[i] = value'),
    ('tile.result[i] = v[3]', 'a tuple of 3; count its parts from 0'),
    ('tile.result[i] = v[0.5 * phase]', 'Use int()'),
    ('tile.result[i] = v[int(x)]', 'each vehicle has its own'),
    ('tile.result[i] = v.x', 'v[0], v[1] and v[2]'),
    ('tile.result[i] = GAINS[0]', 'Make it a tuple'),
    ('tile.result[i] = np.linalg.norm(v)', 'cannot call norm'),
    ('tile.result[i] = math.sine(x)', 'There is no math.sine'),
    ('tile.result[i] = wher(x > 0, x, 0.0)', 'Did you mean "where"?'),
    ('tile.result[i] = x + i', 'The i of lanes(tile) is no number'),
    ('tile.result[i] = x // 2.0', 'floor(a / b)'),
    ('tile.result[i] = x if phase else v', 'a number and a tuple of 3'),
    ('tile.result[i] = tile.vector[2]', 'tile.vector[i][2]'),
    ('phase = phase + x', 'It would pass from one vehicle to the next'),
    ('y = y + x', 'y may have no value here'),
    ('a, b = v', 'a tuple of 3; give as many names'),
    ('y = [part for part in v]', 'Use numbers, tuples, for loops'),
    ('y = ~(x > 0)', 'Turn the comparison round'),
    ('y = math.floor(x)', 'use floor of drone_sim.extend'),
    ('y = tile.table[0, 2]', 'is out of range; count from 0'),
    ('y = 1.0 / tile.count', 'Make the count a property'),
    ('y = getattr(tile, f"a{v}")', 'has to be a constant'),
    ('return', 'pass over the other vehicles too. Use continue'),
    ('break', 'pass over the other vehicles too. Use continue'),
    ('for j in lanes(tile): tile.result[i] += tile.a[j]', 'a model sees no other vehicle'),
    ('y = dot(x, v)', 'In dot, which this line calls: A vector or a table is needed'),
    ('y = dot(v + v, v)', 'To sum vectors, use add'),
    ('y = np.where(x > 0, x, 0.0)', 'cannot call numpy.where'),
    ('y = tile.time[i]', 'no field "time". docs/own-models.md lists'),
    ('y = v[::0]', 'cannot be 0'),
    ('print(x)', 'cannot call print'),
    ('assert phase', 'cannot have "assert phase"'),
])
def test_a_mistake_is_refused_with_its_file_its_line_and_a_remedy(tmp_path, line, said):
    run = imported(tmp_path, MODEL.format(line)).run
    with pytest.raises(InputError) as caught:
        native.model(run, LAYOUT, frozenset({'result', 'vector'}))
    message = str(caught.value)
    assert message.startswith(f'{tmp_path / "mine.py"}, line 11: ')
    assert said in message and message.endswith(line)


@pytest.mark.parametrize('item', ['tile.wheels[phase].size[i]', 'tile.table[phase, 1]',
                                  'tile.table[1][phase]', 'v[1:][phase]'])
@pytest.mark.parametrize('is_fused', [False, True])
def test_an_index_out_of_range_is_an_error_and_no_crash(tmp_path, item, is_fused):
    run = imported(tmp_path, MODEL.format(
        f'phase_ = tile.table[0, 0]; tile.result[i] = {item.replace("phase", "int(phase_)")}')).run
    facts = Facts(0.25, {'wheel': 2}, (), {})
    compiled = native.fused([(run, 0)], LAYOUT, facts, frozenset(), 0, True) if is_fused else (
        native.model(run, LAYOUT, frozenset({'result'})))
    batch = native.for_kernel(tiles := Tiles(LAYOUT, {'wheel': 2}, 3, 0.25))
    step = native.entry_point(run_at, batch, 0, 0)
    for name in ('wheel.size', 'vector'):
        tiles.write(name, 7)
    for index in (2, -3, 1e12):
        tiles.set_table('table', [(index, 0), (0, 7)])
        with pytest.raises(InputError, match=r'In the function run, the index of .* out of range'):
            step(batch, compiled.address, 0)
    for index in (1, -1):
        tiles.write('result', 0)
        tiles.set_table('table', [(index, 0), (0, 7)])
        step(batch, compiled.address, 0)
        assert tiles.read('result').tolist() == [7] * 3


def test_nothing_is_written_to_a_part_that_the_vehicle_lacks(tmp_path):
    run = imported(tmp_path, MODEL.format('tile.wheels[0].size[i] = 7.0')).run
    batch = native.for_kernel(tiles := Tiles(LAYOUT, {'wheel': 0}, 3, 0.25))
    with pytest.raises(InputError, match='out of range'):
        native.entry_point(run_at, batch, 0, 0)(batch, native.model(run, LAYOUT).address, 0)
    assert not any(map(tiles.any, LAYOUT.fields))


def test_an_index_out_of_range_fails_only_the_thread_that_it_is_in():
    def item(numbers, index):
        return numbers[index]

    compiled, failures = native.entry_point(item, np.ones(1), 0), {0: 0, 1: 0}

    def call_often(index):
        for _ in range(20_000):
            try:
                compiled(np.ones(1), index)
            except InputError:
                failures[index] += 1

    (thread := threading.Thread(target=call_often, args=(1,))).start()
    call_often(0)
    thread.join()
    assert failures == {0: 0, 1: 20_000}


@pytest.mark.parametrize('formula', [
    'math.atan2(-tile.zero[i] * abs(x), -1.0)', 'min(5.0, tile.zero[i] / (x - x))',
    'min(5.0, tile.zero[i] * math.inf)', 'math.atan2(tile.spare[i], -1.0)'])
def test_a_users_model_keeps_its_zeros_in_specialised_code(tmp_path, formula):
    run = imported(tmp_path, MODEL.format(f'tile.result[i] = {formula}')).run
    ours = native.function_from_source(
        MODEL.format('tile.spare[i] = tile.zero[i] * x'), 'run', {})
    facts = Facts(0.25, {'wheel': 2}, ('zero',), {('zero', 0): 0.0})
    fused = native.fused([(ours, 0), (run, 0)], LAYOUT, facts, frozenset({'spare'}), 0, True)

    def results(*compiled):
        def run_all(tiles):
            tiles.separate(['spare'])
            batch = native.for_kernel(tiles)
            for code in compiled:
                native.entry_point(run_at, batch, 0, 0)(batch, code.address, 0)
        return results_of(run_all, 0)

    assert_array_equal(results(fused),
                       results(native.model(ours, LAYOUT), native.model(run, LAYOUT)))


@pytest.mark.parametrize('kind', [functools.partial, staticmethod, lambda run: run.__call__])
def test_a_model_that_is_no_plain_function_is_refused(kind):
    with pytest.raises(InputError, match='written with def, outside any class'):
        native.model(kind(run_at), LAYOUT)


def test_a_decorated_function_is_compiled_with_its_decorator():
    def doubled(function):
        @functools.wraps(function)
        def wrapper(*arguments):
            return 2 * function(*arguments)
        return wrapper

    @doubled
    def plus_one(x):
        return x + 1

    assert native.entry_point(plus_one, 0)(4) == 10


def test_a_notebook_cell_may_await(monkeypatch):
    text, names = 'def twice(x):\n    return 2 * x\nif not twice:\n    await twice\n', {}
    monkeypatch.setitem(linecache.cache, '<cell>', (1, None, text.splitlines(True), '<cell>'))
    cell = compile(text, '<cell>', 'exec', ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    asyncio.run(eval(cell, names))
    assert native.entry_point(names['twice'], 0)(4) == 8


@pytest.mark.parametrize('formula', [
    'np.tanh(x * 500)', 'np.tanh(x)', 'np.arcsin(x / 9)', 'np.arccos(x / 9)', 'np.arctan(x)',
    'np.abs(x)', 'x ** -3', 'x ** 0', 'x ** 11', '2 ** x', 'x % 0.3', '2.0 % x', '+x',
    'where((x > 0) ^ (x > 1), 1.0, 2.0)'])
def test_a_formula_means_the_same_compiled_and_on_symbols(tmp_path, formula):
    def compiled(tiles):
        run = imported(tmp_path, MODEL.format(f'tile.result[i] = {formula}')).run
        batch = native.for_kernel(tiles)
        native.entry_point(run_at, batch, 0, 0)(batch, native.model(run, LAYOUT).address, 0)

    given, results = results_of(compiled, 0).T[:2]
    expected = eval(formula, {'np': np, 'where': where, 'x': given})
    assert_allclose(results, expected, rtol=1e-14)
    symbol = eval(formula, {'np': np, 'where': where, 'x': symbols.Graph().input('x')})
    assert_allclose([symbols.evaluate([symbol], {'x': x}, symbols.OPERATIONS)[0] for x in given],
                    expected, rtol=1e-11)


def test_recursion_is_refused(tmp_path):
    with pytest.raises(InputError, match='line 7: forever calls itself'):
        native.model(imported(tmp_path, MODEL.format('forever(x)')).run, LAYOUT)


def test_a_file_that_was_edited_after_its_import_is_not_compiled(tmp_path):
    run = imported(tmp_path, MODEL.format('tile.result[i] = 2.0 * x')).run
    (tmp_path / 'mine.py').write_text(MODEL.format('tile.result[i] = 30.0 * x'))
    with pytest.raises(InputError, match='has changed since it was imported'):
        native.model(run, LAYOUT)


def test_it_tells_which_fields_code_may_touch(tmp_path):
    line = 'tile.result[i] = math.exp(x) if len(tile.table) else 0.0'
    found = native.model(imported(tmp_path, MODEL.format(line)).run, LAYOUT)
    assert (found.reads, found.writes) == ({'a', 'vector', 'table'}, {'result'})
    assert not found.is_exact


def quotients(a, b, x):
    return a // b, a % b, x / 0.0, 0.0 / (x - x), int(x / 0.0) * int(math.inf) * 0


def test_dividing_by_zero_does_not_end_the_program():
    compiled = native.entry_point(quotients, 0, 0, 0.0)
    _, _, infinite, undefined, zero = compiled(7, 0, -1.0)
    assert infinite == -math.inf and math.isnan(undefined) and zero == 0
    assert compiled(-2**63, -1, 1.0)[1] == 0


def total(numbers):
    result = 0.0
    for row in numbers:
        for number in row:
            result += number
    return result


@pytest.mark.parametrize('wrong', [[[1.0]], np.ones(3), np.ones((2, 2), int), np.ones((2, 3)).T,
                                   np.ones((2, 2), '>f8'), None])
def test_an_array_of_another_kind_is_not_read(wrong):
    compiled = native.entry_point(total, np.zeros((1, 1)))
    assert compiled(np.ones((2, 3))) == 6
    with pytest.raises(TypeError):
        compiled(wrong)


def wait_for_flag(flags):
    flags[0] = 1
    for count in range(2_000_000_000):
        flags[2 + count % 2] = count  # It might be the flag, so that is read anew.
        if flags[flags[2] * 0 + flags[4]]:
            return 1
    return 0


def test_other_threads_run_meanwhile():
    flags = np.array([0, 0, 0, 0, 1])
    compiled, results = native.entry_point(wait_for_flag, flags), []
    (thread := threading.Thread(target=lambda: results.append(compiled(flags)))).start()
    while not flags[0]:
        pass
    flags[1] = 1
    thread.join()
    assert results == [1]
