import os
import pty
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim.cli.main import main
from support import drone_sim, need

# Of a 1.2 kg box of 0.1 by 0.2 by 0.3 m.
MOMENTS = (0.013, 0.01, 0.005)


@pytest.fixture
def inertia(capsys, monkeypatch):
    monkeypatch.setattr('signal.signal', lambda *_: None)

    def run(*words):
        try:
            status = main(['inertia', *map(str, words)])
        except SystemExit as error:
            status = error.code
        return status, *capsys.readouterr()

    return run


def read(text):
    inertial = ElementTree.fromstring(text)
    return (float(inertial.find('mass').get('value')),
            np.array(inertial.find('origin').get('xyz').split(), dtype=float),
            [float(inertial.find('inertia').get(f'i{axis}{axis}')) for axis in 'xyz'])


def test_small_solids_keep_their_digits(inertia):
    mass, center, moments = read(inertia('cylinder', '--density', 1000, '--radius', 0.002,
                                         '--length',
                                         0.01, '--xyz', 1, -2, 3, '--rpy', 0, np.pi / 2, 0)[1])
    assert mass == pytest.approx(4e-5 * np.pi, rel=1e-8) and center.tolist() == [1, -2, 3]
    assert_allclose(moments, mass * np.array([2e-6, 1.12e-4 / 12, 1.12e-4 / 12]), rtol=1e-8)


@pytest.mark.parametrize(('words', 'said'), [
    ('box --mass 1,5 --size 1 1 1', 'decimal point'), ('sphere --mass -1 --radius 1', 'range'),
    ('sphere --radius 1', '--mass'), ('point --density 5', 'no volume'),
    ('tube --mass 1 --radius 1 --inner-radius 2 --length 1', 'inner radius'),
    ('mesh gone.stl --mass 1', 'check the path'),
    ('mesh a.step --mass 1', 'STL, OBJ, DAE or glTF'),
])
def test_bad_input_is_explained(inertia, words, said):
    need('trimesh')
    status, out, err = inertia(*words.split())
    assert (status, out) == (2, '') and said in err


def test_it_asks_on_a_terminal_and_only_there():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b'bx\nbox\n1,2\n1.2\n0.1 0.2\n0.1 0.2 0.3\n')
    result = drone_sim('inertia', stdin=terminal)
    assert_allclose(read(result.stdout)[2], MOMENTS)
    assert all(said in result.stderr for said in ('mean "box"', 'decimal point', '3 numbers'))
    assert drone_sim('inertia', input='box\n').returncode == 2


@pytest.fixture
def box():
    return need('trimesh').creation.box((100, 200, 300)).apply_translation((10, 0, 0))


@pytest.mark.parametrize('kind', ['stl', 'stl_ascii', 'obj', 'dae'])
def test_a_mesh_in_millimetres(inertia, box, tmp_path, kind):
    path = tmp_path / f'my part.{kind[:3].upper()}'
    box.export(path, kind)
    mass, center, moments = read(inertia('mesh', path, '--density', 200, '--scale', 0.001)[1])
    assert_allclose([mass, *center, *moments], [1.2, 0.01, 0, 0, *MOMENTS], atol=1e-9)
    assert '--scale 0.001' in inertia('mesh', path, '--mass', 1)[2]


def test_a_dae_file_has_its_own_unit(inertia, box, tmp_path):
    path = tmp_path / 'a.dae'
    path.write_bytes(box.export(file_type='dae').replace(
        b'<up_axis', b'<unit meter="0.001" name="mm"/><up_axis'))
    assert_allclose(read(inertia('mesh', path, '--mass', 1.2)[1])[2], MOMENTS)


def test_mirrored_open_and_broken_meshes(inertia, box, tmp_path):
    path, words = tmp_path / 'a.stl', ('--mass', 1.2, '--scale', '-1e-3 1e-3 1e-3')
    box.faces[0] = box.faces[0][::-1]
    box.export(path)
    assert_allclose(read(inertia('mesh', path, *words)[1])[2], MOMENTS)

    box.update_faces(np.arange(12) > 0)
    box.export(path)
    status, _, err = inertia('mesh', path, *words)
    assert status == 2 and 'not closed' in err
    assert_allclose(read(inertia('mesh', path, *words, '--hull')[1])[2], MOMENTS)

    path.write_bytes(path.read_bytes()[:200])
    assert inertia('mesh', path, *words)[0] == 2


@pytest.mark.parametrize(('shift', 'inverted', 'mass', 'warned'), [
    (2, True, 1.125, False), (0, True, 0.875, False), (0.5, False, 1.125, True)])
def test_meshes_of_several_parts(inertia, tmp_path, shift, inverted, mass, warned):
    trimesh = need('trimesh')
    small = trimesh.creation.box((0.5, 0.5, 0.5)).apply_translation((shift, 0, 0))
    if inverted:
        small.invert()
    (trimesh.creation.box((1, 1, 1)) + small).export(tmp_path / 'a.stl')
    _, out, err = inertia('mesh', '--scale', 1, tmp_path / 'a.stl', '--density', 1)
    assert (read(out)[0], 'overlap' in err) == (mass, warned)
