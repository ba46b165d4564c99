"""From a URDF or xacro file to a frozen Vehicle."""

from drone_sim.vehicle.loader import load_vehicle
from drone_sim.vehicle.parts.rotor import Rotor
from drone_sim.vehicle.vehicle import Vehicle

__all__ = ['Rotor', 'Vehicle', 'load_vehicle']
