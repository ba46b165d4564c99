"""Our ground station, as PX4 needs it."""

import math
import socket
import struct
from dataclasses import replace

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot.ground_station.link import SAME_MODES
from drone_sim.autopilot.ground_station.station import Message, Station
from drone_sim.autopilot.missions.items import LAND, WORLD, Item
from drone_sim.autopilot.px4.missions import for_px4
from drone_sim.kernel.vectors import rotate

# A mode's number is 100 times its main mode, and the one within that.
_AUTO = 4
_OWN_MODES = {
    'MANUAL': 100, 'ALTITUDE': 200, 'POSITION': 300, 'READY': 401, 'TAKEOFF': 402, 'HOLD': 403,
    'MISSION': 404, 'RETURN': 405, 'LAND': 406, 'FOLLOW': 408, 'PRECISION_LAND': 409,
    'VTOL_TAKEOFF': 410, 'ACRO': 500, 'OFFBOARD': 600, 'STABILIZED': 700, 'TERMINATION': 1000}
MODES = _OWN_MODES | {name: _OWN_MODES[own] for name, own in SAME_MODES.items()}
_SEARCH_FOR_TARGET = 2  # in a landing's second number
_POSE_HZ = 50


class Px4Station(Station):
    AUTO_NAME, FIRST_ITEM = 'MISSION', 0

    def _connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        connection.connect(self._address)
        return connection

    @property
    def streams(self) -> dict[int, float]:
        if not self._link.setup.readings.marker_camera:
            return super().streams
        return {**super().streams, mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED: _POSE_HZ,
                mavlink.MAVLINK_MSG_ID_ATTITUDE_QUATERNION: _POSE_HZ}

    def for_firmware(self, items: list[Item]) -> list[Item]:
        link = self._link
        if link.setup.readings.marker_camera:  # A mission file says by itself how it lands.
            items = [replace(item, numbers=(0, _SEARCH_FOR_TARGET, *item.numbers[2:]))
                     if (item.command, item.frame) == (LAND, WORLD) else item for item in items]
        x, y, z = link.airframe.body_from_nose[:, 0]
        east, north, _ = rotate(link.avionics.true_motion().orientation, (x, y, z))
        return for_px4(items, link.home, link.start, link.airframe, math.atan2(north, east))

    def _mode_number(self, custom_mode: int) -> int:
        main, inner = custom_mode >> 16 & 255, custom_mode >> 24
        return 100 * main + (inner if main == _AUTO else 0)

    def send_mode(self, mode: int) -> None:
        self.command(mavlink.MAV_CMD_DO_SET_MODE, mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED,
                     *divmod(mode, 100))

    def send_sticks(self, sticks: list[float]) -> None:
        roll, pitch, yaw = (round(2000 * sticks[index] - 1000) for index in (0, 1, 3))
        self.mav.manual_control_send(self.target[0], pitch, roll, round(1000 * sticks[2]), yaw, 0)

    def _value_of(self, parameter: Message) -> float:
        """A whole number comes in the bits of the float."""
        if parameter.param_type == mavlink.MAV_PARAM_TYPE_REAL32:
            return float(parameter.param_value)
        return float(struct.unpack('<i', struct.pack('<f', parameter.param_value))[0])

    def send_parameter(self, name: str, value: float) -> None:
        if not self.readback.is_whole(name):
            super().send_parameter(name, value)
            return
        whole = min(max(round(value), -2**31), 2**31 - 1)
        self.mav.param_set_send(*self.target, name.encode(),
                                struct.unpack('<f', struct.pack('<i', whole))[0],
                                mavlink.MAV_PARAM_TYPE_INT32)
