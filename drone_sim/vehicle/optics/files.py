"""The files that cameras and lidars name."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from drone_sim.errors import InputError
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.packages import full_address, resolve_uri


def portable_address(element: Element, attribute: str, near: Path) -> str:
    """That of a file named in the description `near`, for whoever gets only its text."""
    address = element.text(attribute)
    path = resolve_uri(os.path.expanduser(address), near)
    if path is None or not os.path.isfile(path):
        raise element.error(f'{attribute} is "{address[:300]}", and there is no such file; give '
                            'a path from this description, or a package:// address.')
    return full_address(address, path)


@contextlib.contextmanager
def named_file(element: Element, attribute: str) -> Iterator[Path]:
    """The file at a portable address. What is wrong in it is said with the element's place."""
    path = resolve_uri(element.text(attribute), Path('any'))
    assert path, 'portable_address has found it.'
    try:
        yield path
    except InputError as error:
        raise element.error(str(error)) from None
