"""One dotted name for every quantity: the catalogue of properties."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from drone_sim.errors import UnknownPropertyError, suggest_property
from drone_sim.physics.order import PARTS, QUANTITIES
from drone_sim.quantity import XYZ, Array, Quantity, Range
from drone_sim.simulation.state import State
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import rpy_from_quaternion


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
    index: tuple[int | slice, ...]
    from_state: Callable[[State], Array] | None
    needs: str  # a property without which this one has no value


Catalogue = Mapping[str, Location]
Prefixes = tuple[tuple[str, ...], ...]  # of each part of one kind


_FROM_STATE: dict[Quantity, Callable[[State], Array]] = {
    Quantity('position', 'm', "Position of the body frame's origin, world frame", None, XYZ):
        lambda state: state.position,
    Quantity('velocity', 'm/s', "Velocity of the body frame's origin, world frame", None, XYZ):
        lambda state: state.velocity,
    Quantity('orientation', '1', 'Quaternion from the body frame to the world', None, (*XYZ, 'w')):
        lambda state: state.orientation,
    Quantity('attitude', 'rad', 'Turns about the fixed x, y and z axes, in that order', None,
             ('roll', 'pitch', 'yaw')): lambda state: rpy_from_quaternion(state.orientation),
    Quantity('angular_velocity', 'rad/s', 'Body rate, body frame', None, XYZ):
        lambda state: state.angular_velocity,
    Quantity('specific_force', 'm/s²', 'An ideal accelerometer at the origin', None, XYZ):
        lambda state: state.specific_force,
}

TIME = Quantity('time', 's', "Time since this vehicle's reset")


def catalogue(vehicle: Vehicle) -> Catalogue:
    return _catalogue(tuple(tuple(part.prefixes(vehicle)) for part in PARTS))


def common_catalogue() -> Catalogue:
    """The properties that every vehicle has, whatever its parts."""
    return _catalogue(((),) * len(PARTS))


def unit_of(vehicle: Vehicle, name: str) -> str:
    """Of a property, or of a part of the initial state. It is empty for anything else."""
    location = catalogue(vehicle).get(name.removeprefix('initial.'))
    return location.quantity.unit if location and location.quantity.unit != '1' else ''


def locate(name: str, known: Catalogue) -> Location:
    if isinstance(name, str) and name in known:
        return known[name]
    remedy = suggest_property(str(name), known)
    raise UnknownPropertyError(f'There is no property "{name}". {remedy}')


@functools.lru_cache(64)
def _catalogue(prefixes: tuple[Prefixes, ...]) -> Catalogue:
    by_part = {part.name: own for part, own in zip(PARTS, prefixes, strict=True)}
    return {location.description.name: location for quantity in (TIME, *_FROM_STATE, *QUANTITIES)
            for location in _locations(quantity, by_part)}


def _locations(quantity: Quantity, prefixes: Mapping[str, Prefixes]) -> Iterator[Location]:
    first = quantity.name.partition('.')[0]
    owners: list[tuple[str, tuple[int, ...]]] = [
        (prefix, (n,)) for n, own in enumerate(prefixes[first]) for prefix in own] if (
            quantity.per_part) else [(first, ())]
    components: list[tuple[str, tuple[int, ...]]] = [
        (f'.{name}', (n,)) for n, name in enumerate(quantity.components)] or [('', ())]
    for (prefix, part), (suffix, row) in itertools.product(owners, components):
        name = quantity.name.replace(first, prefix, 1) + suffix
        yield Location(Property(name, quantity.unit, quantity.meaning, quantity.valid), quantity,
                       (slice(None), *part, *row), _FROM_STATE.get(quantity),
                       quantity.needs.replace(first, prefix, 1))
