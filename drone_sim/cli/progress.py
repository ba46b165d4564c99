"""Progress on standard error. Outside a terminal it prints a line now and then."""

import shutil
import sys
import time
from typing import Any

_WIDTH = 30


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

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        _erase_line()

    def print(self, line: object) -> None:
        _erase_line()
        print(line, flush=True)

    def is_due(self, label: str = '') -> bool:
        """A new label is shown at once."""
        now = time.monotonic()
        return now >= self._hidden_until and (
            label != self._label or now - self._shown_at > (0.1 if self._is_terminal else 3))

    def put(self, line: str, label: str = '') -> None:
        self._shown_at, self._label = time.monotonic(), label
        print(f'\r\x1b[K{line[:shutil.get_terminal_size().columns - 1]}' if self._is_terminal
              else f'{line}\n', end='', file=sys.stderr, flush=True)


class Progress(StatusLine):
    def __init__(self, total: float, unit: str, after_s: float = 0) -> None:
        super().__init__(after_s)
        self._total, self._unit = total, unit

    def show(self, done: float, label: str = '') -> None:
        if self.is_due(label):
            done = min(done, self._total)
            bar = '#' * round(_WIDTH * done / self._total)
            self.put(f'[{bar:.<{_WIDTH}}] {round(done, 1):4.10g} of {self._total:.10g} '
                     f'{self._unit}  {label}', label)
