"""One vehicle whose fields hold symbols, and the models that run on it."""

import traceback
from collections.abc import Sequence

from drone_sim.errors import InputError
from drone_sim.kernel.symbols import is_same
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.traced import TracedTile
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.motion.integrate import list_integrated
from drone_sim.physics.selection import lines_of, models_on


class TracedVehicle(TracedTile):
    """A row that has not been written has the value that it has in `tiles`."""

    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles, lambda row: tiles.read(row[0]).flat[row[1]])
        self.on: list[Model] = []

    def choose_models(self, models: Sequence[Model]) -> None:
        """As the executive does; but a switch that is a symbol is on, even if it is zero now."""
        for model in models:
            if model.derive:
                model.derive(self.tile)
        self.on = models_on(models, self._is_set, self.tiles.tables)
        list_integrated(self.tiles, self.on)

    def _is_set(self, field: str) -> bool:
        return not all(is_same(self[row], 0) for row in self.rows(field))

    def run(self, phases: Sequence[Phase]) -> None:
        for model, phase in lines_of(self.on, phases):
            try:
                model.run(self.tile, int(phase))
            except TypeError as error:
                if not model.is_added:
                    raise
                line = traceback.extract_tb(error.__traceback__, limit=2)[-1]
                raise InputError(
                    f'The model "{model.name}" cannot be exported: {line.filename}, line '
                    f'{line.lineno}, needs a number where an export has a symbol. Draw no random '
                    "numbers, loop only with lanes(tile), and use numpy's functions in place of "
                    "math's.") from error
