"""The executive that runs the models, and the Simulation that users hold."""

from drone_sim.simulation.properties import Property
from drone_sim.simulation.simulation import Simulation
from drone_sim.simulation.snapshot import Snapshot
from drone_sim.simulation.state import State

__all__ = ['Property', 'Simulation', 'Snapshot', 'State']
