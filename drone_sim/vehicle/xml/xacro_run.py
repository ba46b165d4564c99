"""Running xacro within a description's limits, and with our way of finding packages and files.

xacro offers no hooks for either. So each run has a copy of xacro's module to itself, in which the
functions named in `HOOKS` are ours. The xacro that other code imports stays as it is. setup.py
allows only the releases that this was tested with.
"""

import importlib.util
import os
import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from xml.dom import minidom

from xacro import substitution_args, xmlutils

from drone_sim.errors import DescriptionError
from drone_sim.vehicle.xml.packages import find_package, resolve_uri
from drone_sim.vehicle.xml.text import Budget

MAX_INCLUDE_DEPTH = 30
HOOKS = ('parse', 'abs_filename_spec', 'eval_extension', 'eval_all', 'eval_text', 'replace_node')

_FIND = re.compile(r'\$\(\s*find\s+([^\s$()]+)\s*\)')
_DECIMAL_COMMA = re.compile(r'[-+\d\s,]*\d,\d[-+\d\s,eE]*')


class XacroRun:
    """One document's expansion. `read` parses a file that it includes."""

    def __init__(
        self, source: str, budget: Budget, read: Callable[[str], minidom.Document],
    ) -> None:
        self._source, self._budget, self._read = source, budget, read
        self._xacro = _copy_of_xacro()
        self._originals = {name: getattr(self._xacro, name) for name in HOOKS}
        for name in HOOKS:
            setattr(self._xacro, name, getattr(self, name))

    def expand(self, document: minidom.Document, arguments: dict[str, str]) -> None:
        """The document is changed in place."""
        hint = _decimal_comma_hint(document, arguments)
        self._xacro.init_stacks(self._source)
        try:
            self._xacro.process_doc(document, mappings=arguments)
        except Exception as error:  # A file's expressions can raise anything.
            raise DescriptionError(
                f'{self._source}: {self._place()}{_explain(error)}{hint}') from None

    def parse(self, _: None, filename: str) -> minidom.Document:
        if len(self._xacro.filestack) > MAX_INCLUDE_DEPTH:
            raise DescriptionError(f'includes nest past the limit of {MAX_INCLUDE_DEPTH}, at '
                                   f'{os.path.normpath(filename)}; does the file include itself?')
        self._budget.spend(1, 'includes')
        try:
            return self._read(filename)
        except DescriptionError as error:
            if Path(filename).exists():
                raise
            # This is the form by which xacro knows that an optional include is absent.
            self._xacro.filestack.pop()
            raise self._xacro.XacroException(str(error), exc=OSError()) from None

    def abs_filename_spec(self, name: str) -> str:
        if name.startswith('package://'):
            find_package(name.split('/')[2], near=Path(self._source))  # for its error
        return os.path.abspath(resolve_uri(name, Path(self._xacro.filestack[-1])) or name)

    def eval_extension(self, text: str) -> object:
        if find := _FIND.fullmatch(text):
            return str(find_package(find[1], near=Path(self._source)))
        return self._originals['eval_extension'](text)

    def eval_all(self, node: minidom.Element, macros: object, symbols: object) -> None:
        if node.parentNode is None:  # It is a copy of a macro's body, or of a block.
            if node.tagName.endswith('macro'):
                self._budget.spend(1, 'macro calls')
            self._charge_for_copy(node)
        self._originals['eval_all'](node, macros, symbols)

    def eval_text(self, text: str, symbols: object) -> object:
        result: object = text
        if '$' in text:
            self._budget.spend(text.count('$'), 'expressions')
            result = self._originals['eval_text'](text, symbols)
        if isinstance(result, (str, list, tuple)):
            self._budget.spend(len(result), 'characters')
        return result

    @staticmethod
    def replace_node(
        node: minidom.Element, by: minidom.Element | list[minidom.Element] | None,
        content_only: bool = False,
    ) -> None:
        """xacro's searches the parent for each child that it moves, which can take minutes."""
        parent = node.parentNode
        if not content_only or by is None or not isinstance(parent, minidom.Element):
            xmlutils.replace_node(node, by)
            return
        sources = by if isinstance(by, list) else [by]
        moved = [child for source in sources for child in source.childNodes]
        for source in sources:
            source.childNodes.clear()
        before = node.previousSibling
        for child in (*moved, node):
            child.parentNode, child.previousSibling = parent, before
            if before is not None:
                before.nextSibling = child
            before = child
        index = parent.childNodes.index(node)
        parent.childNodes[index:index] = moved
        parent.removeChild(node)

    def _charge_for_copy(self, node: minidom.Node) -> None:
        self._budget.spend(1 + len(getattr(node, 'attributes', None) or ()))
        self._budget.spend(1, 'copied elements')
        for child in node.childNodes:
            if child.nodeType != child.TEXT_NODE:
                self._charge_for_copy(child)

    def _place(self) -> str:
        files, macros = self._xacro.filestack, self._xacro.macrostack
        place = f'in {os.path.normpath(files[-1])}: ' if len(files) > 1 else ''
        if macros:
            place += f'in macro "{macros[-1].body.getAttribute("name")}": '
        return place


def _copy_of_xacro() -> ModuleType:
    spec = importlib.util.find_spec('xacro')
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _decimal_comma_hint(document: minidom.Document, arguments: dict[str, str]) -> str:
    given = list(arguments.items())
    for element in document.getElementsByTagName('*'):
        given += element.attributes.items()
    for name, value in given:
        if len(value) < 200 and _DECIMAL_COMMA.fullmatch(value):
            return f' {name}="{value}" has a decimal comma; use a decimal point.'
    return ''


def _explain(error: BaseException) -> str:
    cause = error
    while inner := getattr(cause, 'exc', None):
        cause = inner
    if isinstance(cause, DescriptionError):
        return str(cause)
    if isinstance(cause, substitution_args.ArgException):
        return (f'the xacro argument "{cause}" has no value; pass {cause}:=VALUE, '
                f'or add <xacro:arg name="{cause}" default="..."/>.')
    if isinstance(cause, RecursionError):
        return 'macros nest without end; check for a macro that calls itself.'
    said = ' '.join(str(error).split())
    if isinstance(cause, TypeError | ValueError):
        return (f'xacro stopped: {said}. Give numbers with no unit, and separate those of a list '
                'by spaces.')
    return f'xacro stopped: {said.rstrip(".")}. Correct that in the file.'
