"""From a sensor to its reader: samples may come late, stand still, or stay away.

It runs after all the sensors, on each number of each reading, and overwrites what they wrote.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from drone_sim.kernel.lanes import Tile, row_at
from drone_sim.kernel.layout import ROW_SHIFT
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.delay_line import SLOTS, check_delay
from drone_sim.physics.model import Model, Phase, WriteRule
from drone_sim.physics.sensors.sampling import falls_on, samples_taken
from drone_sim.quantity import Quantity

# The columns of the table. Each holds a place in the tile.
_SETTINGS = ('rate', 'delay_steps', 'failed', 'frozen')
_RATE, _DELAY, _FAILED, _FROZEN, _READING, _HELD, _LINE, _LINE_STEP, _LINE_DELAY = range(9)


def _column(tile: Tile, row: int, column: int) -> Tile:
    return row_at(tile, int(tile.delivered[row, column]))


def _slot(tile: Tile, row: int, sample: float) -> Tile:
    return row_at(tile, int(tile.delivered[row, _LINE]) + (int(sample) % SLOTS << ROW_SHIFT))


def _delayed(tile: Tile, row: int, lane: int, fresh: float, held: float) -> float:
    steps, delay = tile.step_count[lane], _column(tile, row, _DELAY)[lane]
    per_step = min(_column(tile, row, _RATE)[lane] * tile.dt, 1.0)
    line_step, line_delay = _column(tile, row, _LINE_STEP), _column(tile, row, _LINE_DELAY)
    if line_step[lane] != steps - 1.0 or line_delay[lane] != delay:  # The line is out of date.
        for sample in range(SLOTS):
            _slot(tile, row, sample)[lane] = held
    line_step[lane], line_delay[lane] = steps, delay
    if falls_on(steps + delay, per_step):
        _slot(tile, row, samples_taken(steps + delay, per_step))[lane] = fresh
    if falls_on(steps, per_step):
        return _slot(tile, row, samples_taken(steps, per_step))[lane]
    return held


def deliver(tile: Tile, phase: int) -> None:
    for row in range(len(tile.delivered)):
        reading, held = _column(tile, row, _READING), _column(tile, row, _HELD)
        rate, delay = _column(tile, row, _RATE), _column(tile, row, _DELAY)
        failed, frozen = _column(tile, row, _FAILED), _column(tile, row, _FROZEN)
        for lane in range(tile.count):
            if rate[lane] == 0.0 or delay[lane] + failed[lane] + frozen[lane] == 0.0:
                continue
            if phase == Phase.BEFORE:
                held[lane] = reading[lane]
            elif phase == Phase.AFTER:
                if delay[lane] > 0.0:
                    reading[lane] = _delayed(tile, row, lane, reading[lane], held[lane])
                if frozen[lane] > 0.0:
                    reading[lane] = held[lane]
            if failed[lane] > 0.0:
                reading[lane] = math.nan


def _rows(tiles: Tiles, kind: str, index: int, readings: list[Quantity]) -> Iterator[list[int]]:
    """Those of one sensor in the table: a row for each number that it gives."""
    def place(name: str, row: int = 0) -> int:
        return tiles.place(name, index) + (row << ROW_SHIFT)

    settings = [place(f'{kind}.{name}') for name in _SETTINGS]
    numbers = [place(reading.field, row) for reading in readings for row in range(reading.size)]
    for n, number in enumerate(numbers):
        yield [*settings, number, place(f'{kind}.held', n), place(f'{kind}.line', n * SLOTS),
               place(f'{kind}.line_step', n), place(f'{kind}.line_delay', n)]


def delivery_model(sensors: Sequence[Model]) -> Model:
    readings = {model.name: model.readings for model in sensors}
    sizes = {kind: sum(reading.size for reading in readings[kind]) for kind in readings}

    def check(tiles: Tiles) -> None:
        for kind in readings:
            check_delay(f'{kind}.delay', tiles.read(f'{kind}.delay'),
                        np.minimum(tiles.read(f'{kind}.rate'), 1 / tiles.dt), 'lower the rate')

    def prepare(tiles: Tiles) -> None:
        check(tiles)
        tiles.set_table('delivered', [row for kind in readings
                                      for index in range(tiles.part_counts[kind])
                                      for row in _rows(tiles, kind, index, readings[kind])])

    return Model(
        deliver, (Phase.BEFORE, Phase.AFTER, Phase.START),
        switches=tuple(f'{kind}.{name}' for kind in sizes
                       for name in ('delay', 'failed', 'frozen')),
        state={f'{kind}.{name}': size for kind, size in sizes.items()
               for name in ('line_step', 'line_delay')},
        outputs={f'{kind}.{name}': size * rows for kind, size in sizes.items()
                 for name, rows in (('held', 1), ('line', SLOTS))},
        tables={'delivered': _LINE_DELAY + 1}, prepare=prepare,
        rules=(WriteRule(tuple(f'{kind}.{name}' for kind in sizes for name in ('delay', 'rate')),
                         lambda write: check(write.tiles)),))
