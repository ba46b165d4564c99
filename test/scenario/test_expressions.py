"""Expressions by themselves: their trees, their mistakes, and the code that is made of them."""

import math
import random
import re

import numpy as np
import pytest

from drone_sim import InputError
from drone_sim.kernel.expression import Call, parse
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.scenario.formula import formula_of, function_of
from support import scenario_file

INF, NAN = math.inf, math.nan
VALUES = {
    '1 / 0': INF, '0 / 0': NAN, '1 % 0': NAN, '-7 % 3': 2, '(-8) ** 0.5': NAN, '0 ** -1': INF,
    '10 ** 400': INF, 'exp(1000)': INF, 'log(0)': -INF, 'log(-1)': NAN, 'sqrt(-1)': NAN,
    'sin(1e999)': NAN, 'floor(1e999)': INF, 'floor(-1.5)': -2, 'min(1, 0 / 0, 2)': NAN,
    'max(0 / 0, 1)': NAN, '0 / 0 < 1': 0, '0 / 0 != 0 / 0': 1, 'clamp(5, 1, 2)': 2,
    'hypot(2, 3, 6)': 7, 'degrees(pi)': 180, 'radians(180)': math.pi, 'cos(pi)': -1,
    'atan2(0 * -1, -1)': -math.pi, '2 and 3': 1, '0 or 0': 0}
FORMS = [*(f'{{}} {sign} {{}}' for sign in ('+', '-', '*', '<', '>=', '!=', '==')),
         '{} / 4', '{} % 1.5', '{} * 2 ** -2 ** 2', '({})', '-{}', '(not {})', 'abs({})',
         'sin({})', 'min({}, {})', 'max({}, {})', 'hypot({}, {})', '({} > 1 or {} > 1 and {} < 2)']


def tree(text):
    return parse(text, lambda _: None)


def random_text(rng, depth):
    if rng.random() < 1 / (depth + 1):
        return rng.choice(['x', str(rng.randint(1, 9) / 2)])
    form = rng.choice(FORMS)
    return form.format(*(random_text(rng, depth - 1) for _ in range(form.count('{}'))))


def test_expressions_mean_what_they_do_in_python(tmp_path):
    rng = random.Random(0)
    texts = {f'y{n}': random_text(rng, 4) for n in range(150)}
    path = scenario_file(tmp_path, f"""duration: 1e-3
variables: {dict.fromkeys(texts, 0) | {'x': -1.25}}
events: [{{when: true, set: {texts}}}]
output: {{properties: {list(texts)}}}""")
    names = {'x': -1.25, 'sin': math.sin, 'hypot': math.hypot}
    assert run_scenario(load_scenario(path)).final == pytest.approx(
        {name: float(eval(text, names)) for name, text in texts.items()})


@pytest.mark.parametrize(('text', 'bracketed'), [
    ('a - b - c', '(a - b) - c'), ('-a ** -b ** c', '-(a ** (-(b ** c)))'),
    ('a or b and not c < d', 'a or (b and (not (c < d)))'),
    ('a < b <= c == d', '((a < b) and (b <= c)) and (c == d)'),
    ('a == not b < c or d', '(a == (not (b < c))) or d'),
    ('min(1 + not a * -not b, c)', 'min(1 + (not (a * (-(not b)))), c)'),
    ('08 + 1. * .5e1 - PI', '8 + 1 * 5 - pi'), ('1and\n2', '1 and 2')])
def test_precedence_and_spelling(text, bracketed):
    assert tree(text) == tree(bracketed)


@pytest.mark.parametrize('name', ['rotor.0.rpm', 'in', 'lambda', 'None', '_1', 'not.x', 'order'])
def test_a_name_need_not_be_one_in_python(name):
    assert tree(f'{name} > -2') == Call('>', (name, -2.0))


@pytest.mark.parametrize(('text', 'said'), [
    ('', 'ends where it needs a number or a name'), ('(a', 'ends where it needs ")"'),
    ('a)', 'has ")" where it needs an operator'), ('a // b', 'has "/" where it needs a number'),
    ('1,5', 'write a decimal point'), ('(1,5)', 'write a decimal point'), ('a && b', 'write and'),
    ('a[0]', 'has "["'), ('a if b else c', 'has "if"'), ('(a)(b)', 'has "("'),
    ('max(*a)', 'has "*"'), ('"a"', 'has """'), ('a.b(1)', 'no function "a.b"'),
    ('min(1)', 'give it 2 or more.'), ('abs(1, 2)', 'give it 1.'), ('abs(1,)', 'has ")"')])
def test_a_mistake_says_what_is_needed(text, said):
    with pytest.raises(InputError, match=re.escape(said)):
        tree(text)


@pytest.mark.parametrize(('text', 'value'), [
    ('not ' * 299 + 'x', 0), ('-' * 299 + 'x', -1), ('(' * 149 + 'x' + ')' * 149, 1),
    ('- not ' * 149 + 'x', 0), ('x ** ' * 149 + 'x', 1), ('x + ' * 149 + 'x', 150),
], ids=lambda given: str(given)[:8])
def test_the_deepest_expressions_work(tmp_path, text, value):
    path = scenario_file(tmp_path, f"""duration: 1e-3
variables: {{x: 1}}
events: [{{when: true, set: {{x: '{text}'}}}}]
output: {{properties: [x]}}""")
    assert run_scenario(load_scenario(path)).final['x'] == value


def test_the_code_holds_no_name_or_number_of_the_text():
    first, second = (formula_of(tree(text)) for text in ('__class__ * 77 > 77', 'y * 2 > 3'))
    assert first.shape == second.shape
    assert first.operands == ('__class__', 77, 77) and second.operands == ('y', 2, 3)


@pytest.mark.parametrize('text', VALUES)
def test_as_plain_python_no_operation_raises(text):
    formula = formula_of(tree(text))
    function = function_of(formula.shape, lambda _tile, _i, position: formula.operands[position])
    with np.errstate(all='ignore'):
        np.testing.assert_equal(function(None, 0), float(VALUES[text]))


def test_compiled_operations_give_the_same_values(tmp_path):
    lines = [f"- at_end: '({text}) + 0 == pi + 1'" for text in VALUES]
    path = scenario_file(tmp_path, '\n'.join(['duration: 1e-3', 'expect:', *lines]))
    assert [check.detail.partition('the left side = ')[2]
            for check in run_scenario(load_scenario(path)).checks] == [
        f'{value:.6g}' for value in VALUES.values()]
