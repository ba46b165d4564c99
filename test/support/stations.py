"""The firmwares' ends of our sockets, with pymavlink. They fly nothing, and keep what they get."""

import collections
import contextlib
import json
import socket

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from support import quad
from support.links import EXACT, Px4, Rig, ardupilot, servos

FLOATING = {'gravity': 0}


class Peer(Rig):
    """It holds whatever parameter it is asked for, and obeys."""

    def start(self, elements='', rest='', properties=None, position=(0, 0, 5), **more):
        self.open(self.FIRMWARE, quad(EXACT.format(imu='') + elements, rest=rest),
                  position=position, properties=FLOATING | (properties or {}), **more)
        self.mav, self.got = mavlink.MAVLink(self, 9, 1), collections.defaultdict(list)
        self.mode, self.is_armed, self.obeys = 0, True, True
        self.connect()
        self.fly(0.1)
        return self

    @property
    def written(self):
        return self.link.station.readback.wanted

    def fly(self, seconds):
        """Only what comes in this time is kept."""
        self.got.clear()
        for _ in range(round(seconds * self.link.RATE_HZ)):
            self.exchange()
            with contextlib.suppress(BlockingIOError):
                while data := self.receive():
                    for message in self.mav.parse_buffer(data) or ():
                        self.got[message.get_type()].append(message)
                        self.answer(message)
        return self.got

    def answer(self, message):
        kind = message.get_type()
        if kind == 'PARAM_SET' and self.obeys:
            self.tell_parameter(message.param_id, message.param_value, message.param_type)
        elif kind == 'COMMAND_LONG':
            self.mav.command_ack_send(message.command, 0)
            if message.command == mavlink.MAV_CMD_DO_SET_MODE and self.obeys:
                self.mode = self.custom_mode(int(message.param2), int(message.param3))
        if kind in ('HEARTBEAT', 'COMMAND_LONG'):
            self.mav.heartbeat_send(2, 3, 128 * self.is_armed, self.mode, 4)

    def tell_parameter(self, name, value, kind=mavlink.MAV_PARAM_TYPE_REAL32):
        self.mav.param_value_send(name.encode(), value, kind, 1, 0)


class ArduPilotPeer(Peer):
    FIRMWARE = 'ardupilot'

    def connect(self):
        self.server, self.escs = self.listening(5763), self.listening(5765)
        self.radio = self.socket(port=5501 + 10 * self.instance)
        self.physics, self.pulses, self.count = ardupilot(self), [1000] * 4, 0
        for _ in range(10):
            self.exchange()
        self.station = self.accepted(self.server)

    def listening(self, port):
        server = self.socket(socket.SOCK_STREAM, port + 10 * self.instance)
        server.listen()
        return server

    def accepted(self, server):
        connection = self.enter_context(server.accept()[0])
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def exchange(self):
        self.physics.send(servos(self.count, self.pulses))
        self.count += 1
        assert self.step(1) == 1
        self.state = json.loads(self.physics.recv(2048).replace(b':nan', b':NaN'))

    def receive(self):
        return self.station.recv(65536, socket.MSG_DONTWAIT)

    def write(self, data):
        self.station.sendall(data)

    def custom_mode(self, number, _):
        return number


class Px4Peer(Peer):
    FIRMWARE = 'px4'

    def connect(self):
        self.station = self.socket(port=19600 + self.instance)
        self.station.setblocking(False)
        self.physics, self.controls = Px4(self), [0] * 4
        self.physics.exchange()

    def exchange(self):
        self.physics.got = {'HIL_SENSOR': self.physics.got['HIL_SENSOR']}
        self.physics.exchange(self.controls)
        for kind, message in self.physics.got.items():
            self.got[kind].append(message)

    def receive(self):
        data, self.address = self.station.recvfrom(65536)
        return data

    def write(self, data):
        self.station.sendto(data, self.address)

    def custom_mode(self, main, inner):
        return main << 16 | inner << 24
