"""Filling tiles with a vehicle's constants."""

import numpy as np

from drone_sim.control.tuning import default_gains
from drone_sim.physics.models import mass_balance
from drone_sim.physics.tiles import Tiles
from drone_sim.simulation.order import LAYOUT, QUANTITIES
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.contact import contact_constants
from drone_sim.vehicle.mass import inertia_entries
from drone_sim.vehicle.rotor import ROTOR_CONSTANTS
from drone_sim.vehicle.sensors import SENSORS


def tiles_for(vehicle: Vehicle, count: int, dt: float) -> Tiles:
    tiles = Tiles(LAYOUT, vehicle, count, dt)
    contact = contact_constants(vehicle.mass, dt, vehicle.constants)
    values = {
        **{quantity.field: quantity.default for quantity in QUANTITIES},
        **{name.replace('.', '_'): value for name, value in vehicle.constants.items()},
        **{f'contact_{name}': value for name, value in contact.items()},
        **default_gains(vehicle, dt),
        'mass': vehicle.mass,
        'center_of_mass': vehicle.center_of_mass,
        'inertia': inertia_entries(vehicle.inertia),
        **{f'rotor.{name}': [getattr(rotor, name) for rotor in vehicle.rotors] for name in (
            'position', 'axis', 'spin_sign', *(constant.name for constant in ROTOR_CONSTANTS))},
    }
    for kind in SENSORS:
        pose = vehicle.mount(kind).body_from_sensor
        values |= {f'{kind}_mount': pose.position, f'{kind}_turn': pose.quaternion}
    for name, value in values.items():
        # Fresh memory is zero, and stays free while nothing writes to it.
        if np.any(value):
            tiles.write(name, value)
    mass_balance.whole_changed(tiles, np.ones(count, dtype=bool))
    return tiles
