"""The errors that users see, and help with wording them."""

import difflib
import functools
import importlib
import logging
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from types import ModuleType

from drone_sim.installation import drone_sim_command, pip_command

_LOG = logging.getLogger('drone_sim')
_LFS_POINTER = re.compile(rb'version https://git-lfs\.github\.com/spec/v1\r?\n')


class InputError(ValueError):
    """Something the user gave or lacks. The message names the place and the remedy."""


class DescriptionError(InputError):
    """A vehicle's description can't be used."""


class XacroRefusedError(DescriptionError):
    """A description needs xacro, which runs code, and comes from where that is not allowed."""


class TopicError(InputError):
    """ROS refuses the name of a topic."""


class FirmwareError(InputError):
    """An autopilot's firmware has ended, stays silent, or refuses what it was asked."""


class BusyPortError(InputError):
    """Another program holds a port that a link to a firmware needs."""


class UnknownPropertyError(InputError, KeyError):
    """There is no property of that name."""

    __str__ = InputError.__str__  # KeyError would put the message in quotes.


class DivergenceError(ArithmeticError):
    """The state of some vehicles stopped being finite. The others were stepped as asked."""

    def __init__(self, message: str, vehicles: tuple[int | str, ...] = ()) -> None:
        super().__init__(message)
        self.vehicles = vehicles  # their indices in a Simulation, or their names in an Airspace


def warn(text: str) -> None:
    """Of something that goes on, though perhaps not as the user meant."""
    _LOG.warning('%s', text)


def show_warnings(show: Callable[[str], object]) -> None:
    """For a program of ours: pass each different warning to `show`, once."""
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            once(record.getMessage())

    once = functools.lru_cache(1000)(show)
    _LOG.handlers = [Handler()]


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or all of them if none is near."""
    by_lower_case = {option.lower(): option for option in known}
    if not by_lower_case:
        return 'There are none to choose from.'
    few = len(by_lower_case) <= 24
    typed = name[:200].lower()
    nearest = difflib.get_close_matches(typed, by_lower_case, n=1, cutoff=0.6 if few else 0)
    nearest = nearest or [option for option in by_lower_case if typed and option.startswith(typed)]
    if nearest:
        return f'Did you mean "{by_lower_case[nearest[0]]}"?'
    return f'Choose from: {", ".join(by_lower_case.values())}.'


def suggest_property(name: str, known: Collection[str]) -> str:
    """As `suggest`, but the name of a whole, such as wind, is offered its parts."""
    parts = [other for other in known if other.rpartition('.')[0] == name]
    return f'Name a part: {", ".join(parts)}.' if parts else suggest(name, known)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError):
            problem = f'This needs {error.name or module}, which is not installed'
        else:
            problem = f'This needs {module}, which is installed but does not load ({error})'
        raise InputError(f'{problem}. {install_hint(extra)}') from None


def read_limited(
    path: Path, limit: int, remedy: str, kind: type[InputError] = InputError,
) -> bytes:
    """Read a user's file, or refuse one of more than `limit` bytes without reading it all."""
    content = start_of(path, limit + 1, kind)
    if len(content) > limit:
        raise kind(f'{path}: the file is past the limit of {limit / 1e6:g} MB; {remedy}')
    return content


def start_of(path: Path, size: int = 4096, kind: type[InputError] = InputError) -> bytes:
    """The first bytes of a user's file. Call it too before a library opens one by its path."""
    try:
        with path.open('rb') as file:
            content = file.read(size)
    except OSError as error:
        raise kind(f'{path}: {error.strerror}; check the path.') from None
    except ValueError:
        raise kind(f'{str(path)!r} is no path; remove the odd characters.') from None
    if _LFS_POINTER.match(content):  # A clone without Git LFS has one in each large file's place.
        raise kind(f'{path}: this is a Git LFS pointer, and not the file itself; install Git LFS, '
                   'and run "git lfs pull" in its repository.')
    return content


def install_hint(extra: str = '') -> str:
    """A sentence that ends in the command for an extra or, with none, for the compiler."""
    command = (extra and pip_command(extra)) or f'{drone_sim_command()} setup {extra}'.strip()
    return f'To install it, run: {command}'
