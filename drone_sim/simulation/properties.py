"""One dotted name for every quantity: the catalogue of properties."""

import functools
from collections.abc import Mapping

from drone_sim.errors import InputError, UnknownPropertyError, suggest, suggest_property
from drone_sim.physics.locations import Catalogue, Location
from drone_sim.physics.model_set import STANDARD, ModelSet, models_of
from drone_sim.quantity import Range
from drone_sim.vehicle import Vehicle

Properties = Mapping[str, float] | None  # values to write, by name

_catalogue = functools.lru_cache(64)(ModelSet.catalogue)


def catalogue(vehicle: Vehicle) -> Catalogue:
    models = models_of(vehicle)
    return _catalogue(models, models.prefixes_in(vehicle))


def common_catalogue() -> Catalogue:
    """The properties that every vehicle has, whatever its parts."""
    return _catalogue(STANDARD, ((),) * len(STANDARD.parts))


def unit_of(vehicle: Vehicle, name: str) -> str:
    """Of a property, or of a part of the initial state. It is empty for anything else."""
    location = catalogue(vehicle).get(name.removeprefix('initial.'))
    return location.quantity.unit if location and location.quantity.unit != '1' else ''


def locate(name: str, known: Catalogue) -> Location:
    if isinstance(name, str) and name in known:
        return known[name]
    remedy = suggest_property(str(name), known)
    raise UnknownPropertyError(f'There is no property "{name}". {remedy}')


def require_writable(location: Location, known: Catalogue) -> Range:
    """Return what it may be set to."""
    if location.quantity.valid:
        return location.quantity.valid
    name = location.description.name
    command = name.replace('.rpm', '.command_rpm')
    remedy = 'Only a step or a reset changes it.' if location.from_state or name == 'time' else (
        suggest(command, [other for other in known if known[other].quantity.valid]))
    raise InputError(f'The property "{name}" is read-only. {remedy}')
