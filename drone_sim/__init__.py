"""Multirotor simulation from a URDF."""

from drone_sim.errors import DescriptionError, DivergenceError, InputError
from drone_sim.simulation import Simulation, State
from drone_sim.vehicle import Rotor, Vehicle, load_vehicle

__all__ = ['DescriptionError', 'DivergenceError', 'InputError', 'Rotor', 'Simulation', 'State',
           'Vehicle', 'load_vehicle']
