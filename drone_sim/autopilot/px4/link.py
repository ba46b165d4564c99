"""PX4's MAVLink simulator: sensors go out over TCP, and the motors' controls come back."""

import fcntl
import math
import os
import select
import socket
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from drone_sim.autopilot import GNSS, LOOPBACK
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.ground_station.link import MavlinkLink
from drone_sim.autopilot.ground_station.readback import Readback
from drone_sim.autopilot.ground_station.station import new_protocol
from drone_sim.autopilot.link import WAIT_S
from drone_sim.autopilot.options import Setup
from drone_sim.autopilot.ports import Address, wait_at_most
from drone_sim.autopilot.program import Commands
from drone_sim.autopilot.px4.dialect import DIALECT
from drone_sim.autopilot.px4.parameters import parameters
from drone_sim.autopilot.px4.readings import Px4Feed, gimbal_reach_deg, reading_parameters
from drone_sim.autopilot.px4.sensors import basic_parameters
from drone_sim.autopilot.px4.startup import startup_files
from drone_sim.autopilot.px4.station import MODES, Px4Station
from drone_sim.autopilot.px4.tilts import pulses_of
from drone_sim.autopilot.px4.versions import RENAMED
from drone_sim.autopilot.readings.gimbal import Axis
from drone_sim.errors import BusyPortError, warn
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.frames import swap_enu_ned, swap_flu_frd, swap_orientation
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.quantity import STANDARD_GRAVITY
from drone_sim.vehicle import Vehicle

# Each instance adds 1. All but the first are the firmware's.
_PORT, _STATION_PORT, _OFFBOARD_PORT = 4560, 19600, 14580
# It packs readings into 16 bits, and one past these would change its sign.
_MOST_RATE, _MOST_FORCE = math.radians(1999), 15.99 * STANDARD_GRAVITY
_RATE_COUNT = math.radians(2000 / 32768)
_IMU, _COMPASS, _PITOT, _BAROMETER = 0x3F, 0x1C0, 0x400, 0x1A00  # in fields_updated
_LEAST_GYRO_NOISE = 2e-4
_TRUTH_PERIOD = 5
# While it boots, some of its answers never come.
_BOOT_S = 3.0
_FIRST_ANSWER_S = 10.0
_LOCK_FILE = '/tmp/px4_lock-{instance}'
_WHOLE_SINCE_RENAMED = ('SENS_GPS0_DELAY', 'SENS_GNSS0_DELAY')


def _clipped(vector: Vector, most: float) -> Vector:
    if -most < min(vector) and max(vector) < most:
        return vector
    x, y, z = (min(max(part, -most), most) for part in vector)
    return x, y, z


def _rounded_up(rate: Vector) -> Vector:
    """It cuts off a count's fraction, so a quiet gyro would only read 0, and seem broken."""
    x, y, z = (2 * part if _RATE_COUNT / 2 < abs(part) < _RATE_COUNT else part for part in rate)
    return x, y, z


def _centimetres(velocity: Vector) -> list[int]:
    return [round(100 * part) for part in _clipped(swap_enu_ned(velocity), 180.0)]


def _scaled(place: Vector) -> tuple[int, int, int]:
    latitude, longitude, altitude = place
    return (round(1e7 * min(max(latitude, -90), 90)), round(1e7 * longitude),
            round(1e3 * min(max(altitude, -1e6), 1e6)))


def _values(setup: Setup) -> dict[str, tuple[str, bool]]:
    """The text of each, and whether it is whole."""
    airframe = setup.airframe
    derived = parameters(airframe) | basic_parameters(airframe) | reading_parameters(setup)
    values = {}
    for name, text in DIALECT.merged(derived, setup.options).items():
        if name in _WHOLE_SINCE_RENAMED:
            values[name] = str(round(float(text))), True
        elif name in derived:
            values[name] = text, type(derived[name]) is int
        else:  # The other renamed ones are floats.
            values[name] = text, len(RENAMED.names_of(name)) == 1 and '.' not in text
    return values


class Px4Link(MavlinkLink):
    NAME, RATE_HZ, OUTPUTS, CHANNELS, INSTANCES = 'PX4', 250, 12, 16, 64
    USUAL_PROGRAM, PARAMETER_FILE = 'build/px4_sitl_default/bin/px4', 'drone_sim.params'
    PLANE_PROGRAM, FLIGHT_LOGS = USUAL_PROGRAM, 'log/*/*.ulg'
    DIALECT = DIALECT

    @classmethod
    def airframe_of(cls, vehicle: Vehicle) -> Airframe:
        return replace(super().airframe_of(vehicle), is_level_in_hover=True)

    @classmethod
    def modes_of(cls, vehicle: Vehicle) -> Mapping[str, int]:
        return MODES

    @classmethod
    def gimbal_range_deg(cls, axis: Axis) -> tuple[float, float]:
        return -gimbal_reach_deg(axis), gimbal_reach_deg(axis)

    @classmethod
    def parameter_files(cls, setup: Setup) -> dict[str, str]:
        """As QGroundControl saves and loads them."""
        return {cls.PARAMETER_FILE: '# Vehicle-Id Component-Id Name Value Type\n' + ''.join(
            f'1\t1\t{name}\t{text}\t{6 if is_whole else 9}\n'
            for name, (text, is_whole) in _values(setup).items())}

    def files(self) -> dict[str, str]:
        settings = ''.join(f'param set {name} {text}\n' for name, text in self._written.items())
        return super().files() | {'parameters.sh': settings} | startup_files(
            self.airframe, self._server.getsockname()[0], _STATION_PORT + self.options.instance,
            self.options.is_scripted)

    def commands(self, program: Path) -> Commands:
        without_shell = ['-d'] if self.options.program else []
        return [[str(program), *without_shell, '-i', str(self.options.instance), '-s', 'start.sh',
                 os.path.normpath(program / '../../etc')]]

    def connections(self) -> str:
        return ('It sends to a ground station on UDP port 14550, and to MAVROS or MAVSDK on '
                f'{14540 + min(self.options.instance, 9)}.')

    def listen(self) -> None:
        instance = self.options.instance
        self._server = self.open_port(socket.SOCK_STREAM, _PORT + instance)
        self.require_free(socket.SOCK_DGRAM,
                           [_STATION_PORT + instance, _OFFBOARD_PORT + instance])
        if self.options.program:
            self._reserve_instance()
        self._socket: socket.socket | None = None
        self._written = {name: text for name, (text, _) in _values(self.setup).items()}
        if float(self.options.users_parameters.get('IMU_GYRO_DNF_EN', 0)):
            warn("PX4 does not get the rotors' speeds, for which it has no input, so its dynamic "
                 'notch filter cannot follow them; set IMU_GYRO_NF0_FRQ for a fixed one.')
        self._new_station((LOOPBACK, 0))
        self._outgoing: list[bytes] = []
        self.exit_stack.callback(self._hang_up)

    def _reserve_instance(self) -> None:
        """PX4 also knows an instance by a lock file, which other network namespaces share."""
        path = _LOCK_FILE.format(instance=self.options.instance)
        try:
            lock = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            self.exit_stack.callback(os.close, lock)
            # This kind keeps other simulators out, and doesn't hinder PX4's own, which is tried.
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.lockf(lock, fcntl.LOCK_UN)
        except OSError:
            raise BusyPortError(f'{path} belongs to another PX4, or to another user; stop that '
                                'PX4, or choose another instance.') from None

    def _new_station(self, address: Address) -> None:
        """No parameter gives PX4 other sensors than ours."""
        readback = Readback(self.NAME, self._written, self.options, RENAMED, {})
        self.station = Px4Station(self, address, readback)

    def write(self, data: bytes) -> None:
        """For pymavlink."""
        self._outgoing.append(data)

    def _hang_up(self) -> None:
        self.station.close()
        if self._socket:
            self._socket.close()
        self._socket, self.is_connected = None, False

    def _accept(self) -> bool:
        try:
            connection, (host, _) = self._server.accept()
        except BlockingIOError:
            return False
        self._hang_up()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        wait_at_most(connection, 1 / self.RATE_HZ)
        self._socket, self._mav = connection, new_protocol(self, 1, 51)
        self._new_station((host, _STATION_PORT + self.options.instance))
        self._feed = Px4Feed(self, self._mav, self.station)
        self._answered_at = math.inf  # the time of its first answer
        self._has_our_clock = False
        self._commanded = {axis.channel for axis in (self.setup.readings.gimbal or {}).values()}
        self._start_us = self.clock_ns() // 1000  # so that its stamps on ROS are those of /clock
        self.note_start()
        return True

    def read_outputs(self) -> bool:
        """It needs sensors before it can answer at all, so until then time runs freely."""
        if not self._socket:
            return self._accept()
        try:
            data = self._socket.recv(65536)
        except BlockingIOError:
            if self._answered_at == math.inf and self.time > _FIRST_ANSWER_S:
                port = _PORT + self.options.instance
                self.warn_once('mute', f'What is connected to TCP port {port} does not answer as '
                               'PX4 does; the next to connect takes its place.')
                if select.select([self._server], [], [], 0)[0]:
                    return self._accept()
            if self.silence_s > 1 and self._has_quiet_gyro:
                self.warn_once('gyro', 'PX4 takes a gyro that is this quiet for a broken one, and '
                               f'stops; give it a noise of {_LEAST_GYRO_NOISE:g} rad/s or more.')
            return self.time < self._answered_at + (_BOOT_S if self._has_our_clock else 0)
        except OSError:
            data = b''
        if not data:
            self._hang_up()
            self.stop_rotors()
            if not self.program:
                self.status.tell('has gone; time stands still until it is started again')
            return False
        controls, now_us = None, self._start_us + round(1e6 * self.time)
        for message in self._mav.parse_buffer(data) or ():
            if (kind := message.get_type()) == 'HIL_ACTUATOR_CONTROLS':
                self._has_our_clock |= self._start_us < message.time_usec == now_us
                if not self._has_our_clock or message.time_usec >= now_us:  # or else it is old
                    controls = message.controls
            elif kind == 'BAD_DATA':
                self.warn_once('foreign', 'What came over the connection to PX4 is not all '
                               'MAVLink; the rest is ignored.')
        if controls is None:
            return False
        if self._answered_at == math.inf:
            self._answered_at = self.time
            wait_at_most(self._socket, WAIT_S)
        self.drive_rotors(controls)
        if self._servos:
            self.move_servos(self._pulses_of(controls))
        return True

    @property
    def _has_quiet_gyro(self) -> bool:
        noise = self.avionics.sensor_constant('imu.gyro_total_noise')
        return bool(noise.max() < _LEAST_GYRO_NOISE)

    def _pulses_of(self, controls: list[float]) -> list[float]:
        """It sends 0 for a servo that nobody has commanded, which would half lower a flap."""
        self._commanded.update(channel for channel, control in enumerate(controls) if control)
        return [pulse if channel in self._commanded else 0
                for channel, pulse in enumerate(pulses_of(controls, self.airframe))]

    def send_readings(self) -> None:
        if not self._socket:
            return
        avionics, now_us = self.avionics, self._start_us + round(1e6 * self.time)
        if self.options.navigation == GNSS and avionics.is_due('gnss'):
            self._put_fix(now_us)
        if not self.exchanges % _TRUTH_PERIOD:
            self._put_truth(now_us)
            self.station.service()
        self._feed.service()
        rate, force = avionics.imu()
        updated, gauss, hectopascals = _IMU, [0.0, 0.0, 0.0], 0.0
        if avionics.is_due('magnetometer') and (field := avionics.magnetic_field()):
            updated |= _COMPASS
            gauss = [1e4 * tesla for tesla in swap_flu_frd(field)]
        if avionics.is_due('barometer') and (pressure := avionics.pressure()):
            updated |= _BAROMETER
            hectopascals = pressure / 100
        dynamic_hectopascals = 0.0
        if self.airframe.is_plane and avionics.is_due('airspeed') and (
                pressure := avionics.dynamic_pressure()) is not None:
            updated |= _PITOT
            dynamic_hectopascals = pressure / 100
        self._mav.hil_sensor_send(  # last, since it moves PX4's clock on
            now_us, *_clipped(swap_flu_frd(force), _MOST_FORCE),
            *_clipped(_rounded_up(swap_flu_frd(rate)), _MOST_RATE),
            *gauss, hectopascals,
            dynamic_hectopascals, 0, 20, updated)
        try:
            self._socket.sendall(b''.join(self._outgoing))
        except OSError:
            self._hang_up()
        self._outgoing.clear()

    def _put_fix(self, now_us: int) -> None:
        fix = self.avionics.fix()
        place, velocity = fix or ((0, 0, 0), (0, 0, 0))
        north, east, down = _centimetres(velocity)
        horizontal, vertical, _ = self.avionics.gnss_accuracy()
        self._mav.hil_gps_send(
            now_us, 3 if fix else 0, *_scaled(place), min(round(100 * horizontal), 65534),
            min(round(100 * vertical), 65534), round(math.hypot(north, east)), north, east, down,
            round(100 * math.degrees(math.atan2(east, north))) % 36000, 14 if fix else 0)

    def _put_truth(self, now_us: int) -> None:
        """For its flight log."""
        position, velocity, orientation, rate = self.avionics.charted_motion()
        x, y, z, w = swap_orientation(orientation)
        self._mav.hil_state_quaternion_send(
            now_us, (w, x, y, z), *swap_flu_frd(rate),
            *_scaled(geodetic_from_world(self.home, position)),
            *_centimetres(velocity), 0, 0, 0, 0, 0)
