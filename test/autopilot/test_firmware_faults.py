"""What real firmwares do at their start, and what they are not set up for."""

import contextlib
import fcntl
import math
import select
import shutil
import socket
import struct
import subprocess
import sys
import threading
import time

import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError
from drone_sim.autopilot.betaflight import link as betaflight
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.px4 import link as px4
from drone_sim.errors import BusyPortError, FirmwareError
from support import quad
from support.links import Rig, ardupilot, servos
from support.parts import joint, rotor, with_servos


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


def script(folder, text):
    (path := folder / 'firmware').write_text(f'#!/bin/sh\n{text}\n')
    path.chmod(0o755)
    return path


def test_servos_stay_where_they_are_while_ardupilot_boots(rig):
    rig.open('ardupilot', with_servos())
    peer = ardupilot(rig)
    for count, (pulse, angles) in enumerate([(1000, (0, 0)), (0, (0, 0)), (1000, (-2, -2))]):
        peer.send(servos(count, [1000] * 4 + [pulse] * 2))
        rig.step(1)
        assert_allclose(rig.handle.field('servo.angle'), angles, atol=1e-9)


def test_ardupilot_is_wiped_by_the_flag_that_it_drops_at_a_reboot(rig, tmp_path):
    rig.open('ardupilot')
    (words,) = rig.link.commands(tmp_path)
    assert '-w' in words and '--wipe' not in words


def test_a_px4_in_another_network_namespace_keeps_its_instance(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(px4, '_LOCK_FILE', str(lock := tmp_path / 'lock'))
    program = script(tmp_path, 'exec sleep 600')
    holding = 'import fcntl, sys; fcntl.lockf(f := open(sys.argv[1], "w"), 2); print(); input()'
    with subprocess.Popen([sys.executable, '-uc', holding, lock], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as other:
        other.stdout.readline()
        with pytest.raises(BusyPortError, match='lock belongs to another PX4'):
            rig.open('px4', program=program)
    rig.open('px4', program=program)
    with lock.open('w') as file:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # as the PX4 that we start does
        with pytest.raises(BlockingIOError):  # as another simulator does, before its PX4 runs
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize('has_flown', [False, True])
def test_a_temporary_folder_stays_if_it_has_a_flight_log(rig, has_flown):
    rig.open('ardupilot')
    folder = rig.link.folder
    assert f'logs are kept in {folder}' in rig.link.instructions()
    if has_flown:
        (folder / 'logs').mkdir()
        (folder / 'logs' / '1.BIN').touch()
    rig.link.close()
    assert folder.exists() == has_flown
    shutil.rmtree(folder, ignore_errors=True)


@pytest.mark.parametrize('capacity', [0, 2])
def test_a_battery_that_comes_after_the_start_is_warned_of(rig, caplog, capacity):
    rig.open('ardupilot')
    rig.handle.update({'battery.voltage_full': 12.6, 'battery.voltage_empty': 10,
                       'battery.capacity_ah': capacity})
    ardupilot(rig).send(servos(0))
    rig.step(1)
    assert ('its battery failsafes never act' in caplog.text) == bool(capacity)


def test_a_betaflight_that_takes_no_configuration_is_refused(rig, tmp_path):
    with pytest.raises(InputError, match='too old to take its configuration'):
        rig.open('betaflight', program=script(tmp_path, 'echo "[system]Init..."'))


@pytest.mark.parametrize(('refusal', 'is_fatal'), [
    ('set: INVALID NAME: msp_uart_2 = UART2', False), ('serial: READ ONLY, ASSIGN PORTS', False),
    ('set: INVALID NAME: thr_hover = 40', True)])
def test_betaflight_may_refuse_only_the_line_for_another_version(
        rig, tmp_path, monkeypatch, refusal, is_fatal):
    monkeypatch.setattr(betaflight, '_MSP_PORTS', ())  # This one has none.
    rig.open('betaflight', program=script(tmp_path, f'echo "###ERROR IN {refusal}###"; sleep 600'))
    while not rig.link.program.console_lines():
        time.sleep(0.01)
    rig.socket(socket.SOCK_DGRAM).sendto(struct.pack('<4f', 0, 0, 0, 0), (rig.host, 9002))
    with pytest.raises(FirmwareError, match='thr_hover') if is_fatal else contextlib.nullcontext():
        assert rig.step(2) == 2


def test_states_do_not_pile_up_for_a_betaflight_that_is_held_up(rig, monkeypatch):
    """It would read them in a burst, and set its clock by their pace."""
    monkeypatch.setattr(betaflight, '_RESEND_AFTER_S', 60)
    rig.open('betaflight')
    states = rig.socket(port=9003)
    states.sendto(bytes(16), (rig.host, 9002))
    assert sum(rig.step(2) for _ in range(4)) == 2
    states.recv(2048)
    assert not select.select([states], [], [], 0)[0]

    monkeypatch.setattr(betaflight, '_RESEND_AFTER_S', 0)  # It may have been started again.
    assert rig.step(2) == 0
    assert len(states.recv(2048)) == 18 * 8


@pytest.mark.parametrize('lost', [None, 5761, 5762])
def test_a_betaflight_that_has_lost_a_port_is_started_again(rig, tmp_path, monkeypatch, lost):
    def hang_up(server):
        server.accept()[0].close()

    if lost:
        monkeypatch.setattr(betaflight, '_LONGEST_ACCEPT_S', 0.1)
    rig.open('betaflight', program=script(tmp_path, 'exec sleep 600'))
    first = rig.link.program
    for port in (5761, 5762):
        server = rig.socket(socket.SOCK_STREAM, port)
        server.listen()
        if port < (lost or math.inf):
            threading.Thread(target=hang_up, args=(server,)).start()
    rig.socket().sendto(bytes(16), (rig.host, 9002))
    assert rig.step(2) == (0 if lost else 2)
    assert (rig.link.program is first) == (not lost)


def test_a_betaflight_that_crashes_at_its_start_is_started_again(rig, tmp_path):
    rig.open('betaflight', program=script(tmp_path, 'ulimit -c 0; kill -SEGV $$'))
    with pytest.raises(FirmwareError, match='killed by signal 11'):
        while True:
            while not rig.link.program.has_crashed:
                time.sleep(0.01)
            rig.step(2)
    assert any('crashed as it started' in news.text for news in rig.news)


def test_rotors_that_state_one_channel_share_it():
    twins = ''.join(rotor('body', f'0 {y} 0', 'channel="7"').replace('ccw', spin)
                    for y, spin in ((0.1, 'cw'), (-0.1, 'ccw')))
    assert FIRMWARES.load('px4').airframe_of(quad(twins)).wiring.rotors == (0, 1, 2, 3, 6, 6)


@pytest.mark.parametrize('firmware', FIRMWARES.names)
def test_a_tilt_rotor_is_not_taken_for_a_multirotor(firmware):
    wing = '<wing link="body" span="2" chord="0.25"/><servo joint="nacelle"/>'
    vehicle = quad(wing + rotor('nacelle'), rest=joint('nacelle', limit='lower="0" upper="1.57"'))
    with pytest.raises(InputError, match='it flies on wings' if firmware == 'betaflight'
                       else 'no surface controls its roll'):
        FIRMWARES.load(firmware).prepare(vehicle)
