"""PX4's events, which are the only way in which it says why it rejects a mission.

They come in MAVLink's EVENT, which pymavlink doesn't know, and have a number in place of a text.
"""

import struct
from dataclasses import dataclass

_START, _EVENT, _HEADER_SIZE = 0xFD, 410, 10
# The event's number; its time, sequence, addressee and level; and the start of its arguments.
_PAYLOAD = struct.Struct('<I9xH')
_AUTOPILOT = 1 << 24


@dataclass(frozen=True)
class Event:
    number: int
    argument: int  # the first, if it is a whole number of 16 bits


def event_number(name: str) -> int:
    """The name is that in PX4's source. The number is a part of its FNV-1a hash."""
    hashed = 0x811C9DC5
    for byte in name.encode():
        hashed = (hashed ^ byte) * 0x01000193 % 2**32
    return _AUTOPILOT | hashed % _AUTOPILOT


def event_in(packet: bytes) -> Event | None:
    """From any whole packet of MAVLink."""
    if len(packet) < _HEADER_SIZE or packet[0] != _START or (
            int.from_bytes(packet[7:_HEADER_SIZE], 'little') != _EVENT):
        return None
    payload = packet[_HEADER_SIZE:_HEADER_SIZE + packet[1]]
    return Event(*_PAYLOAD.unpack_from(payload.ljust(_PAYLOAD.size, b'\0')))  # Zeros are cut off.
