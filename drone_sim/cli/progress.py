"""Progress on standard error. Outside a terminal it prints a line now and then."""

import shutil
import sys
import time
from typing import TypeVar

_BAR = '[{bar:30}] {n:4.10g} of {total:.10g} {unit}, {remaining} left'

_Line = TypeVar('_Line', bound='StatusLine')


def _erase_line() -> None:
    if sys.stderr.isatty():
        print('\r\x1b[K', end='', file=sys.stderr, flush=True)


def print_warning(text: str) -> None:
    _erase_line()
    print(f'warning: {text}', file=sys.stderr, flush=True)


class StatusLine:
    def __init__(self, after_s: float = 0) -> None:
        """It stays hidden for `after_s`, so that quick work prints nothing."""
        self._hidden_until = time.monotonic() + after_s
        self._is_terminal = sys.stderr.isatty()
        self._shown_at, self._label = -1e9, ''

    def __enter__(self: _Line) -> _Line:
        return self

    def __exit__(self, *_: object) -> None:
        _erase_line()

    def print(self, line: object) -> None:
        _erase_line()
        print(line, flush=True)

    def is_due(self, label: str = '') -> bool:
        """A new label is shown at once."""
        now = time.monotonic()
        if now < self._hidden_until:
            return False
        return label != self._label or now - self._shown_at > (0.1 if self._is_terminal else 3)

    def put(self, line: str, label: str = '') -> None:
        self._shown_at, self._label = time.monotonic(), label
        if self._is_terminal:
            width = shutil.get_terminal_size().columns - 1
            print(f'\r\x1b[K{line[:width]}', end='', file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)


class Progress(StatusLine):
    def __init__(self, total: float, unit: str, after_s: float = 0) -> None:
        super().__init__(after_s)
        self._total, self._unit = total, unit
        self._first: tuple[float, float] | None = None  # when, and how much was done by then

    def show(self, done: float, label: str = '') -> None:
        self._first = self._first or (time.monotonic(), done)
        if self.is_due(label):
            from tqdm import tqdm  # Quick work need not wait for it.

            began, initial = self._first
            bar = tqdm.format_meter(
                min(round(done, 1), self._total), self._total, time.monotonic() - began,
                initial=round(initial, 1), unit=self._unit, ascii='.#', bar_format=_BAR)
            self.put(f'{bar}  {label}', label)
