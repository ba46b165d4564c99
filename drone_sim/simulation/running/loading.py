"""Filling tiles with a vehicle's constants."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import DescriptionError, InputError, suggest
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.model import Model, Write, WriteRule
from drone_sim.physics.model_set import models_of
from drone_sim.quantity import Array, Quantity
from drone_sim.vehicle import Vehicle


def described_values(vehicle: Vehicle, dt: float) -> dict[str, ArrayLike]:
    """By field or table: all that is not zero at first, apart from derived values."""
    models = models_of(vehicle)
    values: dict[str, ArrayLike] = {
        quantity.field: vehicle.constants.get(quantity.name, quantity.default)
        for quantity in models.quantities
        if quantity.default or quantity.name in vehicle.constants}
    for part, constants in models.stated_by_part:
        prefixes = part.prefixes_in(vehicle)
        for constant in constants:
            values[constant.field] = [_stated(vehicle, names[0], constant) for names in prefixes]
    for model in models.ordered:
        if model.describe:
            described = model.describe(vehicle, dt)
            if model.is_added:
                _check_described(model, described)
            values |= described
    return values


def _check_described(model: Model, values: Mapping[str, ArrayLike]) -> None:
    subject, known = f'The model "{model.name}": describe gives', [*model.fields, *model.tables]
    for name, value in values.items():
        if name not in known:
            raise InputError(f'{subject} "{name}", which it has not declared. '
                             f'{suggest(name, known)}')
        if name in model.tables and np.shape(value)[1:] not in ((), (model.tables[name],)):
            raise InputError(f'{subject} "{name}" the shape {np.shape(value)}; give each row '
                             f'the {model.tables[name]} columns that its tables declare.')


def _stated(vehicle: Vehicle, prefix: str, constant: Quantity) -> Array:
    default = np.full(constant.size if constant.size > 1 else (), constant.default, float)
    return vehicle.constants.get(f'{prefix}.{constant.attribute}', default)


def tiles_for(vehicle: Vehicle, count: int, dt: float) -> Tiles:
    models = models_of(vehicle)
    part_counts = {part.name: len(part.prefixes_in(vehicle)) for part in models.parts}
    tiles = Tiles(models.layout, part_counts, count, dt)
    for name, value in described_values(vehicle, dt).items():
        if name in tiles.tables:
            tiles.set_table(name, value)
        elif 0 not in tiles.shape(name):
            tiles.write(name, value)
    for model in models.added:
        _apply_rules(model, tiles, vehicle)
    for model in models.ordered:
        if model.prepare:
            model.prepare(tiles)
    return tiles


def _apply_rules(model: Model, tiles: Tiles, vehicle: Vehicle) -> None:
    """What a description states for a user's model counts as written."""
    for rule in model.rules:
        if not isinstance(rule, WriteRule):
            continue
        given = {field: tiles.read(field) for field in rule.fields}
        try:
            rule.apply(Write(tiles, vehicle, given, tiles.read))
        except InputError as error:
            raise DescriptionError(f'{vehicle.source}: {error}') from None
