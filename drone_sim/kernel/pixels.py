"""More primitives, for code whose lanes are rays or pixels in place of vehicles.

`entry_point(..., is_single=True)` compiles such code. What differs from lane to lane then has 32
bits, so that an instruction covers twice as many lanes; what all lanes share keeps its 64.

An array's last index may be the `i` of `in_packs`. Any index may also be a whole number for each
lane, to read from as many places.
"""

import struct
from typing import Any

import numpy as np

from drone_sim.kernel.lanes import Lane, Real

Whole = Any  # a whole number, or one per lane
ROW_LENGTH = 16


def in_packs(count: int) -> Any:
    """As `lanes`, for this many. It has to be a multiple of 16."""
    return range(count)


def row_of(table: Any, row: Whole) -> Any:
    """Each lane's own row, of a table that has ROW_LENGTH columns."""
    return table[row]


def to_whole(x: Real) -> Whole:
    """Rounded toward zero. Past the range of 32 bits, it may be any number."""
    return int(x) if abs(x) < 2**32 else 0


def single_bits(x: Real) -> Whole:
    """Those of the nearest float32."""
    return int(np.float32(x).view(np.int32))


def from_single_bits(bits: Whole) -> Real:
    return struct.unpack('<f', struct.pack('<I', int(bits) % 2**32))[0]


def highest_lane(x: Real) -> float:
    """Of the lanes in hand, none of which is NaN."""
    return float(x)


def lane_bits(condition: Any, i: Lane) -> int:
    """A bit for each lane in hand in which this holds, at the place of the lane's number."""
    return int(bool(condition)) << int(i)


def lowest_bit(bits: int) -> int:
    """The place of the lowest that is set."""
    return (bits & -bits).bit_length() - 1


def bit_count(bits: int) -> int:
    return bits.bit_count()
