"""Reading YAML files, with errors that give the line and the remedy."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from drone_sim.errors import InputError, read_limited, suggest
from drone_sim.quantity import FINITE, Range

MAX_DOCUMENT_BYTES = 200_000
MAX_VALUES = 110_000  # with aliases written out; more than a file without them can hold
FLAG_WORDS = {'true': True, 'false': False, 'yes': True, 'no': False, 'on': True, 'off': False}

_MERGE, _NULL = 'tag:yaml.org,2002:merge', 'tag:yaml.org,2002:null'
_DEEPEST = 100


@dataclass(frozen=True)
class Entry:
    """A value as it was typed. The reader says what type it is, so `1e-3` and `no` are safe."""

    node: yaml.Node
    path: Path
    name: str
    has_lines: bool = True

    @property
    def place(self) -> str:
        line = f': line {self.node.start_mark.line + 1}' if self.has_lines else ''
        return f'{self.path}{line}'

    def error(self, problem: str) -> InputError:
        return InputError(f'{self.place}: {problem}')

    @contextlib.contextmanager
    def locating_errors(self) -> Iterator[None]:
        """An InputError from the block gets this entry's file and line before its message."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None

    def mapping(
        self, known: Collection[str] | None = None, required: Collection[str] = (),
    ) -> dict[str, 'Entry']:
        if self.is_empty and not required:
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(f'{self.name} must be a mapping; write "name: value" lines.')
        entries: dict[str, Entry] = {}
        merged: dict[str, Entry] = {}
        for key_node, value in self.node.value:
            if key_node.tag == _MERGE:
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = replace(self, node=source, name='<<').mapping(known) | merged
                continue
            key = replace(self, node=key_node, name='a name')
            name = key.text()
            if known is not None and name not in known:
                raise key.error(f'unknown name "{name}". {suggest(name, known)}')
            if name in entries:
                raise key.error(f'{name} is given twice; keep one.')
            entries[name] = replace(self, node=value, name=name)
        entries = merged | entries
        for name in required:
            if name not in entries:
                raise self.error(f'{name} is missing from {self.name}; add it.')
        return entries

    def items(self) -> list['Entry']:
        if self.is_empty:
            return []
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error(f'{self.name} must be a list; write [a, b], or "- " before each.')
        return [replace(self, node=item, name=f'an item of {self.name}')
                for item in self.node.value]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(f'{self.name} must be one value, not a list or a mapping.')
        # JSON writes a rare character, such as an emoji, as two escapes.
        return str(self.node.value).encode('utf-16', 'surrogatepass').decode('utf-16', 'replace')

    @property
    def is_empty(self) -> bool:
        return self.node.value == '' or self.node.tag == _NULL

    def relative_path(self) -> Path:
        """Relative to the file that it is written in, or else to the working folder."""
        return (self.path.parent if self.has_lines else Path()) / os.path.expanduser(self.text())

    def choice(self, options: Collection[str]) -> str:
        if (text := self.text().lower()) not in options:
            raise self.error(f'{self.name} is "{self.text()[:80]}". {suggest(text, options)}')
        return text

    def flag(self) -> bool:
        return FLAG_WORDS[self.choice(list(FLAG_WORDS))]

    def number(self, valid: Range = FINITE) -> float:
        text = self.text()
        try:
            value = float(text)
        except ValueError:
            raise self.error(f'{self.name} is "{text[:80]}"; give a number, like 0.5.') from None
        if not valid.holds_number(value):
            raise self.error(f'{self.name} is {text[:80]}; it must be {valid}.')
        if abs(value) < 1e-100 and not valid.holds_number(0):
            raise self.error(f'{self.name} is {text[:80]}, which is as good as 0; it must be '
                             f'{valid}.')
        return value

    def numbers(self, sizes: Collection[int], valid: Range = FINITE) -> list[float]:
        items = [self] if isinstance(self.node, yaml.ScalarNode) else self.items()
        if len(items) not in sizes:
            raise self.error(f'{self.name} needs a list of {" or ".join(map(str, sizes))} '
                             f'numbers, and has {len(items)}; write it like [0.5, 1, 1].')
        return [item.number(valid) for item in items]


def read_document(path: Path, max_bytes: int = MAX_DOCUMENT_BYTES) -> Entry:
    content = read_limited(path, max_bytes, 'is it the right one?')
    # OpenCV begins its files with a line that is not YAML.
    content = re.sub(rb'(?m)^%YAML:[^\r\n]*', b'', content, count=1)
    try:
        node = yaml.compose(content, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f'line {error.problem_mark.line + 1}: ' if error.problem_mark else ''
        raise InputError(f'{path}: {line}this is not valid YAML: {error.problem}. Check the '
                         'brackets and quotes, and indent with spaces, not tabs.') from None
    except yaml.YAMLError:
        raise InputError(f'{path}: this is not text that can be read; save it as UTF-8.') from None
    except RecursionError:
        raise InputError(f'{path}: lists nest too deeply; check the brackets.') from None
    if node is None:
        raise InputError(f'{path}: the file is empty; see the examples in config/.')
    return _checked(Entry(node, path, 'the file'))


def text_of(value: object) -> str:
    """As it would be typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value, default=lambda other: (
        other.tolist() if hasattr(other, 'tolist') else str(other)))


def entry_of(name: str, value: object) -> Entry:
    """A value from the command line or from Python. Text is read as YAML."""
    text = text_of(value)
    try:
        node = yaml.compose(text or '""', yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        node = None
    if node is None:
        raise InputError(f'{name} is "{text[:80]}", which is not valid; check its brackets.')
    return _checked(Entry(node, Path(f'the override of {name}'), name, has_lines=False))


def _checked(top: Entry) -> Entry:
    """Aliases can make a small file stand for a huge one, or for an endless one."""
    waiting, characters = [(top.node, 0)], 0
    for node, depth in waiting:
        if isinstance(node, yaml.ScalarNode):
            characters += len(node.value)
        else:
            children = node.value if isinstance(node, yaml.SequenceNode) else (
                itertools.chain.from_iterable(node.value))
            waiting += [(child, depth + 1) for child in children]
        if len(waiting) > MAX_VALUES or depth > _DEEPEST or characters > 100 * MAX_VALUES:
            raise replace(top, node=node).error(
                f'written out, its aliases pass the limit of {MAX_VALUES} values, or of '
                f'{_DEEPEST} levels; repeat less.')
    return top


def check_version(entries: dict[str, Entry], newest: int) -> None:
    if 'version' in entries and entries['version'].number() != newest:
        raise entries['version'].error(
            f'version is {entries["version"].text()}, and this release reads version {newest}; '
            'correct it, or update drone_sim.')
