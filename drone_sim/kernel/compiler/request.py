"""What the compiler is told besides the code. Each of these is part of the cache's key."""

from collections.abc import Callable
from typing import NamedTuple

from drone_sim.kernel.layout import Layout, Row

Call = tuple[Callable[..., None], int]  # a model's function, and a phase


class Target(NamedTuple):
    pack: int  # lanes that one instruction covers
    has_fma: bool  # whether plus_product rounds only once
    is_like_numpy: bool = False  # It then keeps the sign of a zero that it stores.
    is_single: bool = False  # Values for each lane then have 32 bits.


class Facts(NamedTuple):
    """What specialised code takes for granted about a batch."""

    dt: float
    part_counts: dict[str, int]
    shared: tuple[str, ...]  # fields in which the vehicles don't differ
    constants: dict[Row, float]
    outgrows_cache: bool = False  # The next tile is then fetched while this one is worked on.


class ArrayType(NamedTuple):
    dtype: str
    dimensions: int
    row_shape: tuple[int, ...] = ()  # all lengths but the first, if they are fixed


class RecordType(NamedTuple):
    """A named tuple of arrays, whose rows always have the same shape."""

    names: tuple[str, ...]
    members: tuple[ArrayType, ...]


# Of an entry point. A layout stands for a batch of tiles.
Parameter = Layout | ArrayType | RecordType | type[bool] | type[int] | type[float]
