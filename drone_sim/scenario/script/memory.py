"""A script is kept in tiles of its own, beside the vehicles', with one run in each lane.

What the scenario says is in fields that all runs share, so one compiled code serves every
scenario. Each row below is a part of those tiles. Parts refer to each other by position.
"""

import math
from dataclasses import dataclass, fields

from drone_sim.kernel.layout import Layout
from drone_sim.scenario.definition import ACTIONS, EXPECTATION_KINDS, FIRINGS

NUMBER, TIME, VARIABLE, ANGLE, IN_TILE, STAGED = range(6)  # where a value is
ONCE, PERSISTENT, CONTINUOUS = range(len(FIRINGS))
STEP, RAMP, EXPONENTIAL = range(len(ACTIONS))
ALWAYS, AT_END, EVENTUALLY = range(len(EXPECTATION_KINDS))

DIVERGED, NO_FAULT = -2.0, -1.0  # Any other fault is the limit that was broken.
TIME_TOLERANCE = 1e-9  # s


@dataclass
class Settings:
    rate: float
    last_step: int
    staging_period: int  # steps between a ramp's writes through Python
    is_watched: bool  # whether Python is told of each firing, and margins are kept
    is_linear: bool  # between the rows of the inputs
    input_columns: int  # They go to the first targets.
    outputs: int  # These are the first readings.


@dataclass
class OperandRow:
    source: int
    which: float  # the number itself, the target, the angle, or the place in the vehicle's tile


@dataclass
class ExpressionRow:
    shape: int
    first_operand: int
    operand_stop: int


@dataclass
class LimitRow:
    low: float
    high: float


@dataclass
class TargetRow:
    """A variable, or a property that is written: in the tile, or else staged for Python."""

    source: int
    place: int
    limit: int


@dataclass
class ChangeRow:
    target: int
    action: int
    is_relative: bool
    origin_expression: int
    amount_expression: int
    length_expression: int
    length_limit: int


@dataclass
class EventRow:
    firing: int
    ends_run: bool
    condition: int
    delay: int
    delay_limit: int
    first_change: int
    change_stop: int


@dataclass
class CheckRow:
    """An expectation."""

    kind: int
    condition: int
    margin_expression: int
    start: float
    stop: float
    last_after: float  # A step after this time is the last in the window.
    first_reading: int
    reading_stop: int


@dataclass
class ReadingRow:
    """A value that is noted for the result."""

    expression: int


Row = (OperandRow | ExpressionRow | LimitRow | TargetRow | ChangeRow | EventRow | CheckRow
       | ReadingRow)
ROWS: dict[str, type[Row]] = {
    'operand': OperandRow, 'expression': ExpressionRow, 'limit': LimitRow, 'target': TargetRow,
    'change': ChangeRow, 'event': EventRow, 'check': CheckRow, 'reading': ReadingRow}

# What each run has to itself, and its value at the start.
STATE = {
    'is_flying': 1, 'is_ending': 0, 'end_time': math.nan, 'fault': NO_FAULT, 'fault_value': 0,
    'needs_python': 0,  # The first lane speaks for the tile.
    'target.value': math.nan,  # a variable's, or what Python has yet to write
    'target.owner': 0,  # the event that began to change it last
    'change.origin': 0, 'change.amount': 0, 'change.length': 0,
    'event.is_armed': 1, 'event.is_waiting': 0, 'event.is_active': 0, 'event.due_at': 0,
    'event.firings': 0,
    'check.is_open': 1, 'check.passed': 0, 'check.time': math.nan, 'check.margin': math.nan,
    'reading.value': math.nan,
}
# An expression is worked out from the arguments into `value`. The flags mark some of the runs.
_SCRATCH = ('time', 'argument.value', 'value', 'is_chosen', 'is_faulty', 'is_urgent', 'goes_on')
_CONSTANTS = [field.name for field in fields(Settings)] + [
    f'{part}.{field.name}' for part, row in ROWS.items() for field in fields(row)]

LAYOUT = Layout(dict.fromkeys([*_CONSTANTS, *STATE, *_SCRATCH], 1),
                {part: f'{part}s' for part in (*ROWS, 'argument')}, {}, _SCRATCH)
