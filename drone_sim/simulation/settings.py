"""Writing properties: all of a set of changes or none, with everything that follows from them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError, suggest
from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.physics.model import Write
from drone_sim.physics.model_set import models_of
from drone_sim.quantity import Array, Range
from drone_sim.simulation import inputs
from drone_sim.simulation.properties import Catalogue, Location, locate
from drone_sim.vehicle import Vehicle


def write_properties(
    tiles: Tiles, vehicle: Vehicle, known: Catalogue, values: Mapping[str, ArrayLike],
    chosen: Chosen = None, skip_nan: bool = False,
) -> set[str]:
    """Return the fields that were written. With `skip_nan`, NaN leaves a value as it is."""
    if not isinstance(values, Mapping):
        raise InputError(f'The properties are {values!r:.80}; give a dict of names and values.')
    given: dict[str, Array] = {}
    for name, value in values.items():
        location = locate(name, known)
        field, valid = location.quantity.field, require_writable(location, known)
        if field not in given:
            given[field] = np.full((tiles.count, *tiles.shape(field)), np.nan)
        some = chosen
        if skip_nan:
            some = np.flatnonzero(~np.isnan(value))
            value = np.asarray(value)[some]
        given[field][location.index][slice(None) if some is None else some] = inputs.per_vehicle(
            name, value, tiles.count if some is None else len(some), (), valid)

    with tiles.all_or_none() as before:
        for field, new in given.items():
            old = before[field] = tiles.read(field)
            tiles.write(field, np.where(np.isnan(new), old, new))
        for rule in models_of(vehicle).rules:
            if not given.keys().isdisjoint(rule.fields):
                rule.apply(Write(tiles, vehicle, given, before))
    return set(before)


def require_writable(location: Location, known: Catalogue) -> Range:
    """Return what it may be set to."""
    if location.quantity.valid:
        return location.quantity.valid
    name = location.description.name
    command = name.replace('.rpm', '.command_rpm')
    remedy = 'Only a step or a reset changes it.' if location.from_state or name == 'time' else (
        suggest(command, [other for other in known if known[other].quantity.valid]))
    raise InputError(f'The property "{name}" is read-only. {remedy}')
