"""drone-sim fit battery, on flights of a battery that is known."""

import re

import numpy as np
import pytest

from drone_sim.cli.main import main
from support import HOVER, aloft, drone_sim, need, quad, scenario_file
from support.firmware_logs import blackbox, dataflash

need('scipy')

TRUE = '<battery cells="4" capacity_ah="0.5" resistance="0.06"/>'


def discharge(settings, rpm):
    """Rows of the time, the volts and the amperes, until it is nearly flat."""
    sim, rows = aloft(quad(settings), {'gravity': 0}, dt=0.02), []
    while sim['battery.charge'][0] > 0.02:
        rows.append((sim.time, sim['battery.voltage'][0], sim['battery.current'][0]))
        sim.step(rpm(sim.time), 25)
    return np.array(rows)


@pytest.fixture(scope='module')
def flight():
    return discharge(TRUE, lambda time: HOVER * (time > 5) * (1 + 0.2 * np.sin(time / 4)))


def fitted(capsys, folder, *arguments):
    assert main(['fit', 'battery', *map(str, arguments), '--plot', str(folder / 'a.png')]) == 0
    return re.search('<battery.*/>', capsys.readouterr().out, re.DOTALL)[0]


def saved(path, header, rows):
    np.savetxt(path, rows, '%.6g', ',', header=header, comments='')
    return path


def assert_is_true(element):
    constants = quad(element).constants
    assert [constants[f'battery.{name}'] for name in ('capacity_ah', 'resistance')] == (
        pytest.approx([0.5, 0.06], rel=0.03))


def test_what_it_prints_flies_as_the_battery_did(flight, tmp_path, capsys):
    element = fitted(capsys, tmp_path, saved(tmp_path / 'a.csv', 't,volts,amps', flight))
    assert_is_true(element)
    true, found = (discharge(each, lambda _: 0.9 * HOVER) for each in (TRUE, element))
    assert len(found) == pytest.approx(len(true), rel=0.02)
    assert abs(found[:len(true) * 9 // 10] - true[:len(true) * 9 // 10])[:, 1].max() < 4 * 0.02


@pytest.mark.parametrize(('header', 'factors'), [
    ('Time (ms),Voltage [mV],Current (mA)', (1e3, 1e3, 1e3)), ('timestamp,vbat,ibat', (1e6, 1, 1)),
    ('time,battery.voltage,battery.current', (1, 1, -1))])
def test_units_and_signs_are_told(flight, tmp_path, capsys, header, factors):
    assert_is_true(fitted(capsys, tmp_path, saved(tmp_path / 'a.csv', header, flight * factors)))


def test_flights_in_one_file_may_begin_at_any_charge(flight, tmp_path, capsys):
    later = flight[len(flight) // 2:] - (flight[len(flight) // 2, 0], 0, 0)
    assert_is_true(fitted(capsys, tmp_path, saved(tmp_path / 'a.csv', 't,volts,amps',
                                                  np.vstack([flight, later]))))


def test_ardupilots_log_gives_its_first_battery(flight, tmp_path, capsys):
    need('pymavlink')
    rows = np.column_stack([np.arange(2 * len(flight)) % 2, np.repeat(flight[:, 1:], 2, axis=0)])
    rows[1::2, 1:] /= 2
    (tmp_path / 'a.bin').write_bytes(dataflash(
        {'BAT': ('Inst,Volt,Curr', 'Bff', np.repeat(flight[:, 0], 2), rows)}, {}))
    assert_is_true(fitted(capsys, tmp_path, tmp_path / 'a.bin'))


def test_betaflights_log_gives_it_too(flight, tmp_path, capsys):
    rows = np.repeat(flight, 8, axis=0)
    (tmp_path / 'a.bbl').write_bytes(blackbox({'time': 62_500 * np.arange(len(rows))}, {},
                                              rows[:, 1:]))
    assert_is_true(fitted(capsys, tmp_path, tmp_path / 'a.bbl'))


def test_a_scenarios_bag_is_read(tmp_path, capsys):
    need('rosbags')
    (tmp_path / 'small.urdf').write_text(quad(TRUE.replace('0.5', '0.05')).urdf)
    path = scenario_file(tmp_path, 'vehicle: small.urdf\nduration: 20\ndt: 0.004\n'
                         'controller: position\nevents: [{when: time > 2, set: '
                         '{setpoint.position.z: 5}}]\noutput: {rate: 10}\n')
    assert main(['run', str(path), '--output', str(tmp_path / 'out'), '--bag']) == 0
    assert 'cells="4"' in fitted(capsys, tmp_path, tmp_path / 'out' / 'bag')


def test_it_says_when_the_capacity_was_not_seen(flight, tmp_path):
    path = saved(tmp_path / 'a.csv', 't,volts,amps', flight[:len(flight) // 3])
    assert 'give --capacity' in drone_sim('fit', 'battery', path, cwd=tmp_path).stderr


@pytest.mark.parametrize(('header', 'factors', 'options', 'said'), [
    ('t,volts,power', 1, [], '--column current=NAME'),
    ('t,volts,amps', (1, 1000, 1), [], '--unit voltage'),
    ('t,volts,amps', (1, 1, 0), [], 'with a current sensor'),
    ('t,volts,amps', 1, ['--cells', '6'], 'check --cells'),
    ('t,volts,amps', 1, ['--capacity', '0.1'], 'were drawn')])
def test_a_log_that_cannot_be_fitted_is_refused(flight, tmp_path, capsys, header, factors, options,
                                                said):
    path = saved(tmp_path / 'a.csv', header, flight * factors)
    assert main(['fit', 'battery', str(path), *options, '--plot', str(tmp_path / 'a.png')]) != 0
    assert said in capsys.readouterr().err


def test_a_sensor_that_reads_high_and_a_spike_add_no_cell(flight, tmp_path, capsys):
    rows = flight * (1, 1.03, 1)
    rows[40, 1] = 65.535
    assert 'cells="4"' in fitted(capsys, tmp_path, saved(tmp_path / 'a.csv', 't,volts,amps', rows))


def test_a_pack_that_is_swapped_while_time_runs_on_is_warned_of(flight, tmp_path):
    rows = np.vstack([flight, np.add(flight, (flight[-1, 0] + 1, 0, 0))])
    path = saved(tmp_path / 'a.csv', 't,volts,amps', rows)
    assert 'was swapped' in drone_sim('fit', 'battery', path, cwd=tmp_path).stderr
