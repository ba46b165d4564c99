"""Filling tiles with a vehicle's constants."""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.order import LAYOUT, MODELS, PARTS, QUANTITIES
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle


def described_values(vehicle: Vehicle, dt: float) -> dict[str, ArrayLike]:
    """By field or table: all that is not zero at first, apart from derived values."""
    values: dict[str, ArrayLike] = {
        quantity.field: vehicle.constants.get(quantity.name, quantity.default)
        for quantity in QUANTITIES if quantity.default or quantity.name in vehicle.constants}
    for model in MODELS:
        values |= model.describe(vehicle, dt) if model.describe else {}
    return values


def described_numbers(vehicle: Vehicle, dt: float) -> Array:
    """All of those in a row, to tell one vehicle from another."""
    return np.concatenate([np.ravel(np.asarray(value, dtype=float))
                           for value in described_values(vehicle, dt).values()])


def tiles_for(vehicle: Vehicle, count: int, dt: float) -> Tiles:
    tiles = Tiles(LAYOUT, {part.name: len(part.prefixes(vehicle)) for part in PARTS}, count, dt)
    for name, value in described_values(vehicle, dt).items():
        if name in LAYOUT.tables:
            tiles.set_table(name, value)
        elif 0 not in tiles.shape(name):
            tiles.write(name, value)
    for model in MODELS:
        if model.prepare:
            model.prepare(tiles)
    return tiles
