"""From a user's file or text to plain XML, running xacro where it is needed."""

import contextlib
import functools
import itertools
import os
import re
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.etree import ElementTree

import xacro
from xacro import substitution_args, xmlutils

from drone_sim.errors import DescriptionError, XacroRefusedError, read_limited, suggest
from drone_sim.vehicle.xml.marked_xml import parse_marked
from drone_sim.vehicle.xml.packages import find_package, resolve_uri
from drone_sim.vehicle.xml.text import MAX_FILE_BYTES, Budget, parse_document

MAX_INCLUDE_DEPTH = 30

# xacro keeps its state in module globals.
_xacro_lock = threading.Lock()


def read_file(path: Path) -> bytes:
    """Read bytes, not text, so that the XML parser settles encoding and byte-order mark."""
    return read_limited(path, MAX_FILE_BYTES, 'is it really a description?', DescriptionError)


def expand(
    content: bytes | str, source: str, mappings: Mapping[str, object], budget: Budget,
) -> str:
    """Return the XML that `content` stands for. Includes are relative to `source`."""
    document = _parse(content, source, budget)
    arguments = _Arguments({name: _as_xacro_text(value) for name, value in mappings.items()})
    root = document.documentElement
    assert root is not None
    if root.hasAttribute('xmlns:xacro') or source.lower().endswith('.xacro'):
        if budget.may_run_xacro:
            _run_xacro(document, source, arguments, budget)
        elif _uses_xacro(root):
            raise XacroRefusedError(
                f'{source}: it needs xacro, which can run any code, and it came over the network; '
                'expand it first, or start the node with allow_xacro:=true.')
        elif root.hasAttribute('xmlns:xacro'):  # so that nothing that loads it later runs xacro
            root.removeAttribute('xmlns:xacro')
    for name in mappings:
        if name not in arguments.asked_for:
            raise DescriptionError(f'{source}: the file has no xacro argument "{name}". '
                                   + suggest(name, sorted(arguments.asked_for)))
    return root.toxml()


def parse_tree(text: str) -> ElementTree.Element:
    """Parse expanded XML, ignoring a default namespace."""
    root = parse_marked(text)
    namespace = root.tag[:root.tag.find('}') + 1]
    for element in root.iter():
        element.tag = element.tag.removeprefix(namespace)
    return root


def read_included(path: Path, budget: Budget) -> ElementTree.Element:
    budget.spend(1, 'includes')
    return parse_tree(expand(read_file(path), str(path), {}, budget))


def _uses_xacro(root: minidom.Element) -> bool:
    """Many plain URDFs still declare its prefix."""
    text = ElementTree.tostring(ElementTree.fromstring(root.toxml()), 'unicode')  # no comments
    return bool(re.search(r'\$[{(]', text)) or any(
        each.tagName.startswith('xacro:') for each in root.getElementsByTagName('*'))


def _as_xacro_text(value: object) -> str:
    text = str(value)
    return text.lower() if text in ('True', 'False') else text


class _Arguments(dict[str, str]):
    """xacro's table of arguments, which notes the names that the file asks for."""

    def __init__(self, given: dict[str, str]) -> None:
        super().__init__(given)
        self.asked_for: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.asked_for.add(name)
        return super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        self.asked_for.add(str(name))
        return super().__contains__(name)


def _parse(content: bytes | str, source: str, budget: Budget) -> minidom.Document:
    document = parse_document(content, source, budget)
    # xacro would refuse these without naming them. This way, one that has no value is named.
    for argument in document.getElementsByTagName('xacro:arg'):
        if not argument.hasAttribute('default') and argument.parentNode:
            argument.parentNode.removeChild(argument)
    return document


def _parse_included(budget: Budget, _: None, filename: str) -> minidom.Document:
    if len(xacro.filestack) > MAX_INCLUDE_DEPTH:
        raise DescriptionError(f'includes nest past the limit of {MAX_INCLUDE_DEPTH}, at '
                               f'{os.path.normpath(filename)}; does the file include itself?')
    budget.spend(1, 'includes')
    try:
        return _parse(read_file(Path(filename)), filename, budget)
    except DescriptionError as error:
        if Path(filename).exists():
            raise
        # This is the form by which xacro knows that an optional include is absent.
        xacro.filestack.pop()
        raise xacro.XacroException(str(error), exc=OSError()) from None


@contextlib.contextmanager
def _replaced(module: Any, name: str, replacement: object) -> Iterator[None]:
    original = getattr(module, name)
    setattr(module, name, replacement)
    try:
        yield
    finally:
        setattr(module, name, original)


@contextlib.contextmanager
def _metered(budget: Budget) -> Iterator[None]:
    """Charge for each copy of a macro or a block, and for each expression and its text."""
    evaluate_all, evaluate_text = xacro.eval_all, xacro.eval_text

    def charge_for_copy(node: Any) -> None:
        budget.spend(1 + len(node.attributes or ()))
        budget.spend(1, 'copied elements')
        for child in node.childNodes:
            if child.nodeType != child.TEXT_NODE:
                charge_for_copy(child)

    def eval_all(node: Any, macros: Any, symbols: Any) -> None:
        if node.parentNode is None:
            budget.spend(int(node.tagName.endswith('macro')), 'macro calls')
            charge_for_copy(node)
        evaluate_all(node, macros, symbols)

    def eval_text(text: str, symbols: Any) -> Any:
        budget.spend(text.count('$'), 'expressions')
        result = evaluate_text(text, symbols) if '$' in text else text
        budget.spend(len(result) if isinstance(result, str | list | tuple) else 0, 'characters')
        return result

    with _replaced(xacro, 'eval_all', eval_all), _replaced(xacro, 'eval_text', eval_text):
        yield


def _replace_node(node: Any, by: Any, content_only: bool = False) -> None:
    """As xacro's own, which searches the parent anew for each child that it moves."""
    if not content_only or by is None:
        xmlutils.replace_node(node, by)
        return
    moved = []
    for source in by if isinstance(by, list) else [by]:
        moved += source.childNodes
        source.childNodes.clear()
    for before, child in itertools.pairwise([node.previousSibling, *moved, node]):
        child.parentNode, child.previousSibling = node.parentNode, before
        if before is not None:
            before.nextSibling = child
    index = node.parentNode.childNodes.index(node)
    node.parentNode.childNodes[index:index] = moved
    node.parentNode.removeChild(node)


def _run_xacro(
    document: minidom.Document, source: str, arguments: _Arguments, budget: Budget,
) -> None:
    def find(package: str) -> str:
        return str(find_package(package, near=Path(source)))

    def locate(name: str) -> str:
        here = Path(xacro.filestack[-1])
        if name.startswith('package://'):
            find(name.split('/')[2])  # for its error
        return os.path.abspath(resolve_uri(name, here) or name)

    commas = [f'{name}="{value}"' for name, value in (
        *arguments.items(), *(each for element in document.getElementsByTagName('*')
                              for each in element.attributes.items()))
              if len(value) < 200 and re.fullmatch(r'[-+\d\s,]*\d,\d[-+\d\s,eE]*', value)]
    with (_xacro_lock, _metered(budget),
          _replaced(xacro, 'parse', functools.partial(_parse_included, budget)),
          _replaced(xacro, 'replace_node', _replace_node),
          _replaced(xacro, 'abs_filename_spec', locate),
          _replaced(substitution_args, '_eval_find', find)):
        xacro.init_stacks(source)
        try:
            xacro.process_doc(document, mappings=arguments)
        except Exception as error:  # A file's expressions can raise anything.
            hint = f' {commas[0]} has a decimal comma; use a decimal point.' if commas else ''
            raise DescriptionError(f'{source}: {_xacro_place()}{_explain(error)}{hint}') from None
        finally:
            xacro.all_includes.clear()


def _xacro_place() -> str:
    place = f'in {os.path.normpath(xacro.filestack[-1])}: ' if len(xacro.filestack) > 1 else ''
    if xacro.macrostack:
        place += f'in macro "{xacro.macrostack[-1].body.getAttribute("name")}": '
    return place


def _explain(error: BaseException) -> str:
    cause = error
    while getattr(cause, 'exc', None):
        cause = cause.exc  # type: ignore[attr-defined]
    if isinstance(cause, DescriptionError):
        return str(cause)
    if isinstance(cause, substitution_args.ArgException):
        return (f'the xacro argument "{cause}" has no value; pass {cause}:=VALUE, '
                f'or add <xacro:arg name="{cause}" default="..."/>.')
    if isinstance(cause, TypeError | ValueError):
        return (f'xacro stopped: {" ".join(str(error).split())}. Give numbers with no unit, and '
                'separate those of a list by spaces.')
    if isinstance(cause, RecursionError):
        return 'macros nest without end; check for a macro that calls itself.'
    return f'xacro stopped: {" ".join(str(error).split()).rstrip(".")}. Correct that in the file.'
