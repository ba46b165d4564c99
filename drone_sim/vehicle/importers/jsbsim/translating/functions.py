"""Translating a <function> or a <table> into an expression."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence

from drone_sim.errors import suggest
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.tables import (
    count_inputs,
    read_breakpoints,
    read_table,
)
from drone_sim.vehicle.importers.jsbsim.translating.expressions import (
    HUGE,
    divided,
    group,
    negated,
    number,
    root,
    times,
)
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Formulas
from drone_sim.vehicle.importers.jsbsim.translating.rotations import ROTATIONS

RANDOM = 'Random numbers are left out, and these have their mean values: {}.'
_MANY = 1000
NUMBERS_PER_ELEMENT = 10  # what an operation counts towards the limit
_LOG = f'where({{0}} > 0, log(where({{0}} > 0, {{0}}, 1)){{1}}, -{HUGE})'
_WHOLE = 'where({0} < 0, -floor(-{0}), floor({0}))'
_ROUNDED = 'where({0} < 0, -floor(0.5 - {0}), floor({0} + 0.5))'
_COMPARISONS = {'lt': '<', 'le': '<=', 'gt': '>', 'ge': '>=', 'eq': '==', 'nq': '!='}
# Operations with a fixed number of operands, which take the places of {0}, {1} and {2}.
_FORMS = {
    **{name: f'{name}({{0}})' for name in (
        'abs', 'exp', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'floor')},
    **{name: f'{{0}} {sign} {{1}}' for name, sign in _COMPARISONS.items()},
    'toradians': 'radians({0})', 'todegrees': 'degrees({0})', 'ceil': '-floor(-{0})',
    'ln': _LOG.replace('{1}', ''), 'log2': _LOG.replace('{1}', ' / log(2)'),
    'log10': _LOG.replace('{1}', ' / log(10)'),
    'sqrt': f'where({{0}} < 0, -{HUGE}, {root("x").replace("x", "{0}")})',
    'sign': 'where({0} < 0, -1, 1)', 'integer': _WHOLE, 'fraction': f'{{0}} - {_WHOLE}',
    'fmod': f'where({{1}} == 0, {HUGE}, where({{0}} < 0, -1, 1) '
            '* (abs({0}) % where({1} == 0, 1, abs({1}))))',
    'pow': '{0}**{1}', 'atan2': 'atan2({0}, {1})', 'not': 'abs({0}) < 1e-9',
    'ifthen': 'where(abs({0}) < 1e-9, {2}, {1})'}
# Those with any number, which are joined two at a time.
_JOINS = {'product': '{} * {}', 'sum': '{} + {}', 'avg': '{} + {}', 'difference': '{} - {}',
          'min': 'min({}, {})', 'max': 'max({}, {})', 'and': '{} and {}', 'or': '{} or {}'}
# The least and the most operands.
_COUNTS = {
    **{name: (sum(f'{{{index}}}' in form for index in range(3)),) * 2
       for name, form in _FORMS.items()},
    **dict.fromkeys(_JOINS, (1, _MANY)),
    **{name: (count, count) for name, (count, _) in ROTATIONS.items()},
    'function': (1, 1), 'quotient': (2, 2), 'mod': (2, 2), 'roundmultiple': (1, 2),
    'switch': (2, _MANY), 'interpolate1d': (5, _MANY), 'pi': (0, 0), 'random': (0, 0),
    'urandom': (0, 0)}
_LEAVES = ('property', 'p', 'value', 'v', 'table', 't')
_AXES = {'row': 0, 'column': 1, 'table': 2,
         **{f'axis{axis + 1}': axis for axis in (3, 4, 5, 0, 1, 2)}}


class Functions:
    """`read` gives a property's name.

    In an engine's files `index` takes the place of #, and in a template `argument` does.
    """

    def __init__(self, formulas: Formulas, read: Callable[[str], str] | None = None,
                 index: int | None = None, argument: str = '') -> None:
        self._formulas, self._read, self._index = formulas, read or formulas.read, index
        self._argument = argument

    def translate(self, part: Part, hint: str = 'function') -> str:
        """A short expression. It defines the properties that its name and `copyto` give."""
        text = self._named(part, hint)
        if part.xml.tag == 'function' and (target := part.attribute('copyto')):
            self._formulas.provide(self._path(target), text)
        return text

    def _named(self, part: Part, hint: str) -> str:
        name = self._path(part.attribute('name')).replace(' ', '-')
        if not name:
            return self._formulas.short(f'{hint}_part', self.body(part, hint))
        if self._formulas.read(name) in self._formulas.definitions:
            raise part.error('another function or table has that name; rename one.')
        text = self.body(part, name)
        if text == '0':
            self._formulas.zeros.add(self._formulas.read(name))
        return self._unless_zero(self._formulas.provide(name, text))

    def body(self, part: Part, hint: str) -> str:
        """Its expression, whatever its name."""
        tag = part.xml.tag
        self._formulas.spend(NUMBERS_PER_ELEMENT)
        if tag in ('property', 'p'):
            if template := part.attribute('apply'):
                return self._applied(part, template, hint)
            return self.signed(part)
        if tag in ('value', 'v'):
            return number(part.as_number())
        if tag in ('table', 't'):
            return self._table(part, hint)
        if tag not in _COUNTS:
            raise part.error(f'there is no such operation. {suggest(tag, [*_LEAVES, *_COUNTS])}')
        children = part.all()
        least, most = _COUNTS[tag]
        if not least <= len(children) <= most:
            wanted = least if least == most else f'{least} to {most}'
            raise part.error(f'it has {len(children)} operands; give it {wanted}.')
        operands = [self.translate(child, hint) for child in children]
        return self._operation(part, operands, hint)

    def signed(self, part: Part, text: str | None = None) -> str:
        """The property that it names, which may have a minus sign."""
        text = part.content if text is None else text.strip()
        if not text.lstrip('-') or len(text.split(maxsplit=1)) > 1:
            raise part.error(f'it has "{text[:80]}"; give the name of one property.')
        path = self._path(text.removeprefix('-'))
        name = self._argument if self._argument and path == '#' else self._read(path)
        name = self._unless_zero(name)
        return negated(name) if text.startswith('-') else name

    def parameter(self, part: Part, text: str | None = None) -> str:
        """A number, or else a property."""
        text = part.content if text is None else text.strip()
        if text.lstrip('+-.')[:1].isdigit():
            return number(part.number_in(text))
        return self.signed(part, text)

    def _unless_zero(self, name: str) -> str:
        return '0' if name in self._formulas.zeros else name

    def _path(self, text: str) -> str:
        return text if self._index is None else text.replace('#', str(self._index))

    def _operation(self, part: Part, operands: list[str], hint: str) -> str:
        tag, name = part.xml.tag, functools.partial(self._formulas.value, f'{hint}_part')

        def form(text: str, *values: str) -> str:
            return text.format(*(group(name(value) if text.count(f'{{{index}}}') > 1 else value)
                                 for index, value in enumerate(values)))

        if tag in _FORMS:
            return form(_FORMS[tag], *operands)
        if tag in _JOINS:
            return self._joined(tag, operands, hint)
        if tag in ROTATIONS:
            return ROTATIONS[tag][1](name, [group(name(operand)) for operand in operands])
        if tag == 'quotient':
            return divided(operands[0], name(operands[1]), HUGE)
        if tag == 'mod':
            return form(_FORMS['fmod'], *(form(_WHOLE, operand) for operand in operands))
        if tag == 'roundmultiple':
            step = name(operands[1]) if len(operands) > 1 else '1'
            return f'{form(_ROUNDED, divided(operands[0], step))} * {group(step)}'
        if tag == 'switch':
            index = group(name(operands[0]))
            cases = [(f'{index} < {case + 0.5}', text) for case, text in enumerate(operands[1:-1])]
            return self.first_of(cases, operands[-1], hint)
        if tag == 'interpolate1d':
            return self._interpolated(part, [group(name(text)) for text in operands], hint)
        if tag in ('random', 'urandom'):
            return self._mean(part, hint)
        return operands[0] if operands else number(math.pi)

    def first_of(self, cases: Sequence[tuple[str, str]], otherwise: str, hint: str) -> str:
        """The value of the first case whose condition holds."""
        for condition, value in reversed(cases):
            otherwise = self._formulas.short(
                f'{hint}_part', f'where({condition}, {value}, {otherwise})')
        return otherwise

    def _joined(self, tag: str, operands: list[str], hint: str) -> str:
        # Files that programs write have many terms that are 0, which then cost nothing.
        if tag == 'product' and '0' in operands:
            return '0'
        if tag == 'sum':
            operands = [operand for operand in operands if operand != '0'] or ['0']
        if tag in ('and', 'or'):
            operands = [f'abs({operand}) >= 1e-9' for operand in operands]
        text = group(operands[0])
        for operand in operands[1:]:
            text = self._formulas.short(f'{hint}_part', _JOINS[tag].format(text, group(operand)))
        return f'({text}) / {len(operands)}' if tag == 'avg' else text

    def _interpolated(self, part: Part, operands: list[str], hint: str) -> str:
        if len(operands) % 2 == 0:
            raise part.error('its operands are not an input and then pairs; add or remove one.')
        x, points = operands[0], list(zip(operands[1::2], operands[2::2], strict=True))
        cases = [(f'{x} <= {points[0][0]}', points[0][1])]
        for (x0, y0), (x1, y1) in itertools.pairwise(points):
            share = divided(f'{x} - {x0}', f'{x1} - {x0}')
            cases.append((f'{x} < {x1}', f'{y0} + ({y1} - {y0}) * {share}'))
        return self.first_of(cases, points[-1][1], hint)

    def _mean(self, part: Part, hint: str) -> str:
        mean = part.number_or('mean', 0) if part.xml.tag == 'random' else (
            part.number_or('lower', -1) + part.number_or('upper', 1)) / 2
        name = self._formulas.define(self._formulas.new_name(f'{hint}_random'), number(mean))
        self._formulas.warn_if_used(name, RANDOM, hint)
        return name

    def _applied(self, part: Part, template: str, hint: str) -> str:
        if self._argument:
            raise part.error('a template may not apply another; write that one out here.')
        if (function := self._formulas.templates.get(template)) is None:
            raise part.error(f'there is no template function "{template[:80]}"; add it.')
        argument = group(self.signed(part))
        return Functions(self._formulas, self._read, argument=argument).body(function, hint)

    def _table(self, part: Part, hint: str) -> str:
        variables = part.all('independentVar')
        arguments = {_AXES[variable.choice('lookup', tuple(_AXES))]: self.signed(variable)
                     for variable in variables}
        count = count_inputs(part)
        if len(variables) != count or set(arguments) != set(range(count)):
            wanted = ', '.join(f'lookup="{axis}"' for axis in list(_AXES)[:count])
            raise part.error(f'its data have {count} inputs; give it an <independentVar> for each '
                             f'of {wanted}.')
        return self._looked_up(part, [arguments[axis] for axis in range(count)], hint)

    def _looked_up(self, data: Part, arguments: list[str], hint: str) -> str:
        formulas = self._formulas
        if len(arguments) > 3:  # A lookup has three, so blend one for each of the last's values.
            points, terms = read_breakpoints(data), []
            for point, inner in zip(points, data.all('tableData'), strict=True):
                formulas.spend(len(points))
                weight = formulas.lookup(f'{hint}_weight', [points], points == point)
                terms.append(formulas.short(f'{hint}_part', times(
                    f'{weight}({arguments[-1]})', self._looked_up(inner, arguments[:-1], hint))))
            return formulas.sum_of(f'{hint}_part', terms)
        table = read_table(data)
        if len(table.breakpoints) != len(arguments):
            raise data.error('it has another number of inputs than the first; make them alike.')
        formulas.spend(table.values.size)
        if not table.values.any():
            return '0'
        return f'{formulas.lookup(hint, table.breakpoints, table.values)}({", ".join(arguments)})'
