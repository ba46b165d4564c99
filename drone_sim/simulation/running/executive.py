"""Keeps derived values and the choice of models up to date with the tiles."""

from collections.abc import Iterable, Mapping, Sequence

from numpy.typing import ArrayLike

from drone_sim.kernel.tiles import Chosen, Contents, Tiles
from drone_sim.physics.model import Model
from drone_sim.physics.model_set import models_of
from drone_sim.physics.selection import models_on
from drone_sim.simulation.running.runner import Runner
from drone_sim.simulation.writing.property_writer import Writer
from drone_sim.vehicle import Vehicle


class Executive(Runner):
    """Decides what the runner runs: of these models, or else of all that the vehicle has.

    Whoever writes straight into the tiles calls `settle`, and need not say what changed.
    """

    def __init__(self, tiles: Tiles, vehicle: Vehicle, threads: int,
                 models: Sequence[Model] = ()) -> None:
        super().__init__(tiles, threads, models or models_of(vehicle).ordered)
        self.writer = Writer(tiles, vehicle)
        self._kept_on: set[Model] = set()
        self._deciding = {name for model in self.models
                          for name in (*model.switches, *model.needs)}
        self.writer.derive_all()
        self._take_count()

    def write(self, values: Mapping[str, ArrayLike], chosen: Chosen = None,
              skip_nan: bool = False) -> set[str]:
        """As `Writer.write`."""
        if self.tiles.changed:
            self.settle()
        changed = self.writer.write(values, chosen, skip_nan)
        self._follow(changed)
        return changed

    def settle(self) -> None:
        if self._count != self.tiles.count:
            self.writer.settle()
            self._take_count()
        elif self.tiles.changed:
            self._follow(self.writer.settle())
        self.forget_state()

    def load(self, contents: Contents) -> set[str]:
        """As `Tiles.load`."""
        differing = self.tiles.load(contents)
        self._follow(differing.union(self.tiles.separate_fields))
        return differing

    def keep_on(self, models: Iterable[Model]) -> None:
        """Run these models whatever their switches, in place of those that were kept so far."""
        self._kept_on = set(models)
        self._choose_models()

    def _take_count(self) -> None:
        self._count = self.tiles.count
        self.fit_to_count()
        self._choose_models()

    def _follow(self, changed: set[str]) -> None:
        self.forget_state()
        for name in self._deciding & changed:
            if name in self.tiles.tables or self._is_set[name] != self.tiles.any(name):
                self._choose_models()
                return

    def _choose_models(self) -> None:
        self.forget_state()
        tiles = self.tiles
        self._is_set = {name: tiles.any(name) for name in self._deciding - tiles.tables.keys()}
        self.switch_on(models_on(self.models, self._is_set.__getitem__, tiles.tables,
                                 self._kept_on))
