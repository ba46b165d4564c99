"""What the links to firmwares that speak MAVLink share."""

import math

from drone_sim.autopilot.ground_station.station import Station
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.readings.inventory import KINDS

# ArduPilot's and PX4's names for the usual modes. Both serve, so that one scenario suits both.
SAME_MODES = {'AUTO': 'MISSION', 'RTL': 'RETURN', 'LOITER': 'HOLD', 'ALT_HOLD': 'ALTITUDE',
              'STABILIZE': 'STABILIZED', 'GUIDED': 'OFFBOARD'}


class MavlinkLink(Link):
    READINGS, TAKES_ORDERS = tuple(KINDS), True
    station: Station

    def held_parameter(self, name: str) -> float:
        readback = self.station.readback
        if self.station.orders.is_pending(readback.as_held(name, 0)[0]):
            return math.nan
        return readback.value_of(name)

    def set_parameter(self, name: str, value: float) -> None:
        name, value = self.station.readback.as_held(name, value)
        if self.station.readback.is_whole(name) and not math.isclose(value, round(value)):
            self.warn_once(name, f'{name} is a whole number in {self.NAME}, so {value:g} loses '
                           'its fraction.')
        self.station.orders.set_parameter(name, value)
