"""Random programs in the compiler's subset of Python, which plain Python runs without raising."""

import collections
import math
import random

import numpy as np

from drone_sim.kernel import lanes
from drone_sim.kernel.native import function_from_source
from drone_sim.kernel.vectors import choose, cross, dot

NAMES = {'math': math, 'choose': choose, 'cross': cross, 'dot': dot, 'TABLE': (0.5, -2.0, 0.0),
         'POINT': collections.namedtuple('Point', 'x y z')(0.25, -1.0, 0.0),
         'COUNTS': (np.int64(3), -2),
         **{name: getattr(lanes, name) for name in (
             'lanes', 'where', 'any_lane', 'plus_product', 'minus_product', 'minimum', 'maximum',
             'sqrt', 'floor', 'large_kernel')}}

# {f} is a float, {n} a whole number, {b} a condition and {v} a vector.
OF_PLAIN_NUMBERS = {
    'f': ['({f} + {f})', '({f} - {n})', '({f} * {f})', '({f} / (abs({f}) + 0.5))', '(-{f})',
          '({n} / 4)', '({f} % 1.75)', '({f} % -0.6)', '({f} // 1.0)', 'min({f}, {f})',
          'max({f}, {f}, {f})', '({f} if {b} else {f})', 'float({n})', 'math.sin({f})',
          'math.atan2({f} + 0.0, {f} + 0.0)', 'sqrt(abs({f}))', '({f} * {b})', 'dot({v}, {v})',
          '{v}[{n} % 3]', '{v}[-1]', 'TABLE[{n} % 3]', 'given[{n} % len(given)]', '({f} or {f})',
          'helper({f}, {n})', 'large_helper({f}, n={n})[1][0]', 'plus_product({f}, {f}, {f})',
          '(({f}) ** 2)', '(+{f})', 'POINT.y', 'POINT[{n} % 2]', 'dot(POINT, {v})'],
    'n': ['({n} + {n})', '({n} - {b})', '({n} * {n} % 1009)', '({n} // 3)', '({n} // -7)',
          '({n} % -5)', '({n} // (abs({n}) + 1))', '({n} & {n})', '({n} | 6)', '({n} ^ {n})',
          '({n} >> 1)', '({n} << 2)', 'int({f} % 50.0 - 25.0)', 'math.floor({f} % 9.0 - 4.0)',
          'min({n}, {n})', '({n} if {b} else {n})', '({b} + {b})', '({n} and {n})', '(-{n})',
          '({n} >> abs({n}))', '(1 << {n} % 5)', 'int(COUNTS[{n} % 2])', 'abs({n})',
          'len({v}[1:])'],
    'b': ['({f} < {f})', '({n} <= {f})', '({n} == {n})', '({f} != {f})', '({n} < {n} < {n})',
          '({b} and {b})', '({b} or {b})', '(not {n})', '({b} & {b})', '({b} ^ {b})',
          '({n} in (1, 2, {n}))', '({n} not in (0, 3))', 'bool({f})'],
    'v': ['({f}, {f}, {f})', 'cross({v}, {v})', '({v} if {b} else {v})',
          '(*{v}[:2], {f})', '{v}[::-1]', 'large_helper({f})[1]']}
OF_LANES = {
    'f': ['({f} + {f})', '({f} - {f})', '({f} * {f})', '({f} / (abs({f}) + 0.5))', '(-{f})',
          'where({m}, {f}, {f})', 'minimum({f}, {f})', 'maximum({f}, {f})', 'floor({f})',
          'sqrt(abs({f}))', 'plus_product({f}, {f}, {f})', 'minus_product({f}, {f}, {f})',
          'dot({v}, {v})', '{v}[{n} % 3]', '({f} if {b} else {f})', '({f} * {n})', 'tile.a[i]',
          'tile.zero[i]', 'tile.one[i]', 'tile.shared[i]', 'tile.result[i]', 'tile.spare[i]',
          'tile.wheels[{n} % 2].size[i]', 'tile.dt', 'helper({f}, {n})',
          'large_helper({f}, n={n})[1][0]', '({f} % -0.6)', 'min({f}, {f})', 'max({f}, {f})',
          '(({f}) ** 2)', '({f} * {m})', 'float({m} + {m} - {n})', 'math.sin({f})',
          'where({m}, {n}, {b})', 'where({b}, {f}, {f})', 'tile.table[{n} % 2, 1]'],
    'n': ['({n} + {n})', '({n} % 3)', 'phase', 'tile.wheel_count'],
    'b': ['({n} < {n})', '({n} == {n})'],
    'm': ['({f} < {f})', '({f} >= {f})', '({f} == {f})', '({m} & {m})', '({m} | {m})',
          '({m} ^ {m})', '({m} & {b})', '({m} == {m})', '({f} in (0.0, {f}))'],
    'v': ['({f}, {f}, {f})', 'cross({v}, {v})', 'choose({m}, {v}, {v})', 'tile.vector[i]']}
ONLY_IN_USERS = {'f': ['{v}[{n} % 6 - 3]', 'TABLE[-1 - {n} % 3]']}
ONLY_IN_OURS = {'v': ['({v}[1:] + ({f},))']}
LEAVES = {'f': ['x', 'y', 'x', 'y', '0.0', '1.0', '-2.5', '0.1'], 'n': ['n', 'k', '0', '1', '-3'],
          'b': ['flag', 'True', 'False', '(n > k)'], 'm': ['(x > y)', '(y > 0.3)'],
          'v': ['v', '(0.0, 0.0, 1.0)']}
START = ['y, k, flag, v = 0.0, 2, False, (0.0, 0.0, 0.0)']


class _Writer(dict):
    """As a mapping, it makes up an expression of the type that it is asked for."""

    def __init__(self, seed, forms):
        self.random, self.depth, self.banned = random.Random(seed), 0, 'helper'
        self.is_users = seed % 2 == 1
        extra = ONLY_IN_USERS if self.is_users else ONLY_IN_OURS
        self.forms = {kind: forms[kind] + extra.get(kind, []) for kind in forms}

    def __missing__(self, kind):
        if self.depth >= 3 or self.random.random() < 0.3:
            return self.random.choice(LEAVES[kind])
        self.depth += 1
        text = self.random.choice(
            [form for form in self.forms[kind] if self.banned not in form]).format_map(self)
        self.depth -= 1
        return text

    def block(self, simple, leaving, depth=0, in_loop=False):
        lines = []
        for _ in range(self.random.randint(1, 3) + 3 * (depth == 0)):
            heads = ['if {b}:', 'for k in range({n} % 4):', 'for k in range(3):',
                     'for k in range(5, {n} % 3, -2):', 'for y in TABLE:', 'while',
                     'for k, y in ((1, x), (n, 0.5)):']
            head = self.random.choice(heads) if depth < 3 and self.random.random() < 0.35 else ''
            if head == 'while':
                left = f'left_{depth}'
                lines += [f'{left} = 3', f'while {left} and {self["b"]}:', f'    {left} -= 1']
            elif head:
                lines.append(head.format_map(self))
            elif depth and self.random.random() < 0.2:
                way = self.random.choice([*leaving, *['break', 'continue'] * in_loop] or ['pass'])
                lines += [f'if {self["b"]}:', f'    {way.format_map(self)}']
            else:
                lines.append(self.random.choice(simple).format_map(self))
            for last in ([False, True] if head.startswith('if') else [True] * bool(head)):
                is_loop = in_loop or not head.startswith('if')
                lines += indented(self.block(simple, leaving, depth + 1, is_loop))
                lines += ['else:'] * (not last)
        return lines


def indented(lines):
    return ['    ' + line for line in lines]


def _program(writer, bound, main):
    """`bound` keeps a float small, so that nothing overflows."""
    simple = [f'x = {bound}', f'y += {bound}', f'x, y = y, {bound}', 'n = {n} % 97 - 40',
              'flag = {b}', f'v = {bound}, x, y', 'x, y, _ = v']
    forms = writer.forms
    writer.forms = {kind: [form for form in forms[kind] if not any(
        word in form for word in ('tile', 'phase', 'given'))] for kind in forms}
    lines = ['def helper(x, n):', *indented([*START, *writer.block(simple, ['return x']),
                                             'return y']),
             '@large_kernel', 'def large_helper(x, *, n=1):',
             *indented([*START, *writer.block(simple, ['return n, v']), 'return k, (x, y, x)'])]
    writer.forms, writer.banned = forms, '#'
    text = '\n'.join([*lines, *main(simple)]) + '\n'
    names = {**NAMES, '__name__': 'mine'} if writer.is_users else NAMES
    return function_from_source(text, 'main', names), text


def function_of_numbers(seed):
    """`main(x, n, given, out)` writes to the array `out`, and returns some numbers."""
    writer, end = _Writer(seed, OF_PLAIN_NUMBERS), 'return x, y, n, k, flag, *v'
    return _program(writer, 'max(min({f}, 9.0), -9.0)', lambda simple: [
        'def main(x, n, given, out):', *indented([
            *START, *writer.block([*simple, *['out[{n} % 8] += {f}'] * 3], [end]), end])])


def model(seed):
    """It writes the fields `result`, `vector` and `spare`."""
    writer, bound = _Writer(seed, OF_LANES), 'maximum(minimum({f}, 9.0), -9.0)'
    writes = [f'tile.result[i] = {bound}', f'tile.result[i] += {bound}', 'tile.vector[i] = v',
              f'tile.spare[i] = {bound}', f'tile.wheels[{{n}} % 2].size[i] = {bound}']
    return _program(writer, bound, lambda simple: [
        'def main(tile, phase):', '    for i in lanes(tile):', *indented(indented([
            *START, 'x, n, tile.spare[i] = tile.a[i], phase, 0.0',
            *writer.block(simple + writes, []), 'if any_lane(x > y):',
            '    tile.result[i] += where(x > y, x - y, 0.0)']))])
