"""What a model declares about itself: when it runs, and what it keeps in a tile."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from drone_sim.physics.kernel.lanes import Tile
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Quantity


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


@dataclass(frozen=True, eq=False)
class Model:
    """One part of the flight model.

    Fields are named as in the tile, with their number of rows. `rotor.` before a name makes it one
    per rotor. A model that is on must change no bit of a vehicle whose switches are all zero.
    """

    run: Callable[[Tile, int], None]
    phases: tuple[Phase, ...]
    # It runs once any of these fields is not zero; with none listed, always.
    switches: tuple[str, ...] = ()
    # Properties that it adds; those of the description are in vehicle/constants.py.
    quantities: tuple[Quantity, ...] = ()
    # Fields that a reset sets to zero.
    state: Mapping[str, int] = field(default_factory=dict)
    # Fields for other results.
    outputs: Mapping[str, int] = field(default_factory=dict)
    # Computes outputs that only change when one of `derived_from` does.
    derive: Callable[[Tiles], None] | None = None
    derived_from: tuple[str, ...] = ()
