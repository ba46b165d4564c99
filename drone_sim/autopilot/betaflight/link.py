"""Betaflight's SITL target: state and sticks go out over UDP, and the motors come back.

It answers each state once, but its clock is the real one, scaled by the pace of our stamps. So a
flight is only right at real time or slower, and no two are the same.
"""

import contextlib
import functools
import math
import operator
import re
import socket
import struct
import time
from collections.abc import Mapping
from pathlib import Path

from drone_sim.autopilot.betaflight.parameters import SECOND_PORT, configuration
from drone_sim.autopilot.link import WAIT_S, Link
from drone_sim.autopilot.options import Setup
from drone_sim.autopilot.parameters import check_parameter_name
from drone_sim.autopilot.ports import Address, wait_at_most
from drone_sim.autopilot.program import Commands
from drone_sim.errors import FirmwareError, InputError
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.vehicle import Vehicle

_PWM_PORT, _MOTOR_PORT, _STATE_PORT, _RC_PORT, _MSP_PORTS = 9001, 9002, 9003, 9004, (5761, 5762)
_MOTORS, _PWM = struct.Struct('<4f'), struct.Struct('<H2x16f')
_STATE, _RC = struct.Struct('<18d'), struct.Struct('<d16H')
# Half that of its loop. At the same rate, an answer would take as long as the last one did, and it
# would never make up for a stall.
_RATE_HZ = 500
# Its clock runs at the pace of our last two stamps, so after a burst it would race ahead.
_LEAST_GAP_S = 0.8 / _RATE_HZ
# While it is silent, the stamps follow real time, which frees a clock that had all but stopped. It
# only heeds stamps that are under 20 ms apart.
_RESEND_S = 0.019
# Once it has answered, it is more likely held up than deaf. States would then pile up, and it
# would read them in a burst, race ahead by seconds, and take that for a lost radio link. The
# wait stays under 0.5 s, since it doesn't heed a state that follows such a gap.
_RESEND_AFTER_S = 0.25
# Its scheduler never runs the motors if it misses its first tick, as on a busy machine. And while
# it waits for a TCP socket, another of its threads may free that port, and so lose it or crash.
_LONGEST_START_S, _RETRIES = 4.0, 4
_LONGEST_ACCEPT_S = 1.0
_RC_PERIOD, _MSP_PERIOD = 5, 20
_MSP_STATUS, _MSP_ATTITUDE = 101, 108
_LONGEST_MSP = 261  # bytes
_SEA_LEVEL_PA = 101325.0
_SAFE_STICKS = [1500, 1500, 1000, 1500, 1000, 2000, 1500, 1500]

# What keeps it from arming, by bit. The last is always ARM_SWITCH.
_REFUSALS = (
    'NOGYRO', 'FAILSAFE', 'RXLOSS', 'NOT_DISARMED', 'BOXFAILSAFE', 'RUNAWAY', 'CRASH', 'THROTTLE',
    'ANGLE', 'BOOTGRACE', 'NOPREARM', 'LOAD', 'CALIB', 'CLI', 'CMS', 'BST', 'MSP', 'PARALYZE',
    'GPS', 'RESCUE_SW', 'DSHOT_TELEM', 'REBOOT_REQD', 'DSHOT_BBANG', 'NO_ACC_CAL', 'MOTOR_PROTO',
    'FLIP_SWITCH', 'ALT_HOLD_SW', 'POS_HOLD_SW', 'AUTOPILOT_SW')
_MEANINGS = {'THROTTLE': 'lower the throttle', 'ANGLE': 'it is not level',
             'BOOTGRACE': 'it has only just started', 'CALIB': 'it is calibrating the gyro',
             'RXLOSS': 'it has no sticks', 'ARM_SWITCH': 'switch arming off, and on again'}


def _altitude_for(pressure: float) -> float:
    """Its usual build takes the pressure from the altitude, by the inverse of this."""
    return float(1 - (pressure / _SEA_LEVEL_PA)**(1 / 5.25588)) / 2.25577e-5


def _check_version(program: Path) -> None:
    """An older one takes --config for an address, and then says nothing at all."""
    content = program.read_bytes()
    if b'[system]Init' in content and b'--config' not in content:
        raise InputError(f'{program}: this Betaflight is too old to take its configuration from a '
                         'file, as 2025.12 and 4.5 are; build 2026.6 or later.')


def _is_served(address: Address) -> bool:
    """A TCP port may be open, and yet forgotten. One that is served hangs up when we do."""
    try:
        with socket.create_connection(address, _LONGEST_ACCEPT_S) as connection:
            connection.shutdown(socket.SHUT_WR)
            connection.recv(1)
    except OSError:
        return False
    return True


class BetaflightLink(Link):
    NAME, RATE_HZ, OUTPUTS, INSTANCES = 'Betaflight', _RATE_HZ, 8, 1
    USUAL_PROGRAM, PARAMETER_FILE = 'obj/main/betaflight_SITL.elf', 'drone_sim.txt'
    FLIGHT_LOGS = '*.BFL'
    HAS_STICKS, FASTEST = True, 1.0
    READINGS = ()  # This target has no ADC and no DShot, and no driver for a range or a flow.

    @classmethod
    def modes_of(cls, vehicle: Vehicle) -> Mapping[str, int]:
        return {'ACRO': 0, 'ANGLE': 1}

    @classmethod
    def checked_parameter(cls, name: str, value: str) -> tuple[str, str]:
        check_parameter_name(name, 60)
        if not re.fullmatch(r'[\w.,-]{1,60}', value, re.ASCII):
            raise InputError(f'{name} is "{value:.80}"; give a number, or one word such as ON.')
        return name.lower(), value

    @classmethod
    def parameter_files(cls, setup: Setup) -> dict[str, str]:
        return {cls.PARAMETER_FILE: configuration(setup.airframe, setup.options.parameters)}

    def commands(self, program: Path) -> Commands:
        return [[str(program), '--config', self.PARAMETER_FILE],
                [str(program), '--ip', self.options.address]]

    def connections(self) -> str:
        return f'It serves MSP on TCP port {_MSP_PORTS[0]}.'

    def instructions(self) -> str:
        return super().instructions() + (
            '' if self.options.program
            else ' Now and then it hangs as it starts; if no mode is shown, start it again.')

    def start_program(self) -> None:
        super().start_program()
        self._retries = _RETRIES if self.program else 0

    def _retry(self, fault: str) -> None:
        self._retries -= 1
        self.status.tell(f'{fault} as it started, and is started again')
        super().start_program()
        with contextlib.suppress(BlockingIOError):  # Its last answers are not the new one's.
            while True:
                self._socket.recv(2048, socket.MSG_DONTWAIT)

    def listen(self) -> None:
        if self.options.program:
            _check_version(self.options.program)
        # Only the raw packet has space for more than four motors.
        self._packet, port = (_MOTORS, _MOTOR_PORT) if self.airframe.count == 4 else (
            _PWM, _PWM_PORT)
        self._socket = self.open_port(socket.SOCK_DGRAM, port)
        wait_at_most(self._socket, _RESEND_S)
        self.require_free(socket.SOCK_DGRAM, [_STATE_PORT, _RC_PORT])
        self.require_free(socket.SOCK_STREAM, _MSP_PORTS)
        self._host = self._socket.getsockname()[0]
        self._peer: Address | None = None
        # It mirrors each place about the first that it got, to suit another simulator.
        self._mirror = self._sent_place = self.home[1], self.home[0]
        self._pressure = _SEA_LEVEL_PA
        self._sent_at = self._stamp = 0.0
        self._msp: socket.socket | None = None
        self._from_msp = b''
        self.exit_stack.callback(self._hang_up)

    def _hang_up(self) -> None:
        if self._msp:
            self._msp.close()
        self._msp, self._from_msp = None, b''

    def read_outputs(self) -> bool:
        try:
            data, sender = self._socket.recvfrom(2048)
        except BlockingIOError:  # It only answers, and a packet may have been lost.
            if self._retries and self.silence_s > _LONGEST_START_S:
                self._check_configuration()
                self._retry('hung')
            elif self._retries and self.program and self.program.has_crashed:
                self._retry('crashed')
            if not self._peer or self.silence_s > _RESEND_AFTER_S:
                self._send_state(_RESEND_S)
            return False
        if len(data) != self._packet.size:
            self.warn_once('foreign', f'Packets that are not from Betaflight came to UDP port '
                           f'{self._socket.getsockname()[1]}, such as one of {len(data)} bytes; '
                           'they are ignored.')
            return False
        if sender != self._peer:
            if self._peer and not self.silence_s:
                return False  # Ours still answers, so this is not it started again.
            self._check_configuration()
            if self._retries and not all(_is_served((sender[0], port)) for port in _MSP_PORTS):
                self._retry('lost a port')
                return False
            self._peer, self._host, self._mirror = sender, sender[0], self._sent_place
            self._retries = 0
            self._hang_up()
            self.note_start()
            # It uses no compass, so its heading counts from where the nose points now.
            self._first_heading = math.pi / 2 - float(self.handle['attitude.yaw'][0])
        values = self._packet.unpack(data)
        if self._packet is _PWM:
            values = tuple(pulse / 1000 - 1 for pulse in values[1:])
        self.drive_rotors(values)
        return True

    def send_readings(self) -> None:
        if not self.exchanges % _RC_PERIOD and not self.handle.latest('rc.failed'):
            self._send_sticks()
        if not self.exchanges % _MSP_PERIOD:
            self._serve_msp()
        self._send_state(1 / _RATE_HZ)

    def _send_state(self, interval: float) -> None:
        """The signs are those that reach its own forward-left-up frame unchanged."""
        position, velocity, (x, y, z, w), _ = self.avionics.charted_motion()
        (p, q, r), (ax, ay, az) = self.avionics.imu()
        latitude, longitude, _ = geodetic_from_world(self.home, position)
        self._sent_place = 2 * self._mirror[0] - longitude, 2 * self._mirror[1] - latitude
        if (pressure := self.avionics.pressure() or 0) > 0:  # or else it has failed
            self._pressure = pressure
        time.sleep(max(self._sent_at + _LEAST_GAP_S - time.monotonic(), 0))
        self._sent_at, self._stamp = time.monotonic(), self._stamp + interval
        self._socket.sendto(_STATE.pack(
            self._stamp, p, -q, r, -ax, -ay, -az, w, x, -y, -z, *velocity,
            *self._sent_place, _altitude_for(self._pressure), self._pressure),
            (self._host, _STATE_PORT))

    def _send_sticks(self) -> None:
        """A switch that is on while it starts would lock it, so until then all is held safe."""
        if self.status.is_heard and not self.status.is_ready:
            pulses = _SAFE_STICKS
        else:
            pulses = [round(1000 + 1000 * stick) for stick in self.avionics.sticks()]
        self._socket.sendto(_RC.pack(self.time, *pulses, *[1500] * 8), (self._host, _RC_PORT))

    def _serve_msp(self) -> None:
        try:
            if not self._msp:
                self._msp = socket.create_connection((self._host, _MSP_PORTS[1]), WAIT_S)
                self._msp.setblocking(False)
            self._msp.send(b''.join(b'$M<\0' + bytes([kind, kind])
                                    for kind in (_MSP_STATUS, _MSP_ATTITUDE)))
            # Noise before the longest frame that may be unfinished is dropped.
            self._from_msp = self._from_msp[-_LONGEST_MSP:] + self._msp.recv(65536)
        except BlockingIOError:
            pass
        except OSError:  # It doesn't listen yet, or has hung up.
            self._hang_up()
        while (start := self._from_msp.find(b'$M>')) >= 0:
            frame = self._from_msp[start + 3:]  # a length, a kind, the content and a checksum
            if not frame or len(frame) < (size := frame[0] + 3):
                break
            self._from_msp = frame[size:]
            if not functools.reduce(operator.xor, frame[:size]):
                with contextlib.suppress(struct.error, IndexError):
                    self._take_msp(frame[1], frame[2:size - 1])

    def _take_msp(self, kind: int, content: bytes) -> None:
        status = self.status
        if kind == _MSP_ATTITUDE:
            roll, nose_down, heading = map(math.radians, struct.unpack('<3h', content))
            status.note_attitude(roll / 10, -nose_down / 10, self._first_heading + heading)
        elif kind == _MSP_STATUS:
            count, flags = struct.unpack_from('<BI', content, 16 + content[15])
            status.note_mode('ANGLE' if content[6] & 2 else 'ACRO', bool(content[6] & 1))
            names = [*_REFUSALS[:count - 1], 'ARM_SWITCH']
            reasons = [name for bit, name in enumerate(names) if flags >> bit & 1]
            if not reasons:
                status.note_ready()
            elif not status.is_armed and (self.handle.latest('rc.arm') or not status.is_ready):
                for name in reasons:
                    status.refuse(f'{name}: {_MEANINGS[name]}' if name in _MEANINGS else name)

    def _check_configuration(self) -> None:
        for line in self.program.console_lines() if self.program else ():
            if line.startswith('###ERROR') and not line.startswith(tuple(SECOND_PORT.values())):
                raise FirmwareError(f'Betaflight refuses a line of its configuration: '
                                    f'{line.strip("#")}. Check that name and its value; '
                                    'the written ones are for 2026.6 and later.')
