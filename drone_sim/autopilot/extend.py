"""All that a package needs to add a firmware."""

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.missions.items import Item
from drone_sim.autopilot.options import Options, Setup
from drone_sim.autopilot.status import Status
from drone_sim.errors import FirmwareError
from drone_sim.simulation.coupling.avionics import Avionics

__all__ = ['Airframe', 'Avionics', 'FirmwareError', 'Item', 'Link', 'Options', 'Setup', 'Status']
