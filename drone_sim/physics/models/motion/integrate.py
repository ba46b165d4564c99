"""The classical Runge-Kutta method, on the states that models declare as integrated."""

from collections.abc import Iterable

from drone_sim.kernel.lanes import Tile, lanes, row_at
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.model import INTEGRATION_SUFFIXES, STAGES, Model, Phase
from drone_sim.physics.models.motion.propagate import stage_reach, stage_weight

EULER = Phase.AFTER  # for an engine that takes the forces once in a step


def integrate(tile: Tile, stage: int) -> None:
    for places in tile.integrated:
        value, slope = row_at(tile, int(places[0])), row_at(tile, int(places[1]))
        start, total = row_at(tile, int(places[2])), row_at(tile, int(places[3]))
        for i in lanes(tile):
            if stage == EULER:
                value[i] += tile.dt * slope[i]
                continue
            if stage == 0:
                start[i], total[i] = value[i], slope[i]
            else:
                total[i] += stage_weight(stage) * slope[i]
            value[i] = start[i] + stage_reach(stage, tile.dt) * (
                total[i] if stage == 3 else slope[i])


def list_integrated(tiles: Tiles, models: Iterable[Model]) -> None:
    """Tell `integrate` where the states of these models are."""
    tiles.set_table('integrated', [
        row for model in models for name in model.integrated for row in zip(
            *(tiles.places(name + suffix) for suffix in ('', *INTEGRATION_SUFFIXES)),
            strict=True)])


# It is on while a model with such states is.
INTEGRATE = Model(integrate, STAGES, tables={'integrated': 4})
