"""Reading YAML files, with errors that give the line and the remedy."""

import json
import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from drone_sim.errors import InputError, read_limited, suggest
from drone_sim.quantity import FINITE, Range

MAX_DOCUMENT_BYTES = 200_000


@dataclass(frozen=True)
class Entry:
    """A value as it was typed. The reader says what type it is, so `1e-3` and `no` are safe."""

    node: yaml.Node
    path: Path
    name: str
    has_lines: bool = True

    def error(self, problem: str) -> InputError:
        line = f'line {self.node.start_mark.line + 1}: ' if self.has_lines else ''
        return InputError(f'{self.path}: {line}{problem}')

    def mapping(
        self, known: Collection[str] | None = None, required: Collection[str] = (),
    ) -> dict[str, 'Entry']:
        if self.node.value == '' and not required:
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(f'{self.name} must be a mapping; write "name: value" lines.')
        entries: dict[str, Entry] = {}
        for key_node, value in self.node.value:
            key = replace(self, node=key_node, name='a name')
            name = key.text()
            if known is not None and name not in known:
                raise key.error(f'unknown name "{name}". {suggest(name, known)}')
            if name in entries:
                raise key.error(f'{name} is given twice; keep one.')
            entries[name] = replace(self, node=value, name=name)
        for name in required:
            if name not in entries:
                raise self.error(f'{name} is missing from {self.name}; add it.')
        return entries

    def items(self) -> list['Entry']:
        if self.node.value == '':
            return []
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error(f'{self.name} must be a list; write [a, b], or "- " before each.')
        return [replace(self, node=item, name=f'an item of {self.name}')
                for item in self.node.value]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(f'{self.name} must be one value, not a list or a mapping.')
        return str(self.node.value)

    def relative_path(self) -> Path:
        """Relative to the file that it is written in, or else to the working folder."""
        return (self.path.parent if self.has_lines else Path()) / os.path.expanduser(self.text())

    def choice(self, options: Collection[str]) -> str:
        if (text := self.text().lower()) not in options:
            raise self.error(f'{self.name} is "{self.text()[:80]}". {suggest(text, options)}')
        return text

    def flag(self) -> bool:
        return self.choice(['true', 'false', 'yes', 'no']) in ('true', 'yes')

    def number(self, valid: Range = FINITE) -> float:
        text = self.text()
        try:
            value = float(text)
        except ValueError:
            raise self.error(f'{self.name} is "{text[:80]}"; give a number, like 0.5.') from None
        if not valid.holds(value):
            raise self.error(f'{self.name} is {text[:80]}; it must be {valid}.')
        return value

    def numbers(self, sizes: Collection[int], valid: Range = FINITE) -> list[float]:
        items = [self] if isinstance(self.node, yaml.ScalarNode) else self.items()
        if len(items) not in sizes:
            raise self.error(f'{self.name} needs a list of {" or ".join(map(str, sizes))} '
                             f'numbers, and has {len(items)}; write it like [0.5, 1, 1].')
        return [item.number(valid) for item in items]


def read_document(path: Path) -> Entry:
    content = read_limited(path, MAX_DOCUMENT_BYTES, 'is it the right one?')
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
    return Entry(node, path, 'the file')


def entry_of(name: str, value: object) -> Entry:
    """A value from the command line or from Python. Text is read as YAML."""
    text = value if isinstance(value, str) else json.dumps(value, default=lambda other: (
        other.tolist() if hasattr(other, 'tolist') else str(other)))
    try:
        node = yaml.compose(text or '""', yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        node = None
    if node is None:
        raise InputError(f'{name} is "{text[:80]}", which is not valid; check its brackets.')
    return Entry(node, Path(f'the override of {name}'), name, has_lines=False)


def check_version(entries: dict[str, Entry], newest: int) -> None:
    if 'version' in entries and entries['version'].number() != newest:
        raise entries['version'].error(
            f'version is {entries["version"].text()}, and this release reads version {newest}; '
            'correct it, or update drone_sim.')
