import json
import os
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.spatial.transform import Rotation

from drone_sim import Simulation, load_vehicle
from support import ARM, CORNERS, HOVER, KF, ROOT, G, drone_sim, need, quad_text, shared_file


def test_info_prints_the_figures_even_on_an_ascii_terminal():
    result = drone_sim('info', 'f450', env={**os.environ, 'PYTHONIOENCODING': 'ascii'})
    assert result.returncode == 0
    for figure in ('1 kg', '0.0055', '0.0142789', '4899.19', '1.705', 'ccw', 'ground contact'):
        assert figure in result.stdout


def test_info_as_json_takes_xacro_arguments_anywhere():
    report = json.loads(drone_sim('info', 'f450', 'mass:=2', '--json', 'arm_length:=0.3').stdout)
    assert report['mass'] == pytest.approx(2)
    assert_allclose(report['rotors'][0]['position'], (0.3 / 2**0.5, -0.3 / 2**0.5, 0.025))
    assert_allclose(report['hover_rpm'], 4899.19 * 2**0.5, rtol=1e-6)
    assert 'too heavy' in report['warnings'][0]
    assert {'center_of_mass', 'inertia', 'inertia_about_origin', 'thrust_to_weight'} < set(report)


def test_properties_lists_what_a_simulation_has(f450):
    listed = json.loads(drone_sim('properties', '--json').stdout)
    assert [each['name'] for each in listed] == list(Simulation(f450).properties)
    lines = drone_sim('properties', '--match', 'wind.x').stdout.splitlines()
    assert len(lines) == 2 and lines[1].split()[:2] == ['wind.x', 'm/s']


@pytest.mark.parametrize(('words', 'said'), [
    (['info', 'bad.urdf'], 'bad.urdf: rotor 0 (link "body"): spin is "left"'),
    (['info', 'gone.urdf'], 'no such file'), (['info', 'f450', 'mass'], 'name:=value'),
    (['properties', '--match', 'wnid.x'], 'Did you mean "wind.x"'),
    (['demo', '--output', 'gone/a.png'], 'cannot be written'), (['teleop'], 'terminal'),
])
def test_bad_input_gives_one_line_and_status_two(tmp_path, words, said):
    (tmp_path / 'bad.urdf').write_text(quad_text().replace('"ccw"', '"left"'))
    result = drone_sim(*words, cwd=tmp_path, input='')
    assert (result.returncode, result.stdout) == (2, '')
    assert said in result.stderr and len(result.stderr.splitlines()) == 1


def assert_the_lines_to_add_fly(path):
    result = drone_sim('info', path)
    assert result.returncode == 0 and 'centre of mass' in result.stdout
    path.with_name('new.xacro').write_text(result.stdout[result.stdout.index('<robot'):])
    sim = Simulation(load_vehicle(path.with_name('new.xacro')), controller='position')
    sim['setpoint.position.z'] = 1
    sim.step(steps=5000)
    assert sim['position.z'][0] == pytest.approx(1, abs=0.02)
    return sim.vehicle


def test_a_file_without_rotors_gets_the_lines_to_add(tmp_path):
    propellers = ''.join(
        f'<link name="p{n}"/><joint name="j{n}" type="continuous"><parent link="body"/>'
        f'<child link="p{n}"/><origin xyz="{x / 5} {y / 5} 0"/><axis xyz="0 0 1"/></joint>'
        for n, (x, y, _) in enumerate(CORNERS))
    path = tmp_path / 'R&D "one".urdf'
    path.write_text(re.sub('<drone_sim.*drone_sim>', '', quad_text(rest=propellers)))
    assert [(rotor.link, rotor.spin) for rotor in assert_the_lines_to_add_fly(path).rotors] == [
        (f'p{n}', spin) for n, (_, _, spin) in enumerate(CORNERS)]
    path.write_text('<robot name="empty"><link name="a"/></robot>')
    assert assert_the_lines_to_add_fly(path).mass == 1


@pytest.mark.parametrize('name', ['crazyswarm2/crazyflie2.urdf',
                                  'crazyswarm2/crazyflie_description.urdf',
                                  'solidworks_x500/holybro_drone_assembly.urdf'])
def test_so_do_public_files(tmp_path, name):
    (tmp_path / 'a.urdf').symlink_to(shared_file(f'descriptions/{name}'))
    assert len(assert_the_lines_to_add_fly(tmp_path / 'a.urdf').rotors) == 4


def test_the_plot_names_each_rotor_and_keeps_text_as_text(tmp_path):
    need('matplotlib')
    (tmp_path / 'a.urdf').write_text(quad_text().replace('"quad"', r'"$\frac{$"'))
    assert drone_sim('info', 'a.urdf', '--plot', 'a.svg', cwd=tmp_path).returncode == 0
    drawn = (tmp_path / 'a.svg').read_text()
    assert all(text in drawn for text in ('0 ccw', '3 cw', 'centre of mass', r'$\frac{$'))


def test_the_linear_model_is_the_textbooks(tmp_path):
    (tmp_path / 'a.urdf').write_text(quad_text('<drag linear="0.3" quadratic="0.2"/>'))
    model = json.loads(drone_sim('info', tmp_path / 'a.urdf', '--linearize', '--json').stdout)
    a = np.zeros((12, 12))
    a[:3, 3:6] = a[6:9, 9:] = np.eye(3)
    a[3:6, 3:6], a[3, 7], a[4, 6] = -0.3 * np.eye(3), G, -G
    assert_allclose(model['A'], a, atol=1e-6)
    assert_allclose(model['B'][5], 2 * KF * HOVER)
    assert_allclose(model['B'][9], 2 * KF * HOVER * ARM * np.array([-1, 1, 1, -1]) / 0.01)


def test_the_linear_model_predicts_the_simulation(tmp_path):
    (tmp_path / 'a.urdf').write_text(quad_text(
        '<buoyancy volume="0.05" center="0.02 0 0.1"/><drag angular="0.01"/>',
        center=(0.02, 0, 0.05),
        rotor='rpy="0.05 0.1 0" drag_in_plane="1e-4" drag_axial="2e-4" flapping="3e-6"'))
    model = json.loads(drone_sim('info', tmp_path / 'a.urdf', '--linearize', '--json').stdout)
    random = np.random.default_rng(0)
    x, u = random.normal(0, 1e-4, 12), random.normal(0, 0.01, 4)
    start = model['trim_state'] + x
    sim = Simulation(load_vehicle(tmp_path / 'a.urdf'))
    sim.reset(np.add(start[:3], (0, 0, 50)), Rotation.from_euler('xyz', start[6:9]).as_quat(),
              start[3:6],
              start[9:], model['trim_inputs'] + u)
    sim.step(steps=1000)
    moved = [sim[name][0] - 50 * (name == 'position.z') for name in model['states']]

    held = np.block([[np.array(model['A']), np.array(model['B'])], [np.zeros((4, 16))]])
    assert_allclose(np.subtract(moved, model['trim_state']), (expm(held) @ [*x, *u])[:12],
                    atol=1e-6)


def test_the_version_is_the_manifests():
    version = re.search('<version>(.*)</version>', (ROOT / 'package.xml').read_text())[1]
    assert drone_sim('--version').stdout == f'drone-sim {version}\n'
