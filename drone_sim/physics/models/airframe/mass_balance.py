"""Mass, centre of mass and inertia as a payload comes, moves or goes.

They only change when a property is written, so this runs then, and has no part in a step.
"""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.vectors import point_position, point_velocity
from drone_sim.physics.model import Model, Write, WriteRule
from drone_sim.quantity import FINITE, POSITIVE, XYZ, Array, Indices, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.mass import (
    INERTIA_ENTRIES,
    MassProperties,
    can_rotate,
    inertia_entries,
    inertia_matrix,
    point_mass,
)
from drone_sim.vehicle.pose import on_rows

_QUANTITIES = (
    Quantity('mass', 'kg', 'Mass of the whole vehicle, payload included', POSITIVE),
    Quantity('center_of_mass', 'm', 'Centre of that mass, body frame', FINITE, XYZ),
    Quantity('inertia', 'kg·m²', 'Inertia tensor about the centre of mass, body frame', FINITE,
             INERTIA_ENTRIES),
)
_WHOLE = tuple(quantity.field for quantity in _QUANTITIES)
PAYLOAD = ('payload_mass', 'payload_position')
# The same without the payload. It is kept, so that dropping one restores the vehicle exactly.
_BARE = tuple(f'bare_{name}' for name in _WHOLE)


def _as_fields(names: tuple[str, ...], body: MassProperties) -> dict[str, Array]:
    return dict(zip(names, (body.mass, body.center, inertia_entries(body.inertia)), strict=True))


def _without_payload(whole: MassProperties, mass: Array, position: Array) -> MassProperties:
    if (whole.mass <= mass).any():
        raise InputError('mass includes the payload, so it must be more than payload.mass.')
    bare = whole + point_mass(-mass, position)
    if not can_rotate(bare.inertia):
        raise InputError('The inertia must be positive about every axis, without the payload too; '
                         'raise inertia.xx, .yy and .zz, or lower the products.')
    return bare


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    whole = MassProperties(np.array(vehicle.mass), vehicle.center_of_mass, vehicle.inertia)
    bare = _without_payload(whole, vehicle.constants.get('payload.mass', np.array(0.0)),
                            vehicle.constants.get('payload.position', np.zeros(3)))
    return {**_as_fields(_WHOLE, whole), **_as_fields(_BARE, bare)}


def _read(tiles: Tiles, names: tuple[str, ...], chosen: Indices) -> MassProperties:
    mass, center, entries = (tiles.read(name, chosen) for name in names)
    return MassProperties(mass, center, inertia_matrix(entries))


def _write(tiles: Tiles, names: tuple[str, ...], body: MassProperties, chosen: Indices) -> None:
    for name, values in _as_fields(names, body).items():
        tiles.write(name, values, chosen)


def _changed(tiles: Tiles, before: dict[str, Array]) -> Indices:
    """The vehicles for which one of these fields is no longer as it was."""
    return np.flatnonzero(np.any([(tiles.read(name) != old).reshape(tiles.count, -1).any(axis=1)
                                  for name, old in before.items()], axis=0))


def _balance(write: Write) -> None:
    """The payload comes first, so that a total that is given with it stands."""
    tiles, wholes = write.tiles, [name for name in _WHOLE if name in write.given]
    for name in wholes:
        tiles.write(name, write.before[name])
    old_center = tiles.read('center_of_mass')
    loaded = _changed(tiles, {name: write.before[name] for name in PAYLOAD
                              if name in write.given})
    if len(loaded):
        payload = point_mass(*(tiles.read(name, loaded) for name in PAYLOAD))
        _write(tiles, _WHOLE, _read(tiles, _BARE, loaded) + payload, loaded)
    followed = {name: tiles.read(name) for name in wholes}
    for name, old in followed.items():
        tiles.write(name, np.where(np.isnan(write.given[name]), old, write.given[name]))
    if len(weighed := _changed(tiles, followed)):
        _write(tiles, _BARE, _without_payload(_read(tiles, _WHOLE, weighed), *(
            tiles.read(name, weighed) for name in PAYLOAD)), weighed)
    if len(moved := _changed(tiles, {'center_of_mass': old_center})):
        _keep_origin_still(tiles, moved, tiles.read('center_of_mass', moved) - old_center[moved])


def add_payload(tile: Tile) -> None:
    """What the rule does with a payload, for a tile of symbols."""
    (i,) = lanes(tile)
    mass, center, entries, *payload = (np.array([getattr(tile, name)[i]], object)
                                       for name in (*_BARE, *PAYLOAD))
    whole = MassProperties(mass, center, inertia_matrix(entries)) + point_mass(*payload)
    for name, values in _as_fields(_WHOLE, whole).items():
        getattr(tile, name)[i] = values[0]


def _keep_origin_still(tiles: Tiles, moved: Indices, shift: Array) -> None:
    """The stored motion is that of the centre of mass, so it moves when that does."""
    orientation, rate = tiles.read('orientation', moved), tiles.read('rate_body', moved)
    tiles.write('position_world', on_rows(point_position, tiles.read('position_world', moved),
                                          orientation, shift), moved)
    for name in ('velocity_world', 'start_velocity'):
        tiles.write(name, on_rows(point_velocity, tiles.read(name, moved), orientation, rate,
                                  shift), moved)


MASS_BALANCE = Model(
    quantities=_QUANTITIES,
    constants={name: quantity.size for name, quantity in zip(_BARE, _QUANTITIES, strict=True)},
    describe=_describe, rules=(WriteRule((*_WHOLE, *PAYLOAD), _balance),))
