"""A progress bar on standard error. Outside a terminal it prints a line now and then."""

import sys
import time

_WIDTH = 30


class Progress:
    def __init__(self, total: float, unit: str) -> None:
        self._total, self._unit = total, unit
        self._is_terminal = sys.stderr.isatty()
        self._shown_at, self._label = -1e9, ''

    def __enter__(self) -> 'Progress':
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            print('\r\x1b[K', end='', file=sys.stderr, flush=True)

    def show(self, done: float, label: str) -> None:
        now, done = time.monotonic(), min(done, self._total)
        if label != self._label or now - self._shown_at > (0.1 if self._is_terminal else 3):
            self._shown_at, self._label = now, label
            bar = '#' * round(_WIDTH * done / self._total)
            line = f'[{bar:.<{_WIDTH}}] {done:4.1f} of {self._total:g} {self._unit}  {label}'
            print(f'\r\x1b[K{line}' if self._is_terminal else f'{line}\n', end='', file=sys.stderr,
                  flush=True)
