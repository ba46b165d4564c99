"""What a model declares about itself: when it runs, what it keeps, and what may be written."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError, suggest
from drone_sim.kernel.lanes import Tile
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.model_source import reference_to
from drone_sim.physics.sensors.messages import Message
from drone_sim.quantity import Array, Mask, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.schema import Conflicts, Form, Schema


class Phase(IntEnum):
    """The parts of a step, in order. The four stages are Runge-Kutta's."""

    BEFORE = -1
    STAGE_0 = 0  # at the step's start
    STAGE_1 = 1  # at its middle
    STAGE_2 = 2  # at its middle again
    STAGE_3 = 3  # at its end
    AFTER = 4
    OBSERVE = 5  # not part of a step: the state is being read, and must be left as it is
    START = 6  # not part of a step: vehicles whose step count is zero have just been reset


STAGES = (Phase.STAGE_0, Phase.STAGE_1, Phase.STAGE_2, Phase.STAGE_3)
LATER_STAGES = STAGES[1:]
STEP = (Phase.BEFORE, *STAGES, Phase.AFTER)
INSTANTS = (Phase.OBSERVE, Phase.START)
FORCES = (*STAGES, *INSTANTS)
# After an integrated field's name: its derivative, which the model writes, and Runge-Kutta's own.
INTEGRATION_SUFFIXES = ('_slope', '_start', '_sum')
SUMS = {'force_body': 3, 'torque_body': 3}  # Every force adds to these.


@dataclass(frozen=True)
class Part:
    """Something that a vehicle has several of, such as a rotor."""

    name: str
    plural: str
    # For each one of a vehicle, what its properties begin with, such as ('rotor.2',).
    # Without it, there is one for each element of this name in the description.
    prefixes: Callable[[Vehicle], Sequence[tuple[str, ...]]] | None = None

    def prefixes_in(self, vehicle: Vehicle) -> tuple[tuple[str, ...], ...]:
        if self.prefixes:
            return tuple(self.prefixes(vehicle))
        return tuple((f'{self.name}.{n}',) for n in range(vehicle.repeated.get(self.name, 0)))


def numbered_part(name: str, items: Callable[[Vehicle], Sized]) -> Part:
    return Part(name, f'{name}s', lambda vehicle: [
        (f'{name}.{n}',) for n in range(len(items(vehicle)))])


@dataclass(frozen=True)
class Write:
    """Properties that have just been written, as a rule sees them."""

    tiles: Tiles
    vehicle: Vehicle
    given: Mapping[str, Array]  # by field, with NaN for what was not given
    earlier: Callable[[str], Array]  # gives a field as it was before the write

    def changed(self, names: Iterable[str]) -> Mask:
        """Whether each vehicle differs from before in one of these fields."""
        is_changed = np.zeros(self.tiles.count, bool)
        for name in names:
            differs = self.tiles.read(name).view(np.int64) != self.earlier(name).view(np.int64)
            is_changed |= differs.reshape(self.tiles.count, -1).any(axis=1)
        return is_changed

    def reached(self, name: str) -> Mask:
        """Whether each vehicle was given a value in this field."""
        return np.asarray(~np.isnan(self.given[name]).reshape(self.tiles.count, -1).all(axis=1))


@dataclass(frozen=True)
class WriteRule:
    """It runs if a write gives or changes one of the fields.

    It may write others, or raise InputError.
    """

    fields: tuple[str, ...]
    apply: Callable[[Write], None]
    # If any are listed, it is skipped while these fields are all zero.
    switches: tuple[str, ...] = ()
    # A rule runs once in a write. Those that repeat are gone through until they change nothing.
    repeats: bool = False


@dataclass(frozen=True)
class KernelRule:
    """A rule that is kernel code, which is far quicker. It runs if a field that it reads changes.

    `apply` takes the tile, the same before the write, and one with NaN for all that was not given.
    It returns 0, or to refuse the write, the number of one of `refusals`, from 1.
    """

    apply: Callable[[Tile, Tile, Tile], int]
    refusals: tuple[str, ...] = ()
    repeats: bool = False
    # If it repeats, it also does so after it has changed one of these fields itself.
    fields: tuple[str, ...] = ()


def refusing(conflicts: Conflicts, quantities: Sequence[Quantity], opening: str = '') -> WriteRule:
    """Hold the properties to what a description is held to. It knows each by its last word."""
    fields = {quantity.name.rpartition('.')[2]: quantity.field for quantity in quantities}

    def apply(write: Write) -> None:
        def value(name: str) -> Array:
            if name not in fields:
                raise InputError(f'A rule asks for "{name}", which is not the last word of one '
                                 f'of its quantities. {suggest(name, fields)}')
            return write.tiles.read(fields[name])

        found = conflicts(value) or ()  # A user's function may return its sentence, or nothing.
        for conflict in [found] if isinstance(found, str) else found:
            raise InputError(opening + conflict)

    return WriteRule(tuple(fields.values()), apply)


_TUPLES = {'phases': Phase, 'switches': str, 'needs': str, 'direct': str, 'parts': Part,
           'quantities': Quantity, 'rules': WriteRule, 'messages': Message}
_SIZES = ('state', 'integrated', 'outputs', 'scratch', 'constants', 'tables', 'workspaces')


def _never(tile: Tile, phase: int) -> None:
    """For a model that has no part in a step."""


@dataclass(frozen=True, eq=False)
class Model:
    """One part of the flight model.

    Fields are named as in the tile, with their number of rows. A part's name and a dot before a
    name, as in `rotor.rpm`, make it one per part. A model that is on must change no bit of a
    vehicle whose switches are all zero.
    """

    run: Callable[[Tile, int], None] = _never
    phases: tuple[Phase, ...] = ()
    # It runs once any of these fields is not zero; with none listed, always.
    switches: tuple[str, ...] = ()
    # And only once one of these tables has rows, if any is listed.
    needs: tuple[str, ...] = ()
    # The kinds of part that it brings.
    parts: tuple[Part, ...] = ()
    # Its properties. In a user's model, a constant a.b is also the attribute b of an element <a>.
    # Those of the built-in elements are in vehicle/constants.py.
    quantities: tuple[Quantity, ...] = ()
    # Fields that a reset sets to zero.
    state: Mapping[str, int] = field(default_factory=dict)
    # The same, and they are integrated with the body. In each stage it writes NAME_slope.
    integrated: Mapping[str, int] = field(default_factory=dict)
    # Fields for other results. A reset clears these too, unless an observation writes them.
    outputs: Mapping[str, int] = field(default_factory=dict)
    # Fields that are written anew within each step, so that no vehicle has to keep them.
    scratch: Mapping[str, int] = field(default_factory=dict)
    # Fields that no step writes, and tables with their number of columns.
    constants: Mapping[str, int] = field(default_factory=dict)
    tables: Mapping[str, int] = field(default_factory=dict)
    # Tables that it writes within a step. Each thread has its own.
    workspaces: Mapping[str, int] = field(default_factory=dict)
    # The first values of fields and tables, from the description and the step.
    describe: Callable[[Vehicle, float], Mapping[str, ArrayLike]] | None = None
    # Called once on the described tiles, to check them or to fill a table with places.
    prepare: Callable[[Tiles], None] | None = None
    # Kernel code for fields that follow from others. It runs at the start, and again whenever a
    # write changes a field that it reads, or one of the switches.
    derive: Callable[[Tile], None] | None = None
    # For dx/dt in an export, of a state that it solves exactly: kernel code for NAME_slope.
    slopes: Callable[[Tile], None] | None = None
    # What a write must keep to, and what follows from it.
    rules: tuple[WriteRule | KernelRule, ...] = ()
    # Fields that a scenario may write between any two steps, with no rule and no deriving.
    direct: tuple[str, ...] = ()
    # Whether the first step after a reset needs what it does at START. Most work that out anew.
    starts: bool = False
    # Of a kind of sensor, from `sensor_model`: its element, and its topics.
    sensor: Schema | None = None
    messages: tuple[Message, ...] = ()
    # Whether it is a user's. A ModelSet says so, in its own copy.
    is_added: bool = False

    def __post_init__(self) -> None:
        if not callable(self.run):
            raise InputError(f"A model's first argument is {self.run!r:.80}; give a function of "
                             'the tile and the phase.')
        for argument, kind in _TUPLES.items():
            items = getattr(self, argument)
            kinds = (kind, KernelRule) if kind is WriteRule else kind
            if not isinstance(items, tuple | list) or not all(
                    isinstance(item, kinds) for item in items):
                raise InputError(f"A model's {argument} is {items!r:.80}; give a tuple of "
                                 f'{kind.__name__}, with a comma after a single one.')
        for argument in _SIZES:
            sizes = getattr(self, argument)
            if not isinstance(sizes, Mapping) or not all(
                    type(size) is int and size > 0 for size in sizes.values()):
                raise InputError(f"A model's {argument} is {sizes!r:.80}; give a dict of names "
                                 "and their sizes, such as {'tether_slipped': 1}.")

    def __repr__(self) -> str:
        return f'<Model {self.name}>'

    def __deepcopy__(self, memo: object) -> 'Model':
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Like a function, by the name that it has in its module, if it has one."""
        return reference_to(self, self.functions) or super().__reduce_ex__(protocol)

    @property
    def name(self) -> str:
        """For messages."""
        if self.parts:
            return self.parts[0].name
        if self.run is _never and self.quantities:
            return self.quantities[0].tag
        return getattr(self.run, '__name__', repr(self.run))

    @property
    def functions(self) -> list[Callable[..., object]]:
        functions = (self.run, self.describe, self.prepare, self.derive, self.slopes,
                     *(rule.apply for rule in self.rules))
        return [function for function in functions if function and function is not _never]

    @property
    def schemas(self) -> list[Schema]:
        """The elements that state its constants."""
        if self.sensor:
            return [self.sensor]
        repeated = [part.name for part in self.parts if not part.prefixes]
        by_tag: dict[str, list[Quantity]] = {tag: [] for tag in repeated}
        for quantity in self.quantities:
            is_constant = quantity.valid and quantity.field not in self.all_state
            if is_constant and quantity.attribute and (
                    quantity.tag in repeated or not quantity.per_part):
                by_tag.setdefault(quantity.tag, []).append(quantity)
        return [Schema(tag, tuple(constants), Form.REPEATED if tag in repeated else Form.SINGLE)
                for tag, constants in by_tag.items()]

    @property
    def readings(self) -> list[Quantity]:
        """Of a sensor."""
        return [quantity for quantity in self.quantities if quantity.valid is None]

    @property
    def needs_start(self) -> bool:
        return self.starts or (Phase.AFTER in self.phases and Phase.START in self.phases)

    @property
    def all_state(self) -> dict[str, int]:
        return {**self.state, **self.integrated}

    @property
    def all_scratch(self) -> dict[str, int]:
        return {**self.scratch, **{name + suffix: rows for name, rows in self.integrated.items()
                                   for suffix in INTEGRATION_SUFFIXES}}

    @property
    def fields(self) -> dict[str, int]:
        """All that it declares, with their rows."""
        return {**self.all_state, **self.outputs, **self.all_scratch, **self.constants,
                **{quantity.field: quantity.size for quantity in self.quantities}}

    @property
    def results(self) -> list[str]:
        """The fields that each vehicle needs to itself while this model runs."""
        return [*self.all_state, *self.outputs,
                *(quantity.field for quantity in self.quantities if quantity.valid is None)]

    @functools.cached_property
    def writable(self) -> frozenset[str]:
        """What it may write in a step, if it is a user's: its own, and the sums of forces."""
        sums = SUMS if Phase.STAGE_0 in self.phases else ()
        return frozenset({*self.results, *self.all_scratch, *self.workspaces, *sums})

    @property
    def memory(self) -> list[str]:
        """The fields in which a flight may leave a trace. An observation writes its own anew."""
        return [*self.all_state] if Phase.OBSERVE in self.phases else self.results
