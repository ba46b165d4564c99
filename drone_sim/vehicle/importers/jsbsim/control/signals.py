"""The control system's properties, as its components write and read them in turn."""

import collections
from collections.abc import Iterable

from drone_sim.vehicle.importers.jsbsim.translating.builtin import (
    command_of,
    is_read_only,
    view_of,
)
from drone_sim.vehicle.importers.jsbsim.translating.expressions import group
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Formulas, canonical
from drone_sim.vehicle.importers.jsbsim.translating.functions import Functions


def stored_path(path: str) -> str:
    """That of the property which a write really changes."""
    path = canonical(path)
    return (view_of(path) or (path,))[0]


class Signals:
    """The last write of a property gets its name, and each earlier one a name of its own."""

    def __init__(self, formulas: Formulas, writes: Iterable[str]) -> None:
        self.formulas, self.functions = formulas, Functions(formulas, self.read)
        self.writes = collections.Counter(
            path for path in map(stored_path, writes) if not is_read_only(path))
        self._left = self.writes.copy()
        self._latest: dict[str, str] = {}
        self.condition = ''  # while which the present channel runs, if not always
        self.step = 'dt'  # the time between its runs

    def read(self, path: str) -> str:
        path = canonical(path)
        if path in self._latest:
            return self._latest[path]
        if path == 'simulation/channel-dt':
            return group(self.step)
        if view := view_of(path):
            return f'{view[1]}({self.read(view[0])})'
        if path not in self.writes:
            return self.formulas.read(path)
        if command := command_of(path):
            return self.formulas.read(command) if command not in self.writes else (
                self.formulas.earlier(self.formulas.read(command)))
        return self.formulas.earlier(self.formulas.read(path))

    def write(self, path: str, text: str) -> None:
        stored = stored_path(path)
        if is_read_only(stored):
            return
        if stored != canonical(path):
            text = f'radians({text})'
        if self.condition:
            text = f'where({self.condition}, {text}, {self.read(stored)})'
        self._left[stored] -= 1
        name = self.formulas.new_name(f'{stored}-so-far') if self._left[stored] else (
            self.formulas.read(stored))
        self._latest[stored] = self.formulas.define(name, text)

    def remember(self, name: str, text: str, initial: str = '0') -> str:
        """A state, which changes only while the channel runs."""
        if self.condition:
            text = f'where({self.condition}, {text}, {name})'
        return self.formulas.state(name, text, initial)
