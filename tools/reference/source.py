"""Finding definitions in the package's source. Nothing is imported, so no extra is needed."""

import ast
import functools
import re
from dataclasses import dataclass

from tools.reference import ROOT


@dataclass(frozen=True)
class Definition:
    node: ast.stmt
    module: str

    @property
    def comment(self) -> str:
        """That at the end of its last line."""
        line = _text(self.module).splitlines()[(self.node.end_lineno or 0) - 1]
        found = re.search(r'  # (?!type:|noqa)(.*)', line)
        return found[1] if found else ''

    def member(self, name: str) -> 'Definition | None':
        """Of a class: a method, a field, or an attribute that a method assigns."""
        assert isinstance(self.node, ast.ClassDef)
        nodes = [*(node for node in self.node.body if _defines(node, name)),
                 *(node for node in ast.walk(self.node) if _defines(node, f'self.{name}'))]
        return Definition(nodes[0], self.module) if nodes else None


def module_docstring(module: str) -> str:
    return ast.get_docstring(_tree(module)) or ''


def find(module: str, name: str) -> Definition:
    """It follows imports to the module that defines the name."""
    for node in _tree(module).body:
        if _defines(node, name):
            return Definition(node, module)
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.ImportFrom) and name in [alias.name for alias in node.names]:
            return find(node.module or '', name)
    raise LookupError(f'{module} neither defines nor imports {name}.')


def _defines(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        return node.name == name
    targets = node.targets if isinstance(node, ast.Assign) else (
        [node.target] if isinstance(node, ast.AnnAssign) else [])
    return any(name in ast.unparse(target).strip('()').split(', ') for target in targets)


@functools.cache
def _text(module: str) -> str:
    path = ROOT.joinpath(*module.split('.'))
    return (path / '__init__.py' if path.is_dir() else path.with_suffix('.py')).read_text('utf-8')


@functools.cache
def _tree(module: str) -> ast.Module:
    return ast.parse(_text(module))
