"""Scenarios at the edges: each is flown rightly, or gets a word."""

import os
import pty
import subprocess
import sys

import pytest

from drone_sim import InputError
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from support import CASES, drone_sim, read_csv, scenario_file

RUNS = CASES / 'runs'


@pytest.mark.parametrize('name', ['lastrow', 'battery', 'tumble', 'yawrate', 'fall', 'anch',
                                  'onoff'])
def test_these_pass_without_a_word(name, caplog):
    assert run_scenario(load_scenario(RUNS / f'{name}.yaml')).passed and caplog.text == ''


@pytest.mark.parametrize(('name', 'passes', 'said'), [
    ('quote', True, 'quote.csv: line 3'), ('hash', False, 'hash.csv: line 3 begins with #'),
    ('spinup', False, 'nothing damps that spin'),
    ('win', True, 'line 3: the window ends at 100 s'),
    ('deg', False, 'line 4: attitude: 90 looks like degrees')])
def test_these_get_a_warning(name, passes, said, caplog):
    assert run_scenario(load_scenario(RUNS / f'{name}.yaml')).passed == passes
    assert said in caplog.text


@pytest.mark.parametrize(('text', 'said'), [
    ('controller: attitude\nproperties: {setpoint.roll: 10}', 'setpoint.roll: 10 looks like'),
    ('controller: position\nevents: [{when: true, set: {setpoint.yaw: 90}}]', '90 looks like'),
    ('sweep: {vary: {initial.attitude.pitch: {uniform: [0, 30]}}}', '30 looks like'),
    ('controller: position\ninputs: yaw.csv', 'setpoint.yaw: 180 looks like'),
    ('inputs: cut.csv', 'line 3 is short'), ('inputs: unnamed.csv', 'column 2 has no name'),
    ('properties: {imu.rate: 5000}', 'imu.rate is 5000 Hz'),
    ('output: {rate: 5000}', 'one row a step'),
    ('initial: {position: [0, 0, -5]}', 'below the ground')])
def test_what_is_changed_or_doubted_is_said(tmp_path, caplog, text, said):
    for name, content in (('yaw', 'time,setpoint.yaw\n0,0\n1,180'),
                          ('cut', 'time,wind.x,wind.y\n0,1,1\n1,2'),
                          ('unnamed', 'time,,wind.x,wind.y\n0,1,1,1\n1,2,2,2')):
        (tmp_path / f'{name}.csv').write_text(content)
    run_scenario(load_scenario(scenario_file(tmp_path, text)))
    assert said in caplog.text


def test_an_angle_counts_for_the_work_that_it_takes(tmp_path):
    text = 'expect:\n- &a {always: ' + '+'.join(['attitude.roll'] * 49) + ' < 1}\n' + '- *a\n' * 99
    with pytest.raises(InputError, match='50000 parts in all'):
        load_scenario(scenario_file(tmp_path, text))


@pytest.mark.parametrize('name', ['chain20', 'alias2'])
def test_these_would_grow_without_bound_and_are_refused(name):
    with pytest.raises(InputError, match=rf'{name}\.yaml: line \d+: .*the limit of'):
        load_scenario(RUNS / f'{name}.yaml')


def test_any_name_reaches_a_sweeps_table(tmp_path):
    run_sweep(load_scenario(RUNS / 'emoji.yaml'), tmp_path)
    assert read_csv(tmp_path / 'runs.csv')[0]['failure'].startswith('tilt 🚁')


def test_the_command_prints_a_warning_once(tmp_path):
    result = drone_sim('sweep', RUNS / 'hover.yaml', '--runs', 100, '--set', 'imu.rate=5000',
                       '--output', tmp_path)
    assert result.returncode == 0 and result.stderr.count('warning: imu.rate is 5000') == 1


def test_on_a_terminal_a_warning_takes_the_place_of_the_status_line():
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, '-m', 'drone_sim', 'run', RUNS / 'hover.yaml', '--set',
                    'imu.rate=5000'], stderr=terminal, check=True)
    assert b'\r\x1b[Kwarning: imu.rate is 5000' in os.read(screen, 4096)
