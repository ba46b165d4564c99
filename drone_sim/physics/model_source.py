"""Where a user's model comes from: its name in a module, and the source of its package."""

import hashlib
import importlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

Functions = Sequence[Callable[..., object]]


def _modules_of(functions: Functions) -> list[str]:
    """Theirs, and those of the functions that they enclose, as a sensor's loop does."""
    enclosed = [cell.cell_contents for function in functions
                for cell in getattr(function, '__closure__', None) or ()]
    return [function.__module__ for function in (*enclosed, *functions)
            if inspect.isfunction(function)]


def _home_of(model: object, functions: Functions) -> tuple[str, str] | None:
    """A module in which it has a name, and that name. Those of its functions are tried first."""
    # A script may only have imported it, and another process has another script.
    others = sorted(sys.modules, key=lambda module: module == '__main__')
    for module in dict.fromkeys([*_modules_of(functions), *others]):
        for name, value in list(getattr(sys.modules.get(module), '__dict__', {}).items()):
            if value is model:
                return module, name
    return None


def reference_to(
    model: object, functions: Functions,
) -> tuple[Callable[[str, str], object], tuple[str, str]] | None:
    """For pickle. None if it has no name, and can go by value."""
    if home := _home_of(model, functions):
        return _imported, home
    if any('<' in getattr(function, '__qualname__', '') for function in functions):
        raise pickle.PicklingError(f'{model!r} was made inside a function, so it cannot be '
                                   'pickled; give it a name at the top level of a module.')
    return None


def _imported(module: str, name: str) -> object:
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise ImportError(f'The vehicle has the model {module}.{name}, which is not here '
                          f'({error}); install the same release of its package') from error


def source_digest_of(model: object, functions: Functions) -> bytes:
    """Of the packages that hold it and its functions. It is the same wherever they are."""
    modules = _modules_of(functions)
    if home := _home_of(model, functions):
        modules.append(home[0])
    packages = sorted({module.partition('.')[0] for module in modules} - {'drone_sim'})
    digest = hashlib.sha256()
    for package in packages:
        for path in _source_files(package):
            digest.update(path.read_bytes())
    return digest.digest()


def _source_files(package: str) -> Iterable[Path]:
    module = sys.modules.get(package)
    if folders := getattr(module, '__path__', None):
        return [path for folder in folders for path in sorted(Path(folder).rglob('*.py'))]
    file = getattr(module, '__file__', None)
    return [Path(file)] if file and Path(file).is_file() else []
