"""CSV files that hold only whole rows, whatever stops the writing."""

import csv
import io
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

_FLUSH_BYTES, _FLUSH_S = 1 << 16, 0.5

_File = TypeVar('_File', bound='CsvFile')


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

    def __enter__(self: _File) -> _File:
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
