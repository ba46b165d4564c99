"""The sections of a ROS parameter file that are meant for the simulator."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import yaml

from drone_sim.errors import warn
from drone_sim.files.document import Entry, read_document

_NODE = 'simulator_node'
_DEEPEST = 5


def read_sections(path: Path, namespace: str, keys: Collection[str]) -> dict[str, dict[str, str]]:
    """The values of these keys, by section and in order. A later section wins, as in ROS."""
    node, sections = posixpath.join('/', namespace, _NODE), {}
    for name, entry in _sections(read_document(path), []):
        is_ours = _matches(name, node)
        if not is_ours and name == _NODE:
            warn(f'{entry.place}: in a namespace, ROS ignores the section "{_NODE}", so only its '
                 f'vehicle and its like count; name it "/**/{_NODE}".')
        if is_ours or name == _NODE:
            sections[name] = {key: value.text() for key, value in entry.mapping().items()
                              if key in keys}
    if not sections:
        warn(f'{path}: no section is for {node}, so the file has no effect; name one "/**".')
    return sections


def _sections(entry: Entry, above: list[str]) -> Iterator[tuple[str, Entry]]:
    for name, child in entry.mapping().items():
        if name == 'ros__parameters':
            yield posixpath.normpath('/'.join(above)), child
        elif not isinstance(child.node, yaml.MappingNode) or len(above) == _DEEPEST:
            raise child.error('put the parameters under "/**:" and "ros__parameters:".')
        else:
            yield from _sections(child, [*above, name])


def _matches(section: str, node: str) -> bool:
    """* stands for one name, and ** for any number of them."""
    words = re.sub(r'(\*\*/)+(?=\*\*)', '', section).strip('/').split('/')[:20]
    patterns = {'*': r'/\w+', '**': r'(/\w+)*'}
    return bool(re.fullmatch(''.join(patterns.get(word, re.escape(f'/{word}')) for word in words),
                             node))
