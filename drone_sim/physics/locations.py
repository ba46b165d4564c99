"""The properties that the models' quantities stand for, and where each one's value is."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from drone_sim.kernel.tiles import Index
from drone_sim.quantity import XYZ, Quantity, Range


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


def catalogue_of(quantities: Iterable[Quantity], prefixes: Mapping[str, Prefixes]) -> Catalogue:
    return {location.description.name: location
            for quantity in (TIME, *_FROM_STATE, *quantities)
            for location in _locations(quantity, prefixes)}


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
