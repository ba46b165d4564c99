"""Scenarios, sweeps and drone-sim sitl, with a program that speaks ArduPilot's protocols."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from drone_sim import InputError
from drone_sim.autopilot.ardupilot.link import ArduPilotLink
from drone_sim.physics.models.motion.report import ANGULAR_VELOCITY
from drone_sim.scenario import flight_test, load_scenario, run_scenario, run_sweep
from support import drone_sim, read_csv, scenario_file
from support.autopilots import HOP, assert_ends, own_instance, toy_program
from support.pages import opened


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setenv('DRONE_SIM_ARDUPILOT', str(program := toy_program(tmp_path)))
    return program


def hop(folder, more='', overrides=None):
    return load_scenario(scenario_file(folder, HOP + more), overrides)


def test_a_mission_is_flown_checked_and_reported(tmp_path, toy):
    scenario = hop(tmp_path, """
properties: {gnss.jump.x: 30, barometer.jump: -120}
expect:
  - always: autopilot.armed or time > 1
  - eventually: autopilot.mission_item == 2 and position.z > 1.3
  - at_end: on_ground and abs(estimate.position.x - position.x - 30) < 1.5
  - at_end: abs(estimate.attitude.pitch + 0.2) + abs(estimate.attitude.yaw - 1.2708) < 1e-3""")
    result, kept = run_scenario(scenario, tmp_path / 'out'), tmp_path / 'out' / 'firmware'
    assert result.passed and 1.5 < result.end_time < 5, result.lines()
    told = {mark.message: mark for mark in result.firmware}
    assert told['STABILIZE'].time < told['AUTO'].time < told['armed'].time <= 0
    assert told['AUTO'].name == 'mode' and told['disarmed'].time > 1.5
    assert 'SIM_BARO_GLITCH = 9.99' in told  # m, for 120 Pa
    home, takeoff, land = json.loads((kept / 'console.txt').read_text())
    assert home == [16, 0, 473977420, 85455940, 0] and land[:4] == [21, 3, *home[2:4]]
    assert takeoff[0] == 22 and takeoff[4] == pytest.approx(1.5, abs=0.06)
    assert 'FRAME_CLASS 1' in (kept / 'drone_sim.parm').read_text()
    assert_ends((kept / '1.BIN').read_text())

    again = run_scenario(scenario, tmp_path / 'out', overwrite=True)
    assert (again.final, again.firmware) == (result.final, result.firmware)
    with opened(tmp_path / 'out' / 'report.html') as page:
        text = page.inner_text('body')
        assert 'Modes and messages of ArduPilot' in text and '<b>Off we go</b>' in text
        assert text.count("dashed: ArduPilot's estimate") == 3
        assert page.locator('figure').first.locator(
            '.scatterlayer .js-line[style*="dasharray"]').count() == 3


def test_a_sweep_has_a_firmware_for_each_run(tmp_path, toy):
    scenario = hop(tmp_path, 'sweep: {vary: {autopilot.parameters.TOY_SPEED: [0.5, 1, 1.5]}}',
                   {'duration': 0.6, 'autopilot.mission': '[{takeoff: 9}]'})
    run_sweep(scenario, tmp_path / 'out', threads=3)
    assert np.allclose([float(row['final.velocity.z'])
                        for row in read_csv(tmp_path / 'out' / 'runs.csv')], [0.5, 1, 1.5],
                       atol=0.15)
    with pytest.raises(InputError, match='holds earlier results'):
        run_sweep(hop(tmp_path, 'sweep: {vary: {autopilot.parameters.TOY_SPEED: [0.5, 1, 1.5]}}',
                      {'duration': 0.6, 'autopilot.mission': '[{takeoff: 8}]'}), tmp_path / 'out')
    toy.write_text(toy.read_text() + '\n# built again\n')
    with pytest.raises(InputError, match='holds earlier results'):
        run_sweep(scenario, tmp_path / 'out')


def test_a_mission_counts_from_the_ground_and_may_end_in_the_air(tmp_path, toy):
    result = run_scenario(hop(tmp_path, 'initial: {position: [0, 0, 0.5]}', {
        'autopilot.mission': '[{takeoff: 1}]', 'autopilot.parameters.TOY_BOOT': 1}),
        tmp_path / 'out')
    _, takeoff = json.loads((tmp_path / 'out' / 'firmware' / 'console.txt').read_text())
    assert takeoff[4] == pytest.approx(1, abs=0.06) and result.end_time < 2


def test_a_mission_file_gives_the_elevation_unless_that_is_set(tmp_path):
    (tmp_path / 'm').write_text('QGC WPL 110\n0 1 0 16 0 0 0 0 47 8 488 1\n'
                                '1 0 0 22 0 0 0 0 47 8 498 1')
    assert [hop(tmp_path, more, {'autopilot.mission': str(tmp_path / 'm')}).values[
        'atmosphere.elevation'] for more in ('', 'properties: {atmosphere.elevation: 9}')] == [
        488, 9]


def test_a_state_that_has_diverged_is_not_sent(tmp_path, toy, monkeypatch):
    rates, send = [], ArduPilotLink.note_steps
    monkeypatch.setattr(ArduPilotLink, 'note_steps', lambda link, steps: (
        rates.append(link.handle.report()[ANGULAR_VELOCITY]), send(link, steps)))
    result = run_scenario(load_scenario(scenario_file(tmp_path, HOP.replace(
        'events: [', 'events: [{when: time > 0.5, set: {external.torque.x: 1e9}}, '))))
    assert 'the state diverged' in result.error and np.abs(rates).max() < 1e30


@pytest.mark.parametrize(('name', 'value', 'error'), [
    ('parameters.TOY_REFUSE', 1, 'would not arm within 2 s: Compass not healthy.'),
    ('parameters.TOY_CRASH', 0.9, 'ended with status 1. The last that it printed:'),
    ('parameters.TOY_HANG', 0.9, 'was silent for 4 s'),
    ('mission', '[{takeoff: 1}]', '')])
def test_a_fault_of_the_firmware_fails_the_run_with_its_reason(
        tmp_path, toy, monkeypatch, name, value, error):
    monkeypatch.setattr(flight_test, '_LONGEST_START_S', 2)
    monkeypatch.setattr(flight_test, '_LONGEST_SILENCE_S', 4 if 'HANG' in name else 60)
    result = run_scenario(hop(tmp_path, '', {f'autopilot.{name}': value, 'duration': 1}),
                          tmp_path / 'out')
    assert error in result.error and result.passed == (not error)
    assert (tmp_path / 'out' / 'report.html').is_file()
    assert_ends((tmp_path / 'out' / 'firmware' / '1.BIN').read_text())


def test_an_unknown_parameter_is_named(tmp_path, toy, monkeypatch):
    monkeypatch.setenv('TOY_LACKS', 'WPNAV_SPED')
    monkeypatch.setattr('drone_sim.autopilot.ground_station.station._PARAMETER_S', 0.3)
    assert 'has no parameter WPNAV_SPED' in run_scenario(
        hop(tmp_path, '', {'autopilot.parameters.WPNAV_SPED': 1})).error


def test_a_missing_program_is_asked_for(tmp_path, monkeypatch):
    monkeypatch.delenv('DRONE_SIM_ARDUPILOT', raising=False)
    with pytest.raises(InputError, match='--program or with the variable DRONE_SIM_ARDUPILOT'):
        run_scenario(hop(tmp_path))
    result = drone_sim('run', 'test.yaml', '--program', 'gone', cwd=tmp_path)
    assert result.returncode == 2 and 'gone is not a program' in result.stderr


def sitl(folder, *words):
    return subprocess.Popen(
        [sys.executable, '-m', 'drone_sim', 'sitl', 'ardupilot', '--folder', folder / 'a b',
         '--instance', str(own_instance()), *words], stdout=subprocess.PIPE, text=True)


def read_until(process, text):
    return next(line for line in process.stdout if text in line)


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(tmp_path, number):
    with sitl(tmp_path, '--program', toy_program(tmp_path), '--param', 'TOY_REFUSE=1') as process:
        try:
            read_until(process, 'will not arm: Compass not healthy')
        finally:
            process.send_signal(number)
    assert process.returncode == (0 if number == signal.SIGINT else -number)
    assert_ends((tmp_path / 'a b' / 'logs' / '1.BIN').read_text())


def test_the_command_that_is_printed_starts_the_firmware(tmp_path, monkeypatch):
    monkeypatch.delenv('DRONE_SIM_ARDUPILOT', raising=False)
    (programs := tmp_path / 'my checkout' / 'build' / 'sitl' / 'bin').mkdir(parents=True)
    toy_program(tmp_path).rename(programs / 'arducopter')
    with sitl(tmp_path, '--param', 'TOY_CRASH=2') as process:
        try:
            command = read_until(process, '(cd ')
            for expected in ('ready to arm', 'restarted'):
                result = subprocess.run(['sh', '-c', command], cwd=tmp_path / 'my checkout',
                                        capture_output=True, text=True, timeout=60, check=False)
                assert 'PANIC' in result.stderr and read_until(process, expected)
        finally:
            process.terminate()
