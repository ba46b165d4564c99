"""The three protocols, over real sockets. The other end is written here, or is pymavlink."""

import json
import math
import socket
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import InputError, load_vehicle
from drone_sim.autopilot import link as link_module
from drone_sim.autopilot.ardupilot import link as ardupilot_module
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.options import Options
from drone_sim.autopilot.px4 import link as px4_module
from support import G, quad
from support.links import Px4, Rig, ardupilot, servos
from support.parts import joint, with_servos

# A pilot's words: heading 30°, nose up by 10°, right wing down by 20°.
NED_FROM_FRD = Rotation.from_euler('ZYX', [30, 10, 20], degrees=True)
ENU_FROM_FLU = Rotation.from_euler('ZYX', [60, -10, 20], degrees=True)
# 3 m east, 4 north and 50 up; climbing to the north-west; rolling right, nosing up, yawing left.
MOVING = {'position': (3, 4, 50), 'orientation': ENU_FROM_FLU.as_quat(), 'velocity': (-1, 2, 3),
          'angular_velocity': (0.01, -0.02, 0.03)}


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


def assert_same_attitude(w_first, rotation, tolerance=2e-4):
    assert (Rotation.from_quat(np.roll(w_first, -1)) * rotation.inv()).magnitude() < tolerance


@pytest.mark.parametrize('packet', [{}, {'magic': 29569, 'channels': 32}])
def test_ardupilot_gets_the_state_in_its_frames_and_drives_the_rotors(rig, packet):
    rig.open('ardupilot', **MOVING)
    peer = ardupilot(rig)
    peer.send(servos(0, [1500] * 4, **packet))
    assert rig.step(5) == 1
    line = peer.recv(2048)
    state = json.loads(line)
    assert line.endswith(b'}\n') and b' ' not in line
    assert state['timestamp'] == pytest.approx(10.001)
    assert_allclose(state['position'], [4, 3, -50], atol=0.01)
    assert_allclose(state['velocity'], [2, -1, -3], atol=0.01)
    assert_same_attitude(state['quaternion'], NED_FROM_FRD)
    assert_allclose(state['imu']['gyro'], [0.01, 0.02, -0.03], atol=1e-5)
    assert_allclose(state['imu']['accel_body'], [0, 0, -4 * 1e-7 * 4000**2], atol=1e-3)

    rig.handle.update({'esc.expo': 0, 'esc.pwm_max': 1900})
    peer.send(servos(1, [0, 1000, 1225, 2100], **packet))
    rig.step(1)
    assert rig.commands == [0, 0, 4000, 8000]


def test_an_imu_that_is_mounted_askew_is_turned_back(rig):
    rig.open('ardupilot', imu='rpy="3.14159265 0 1"', **MOVING)
    (peer := ardupilot(rig)).send(servos(0))
    rig.step(1)
    assert_allclose(json.loads(peer.recv(2048))['imu']['gyro'], [0.01, 0.02, -0.03], atol=1e-5)


def test_short_foreign_and_repeated_packets_take_no_step(rig, caplog, monkeypatch):
    monkeypatch.setattr(ardupilot_module, '_STALL_S', 60)  # however busy the machine is
    rig.open('ardupilot', **MOVING)
    peer, second = ardupilot(rig), ardupilot(rig)
    peer.send(servos(7))
    assert rig.step(1) == 1
    answer = peer.recv(2048)
    for sender, packet in ((second, servos(0)), (peer, servos(6)), (second, servos(900)),
                           (peer, servos(6)), (peer, b''), (peer, servos(8)[:-1]),
                           (peer, servos(8, magic=1)), (second, b'x' * 5000), (peer, servos(7))):
        sender.send(packet)
        assert rig.step(1) == 0
    assert peer.recv(2048) == answer
    assert caplog.text.count('not from ArduPilot') == caplog.text.count('A second ArduPilot') == 1
    peer.send(servos(8))
    assert rig.step(1) == 1 and json.loads(peer.recv(2048))['timestamp'] == pytest.approx(10.002)


def test_ardupilot_may_fall_silent_and_start_again(rig, caplog, monkeypatch):
    monkeypatch.setattr(link_module, '_SILENT_S', 0.01)
    rig.open('ardupilot', **MOVING)
    assert [rig.step(1), rig.step(1)] == [0, 0] and caplog.text == ''
    first = ardupilot(rig)
    for count in range(3):
        first.send(servos(count))
        rig.step(1)
    assert [rig.step(1), rig.step(1)] == [0, 0] and 'ArduPilot has been silent' in caplog.text
    (again := ardupilot(rig)).send(servos(0))
    assert any(rig.step(1) for _ in range(20)) and 'restarted' in rig.news[-1].text
    state = json.loads(again.recv(2048))
    assert state['timestamp'] == pytest.approx(10.001) and abs(state['position'][2]) < 0.1


def test_px4_gets_its_sensors_in_its_frames_and_units(rig):
    rig.open('px4', **MOVING)
    peer = Px4(rig)
    for _ in range(4):  # It has yet to answer, and needs these to start.
        peer.exchange()
    sensor = peer.exchange([0.5] * 4)
    assert (sensor.time_usec, sensor.fields_updated) == (20_000, 0x1BFF)
    assert_allclose([sensor.xacc, sensor.yacc, sensor.zacc], [0, 0, -6.4], atol=1e-3)
    assert_allclose([sensor.xgyro, sensor.ygyro, sensor.zgyro], [0.01, 0.02, -0.03], atol=1e-4)
    assert_allclose(NED_FROM_FRD.apply([sensor.xmag, sensor.ymag, sensor.zmag]), [0.2, 0.01, 0.4],
                    atol=1e-3)
    assert sensor.abs_pressure == pytest.approx(1013.25 - 6.0, abs=0.02)
    fix, truth = peer.got['HIL_GPS'], peer.got['HIL_STATE_QUATERNION']
    for place in (fix, truth):  # At 50° north, a degree is 111,229 m by 71,696 m.
        assert_allclose([(place.lat / 1e7 - 50) * 111_229, (place.lon / 1e7 - 10) * 71_696,
                         place.alt / 1e3], [4.04, 2.98, 50.06], atol=0.015)
    assert_allclose([fix.vn, fix.ve, fix.vd], [200, -100, -283], atol=2)
    assert fix.fix_type == 3 and fix.cog / 100 == pytest.approx(333.4, abs=0.5)
    assert_same_attitude(truth.attitude_quaternion, NED_FROM_FRD, 1e-3)

    rig.handle.update({'gnss.failed': 1, 'barometer.failed': 1, 'imu.accel_jump.z': 30 * G})
    sensor = peer.exchange([0.25, math.nan, -1, 3])
    assert rig.commands == [2000, 0, 0, 8000]
    assert (peer.got['HIL_GPS'].fix_type, sensor.fields_updated) == (0, 0x1FF)
    assert -16 * G < sensor.zacc < -15.9 * G  # Beyond that, PX4 would see the other sign.


def test_px4_is_waited_for_and_may_send_anything_or_start_again(rig, caplog):
    rig.open('px4', **MOVING)
    assert rig.step(4) == 0
    peer = Px4(rig)
    peer.exchange()
    for _ in range(760):  # past its boot, in which answers may stay away
        sensor = peer.exchange([0.6] * 4)
    for send in (lambda: None, lambda: peer.controls(sensor.time_usec - 4000),
                 lambda: peer.write(b'GET / HTTP/1.1\r\n'),
                 lambda: peer.mav.heartbeat_send(2, 12, 0, 0, 0)):
        send()
        assert rig.step(4) == 0
    assert 'not all MAVLink' in caplog.text
    assert peer.exchange([0.6] * 4).time_usec == sensor.time_usec + 4000
    peer.socket.close()
    assert rig.step(4) == 0 and rig.commands == [0] * 4 and 'has gone' in rig.news[-1].text
    assert Px4(rig).exchange().time_usec == 4000 and rig.handle['position.z'] < 0.1


def test_a_second_px4_does_not_take_over(rig):
    rig.open('px4', **MOVING)
    first, _ = Px4(rig), Px4(rig)
    assert [first.exchange().time_usec for _ in range(3)] == [4000, 8000, 12000]


def test_a_client_that_never_answers_gives_way_to_px4(rig, caplog, monkeypatch):
    monkeypatch.setattr(px4_module, '_FIRST_ANSWER_S', 0.01)
    rig.open('px4')
    _, real = Px4(rig), Px4(rig)
    assert rig.step(12) == 12 and caplog.text == ''
    assert real.exchange().time_usec == 4000 and 'does not answer as PX4 does' in caplog.text


def test_the_built_in_controller_does_not_take_over(rig, caplog):
    rig.open('ardupilot')
    rig.handle.update({'control.mode': 1, 'setpoint.position.z': 3})
    ardupilot(rig).send(servos(0))
    assert rig.step(1) == 1 and rig.commands == [0] * 4 and 'goes back to 0' in caplog.text


def test_betaflight_gets_state_and_sticks_and_drives_the_rotors(rig):
    rig.open('betaflight', **MOVING)
    states, sticks, msp = rig.socket(port=9003), rig.socket(port=9004), rig.socket(
        socket.SOCK_STREAM, 5762)
    msp.listen()
    rig.handle['barometer.jump'] = -120
    assert rig.step(2) == 0  # It only answers.
    first_place = np.array(struct.unpack('<18d', states.recv(2048))[14:16])

    def exchange(count, motors=(0.5,) * 4):
        for _ in range(count):
            states.sendto(struct.pack('<4f', *motors), (rig.host, 9002))
            assert rig.step(2) == 2
            state = struct.unpack('<18d', states.recv(2048))
        return state

    rig.handle.update({'rc.roll': 0.5, 'rc.pitch': -1, 'rc.throttle': 0.25, 'rc.arm': 1})
    state = exchange(5)
    assert state[0] == pytest.approx(0.019 + 0.01)
    assert_allclose(state[1:7], [0.01, 0.02, 0.03, 0, 0, -6.4], atol=1e-3)
    # As it takes them: mirrored about the first place, and with the height from the barometer.
    assert_allclose((2 * first_place - state[14:16] - (10, 50)) * (71_696, 111_229), [3, 4],
                    atol=0.03)
    assert state[16] == pytest.approx(60, abs=0.15)
    assert struct.unpack('<d16H', sticks.recv(2048))[1:7] == (1750, 1000, 1250, 1500, 2000, 2000)
    states.sendto(b'short', (rig.host, 9002))
    assert rig.step(2) == 0

    exchange(15, (0, 0.25, 0.75, 1))
    assert rig.commands == [0, 2000, 6000, 8000]
    station = rig.enter_context(msp.accept()[0])
    assert station.recv(6) == b'$M<\x00ee'

    def answer(kind, content):
        body = bytes([len(content), kind]) + content
        station.sendall(b'noise$M>' + body + bytes([np.bitwise_xor.reduce(list(body))]))

    answer(101, bytes(6) + b'\2' + bytes(9) + struct.pack('<BI', 30, 1 << 7))
    answer(108, struct.pack('<3h', 200, -100, 30))
    exchange(20)
    assert str(rig.link.status) == 'ANGLE, will not arm: THROTTLE: lower the throttle'
    assert_allclose(rig.handle.field('estimate_attitude'), np.radians([20, -10, 60 - 30]))


@pytest.mark.parametrize(('answers', 'restarts'), [(False, 4), (True, 0)])
def test_a_betaflight_that_never_answered_is_started_again_a_few_times(
        rig, answers, restarts, tmp_path, monkeypatch):
    monkeypatch.setattr('drone_sim.autopilot.betaflight.link._LONGEST_START_S', 0.05)
    monkeypatch.setattr('drone_sim.autopilot.betaflight.link._MSP_PORTS', ())  # This one has none.
    (program := tmp_path / 'mute').write_text('#!/bin/sh\nexec sleep 600\n')
    program.chmod(0o755)
    rig.open('betaflight', program=program)
    first = rig.link.program
    if answers:
        rig.socket().sendto(bytes(16), (rig.host, 9002))
    assert sum(rig.step(2) for _ in range(40)) == 2 * answers
    assert sum('hung as it started' in each.text for each in rig.news) == restarts
    assert (rig.link.program is first) == answers


@pytest.mark.parametrize('firmware', FIRMWARES.names)
def test_a_busy_port_a_wrong_address_and_a_wrong_instance_are_named(rig, firmware):
    rig.open(firmware)
    for options, message in (
            (Options(rig.instance, rig.host), r'port \d+ is in use'),
            (Options(rig.instance, '::1'), 'Give an IPv4 address of this machine'),
            (Options(64), 'has ports for')):
        with pytest.raises(InputError, match=message):
            FIRMWARES.load(firmware)(rig.handle, options, print)


def test_it_listens_on_loopback_alone_unless_told(rig):
    rig.open('ardupilot')
    port = 9002 + 10 * (rig.instance + 1)
    rig.callback(FIRMWARES.load('ardupilot')(rig.handle, Options(rig.instance + 1), print).close)
    bound = [line.split()[1] for line in Path('/proc/net/udp').read_text().splitlines()]
    assert [each for each in bound if each.endswith(f':{port:04X}')] == [f'0100007F:{port:04X}']


def test_ardupilots_pulses_move_servos_and_no_pulse_leaves_them(rig):
    rig.open('ardupilot', with_servos('channel="2" pwm_table="1100 0.5 1900 -0.5"'))
    peer = ardupilot(rig)
    for count, (pulses, angles) in enumerate([((1300, 1250), (0.25, -1)), ((0, 1750), (0.25, 0.5)),
                                              ((2500, 1500), (-0.5, 0))]):
        peer.send(servos(count, [1000, pulses[0], 1500, 2000, 1000, pulses[1]]))
        rig.step(1)
        assert_allclose(rig.handle.field('servo.angle'), angles)
    assert rig.commands == [0, 4000, 8000, 0]


def test_px4s_servos_follow_its_motors(rig):
    rig.open('px4', with_servos())
    peer = Px4(rig)
    peer.exchange()
    peer.mav.hil_actuator_controls_send(peer.got['HIL_SENSOR'].time_usec,
                                        [*[0.5] * 4, -0.5, 1, *[0] * 10], 128, 1)
    peer.exchange()
    assert_allclose(rig.handle.field('servo.angle'), [-1, 1])


def test_a_flap_stays_in_until_px4_commands_it(rig):
    rig.open('px4', quad('<servo joint="flap"/>', rest=joint('flap', limit='lower="0" upper="1"')))
    peer = Px4(rig)
    peer.exchange()
    for control, angle in ((0, 0), (1, 1), (0, 0.5)):
        peer.exchange([0, 0, 0, 0, control])
        assert rig.handle.field('servo.angle') == [angle]


def test_arduplane_gets_the_airspeed(rig):
    rig.open('ardupilot', load_vehicle('aeroplane'), position=(0, 0, 50), velocity=(12, 0, 0),
             properties={'wind.x': -3})
    (peer := ardupilot(rig)).send(servos(0))
    rig.step(1)
    assert json.loads(peer.recv(2048))['airspeed'] == pytest.approx(15, abs=0.3)
    assert 'arduplane' in rig.link.instructions()
