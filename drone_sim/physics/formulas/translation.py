"""Writing the body of a model that works out some of a description's expressions."""

import collections
import math
import re
from collections.abc import Callable, Collection, Mapping

from drone_sim.errors import suggest_property
from drone_sim.kernel.expression import Call, Tree, names_in
from drone_sim.kernel.expression_code import Statements
from drone_sim.kernel.lanes import Tile, large_kernel
from drone_sim.kernel.layout import part_of
from drone_sim.kernel.native import function_from_source
from drone_sim.physics.formulas.lookups import LookupTable, last_axis
from drone_sim.physics.formulas.operations import COMPUTED, NAMESPACE, TEMPLATES
from drone_sim.physics.locations import Catalogue, Location
from drone_sim.vehicle.formulas.definition import Expression, Formulas, Lookup

MAX_OPERATIONS = 20_000  # of one model
_MOST_FACTORS = 16
_TEXTBOOKS = {'alpha': 'air.angle_of_attack', 'beta': 'air.sideslip', 'rho': 'atmosphere.density'}
# Each of these takes as long to compile as this many products. The last is a part's field.
_COSTS = {re.compile(r'\bfrom_wind\('): 60,
          re.compile(r'\b(cos_sin|atan2|exp|log|fractional_power|along_row|apply_\w+)\('): 20,
          re.compile(r'\btile\.\w+\[\d+\]'): 5}


class Scope:
    """The names that a description's expressions can use.

    `own` are its inputs and states. The fields in `stale` are not up to date within a step.
    """

    def __init__(self, formulas: Formulas, own: Catalogue, standard: Catalogue,
                 stale: Collection[str], plurals: Mapping[str, str]) -> None:
        self.values = {formula.name: formula.value for formula in formulas.values}
        self.lookups = {lookup.name: lookup for lookup in formulas.lookups}
        self.table = LookupTable(formulas.lookups)
        self.locations = {**standard, **own}
        self._stale, self._plurals = stale, plurals
        self.rank = {name: rank for rank, name in enumerate(self.values)}
        self.readers: dict[str, list[str]] = collections.defaultdict(list)
        for name, expression in self.values.items():
            self.check(expression)
            for read in set(names_in(expression.tree)):
                self.readers[read].append(name)

    def check(self, expression: Expression) -> None:
        for name in names_in(expression.tree):
            if name in self.values or name == 'dt':
                continue
            if name not in self.locations:
                remedy = suggest_property(_TEXTBOOKS.get(name, name),
                                          [*self.values, *self.locations])
                raise expression.error(f'there is no input, formula or property "{name}". '
                                       + remedy)
            quantity = self.locations[name].quantity
            is_stale = quantity.field in self._stale or self.locations[name].from_state
            if is_stale and quantity.name not in COMPUTED:
                raise expression.error(
                    f'"{name}" is only known once the forces are. Work it out from the motion; a '
                    'state with next="velocity.x" keeps a value from the step before.')

    def field_of(self, location: Location, name: str = '') -> str:
        """The source of its field, or of another field of the same part."""
        name = name or location.quantity.field
        if not location.quantity.per_part:
            return f'tile.{name}[i]'
        return (f'tile.{self._plurals[part_of(name)]}[{location.within[0]}]'
                f'.{name.partition(".")[2]}[i]')


class Translation:
    """Only what is asked for is worked out, and each thing once."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._statements = scope, Statements(TEMPLATES)
        self._known: dict[str, str] = {}  # the values of names
        self.properties_read: dict[str, str] = {}  # one's name for each field
        self._operations = self._counted_lines = 0
        self.assign, self.apply = self._statements.assign, self._statements.apply

    def value_of(self, expression: Expression) -> str:
        scope = self._scope
        scope.check(expression)
        # Without recursion, since a chain of formulas may be thousands long.
        for name in sorted(self._formulas_wanted(expression.tree), key=scope.rank.__getitem__):
            self._known[name] = self._translate(scope.values[name].tree)
        value = self._translate(expression.tree)
        for line in self._statements.lines[self._counted_lines:]:
            self._operations += sum(cost * len(pattern.findall(line))
                                    for pattern, cost in _COSTS.items()) or 1
            self._counted_lines += 1
        if self._operations > MAX_OPERATIONS:
            raise expression.error(f'with this, the formulas are past the limit of '
                                   f'{MAX_OPERATIONS} operations; simplify them.')
        return value

    def emit(self, line: str) -> None:
        self._statements.lines.append(line)

    def store(self, name: str, value: str) -> None:
        """Give a state a new value. The formulas that read it have to be worked out again."""
        self.emit(f'{self._scope.field_of(self._scope.locations[name])} = {value}')
        outdated = list(self._scope.readers[name])
        while outdated:
            reader = outdated.pop()
            if self._known.pop(reader, None):
                outdated += self._scope.readers[reader]
        self._known[name] = value

    def function(self, name: str) -> Callable[[Tile, int], None]:
        """It is never fused with other models, which would compile it again for each stage."""
        source = f'def {name}(tile, phase):\n    for i in lanes(tile):\n{self._statements.body(2)}'
        return large_kernel(function_from_source(source, name, NAMESPACE))

    def _formulas_wanted(self, tree: Tree) -> set[str]:
        wanted: set[str] = set()
        waiting = list(names_in(tree))
        while waiting:
            name = waiting.pop()
            if name in self._scope.values and name not in self._known and name not in wanted:
                wanted.add(name)
                waiting += names_in(self._scope.values[name].tree)
        return wanted

    def _translate(self, tree: Tree) -> str:
        if isinstance(tree, str):
            return self._known.get(tree) or self._read(tree)
        if not isinstance(tree, Call):
            return f'({tree!r})'
        operands = [self._translate(operand) for operand in tree.operands]
        if tree.operation in self._scope.lookups:
            return self._look_up(self._scope.lookups[tree.operation], operands)
        if tree.operation == '**' and isinstance(tree.operands[1], float):
            return self._constant_power(operands[0], tree.operands[1])
        return self.apply(tree.operation, *operands)

    def _read(self, name: str) -> str:
        if name in ('dt', 'time'):
            return self.assign('tile.dt' if name == 'dt' else 'time(tile, i, phase)')
        location = self._scope.locations[name]
        self.properties_read[location.quantity.field] = name
        whole = self.assign(COMPUTED.get(location.quantity.name) or self._scope.field_of(location))
        if not location.quantity.components:
            return whole
        return self.assign(f'{whole}[{location.within[-1]}]')

    def _constant_power(self, base: str, exponent: float) -> str:
        if exponent % 1 == 0.5 and 0 < exponent < _MOST_FACTORS:
            return self.apply('*', self.apply('sqrt', base), *[base] * int(exponent))
        if math.isfinite(exponent) and exponent % 1:
            return self.apply('fractional power', base, repr(exponent))
        if not 0 < abs(exponent) <= _MOST_FACTORS:
            return self.apply('**', base, f'({exponent!r})')
        product = self.apply('*', *[base] * int(abs(exponent)))
        return product if exponent > 0 else self.apply('/', '1.0', product)

    def _look_up(self, lookup: Lookup, arguments: list[str]) -> str:
        table, last = self._scope.table, last_axis(lookup)
        sizes = [len(points) for points in lookup.breakpoints]
        intervals = []  # each is a pair of an index and a share
        for points, argument in zip(lookup.breakpoints, arguments, strict=True):
            span = table.breakpoints[points]
            intervals.append(self.assign(f'find_interval(tile.lookups, {span}, {argument})'))

        def blend(axes: list[int], offset: str) -> str:
            """Along these of the rows and the pages, and then along the last argument."""
            if not axes:
                return self.assign(f'along_row(tile.lookups, {table.values[lookup.name]}, '
                                   f'{offset}, {intervals[last]}[1])')
            axis, interval = axes[0], intervals[axes[0]]
            stride = sizes[1] if axis == 0 else sizes[0] * sizes[1]
            low = self.assign(f'{offset} + {stride}.0 * {interval}[0]')
            high = self.assign(f'{low} + where({interval}[0] < {sizes[axis] - 1}.0, '
                               f'{stride}.0, 0.0)')
            return self.assign(
                f'between({blend(axes[1:], low)}, {blend(axes[1:], high)}, {interval}[1])')

        return blend([axis for axis in range(len(sizes)) if axis != last], f'{intervals[last]}[0]')
