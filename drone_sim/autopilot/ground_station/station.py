"""A small ground station: it listens to a firmware over MAVLink, and gives it a mission.

It runs on simulated time, and only while the firmware waits for us, so that a flight repeats.
"""

import abc
import contextlib
import math
import re
import socket
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot import FLOW, GNSS
from drone_sim.autopilot.ground_station.mission_upload import MissionUpload
from drone_sim.autopilot.ground_station.orders import Orders
from drone_sim.autopilot.ground_station.readback import Readback
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.missions.items import Item
from drone_sim.errors import warn
from drone_sim.physics.frames import swap_enu_ned
from drone_sim.physics.geodesy import geodetic_from_world, world_from_geodetic

_REFUSAL = re.compile('(PreArm|Arm|Preflight Fail|Preflight|Arming denied): *')
_ESTIMATE_HZ, _STATUS_HZ = 25, 5
_UNHEARD_S, _PARAMETER_S = 20.0, 5.0
_STICKS_PERIOD_S, _MODE_PERIOD_S = 0.02, 0.1

Procedure = Iterator[None]  # It yields to let time pass.
Message = Any  # pymavlink's have no types


def new_protocol(sender: object, system: int, component: int) -> Any:
    protocol = mavlink.MAVLink(sender, system, component)
    protocol.robust_parsing = True  # Noise then comes as BAD_DATA, and not as an exception.
    return protocol


class Station(abc.ABC):
    AUTO_NAME: ClassVar[str]
    FIRST_ITEM: ClassVar[int]  # its number, in the firmware
    NEEDS_TAKEOFF: ClassVar[bool] = False  # as an item, or else it takes off by itself
    PARAMETERS_AT_ONCE: ClassVar[int] = 8  # that are asked for
    PARAMETER_PERIOD_S: ClassVar[float] = 0  # 0 is in each service

    def __init__(self, link: Link, address: tuple[str, int], readback: Readback) -> None:
        self._link, self._status, self._address = link, link.status, address
        # Where the user has no ground station, ours is the one whose loss is a failsafe.
        system = 255 if link.options.is_scripted else 254
        self.mav = new_protocol(self, system, mavlink.MAV_COMP_ID_MISSIONPLANNER)
        self._socket: socket.socket | None = None
        self.target = (0, 0)
        self._heartbeat_at = self._connect_at = self._sticks_at = self._mode_at = 0.0
        self.readback = readback
        self.on_parameter: Callable[[str, float], None] = lambda name, value: None
        self._mission, self.orders = MissionUpload(self, link), Orders(self, link)
        self.latest: dict[str, Message] = {}  # by type
        self._text = ''
        self._procedure = self._run()

    @abc.abstractmethod
    def _connect(self) -> socket.socket:
        """It may raise OSError."""

    @abc.abstractmethod
    def send_mode(self, mode: int) -> None: ...

    @abc.abstractmethod
    def send_sticks(self, sticks: list[float]) -> None:
        """In the order of the rc properties, each from 0 to 1."""

    def _mode_number(self, custom_mode: int) -> int:
        return custom_mode

    def send_parameter(self, name: str, value: float) -> None:
        self.mav.param_set_send(*self.target, name.encode(), value, mavlink.MAV_PARAM_TYPE_REAL32)

    @abc.abstractmethod
    def for_firmware(self, items: list[Item]) -> list[Item]: ...

    def _check_vehicle_type(self, mav_type: int) -> None:  # noqa: B027
        """For a firmware that has a program for each."""

    def _value_of(self, parameter: Message) -> float:
        return float(parameter.param_value)

    @property
    def streams(self) -> dict[int, float]:
        return {mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: _ESTIMATE_HZ,
                mavlink.MAVLINK_MSG_ID_HEARTBEAT: _STATUS_HZ,
                mavlink.MAVLINK_MSG_ID_MISSION_CURRENT: _STATUS_HZ,
                mavlink.MAVLINK_MSG_ID_SYS_STATUS: _STATUS_HZ,
                mavlink.MAVLINK_MSG_ID_ATTITUDE: _ESTIMATE_HZ}

    @property
    def can_arm(self) -> bool:
        status = self.latest.get('SYS_STATUS')
        return bool(status and status.onboard_control_sensors_health
                    & mavlink.MAV_SYS_STATUS_PREARM_CHECK)

    def write(self, data: bytes) -> None:
        """For pymavlink. All that matters is asked again, so a message may be lost."""
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.send(data)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    def service(self) -> None:
        now = self._link.time
        if not self._status.is_ready:  # It may have started in the air.
            x, y, z = self._link.avionics.true_motion().position
            self._link.start = x, y, z
        if not self._socket and now >= self._connect_at:
            self._connect_at = now + 0.5
            with contextlib.suppress(OSError):
                self._socket = self._connect()
                self._socket.setblocking(False)
        while self._socket:
            try:
                data = self._socket.recv(65536)
            except OSError:  # Nothing has come, or nobody listens yet.
                break
            if not data and self._socket.type == socket.SOCK_STREAM:  # A datagram may be empty.
                self.close()
            for message in self.mav.parse_buffer(data) or ():
                self._take(message)
        if now >= self._heartbeat_at and not self._link.handle.latest('ground_link.failed'):
            self._heartbeat_at = now + 1
            self.mav.heartbeat_send(mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0)
        if self._status.is_heard:
            self.orders.service()
            if self._link.options.has_radio and now >= self._sticks_at:
                self._sticks_at = now + _STICKS_PERIOD_S
                self._serve_radio()
        if self._awaits_heartbeat and now >= self._mode_at:
            self._mode_at = now + _MODE_PERIOD_S
            self.command(mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_HEARTBEAT)
        next(self._procedure, None)

    @property
    def _awaits_heartbeat(self) -> bool:
        """It tells of the mode and of arming, and PX4 sends only one a second unless asked."""
        options, status = self._link.options, self._status
        if status.is_armed:
            return options.reads_mode
        return options.is_scripted and status.mode == self.AUTO_NAME

    def _serve_radio(self) -> None:
        if not self._link.handle.latest('rc.failed'):
            self.send_sticks(self._link.avionics.sticks())

    def _send_origin(self) -> None:
        """With no GNSS, it is told where on Earth its estimate counts from."""
        link = self._link
        origin = link.start if link.options.navigation == FLOW else (0.0, 0.0, 0.0)
        latitude, longitude, altitude = geodetic_from_world(link.home, origin)
        self.mav.set_gps_global_origin_send(self.target[0], round(1e7 * latitude),
                                            round(1e7 * longitude), round(1e3 * altitude))
        self.command(mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_GPS_GLOBAL_ORIGIN)

    def command(self, command: int, *numbers: float) -> None:
        self.mav.command_long_send(*self.target, command, 0, *numbers, *[0] * (7 - len(numbers)))

    def until(self, is_done: Callable[[], object], ask: Callable[[], None],
               period: float = 1.0, longest: float = math.inf) -> Procedure:
        ask_at, end = 0.0, self._link.time + longest
        while not is_done() and self._link.time < end:
            if self._link.time >= ask_at:
                ask_at = self._link.time + period
                ask()
            yield

    def _run(self) -> Procedure:
        link, status = self._link, self._status
        yield from self.until(lambda: status.is_heard, lambda: None, longest=_UNHEARD_S)
        if not status.is_heard:
            warn(f'{link.NAME} flies, but does not answer over MAVLink, so its modes and messages '
                 'are not shown; start it with the command that was printed.')
            yield from self.until(lambda: status.is_heard, lambda: None)
        self._check_vehicle_type(self.latest['HEARTBEAT'].type)
        for stream, rate in self.streams.items():
            yield from self._ask_for(stream, rate)
        yield from self._check_parameters()
        if link.options.navigation != GNSS:
            status.awaited = 'it does not take an origin for its estimate'
            yield from self.until(lambda: 'GPS_GLOBAL_ORIGIN' in self.latest, self._send_origin)
            status.awaited = ''
        yield from self.until(lambda: self.can_arm or status.is_armed or self._mission.is_missed,
                              lambda: self.command(mavlink.MAV_CMD_RUN_PREARM_CHECKS), 5)
        status.note_ready()
        if link.options.mission:
            yield from self._mission.fly()

    def _ask_for(self, stream: int, rate: float) -> Procedure:
        self.latest.pop('COMMAND_ACK', None)
        return self.until(lambda: 'COMMAND_ACK' in self.latest, lambda: self.command(
            mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, stream, 1e6 / rate))

    def _check_parameters(self) -> Procedure:
        unanswered = self.readback.unanswered

        def ask() -> None:
            for _ in range(min(len(unanswered), self.PARAMETERS_AT_ONCE)):
                self.mav.param_request_read_send(*self.target, unanswered[0].encode(), -1)
                unanswered.rotate(-1)  # They take turns.

        def is_answered() -> bool:
            return len(unanswered) < left

        left = math.inf
        while unanswered and is_answered():  # for as long as answers come
            left = len(unanswered)
            yield from self.until(is_answered, ask, self.PARAMETER_PERIOD_S,
                                  _PARAMETER_S + 2 * left * self.PARAMETER_PERIOD_S)
        self.readback.conclude()

    def _take(self, message: Message) -> None:
        kind, status = message.get_type(), self._status
        if kind == 'HEARTBEAT' and message.autopilot != mavlink.MAV_AUTOPILOT_INVALID:
            self.target = message.get_srcSystem(), message.get_srcComponent()
            status.note_mode(status.name_of(self._mode_number(message.custom_mode)),
                             bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED))
        elif (message.get_srcSystem(), message.get_srcComponent()) != self.target and (
                kind != 'STATUSTEXT'):
            return
        self.latest[kind] = message
        if kind == 'ATTITUDE':
            status.note_attitude(message.roll, message.pitch, message.yaw)
        elif kind == 'GLOBAL_POSITION_INT' and (message.lat or message.lon):
            x, y, _ = world_from_geodetic(self._link.home,
                                          (message.lat / 1e7, message.lon / 1e7, 0))
            velocity = swap_enu_ned((message.vx / 100, message.vy / 100, message.vz / 100))
            status.note_motion((x, y, self._link.start[2] + message.relative_alt / 1e3), velocity)
        elif kind == 'STATUSTEXT':
            self._take_text(message)
        elif kind == 'PARAM_VALUE':
            name, value = message.param_id, self._value_of(message)
            is_whole = message.param_type != mavlink.MAV_PARAM_TYPE_REAL32
            self.readback.note_held(name, value, is_whole)
            self.orders.note_held(name, value, is_whole)
            self.on_parameter(name, value)
        elif kind.startswith('MISSION_') and not getattr(message, 'mission_type', 0):
            self._mission.take(kind, message)

    def _take_text(self, message: Message) -> None:
        """A long one comes in pieces, all but the last of which are full."""
        self._text += message.text
        if not message.id or len(message.text) < 50:
            text, self._text = self._text.strip(), ''
            if refusal := _REFUSAL.match(text):
                self._status.refuse(text[refusal.end():])
            else:
                self._status.tell(text)
