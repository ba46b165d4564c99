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
        return {name: _as_array(part, count) for name, part in given.items()}
    return _as_array(given, count)


def _as_array(given: Any, count: int) -> NDArray[Any]:
    blocks = given if isinstance(given, list | tuple) else [given]
    is_image = len(blocks) == 1 and np.ndim(blocks[0]) > 2
    for block in blocks:
        if not (is_image or np.ndim(block) in (1, 2)) or len(block) != count:
            raise InputError(f"The task's observe() gave the shapes {[*map(np.shape, blocks)]}; "
                             f'give arrays with {count} rows, one per environment. Beside an '
                             'image, give them in a dict.')
    if is_image:
        image = np.asarray(blocks[0])
        return np.ascontiguousarray(image, np.uint8 if image.dtype == np.uint8 else np.float32)
    if len(blocks) == 1:
        return np.asarray(blocks[0], np.float32).reshape(count, -1)
    return np.column_stack(blocks).astype(np.float32)


def clear(observations: Observations, rows: list[int]) -> None:
    for array in observations.values() if isinstance(observations, dict) else [observations]:
        array[rows] = 0


def row_of(observations: Observations, index: int) -> Observations:
    if isinstance(observations, dict):
        return {name: array[index] for name, array in observations.items()}
    return observations[index]


def by_environment(observations: Observations, mask: Mask) -> NDArray[Any]:
    """An array with an entry for each. Dicts are parted as in Gymnasium: None if not chosen."""
    if not isinstance(observations, dict):
        return np.asarray(observations)
    entries = np.full(len(mask), None, object)
    for index in np.flatnonzero(mask).tolist():
        entries[index] = row_of(observations, index)
    return entries


def space_of(observations: Observations) -> spaces.Space[Any]:
    """Of one environment."""
    if isinstance(observations, dict):
        return spaces.Dict({name: space_of(array) for name, array in observations.items()})
    if observations.dtype == np.uint8:
        return spaces.Box(0, 255, observations.shape[1:], np.uint8)
    # A depth beyond the range is infinite.
    largest = np.inf if observations.ndim > 2 else _LARGEST
    return spaces.Box(-largest, largest, observations.shape[1:], np.float32)
