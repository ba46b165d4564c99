"""What formulas keep in a tile, and their places among the models.

Every vehicle has these fields, so that the standard models are compiled once for all. The models
without a function stand in for those that are written for a description.
"""

from collections.abc import Callable, Sized

from numpy.typing import ArrayLike

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Tile, lanes, where
from drone_sim.physics.formulas.lookups import LookupTable
from drone_sim.physics.model import Model, Part, Phase
from drone_sim.physics.models.rotor.motors import top_speed
from drone_sim.quantity import FINITE, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.formulas.definition import Formulas

INPUT, MEMORY, INTEGRAL = (Quantity(f'{part}.value', '1', '', FINITE, per_part=True)
                           for part in ('input', 'memory', 'integral'))
VALUE = Quantity('formula.value', '1', '', per_part=True)
# The field that a drive writes, by the quantity that it names. A reset clears these, so they are
# apart from the properties, which it keeps.
DRIVEN = {'servo.command': 'servo.driven',
          **{f'wheel.{name}': f'wheel.driven_{name}' for name in ('brake', 'steer', 'retracted')}}
PLURALS = {'input': 'inputs', 'formula': 'formulas', 'memory': 'memories', 'integral': 'integrals'}


def _unnumbered(name: str, items: Callable[[Formulas], Sized]) -> Part:
    """Their properties go by their own names."""
    return Part(name, PLURALS[name], lambda vehicle: [()] * len(items(vehicle.formulas)))


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    formulas = vehicle.formulas
    if not formulas:
        return {}
    return {'has_formulas': 1, 'lookups': LookupTable(formulas.lookups).rows,
            'input.value': [stated.value for stated in formulas.inputs],
            'rotor.is_driven': [formulas.drives_rotor(n) for n in range(len(vehicle.rotors))]}


def drive_rotors(tile: Tile, _: int) -> None:
    """Only a battery limits them, since a propeller may windmill past its max_rpm."""
    for i in lanes(tile):
        has_battery = tile.battery_capacity_ah[i] > 0.0
        supply, powered = 1.0 - tile.battery_sag[i], 1.0 - tile.brownout[i]
        for rotor in tile.rotors:
            top = where(powered * supply > 0.0, top_speed(rotor, i, supply), 0.0)
            rpm, is_driven = rotor.driven_rpm[i], rotor.is_driven[i] > 0.0
            rpm = where(has_battery, clamp(rpm, -top, top), rpm)
            rotor.rpm[i] = where(is_driven, rpm, rotor.rpm[i])
            rotor.target_rpm[i] = where(is_driven, rpm, rotor.target_rpm[i])


def _slopes(tile: Tile) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            rotor.rpm_slope[i] = where(rotor.is_driven[i] > 0.0, rotor.driven_slope[i],
                                       rotor.rpm_slope[i])


_ON = ('has_formulas',)
FORMULA_UPDATE = Model(
    switches=_ON, parts=(_unnumbered('input', lambda formulas: formulas.inputs),
                         _unnumbered('memory', lambda formulas: formulas.memories)),
    quantities=(INPUT, MEMORY), state=dict.fromkeys((MEMORY.field, *DRIVEN.values()), 1),
    constants={'has_formulas': 1}, tables={'lookups': 2}, describe=_describe,
    direct=(INPUT.field,))
FORMULA_START = Model(switches=_ON, state={'formulas_have_started': 1})
FORMULA_FORCES = Model(
    switches=_ON, parts=(_unnumbered('integral', lambda formulas: formulas.integrals),),
    # The first of the effects that gave no number, from 1.
    state={'formula_fault': 1}, quantities=(INTEGRAL,), integrated={INTEGRAL.field: 1})
# It is switched on when one of its properties is first read.
FORMULA_VALUES = Model(
    switches=('formulas_are_read',), quantities=(VALUE,), constants={'formulas_are_read': 1},
    parts=(_unnumbered('formula', lambda formulas: formulas.values),))
DRIVEN_ROTORS = Model(
    drive_rotors, (Phase.BEFORE,), ('rotor.is_driven',), constants={'rotor.is_driven': 1},
    scratch={'rotor.driven_rpm': 1, 'rotor.driven_slope': 1}, slopes=_slopes)
