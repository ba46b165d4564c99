"""Drone simulation from a URDF."""

import importlib
from typing import TYPE_CHECKING

from drone_sim.errors import DescriptionError, DivergenceError, InputError
from drone_sim.installation import use_private_packages

if TYPE_CHECKING:
    from drone_sim.analysis import LinearModel, Trim, find_trim, linearize
    from drone_sim.simulation import Airspace, Property, Simulation, Snapshot, State, VehicleHandle
    from drone_sim.vehicle import Rotor, Vehicle, load_vehicle

__all__ = ['Airspace', 'DescriptionError', 'DivergenceError', 'InputError', 'LinearModel',
           'Property', 'Rotor', 'Simulation', 'Snapshot', 'State', 'Trim', 'Vehicle',
           'VehicleHandle', 'find_trim', 'linearize', 'load_vehicle']

use_private_packages()


def __getattr__(name: str) -> object:
    """On first use, so that the command line answers, and takes signals, before numpy loads."""
    if name not in __all__:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    layer = 'simulation'
    if name in ('Rotor', 'Vehicle', 'load_vehicle'):
        layer = 'vehicle'
    elif name in ('LinearModel', 'Trim', 'find_trim', 'linearize'):
        layer = 'analysis'
    globals()[name] = getattr(importlib.import_module(f'{__name__}.{layer}'), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
