"""What a model declares about itself: when it runs, what it keeps, and what may be written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Tile
from drone_sim.kernel.tiles import Tiles
from drone_sim.quantity import Array, Mask, Quantity
from drone_sim.vehicle import Vehicle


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
STEP = (Phase.BEFORE, *STAGES, Phase.AFTER)
INSTANTS = (Phase.OBSERVE, Phase.START)
FORCES = (*STAGES, *INSTANTS)
# After an integrated field's name: its derivative, which the model writes, and Runge-Kutta's own.
INTEGRATION_SUFFIXES = ('_slope', '_start', '_sum')


@dataclass(frozen=True)
class Part:
    """Something that a vehicle has several of, such as a rotor."""

    name: str
    plural: str
    # For each one of a vehicle, what its properties begin with, such as ('rotor.2',).
    prefixes: Callable[[Vehicle], Sequence[tuple[str, ...]]]


@dataclass(frozen=True)
class Write:
    """Properties that have just been written, as a rule sees them."""

    tiles: Tiles
    vehicle: Vehicle
    given: Mapping[str, Array]  # by field, with NaN for what was not given
    before: Mapping[str, Array]

    def earlier(self, name: str) -> Array:
        """A field as it was before the write."""
        return self.before[name] if name in self.before else self.tiles.read(name)

    def reached(self, name: str) -> Mask:
        """Whether each vehicle was given a value in this field."""
        return np.asarray(~np.isnan(self.given[name]).reshape(self.tiles.count, -1).all(axis=1))


@dataclass(frozen=True)
class WriteRule:
    """It runs when one of the fields is written. It may write others, or raise InputError."""

    fields: tuple[str, ...]
    apply: Callable[[Write], None]


def refusing(
    conflicts: Callable[[Callable[[str], Array]], Iterator[str]], quantities: Sequence[Quantity],
    opening: str = '',
) -> WriteRule:
    """Hold the properties to what a description is held to. It knows each by its last word."""
    fields = {each.name.rpartition('.')[2]: each.field for each in quantities}

    def apply(write: Write) -> None:
        for conflict in conflicts(lambda name: write.tiles.read(fields[name])):
            raise InputError(opening + conflict)

    return WriteRule(tuple(fields.values()), apply)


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
    # Properties that it adds; those of the description are in vehicle/constants.py.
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
    # Kernel code for fields that only change when one of `derived_from` does.
    derive: Callable[[Tile], None] | None = None
    derived_from: tuple[str, ...] = ()
    # For dx/dt in an export, of a state that it solves exactly: kernel code for NAME_slope.
    slopes: Callable[[Tile], None] | None = None
    # What a write must keep to, and what follows from it.
    rules: tuple[WriteRule, ...] = ()
    # Fields that a scenario may write between any two steps, with no rule and no deriving.
    direct: tuple[str, ...] = ()

    @property
    def all_state(self) -> dict[str, int]:
        return {**self.state, **self.integrated}

    @property
    def all_scratch(self) -> dict[str, int]:
        return {**self.scratch, **{name + suffix: rows for name, rows in self.integrated.items()
                                   for suffix in INTEGRATION_SUFFIXES}}

    @property
    def results(self) -> list[str]:
        """The fields that each vehicle needs to itself while this model runs."""
        return [*self.all_state, *self.outputs,
                *(each.field for each in self.quantities if each.valid is None)]

    @property
    def memory(self) -> list[str]:
        """The fields in which a flight may leave a trace. An observation writes its own anew."""
        return [*self.all_state] if Phase.OBSERVE in self.phases else self.results
