"""The topics and parameters in a ULog file."""

import contextlib
import io
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.logs.recording import Signal, held_signal, signal
from drone_sim.quantity import Array

Fields = dict[str, Array]


class Topics:
    def __init__(self, path: Path, names: list[str]) -> None:
        self.place, reader = str(path), import_extra('pyulog', 'fit').ULog
        try:
            with path.open('rb') as file, contextlib.redirect_stdout(io.StringIO()):
                log = reader(file, names)
        except Exception:  # A damaged log fails in many ways.
            raise InputError(f'{path}: this is no ULog, or one too damaged to be read; copy it '
                             'from the vehicle again.') from None
        # One whose type is damaged comes as bytes.
        self.parameters: dict[str, float] = {
            name: value for name, value in log.initial_parameters.items()
            if isinstance(value, int | float) and abs(value) < 1e30}
        self._instances = sorted(log.data_list, key=lambda dataset: dataset.multi_id)

    def __getitem__(self, topic: str) -> Fields:
        """Its first instance, which is empty if it was not logged."""
        return [*self.instances(topic), {}][0]

    def instances(self, topic: str) -> list[Fields]:
        return [dataset.data for dataset in self._instances if dataset.name == topic]

    def read(
        self, name: str, topic: str, fields: Iterable[str], instance: Fields | None = None,
    ) -> Signal:
        data = instance or self[topic]
        for field in (*fields, 'timestamp'):
            if field not in data:
                raise InputError(f'{self.place}: {topic}.{field} was not logged; check '
                                 'SDLOG_PROFILE, and that the file is whole.')
        with np.errstate(invalid='ignore'):
            values = np.column_stack([data[field] for field in fields]).astype(float)
        return signal(self.place, name, _times(data), values)

    def flag(self, topic: str, right_values: Mapping[str, int]) -> Signal | None:
        """Whether those of these fields that were logged all have their right values."""
        data = self[topic]
        checks = [data[field] == value for field, value in right_values.items() if field in data]
        if not checks or 'timestamp' not in data:
            return None
        return held_signal(_times(data), np.all(checks, axis=0))


def _times(data: Fields) -> Array:
    is_sampled = np.all(data.get('timestamp_sample', 0))
    return data['timestamp_sample' if is_sampled else 'timestamp'] / 1e6
