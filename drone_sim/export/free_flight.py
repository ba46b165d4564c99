"""The models that an export leaves out. It has all the others, so a new one needs no entry."""

from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.model import Model
from drone_sim.physics.models.air.turbulence import TURBULENCE
from drone_sim.physics.models.rotor.downwash import DOWNWASH, WAKE_SOURCE
from drone_sim.physics.models.rotor.esc import DELAY_COMMANDS, RESTORE_COMMANDS
from drone_sim.physics.order import CONTACT, FLIGHT_CONTROL, MODELS, SENSING

_LEFT_OUT = {
    'contact': CONTACT,
    'turbulence': (TURBULENCE,),
    'the sensors and their noise': SENSING,
    'esc.delay': (DELAY_COMMANDS, RESTORE_COMMANDS),
    'downwash': (DOWNWASH, WAKE_SOURCE),
    'the built-in controller': FLIGHT_CONTROL,
}
FREE_FLIGHT = tuple(model for model in MODELS
                    if not any(model in models for models in _LEFT_OUT.values()))
# Nothing carries the vehicle, and a load that reaches endlessly far up never meets the ground.
NO_CONTACT = {'on_ground': 0.0, 'slung_load_radius': float('-inf')}


def left_out_of(tiles: Tiles) -> list[str]:
    """Those that this vehicle has."""
    def is_on(model: Model) -> bool:
        return any(map(tiles.any, model.switches)) or not (model.switches or model.needs)

    return [name for name, models in _LEFT_OUT.items() if any(map(is_on, models))
            or (name == 'downwash' and tiles.any('downwash_area'))]
