"""A scenario's expression as kernel code.

The code holds only the shape of the tree. Its names and numbers are operands, which whoever runs
it supplies by position. So `x > 1` shares its code with `time > 5`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from drone_sim.kernel.expression import Call, Tree
from drone_sim.kernel.expression_code import NAMESPACE, Statements
from drone_sim.kernel.lanes import Lane, Real, Tile
from drone_sim.kernel.native import function_from_source


@dataclass(frozen=True)
class Formula:
    shape: str  # the source of a function
    operands: tuple[str | float, ...]


def formula_of(tree: Tree) -> Formula:
    statements = Statements()
    operands: list[str | float] = []
    named: dict[str | float, str] = {}

    def value_of(part: Tree) -> str:
        if isinstance(part, Call):
            return statements.apply(part.operation, *map(value_of, part.operands))
        # Numbers that happen to be equal stay apart, so that the shape doesn't depend on them.
        if isinstance(part, float) or part not in named:
            named[part] = statements.assign(f'operand(tile, i, {len(operands)})')
            operands.append(part)
        return named[part]

    result = value_of(tree)
    return Formula(f'def formula(tile, i):\n{statements.body(1)}    return {result}\n',
                   tuple(operands))


def function_of(
    shape: str, operand: Callable[[Tile, Lane, int], Real],
) -> Callable[[Tile, Lane], Real]:
    """`operand` is kernel code that gives the operand at a position."""
    return function_from_source(shape, 'formula', {**NAMESPACE, 'operand': operand})
