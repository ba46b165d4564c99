"""Constants that follow from others unless they are stated, and the rules that keep them so.

A value that is written counts as stated, unless it is the one that would follow anyway. So writing
back all that was read changes nothing, now or later.
"""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import Lane, Real, Tile, lanes, where
from drone_sim.kernel.layout import part_of
from drone_sim.physics.model import KernelRule
from drone_sim.vehicle import Vehicle

_SAME = 1e-12  # the relative difference that rounding may leave
_PLURALS = {'': '', 'rotor': 'rotors', 'wing': 'wings', 'aerodynamics': 'aerodynamics'}


def is_stated(statement: Real) -> Real:
    """NaN stands for nothing."""
    return statement == statement


def or_else(statement: Real, estimate: Real) -> Real:
    return where(is_stated(statement), statement, estimate)


def withdrawn(stated: Real, given: Real, described: Real) -> Real:
    """A write withdraws what was written earlier, which leaves what the description states."""
    return where(is_stated(given), described, stated)


def restated(stated: Real, given: Real, follows: Real) -> Real:
    """The statement, once it is known what follows from it."""
    return where(abs(follows - given) <= _SAME * abs(given), stated, or_else(given, stated))


@dataclass(frozen=True)
class Estimate:
    """A field whose value `formula` gives. That is kernel code, and takes a tile, a part and `i`.

    For a field of the whole vehicle, the part is the tile again.
    """

    field: str
    formula: Callable[[Tile, Tile, Lane], Real]
    # For a property: what a description states of it. That is kept in the field NAME_described,
    # and in NAME_stated, where a write replaces it.
    described: Callable[[Vehicle], ArrayLike] | None = None
    in_free_flight: bool = True  # whether it follows the parameters of an export

    def part(self, tile: Tile, index: int) -> Tile:
        return _part(tile, _PLURALS[part_of(self.field)], index)

    def withdrawal(self) -> KernelRule:
        kind, _, name = self.field.rpartition('.')
        plural = _PLURALS[kind]

        def withdraw(tile: Tile, _: Tile, given: Tile) -> int:
            for index in range(_count(tile, kind)):
                part = _part(tile, plural, index)
                new = getattr(_part(given, plural, index), name)
                stated = getattr(part, f'{name}_stated')
                for i in lanes(tile):
                    stated[i] = withdrawn(stated[i], new[i], getattr(part, f'{name}_described')[i])
            return 0

        return KernelRule(withdraw)

    def update(self) -> KernelRule:
        """It repeats, since a new statement may bear on an earlier estimate."""
        kind, _, name = self.field.rpartition('.')
        plural, formula, is_property = _PLURALS[kind], self.formula, bool(self.described)

        def update(tile: Tile, before: Tile, given: Tile) -> int:
            for index in range(_count(tile, kind)):
                part = _part(tile, plural, index)
                field = getattr(part, name)
                for i in lanes(tile):
                    if is_property:  # A formula may fall back on the value from before the write.
                        field[i] = getattr(_part(before, plural, index), name)[i]
                    field[i] = value = formula(tile, part, i)
                    if is_property:
                        stated = getattr(part, f'{name}_stated')
                        new = getattr(_part(given, plural, index), name)[i]
                        stated[i] = restated(stated[i], new, value)
            return 0

        return KernelRule(update, repeats=True,
                          fields=(f'{self.field}_stated',) if is_property else ())


def _count(tile: Tile, kind: str) -> int:
    return getattr(tile, f'{kind}_count') if kind else 1


def _part(tile: Tile, plural: str, index: int) -> Tile:
    return getattr(tile, plural)[index] if plural else tile
