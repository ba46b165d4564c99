"""Reading the formulas of a description. The physics checks the properties that they name."""

import graphlib
import math
import re
from collections.abc import Collection, Sequence

from drone_sim.errors import InputError, suggest
from drone_sim.kernel.expression import (
    CONSTANTS,
    FUNCTIONS,
    KEYWORDS,
    Call,
    Tree,
    names_in,
    parse,
)
from drone_sim.quantity import Range
from drone_sim.vehicle.formulas.definition import (
    FRAMES,
    Assignment,
    Expression,
    Formula,
    Formulas,
    Input,
    Load,
    Lookup,
    State,
)
from drone_sim.vehicle.formulas.lookup import MAX_VALUES, read_lookup
from drone_sim.vehicle.parts.aerodynamics import COEFFICIENTS
from drone_sim.vehicle.parts.servo import Linkage
from drone_sim.vehicle.tree import Tree as LinkTree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import listing

FORMULA_TAGS = ('input', 'formula', 'lookup', 'force', 'torque', 'drive')
MAX_ELEMENTS, MAX_CHARACTERS = 5000, 500_000
_NAME = re.compile(r'[A-Za-z_]\w*(\.\w+)*', re.ASCII)
_LONGEST_NAME = 200
_DEEPEST = 150  # The longest sum is less deep. Python could not compare or hash twice that.
_KINDS = ('value', 'rate', 'next')
_LABELS = ('name', 'unit', 'meaning')


def read_formulas(robot: Element, tree: LinkTree, linkage: Linkage) -> Formulas:
    found = {tag: list(robot.children(f'drone_sim/{tag}')) for tag in FORMULA_TAGS[:3]}
    found |= {tag: robot.numbered(f'drone_sim/{tag}') for tag in FORMULA_TAGS[3:]}
    found['term'] = robot.numbered('drone_sim/aerodynamics/term')
    if sum(map(len, found.values())) > MAX_ELEMENTS:
        raise robot.error(f'its formulas are past the limit of {MAX_ELEMENTS} elements; merge '
                          'some.')
    _check_names([*found['input'], *found['formula'], *found['lookup']])
    lookups = _read_lookups(found['lookup'])
    reader = _Reader(lookups, [*found['input'], *found['formula']])
    formulas = [reader.formula(element) for element in found['formula']]
    return Formulas(
        inputs=tuple(map(_read_input, found['input'])),
        values=_in_order([formula for formula in formulas if isinstance(formula, Formula)]),
        states=tuple(state for state in formulas if isinstance(state, State)), lookups=lookups,
        loads=tuple(reader.load(element, tree, linkage)
                    for element in (*found['force'], *found['torque'])),
        terms=tuple(reader.assignment(element, 'of', COEFFICIENTS) for element in found['term']),
        drives=tuple(reader.assignment(element, 'property') for element in found['drive']))


def _check_names(elements: Sequence[Element]) -> None:
    seen = set()
    for element in elements:
        name = element.text('name')
        if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
            raise element.error(f'that cannot be a name; use up to {_LONGEST_NAME} letters, '
                                'digits, underscores and dots, and begin with a letter.')
        if name in (*KEYWORDS, 'dt', 'time') or name.lower() in CONSTANTS:
            raise element.error('that name has a meaning in every expression; choose another.')
        if name in seen:
            raise element.error('an input, a formula or a lookup has that name already; rename '
                                'one.')
        seen.add(name)


def _read_lookups(elements: Sequence[Element]) -> tuple[Lookup, ...]:
    lookups, values_left = [], MAX_VALUES
    for element in elements:
        lookups.append(read_lookup(element, element.text('name'), values_left))
        values_left -= len(lookups[-1].values)
    return tuple(lookups)


def _labels(element: Element, meaning: str) -> tuple[str, str, str]:
    unit, meaning = element.xml.get('unit', '1'), element.xml.get('meaning', meaning)
    return element.text('name'), ' '.join(unit.split()), ' '.join(meaning.split())


def _read_input(element: Element) -> Input:
    element.allow_only((*_LABELS, 'value', 'min', 'max'))
    low = element.number_or('min', -math.inf)
    valid = Range(low, element.number_or('max', math.inf, Range(low)))
    return Input(*_labels(element, 'An input of its formulas'), element.number('value', valid),
                 valid)


def _in_order(formulas: Sequence[Formula]) -> tuple[Formula, ...]:
    by_name = {formula.name: formula for formula in formulas}
    read = {formula.name: [name for name in names_in(formula.value.tree) if name in by_name]
            for formula in formulas}
    try:
        return tuple(by_name[name] for name in graphlib.TopologicalSorter(read).static_order())
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        way = f', through {listing(circle[1:-1])}' if len(circle) > 2 else ''
        raise by_name[circle[0]].value.error(
            f'it depends on itself{way}; make one a state, with next or rate in place of value.',
        ) from None


class _Reader:
    """Reads the elements that hold expressions."""

    def __init__(self, lookups: Sequence[Lookup], named: Sequence[Element]) -> None:
        self._functions = FUNCTIONS | {
            lookup.name: (len(lookup.breakpoints),) * 2 for lookup in lookups}
        # Each may also be called by the name of its property.
        self._short_names = {f'{element.xml.tag}.{element.text("name")}': element.text('name')
                             for element in named}
        self._lookup_names = {lookup.name for lookup in lookups}
        self._characters = 0

    def formula(self, element: Element) -> Formula | State:
        kinds = [kind for kind in _KINDS if kind in element]
        element.allow_only((*_LABELS, *_KINDS, 'initial'))
        if len(kinds) != 1:
            raise element.error('give it one of value, rate and next.')
        expression = self._expression(element, kinds[0])
        if kinds != ['value']:
            return State(*_labels(element, 'A state of its formulas'), expression,
                         kinds == ['rate'], self._expression_or_zero(element, 'initial'))
        if 'initial' in element:
            raise element.error('only a state has an initial value; remove that, or write rate '
                                'or next in place of value.')
        return Formula(*_labels(element, 'One of its formulas'), expression)

    def load(self, element: Element, tree: LinkTree, linkage: Linkage) -> Load:
        element.allow_only(('link', 'xyz', 'rpy', 'frame', *'xyz'))
        pose = element.link_pose(tree.body_from_link)
        if element.text('link') in linkage.hinge_of:
            raise element.error('a servo moves its link; name one that is fixed to the body, and '
                                "use the servo's angle in the formula.")
        if (frame := element.xml.get('frame', FRAMES[0]).strip()) not in FRAMES:
            raise element.error(f'frame is "{frame[:80]}". {suggest(frame, FRAMES)}')
        if frame != 'link' and 'rpy' in element:
            raise element.error(f'rpy does not turn the frame "{frame}"; remove one of the two.')
        if not any(axis in element for axis in 'xyz'):
            raise element.error('it has no formula; give it x, y or z.')
        return Load(element.xml.tag == 'torque', frame, tuple(pose.position.tolist()),
                    tuple(pose.rotation.T.ravel().tolist()),
                    tuple(self._expression_or_zero(element, axis) for axis in 'xyz'))

    def assignment(self, element: Element, attribute: str,
                   targets: Collection[str] = ()) -> Assignment:
        element.allow_only((attribute, 'value'))
        target = element.text(attribute)
        if targets and target not in targets:
            raise element.error(f'{attribute} is "{target[:80]}". {suggest(target, targets)}')
        return Assignment(target, self._expression(element, 'value'))

    def _expression_or_zero(self, element: Element, attribute: str) -> Expression:
        if attribute in element:
            return self._expression(element, attribute)
        return Expression(0.0, element.place)

    def _expression(self, element: Element, attribute: str) -> Expression:
        text, place = element.text(attribute), f'{element.place}: {attribute}'
        self._characters += len(text)
        if self._characters > MAX_CHARACTERS:
            raise element.error(f'the expressions are past the limit of {MAX_CHARACTERS} '
                                'characters in all; name the parts that they share.')
        try:
            return Expression(self._shortened(parse(text, self._check_name, self._functions)),
                              place)
        except InputError as error:
            raise Element(element.xml, place).error(str(error)) from None

    def _check_name(self, name: str) -> None:
        if name in self._lookup_names:
            raise InputError(f'"{name}" is a lookup; give its arguments, as in {name}(x).')

    def _shortened(self, tree: Tree, depth: int = 0) -> Tree:
        if depth > _DEEPEST:
            raise InputError(f'the expression is past the limit of {_DEEPEST} levels; split it.')
        if isinstance(tree, Call):
            return Call(tree.operation,
                        tuple(self._shortened(operand, depth + 1) for operand in tree.operands))
        return self._short_names.get(tree, tree) if isinstance(tree, str) else tree
