"""Mistakes in a description that still leave something to fly."""

import math
from collections.abc import Iterator

import numpy as np

from drone_sim.vehicle.vehicle import Vehicle


def find_mistakes(vehicle: Vehicle) -> Iterator[str]:
    if not vehicle.rotors:
        yield 'There are no rotors; add a <drone_sim> element with a <rotor> for each.'
        return
    yield from _missing_constants(vehicle)
    if not vehicle.can_balance:
        yield ('No rotor speeds lift it without turning it; check the spins, the rotor '
               'positions and the centre of mass.')
    if (vehicle.hover_rpm > vehicle.max_rpm * (1 + 1e-9)).any():
        worst = int(np.argmax(vehicle.hover_rpm / vehicle.max_rpm))
        yield (f'It is too heavy to hover: rotor {worst} would need '
               f'{vehicle.hover_rpm[worst]:.0f} rpm and reaches {vehicle.max_rpm[worst]:.0f}; '
               'check the masses (kg), the thrust constant and max_rpm.')


def _missing_constants(vehicle: Vehicle) -> Iterator[str]:
    rotors = list(enumerate(vehicle.rotors))
    if unlimited := [str(index) for index, rotor in rotors if rotor.max_rpm == math.inf]:
        yield f'Rotor {", ".join(unlimited)}: the speed has no limit; add max_rpm.'
    if torqueless := [str(index) for index, rotor in rotors if rotor.km_per_rpm2 == 0]:
        yield (f'Rotor {", ".join(torqueless)}: there is no reaction torque; add km_per_rpm2, '
               'km_per_radps2 or cp.')
