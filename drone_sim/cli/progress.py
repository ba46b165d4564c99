"""A progress bar on standard error. Outside a terminal it prints a line now and then."""

import sys
import time

_WIDTH = 30


class Progress:
    def __init__(self, total: float, unit: str, after_s: float = 0) -> None:
        """It stays hidden for `after_s`, so that quick work prints nothing."""
        self._hidden_until = time.monotonic() + after_s
        self._total, self._unit = total, unit
        self._is_terminal = sys.stderr.isatty()
        self._shown_at, self._label = -1e9, ''

    def __enter__(self) -> 'Progress':
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def print(self, line: object) -> None:
        self._erase()
        print(line, flush=True)

    def _erase(self) -> None:
        if self._is_terminal:
            print('\r\x1b[K', end='', file=sys.stderr, flush=True)

    def show(self, done: float, label: str = '') -> None:
        now, done = time.monotonic(), min(done, self._total)
        if now < self._hidden_until:
            return
        if label != self._label or now - self._shown_at > (0.1 if self._is_terminal else 3):
            self._shown_at, self._label = now, label
            bar = '#' * round(_WIDTH * done / self._total)
            line = (f'[{bar:.<{_WIDTH}}] {round(done, 1):4.10g} of {self._total:.10g} '
                    f'{self._unit}  {label}')
            print(f'\r\x1b[K{line}' if self._is_terminal else f'{line}\n', end='', file=sys.stderr,
                  flush=True)
