"""Writing expressions as text. A division has spaces, to tell it from a property's slashes."""

import re
from collections.abc import Iterable

# JSBSim's infinity, as for a division by zero. Unlike that, it gives 0 when multiplied by 0.
HUGE = '1e30'
_ATOM = re.compile(r'[A-Za-z_][\w.]*|[\d.]+(e[-+]?\d+)?')
_BRACKETS = re.compile(r'[()]')


def number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix('.0')


def constant_of(text: str) -> float | None:
    """Its value, if it is a plain number."""
    return float(text) if re.fullmatch(r'-?[\d.]+(e[-+]?\d+)?', text) else None


def is_atom(text: str) -> bool:
    """Whether it is one name or one number."""
    return bool(_ATOM.fullmatch(text.removeprefix('-')))


def group(text: str) -> str:
    """In brackets, unless it is safe beside any operator."""
    if _ATOM.fullmatch(text):
        return text
    if re.match(r'[\w.]*\(', text):
        depth = 0
        for bracket in _BRACKETS.finditer(text):
            depth += 1 if bracket[0] == '(' else -1
            if depth == 0:
                return text if bracket.end() == len(text) else f'({text})'
    return f'({text})'


def times(*factors: str | float) -> str:
    texts = [factor if isinstance(factor, str) else number(factor) for factor in factors]
    if '0' in texts:
        return '0'
    texts = [text for text in texts if text != '1'] or ['1']
    return texts[0] if len(texts) == 1 else ' * '.join(map(group, texts))


def total(terms: Iterable[str]) -> str:
    texts = [term for term in terms if term != '0'] or ['0']
    return texts[0] if len(texts) == 1 else ' + '.join(map(group, texts))


def negated(text: str) -> str:
    value = constant_of(text)
    return f'-{group(text)}' if value is None else number(-value)


def divided(top: str, bottom: str, otherwise: str = '0') -> str:
    """No branch divides by zero, so that gradients stay finite. `bottom` should be short."""
    if (value := constant_of(bottom)) is not None:
        return f'{group(top)} / {group(bottom)}' if value else otherwise
    is_zero = f'{group(bottom)} == 0'
    return f'where({is_zero}, {otherwise}, {group(top)} / where({is_zero}, 1, {bottom}))'


def root(text: str) -> str:
    """The square root, which is 0 from 0 down, with a finite gradient. `text` should be short."""
    is_positive = f'{group(text)} > 0'
    return f'where({is_positive}, sqrt(where({is_positive}, {text}, 1)), 0)'
