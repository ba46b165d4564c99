"""The models that an export leaves out. It has all the others, so a new one needs no entry."""

from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.model import Model
from drone_sim.physics.model_set import ModelSet
from drone_sim.physics.models.air.turbulence import TURBULENCE
from drone_sim.physics.models.rotor.downwash import DOWNWASH, WAKE_SOURCE
from drone_sim.physics.models.rotor.esc import DELAY_COMMANDS, RESTORE_COMMANDS
from drone_sim.physics.order import CONTACT, FLIGHT_CONTROL
from drone_sim.physics.selection import models_on

# Nothing carries the vehicle, and a load that reaches endlessly far up never meets the ground.
NO_CONTACT = {'on_ground': 0.0, 'slung_load_radius': float('-inf')}


def _left_out(models: ModelSet) -> dict[str, tuple[Model, ...]]:
    return {
        'contact': CONTACT,
        'turbulence': (TURBULENCE,),
        'the sensors and their noise': models.sensing,
        'esc.delay': (DELAY_COMMANDS, RESTORE_COMMANDS),
        'downwash': (DOWNWASH, WAKE_SOURCE),
        'the built-in controller': FLIGHT_CONTROL,
    }


def free_flight(models: ModelSet) -> list[Model]:
    left_out = {model for group in _left_out(models).values() for model in group}
    return [model for model in models.ordered if model not in left_out]


def left_out_of(models: ModelSet, tiles: Tiles) -> list[str]:
    """Those that this vehicle has."""
    return [name for name, group in _left_out(models).items()
            if models_on(group, tiles.any, tiles.tables)
            or (name == 'downwash' and tiles.any('downwash_area'))]
