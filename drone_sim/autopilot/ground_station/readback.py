"""Checking what a firmware holds. It passes over a parameter that it lacks, and says nothing."""

import collections
import math
from collections.abc import Mapping
from dataclasses import dataclass

from drone_sim.autopilot.options import Options
from drone_sim.autopilot.parameters import Renamed
from drone_sim.errors import FirmwareError, warn

_FEW = 5


@dataclass(frozen=True)
class SensorPath:
    """A parameter that our sensors' readings and faults need, to reach the estimator."""

    allowed: tuple[float, ...] = ()  # With none, it only has to exist.
    otherwise: str = ''  # what the firmware does at any other value


class Readback:
    def __init__(self, firmware: str, written: Mapping[str, str], options: Options,
                 renamed: Renamed, sensor_paths: Mapping[str, SensorPath]) -> None:
        """`written` has each parameter under all its names."""
        self._firmware, self._renamed, self._names_of = firmware, renamed, renamed.names_of
        self._given = {self._names_of(name): name
                       for name in (*options.parameters, *options.set_in_flight)}
        self._saved = {self._names_of(name): name for name in options.saved_parameters
                       if name in written}
        self.wanted = {name: float(text) for name, text in written.items()}
        self._sensor_paths = {name: path for first, path in sensor_paths.items()
                              for name in self._names_of(first)}
        self.follows_reboot = False  # It then keeps what it has learnt, or was told since.
        self.unanswered = collections.deque(dict.fromkeys([*written, *(
            other for name in options.set_in_flight for other in self._names_of(name))]))
        self._held: dict[str, tuple[float, bool]] = {}  # the value, and whether it is whole

    def note_held(self, name: str, value: float, is_whole: bool) -> None:
        """A ground station may change one at any time, so a bypass is looked for each time."""
        self._held[name] = value, is_whole
        for other in self._names_of(name):
            if other in self.unanswered:
                self.unanswered.remove(other)
        path = self._sensor_paths.get(name, SensorPath())
        if path.allowed and value not in path.allowed:
            raise FirmwareError(
                f'{self._firmware} has {name} at {value:g}, so it {path.otherwise}, and the '
                f"simulated sensors' errors and faults would not reach it; leave {name} at "
                f'{path.allowed[0]:g}.')

    def conclude(self) -> None:
        """Those that are still unanswered are taken not to exist."""
        lacking = list(dict.fromkeys(map(self._names_of, self.unanswered)))
        for names in lacking:
            if names in self._given:
                raise FirmwareError(f'{self._firmware} has no parameter {self._given[names]}; '
                                    'check its name in the list for this version of the firmware.')
        if needed := [names[0] for names in lacking if names[0] in self._sensor_paths]:
            raise FirmwareError(
                f'{self._firmware} has no parameter {", ".join(sorted(needed))}, without which '
                'the simulated sensors may not reach it; use a version that the manual lists.')
        unknown = [self._saved[names] for names in lacking if names in self._saved]
        if len(unknown) > max(len(self._saved) / 2, _FEW):
            raise FirmwareError(f'{self._firmware} lacks {len(unknown)} of the saved parameters, '
                                f'such as {unknown[0]}; are they for another firmware or vehicle?')
        if unknown:
            warn(f'This build of {self._firmware} lacks {len(unknown)} of the saved parameters, '
                 f'and skips them: {", ".join(sorted(unknown))}.')
        lacking = [names for names in lacking if names not in self._saved]
        if lacking:
            warn(f'This version of {self._firmware} has no parameter '
                 f'{", ".join(sorted(names[0] for names in lacking))}, so it flies without what '
                 'was written there; give its own names for them as parameters.')
        differing = [f'{name} at {self._held[name][0]:g}, in place of {wanted:g}'
                     for name, wanted in self.wanted.items()
                     if name in self._held and not self._holds(name, wanted)]
        if differing and not self.follows_reboot:
            warn(f'{self._firmware} holds {"; ".join(differing)}; check the type and range.')

    def as_held(self, name: str, value: float) -> tuple[str, float]:
        """The name that this version has for a parameter, and the value in that name's unit."""
        held = next((other for other in self._names_of(name) if other in self._held), name)
        return held, value * self._renamed.ratio(name, held)

    def is_whole(self, name: str) -> bool:
        return name in self._held and self._held[name][1]

    def value_of(self, name: str) -> float:
        """NaN until it has been read."""
        held, ratio = self.as_held(name, 1.0)
        return self._held[held][0] / ratio if held in self._held else math.nan

    def _holds(self, name: str, wanted: float) -> bool:
        """Only the user is told that a fraction was cut off. Ours need no more than the whole."""
        held, is_whole = self._held[name]
        rounding = 0.999 if is_whole and self._names_of(name) not in self._given else 1e-7
        return math.isclose(held, wanted, rel_tol=1e-5, abs_tol=rounding)
