"""Fields: their names in the source, and how they are stored."""

import ast
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Simulation
from drone_sim.kernel import native
from drone_sim.kernel.layout import Layout
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import PythonTiles
from drone_sim.physics.model_set import STANDARD
from support import ROOT, aloft, whole_state

LAYOUT, MODELS = STANDARD.layout, STANDARD.ordered
BY_NAME = re.compile(r'(tiles\.(read|write|view|any|value|places?|memory)|^view|\.field|reached)$')


def unknown_fields(path, text):
    """Those that are named in strings. The compiler finds those in kernel code."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and node.args and BY_NAME.search(ast.unparse(node.func)):
            name = node.args[0]
        elif isinstance(node, ast.Subscript) and re.search(
                r'^write\.(given|before)$' + r'|^(body|each)$' * (path.parent.name == 'bullet'),
                ast.unparse(node.value)):
            name = node.slice
        else:
            continue
        if isinstance(name, ast.Constant) and name.value not in LAYOUT.fields:
            yield name.value


def test_every_field_that_the_source_names_exists():
    for path in (ROOT / 'drone_sim').rglob('*.py'):
        assert list(unknown_fields(path, path.read_text('utf-8'))) == [], path
    for model in MODELS:
        assert {*model.switches, *model.direct,
                *(name for rule in model.rules for name in rule.fields)} <= {*LAYOUT.fields}


def test_every_model_compiles_and_writes_only_what_is_declared():
    written = [native.model(model.run, STANDARD.layout, STANDARD.writable).writes
               for model in STANDARD.ordered]
    assert {'position_world', 'force_body'} <= frozenset().union(*written)


@pytest.mark.parametrize(('file', 'right', 'wrong'), [
    ('simulation/writing/placement.py', "'setpoint_yaw')", "'setpoint_jaw')"),
    ('simulation/bullet/engine.py', "body['mass']", "body['mas']"),
])
def test_that_check_finds_a_misspelt_one(file, right, wrong):
    path = ROOT / 'drone_sim' / file
    assert list(unknown_fields(path, path.read_text('utf-8').replace(right, wrong)))


def test_a_model_that_writes_what_it_has_not_declared_fails_uncompiled(f450):
    tile = PythonTiles(Simulation(f450, 2).batch.tiles)[0]
    tile.step_count[1] = 5.0
    with pytest.raises(TypeError, match='read-only'):
        tile.mass[1] = 5.0


CHANGES = st.lists(st.tuples(st.sampled_from(['all', 'each', 'one', 'add', 'remove', 'copy']),
                             st.integers(0, 99), st.sampled_from([0.0, -0.0, 1.5])), max_size=12)


@given(st.sampled_from([1, 2, 31, 32, 33, 65]), CHANGES)
def test_tiles_hold_what_a_plain_array_would(count, changes):
    layout = Layout({'part.a': 3, 'b': 1}, {'part': 'parts'}, {}, ())
    tiles, plain = Tiles(layout, {'part': 2}, count, 1.0), np.zeros((count, 2, 3))
    for action, index, value in changes:
        row, index = value * np.arange(6.0).reshape(2, 3), index % len(plain)
        if action == 'all':
            tiles.write('part.a', row)
            plain[:] = row
        elif action == 'each':
            tiles.write('part.a', plain := row * np.arange(len(plain))[:, None, None])
        elif action == 'one':
            tiles.write('part.a', row, np.array([index]))
            plain[index] = row
        elif action == 'add':
            (single := Tiles(layout, {'part': 2}, 1, 1.0)).write('part.a', row)
            tiles.append(single.save())
            plain = np.concatenate([plain, [row]])
        elif action == 'remove' and len(plain) > 1:
            tiles.remove(index)
            plain[index], plain = plain[-1], plain[:-1]
        elif action == 'copy':
            saved, tiles = tiles.save(), Tiles(layout, {'part': 2}, len(plain), 1.0)
            tiles.load(saved)
        assert tiles.read('part.a').tobytes() == plain.tobytes()
        assert tiles.any('part.a') == plain.any() and not tiles.is_separate('b')


def test_derived_values_are_kernel_code(equipped):
    """One vehicle at a time, each gives what it gave on arrays."""
    sim = Simulation(equipped, 3)
    sim.update({'mass': [1, 2, 3], 'rotor.1.time_constant_up': [0, 0.1, 0.2], 'wind.x': [1, 2, 3],
                'center_of_mass.y': [0, 0.01, 0.02]})
    tiles, derived = sim.batch.tiles, ('inverse_inertia', 'inverse_mass', 'rotor.torque_per_rpm2',
                                       'rotor.decay_up', 'contact_reach', 'wind_total')
    tiles.separate(name for name in LAYOUT.fields if name not in LAYOUT.scratch)
    expected = {name: tiles.read(name) for name in derived}
    for name in derived:
        tiles.write(name, 0)
    for model in (each for each in MODELS if each.derive):
        model.derive(PythonTiles(tiles)[0])
    for name in derived:
        assert_allclose(tiles.read(name), expected[name], rtol=1e-15, err_msg=name)


def test_a_tilted_rotor_counts_for_its_own_vehicle_alone(equipped):
    def fly(count, tilted):
        sim = aloft(equipped, count=count, position=(0, 0, 0.3), velocity=(5, 0, 0), rpm=4000)
        axes = sim.batch.tiles.read('rotor.axis')
        axes[tilted] = 0.6, 0, 0.8
        sim.batch.tiles.write('rotor.axis', axes)
        sim.batch.settle()
        sim.step(steps=20)
        return whole_state(sim)

    upright, tilted = fly(1, [])[0], fly(1, [0])[0]
    assert abs(upright - tilted).max() > 1
    assert_array_equal(fly(3, [1]), [upright, tilted, upright])
    assert_array_equal(fly(3, [0]), [tilted, upright, upright])
