"""A user's own values for a firmware's parameters. They go into scripts, so they are checked."""

import math
import re
from collections.abc import Mapping

import numpy as np

from drone_sim.errors import InputError


def checked_overrides(firmware: str, given: Mapping[str, str]) -> dict[str, str]:
    return dict(checked_override(firmware, name, value) for name, value in given.items())


def checked_override(firmware: str, name: str, value: str) -> tuple[str, str]:
    """Return both as the firmware takes them."""
    is_text = firmware == 'betaflight'
    if not re.fullmatch(r'[A-Za-z]\w{0,59}' if is_text else r'[A-Za-z]\w{0,15}', name, re.ASCII):
        raise InputError(f'"{name:.80}" is not the name of a parameter of the firmware; those '
                         f'have up to {60 if is_text else 16} letters, digits and underscores.')
    if is_text:
        if not re.fullmatch(r'[\w.,-]{1,60}', value, re.ASCII):
            raise InputError(f'{name} is "{value:.80}"; give a number, or one word such as ON.')
        return name.lower(), value
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not abs(number) < 2**32:
        raise InputError(f'{name} is "{value:.80}"; give a number.')
    text = number_text(number)
    return name.upper(), f'{text}.0' if '.' in value and '.' not in text else text


def number_text(value: float) -> str:
    """With enough digits for a latitude, and with no exponent, which not all firmwares read."""
    return np.format_float_positional(float(value) + 0.0, 8, trim='-')
