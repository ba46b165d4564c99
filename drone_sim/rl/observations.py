"""From what a task observes to the arrays that a learner takes, and their spaces."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from drone_sim.errors import InputError
from drone_sim.quantity import Mask

Observations = Any  # an array with a row per environment, or a dict of those
_LARGEST = np.finfo(np.float32).max


def as_observations(given: Any, count: int) -> Observations:
    """Columns are joined. An image keeps its shape, and if it is in uint8, its type."""
    if isinstance(given, Mapping):
        return {name: _as_array(each, count) for name, each in given.items()}
    return _as_array(given, count)


def _as_array(given: Any, count: int) -> NDArray[Any]:
    blocks = given if isinstance(given, list | tuple) else [given]
    is_image = len(blocks) == 1 and np.ndim(blocks[0]) > 2
    if not all((is_image or np.ndim(each) in (1, 2)) and len(each) == count for each in blocks):
        raise InputError(f"The task's observe() gave the shapes "
                         f'{[np.shape(each) for each in blocks]}; give arrays with {count} rows, '
                         'one per environment. Beside an image, give them in a dict.')
    if is_image:
        image = np.asarray(blocks[0])
        return np.ascontiguousarray(image, np.uint8 if image.dtype == np.uint8 else np.float32)
    return (np.asarray(blocks[0], np.float32).reshape(count, -1) if len(blocks) == 1
            else np.column_stack(blocks).astype(np.float32))


def clear(observations: Observations, rows: list[int]) -> None:
    for each in observations.values() if isinstance(observations, dict) else [observations]:
        each[rows] = 0


def row_of(observations: Observations, index: int) -> Observations:
    if isinstance(observations, dict):
        return {name: each[index] for name, each in observations.items()}
    return observations[index]


def by_environment(observations: Observations, mask: Mask) -> NDArray[Any]:
    """An array with an entry for each. Dicts are parted as in Gymnasium: None if not chosen."""
    if not isinstance(observations, dict):
        return np.asarray(observations)
    entries = np.full(len(mask), None, object)
    for index in np.flatnonzero(mask).tolist():
        entries[index] = row_of(observations, index)
    return entries


def space_of(observations: Observations) -> Any:
    """Of one environment."""
    if isinstance(observations, dict):
        return spaces.Dict({name: space_of(each) for name, each in observations.items()})
    if observations.dtype == np.uint8:
        return spaces.Box(0, 255, observations.shape[1:], np.uint8)
    # A depth beyond the range is infinite.
    largest = np.inf if observations.ndim > 2 else _LARGEST
    return spaces.Box(-largest, largest, observations.shape[1:], np.float32)
