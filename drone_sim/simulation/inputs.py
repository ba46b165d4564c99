"""Checks on the arguments that users pass to a Simulation or an Airspace."""

import numbers
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import InputError
from drone_sim.quantity import FINITE, STEP_RANGE, Array, Range
from drone_sim.vehicle import Vehicle


def check_vehicle(vehicle: object) -> None:
    if not isinstance(vehicle, Vehicle):
        raise InputError(f'vehicle is {vehicle!r:.80}; pass the result of load_vehicle().')


def whole_number(name: str, value: Any, lowest: int, highest: int) -> int:
    is_number = type(value) is int or isinstance(value, numbers.Real)
    if is_number and lowest <= value <= highest and value % 1 == 0:
        return int(value)
    raise InputError(f'{name} is {value!r}; give a whole number from {lowest} to {highest:,}.')


def step_count(steps: object) -> int:
    return whole_number('steps', steps, 0, 2**53)


def as_array(value: ArrayLike, kinds: str) -> NDArray[Any] | None:
    """None, unless it is a regular array of one of these kinds of dtype."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        return None
    return array if array.dtype.kind in kinds else None


def flat_numbers(name: str, value: ArrayLike, count: int, shape: tuple[int, ...]) -> Array:
    """One value for all vehicles or one for each, as kernel code takes that, in any range."""
    if (array := as_array(value, 'biuf')) is None:
        raise InputError(f'{name} is {value!r:.80}; give numbers.')
    if array.shape != shape and array.shape not in ((count, *shape), (1, *shape)):
        one = f'{shape[0]} numbers' if shape else 'one number'
        raise InputError(f'{name} has the shape {array.shape}; give {one} for all vehicles, '
                         f'or the shape {(count, *shape)} for one each.')
    return np.asarray(array, float).ravel()


def check_range(name: str, values: Array, valid: Range = FINITE) -> None:
    if not valid.holds(values):
        bad = next(number for number in values if not valid.holds(number))
        raise InputError(f'{name} holds {bad:g}; it must be {valid}.')


def per_vehicle(
    name: str, value: ArrayLike, count: int, shape: tuple[int, ...], valid: Range = FINITE,
) -> Array:
    """Return (count, *shape), from one value for all vehicles or one for each."""
    values = flat_numbers(name, value, count, shape).copy()
    check_range(name, values, valid)
    return np.broadcast_to(values.reshape(np.shape(value)), (count, *shape))


def flat_speeds(rpm: ArrayLike, count: int, rotors: int) -> Array:
    """As `flat_numbers`. A single number stands for all the rotors."""
    is_number = type(rpm) not in (np.ndarray, list) and isinstance(rpm, numbers.Real)
    return flat_numbers('rpm', np.full(rotors, rpm) if is_number else rpm, count, (rotors,))


def step_length(dt: float) -> float:
    return float(per_vehicle('dt', dt, 1, (), STEP_RANGE)[0])


def count_threads(asked: int | None) -> int:
    """By default, one for each core that this process may use."""
    if asked is not None:
        return whole_number('threads', asked, 1, 4096)
    if hasattr(os, 'sched_getaffinity'):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def whole_numbers(name: str, value: ArrayLike, count: int) -> NDArray[np.uint64]:
    """Seeds or streams: one for all vehicles, or one for each."""
    if isinstance(value, np.ndarray) and value.dtype == np.uint64 and value.shape == (count,):
        return value
    if type(value) is int:
        return np.full(count, whole_number(name, value, 0, 2**64 - 1), np.uint64)
    array = np.asarray(value, dtype=object)
    if array.shape not in ((), (count,)):
        raise InputError(f'{name} has the shape {array.shape}; give one whole number, or {count}.')
    checked = [whole_number(name, number, 0, 2**64 - 1) for number in array.flat]
    return np.broadcast_to(np.array(checked, dtype=np.uint64), count)


def chosen_vehicles(value: ArrayLike, count: int) -> NDArray[np.intp]:
    """Indices, from indices or from a mask."""
    if (array := as_array(value, 'biufO')) is not None:
        array = array if array.ndim else array[None]
        if array.dtype.kind == 'b' and array.shape == (count,):
            return np.flatnonzero(array)
        if array.ndim == 1 and (array.dtype.kind in 'iu' or not array.size):
            listed = array.tolist()  # For a few, Python is far quicker than numpy.
            if not listed or (min(listed) >= 0 and max(listed) < count
                              and len({*listed}) == len(listed)):
                return array.astype(np.intp)
    raise InputError(f'vehicles is {value!r:.80}; give different indices from 0 to {count - 1}, '
                     f'or a mask of {count} booleans.')
