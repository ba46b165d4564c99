"""One dotted name for every quantity: the catalogue of properties."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from drone_sim.errors import InputError, UnknownPropertyError, suggest, suggest_property
from drone_sim.kernel.tiles import Index
from drone_sim.physics.model_set import STANDARD, ModelSet, models_of
from drone_sim.quantity import XYZ, Quantity, Range
from drone_sim.vehicle import Vehicle


@dataclass(frozen=True)
class Property:
    """A number that every vehicle has. It is writable if it has a valid range."""

    name: str
    unit: str
    meaning: str
    valid: Range | None


@dataclass(frozen=True)
class Location:
    """Where a property's value is: a column of a tile's field, or of something in the State."""

    description: Property
    quantity: Quantity
    within: Index
    from_state: bool
    needs: str  # a property without which this one has no value


Catalogue = Mapping[str, Location]
Prefixes = tuple[tuple[str, ...], ...]  # of each part of one kind

_FROM_STATE = (
    Quantity('position', 'm', "Position of the body frame's origin, world frame", None, XYZ),
    Quantity('velocity', 'm/s', "Velocity of the body frame's origin, world frame", None, XYZ),
    Quantity('orientation', '1', 'Quaternion from the body frame to the world', None, (*XYZ, 'w')),
    Quantity('attitude', 'rad', 'Turns about the fixed x, y and z axes, in that order', None,
             ('roll', 'pitch', 'yaw')),
    Quantity('angular_velocity', 'rad/s', 'Body rate, body frame', None, XYZ),
    Quantity('specific_force', 'm/s²', 'An ideal accelerometer at the origin', None, XYZ))
TIME = Quantity('time', 's', "Time since this vehicle's reset")


def catalogue(vehicle: Vehicle) -> Catalogue:
    models = models_of(vehicle)
    return _catalogue(models, tuple(part.prefixes_in(vehicle) for part in models.parts))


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


@functools.lru_cache(64)
def _catalogue(models: ModelSet, prefixes: tuple[Prefixes, ...]) -> Catalogue:
    by_part = dict(zip((part.name for part in models.parts), prefixes, strict=True))
    return {location.description.name: location
            for quantity in (TIME, *_FROM_STATE, *models.quantities)
            for location in _locations(quantity, by_part)}


def _locations(quantity: Quantity, prefixes: Mapping[str, Prefixes]) -> Iterator[Location]:
    """One for each component, under each name of each part."""
    tag = quantity.tag
    owners: list[tuple[str, Index]] = [(tag, ())]
    if quantity.per_part:
        owners = [(prefix, (n,)) for n, names in enumerate(prefixes[tag]) for prefix in names]
    components: list[tuple[str, Index]] = [('', ())]
    if quantity.components:
        components = [(f'.{name}', (n,)) for n, name in enumerate(quantity.components)]
    for (prefix, part), (suffix, row) in itertools.product(owners, components):
        name = quantity.name.replace(tag, prefix, 1) + suffix
        yield Location(Property(name, quantity.unit, quantity.meaning, quantity.valid), quantity,
                       part + row, quantity in _FROM_STATE, quantity.needs.replace(tag, prefix, 1))
