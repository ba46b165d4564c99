"""A link to a firmware, on this worker's own loopback address, and the other end of it."""

import contextlib
import socket
import struct

from pymavlink.dialects.v20 import common as mavlink

from drone_sim import Airspace
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import step_with
from drone_sim.autopilot.options import Options
from support import quad
from support.autopilots import own_instance

EXACT = """
  <imu link="body" rate="1000" gyro_noise="0" accel_noise="0" {imu}/>
  <magnetometer link="body" rate="250" noise="0" earth_field="1e-6 2e-5 -4e-5"/>
  <barometer link="body" rate="250" noise="0"/>
  <gnss link="body" rate="250" home_latitude="50" home_longitude="10"/>"""


class Rig(contextlib.ExitStack):
    def open(self, firmware, vehicle=None, imu='', program=None, mission=(), world=None,
             options=None, **start):
        # Betaflight has one set of ports, so each worker has an address of its own too.
        self.host, self.news = f'127.0.0.{own_instance()}', []
        self.airspace = Airspace(world=world)
        self.instance = 0 if firmware == 'betaflight' else own_instance()
        kind = FIRMWARES.load(firmware)
        self.handle = self.airspace.add('a', kind.prepare(
            vehicle or quad(EXACT.format(imu=imu)))[0], **start)
        self.link = self.enter_context(contextlib.closing(kind(
            self.handle, Options(self.instance, self.host, program, mission=mission,
                                 **options or {}),
            self.news.append)))
        self.link.on_restart = self.handle.reset

    def socket(self, kind=socket.SOCK_DGRAM, port=0):
        peer = self.enter_context(socket.socket(type=kind))
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        peer.bind((self.host, port))
        peer.settimeout(20)
        return peer

    def step(self, steps):
        return step_with([self.link], self.airspace.step, steps)

    @property
    def commands(self):
        return self.handle.field('rotor.command_rpm')


def servos(count, pwm=(1000,) * 4, magic=18458, channels=16):
    return struct.pack(f'<HHI{channels}H', magic, 1000, count, *pwm, *[0] * (channels - len(pwm)))


def ardupilot(rig):
    peer = rig.socket()
    peer.connect((rig.host, 9002 + 10 * rig.instance))
    return peer


class Px4:
    def __init__(self, rig):
        self.rig, self.socket = rig, rig.socket(socket.SOCK_STREAM)
        self.socket.connect((rig.host, 4560 + rig.instance))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.mav, self.got = mavlink.MAVLink(self), {}

    def write(self, data):
        self.socket.sendall(data)

    def controls(self, time_us, controls=(0,) * 4):
        self.mav.hil_actuator_controls_send(time_us, [*controls, *[0] * 12][:16], 128, 1)

    def exchange(self, controls=None):
        if controls:
            self.controls(self.got['HIL_SENSOR'].time_usec, controls)
        assert self.rig.step(4) == 4
        self.got.pop('HIL_SENSOR', None)
        while 'HIL_SENSOR' not in self.got:
            self.got |= {each.get_type(): each
                         for each in self.mav.parse_buffer(self.socket.recv(65536)) or ()}
        return self.got['HIL_SENSOR']
