"""A script is kept in tiles of its own, beside the vehicles', with one run in each lane.

What the scenario says is in fields that all runs share, so one compiled code serves every
scenario. Its events, expressions and so on are parts, which refer to each other by number.
"""

import math

from drone_sim.kernel.layout import Layout
from drone_sim.scenario.definition import ACTIONS, EXPECTATION_KINDS, FIRINGS

NUMBER, TIME, VARIABLE, ANGLE, IN_TILE, STAGED = range(6)  # where a value is
ONCE, PERSISTENT, CONTINUOUS = range(len(FIRINGS))
STEP, RAMP, EXPONENTIAL = range(len(ACTIONS))
ALWAYS, AT_END, EVENTUALLY = range(len(EXPECTATION_KINDS))

DIVERGED, NO_FAULT = -2.0, -1.0  # Any other fault is the limit that was broken.
TIME_TOLERANCE = 1e-9  # s

_SETTINGS = (
    'rate', 'last_step',
    'staging_period',  # steps between a ramp's writes through Python
    'is_watched',  # whether Python is told of each firing, and margins are kept
    'is_linear', 'input_columns',  # The inputs go to the first targets.
    'outputs',  # These are the first readings.
)
PARTS = {
    # `which` is the number itself, the target, the angle, or the place in the vehicle's tile.
    'operand': ('source', 'which'),
    'expression': ('shape', 'first_operand', 'operand_stop'),
    'limit': ('low', 'high'),
    # A variable, or a property that is written: in the tile, or else staged for Python.
    'target': ('source', 'place', 'limit'),
    'change': ('target', 'action', 'is_relative', 'origin_expression', 'amount_expression',
               'length_expression', 'length_limit'),
    'event': ('firing', 'ends_run', 'condition', 'delay', 'delay_limit', 'first_change',
              'change_stop'),
    # An expectation. The step that passes the time `last_after` is the last in its window.
    'check': ('kind', 'condition', 'margin_expression', 'start', 'stop', 'last_after',
              'first_reading', 'reading_stop'),
    'reading': ('expression',),  # a value that is noted for the result
    'argument': (),  # an operand of the expression in hand
}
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
_OF_PARTS = [f'{part}.{name}' for part, names in PARTS.items() for name in names]

LAYOUT = Layout(dict.fromkeys([*_SETTINGS, *_OF_PARTS, *STATE, *_SCRATCH], 1),
                {part: f'{part}s' for part in PARTS}, {}, _SCRATCH)
