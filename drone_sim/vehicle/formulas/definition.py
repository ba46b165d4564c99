"""A description's formulas, as plain data. Equal ones share their compiled code."""

import functools
import hashlib
from dataclasses import dataclass, field

from drone_sim.errors import DescriptionError
from drone_sim.kernel.expression import Tree
from drone_sim.quantity import Range

Numbers = tuple[float, ...]
FRAMES = ('link', 'world', 'wind')


@dataclass(frozen=True)
class Expression:
    tree: Tree
    place: str = field(compare=False, repr=False)  # for an error

    def error(self, problem: str) -> DescriptionError:
        return DescriptionError(f'{self.place}: {problem}')


@dataclass(frozen=True)
class Named:
    """It becomes a property."""

    name: str
    unit: str
    meaning: str


@dataclass(frozen=True)
class Input(Named):
    value: float
    valid: Range


@dataclass(frozen=True)
class Formula(Named):
    value: Expression


@dataclass(frozen=True)
class State(Named):
    change: Expression  # its rate, or else its next value
    is_integrated: bool
    initial: Expression


@dataclass(frozen=True)
class Lookup:
    name: str
    breakpoints: tuple[Numbers, ...]  # of each argument: the rows, columns and pages
    values: Numbers  # each page in turn, row by row


@dataclass(frozen=True)
class Load:
    """A force or a torque."""

    is_torque: bool
    frame: str
    position: Numbers  # body frame
    axes: Numbers  # its link's three in a row, body frame
    components: tuple[Expression, ...]


@dataclass(frozen=True)
class Assignment:
    """What drives a property, or adds to an aerodynamic coefficient."""

    target: str
    value: Expression


@dataclass(frozen=True)
class Formulas:
    inputs: tuple[Input, ...] = ()
    values: tuple[Formula, ...] = ()  # Each comes after those that it reads.
    states: tuple[State, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    loads: tuple[Load, ...] = ()
    terms: tuple[Assignment, ...] = ()
    drives: tuple[Assignment, ...] = ()

    def __bool__(self) -> bool:
        return any((self.inputs, self.values, self.states, self.loads, self.terms, self.drives))

    def __hash__(self) -> int:
        return hash(self._digest)

    def __deepcopy__(self, memo: object) -> 'Formulas':
        """It never changes, and to copy a long sum would pass Python's limit on recursion."""
        return self

    @functools.cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256(ascii(self).encode()).digest()

    @functools.cached_property
    def signature(self) -> bytes:
        """Of their names and expressions. The loads' axes may round otherwise elsewhere."""
        loads = [(load.is_torque, load.frame, load.components) for load in self.loads]
        stated = self.inputs, self.values, self.states, loads, self.terms, self.drives
        return hashlib.sha256(ascii(stated).encode()).digest()

    @property
    def effects(self) -> list[Expression]:
        """Those that reach the vehicle's motion. The drives come last."""
        return [*(component for load in self.loads for component in load.components),
                *(assignment.value for assignment in (*self.terms, *self.drives))]

    def drives_rotor(self, index: int) -> bool:
        return any(drive.target == f'rotor.{index}.rpm' for drive in self.drives)

    @property
    def memories(self) -> list[State]:
        return [state for state in self.states if not state.is_integrated]

    @property
    def integrals(self) -> list[State]:
        return [state for state in self.states if state.is_integrated]
