"""The syntax trees of functions."""

import ast
import functools
import inspect
import linecache
import os
import sys
from collections.abc import Iterator
from types import CodeType

from drone_sim.kernel.compiler.values import Refusal


@functools.lru_cache(4096)
def definition(code: CodeType, path: str, line: int) -> ast.FunctionDef:
    """Code objects are equal whatever their files, so the file and the line are arguments too."""
    linecache.checkcache(path)
    text = ''.join(linecache.getlines(path)) or _typed_in(code)
    trees, codes = _parsed(text, path)
    if code.co_name != '<lambda>' and os.path.exists(path) and code not in codes:
        raise Refusal(f'{path} has changed since it was imported. Start the program again.')
    if line not in trees or trees[line].name != code.co_name:
        raise Refusal(f'The source of {code.co_name} cannot be read. Write it with def, in a file '
                      'or a notebook.')
    return trees[line]


def _typed_in(code: CodeType) -> str:
    """After `python -c`; or at the prompt, which only newer Pythons remember."""
    if code.co_filename == '<string>' and '-c' in sys.orig_argv[:-1]:
        text = sys.orig_argv[sys.orig_argv.index('-c') + 1]
        return text if code in _parsed(text, code.co_filename)[1] else ''
    try:
        return ''.join(inspect.findsource(code)[0])
    except OSError:
        return ''


@functools.lru_cache(256)
def _parsed(text: str, path: str) -> tuple[dict[int, ast.FunctionDef], set[CodeType]]:
    """The functions by their first lines, and what Python makes of them."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return {}, set()
    trees = {node.decorator_list[0].lineno if node.decorator_list else node.lineno: node
             for node in _statements(tree) if isinstance(node, ast.FunctionDef)}
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # as in a notebook
    return trees, set(_codes_in(compile(tree, path, 'exec', flags, dont_inherit=True)))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


@functools.lru_cache(4096)
def assigned_in(node: ast.AST) -> frozenset[str]:
    return frozenset(part.id for part in ast.walk(node)
                     if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store))
