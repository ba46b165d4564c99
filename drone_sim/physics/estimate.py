"""Constants that follow from others unless they are stated, and keeping them up to date."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.layout import part_of
from drone_sim.physics.model import Write
from drone_sim.quantity import Array, Indices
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

    @functools.cached_property
    def sources(self) -> tuple[str, ...]:
        """The fields whose change calls for working it out again."""
        if self.described:
            return self.field, self.statement, *self.inputs
        return self.field, *self.inputs


def follow(estimates: Sequence[Estimate], write: Write) -> None:
    """Bring them up to date, in this order.

    A value that is given counts as stated, unless it is the one that would follow anyway. So
    writing back all that was read changes nothing, now or later.
    """
    for estimate in estimates:
        if estimate.described and estimate.field in write.given:
            # What was written earlier is withdrawn, which leaves what the description states.
            is_given = ~np.isnan(write.given[estimate.field])
            write.tiles.write(estimate.statement, np.where(
                is_given, estimate.described(write.vehicle), write.tiles.read(estimate.statement)))
    # A new statement may bear on an earlier estimate, so it calls for another pass.
    has_news = True
    with np.errstate(all='ignore'):
        while has_news:
            has_news = False
            for estimate in estimates:
                has_news |= _update(estimate, write)


def _update(estimate: Estimate, write: Write) -> bool:
    """Return whether that gave a new statement."""
    if not _is_due(estimate, write):
        return False
    chosen = _reached(estimate, write)
    if not len(chosen):
        return False
    values = _evaluate(estimate, write, chosen)
    write.tiles.write(estimate.field, values, chosen)
    if estimate.field not in write.given:
        return False
    given = write.given[estimate.field][chosen]
    stated = write.tiles.read(estimate.statement, chosen)
    is_new = (stated != given) & ~np.isnan(given) & ~np.isclose(values, given, _SAME, 0)
    write.tiles.write(estimate.statement, np.where(is_new, given, stated), chosen)
    return bool(is_new.any())


def _is_due(estimate: Estimate, write: Write) -> bool:
    tiles = write.tiles
    if write.before.keys().isdisjoint(estimate.sources) or 0 in tiles.shape(estimate.field):
        return False
    return not estimate.switches or any(map(tiles.any, estimate.switches))


def _reached(estimate: Estimate, write: Write) -> Indices:
    """The vehicles for which it may have changed. The others must keep every bit."""
    tiles = write.tiles
    is_reached = np.zeros(tiles.count, bool)
    for name in write.before.keys() & estimate.sources:
        differs = tiles.read(name).view(np.int64) != write.before[name].view(np.int64)
        is_reached |= differs.reshape(tiles.count, -1).any(axis=1)
    return np.flatnonzero(is_reached)


def _evaluate(estimate: Estimate, write: Write, chosen: Indices) -> Array:
    tiles, field = write.tiles, estimate.field
    inputs = []
    for name in estimate.inputs:
        # A formula that falls back on the field's own value means that from before the write.
        rows = write.earlier(name)[chosen] if name == field else tiles.read(name, chosen)
        inputs.append(rows[:, None] if rows.ndim == 1 else rows)
    values = estimate.formula(*inputs)
    if not part_of(field):
        values = np.reshape(values, len(chosen))
    return np.broadcast_to(values, (len(chosen), *tiles.shape(field)))
