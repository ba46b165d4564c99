"""What an element under <drone_sim> may state. The attribute b of <a> is the property a.b."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum

from drone_sim.quantity import Array, Quantity

# Given a way to look up values, it yields what is wrong with them together. Each value may have a
# row per vehicle.
Conflicts = Callable[[Callable[[str], Array]], Iterator[str]]
MOUNT_ATTRIBUTES = ('link', 'xyz', 'rpy')


class Form(Enum):
    SINGLE = 'single'  # a.b; its attributes may be spread over several elements
    REPEATED = 'repeated'  # a.0.b, a.1.b and so on, one for each element
    SENSOR = 'sensor'  # on a link: a.b for the first, and a.NAME.b for one with a name


@dataclass(frozen=True)
class Schema:
    tag: str
    constants: tuple[Quantity, ...] = ()
    form: Form = Form.SINGLE
    conflicts: Conflicts | None = None
    readings: tuple[str, ...] = ()  # No sensor may be named like these, or like an attribute.

    @property
    def attributes(self) -> list[str]:
        mount = [*MOUNT_ATTRIBUTES, 'name'] if self.form is Form.SENSOR else []
        return [*mount, *(constant.attribute for constant in self.constants)]
