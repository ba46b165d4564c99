"""Multirotor simulation from a URDF."""

from drone_sim.errors import DescriptionError, DivergenceError, InputError
from drone_sim.simulation import Property, Simulation, Snapshot, State
from drone_sim.vehicle import Rotor, Vehicle, load_vehicle

__all__ = ['DescriptionError', 'DivergenceError', 'InputError', 'Property', 'Rotor', 'Simulation',
           'Snapshot', 'State', 'Vehicle', 'load_vehicle']
