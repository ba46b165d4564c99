"""From a user's file or text to plain XML, running xacro where it is needed."""

import re
from collections.abc import Mapping
from pathlib import Path
from xml.dom import minidom
from xml.etree import ElementTree

from drone_sim.errors import DescriptionError, XacroRefusedError, read_limited, suggest
from drone_sim.vehicle.xml.marked_xml import parse_marked
from drone_sim.vehicle.xml.text import MAX_FILE_BYTES, Budget, parse_document
from drone_sim.vehicle.xml.xacro_run import XacroRun


def read_file(path: Path) -> bytes:
    """Read bytes, not text, so that the XML parser settles encoding and byte-order mark."""
    return read_limited(path, MAX_FILE_BYTES, 'is it really a description?', DescriptionError)


def expand(
    content: bytes | str, source: str, mappings: Mapping[str, object], budget: Budget,
) -> str:
    """Return the XML that `content` stands for. Includes are relative to `source`."""
    def read(filename: str) -> minidom.Document:
        return _parse(read_file(Path(filename)), filename, budget)

    document = _parse(content, source, budget)
    arguments = _Arguments({name: _as_xacro_text(value) for name, value in mappings.items()})
    root = document.documentElement
    assert root is not None
    if root.hasAttribute('xmlns:xacro') or source.lower().endswith('.xacro'):
        if budget.may_run_xacro:
            XacroRun(source, budget, read).expand(document, arguments)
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
        element.tagName.startswith('xacro:') for element in root.getElementsByTagName('*'))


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
