"""What the links to firmwares that speak MAVLink share."""

from drone_sim.autopilot.ground_station.station import Station
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.readings.inventory import KINDS


class MavlinkLink(Link):
    READINGS, TAKES_ORDERS = tuple(KINDS), True
    station: Station

    def held_parameter(self, name: str) -> float:
        return self.station.readback.value_of(name)

    def set_parameter(self, name: str, value: float) -> None:
        self.station.orders.set_parameter(*self.station.readback.as_held(name, value))
