"""One dotted name for every quantity: the catalogue of properties."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from drone_sim.quantity import XYZ, Array, Quantity, Range
from drone_sim.simulation.order import QUANTITIES
from drone_sim.simulation.state import State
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


@functools.cache
def catalogue(rotors: int) -> dict[str, Location]:
    quantities = (TIME, *_FROM_STATE, *QUANTITIES)
    located = [location for quantity in quantities for location in _locate(quantity, rotors)]
    return {location.description.name: location for location in located}


def _locate(quantity: Quantity, rotors: int) -> Iterator[Location]:
    whole = Property(quantity.name, quantity.unit, quantity.meaning, quantity.valid)
    named: list[tuple[str, tuple[int, ...]]] = [(quantity.name, ())]
    if quantity.name.startswith('rotor.'):
        named = [(quantity.name.replace('.', f'.{n}.', 1), (n,)) for n in range(rotors)]
    elif quantity.components:
        named = [(f'{quantity.name}.{part}', (n,)) for n, part in enumerate(quantity.components)]
    for name, index in named:
        yield Location(replace(whole, name=name), quantity, (slice(None), *index),
                       _FROM_STATE.get(quantity))
