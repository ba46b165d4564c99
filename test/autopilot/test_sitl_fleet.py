"""drone-sim sitl with a world and a fleet."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.cli.main import main
from support import need_firmware
from support.autopilots import assert_ends, own_instance, toy_program

FLEET = """vehicles:
  - {name: low, vehicle: f450}
  - {name: high, vehicle: f450, initial_position: [4, 3, 0]}"""
WORLD = """<sdf version="1.9"><world name="site">
  <spherical_coordinates><latitude_deg>-35.25</latitude_deg><longitude_deg>149.5</longitude_deg>
    <elevation>584</elevation></spherical_coordinates>
  <model name="pad"><static>true</static><pose>4 3 1 0 0 0</pose><link name="top">
    <collision name="top"><geometry><box><size>3 3 2</size></box></geometry></collision>
  </link></model></world></sdf>"""
WITHOUT_ROS = ("import sys; sys.modules['rclpy'] = None; from drone_sim.cli.main import main; "
               'sys.exit(main())')


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path('fleet.yaml').write_text(FLEET)
    Path('site.sdf').write_text(WORLD)


@contextlib.contextmanager
def flying(firmware, *words):
    with subprocess.Popen(
            [sys.executable, '-c', WITHOUT_ROS, 'sitl', firmware, '--fleet', 'fleet.yaml',
             '--world', 'site.sdf', '--folder', 'work', '--instance', str(own_instance()), *words],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def read_until(process, *texts):
    """Return what it printed until all of them had come."""
    printed = ''
    for line in process.stdout:
        printed += line
        if all(text in printed for text in texts):
            return printed
    raise AssertionError(printed)


def process_id(name):
    return int(Path('work', name, 'logs', '1.BIN').read_text())


def parameters(path):
    return {name: float(value) for name, value in map(
        str.split, Path(path).read_text().splitlines())}


def test_each_vehicle_has_its_own_firmware_and_its_place_in_the_world(tmp_path):
    with flying('ardupilot', '--program', toy_program(tmp_path)) as process:
        read_until(process, 'low: ready to arm', 'high: ready to arm', 'low 0.0 m', '| high 2.0 m')
        commands = [Path(f'/proc/{process_id(name)}/cmdline').read_text().split('\0')
                    for name in ('low', 'high')]
    assert [int(words[words.index('--sysid') + 1]) - own_instance() for words in commands] == [
        1, 2]
    assert process.returncode == 0
    assert_ends(process_id('low'))
    assert_ends(process_id('high'))


def test_a_firmware_that_ends_is_named_by_its_vehicle(tmp_path):
    with flying('ardupilot', '--program', toy_program(tmp_path)) as process:
        read_until(process, 'high: ready to arm')
        os.kill(process_id('high'), signal.SIGKILL)
        read_until(process, 'high: ArduPilot was killed by signal 9')
        assert process.wait() == 2
    assert_ends(process_id('low'))


def test_the_worlds_site_is_home():
    assert not main(['sitl', 'ardupilot', '--world', 'site.sdf', '--parameters', 'a.parm'])
    written = parameters('a.parm')
    assert [written[f'SIM_OPOS_{name}'] for name in ('LAT', 'LNG', 'ALT')] == [-35.25, 149.5, 584]


def test_a_property_with_a_vehicles_name_is_for_that_one_alone():
    assert not main(['sitl', 'ardupilot', '--fleet', 'fleet.yaml', '--parameters', 'a.parm',
                     '--set', 'high.atmosphere.elevation=70', '--set', 'atmosphere.elevation=9'])
    assert [parameters(f'a_{name}.parm')['SIM_OPOS_ALT'] for name in ('low', 'high')] == [9, 70]


def test_a_fleet_is_not_given_one_system_id(capsys):
    assert not main(['sitl', 'ardupilot', '--fleet', 'fleet.yaml', '--parameters', 'a.parm',
                     '--param', 'SYSID_THISMAV=7'])
    assert 'SYSID_THISMAV' not in parameters('a_high.parm')
    assert 'SYSID_THISMAV is left out' in capsys.readouterr().err


def test_a_shared_start_is_warned_of(capsys):
    Path('fleet.yaml').write_text(FLEET.replace('[4, 3, 0]', '[0, 0, 0]'))
    assert not main(['sitl', 'px4', '--fleet', 'fleet.yaml', '--parameters', 'a.params'])
    assert 'low and high start at the same place' in capsys.readouterr().err


@pytest.mark.parametrize(('words', 'fleet', 'said'), [
    ('betaflight', FLEET, 'it lists 2 vehicles, and Betaflight has ports for 1'),
    ('px4 x500', FLEET, 'x500 has no effect beside --fleet'),
    ('px4', 'vehicles: []', 'it lists no vehicles'),
    ('px4 --set high.mas=1', FLEET, 'high: There is no property "mas"'),
    ('ardupilot --program true', FLEET.replace('f450,', 'aeroplane,'), 'needs two builds')])
def test_what_cannot_be_flown_is_refused(capsys, words, fleet, said):
    Path('fleet.yaml').write_text(fleet)
    assert main(['sitl', *words.split(), '--fleet', 'fleet.yaml']) == 2
    assert said in capsys.readouterr().err


@pytest.mark.parametrize('firmware', ['ardupilot', 'px4'])
def test_real_firmwares_tell_a_ground_station_their_own_ids_and_places(firmware):
    need_firmware(firmware)
    latitudes = {}
    with socket.socket(type=socket.SOCK_DGRAM) as station:
        try:
            station.bind(('127.0.0.1', 14550))
        except OSError:
            pytest.skip("another program has the ground station's port")
        station.settimeout(30)
        protocol = mavlink.MAVLink(None, 255, 190)
        protocol.robust_parsing = True
        asking = protocol.request_data_stream_encode(0, 0, mavlink.MAV_DATA_STREAM_POSITION, 2, 1)
        with flying(firmware) as process:
            read_until(process, 'low: ready to arm', 'high: ready to arm')
            end = time.monotonic() + 30
            while len(latitudes) < 2 and time.monotonic() < end:
                data, sender = station.recvfrom(65536)
                station.sendto(asking.pack(protocol), sender)
                for message in protocol.parse_buffer(data) or ():
                    if message.get_type() == 'GLOBAL_POSITION_INT' and message.lat:
                        latitudes[message.get_srcSystem() - own_instance()] = message.lat / 1e7
    assert latitudes == pytest.approx({1: -35.25, 2: -35.25 + 3 / 111e3}, abs=1 / 111e3)
