"""XML elements that note which of their parts were read, so that the rest can be named."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, cast
from xml.etree import ElementTree

# These say what an element is. To look at them is not yet to use it.
_IDENTIFIERS = ('name', 'type', 'filename')
_STRAY_POINT = re.compile(r'\A(-?\d+\.\d+)\.\Z')
_NUMBERS = re.compile(r'[-+.,\deE\s]+')


class MarkedXml(ElementTree.Element):
    """`get` and `findtext` mark what they return. `text`, `attrib` and `find` only look."""

    is_read = False
    is_text_read = False
    is_skipped = False  # with all that is in it
    is_left_out = False  # to be named as a whole, whatever was read in it
    attributes_read: frozenset[str] = frozenset()
    children_as_parsed: Sequence['MarkedXml'] = ()  # Importers remove those that they take over.

    def get(self, key: str, default: Any = None) -> Any:
        self.attributes_read |= {key}
        self.is_read |= key not in _IDENTIFIERS and key in self.attrib
        return super().get(key, default)

    def findtext(self, path: str, default: Any = None, namespaces: Any = None) -> Any:
        found = self.find(path, namespaces)
        return default if found is None else read_text(found)


class Fields(ElementTree.Element):
    """The texts of an element's children, as attributes. To get one marks that child."""

    def __init__(self, xml: ElementTree.Element) -> None:
        self._children: dict[str, ElementTree.Element] = {}
        for child in xml:
            if (child.text or '').strip():
                self._children.setdefault(child.tag, child)  # Gazebo too takes the first.
        super().__init__(xml.tag, {tag: _tidied((child.text or '').strip())
                                   for tag, child in self._children.items()})

    def get(self, key: str, default: Any = None) -> Any:
        if key in self._children:
            read_text(self._children[key])
        return super().get(key, default)


def _tidied(text: str) -> str:
    """Gazebo reads "0.5." as 0.5, and "1, 2, 3" as three numbers."""
    if ',' in text and _NUMBERS.fullmatch(text):
        return re.sub(r',(?=\s)', '', text)
    return _STRAY_POINT.sub(r'\1', text)


def parse_marked(text: str) -> ElementTree.Element:
    builder = ElementTree.TreeBuilder(element_factory=MarkedXml)
    root = ElementTree.fromstring(text, ElementTree.XMLParser(target=builder))
    for xml in cast(Iterator[MarkedXml], root.iter()):
        xml.children_as_parsed = cast(list[MarkedXml], list(xml))
    return root


def read_text(xml: ElementTree.Element) -> str:
    if isinstance(xml, MarkedXml):
        xml.is_read = xml.is_text_read = True
    return xml.text or ''
