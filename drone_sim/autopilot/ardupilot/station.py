"""Our ground station, as ArduPilot needs it."""

import contextlib
import socket
import struct
from collections.abc import Mapping

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot import FLOW, GNSS
from drone_sim.autopilot.ardupilot.missions import for_ardupilot
from drone_sim.autopilot.ground_station.link import SAME_MODES
from drone_sim.autopilot.ground_station.station import Station
from drone_sim.autopilot.link import WAIT_S
from drone_sim.autopilot.missions.items import Item
from drone_sim.errors import FirmwareError

_PLANE_TYPES = (mavlink.MAV_TYPE_FIXED_WING, *range(19, 26))  # The others are VTOLs.
_NO_POSITION = ('drone_sim waits for its estimator to have a position from {}; for a flight by '
                'other sensors, set navigation to flow or motion_capture')
_OTHER_NAMES = {'POSITION': 'LOITER', 'FBWA': 'FLY_BY_WIRE_A', 'FBWB': 'FLY_BY_WIRE_B',
                **{px4: own for own, px4 in SAME_MODES.items()}}
_RADIO_PORT, _RADIO = 5501, struct.Struct('<8H')  # Each instance adds 10.


def modes_of(is_plane: bool) -> Mapping[str, int]:
    enum = 'PLANE_MODE' if is_plane else 'COPTER_MODE'
    modes = {entry.name.removeprefix(f'{enum}_'): number
             for number, entry in mavlink.enums[enum].items() if not entry.name.endswith('_END')}
    return modes | {name: modes[own] for name, own in _OTHER_NAMES.items() if own in modes}


class ArduPilotStation(Station):
    AUTO_NAME, FIRST_ITEM = 'AUTO', 1
    NEEDS_TAKEOFF = True
    # Its SITL answers about 50 a second. With its queue full, it drops other stations' too.
    PARAMETERS_AT_ONCE, PARAMETER_PERIOD_S = 1, 0.015

    def _connect(self) -> socket.socket:
        connection = socket.create_connection(self._address, WAIT_S)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def _check_vehicle_type(self, mav_type: int) -> None:
        if (mav_type in _PLANE_TYPES) != self._link.airframe.is_plane:
            raise FirmwareError('This build of ArduPilot is for another kind of vehicle; start '
                                f'{self._link.usual_program(self._link.handle.vehicle)}.')

    def for_firmware(self, items: list[Item]) -> list[Item]:
        return for_ardupilot(items, self._link.home, self._link.start, self._link.airframe)

    def send_mode(self, mode: int) -> None:
        self.command(mavlink.MAV_CMD_DO_SET_MODE, mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED, mode)

    def send_sticks(self, sticks: list[float]) -> None:
        """To its receiver. A pulse of 0 leaves a channel alone, as that of the mode has to be."""
        roll, pitch, throttle, yaw, _, _, aux3, aux4 = sticks
        if not self._status.is_armed:  # It would not arm with the throttle up.
            throttle = 0
        pulses = [round(1000 + 1000 * stick)
                  for stick in (roll, 1 - pitch, throttle, yaw, aux3, aux4)]
        address = self._address[0], _RADIO_PORT + 10 * self._link.options.instance
        with socket.socket(type=socket.SOCK_DGRAM) as radio, contextlib.suppress(OSError):
            radio.sendto(_RADIO.pack(*pulses[:4], 0, 0, *pulses[4:]), address)

    @property
    def streams(self) -> dict[int, float]:
        return {**super().streams, mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT: 2}

    @property
    def can_arm(self) -> bool:
        """Its checks pass sooner, for the modes that need no position."""
        navigation, estimator = self._link.options.navigation, self.latest.get('EKF_STATUS_REPORT')
        needed = mavlink.EKF_POS_HORIZ_REL if navigation == FLOW else mavlink.EKF_POS_HORIZ_ABS
        has_position = bool(estimator and estimator.flags & needed)
        source = 'GNSS' if navigation == GNSS else navigation
        self._status.awaited = '' if has_position else _NO_POSITION.format(source)
        return has_position and super().can_arm
