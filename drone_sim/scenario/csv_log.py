"""CSV files that hold only whole rows, whatever stops the writing."""

import csv
import io
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director

_FLUSH_BYTES, _FLUSH_S = 1 << 16, 0.5


def as_text(cell: str) -> str:
    """On one line, and so that a spreadsheet doesn't take it for a formula."""
    cell = ' '.join(cell.replace('\0', ' ').split())
    return f"'{cell}" if cell.startswith(('=', '+', '-', '@')) else cell


class CsvFile:
    def __init__(self, path: Path, header: Iterable[str]) -> None:
        self._file, self._waiting = path.open('wb', buffering=0), io.StringIO()
        self._rows = csv.writer(self._waiting, lineterminator='\n')
        self._flush_at = 0.0
        self.add(map(as_text, header))

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            self._flush()

    def add(self, row: Iterable[object]) -> None:
        self._rows.writerow(row)
        if self._waiting.tell() > _FLUSH_BYTES or time.monotonic() > self._flush_at:
            self._flush()

    def _flush(self) -> None:
        content, start = self._waiting.getvalue().encode(), self._file.tell()
        self._waiting.seek(0)
        self._waiting.truncate()
        self._flush_at = time.monotonic() + _FLUSH_S
        try:
            while (done := self._file.tell() - start) < len(content):
                self._file.write(content[done:])
        except BaseException:
            self._file.truncate(start + content[:self._file.tell() - start].rfind(b'\n') + 1)
            raise


class FlightLog(CsvFile):
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        super().__init__(folder / 'flight.csv', ['time', *scenario.output_names])
        self._scenario, self.next_step = scenario, 0

    def record(self, director: Director) -> None:
        scenario = self._scenario
        self.add([director.step / scenario.rate,
                  *(float(director.read(name)[0]) for name in scenario.output_names)])
        self.next_step = next_sample_step(director.step, scenario.output_rate / scenario.rate)
