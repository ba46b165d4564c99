"""The formulas that an aircraft becomes, and the names that JSBSim's properties get in them."""

import enum
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import DescriptionError
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.tables import Table
from drone_sim.vehicle.importers.jsbsim.translating.expressions import is_atom, number, total
from drone_sim.vehicle.importers.writing import new

# These count before whatever has no effect is left out.
MAX_DEFINITIONS, MAX_NUMBERS = 20_000, 500_000
_PROPERTY = re.compile(r'(?<![\w.])[A-Za-z][\w-]*(?:\[\d+\])?(?:/[\w-]+(?:\[\d+\])?)+')
_TOKEN = re.compile(r'[\w.]+|\S')
_SHORT = 40  # names, numbers and signs: a few such parts still fit into one expression
# What an expression may mean otherwise: its own words, and the properties that we read.
_TAKEN = re.compile(
    r'[A-Za-z2]+|(air|servo|rotor|wheel|wind|input|formula|velocity|angular_velocity|orientation'
    r'|center_of_mass|ground|gnss|earth|aerodynamics|battery)\..*|on_ground|position\.[xyz]'
    r'|inertia\.[xyz]{2}|atmosphere\.(density|elevation|(temperature|pressure)(_offset)?)')


class Stage(enum.IntEnum):
    """When in a step a state gets its next value. Within a stage, in the order of definition."""

    FIRST = 0
    MAIN = 1
    LAST = 2


@dataclass
class Definition:
    kind: str  # value, next or lookup
    text: str = ''
    initial: str = '0'
    stage: Stage = Stage.MAIN
    table: Table | None = None


class Formulas:
    """Wherever it takes an expression, that may name JSBSim's properties as JSBSim does.

    A name may be read before it is defined. What no force or drive depends on is left out.
    """

    def __init__(self) -> None:
        self.definitions: dict[str, Definition] = {}
        self.properties: dict[str, str] = {}  # JSBSim's, by our names for them
        self.declared: dict[str, float] = {}  # the first value of each that may be written
        self.overrides: dict[str, float] = {}  # by path: those that take the place of any other
        self.effects: list[ElementTree.Element] = []  # forces, torques and drives
        self.shown: list[str] = []  # kept, though nothing may depend on them
        self.warnings: dict[str, tuple[str, str]] = {}  # each is given if that name is kept
        self.zeros: set[str] = set()  # functions that are always 0
        self.templates: dict[str, Part] = {}  # functions that others may apply
        self._names: dict[str, str] = {}
        self._counts: dict[str, int] = {}
        self._earlier: dict[str, tuple[str, str]] = {}
        self._numbers = 0

    def read(self, written: str) -> str:
        """Our name for one of JSBSim's properties."""
        path = canonical(written)
        if path not in self._names:
            self._names[path] = self.new_name(path)
            self.properties[self._names[path]] = path
        return self._names[path]

    def expression(self, text: str) -> str:
        return _PROPERTY.sub(lambda match: self.read(match[0]), text) if '/' in text else text

    def new_name(self, hint: str) -> str:
        """One that nothing else has. The hint may be a property's path."""
        parts = [re.sub(r'\W', '_', part.replace(']', ''), flags=re.ASCII) or '_'
                 for part in re.split('[/.]', hint[-150:]) if part]
        plain = '.'.join(parts)
        if not plain or plain[0].isdigit():
            plain = f'_{plain}'
        name = plain = f'{plain}_' if _TAKEN.fullmatch(plain) else plain
        while name in self._counts:
            self._counts[plain] += 1
            name = f'{plain}_{self._counts[plain]}'
        self._counts[name] = 1
        if len(self._counts) > MAX_DEFINITIONS:
            raise DescriptionError(f'it is past the limit of {MAX_DEFINITIONS} properties, '
                                   'functions and tables; leave out some systems.')
        return name

    def spend(self, numbers: int) -> None:
        """Templates, and pages with breakpoints of their own, make much of a small file."""
        self._numbers += numbers
        if self._numbers > MAX_NUMBERS:
            raise DescriptionError(f'its tables and functions grow past the limit of '
                                   f'{MAX_NUMBERS} numbers; leave some out.')

    def provide(self, path: str, text: str) -> str:
        """Define one of JSBSim's properties, unless the aircraft's files already have."""
        if (name := self.read(path)) not in self.definitions:
            self.define(name, text)
        return name

    def declare(self, path: str, value: float) -> float:
        """It is an input, unless something defines it. Return its first value."""
        value = self.overrides.get(canonical(path), value)
        self.declared[self.read(path)] = value
        return value

    def define(self, name: str, text: str) -> str:
        self.definitions[name] = Definition('value', self.expression(text))
        return name

    def value(self, hint: str, text: str) -> str:
        """A name or a number that stands for the expression."""
        text = self.expression(text)
        return text if is_atom(text) else self.define(self.new_name(hint), text)

    def short(self, hint: str, text: str) -> str:
        """The expression itself, or a name for it if it is long."""
        is_long = len(text) > _SHORT and len(_TOKEN.findall(text)) > _SHORT
        return self.value(hint, text) if is_long else text

    def sum_of(self, hint: str, terms: Sequence[str]) -> str:
        """Of any number of terms."""
        while len(terms) > 5:
            terms = [self.short(hint, total(terms[start:start + 5]))
                     for start in range(0, len(terms), 5)]
        return total(terms)

    def state(self, name: str, text: str, initial: str = '0', stage: Stage = Stage.MAIN) -> str:
        """Its name comes from `new_name` or `read`, so that the expression can use it."""
        self.definitions[name] = Definition(
            'next', self.expression(text), self.expression(initial), stage)
        return name

    def earlier(self, name: str) -> str:
        """The value that it had in the step before. It may then depend on that."""
        if name not in self._earlier:
            # With only one state, a formula would see the new value once that is stored.
            before, kept = self.new_name(f'{name}_before'), self.new_name(f'{name}_kept')
            self.state(before, kept, stage=Stage.FIRST)
            self.state(kept, name, name, stage=Stage.LAST)
            self._earlier[name] = before, kept
        return self._earlier[name][0]

    @property
    def delayed(self) -> dict[str, str]:
        """For each name that `earlier` gave, the one that it follows."""
        return {before: name for name, (before, _) in self._earlier.items()}

    def lookup(self, hint: str, breakpoints: Sequence[ArrayLike], values: ArrayLike) -> str:
        """Its name. `values` has each page in turn, row by row."""
        name = self.new_name(f'{hint}_table')
        table = Table(tuple(np.asarray(points, float) for points in breakpoints),
                      np.asarray(values, float))
        self.definitions[name] = Definition('lookup', table=table)
        return name

    def redirect(self, path: str, text: str) -> str:
        """Whatever reads this property gets `text`. Return a name for what it was so far."""
        name, original = self.read(path), self.new_name(f'{canonical(path)}-command')
        self.definitions[original] = replace(self.definitions[name])
        self.define(name, text)
        if name in self._earlier:  # A component that holds its output must hold its own.
            kept = self.definitions[self._earlier[name][1]]
            kept.text = kept.initial = original
            self._earlier[original] = self._earlier.pop(name)
        return original

    def drive(self, target: str, text: str) -> None:
        self.effects.append(new('drive', property=target, value=self.expression(text)))

    def load(self, tag: str, components: Sequence[str], **attributes: ArrayLike) -> None:
        """A force or a torque on the body, in N or N·m, in our frames."""
        stated = {axis: self.expression(text)
                  for axis, text in zip('xyz', components, strict=True) if text != '0'}
        if stated:
            self.effects.append(new(tag, link='base_link', **attributes, **stated))

    def warn_if_used(self, name: str, warning: str, subject: str) -> None:
        """The subjects of one warning take the place of its {}."""
        self.warnings[name] = warning, subject

    def constant(self, path: str, value: float) -> str:
        self.declared[self.read(path)] = value  # A component may read it before it writes it.
        return self.provide(path, number(value))


def canonical(path: str) -> str:
    """JSBSim takes a name without an index to have the index 0."""
    return path.strip().replace('[0]', '').removeprefix('/fdm/jsbsim/')
