"""Seeded garbage, and packets that are cut or out of order, on every socket of the links.

Afterwards a link has to serve a sound firmware as before, unless it has ended with our own error.
"""

import contextlib
import functools
import itertools
import math
import operator
import random
import select
import socket
import struct
import time

import numpy as np
import pytest

from drone_sim.autopilot.missions.files import read_mission
from drone_sim.errors import FirmwareError
from support import ADDITIONS, need, scaled, whole_state
from support.damage import ODD_FLOATS, SEED, with_damaged_bytes
from support.parts import with_servos

mavlink = need('pymavlink.dialects.v20.ardupilotmega')
from support.links import Px4, Rig, ardupilot, servos  # noqa: E402

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')

_SENDER = mavlink.MAVLink(None, 1, 1)
ATTITUDE = _SENDER.attitude_encode(0, 0.25, 0, 0, 0, 0, 0)
# All that the station takes notice of, apart from the heartbeat.
NEWS = [
    ATTITUDE, _SENDER.command_ack_encode(511, 0),
    _SENDER.sys_status_encode(*[2**32 - 1] * 3, *[0] * 10),
    _SENDER.ekf_status_report_encode(2**16 - 1, *[0.1] * 5),
    _SENDER.global_position_int_encode(0, 500_000_000, 100_000_000, 0, 2000, 1, 2, 3, 0),
    _SENDER.statustext_encode(4, b'PreArm: no fix'), _SENDER.statustext_encode(4, b'x' * 50, 1),
    _SENDER.param_value_encode(b'GAIN', 1.5, 6, 1, 0), _SENDER.mission_ack_encode(254, 0, 0),
    _SENDER.mission_request_int_encode(254, 0, 1), _SENDER.mission_item_reached_encode(3),
    _SENDER.mission_current_encode(3, 4, 3)]


@pytest.fixture
def chooser():
    return random.Random(SEED)


def noise(packet, chooser):
    return chooser.choice([packet[:chooser.randrange(len(packet))], packet + packet,
                           chooser.randbytes(chooser.choice([1, 16, 40, 3000])),
                           *(with_damaged_bytes(packet, chooser) for _ in range(3))])


def odd_message(message, chooser):
    """Its checksum is right, so it gets past the parser. Its content is damaged."""
    size, frame = message.unpacker.size, message.pack(_SENDER)
    content = bytearray(with_damaged_bytes(frame[10:-2].ljust(size, b'\0'), chooser)[:size])
    if chooser.random() < 0.5:
        place = 4 * chooser.randrange(size // 4 + 1)
        content[place:place + 4] = struct.pack('<f', chooser.choice(ODD_FLOATS))
    body = bytes([len(content)]) + frame[2:10] + content
    checksum = mavlink.x25crc(body + bytes([message.crc_extra])).crc
    return frame[:1] + body + struct.pack('<H', checksum)


def drain(*peers):
    for peer in peers:
        while select.select([peer], [], [], 0)[0] and peer.recv(65536):
            pass


def assert_flies(rig):
    assert np.isfinite(whole_state(rig.handle)).all()
    assert rig.commands == [4000] * 4


def test_ardupilots_port(chooser, monkeypatch):
    monkeypatch.setattr('drone_sim.autopilot.ardupilot.link._STALL_S', 0.001)
    with Rig() as rig:
        rig.open('ardupilot', with_servos())
        peer, stranger, count = ardupilot(rig), ardupilot(rig), 100
        rig.socket(socket.SOCK_STREAM, 5763 + 10 * rig.instance)  # It refuses the station.
        for _ in range(scaled(5, 500)):
            for _ in range(40):
                packet = servos(count + chooser.randrange(-3, 4), [
                    chooser.choice([0, 1, 1500, 65535]) for _ in range(16)])
                chooser.choice([peer, peer, stranger]).send(
                    chooser.choice([packet, noise(packet, chooser)]))
                rig.step(1)
                drain(peer, stranger)
            count += 10
            for _ in range(50):  # As the firmware does, it asks until it is answered.
                peer.send(servos(count, [1500] * 4))
                if rig.step(2) and rig.commands == [4000] * 4:
                    break
                count += bool(select.select([peer], [], [], 0)[0])
                drain(peer)
                time.sleep(0.002)
            assert_flies(rig)


def test_px4s_port(chooser):
    with Rig() as rig:
        rig.open('px4', with_servos())
        station = rig.socket(port=19600 + rig.instance)
        for _ in range(scaled(5, 500)):
            peer = Px4(rig)
            while not rig.step(4):
                pass

            def controls(late=0, peer=peer):
                return peer.mav.hil_actuator_controls_encode(
                    max(round(1e6 * rig.link.time) - 4000 * late, 0), [0.5] * 16, 128, 1)

            for _ in range(40):
                message = controls(chooser.randrange(-2, 3))
                packet = message.pack(_SENDER)
                peer.write(chooser.choice([packet, noise(packet, chooser) or b'?',
                                           odd_message(message, chooser)]))
                rig.step(4)
                drain(peer.socket, station)
            for _ in range(20):  # A frame that was cut swallows some of those that follow.
                peer.mav.send(controls())
                if steps := rig.step(4):
                    break
            assert steps == 4
            assert_flies(rig)
            peer.write(packet[:chooser.randrange(len(packet))])
            peer.socket.close()
            while rig.link.is_connected:
                rig.step(4)


class ArduPilotsStation:
    AUTO = 3

    def __init__(self, rig):
        server = rig.socket(socket.SOCK_STREAM, 5763 + 10 * rig.instance)
        server.listen()
        self._rig, self._peer, self._counts = rig, ardupilot(rig), itertools.count()
        self._serve()
        self._station = rig.enter_context(server.accept()[0])
        self._station.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _serve(self):
        for _ in range(10):
            self._peer.send(servos(next(self._counts)))
            assert self._rig.step(1) == 1
        drain(self._peer)

    def tell(self, packets):
        self._station.sendall(b''.join(packets))
        self._serve()
        drain(self._station)


class Px4sStation:
    AUTO = 4 << 24 | 4 << 16

    def __init__(self, rig):
        self._station, self._peer = rig.socket(port=19600 + rig.instance), Px4(rig)
        self._peer.exchange()
        self._serve()
        self._address = self._station.recvfrom(2048)[1]

    def _serve(self):
        for _ in range(5):
            self._peer.exchange([0.1] * 4)

    def tell(self, packets):
        for packet in packets:
            self._station.sendto(packet, self._address)
        self._serve()
        drain(self._station)


@pytest.mark.parametrize(('firmware', 'kind'), [('ardupilot', ArduPilotsStation),
                                                ('px4', Px4sStation)])
def test_the_ground_station(chooser, firmware, kind):
    beats = [_SENDER.heartbeat_encode(2, 3, armed, kind.AUTO, 4) for armed in (0, 128)]
    rounds, survived = scaled(3, 300), 0
    for _ in range(rounds):
        with Rig() as rig:
            rig.open(firmware, mission=read_mission(ADDITIONS / 'mission.plan').items)
            peer = kind(rig)
            try:
                peer.tell([beats[0].pack(_SENDER)])
                for _ in range(25):
                    peer.tell([chooser.choice([
                        packet := message.pack(_SENDER), packet, odd_message(message, chooser),
                        odd_message(message, chooser), noise(packet, chooser)])
                        for message in chooser.choices([*beats, *NEWS], k=12)])
                peer.tell([beats[1].pack(_SENDER), ATTITUDE.pack(_SENDER)] * 15)
            except FirmwareError as error:
                assert rig.link.NAME in str(error) and '; ' in str(error)
                continue
            assert rig.link.status.is_armed and rig.handle['estimate.attitude.roll'] == 0.25
            survived += 1
    assert survived


def msp(kind, content):
    body = bytes([len(content), kind]) + content
    return b'$M>' + body + bytes([functools.reduce(operator.xor, body)])


def test_betaflights_ports(chooser):
    def exchange(packet):
        states.sendto(packet, (rig.host, 9002))
        rig.step(2)
        drain(states, sticks)

    def until(condition):
        for _ in range(400):
            exchange(sound)
            if condition():
                return
        raise AssertionError('The link does not go on.')

    sound = struct.pack('<4f', *[0.5] * 4)
    answers = [(101, bytes(6) + b'\2' + bytes(9) + struct.pack('<BI', 30, 1 << 7)),
               (108, struct.pack('<3h', 200, -100, 30))]
    with Rig() as rig:
        rig.open('betaflight')
        states, sticks = rig.socket(port=9003), rig.socket(port=9004)
        (server := rig.socket(socket.SOCK_STREAM, 5762)).listen()
        for number in range(scaled(2, 100)):
            until(lambda: select.select([server], [], [], 0)[0])
            with contextlib.closing(server.accept()[0]) as station:
                station.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for _ in range(60):
                    kind, content = chooser.choice(answers)
                    station.sendall(chooser.choice([
                        msp(kind, with_damaged_bytes(content, chooser)[:255]),
                        noise(msp(kind, content), chooser)]))
                    exchange(chooser.choice([
                        struct.pack('<4f', *chooser.choices(ODD_FLOATS, k=4)),
                        noise(sound, chooser)]))
                station.sendall(msp(108, struct.pack('<3h', 500 + number, 0, 0)) * 30)
                until(lambda number=number: rig.handle['estimate.attitude.roll'] == pytest.approx(
                    np.radians(50 + number / 10)))
                assert_flies(rig)


def test_ardupilot_is_served_again_after_a_packet_with_a_count_far_ahead(monkeypatch):
    monkeypatch.setattr('drone_sim.autopilot.ardupilot.link._STALL_S', 0.01)
    with Rig() as rig:
        rig.open('ardupilot')
        rig.socket(socket.SOCK_STREAM, 5763 + 10 * rig.instance)
        peer = ardupilot(rig)
        for count in (1, 2**31):
            peer.send(servos(count))
            assert rig.step(1) == 1
        assert [rig.step(1), rig.step(1)] == [0, 0]  # It waits for a later count, in vain.
        peer.send(servos(2))
        assert rig.step(1) == 1 and not rig.news


@pytest.mark.parametrize('packet', [
    b'', _SENDER.attitude_encode(0, 0, 0, math.inf, 0, 0, 0).pack(_SENDER)],
    ids=['empty', 'infinite heading'])
def test_the_station_still_hears_px4_after(packet):
    with Rig() as rig:
        rig.open('px4')
        peer = Px4sStation(rig)
        peer.tell([_SENDER.heartbeat_encode(2, 12, 0, 0, 4).pack(_SENDER), packet])
        peer.tell([ATTITUDE.pack(_SENDER)])
        assert rig.handle['estimate.attitude.roll'] == 0.25
