"""Messages that come or go often, kept serialized. Converting one costs far more."""

import re
import struct
from collections.abc import Callable, Sequence

from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Float64MultiArray

from drone_sim.physics.sensors.messages import Fields
from drone_sim.ros.transport.conversion import to_message

_STAMP = struct.Struct('=iI')
_MARK_NS = 0x5EEDC0DE * 10**9 + 0x2BADF00D


def pack_stamp(nanoseconds: int) -> bytes:
    return _STAMP.pack(*divmod(nanoseconds, 10**9))


class Packed:
    """`fields_of(numbers)` gives a message's fields, with each of `count` numbers in one float64.

    It runs once, on marks that are then found in what ROS serializes, as the stamps are.
    """

    def __init__(self, kind: type, fields_of: Callable[[list[float]], Fields], count: int) -> None:
        marks = [1.234567890123e200 * (1 + number / 4099) for number in range(count)]
        self._bytes = bytearray(serialize_message(to_message(kind, fields_of(marks), _MARK_NS)))
        stamp_mark = re.escape(pack_stamp(_MARK_NS))
        self._stamps = [found.start() for found in re.finditer(stamp_mark, self._bytes)]
        offsets = [self._bytes.index(struct.pack('=d', mark)) for mark in marks]
        # Numbers that lie one after the other are written in one go.
        starts = [n for n in range(count) if not n or offsets[n] != offsets[n - 1] + 8]
        self._runs = [(struct.Struct(f'={stop - start}d').pack_into, offsets[start], start, stop)
                      for start, stop in zip(starts, [*starts[1:], count], strict=False)]

    def pack(self, stamp: bytes, numbers: Sequence[float]) -> bytes:
        packed = self._bytes
        for offset in self._stamps:
            packed[offset:offset + 8] = stamp
        for write, offset, start, stop in self._runs:
            write(packed, offset, *numbers[start:stop])
        return bytes(packed)


class NumbersReader:
    """Takes the data out of serialized Float64MultiArrays, which mostly differ in nothing else."""

    def __init__(self, count: int) -> None:
        self._numbers, self._opening = struct.Struct(f'={count}d'), b''

    def read(self, serialized: bytes) -> Sequence[float]:
        size = self._numbers.size
        if self._opening and serialized[:-size] == self._opening:
            return self._numbers.unpack(serialized[-size:])
        data = deserialize_message(serialized, Float64MultiArray).data
        if size and any(data) and data.tobytes() == serialized[-size:]:
            self._opening = serialized[:-size]
        return data
