"""ArduPilot's JSON backend: a packet of PWM comes over UDP, and a line of state goes back."""

import contextlib
import math
import socket
import struct
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot import LOOPBACK
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.ardupilot_frames import SCRIPTED, frame_of, mixer_script
from drone_sim.autopilot.ardupilot_parameters import RATE_HZ, parameters, sensor_parameters
from drone_sim.autopilot.link import WAIT_S, Link, Overrides
from drone_sim.autopilot.mission import ABOVE_SEA, WAYPOINT, Item
from drone_sim.autopilot.overrides import number_text
from drone_sim.autopilot.program import Commands
from drone_sim.autopilot.station import Station
from drone_sim.errors import FirmwareError
from drone_sim.physics.frames import swap_enu_ned, swap_flu_frd, swap_orientation
from drone_sim.physics.kernel.lanes import Vector
from drone_sim.physics.kernel.vectors import quaternion_product
from drone_sim.physics.models.esc import throttle_of_pwm
from drone_sim.physics.models.report import ORIENTATION, POSITION, VELOCITY
from drone_sim.vehicle.pose import Pose

# Each instance adds 10. The serial ports are the firmware's, and the station takes the third.
_PORT, _SERIAL_PORTS = 9002, (5760, 5762, 5763)
# By size: the magic number, and the packet, which goes on with the rate, the count and the PWM.
_PACKETS = {packet.size: (magic, packet) for magic, packet in (
    (18458, struct.Struct('<HHI16H')), (29569, struct.Struct('<HHI32H')))}
# Its parser looks for substrings, and takes no spaces.
_STATE = (b'{"timestamp":%r,"imu":{"gyro":[%.7f,%.7f,%.7f],"accel_body":[%.6f,%.6f,%.6f]},'
          b'"position":[%.5f,%.5f,%.5f],"velocity":[%.5f,%.5f,%.5f],'
          b'"quaternion":[%.8f,%.8f,%.8f,%.8f],%b"no_time_sync":%d}\n')
# It cuts each step down to whole microseconds, so rounding must never make one short.
_STAMP_S = (1 + 1e-7) / RATE_HZ
# Until our first stamp, its clock is the real one. A stamp beyond that ends its first wait at
# once, however long it took to load, and so a flight repeats.
_FIRST_STAMP_S = 10.0
_START_UTC_S, _GPS_EPOCH_UTC_S = 1767225600, 315964800 - 18  # 2026; with the leap seconds
_SERVICE_PERIOD = 10
_STALL_S, _HURRY_S = 0.5, 60.0
_PLANE_TYPES = (mavlink.MAV_TYPE_FIXED_WING, *range(19, 26))  # The others are VTOLs.


class _Station(Station):
    AUTO_MODE, AUTO_NAME, FIRST_ITEM = (3,), 'AUTO', 1
    MODES, IS_PLANE = 'COPTER_MODE', False

    def _connect(self) -> socket.socket:
        connection = socket.create_connection(self._address, WAIT_S)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def _mode_name(self, custom_mode: int) -> str:
        mode = mavlink.enums[self.MODES].get(custom_mode)
        return mode.name.removeprefix(f'{self.MODES}_') if mode else str(custom_mode)

    def _check_vehicle_type(self, mav_type: int) -> None:
        if (mav_type in _PLANE_TYPES) != self.IS_PLANE:
            raise FirmwareError('This build of ArduPilot is for another kind of vehicle; start '
                                f'{self._link.usual_program(self._link.handle.vehicle)}.')

    def _for_firmware(self, items: list[Item]) -> list[Item]:
        """Home comes first, and 0 stands where others have NaN."""
        def known(values: Any) -> Any:
            return tuple(0.0 if math.isnan(each) else each for each in values)

        return [replace(each, place=known(each.place), numbers=known(each.numbers))
                for each in (Item(WAYPOINT, ABOVE_SEA, self._link.home), *items)]

    @property
    def streams(self) -> dict[int, float]:
        return {**super().streams, mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT: 2}

    @property
    def can_arm(self) -> bool:
        """Its checks pass sooner, for the modes that need no position."""
        estimator = self._latest.get('EKF_STATUS_REPORT')
        return bool(super().can_arm and estimator and estimator.flags & mavlink.EKF_POS_HORIZ_ABS)


class _PlaneStation(_Station):
    AUTO_MODE, MODES, IS_PLANE = (10,), 'PLANE_MODE', True

    def _for_firmware(self, items: list[Item]) -> list[Item]:
        """It doesn't wait at a waypoint, but it can circle there."""
        return super()._for_firmware([
            replace(each, command=mavlink.MAV_CMD_NAV_LOITER_TIME)
            if each.command == WAYPOINT and each.numbers[0] > 0 else each for each in items])


class ArduPilotLink(Link):
    NAME, RATE_HZ, OUTPUTS, CHANNELS, INSTANCES = 'ArduPilot', RATE_HZ, 12, 16, 64
    USUAL_PROGRAM, PLANE_PROGRAM = 'build/sitl/bin/arducopter', 'build/sitl/bin/arduplane'
    PARAMETER_FILE, FLIGHT_LOGS = 'drone_sim.parm', 'logs/*.BIN'

    @classmethod
    def parameter_files(cls, airframe: Airframe, home: Vector, overrides: Overrides,
                        ) -> dict[str, str]:
        frame = frame_of(airframe) if airframe.count else None
        values = {name: number_text(value)
                  for name, value in parameters(airframe, frame, home).items()} | {**overrides}
        script = {'scripts/drone_sim.lua': mixer_script(frame)} if (
            frame and frame.kind == SCRIPTED) else {}
        return {cls.PARAMETER_FILE: ''.join(f'{name} {value}\n' for name, value in values.items()),
                **script}

    def commands(self, program: Path) -> Commands:
        first, second = ('none', 'none') if self.options.is_scripted else (
            'tcp:0', f'udpclient:{LOOPBACK}:14550')
        return [[str(program), '--model', f'JSON:{self.options.address}', '--defaults',
                 self.PARAMETER_FILE, '--wipe', '--instance', str(self.options.instance),
                 '--sysid', str(self.options.instance + 1), '--start-time', str(_START_UTC_S),
                 '--serial0', first, '--serial1', second]]

    def connections(self) -> str:
        return (f'It sends to a ground station on UDP port 14550, and serves MAVROS or MAVProxy '
                f'on TCP port {self._port(_SERIAL_PORTS[0])}.')

    @property
    def is_paced(self) -> bool:
        """Its long start is hurried through. One that we can't hear paces itself."""
        return self.status.is_heard and (self.status.is_ready or self.time > _HURRY_S)

    def _port(self, first: int) -> int:
        return first + 10 * self.options.instance

    def _listen(self) -> None:
        self._socket = self._bind(socket.SOCK_DGRAM, self._port(_PORT))
        self._require_free(socket.SOCK_STREAM, [*map(self._port, _SERIAL_PORTS)])
        self._peer: Any = None
        self._newcomer: tuple[bytes, Any] | None = None
        self._count, self._packet, self._reply, self._replied_at = 0, b'', b'', 0.0
        self._new_station = _PlaneStation if self.airframe.is_plane else _Station
        self._station = self._new_station(self, (LOOPBACK, 0))
        self._body_from_nose: Any = tuple(Pose(self.airframe.body_from_nose).quaternion.tolist())
        self._stack.callback(lambda: self._station.close())
        self._told: dict[str, float] = {}
        self._untold: dict[str, float] = {}
        self._pulses: tuple[int, ...] = ()
        self._pwm_range, self._last_rotor = (0.0, 0.0), max(self.airframe.wiring.rotors)

    def _receive(self) -> bool:
        if self._newcomer and time.monotonic() - self._replied_at > _STALL_S and self.silence_s:
            (data, sender), self._newcomer, self._peer = self._newcomer, None, None
        else:
            try:
                data, sender = self._socket.recvfrom(2048)
            except BlockingIOError:
                return False
        magic, packet = _PACKETS.get(len(data), (None, None))
        if not packet or (values := packet.unpack(data))[0] != magic:
            self._warn('foreign', f'Packets that are not from ArduPilot came to UDP port '
                       f'{self._port(_PORT)}, such as one of {len(data)} bytes; they are ignored.')
            return False
        count = values[2]
        if self._peer and sender != self._peer:  # It is ours, started again, if ours stays silent.
            self._newcomer = data, sender
            return False
        if self._newcomer:
            self._newcomer = None
            self._warn('second', f'A second ArduPilot sends to UDP port {self._port(_PORT)}, and '
                       'is ignored; give each its own instance.')
        if not self._peer or count == 0 < self._count:
            self._take_up(sender)
        elif count == self._count:
            self._socket.sendto(self._reply, sender)
            return False
        elif count < self._count and self.silence_s < _STALL_S:
            return False  # It is late. If nothing newer follows, our own count was the wrong one.
        self._count, self._packet = count, data
        self._follow_properties()
        if (pulses := values[3:]) != self._pulses:  # Its loop is slower than our exchanges.
            self._pulses, (low, high) = pulses, self._pwm_range
            self._drive([throttle_of_pwm(pwm, low, high) for pwm in pulses[:self._last_rotor + 1]])
            self._move_servos(pulses)
        return True

    def _take_up(self, sender: Any) -> None:
        self._peer = sender
        self._station.close()
        self._station = self._new_station(self, (sender[0], self._port(_SERIAL_PORTS[2])))
        constants = self.handle.vehicle.constants
        self._told = sensor_parameters(lambda name: constants.get(name, 0.0))
        self._begin()

    def take_up_properties(self) -> None:
        super().take_up_properties()
        self._pulses = ()
        self._pwm_range = self.handle.field('esc_pwm_min'), self.handle.field('esc_pwm_max')
        self._untold = {name: value
                        for name, value in sensor_parameters(self._readings.first).items()
                        if value != self._told[name]}

    def _send(self) -> None:
        if not self.exchanges % _SERVICE_PERIOD:
            self._serve_station()
        report: Any = self.handle.report()
        orientation, airspeed = report[ORIENTATION], b''
        if self.airframe.is_plane:
            orientation = quaternion_product(orientation, self._body_from_nose)
            airspeed = b'"airspeed":%.3f,' % self._readings.true_airspeed()
        (rate, force), (x, y, z, w) = self._readings.imu(), swap_orientation(orientation)
        self._reply = _STATE % (
            _FIRST_STAMP_S + self.exchanges * _STAMP_S, *swap_flu_frd(rate), *swap_flu_frd(force),
            *swap_enu_ned(report[POSITION]), *swap_enu_ned(report[VELOCITY]), w, x, y, z, airspeed,
            self.status.is_heard or self.options.is_scripted)
        if self.exchanges == 1:  # It only reads a line that follows a newline.
            self._reply = b'\n' + self._reply
        before, self._replied_at = self._replied_at, time.monotonic()
        if self._replied_at - before > _STALL_S:
            self._drop_resends()
        self._socket.sendto(self._reply, self._peer)

    def _drop_resends(self) -> None:
        """An answer to each would stay in its queue, and delay all later ones by a step."""
        with contextlib.suppress(BlockingIOError):
            while self._socket.recv(2048, socket.MSG_PEEK | socket.MSG_DONTWAIT) == self._packet:
                self._socket.recv(2048)

    def _serve_station(self) -> None:
        self._station.service()
        if not self.status.is_heard:
            return
        mav = self._station.mav
        while self._untold:
            name, self._told[name] = self._untold.popitem()
            mav.param_set_send(0, 0, name.encode(), self._told[name],
                               mavlink.MAV_PARAM_TYPE_REAL32)
        if self._readings.is_due('gnss'):
            fix = self._readings.fix()
            (latitude, longitude, altitude), velocity = fix or ((0, 0, 0), (0, 0, 0))
            horizontal, vertical, speed = self._readings.gnss_accuracy()
            week, milliseconds = divmod(
                round(1000 * (_START_UTC_S - _GPS_EPOCH_UTC_S + _FIRST_STAMP_S + self.time)),
                7 * 86_400_000)
            mav.gps_input_send(
                round(1e6 * self.time), 0, 0, milliseconds, week, 3 if fix else 1,
                round(1e7 * latitude), round(1e7 * longitude), altitude, 0.8, 1.2,
                *swap_enu_ned(velocity), speed, horizontal, vertical, 14 if fix else 0)


LINK = ArduPilotLink
