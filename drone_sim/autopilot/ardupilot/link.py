"""ArduPilot's JSON backend: a packet of PWM comes over UDP, and a line of state goes back."""

import contextlib
import math
import socket
import struct
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from drone_sim.autopilot import GNSS, LOOPBACK
from drone_sim.autopilot.airframe import Airframe, is_plane
from drone_sim.autopilot.ardupilot.dialect import DIALECT
from drone_sim.autopilot.ardupilot.esc_telemetry import (
    ESC_PORT,
    PULSES_US,
    EscTelemetry,
    esc_parameters,
    with_digital_pulses,
)
from drone_sim.autopilot.ardupilot.frames import SCRIPTED, frame_of, mixer_script
from drone_sim.autopilot.ardupilot.parameters import parameters
from drone_sim.autopilot.ardupilot.readings import (
    ArduPilotFeed,
    check_delays,
    range_field,
    reading_parameters,
    reading_paths,
)
from drone_sim.autopilot.ardupilot.sensors import (
    RATE_HZ,
    basic_parameters,
    sensor_parameters,
    sensor_paths,
)
from drone_sim.autopilot.ardupilot.sim_parameters import SimParameters
from drone_sim.autopilot.ardupilot.station import ArduPilotStation, modes_of
from drone_sim.autopilot.ardupilot.versions import RENAMED
from drone_sim.autopilot.ground_station.link import MavlinkLink
from drone_sim.autopilot.ground_station.readback import Readback
from drone_sim.autopilot.options import Setup
from drone_sim.autopilot.ports import Address
from drone_sim.autopilot.program import Commands
from drone_sim.autopilot.readings.feed import RANGE_HZ
from drone_sim.autopilot.readings.inventory import FOR_HOVERING
from drone_sim.kernel.vectors import quaternion_product
from drone_sim.physics.frames import swap_enu_ned, swap_flu_frd, swap_orientation
from drone_sim.physics.models.rotor.esc import throttle_of_pwm
from drone_sim.vehicle import Vehicle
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
_BOOT_PULSES_US = (1000, 1500)  # on all its outputs, until it first writes them


def _values(setup: Setup) -> dict[str, str]:
    airframe = setup.airframe
    derived = (parameters(airframe, frame_of(airframe) if airframe.count else None)
               | basic_parameters(airframe, setup.home) | reading_parameters(setup))
    if escs := esc_parameters(setup):
        derived |= escs | with_digital_pulses(derived, setup)
    values = DIALECT.merged(derived, setup.options)
    for name, path in reading_paths(setup.readings).items():
        if float(values[name]):  # Whichever driver the user names, the vehicle's sensor is meant.
            values[name] = str(path.allowed[0])
    saved = setup.options.saved_parameters.get('AUTO_OPTIONS')
    if saved and setup.options.mission and 'AUTO_OPTIONS' not in setup.options.parameters:
        # A flight test has no pilot to arm it and to raise the throttle.
        values['AUTO_OPTIONS'] = str(int(float(saved)) | int(derived.get('AUTO_OPTIONS', 0)))
    return values


class ArduPilotLink(MavlinkLink):
    NAME, RATE_HZ, OUTPUTS, CHANNELS, INSTANCES = 'ArduPilot', RATE_HZ, 12, 16, 64
    USUAL_PROGRAM, PLANE_PROGRAM = 'build/sitl/bin/arducopter', 'build/sitl/bin/arduplane'
    PARAMETER_FILE, FLIGHT_LOGS = 'drone_sim.parm', 'logs/*.BIN'
    DIALECT = DIALECT

    @classmethod
    def modes_of(cls, vehicle: Vehicle) -> Mapping[str, int]:
        return modes_of(is_plane(vehicle))

    @classmethod
    def readings_for(cls, airframe: Airframe) -> Collection[str]:
        """ArduPlane avoids nothing, and lands on a marker only by a script."""
        return set(cls.READINGS) - FOR_HOVERING if airframe.is_plane else cls.READINGS

    @classmethod
    def parameter_files(cls, setup: Setup) -> dict[str, str]:
        airframe = setup.airframe
        lines = [f'{name} {text}\n' for name, text in _values(setup).items()]
        files = {cls.PARAMETER_FILE: ''.join(lines)}
        if airframe.count and (frame := frame_of(airframe)).kind == SCRIPTED:
            files['scripts/drone_sim.lua'] = mixer_script(frame)
        return files

    def commands(self, program: Path) -> Commands:
        first, second = ('none', 'none') if self.options.is_scripted else (
            'tcp:0', f'udpclient:{LOOPBACK}:14550')
        # When it reboots, it leaves out -w, but would wipe its parameters again for --wipe.
        return [[str(program), '--model', f'JSON:{self.options.address}', '--defaults',
                 self.PARAMETER_FILE, '-w', '--instance', str(self.options.instance),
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

    def listen(self) -> None:
        self._socket = self.open_port(socket.SOCK_DGRAM, self._port(_PORT))
        self.require_free(socket.SOCK_STREAM, [*map(self._port, (*_SERIAL_PORTS, ESC_PORT))])
        self._peer: Address | None = None
        self._newcomer: tuple[bytes, Address] | None = None
        self._count, self._packet, self._reply, self._replied_at = 0, b'', b'', 0.0
        self._written = _values(self.setup)
        check_delays(self.setup.readings)
        self._escs: EscTelemetry | None = None
        self._range_fields = [b''] * len(self.setup.readings.range_finders)
        self._ranges = b''
        self._sim_parameters = SimParameters(self)
        self._new_station((LOOPBACK, 0))
        self._body_from_nose = tuple(Pose(self.airframe.body_from_nose).quaternion.tolist())
        self.exit_stack.callback(self._hang_up)
        constants = self.handle.vehicle.constants
        self._described = sensor_parameters(lambda name: constants.get(name, 0.0), self.home[2])
        self._told: dict[str, float] = {}  # of those, the ones that have been set since
        self._written_channels: set[int] = set()
        self._untold: dict[str, float] = {}
        self._pulses: tuple[int, ...] = ()
        self._pwm_range, self._last_rotor = (0.0, 0.0), max(self.airframe.wiring.rotors)

    def _new_station(self, address: Address) -> None:
        readback = Readback(self.NAME, self._written, self.options, RENAMED,
                            sensor_paths() | reading_paths(self.setup.readings))
        readback.follows_reboot = self.exchanges > 0
        self.station = ArduPilotStation(self, address, readback)
        self.station.on_parameter = self._sim_parameters.note
        self._feed = ArduPilotFeed(self, self.station.mav, self.station.mav)
        if esc_parameters(self.setup):
            self._escs = EscTelemetry(self.handle, self.setup, (address[0], self._port(ESC_PORT)))

    def _hang_up(self) -> None:
        self.station.close()
        if self._escs:
            self._escs.close()

    def read_outputs(self) -> bool:
        if self._newcomer and time.monotonic() - self._replied_at > _STALL_S and self.silence_s:
            (data, sender), self._newcomer, self._peer = self._newcomer, None, None
        else:
            try:
                data, sender = self._socket.recvfrom(2048)
            except BlockingIOError:
                return False
        magic, packet = _PACKETS.get(len(data), (None, None))
        if not packet or (values := packet.unpack(data))[0] != magic:
            self.warn_once('foreign', f'Packets that are not from ArduPilot came to UDP port '
                           f'{self._port(_PORT)}, such as one of {len(data)} bytes; they are '
                           'ignored.')
            return False
        count = values[2]
        if self._peer and sender != self._peer:  # It is ours, started again, if ours stays silent.
            self._newcomer = data, sender
            return False
        if self._newcomer:
            self._newcomer = None
            self.warn_once('second', f'A second ArduPilot sends to UDP port {self._port(_PORT)}'
                           ', and is ignored; give each its own instance.')
        if not self._peer or count == 0 < self._count:
            self._take_up(sender)
        elif count == self._count:
            self._socket.sendto(self._reply, sender)
            return False
        elif count < self._count and self.silence_s < _STALL_S:
            return False  # It is late. If nothing newer follows, our own count was the wrong one.
        self._count, self._packet = count, data
        self.follow_properties()
        if (pulses := values[3:]) != self._pulses:  # Its loop is slower than our exchanges.
            self._pulses, (low, high) = pulses, self._pwm_range
            self.drive_rotors([throttle_of_pwm(pulse, low, high)
                               for pulse in pulses[:self._last_rotor + 1]])
            if self._servos:
                self.move_servos(self._without_boot_pulses(pulses))
        return True

    def _without_boot_pulses(self, pulses: tuple[int, ...]) -> list[int]:
        """A real board sends none until it has started, and so its servos stay where they are."""
        self._written_channels.update(channel for channel, pulse in enumerate(pulses)
                                      if self.status.is_ready or pulse not in _BOOT_PULSES_US)
        return [pulse if channel in self._written_channels else 0
                for channel, pulse in enumerate(pulses)]

    def _take_up(self, sender: Address) -> None:
        self._peer = sender
        self._hang_up()
        self._new_station((sender[0], self._port(_SERIAL_PORTS[2])))
        self._written_channels.clear()
        # It keeps them over a reboot, but not over a new start, so they are all set again.
        self._told = dict.fromkeys(self._told, math.nan)
        self.note_start()
        self._sim_parameters.note_start(self.station.mav)

    def take_up_properties(self) -> None:
        super().take_up_properties()
        self._pulses = ()
        self._pwm_range = self.handle.latest('esc.pwm_min'), self.handle.latest('esc.pwm_max')
        if self._escs:
            self._pwm_range = PULSES_US
        wanted = sensor_parameters(self.avionics.sensor_constant, self.home[2])
        wanted['SIM_RC_FAIL'] = self.handle.latest('rc.failed')
        self._untold = {name: value for name, value in wanted.items()
                        if value != self._told.get(name, self._described.get(name, 0))}

    def send_readings(self) -> None:
        if not self.exchanges % _SERVICE_PERIOD:
            self._serve_station()
        if self._escs:
            self._escs.service()
        position, velocity, orientation, _ = self.avionics.charted_motion()
        fields = self._ranges
        if self.airframe.is_plane:
            orientation = quaternion_product(orientation, self._body_from_nose)
            fields += b'"airspeed":%.3f,' % self.avionics.true_airspeed()
        (rate, force), (x, y, z, w) = self.avionics.imu(), swap_orientation(orientation)
        self._reply = _STATE % (
            _FIRST_STAMP_S + self.exchanges * _STAMP_S, *swap_flu_frd(rate), *swap_flu_frd(force),
            *swap_enu_ned(position), *swap_enu_ned(velocity), w, x, y, z, fields,
            self.status.is_heard or self.options.is_scripted)
        if self.exchanges == 1:  # It only reads a line that follows a newline.
            self._reply = b'\n' + self._reply
        before, self._replied_at = self._replied_at, time.monotonic()
        if self._replied_at - before > _STALL_S:
            self._drop_resends()
        assert self._peer
        self._socket.sendto(self._reply, self._peer)

    def _drop_resends(self) -> None:
        """An answer to each would stay in its queue, and delay all later ones by a step."""
        with contextlib.suppress(BlockingIOError):
            while self._socket.recv(2048, socket.MSG_PEEK | socket.MSG_DONTWAIT) == self._packet:
                self._socket.recv(2048)

    def _serve_station(self) -> None:
        self.station.service()
        for index, finder in enumerate(self.setup.readings.range_finders):
            if self.avionics.is_due(finder.kind, finder.index, RANGE_HZ) or not finder['rate']:
                self._range_fields[index] = range_field(index + 1, finder)
                self._ranges = b''.join(self._range_fields)
        if not self.status.is_heard:
            return
        self._sim_parameters.service()
        self._feed.service()
        if self._escs:
            self._escs.connect()
        mav = self.station.mav
        while self._untold:
            name, value = self._untold.popitem()
            self._told[name] = self.station.readback.wanted[name] = value
            self.station.send_parameter(name, value)
        if self.options.navigation == GNSS and self.avionics.is_due('gnss'):
            fix = self.avionics.fix()
            (latitude, longitude, altitude), velocity = fix or ((0, 0, 0), (0, 0, 0))
            horizontal, vertical, speed = self.avionics.gnss_accuracy()
            week, milliseconds = divmod(
                round(1000 * (_START_UTC_S - _GPS_EPOCH_UTC_S + _FIRST_STAMP_S + self.time)),
                7 * 86_400_000)
            mav.gps_input_send(
                round(1e6 * self.time), 0, 0, milliseconds, week, 3 if fix else 1,
                round(1e7 * latitude), round(1e7 * longitude), altitude, 0.8, 1.2,
                *swap_enu_ned(velocity), speed, self._sim_parameters.accuracy(horizontal),
                self._sim_parameters.accuracy(vertical),
                self._sim_parameters.satellites if fix else 0)
