"""The Python API: the names that are promised, with their signatures and docstrings."""

import ast
import re
from collections.abc import Iterator

from tools.reference import ROOT
from tools.reference.markdown import code, prose, table
from tools.reference.source import Definition, find, module_docstring

_WIDTH = 88
_INTERFACE = (ROOT / 'test' / 'data' / 'interface.txt').read_text('utf-8')
# The page that shows each module in use.
_GUIDES = {'drone_sim': 'python', 'drone_sim.display': 'watching', 'drone_sim.export': 'export',
           'drone_sim.rl': 'learning', 'drone_sim.rl.sb3': 'learning',
           'drone_sim.ros.policy': 'learning', 'drone_sim.ros.sandbox': 'control',
           'drone_sim.scenario': 'scenarios', 'drone_sim.world': 'worlds'}


def blocks() -> Iterator[str]:
    yield '# Python API'
    yield ('These are the public names, which [keep working](../development.md#what-is-promised) '
           'in later releases. Units are SI unless a name says otherwise, and `Array` is a numpy '
           'array of floats. Those for [models](../own-models.md) and for [firmwares and log '
           'formats](../plugins.md) have pages of their own.')
    modules = _public_names()
    yield table(('Module', 'Names'), ((code(module), ', '.join(
        f'[`{name}`](#{name.lower()})' for name in names)) for module, names in modules.items()))
    for module, names in modules.items():
        yield f'## {module}'
        yield f'{prose(module_docstring(module))} See [the guide](../{_GUIDES[module]}.md).'
        for name, (is_called, members) in names.items():
            yield f'### {name}'
            yield from _entry(find(module, name), is_called, members)
            if name == 'DroneEnv':
                yield from _environment_options()


def _public_names() -> dict[str, dict[str, tuple[bool, list[str]]]]:
    """By module: whether users call each name, and its members. A test holds the list true."""
    modules: dict[str, dict[str, tuple[bool, list[str]]]] = {name: {} for name in _GUIDES}
    for whole, call in sorted(re.findall(r'^(?:python|policy) ([\w.]+)(\(|$)', _INTERFACE, re.M)):
        if '.extend.' in whole:  # Their guides list them.
            continue
        owner, _, name = whole.rpartition('.')
        if owner in modules:
            modules[owner][name] = bool(call), []
        else:
            module, _, kind = owner.rpartition('.')
            modules[module][kind][1].append(name)
    return modules


def _environment_options() -> Iterator[str]:
    options = re.findall(r'^python drone_sim.rl option (.*)', _INTERFACE, re.M)
    yield f'Its [options](../learning.md#options) are {", ".join(map(code, sorted(options)))}.'


def _entry(definition: Definition, is_called: bool, members: list[str]) -> Iterator[str]:
    node = definition.node
    if isinstance(node, ast.FunctionDef):
        yield _signature(node.name, node)
    elif isinstance(node, ast.ClassDef):
        init = definition.member('__init__')
        yield _signature(node.name, init.node) if is_called and init else ''
        yield ' '.join(f'Derived from `{name}`.' for name in map(ast.unparse, node.bases)
                       if name.isalpha())
    else:
        yield f'```py\n{ast.unparse(node)}\n```'
        return
    yield prose(ast.get_docstring(node) or '')
    found = {name: definition.member(name) for name in members}
    rows = sorted((member.node.lineno if member else 0, *_member(name, member))
                  for name, member in found.items())
    yield table(('Member', 'Gives', 'Meaning'), (row[1:] for row in rows))


def _signature(name: str, function: ast.AST) -> str:
    assert isinstance(function, ast.FunctionDef)
    arguments = re.sub('^self(, )?', '', ast.unparse(function.args))
    returns = f' -> {ast.unparse(function.returns)}' if (
        function.returns and function.name != '__init__') else ''
    lines = [f'{name}(']
    # A line breaks only between arguments.
    for piece in re.split(r'(?<=, )(?=\*|\w+: )', f'{arguments.replace("=", " = ")}){returns}'):
        if len(lines[-1] + piece) > _WIDTH:
            lines.append('    ')
        lines[-1] += piece
    return '\n'.join(['```py', *map(str.rstrip, lines), '```'])


def _member(name: str, definition: Definition | None) -> tuple[str, str, str]:
    """Its spelling, its type and its meaning."""
    if definition is None:
        return code(name), '', ''
    node, meaning = definition.node, definition.comment
    if isinstance(node, ast.FunctionDef):
        is_property = any('property' in text for text in map(ast.unparse, node.decorator_list))
        spelling = name if is_property else f'{name}({_untyped(node.args, definition.module)})'
        return code(spelling), _type(node.returns), ast.get_docstring(node) or ''
    value = getattr(node, 'value', None)
    if isinstance(value, ast.Call) and ast.unparse(value.func) == 'constant':
        unit, meaning = map(ast.literal_eval, value.args[:2])
        if unit != '1':
            meaning += f' [{unit}]'
    elif isinstance(node, ast.Assign) and isinstance(value, ast.Constant):
        name += f' = {value.value!r}'
    return code(name), _type(getattr(node, 'annotation', None)), meaning


def _untyped(arguments: ast.arguments, module: str) -> str:
    """A default that is a named constant is given by its value."""
    bare = ast.parse(f'def f({ast.unparse(arguments)}): pass')
    for node in ast.walk(bare):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.arguments):
            node.defaults = [_value(default, module) for default in node.defaults]
    return re.sub(r'^def f\(self(, )?|\):\s+pass$', '', ast.unparse(bare))


def _value(default: ast.expr, module: str) -> ast.expr:
    is_constant = isinstance(default, ast.Name) and default.id.isupper()
    return find(module, default.id).node.value if is_constant else default


def _type(annotation: ast.expr | None) -> str:
    """Git hosts and MkDocs disagree on a bar inside a table's code, so it becomes a word."""
    text = ast.unparse(annotation).strip("'") if annotation else 'None'
    return '' if text == 'None' else code(text.replace(' | ', ' or '))
