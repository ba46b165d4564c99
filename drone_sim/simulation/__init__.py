"""The executive that runs the models, and the Simulation and the Airspace that users hold."""

from drone_sim.physics.locations import Property
from drone_sim.simulation.airspace import Airspace
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.simulation.simulation import Simulation
from drone_sim.simulation.snapshot import Snapshot
from drone_sim.simulation.state import State

__all__ = ['Airspace', 'Property', 'Simulation', 'Snapshot', 'State', 'VehicleHandle']
