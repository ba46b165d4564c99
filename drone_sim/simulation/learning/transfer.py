"""Compiled passes between the tiles and a learner's arrays. numpy would halve the speed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.kernel.lanes import WIDTH, Tile, lanes, row_at, run_program
from drone_sim.kernel.layout import Layout
from drone_sim.kernel.native import for_kernel
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.vectors import norm, rotate_back, scale, subtract, up_in_body
from drone_sim.physics.models.motion.report import ANGULAR_VELOCITY
from drone_sim.quantity import STANDARD_GRAVITY, Array, Indices
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.rigs.direct import place_of

# The rows of `columns`, after those that are as in the report.
DISTANCE, TOUCHES, COLUMNS = range(ANGULAR_VELOCITY.stop, ANGULAR_VELOCITY.stop + 3)
FEATURES = 15  # before the rotors'
_ROWS = {'target': 9, 'columns': COLUMNS, 'features': FEATURES}
_SCRATCH = Layout(_ROWS, {}, {}, _ROWS)


def _command(tiles: Sequence[Tile], places: Indices, action: Array, ends: Array) -> None:
    for first in range(0, len(action), WIDTH):
        for column in range(len(places)):
            low, middle, high = ends[0, column], ends[1, column], ends[2, column]
            field = row_at(tiles[first // WIDTH], places[column])
            for lane in range(min(WIDTH, len(action) - first)):
                share = action[first + lane, column]
                field[lane] = (middle + max(share, 0.0) * (high - middle)
                               + min(share, 0.0) * (middle - low))


def _sense(
    tiles: Sequence[Tile], scratch: Tile, report: Any, target: Array, hover_rpm: float,
    columns: Array, features: NDArray[np.float32],
) -> None:
    work = scratch[0]
    for number in range(len(tiles)):
        tile, first = tiles[number], number * WIDTH
        run_program(tile, report)
        for row in range(9):
            given = target[row, first:]
            for lane in range(tile.count):
                work.target[row, lane] = given[lane]
        for i in lanes(tile):
            # Compiled code slices a tuple only by literals. The rows are those of report.py.
            now, wanted = tile.report[i], work.target[i]
            q, offset = now[6:10], subtract(wanted[:3], now[:3])
            work.columns[i] = now[:13] + (  # noqa: RUF005
                norm(offset), tile.on_ground[i] + tile.collision_count[i])
            work.features[i] = (
                rotate_back(q, offset) + rotate_back(q, subtract(wanted[3:6], now[3:6]))
                + rotate_back(q, scale(1 / STANDARD_GRAVITY, wanted[6:])) + up_in_body(q)
                + now[10:13])
        for row in range(COLUMNS):
            out = columns[row, first:]
            for lane in range(tile.count):
                out[lane] = work.columns[row, lane]
        for lane in range(tile.count):
            seen = features[first + lane]
            for row in range(FEATURES):
                seen[row] = work.features[row, lane]
            for index in range(tile.rotor_count):
                seen[FEATURES + index] = tile.rotors[index].rpm[lane] * (1 / hover_rpm) - 1


class ActionWriter:
    """Writes each column of an action to a property. `ends` has the values for -1, 0 and 1."""

    def __init__(self, batch: Batch, properties: Sequence[str], ends: Array) -> None:
        batch.tiles.separate(batch.catalogue[name].quantity.field for name in properties)
        self._places = np.array([place_of(batch, name) for name in properties])
        self._ends = np.ascontiguousarray(ends)
        self._command = batch.executive.bind(_command, self._places, self._ends, self._ends)

    def write(self, action: Array) -> None:
        self._command(self._places, action, self._ends)


class FeatureReader:
    """Reads the motion, and how it stands to the `target`."""

    def __init__(self, batch: Batch) -> None:
        self._executive, self._count = batch.executive, batch.count
        self._hover_rpm = float(batch.vehicle.hover_rpm.max())
        self._feature_count = FEATURES + len(batch.vehicle.rotors)
        self.target = np.zeros((3, 3, batch.count))  # position, velocity and acceleration
        self._scratch = for_kernel(Tiles(_SCRATCH, {}, WIDTH, batch.dt))
        self._sense = batch.executive.bind(_sense, *self._arguments())

    def read(self) -> tuple[Array, NDArray[np.float32]]:
        """The columns, as (COLUMNS, vehicles), and the features, with a row for each vehicle."""
        arguments = self._arguments()
        self._sense(*arguments)
        return arguments[-2:]

    def _arguments(self) -> tuple[Any, ...]:
        return (self._scratch, self._executive.programs(with_forces=False)[1],
                self.target.reshape(9, -1), self._hover_rpm, np.empty((COLUMNS, self._count)),
                np.empty((self._count, self._feature_count), np.float32))


def take_state(batch: Batch, motion: Sequence[ArrayLike], rpm: ArrayLike) -> None:
    """Give a lone vehicle the position, velocity, orientation, rate and speeds of a real one."""
    batch.placer.move(None, *(np.array(part, float) for part in motion))
    batch.tiles.write('rotor.rpm', rpm)
    batch.settle()
