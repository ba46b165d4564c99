"""What delayed commands and delayed samples share: a ring of the latest values."""

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Real
from drone_sim.quantity import Array

SLOTS = 128
_LONGEST = SLOTS - 2


def whole_steps(seconds: Real, dt: float) -> Real:
    return (seconds / dt + 0.5) // 1.0


def check_delay(name: str, seconds: Array, values_per_s: Array | float, remedy: str) -> None:
    if (too_long := seconds * values_per_s > _LONGEST + 1e-6).any():
        longest = (_LONGEST * seconds[too_long] / (seconds * values_per_s)[too_long])[0]
        raise InputError(f'{name} is {seconds[too_long][0]:g} s, past the limit of {_LONGEST} '
                         f'values on their way, which is {longest:g} s; shorten it, or {remedy}.')
