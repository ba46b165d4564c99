"""Compiled passes between the tiles and a learner's arrays. numpy would halve the speed."""

from collections.abc import Sequence
from typing import Any

from drone_sim.kernel.lanes import WIDTH, Tile, lanes, row_at, run_program
from drone_sim.kernel.layout import Layout
from drone_sim.kernel.vectors import norm, rotate_back, scale, subtract, up_in_body
from drone_sim.physics.models.motion.report import ANGULAR_VELOCITY
from drone_sim.quantity import STANDARD_GRAVITY, Array

# The rows of `columns`, after those that are as in the report.
DISTANCE, TOUCHES, COLUMNS = range(ANGULAR_VELOCITY.stop, ANGULAR_VELOCITY.stop + 3)
FEATURES = 15  # before the rotors'
_ROWS = {'target': 9, 'columns': COLUMNS, 'features': FEATURES}
SCRATCH = Layout(_ROWS, {}, {}, _ROWS)


def command(tiles: Sequence[Tile], places: Any, action: Array, ends: Array) -> None:
    """Write each column of `action` to its place in the tiles. `ends` holds -1's, 0's and 1's."""
    for first in range(0, len(action), WIDTH):
        for column in range(len(places)):
            low, middle, high = ends[0, column], ends[1, column], ends[2, column]
            field = row_at(tiles[first // WIDTH], places[column])
            for lane in range(min(WIDTH, len(action) - first)):
                share = action[first + lane, column]
                field[lane] = (middle + max(share, 0.0) * (high - middle)
                               + min(share, 0.0) * (middle - low))


def sense(
    tiles: Sequence[Tile], scratch: Tile, report: Any, target: Array, hover_rpm: float,
    columns: Array, features: Any,
) -> None:
    """`target` has nine rows: the position, the velocity and the acceleration."""
    own = scratch[0]
    for number in range(len(tiles)):
        tile, first = tiles[number], number * WIDTH
        run_program(tile, report)
        for row in range(9):
            given = target[row, first:]
            for lane in range(tile.count):
                own.target[row, lane] = given[lane]
        for i in lanes(tile):
            # Compiled code slices a tuple only by literals. The rows are those of report.py.
            now, wanted = tile.report[i], own.target[i]
            q, offset = now[6:10], subtract(wanted[:3], now[:3])
            own.columns[i] = now[:13] + (  # noqa: RUF005
                norm(offset), tile.on_ground[i] + tile.collision_count[i])
            own.features[i] = (
                rotate_back(q, offset) + rotate_back(q, subtract(wanted[3:6], now[3:6]))
                + rotate_back(q, scale(1 / STANDARD_GRAVITY, wanted[6:])) + up_in_body(q)
                + now[10:13])
        for row in range(COLUMNS):
            out = columns[row, first:]
            for lane in range(tile.count):
                out[lane] = own.columns[row, lane]
        for lane in range(tile.count):
            seen = features[first + lane]
            for row in range(FEATURES):
                seen[row] = own.features[row, lane]
            for index in range(tile.rotor_count):
                seen[FEATURES + index] = tile.rotors[index].rpm[lane] * (1 / hover_rpm) - 1
