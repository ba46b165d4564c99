"""A firmware's parameters as text, and under the names that its versions have for them."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from drone_sim.errors import InputError


def check_parameter_name(name: str, longest: int) -> None:
    if len(name) > longest or not re.fullmatch(r'[A-Za-z]\w*', name, re.ASCII):
        raise InputError(f'"{name:.80}" is not the name of a parameter of the firmware; those '
                         f'have up to {longest} letters, digits and underscores.')


def number_text(value: float) -> str:
    """With enough digits for a latitude, and with no exponent, which not all firmwares read."""
    return np.format_float_positional(float(value) + 0.0, 8, trim='-')


class Renamed:
    """Parameters whose names differ between the versions of a firmware.

    They are written before we can ask for its version, so they are written under all their names.
    A firmware passes over the names that it doesn't have.
    """

    def __init__(self, parameters: Iterable[Mapping[str, float]]) -> None:
        """Each has its names, with the factor on the value that the first has."""
        self._factors = {name: factors for factors in parameters for name in factors}

    def names_of(self, name: str) -> tuple[str, ...]:
        return tuple(self._factors.get(name, [name]))

    def ratio(self, name: str, other: str) -> float:
        """What a value is multiplied by, from one of its names to another."""
        return 1.0 if name == other else self._factors[name][other] / self._factors[name][name]

    def under_all_names(self, values: Mapping[str, str]) -> dict[str, str]:
        """A name that is given keeps its own value."""
        converted = {}
        for name, text in values.items():
            for other in self.names_of(name):
                if other not in values:
                    converted[other] = number_text(float(text) * self.ratio(name, other))
        return {**values, **converted}

    def merged(self, derived: Mapping[str, float], overrides: Mapping[str, str]) -> dict[str, str]:
        texts = {name: number_text(value) for name, value in derived.items()}
        return self.under_all_names(texts) | self.under_all_names(overrides)
