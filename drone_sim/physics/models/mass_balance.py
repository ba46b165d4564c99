"""Mass, centre of mass and inertia as a payload comes, moves or goes.

They only change when a property is written, so this runs then, and has no part in a step.
"""

import numpy as np

from drone_sim.errors import InputError
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import FINITE, POSITIVE, XYZ, Mask, Quantity
from drone_sim.vehicle.mass import (
    INERTIA_ENTRIES,
    MassProperties,
    can_rotate,
    inertia_entries,
    inertia_matrix,
    point_mass,
)

QUANTITIES = (
    Quantity('mass', 'kg', 'Mass of the whole vehicle, payload included', POSITIVE),
    Quantity('center_of_mass', 'm', 'Centre of that mass, body frame', FINITE, XYZ),
    Quantity('inertia', 'kg·m²', 'Inertia tensor about the centre of mass, body frame', FINITE,
             INERTIA_ENTRIES),
)
WHOLE = tuple(quantity.field for quantity in QUANTITIES)
PAYLOAD = ('payload_mass', 'payload_position')
# The same without the payload. It is kept, so that dropping one restores the vehicle exactly.
BARE = tuple(f'bare_{name}' for name in WHOLE)
FIELDS = {name: quantity.size for name, quantity in zip(BARE, QUANTITIES, strict=True)}


def _read(tiles: Tiles, names: tuple[str, ...]) -> MassProperties:
    mass, center, entries = map(tiles.read, names)
    return MassProperties(mass, center, inertia_matrix(entries))


def _write(
    tiles: Tiles, names: tuple[str, ...], body: MassProperties, changed: Mask,
) -> None:
    for name, values in zip(names, (body.mass, body.center, inertia_entries(body.inertia)),
                            strict=True):
        tiles.write(name, values[changed], np.flatnonzero(changed))


def payload_changed(tiles: Tiles, changed: Mask) -> None:
    """Bring the whole up to date, for the vehicles marked in `changed`."""
    _write(tiles, WHOLE, _read(tiles, BARE) + point_mass(*map(tiles.read, PAYLOAD)), changed)


def whole_changed(tiles: Tiles, changed: Mask) -> None:
    """Bring the part without the payload up to date, or refuse a whole that can't be."""
    whole, (mass, position) = _read(tiles, WHOLE), map(tiles.read, PAYLOAD)
    if (whole.mass <= mass).any():
        raise InputError('mass includes the payload, so it must be more than payload.mass.')
    bare = whole + point_mass(-mass, position)
    if not can_rotate(bare.inertia):
        raise InputError('The inertia must be positive about every axis, without the payload too; '
                         'raise inertia.xx, .yy and .zz, or lower the products.')
    _write(tiles, BARE, bare, changed)
