"""Mass, centre of mass and inertia as a payload comes, moves or goes.

They only change when a property is written, so this runs then, and has no part in a step.
"""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Lane, Real, Tile, any_lane, lanes, where
from drone_sim.kernel.vectors import choose, point_position, point_velocity, subtract
from drone_sim.physics.estimate_rules import or_else
from drone_sim.physics.model import KernelRule, Model
from drone_sim.quantity import FINITE, POSITIVE, XYZ, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.mass import INERTIA_ENTRIES, Body, inertia_entries, joined, resists_turning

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
_REFUSALS = ('mass includes the payload, so it must be more than payload.mass.',
             'The inertia must be positive about every axis, without the payload too; raise '
             'inertia.xx, .yy and .zz, or lower the products.')
_POINT = (0.0,) * 6  # the inertia of a payload about its own centre


def _refusal(is_weighed: Real, bare: Body) -> int:
    if any_lane(is_weighed & (bare[0] <= 0.0)):
        return 1
    return 2 if any_lane(where(resists_turning(bare[2]), False, is_weighed)) else 0


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    whole = vehicle.mass, tuple(vehicle.center_of_mass), tuple(inertia_entries(vehicle.inertia))
    with np.errstate(all='ignore'):
        bare = joined(whole, (-vehicle.constants.get('payload.mass', np.array(0.0)),
                              tuple(vehicle.constants.get('payload.position', np.zeros(3))),
                              _POINT))
    if refusal := _refusal(True, bare):
        raise InputError(_REFUSALS[refusal - 1])
    return dict(zip((*_WHOLE, *_BARE), (*whole, *bare), strict=True))


def _whole(tile: Tile, i: Lane) -> Body:
    return tile.mass[i], tile.center_of_mass[i], tile.inertia[i]


def _bare(tile: Tile, i: Lane) -> Body:
    return tile.bare_mass[i], tile.bare_center_of_mass[i], tile.bare_inertia[i]


def _loaded(tile: Tile, i: Lane) -> Body:
    return joined(_bare(tile, i), (tile.payload_mass[i], tile.payload_position[i], _POINT))


def _choose_body(condition: Real, a: Body, b: Body) -> Body:
    return (where(condition, a[0], b[0]), choose(condition, a[1], b[1]),
            choose(condition, a[2][0:3], b[2][0:3]) + choose(condition, a[2][3:6], b[2][3:6]))


def _numbers(body: Body) -> tuple[Real, ...]:
    return (body[0], *body[1], *body[2])


def _differs(new: tuple[Real, ...], old: tuple[Real, ...]) -> Real:
    """NaN counts as no change."""
    differs = False
    for row in range(len(new)):
        differs = differs | (abs(new[row] - old[row]) > 0.0)
    return differs


def _given_or(given: tuple[Real, ...], other: tuple[Real, ...]) -> tuple[Real, Real, Real]:
    return or_else(given[0], other[0]), or_else(given[1], other[1]), or_else(given[2], other[2])


def _balance(tile: Tile, before: Tile, given: Tile) -> int:
    """The payload comes first, so that a total that is given with it stands."""
    for i in lanes(tile):
        is_loaded = _differs((tile.payload_mass[i], *tile.payload_position[i]),
                             (before.payload_mass[i], *before.payload_position[i]))
        followed = _choose_body(is_loaded, _loaded(tile, i), _whole(before, i))
        mass, center, inertia = _whole(given, i)
        whole = (or_else(mass, followed[0]), _given_or(center, followed[1]),
                 _given_or(inertia, followed[2]) + _given_or(inertia[3:6], followed[2][3:6]))
        tile.mass[i], tile.center_of_mass[i], tile.inertia[i] = whole

        is_weighed = _differs(_numbers(whole), _numbers(followed))
        bare = joined(whole, (-tile.payload_mass[i], tile.payload_position[i], _POINT))
        refusal = _refusal(is_weighed, bare)
        if refusal:
            return refusal
        tile.bare_mass[i], tile.bare_center_of_mass[i], tile.bare_inertia[i] = _choose_body(
            is_weighed, bare, _bare(tile, i))
    return 0


def add_payload(tile: Tile) -> None:
    """What the rule does with a payload, for a tile of symbols."""
    for i in lanes(tile):
        tile.mass[i], tile.center_of_mass[i], tile.inertia[i] = _loaded(tile, i)


def _keep_origin_still(tile: Tile, before: Tile, _: Tile) -> int:
    """The stored motion is that of the centre of mass, so it moves when that does."""
    for i in lanes(tile):
        center, old_center = tile.center_of_mass[i], before.center_of_mass[i]
        is_moved, shift = _differs(center, old_center), subtract(center, old_center)
        q, rate = tile.orientation[i], tile.rate_body[i]
        position = tile.position_world[i]
        tile.position_world[i] = choose(is_moved, point_position(position, q, shift), position)
        for field in (tile.velocity_world, tile.start_velocity):
            field[i] = choose(is_moved, point_velocity(field[i], q, rate, shift), field[i])
    return 0


MASS_BALANCE = Model(
    quantities=_QUANTITIES,
    constants={name: quantity.size for name, quantity in zip(_BARE, _QUANTITIES, strict=True)},
    describe=_describe, rules=(KernelRule(_balance, _REFUSALS), KernelRule(_keep_origin_still)))
