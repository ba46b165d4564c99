"""All that a package needs to add a log format."""

from drone_sim.logs.formats import LogFormat
from drone_sim.logs.recording import Recording, Signal, signal
from drone_sim.logs.rotors import commanded_rpm
from drone_sim.logs.units import Hints

__all__ = ['Hints', 'LogFormat', 'Recording', 'Signal', 'commanded_rpm', 'signal']
