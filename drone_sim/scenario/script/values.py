"""Kernel code that works out a script's expressions, and writes its variables and properties.

Here and in the files beside it, `tile` holds the vehicles, and `script` their runs. `arithmetic`
is the scenario's own code, from `arithmetic_of`.
"""

import functools
from collections.abc import Callable

import numpy as np

from drone_sim.kernel.elementary import hypot
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    any_lane,
    lanes,
    large_kernel,
    row_at,
    run_model,
    where,
)
from drone_sim.physics.models.motion.report import ORIENTATION
from drone_sim.scenario.formula import function_of
from drone_sim.scenario.script.memory import ANGLE, IN_TILE, NUMBER, TIME, VARIABLE
from drone_sim.vehicle.pose import euler_angles

Arithmetic = Callable[[Tile, int], None] | int  # Compiled, it is an address.
Part = Tile  # such as an event
Field = Tile


def any_set(script: Tile, flags: Field) -> bool:
    is_any = False
    for i in lanes(script):
        is_any |= any_lane(flags[i] > 0.0)
    return is_any


def choose(script: Tile, i: Lane, condition: Real) -> bool:
    """Mark the runs in which it holds, and return whether there are any."""
    script.is_chosen[i] = where(condition, 1.0, 0.0)
    return any_lane(condition)


def is_true(value: Real) -> Real:
    """Zero and NaN are false."""
    return abs(value) > 0.0


def _argument(script: Tile, i: Lane, position: int) -> Real:
    return script.arguments[position].value[i]


@functools.lru_cache(64)
def arithmetic_of(shapes: tuple[str, ...]) -> Callable[[Tile, int], None]:
    """All that is compiled for a scenario: one function, for each shape of its expressions."""
    formulas = tuple(enumerate(function_of(shape, _argument) for shape in shapes))

    def arithmetic(script: Tile, shape: int) -> None:
        for i in lanes(script):
            for number, formula in formulas:
                if shape == number:
                    script.value[i] = formula(script, i)
                    break

    return arithmetic


@large_kernel
def evaluate(tile: Tile, script: Tile, arithmetic: Arithmetic, number: float) -> None:
    """Put an expression's value into `script.value`."""
    expression = script.expressions[int(number)]
    first = int(expression.first_operand[0])
    for index in range(first, int(expression.operand_stop[0])):
        _load(tile, script, script.operands[index], script.arguments[index - first].value)
    run_model(arithmetic, script, int(expression.shape[0]))


def _load(tile: Tile, script: Tile, operand: Part, argument: Field) -> None:
    source = operand.source[0]
    if source == NUMBER:
        _copy(script, operand.which, argument)
    elif source == TIME:
        _copy(script, script.time, argument)
    elif source == IN_TILE:
        _copy(script, row_at(tile, int(operand.which[0])), argument)
    elif source == VARIABLE:
        _copy(script, script.targets[int(operand.which[0])].value, argument)
    elif source == ANGLE:
        for i in lanes(script):
            argument[i] = _angle(tile, i, operand.which[0])
    else:
        target = script.targets[int(operand.which[0])]
        for i in lanes(script):
            argument[i] = _staged_value(tile, target, i)


def _copy(script: Tile, values: Field, to: Field) -> None:
    for i in lanes(script):
        to[i] = values[i]


def _angle(tile: Tile, i: Lane, which: float) -> Real:
    # Each branch has its own call, so that only one angle is worked out.
    orientation = tile.report[i][ORIENTATION]
    if which == 0:
        return euler_angles(orientation, np.arctan2, hypot)[0]
    if which == 1:
        return euler_angles(orientation, np.arctan2, hypot)[1]
    return euler_angles(orientation, np.arctan2, hypot)[2]


def _staged_value(tile: Tile, target: Part, i: Lane) -> Real:
    """What Python has yet to write counts as written."""
    staged = target.value[i]
    return where(staged == staged, staged, row_at(tile, int(target.place[0]))[i])


def keep(script: Tile, to: Field) -> None:
    """Store `script.value` for the chosen runs: one by one, which keeps the sign of a zero."""
    for lane in range(script.count):
        if script.is_chosen[lane]:
            to[lane] = script.value[lane]


def note(tile: Tile, script: Tile, arithmetic: Arithmetic, expression: float, to: Field) -> None:
    evaluate(tile, script, arithmetic, expression)
    keep(script, to)


def end_faulty(script: Tile, fault: float) -> None:
    if any_set(script, script.is_faulty):
        for lane in range(script.count):
            if script.is_faulty[lane]:
                script.fault[lane] = fault
                script.fault_value[lane] = script.value[lane]
                script.end_time[lane] = script.time[lane]
                script.is_flying[lane] = 0.0


@large_kernel
def require(script: Tile, number: float) -> None:
    """End the chosen runs in which `script.value` is outside of this limit."""
    limit = script.limits[int(number)]
    for i in lanes(script):
        fits = (limit.low[i] <= script.value[i]) & (script.value[i] <= limit.high[i])
        script.is_faulty[i] = where(fits, 0.0, script.is_chosen[i])
    end_faulty(script, number)


@large_kernel
def write(tile: Tile, script: Tile, target: Part) -> None:
    """Give it `script.value` in the chosen runs."""
    require(script, target.limit[0])
    for i in lanes(script):
        script.is_chosen[i] *= script.is_flying[i]
    if target.source[0] == VARIABLE:
        keep(script, target.value)
    elif target.source[0] == IN_TILE:
        keep(script, row_at(tile, int(target.place[0])))
    else:
        _stage(tile, script, target)


def _stage(tile: Tile, script: Tile, target: Part) -> None:
    """Python is slow, so it gets a value only now and then, unless that is urgent."""
    is_time = int(tile.step_count[0]) % int(script.staging_period[0]) == 0
    is_any = False
    for i in lanes(script):
        is_due = (script.is_chosen[i] > 0.0) & (is_time | (script.is_urgent[i] > 0.0))
        is_any |= choose(script, i, is_due & (script.value[i] != _staged_value(tile, target, i)))
    if is_any:
        keep(script, target.value)
        script.needs_python[0] = 1.0
