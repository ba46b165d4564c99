"""A scenario, once it has been read and checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from drone_sim.autopilot import GNSS
from drone_sim.autopilot.missions.items import Item
from drone_sim.kernel.expression import Tree
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.world import World

ACTIONS = ('step', 'ramp', 'exp')
FIRINGS = ('once', 'persistent', 'continuous')
EXPECTATION_KINDS = ('always', 'at_end', 'eventually')


@dataclass(frozen=True)
class Change:
    name: str
    value: Tree
    is_relative: bool
    action: str
    time_constant: Tree


@dataclass(frozen=True)
class Event:
    name: str
    when: Tree
    delay: Tree
    firing: str
    changes: tuple[Change, ...]
    message: str
    ends_run: bool


@dataclass(frozen=True)
class Expectation:
    name: str
    kind: str
    condition: Tree
    window: tuple[float, float]
    shown: tuple[tuple[str, Tree], ...]  # the values that a failure reports
    text: str  # its kind, condition and window, as they were written


@dataclass(frozen=True, eq=False)
class Inputs:
    names: tuple[str, ...]
    rows: Array  # the time, and then a column for each name
    is_linear: bool


@dataclass(frozen=True)
class Variation:
    name: str
    kind: str  # grid, uniform, log_uniform or normal
    numbers: tuple[float, ...]


@dataclass(frozen=True)
class Autopilot:
    firmware: str
    parameters: Mapping[str, str]
    mission: tuple[Item, ...]
    notes: tuple[str, ...]  # on what the vehicle was given for it
    elevation: float | None = None  # of its mission file's home
    program: str = ''  # No file can set it. If empty, the firmware's variable names it.
    saved_parameters: Mapping[str, str] = field(default_factory=dict)  # from its files
    has_stock_gains: bool = False
    navigation: str = GNSS


@dataclass(frozen=True, eq=False)
class Scenario:
    """Make one with `load_scenario`."""

    name: str
    source: str
    vehicle: Vehicle
    duration: float
    dt: float
    seed: int
    engine: str
    world: World | None
    controller: str | None
    is_trimmed: bool
    # By name: variables, properties, and the numbers of the initial state, as initial.position.x.
    values: Mapping[str, float]
    variables: tuple[str, ...]
    neighbours: tuple[tuple[float, ...], ...]
    inputs: Inputs | None
    events: tuple[Event, ...]
    expectations: tuple[Expectation, ...]
    output_rate: float
    output_names: tuple[str, ...]
    variations: tuple[Variation, ...]
    runs: int  # for each point of the grid
    autopilot: Autopilot | None = None
    # What `load_scenario` was given, as text.
    named_as: str = ''
    overrides: tuple[tuple[str, str], ...] = ()

    @property
    def total_runs(self) -> int:
        """The number of runs in its sweep."""
        return self.runs * math.prod(len(variation.numbers) for variation in self.variations
                                     if variation.kind == 'grid')

    @property
    def is_batched(self) -> bool:
        """Whether runs can fly side by side, each tile on its own."""
        return not self.neighbours and self.engine == 'native'

    @property
    def steps(self) -> int:
        return max(1, math.ceil(self.duration / self.dt * (1 - 1e-14) - 1e-6))

    @property
    def rate(self) -> float:
        """Steps over this are exact decimal times, which steps times dt are not."""
        return float(f'{1 / self.dt:.12g}')
