"""Single key presses from a terminal."""

import contextlib
import os
import select
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def single_keys() -> Iterator[None]:
    import termios
    import tty
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)


def next_key(wait_s: float) -> str:
    """Nothing if none was pressed, and x, which quits, once the terminal has gone."""
    if not select.select([sys.stdin], [], [], wait_s)[0]:
        return ''
    if (key := os.read(sys.stdin.fileno(), 1)) == b'\x1b':
        import termios
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # An arrow's code ends in a letter.
    return key.decode(errors='replace').lower() or 'x'
