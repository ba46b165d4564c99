"""Reading a ROS parameter file, and finding the sections that are meant for a node."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from drone_sim.files.document import Entry, read_document

_DEEPEST = 5
# A dump of a fleet takes 12 kB for each vehicle.
_MAX_BYTES = 2_000_000


@dataclass(frozen=True)
class Section:
    name: str
    entries: dict[str, Entry]  # by dotted name

    def is_for(self, node: str) -> bool:
        """* stands for one name, and ** for any number. A bare name holds in any namespace."""
        if self.name == posixpath.basename(node):
            return True
        words = re.sub(r'(\*\*/)+(?=\*\*)', '', self.name).strip('/').split('/')[:20]
        patterns = {'*': r'/\w+', '**': r'(/\w+)*'}
        return bool(re.fullmatch(
            ''.join(patterns.get(word, re.escape(f'/{word}')) for word in words), node))


def read_sections(path: Path) -> list[Section]:
    """In their order. A later section wins, as in ROS."""
    return list(_sections(read_document(path, _MAX_BYTES), []))


def text_in(entry: Entry) -> str:
    """As it would be typed for a launch argument."""
    if isinstance(entry.node, yaml.SequenceNode):
        return f'[{", ".join(item.text() for item in entry.items())}]'
    return entry.text()


def _sections(entry: Entry, above: list[str]) -> Iterator[Section]:
    for name, child in entry.mapping().items():
        if name == 'ros__parameters':
            yield Section(posixpath.normpath('/'.join(above)), dict(_leaves(child, '')))
        elif not isinstance(child.node, yaml.MappingNode) or len(above) == _DEEPEST:
            raise child.error('put the parameters under "/**:" and "ros__parameters:".')
        else:
            yield from _sections(child, [*above, name])


def _leaves(entry: Entry, prefix: str) -> Iterator[tuple[str, Entry]]:
    for name, child in entry.mapping().items():
        if isinstance(child.node, yaml.MappingNode):
            yield from _leaves(child, f'{prefix}{name}.')
        else:
            yield prefix + name, child
