"""A flight in which a payload is dropped, against the constants that flew."""

import json

import numpy as np
import pytest

from drone_sim.cli.main import main
from drone_sim.scenario import load_scenario, run_scenario
from support import need
from support.flights import MOTION, write_csv

need('scipy')
NAMES = [*MOTION, *(f'rotor.{index}.rpm' for index in range(4))]


@pytest.fixture(scope='module')
def rows(tmp_path_factory):
    """Of the time, NAMES, payload.mass and mass. The drop is at 3 s of 8."""
    folder = tmp_path_factory.mktemp('dropping')
    (folder / 'a.yaml').write_text("""version: 1
vehicle: f450
duration: 8
controller: position
initial: {position: [0, 0, 9], trim: true}
properties: {payload.mass: 0.3}
events:
  - {when: time >= 0, firing: continuous, set: {setpoint.position.x: sin(2*time)}}
  - {when: time >= 3, set: {payload.mass: 0}}
""")
    run_scenario(load_scenario(folder / 'a.yaml', {
        'output.properties': [*NAMES, 'payload.mass', 'mass']}), folder)
    return np.loadtxt(folder / 'flight.csv', delimiter=',', skiprows=1)


def replayed(rows, column, folder, capsys, *options):
    header = ['time', *NAMES, *(name if name == column else f'other {index}'
                                for index, name in enumerate(('payload.mass', 'mass')))]
    path = write_csv(folder / 'a.csv', header, rows)
    assert main(['replay', 'f450', str(path), '--json', *options]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize('column', ['payload.mass', 'mass', None])
@pytest.mark.parametrize(('options', 'seconds'), [([], 5), (['--set', 'payload.mass=0.3'], 3)])
def test_the_part_that_suits_the_description_is_used(
        rows, tmp_path, capsys, column, options, seconds):
    result = replayed(rows, column, tmp_path, capsys, *options)
    assert result['errors']['position'] < 1e-3 and 'another mass' in result['notes'][-1]
    assert result['starts'] == pytest.approx(100 * (seconds - 0.65), abs=5)


def test_a_logged_payload_that_the_description_lacks_is_told(rows, tmp_path, capsys):
    result = replayed(rows[:290], 'payload.mass', tmp_path, capsys)
    assert 'it weighs 1.3 kg, and the description 1 kg' in result['notes'][0]


def test_a_hover_after_a_drop_is_not_taken_for_standing(tmp_path, capsys):
    need('rosbags')
    run_scenario(load_scenario('payload_drop'), tmp_path, bag=True)
    assert main(['replay', 'f450', str(tmp_path / 'bag'), '--json']) == 0
    result = json.loads(capsys.readouterr().out)
    assert 'its weight changes by -23%' in result['notes'][0]
    assert result['starts'] > 300 and result['errors']['position'] < 1e-3


@pytest.mark.parametrize(('name', 'height', 'change'), [
    ('f450', 9, 'setpoint.position.z: 100'), ('f450', 100, 'setpoint.position.z: 0'),
    ('crazyflie', 0.04, 'setpoint.position.z: 1')], ids=['climb', 'descent', 'ground effect'])
def test_thrust_that_changes_for_another_reason_is_no_drop(tmp_path, capsys, name, height, change):
    (tmp_path / 'a.yaml').write_text(f"""version: 1
vehicle: {name}
duration: 12
controller: position
initial: {{position: [0, 0, {height}], trim: true}}
events: [{{when: time >= 6, set: {{{change}}}}}]
""")
    run_scenario(load_scenario(tmp_path / 'a.yaml'), tmp_path)
    assert main(['replay', name, str(tmp_path / 'flight.csv'), '--json']) == 0
    assert 'weight' not in capsys.readouterr().out
