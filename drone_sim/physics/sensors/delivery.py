"""From a sensor to its reader: samples may come late, stand still, or stay away.

It runs after all the sensors, on each number of each reading, and overwrites what they wrote.
"""

import itertools
import math

import numpy as np

from drone_sim.kernel.lanes import Tile
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.delay_line import SLOTS, check_delay
from drone_sim.physics.model import Model, Phase, WriteRule
from drone_sim.physics.sensors.sampling import falls_on, samples_taken


def _delayed(tile: Tile, sensor: Tile, lane: int, first_slot: int, fresh: float, held: float,
             ) -> float:
    steps, delay, line = tile.step_count[lane], sensor.delay_steps[lane], sensor.line
    per_step = min(sensor.rate[lane] * tile.dt, 1.0)
    is_out_of_date = sensor.line_step[lane] != steps - 1.0 or sensor.line_delay[lane] != delay
    for slot in range(SLOTS if is_out_of_date else 0):
        line[first_slot + slot, lane] = held
    if falls_on(steps + delay, per_step):
        line[first_slot + int(samples_taken(steps + delay, per_step)) % SLOTS, lane] = fresh
    if falls_on(steps, per_step):
        return line[first_slot + int(samples_taken(steps, per_step)) % SLOTS, lane]
    return held


def _deliver(tile: Tile, sensor: Tile, lane: int, phase: int, name: str, size: int, first: int,
             ) -> None:
    """One reading, whose numbers are in the line from the `first` on."""
    reading, held = getattr(sensor, name), getattr(sensor, f'{name}_held')
    for row in range(size):
        at = (row, lane) if size > 1 else lane
        if phase == Phase.BEFORE:
            held[at] = reading[at]
        elif phase == Phase.AFTER:
            if sensor.delay_steps[lane] > 0.0:
                reading[at] = _delayed(tile, sensor, lane, (first + row) * SLOTS, reading[at],
                                       held[at])
            if sensor.frozen[lane] > 0.0:
                reading[at] = held[at]
        if sensor.failed[lane] > 0.0:
            reading[at] = math.nan


def delivery_model(model: Model) -> Model:
    """For one kind of sensor."""
    kind, plural = model.name, model.parts[0].plural
    sizes = {reading.field: reading.size for reading in model.readings}
    readings = tuple(zip([field.partition('.')[2] for field in sizes], sizes.values(),
                         itertools.accumulate(sizes.values(), initial=0), strict=False))

    def deliver(tile: Tile, phase: int) -> None:
        for sensor in getattr(tile, plural):
            for lane in range(tile.count):
                delay = sensor.delay_steps[lane]
                if sensor.rate[lane] and delay + sensor.failed[lane] + sensor.frozen[lane]:
                    for reading in readings:
                        _deliver(tile, sensor, lane, phase, *reading)
                    if phase == Phase.AFTER and delay > 0.0:
                        sensor.line_step[lane] = tile.step_count[lane]
                        sensor.line_delay[lane] = delay

    def check(tiles: Tiles) -> None:
        check_delay(f'{kind}.delay', tiles.read(f'{kind}.delay'),
                    np.minimum(tiles.read(f'{kind}.rate'), 1 / tiles.dt), 'lower the rate')

    return Model(
        deliver, (Phase.BEFORE, Phase.AFTER, Phase.START),
        switches=(f'{kind}.delay', f'{kind}.failed', f'{kind}.frozen'),
        state={f'{kind}.line_step': 1, f'{kind}.line_delay': 1},
        outputs={**sizes, **{f'{field}_held': size for field, size in sizes.items()},
                 f'{kind}.line': sum(sizes.values()) * SLOTS}, prepare=check,
        rules=(WriteRule((f'{kind}.delay', f'{kind}.rate'), lambda write: check(write.tiles)),))
