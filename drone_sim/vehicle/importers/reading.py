"""Reading values as SDF and Gazebo's plugins write them."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np

from drone_sim.errors import DescriptionError
from drone_sim.quantity import Array
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_HUGE = 1e16


def is_true(text: str | None) -> bool:
    return (text or '').strip().lower() in ('true', '1')


def direction(fields: Element, name: str, default: tuple[float, float, float]) -> Array:
    vector = fields.numbers_or(name, default)
    if np.linalg.norm(vector) < 1e-9:
        raise fields.error(f'{name} is zero; give a direction.')
    return vector / np.linalg.norm(vector)


def read_limit(fields: Element, name: str, default: float) -> float:
    """No limit is written as 1e80, 1.8e308 or inf, which other numbers may not be."""
    with contextlib.suppress(ValueError):
        if abs(number := float(fields.xml.get(name, '0'))) >= _HUGE:
            return math.copysign(_HUGE, number)
    return fields.number_or(name, default)


@contextlib.contextmanager
def left_out_if_wrong(part: Element, remarks: Remarks, source: str) -> Iterator[None]:
    """Gazebo too passes over a plugin or a sensor that can't work, and flies the rest."""
    try:
        yield
    except DescriptionError as error:
        part.skip()
        reason = str(error).removeprefix(f'{source}: ').removesuffix('.')
        remarks.gather('This is left out: {}.', reason, separator='. So is this: ')
