"""Keeps derived values and the choice of models up to date with the tiles."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from numpy.typing import ArrayLike

from drone_sim.kernel.native import accesses
from drone_sim.kernel.tiles import Chosen, Contents, Tiles
from drone_sim.physics.model import Model
from drone_sim.physics.model_set import models_of
from drone_sim.physics.selection import models_on
from drone_sim.quantity import Array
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
        self._writer = Writer(tiles, vehicle)
        self._kept_on: set[Model] = set()
        self._switches = {name for model in self.models for name in model.switches}
        self._tables = {name for model in self.models for name in model.needs}
        self._deciding = self._switches | self._tables
        self._writer.derive_all()
        self._take_count()

    def write(self, values: Mapping[str, ArrayLike], chosen: Chosen = None,
              skip_nan: bool = False) -> set[str]:
        """As `Writer.write`."""
        if self.tiles.changed:
            self.settle()
        changed = self._writer.write(values, chosen, skip_nan)
        self._follow(changed)
        return changed

    def earlier(self, name: str) -> Array:
        """A field as it was before the latest write."""
        return self._writer.journal.earlier(name)

    def settle(self) -> None:
        if self._count != self.tiles.count:
            self._writer.settle()
            self._take_count()
        elif self.tiles.changed:
            self._follow(self._writer.settle())
        self.forget_state()

    def load(self, contents: Contents) -> set[str]:
        """As `Tiles.load`."""
        differing = self.tiles.load(contents)
        self._follow(differing.union(self.tiles.separate_fields))
        return differing

    def keep_on(self, fields: Collection[str]) -> None:
        """Run the models that depend on these fields, so that they can be written at any time."""
        def depends(model: Model) -> bool:
            reads = accesses(model.derive, self.tiles.layout).reads if model.derive else ()
            return any(name in fields for name in (*model.switches, *reads))

        self.keep_models_on(filter(depends, self.models))

    def keep_models_on(self, models: Iterable[Model]) -> None:
        self._kept_on = set(models)
        self._choose_models()

    def _take_count(self) -> None:
        self._count = self.tiles.count
        self._is_set = {name: self.tiles.any(name) for name in self._switches}
        self.fit_to_count()
        self._choose_models()

    def _follow(self, changed: set[str]) -> None:
        self.forget_state()
        if self._deciding.isdisjoint(changed):
            return
        may_differ = not self._tables.isdisjoint(changed)
        for name in self._switches & changed:
            if self._is_set[name] != self.tiles.any(name):
                self._is_set[name], may_differ = not self._is_set[name], True
        if may_differ:
            self._choose_models()

    def _choose_models(self) -> None:
        self.forget_state()
        self.switch_on(models_on(self.models, self._is_set.__getitem__, self.tiles.tables,
                                 self._kept_on))
