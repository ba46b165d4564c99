"""Constants that follow from others unless they are stated, and keeping them up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.physics.kernel.layout import part_of
from drone_sim.physics.model import Write
from drone_sim.quantity import Indices
from drone_sim.vehicle import Vehicle

_SAME = 1e-12  # the relative difference that rounding may leave


@dataclass(frozen=True)
class Estimate:
    """A field whose value `formula` gives, from those of `inputs`.

    It is given arrays with a row for each vehicle, and at least two axes. A formula that is
    `in_free_flight` is also given one part's numbers or symbols, for an export.
    """

    field: str
    inputs: tuple[str, ...]
    formula: Callable[..., Any]
    # For a property: what a description states of it, with NaN for nothing. That is kept in the
    # field `statement`, where a write replaces it.
    described: Callable[[Vehicle], ArrayLike] | None = None
    in_free_flight: bool = True
    # It is left out of date while these are all zero. They must be among the inputs.
    switches: tuple[str, ...] = ()

    @property
    def statement(self) -> str:
        return f'{self.field}_stated'

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.field, *self.inputs, *[self.statement] * bool(self.described))


def follow(estimates: Sequence[Estimate], write: Write) -> None:
    """Bring them up to date, in this order.

    A value that is given counts as stated, unless it is the one that would follow anyway. So
    writing back all that was read changes nothing, now or later.
    """
    tiles = write.tiles
    for each in estimates:
        if each.described and each.field in write.given:
            tiles.write(each.statement, np.where(
                np.isnan(write.given[each.field]), tiles.read(each.statement),
                each.described(write.vehicle)))
    # A new statement may bear on an earlier estimate.
    with np.errstate(all='ignore'):
        while any([_update(each, write) for each in estimates]):
            pass


def _update(estimate: Estimate, write: Write) -> bool:
    """Return whether that gave a new statement."""
    tiles, field = write.tiles, estimate.field
    if write.before.keys().isdisjoint(estimate.sources) or 0 in tiles.shape(field) or (
            estimate.switches and not any(map(tiles.any, estimate.switches))):
        return False
    if not len(due := _reached(estimate, write)):
        return False
    # A formula that falls back on the field's own value means that from before the write.
    inputs = [write.before[name][due] if name == field and name in write.before
              else tiles.read(name, due) for name in estimate.inputs]
    values = estimate.formula(*[each[:, None] if each.ndim == 1 else each for each in inputs])
    if not part_of(field):
        values = np.reshape(values, len(due))
    is_new = np.zeros(1, bool)
    if field in write.given:
        given, stated = write.given[field][due], tiles.read(estimate.statement, due)
        is_new = (stated != given) & ~np.isnan(given) & ~np.isclose(values, given, _SAME, 0)
        tiles.write(estimate.statement, np.where(is_new, given, stated), due)
    tiles.write(field, np.broadcast_to(values, (len(due), *tiles.shape(field))), due)
    return bool(is_new.any())


def _reached(estimate: Estimate, write: Write) -> Indices:
    """The vehicles for which it may have changed. The others must keep every bit."""
    tiles = write.tiles
    return np.flatnonzero(np.any([
        (tiles.read(name).view(np.int64) != write.before[name].view(np.int64)).reshape(
            tiles.count, -1).any(axis=1)
        for name in estimate.sources if name in write.before], axis=0))
