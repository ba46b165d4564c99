"""Messages that come or go often, kept serialized. Converting one costs far more."""

import re
import struct
from collections.abc import Callable, Sequence
from operator import itemgetter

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
        serialized = serialize_message(to_message(kind, fields_of(marks), _MARK_NS))
        # By offset: which of the stamp and the numbers goes there.
        slots = {found.start(): 0
                 for found in re.finditer(re.escape(pack_stamp(_MARK_NS)), serialized)}
        slots |= {serialized.index(struct.pack('=d', mark)): 1 + number
                  for number, mark in enumerate(marks)}
        self._constant_parts: list[bytes] = []
        layout, order, end = '=', [], 0
        for offset in sorted({*slots, len(serialized)}):
            if offset > end or offset not in slots:
                layout += f'{offset - end}s'
                order.append(1 + count + len(self._constant_parts))
                self._constant_parts.append(serialized[end:offset])
            if offset in slots:
                layout += 'd' if slots[offset] else '8s'
                order.append(slots[offset])
            end = offset + 8
        # A last, empty part makes it a tuple, whatever the message.
        self._constant_parts.append(b'')
        self._pack, self._in_order = struct.Struct(layout + '0s').pack, itemgetter(*order, -1)

    def pack(self, stamp: bytes, numbers: Sequence[float]) -> bytes:
        return self._pack(*self._in_order([stamp, *numbers, *self._constant_parts]))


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
