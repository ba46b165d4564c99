"""Putting plain values into a message, whether it is rclpy's or a bag library's."""

import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from drone_sim.errors import InputError
from drone_sim.physics.sensors.messages import Fields

# From a message and the name of one of its lists to an empty item for that list.
NewItem = Callable[[Any, str], Any]

# A field that ROS 2 Humble lacks.
_ADDED_LATER = ('Range', 'variance')
_SCALARS, _ARRAYS = (float, int, bool, str), (np.ndarray, array.array)


def put_stamp(message: Any, nanoseconds: int) -> None:
    """In its header; or, with none, in those of its transforms, if it has any."""
    parts = [message] if hasattr(message, 'header') else getattr(message, 'transforms', [])
    for part in parts:
        if hasattr(part, 'header'):
            stamp = part.header.stamp
            stamp.sec, stamp.nanosec = divmod(nanoseconds, 10**9)


def put_fields(message: Any, fields: Fields, new_item: NewItem, above: str = '') -> None:
    """Each value gets its field's type, since rclpy would abort on an int for a float."""
    if not hasattr(fields, 'items'):
        raise InputError(f'its fields must be given as a dict, not as {fields!r:.80}')
    for name, value in fields.items():
        present = getattr(message, name, None)
        if present is None:
            if (type(message).__name__, name) == _ADDED_LATER:
                continue
            raise InputError(f'it has no field "{above}{name}"')
        try:
            if type(present) in _SCALARS:
                setattr(message, name, type(present)(value))
            elif hasattr(present, 'z') and not isinstance(value, dict):
                _put_components(present, value)
            elif isinstance(present, _ARRAYS):
                setattr(message, name, _numbers_like(present, value))
            elif isinstance(present, list):
                setattr(message, name, [_item(message, name, item, new_item) for item in value])
            else:
                put_fields(present, dict(value), new_item, f'{above}{name}.')
        except InputError:
            raise
        except (TypeError, ValueError, OverflowError, AssertionError, AttributeError):
            raise InputError(f'its field "{above}{name}" cannot hold {value!r:.80}') from None


def _put_components(message: Any, values: Iterable[float]) -> None:
    if hasattr(message, 'w'):
        message.x, message.y, message.z, message.w = map(float, values)
    else:
        message.x, message.y, message.z = map(float, values)


def _numbers_like(present: Any, value: Any) -> Any:
    if isinstance(present, array.array):
        numbers = array.array(present.typecode)  # which rclpy takes without a check of each
        numbers.frombytes(np.asarray(value, present.typecode).ravel().view(np.uint8).data)
        return numbers
    # Only an array of fixed size is not empty in a new message.
    return np.asarray(value, present.dtype).reshape(len(present) or -1)


def _item(message: Any, name: str, value: Any, new_item: NewItem) -> Any:
    if isinstance(value, str | bool):
        return value
    item = new_item(message, name)
    if isinstance(value, dict):
        put_fields(item, value, new_item, f'{name}.')
    else:
        _put_components(item, value)
    return item
