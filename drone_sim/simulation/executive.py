"""Keeps derived values and the choice of models up to date with the tiles."""

from collections.abc import Iterable, Sequence

import numpy as np

from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import as_one_tile
from drone_sim.physics.model import Model
from drone_sim.physics.selection import lines_of as lines_of
from drone_sim.physics.selection import models_on
from drone_sim.simulation.runner import Runner


class Executive(Runner):
    """Decides what the runner runs."""

    def __init__(self, tiles: Tiles, threads: int, models: Sequence[Model]) -> None:
        super().__init__(tiles, threads, models)
        self._kept_on: set[Model] = set()
        self._watched = {name for each in models for name in (*each.switches, *each.derived_from)}
        self._as_one_tile = as_one_tile(tiles)
        self.refresh()

    def refresh(self, changed: set[str] | None = None) -> None:
        """Bring derived fields and the choice of models up to date with these fields, or all."""
        if changed is not None and changed.isdisjoint(self._watched):
            self.forget_state()
            return
        due = [model.derive for model in self.models
               if model.derive and (changed is None or not changed.isdisjoint(model.derived_from))]
        with np.errstate(all='ignore'):  # in lanes that hold no vehicle
            for derive in due:
                derive(self._as_one_tile)
        if changed is None:
            self.fit_to_count()
        self.choose_models(changed)

    def choose_models(self, changed: set[str] | None = None) -> None:
        self.forget_state()
        self.switch_on(models_on(self.models, self.tiles.any, self.tiles.tables, self._kept_on))

    def keep_on(self, fields: set[str]) -> None:
        """Run the models that these fields could switch on, so they can be written at any time."""
        self.keep_models_on(model for model in self.models
                            if not fields.isdisjoint((*model.switches, *model.derived_from)))

    def keep_models_on(self, models: Iterable[Model]) -> None:
        self._kept_on = set(models)
        self.choose_models()
