"""Telling that an angle, which has to be in radians, was given in degrees."""

import math
from collections.abc import Iterable

from drone_sim.errors import warn


def degrees_remark(angles: Iterable[float]) -> str:
    """Empty unless one is a round number past π, or past a turn and no multiple of π/4."""
    for angle in angles:
        if 3.5 <= abs(angle) < math.inf and (2 * angle % 1 == 0 or (
                abs(angle) > 6.4 and abs(math.remainder(angle, math.pi / 4)) > 0.01)):
            return (f'{angle:g} looks like degrees; angles are in radians, so write '
                    f'{math.radians(angle):.6g}.')
    return ''


def warn_of_degrees(place: str, angles: Iterable[float]) -> None:
    if remark := degrees_remark(angles):
        warn(f'{place}: {remark}')
