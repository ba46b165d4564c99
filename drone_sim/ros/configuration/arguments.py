"""Two ways of typing a parameter that are natural, and that rcl would refuse."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

# A list that mixes 0 and 1.5.
_LIST_OF_NUMBERS = re.compile(r'([\w.:/]+:=)\[([-+\d.eE,\s]*\.[-+\d.eE,\s]*)\]')
# A name such as rotor.0.efficiency, which rcl takes from a file and not from -p.
_NUMBERED_NAME = re.compile(r'([\w.]+\.\d[\w.]*):=(.*)')


def mend_arguments(words: Sequence[str], folder: Path) -> list[str]:
    """Return the same command line as rcl can read it. Files that it names go in `folder`."""
    mended: list[str] = []
    for word in words:
        if mended[-1:] in (['-p'], ['--param']):
            if match := _LIST_OF_NUMBERS.fullmatch(word):
                with contextlib.suppress(ValueError):
                    word = f'{match[1]}{[float(number) for number in match[2].split(",")]}'
            elif match := _NUMBERED_NAME.fullmatch(word):
                path = folder / f'{len(mended)}.yaml'
                path.write_text(f'/**:\n  ros__parameters:\n    {match[1]}: {match[2]}\n')
                mended[-1], word = '--params-file', str(path)
        mended.append(word)
    return mended
