import json
import os

import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation
from support import drone_sim, quad_text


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
