"""Finding what installed packages offer through entry points. Our own come the same way."""

import functools
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeGuard, TypeVar

from drone_sim.errors import InputError, suggest, warn

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_Plugin = TypeVar('_Plugin')


def _place_of(error: BaseException) -> str:
    """The innermost statement of a module that was being imported, for the plug-in's author."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)
              if frame.name == '<module>']
    return f', at {frames[-1].filename}, line {frames[-1].lineno}' if frames else ''


class Plugins(Generic[_Plugin]):
    """One group of entry points. Nothing is searched or imported until it is asked for."""

    def __init__(
        self, group: str, noun: str, expected: str,
        accepts: Callable[[object], TypeGuard[_Plugin]], has_built_ins: bool = True,
    ) -> None:
        """For messages, `noun` is such as "autopilot", and `expected` says what it `accepts`."""
        self._group, self._noun, self._expected = group, noun, expected
        self._accepts, self._has_built_ins = accepts, has_built_ins

    @functools.cached_property
    def _entry_points(self) -> list['EntryPoint']:
        from importlib.metadata import entry_points  # It would slow every start.

        found = list(entry_points(group=self._group))
        if self._has_built_ins and not any(
                point.module.startswith('drone_sim.') for point in found):
            raise InputError(f'drone_sim is installed without its entry points for {self._group}; '
                             'install it again with pip, or build it again with colcon.')
        return found

    @property
    def names(self) -> list[str]:
        return sorted({point.name for point in self._entry_points})

    def load(self, name: str) -> _Plugin:
        points = [point for point in self._entry_points if point.name == name]
        if not points:
            raise InputError(
                f'There is no {self._noun} "{name:.80}". {suggest(name, self.names)}')
        packages = ' and '.join(sorted(point.dist.name for point in points if point.dist))
        subject = f'The {self._noun} "{name}", from {packages},'
        if len(points) > 1:
            raise InputError(f'{subject} is offered more than once; uninstall all but one.')
        try:
            plugin = points[0].load()
        except InputError as error:  # It has its own remedy, such as an extra to install.
            raise InputError(f'{subject} does not load{_place_of(error)}. {error}') from error
        except (Exception, SystemExit) as error:
            raise InputError(
                f'{subject} does not load ({type(error).__name__}: {error}){_place_of(error)}; '
                'correct or update that package, or uninstall it.') from error
        if not self._accepts(plugin):
            raise InputError(f'{subject} names {points[0].value}, which is not {self._expected}; '
                             'update that package, or uninstall it.')
        return plugin

    @functools.cached_property
    def usable(self) -> dict[str, _Plugin]:
        """All that load, in the order of their names. Each of the others gets one warning."""
        plugins = {}
        for name in self.names:
            try:
                plugins[name] = self.load(name)
            except InputError as error:
                warn(str(error))
        return plugins
