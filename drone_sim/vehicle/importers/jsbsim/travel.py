"""How far the control system can move a property, as its components' own limits show it."""

import math
from collections.abc import Mapping

from drone_sim.vehicle.importers.jsbsim.formulas import canonical
from drone_sim.vehicle.importers.jsbsim.part import Part

Span = tuple[float, float]
_UNKNOWN = -math.inf, math.inf
_DEEPEST = 30  # components in a row
_FOLLOWERS = ('actuator', 'lag_filter', 'deadband')  # They stay within the span of their input.


class Travel:
    """A pilot's command is taken to stay between -1 and 1."""

    def __init__(self, writers: Mapping[str, Part]) -> None:
        self._writers = writers
        self._spans: dict[str, Span] = {}

    def of(self, path: str, depth: int = 0) -> Span:
        """In the unit in which it is written. An end that no limit fixes is infinite."""
        if path not in self._writers:
            return (-1, 1) if path.endswith('-cmd-norm') else _UNKNOWN
        if path not in self._spans and depth < _DEEPEST:
            self._spans[path] = _UNKNOWN  # for a loop
            component = self._writers[path]
            low, high = _ends(component.one('clipto'))
            first, last = (min(max(end, low), high) for end in self._unclipped(component, depth))
            self._spans[path] = first, last
        return self._spans.get(path, _UNKNOWN)

    def _unclipped(self, component: Part, depth: int) -> Span:
        tag = component.xml.tag
        if tag == 'kinematic':
            ends = [setting.value('position')
                    for setting in component.required('traverse').all('setting')]
            return min(ends, default=0), max(ends, default=0)
        if tag == 'aerosurface_scale':
            low, high = _ends(component.one('range'))
            reach = self._reach(component, depth)
            span = reach * low, reach * high
        elif tag in ('summer', 'pure_gain', *_FOLLOWERS):
            spans = [self._input(part, depth) for part in component.all('input')]
            span = sum(low for low, _ in spans), sum(high for _, high in spans)
        else:
            return _UNKNOWN
        gain, bias = _number(component.one('gain'), 1), _number(component.one('bias'), 0)
        ends = [gain * end + bias for end in span]
        return _UNKNOWN if any(map(math.isnan, ends)) else (min(ends), max(ends))

    def _reach(self, scale: Part, depth: int) -> float:
        """How many times its domain its input is known to reach, as when a trim adds to it."""
        domain = _ends(scale.one('domain')) if scale.one('domain') else (-1, 1)
        ends = self._input(scale.required('input'), depth)
        shares = [end / limit for end, limit in zip(ends, domain, strict=True) if limit]
        return max([1.0, *filter(math.isfinite, shares)])

    def _input(self, part: Part, depth: int) -> Span:
        path = canonical(part.content.removeprefix('-'))
        # A surface has two units, and its writer's may be the other one.
        if path.endswith(('-rad', '-deg')) and f'{path[:-3]}rad' in self._writers:
            low, high = self.in_rad(f'{path[:-3]}rad', depth + 1)
            if path.endswith('-deg'):
                low, high = math.degrees(low), math.degrees(high)
        else:
            low, high = self.of(path, depth + 1)
        return (-high, -low) if part.content.startswith('-') else (low, high)

    def in_rad(self, path: str, depth: int = 0) -> Span:
        """Of a property in rad, which the control system may write by its name in degrees."""
        low, high = self.of(path, depth)
        if component := self._writers.get(path):
            names = [part.content for part in component.all('output')]
            if f'{path[:-3]}deg' in map(canonical, [*names, component.attribute('name')]):
                return math.radians(low), math.radians(high)
        return low, high


def _ends(limits: Part | None) -> Span:
    if not limits:
        return _UNKNOWN
    low, high = (_number(limits.one(end), 0) for end in ('min', 'max'))
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high


def _number(part: Part | None, default: float) -> float:
    """NaN if it is a property."""
    try:
        return float(part.content) if part else default
    except ValueError:
        return math.nan
