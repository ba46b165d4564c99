"""Firmwares and log formats from other packages. The sound one is that which the manual shows."""

import json
import os
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError, load_vehicle
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.cli.main import main
from drone_sim.logs.formats import LOG_FORMATS, logs_at, read_log
from drone_sim.logs.units import Hints
from drone_sim.plugins import Plugins
from drone_sim.scenario import load_scenario, run_scenario
from support import KF, ROOT, need, quad, quad_text, run_python, scenario_file
from support.autopilots import own_instance, toy_program
from support.flights import HEADER, TRUTH, as_ned, write_csv

CLIMB = """
vehicle: f450
duration: 0.5
autopilot: {firmware: tiny}
initial: {position: [0, 0, 50]}
events: [{when: time >= 0, set: {rc.arm: 1, rc.throttle: 0.6}}]
expect:
  - at_end: autopilot.armed and abs(specific_force.z / gravity - 1.2**2) < 0.1
"""
A_FORMAT = 'from drone_sim.logs.extend import LogFormat\nX = LogFormat(print, {})'


@pytest.fixture
def look_in(monkeypatch):
    """Put a folder on the path of this process and its children, and search afresh."""
    def forget():
        for plugins in (FIRMWARES, LOG_FORMATS):
            vars(plugins).pop('_entry_points', None)
            vars(plugins).pop('usable', None)

    def add(site):
        monkeypatch.syspath_prepend(site)
        monkeypatch.setenv('PYTHONPATH', str(site), prepend=os.pathsep)
        forget()

    yield add
    forget()


@pytest.fixture(scope='module')
def site_with_tiny(tmp_path_factory):
    need('wheel')
    source, prefix = tmp_path_factory.mktemp('tiny_sim'), tmp_path_factory.mktemp('prefix')
    page = (ROOT / 'docs' / 'plugins.md').read_text('utf-8')
    for name, code in re.findall(r'```py\n# (\S+)\n(.*?)```', page, re.S):
        (source / name).write_text(code)
    result = run_python('-m', 'pip', 'install', source, '--prefix', prefix, '--no-deps',
                        '--no-index', '--no-build-isolation', '--disable-pip-version-check')
    assert result.returncode == 0, result.stderr
    return next(prefix.glob('lib*/python*/*-packages'))


@pytest.fixture
def tiny(site_with_tiny, look_in, tmp_path, monkeypatch):
    look_in(site_with_tiny)
    monkeypatch.setenv('DRONE_SIM_TINY', str(toy_program(tmp_path, 'tiny_firmware.py')))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def offer(look_in, tmp_path):
    """Install a package whose X is offered under this name, in both groups."""
    def install(name, code):
        (record := tmp_path / 'site' / 'odd_package-1.dist-info').mkdir(parents=True)
        (record / 'METADATA').write_text('Name: odd_package\nVersion: 1\n')
        (record / 'entry_points.txt').write_text(
            f'[drone_sim.firmwares]\n{name} = odd:X\n[drone_sim.log_formats]\n{name} = odd:X\n')
        (record.parent / 'odd.py').write_text(code)
        look_in(record.parent)

    yield install
    sys.modules.pop('odd', None)


def write_tiny_log(path, rows):
    np.savetxt(path, as_ned(rows)[:, np.r_[0:4, 7:11, 14:18]], header='TINY LOG 1', comments='')
    return path


def test_an_added_firmware_flies_a_scenario(tiny, tmp_path):
    result = run_scenario(load_scenario(scenario_file(tmp_path, CLIMB)))
    assert result.passed, result
    assert [mark.message for mark in result.firmware] == ['DIRECT', 'ready to arm', 'armed']


def test_sitl_starts_an_added_firmware_with_its_parameters(tiny, tmp_path):
    with subprocess.Popen([sys.executable, '-m', 'drone_sim', 'sitl', 'tiny', 'f450', '--folder',
                           'work', '--param', 'hover=0.25', '--instance', str(own_instance())],
                          stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any('mode DIRECT' in line for line in process.stdout)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert json.loads((tmp_path / 'work' / 'tiny.json').read_text()) == {'HOVER': '0.25'}


def test_an_added_firmware_flies_on_the_node(tiny, request):
    need('rclpy')
    probe = request.getfixturevalue('probe')
    states = probe.simulate({'autopilot': 'tiny', 'autopilot_instance': own_instance(),
                             'rc.arm': 1.0, 'rc.throttle': 0.8})
    probe.until(lambda: states[-1].pose.pose.position.z > 1)
    assert 'mode DIRECT' in probe.log


@pytest.mark.parametrize('name', ['a.tiny', 'a.csv', 'LOG00001'])
def test_an_added_format_is_recognised_whatever_the_files_name(tiny, flight, tmp_path, name):
    (folder := tmp_path / 'card').mkdir()
    (log,) = logs_at(write_tiny_log(folder / name, flight[0]).parent)
    recording = read_log(log, quad(), Hints())
    assert_allclose(recording.position.values, flight[0][:, 1:4], atol=1e-12)


def test_an_added_format_is_fitted_replayed_and_reported(tiny, flight, tmp_path, capsys):
    write_tiny_log(tmp_path / 'a.tiny', flight[0][:800])
    (tmp_path / 'guess.urdf').write_text(quad_text(**TRUTH).replace(f'"{KF}"', f'"{0.8 * KF}"'))
    assert main(['fit', 'flight', 'guess.urdf', 'a.tiny', '--free', 'kf',
                 '--output', 'fitted.urdf']) == 0
    assert load_vehicle('fitted.urdf').rotors[0].kf_per_rpm2 == pytest.approx(KF, rel=0.01)
    capsys.readouterr()
    assert main(['replay', 'fitted.urdf', 'a.tiny']) == 0
    assert 'better than holding the state constant' in capsys.readouterr().out
    assert main(['report', 'a.tiny', '--vehicle', 'fitted.urdf']) == 0
    assert '7.99 s of a.tiny' in (tmp_path / 'a.html').read_text('utf-8')


@pytest.mark.parametrize(('name', 'code', 'problem'), [
    ('odd', 'import a_library_that_is_missing', 'does not load .*a_library_that_is_missing'),
    ('odd', 'raise SystemExit(3)', 'does not load'),
    ('odd', '', "does not load .*no attribute 'X'"),
    ('odd', 'X = 5', 'names odd:X, which is not a'),
    ('odd', 'from drone_sim.autopilot.extend import Link as X', 'names odd:X, which is not a'),
    ('odd', A_FORMAT.format('b"("'), 'does not load'),
    ('odd', A_FORMAT.format('"text"'), 'does not load'),
    ('odd', A_FORMAT.format('suffixes=".log"'), 'does not load.*write them as'),
    ('px4', 'X = 5', 'is offered more than once')])
def test_a_broken_plugin_is_named_and_stops_no_other(
        offer, flight, tmp_path, caplog, name, code, problem):
    offer(name, code)
    with pytest.raises(InputError, match=f'autopilot "{name}", from .*odd_package, {problem}'):
        FIRMWARES.load(name)
    assert FIRMWARES.load('betaflight').NAME == 'Betaflight'
    log = write_csv(tmp_path / 'a.csv', HEADER, flight[0])
    assert len(read_log(log, quad(), Hints()).position.times) == len(flight[0])
    (warning,) = caplog.messages
    assert re.search(f'log format "{name}", from .*odd_package, {problem}', warning)


def test_a_file_that_fits_two_formats_gets_a_warning(offer, flight, tmp_path, caplog):
    offer('odd', A_FORMAT.format('suffixes=(".csv",)'))
    read_log(write_csv(tmp_path / 'a.csv', HEADER, flight[0]), quad(), Hints())
    assert 'read as the log format "csv", but also fits odd' in caplog.text


def test_a_scenario_cannot_name_code_as_its_firmware(tmp_path):
    text = CLIMB.replace('tiny', '"drone_sim.autopilot.px4.link:Px4Link"')
    with pytest.raises(InputError, match=r'firmware is .*Choose from: ardupilot, betaflight'):
        load_scenario(scenario_file(tmp_path, text))


def test_an_installation_from_before_a_group_existed_is_told_what_to_do():
    with pytest.raises(InputError, match='install it again'):
        Plugins('drone_sim.unheard_of', 'thing', 'a function', callable).load('a')
