"""Joining the models of a program into one graph, for the constants that a batch has now.

A field that all vehicles share is taken for a constant, so terms with a zero in them fall away,
and so do the loops over rotors. No operation is reordered, so the bits stay those of the models.
"""

import contextvars
import functools
import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_sim.kernel.lanes import Tile, row_at
from drone_sim.kernel.symbols import IS_FUSING, Graph, Symbol, apply, is_same
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.traced import Row, TracedTile

Call = tuple[Callable[[Tile, int], None], int]  # a model's function, and a phase

# Its operands: the number of a call, a condition, the value if any lane meets it, and the other.
BRANCH = 'branch'
# A model that asks `any_lane` more often has a loop that ends early, and is quicker by itself.
_MOST_QUESTIONS = 8


@dataclass(frozen=True)
class Stretch:
    """Calls that follow one another, and what they leave in the tile."""

    calls: slice
    results: dict[Row, Any]


class _ExactGraph(Graph):
    is_exact = True
    answer = False
    questions: list[Symbol]

    def any_lane(self, condition: Symbol) -> bool:
        self.questions.append(condition)
        if len(self.questions) > _MOST_QUESTIONS:
            raise TypeError('The model has a loop that ends early.')
        return self.answer


def fuse(tiles: Tiles, calls: Sequence[Call], varying: Collection[str], pause: int,
         has_fma: bool) -> tuple[list[Stretch], set[str]]:
    """Return the stretches, and the fields and tables on whose values they rely.

    No field of `varying` is among those. A call that cannot be traced lies between two stretches,
    and another stretch begins at the call `pause`.
    """
    stretches, constants, graph = [], set(), _ExactGraph()
    tables = tiles.tables.keys() - tiles.layout.workspaces
    context = contextvars.copy_context()
    context.run(IS_FUSING.set, has_fma)

    def inherit(row: Row) -> Any:
        field, index = row
        if field in varying or field in tiles.layout.scratch or tiles.is_separate(field):
            return graph.input(row)
        constants.add(field)
        return tiles.memory(field)[..., 0].flat[index]

    first = 0
    while first < len(calls):
        traced, stop = TracedTile(tiles, inherit), first
        end = pause if first < pause else len(calls)
        with np.errstate(all='ignore'):
            while stop < end and context.run(_trace, traced, graph, calls[stop], stop):
                stop += 1
        if stop > first:
            stretches.append(Stretch(slice(first, stop), {
                row: value for row, value in traced.written.items()
                if row[0] not in tiles.layout.hidden or _may_read(calls[stop:], row[0])}))
            constants |= tables.intersection(vars(traced.tile))
        first = stop + (stop < end)
    return stretches, constants


def _may_read(calls: Sequence[Call], field: str) -> bool:
    return any(not _names_in(run).isdisjoint((field.rpartition('.')[2], row_at.__name__))
               for run, _ in calls)


@functools.cache
def _names_in(function: Callable[..., Any]) -> frozenset[str]:
    """The attributes and globals that it names, and those of the functions that it calls."""
    called = [function]
    for each in called:
        named = inspect.getclosurevars(inspect.unwrap(each))
        called += {other for other in (*named.globals.values(), *named.nonlocals.values())
                   if inspect.isfunction(other)} - {*called}
    return frozenset(name for each in called for name in inspect.unwrap(each).__code__.co_names)


def _trace(traced: TracedTile, graph: _ExactGraph, call: Call, number: int) -> bool:
    """Add a call, and return whether that could be done.

    `any_lane` only skips work that would change nothing. So a model has two forms: one that skips
    nothing and is always right, and one that skips all, for when no lane asks for any of it.
    """
    before, (run, phase) = traced.written, call

    def form(answer: bool) -> dict[Row, Any]:
        traced.written, graph.answer, graph.questions = dict(before), answer, []
        run(traced.tile, phase)
        return traced.written

    try:
        quick, questions = form(False), graph.questions
        if not questions:
            return True
        whole = form(True)
    except TypeError:
        traced.written = before
        return False
    condition, joined = questions[0], {}
    for question in questions[1:]:
        condition = apply('or', condition, question)
    traced.written = before
    for row in {**quick, **whole}:
        one, other = (each[row] if row in each else traced[row] for each in (whole, quick))
        joined[row] = one if is_same(one, other) else graph.symbol(
            BRANCH, (number, condition, one, other))
    traced.written = joined
    return True
