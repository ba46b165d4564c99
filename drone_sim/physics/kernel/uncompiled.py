"""A tile as plain Python sees it: the same memory, read as floats and tuples."""

from types import SimpleNamespace
from typing import Any

from drone_sim.quantity import Array


class _Rows:
    """A (rows, WIDTH) field. Python's floats are several times as quick as numpy's."""

    def __init__(self, field: Array) -> None:
        self._lanes = list(field.T)

    def __getitem__(self, lane: int | tuple[int, int]) -> Any:
        if isinstance(lane, tuple):  # a row and a lane
            return self._lanes[lane[1]][lane[0]]
        return tuple(self._lanes[lane].tolist())

    def __setitem__(self, lane: int | tuple[int, int], values: Any) -> None:
        if isinstance(lane, tuple):
            self._lanes[lane[1]][lane[0]] = values
        else:
            self._lanes[lane][:] = values


def python_tile(record: Any) -> SimpleNamespace:
    """Wrap one record. Its plain numbers are copied, so they must not change later."""
    members: dict[str, Any] = {}
    for name in record.dtype.names:
        value = record[name]
        if value.dtype.names:
            members[name] = [python_tile(part) for part in value[:record[f'{name[:-1]}_count']]]
        elif value.ndim == 0:
            members[name] = value.item()
        else:
            members[name] = memoryview(value) if value.ndim == 1 else _Rows(value)
    return SimpleNamespace(**members)
