"""How far the control system can move a property, as its components' own limits show it."""

import math
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from drone_sim.vehicle.importers.jsbsim.control.algebraic import is_zero_centered
from drone_sim.vehicle.importers.jsbsim.control.component import outputs_of
from drone_sim.vehicle.importers.jsbsim.control.signals import stored_path
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.tables import count_inputs, read_table
from drone_sim.vehicle.importers.jsbsim.translating.builtin import first_value, view_of
from drone_sim.vehicle.importers.jsbsim.translating.formulas import canonical

Span = tuple[float, float]
_UNKNOWN = -math.inf, math.inf
_DEEPEST = 30  # components in a row


class Travel:
    """A pilot's command is taken to stay between -1 and 1.

    With `trusts_domains`, a scale's input that nothing limits is taken to stay in its domain.
    """

    def __init__(self, writers: Mapping[str, Sequence[Part]], trusts_domains: bool) -> None:
        self._writers, self._trusts_domains = writers, trusts_domains
        self._spans: dict[str, Span] = {}
        self._outputs: dict[ElementTree.Element, dict[str, Span]] = {}  # of each component

    def of(self, path: str, depth: int = 0) -> Span:
        """An end that no limit fixes is infinite."""
        if view := view_of(path):
            low, high = self.of(view[0], depth)
            if view[1] == 'abs':
                return 0, max(-low, high)
            return math.degrees(low), math.degrees(high)
        if path not in self._writers:
            is_pilots = path.endswith('-cmd-norm') and first_value(path) is not None
            return (-1, 1) if is_pilots else _UNKNOWN
        if path not in self._spans and depth < _DEEPEST:
            self._spans[path] = _UNKNOWN  # for a loop
            ends: list[float] = []
            for component in self._writers[path]:
                if component.xml not in self._outputs:
                    self._outputs[component.xml] = {}
                    self._outputs[component.xml] = self._written(component, depth)
                ends += self._outputs[component.xml].get(path, _UNKNOWN)
            self._spans[path] = min(ends), max(ends)
        return self._spans.get(path, _UNKNOWN)

    def _written(self, component: Part, depth: int) -> dict[str, Span]:
        if component.xml.tag in ('distributor', 'linear_actuator', 'function'):
            return {}
        clip = component.one('clipto')
        low, high = _ends(clip)
        first, last = self._unclipped(component, depth)
        if clip and clip.attribute('type') == 'cyclic':
            first, last = _UNKNOWN
        if low <= high:  # Or else JSBSim doesn't clip.
            first, last = (min(max(end, low), high) for end in (first, last))
        spans = {}
        for path in map(canonical, outputs_of(component)):
            size = math.radians(1) if view_of(path) else 1
            spans[stored_path(path)] = size * first, size * last
        return spans

    def _unclipped(self, component: Part, depth: int) -> Span:
        tag = component.xml.tag
        if tag == 'kinematic':
            ends = [setting.value('position')
                    for setting in component.required('traverse').all('setting')]
        elif tag == 'aerosurface_scale':
            ends = self._scaled(component, depth)
        elif tag == 'summer':
            spans = [self._input(part, depth) for part in component.all('input')]
            ends = [sum(low for low, _ in spans), sum(high for _, high in spans)]
        elif tag in ('pure_gain', 'actuator', 'lag_filter', 'deadband'):
            ends = list(self._input(component.required('input'), depth))
        elif tag == 'scheduled_gain' and count_inputs(component.required('table')) <= 3:
            gains = read_table(component.required('table')).values
            ends = [float(gain) * end for gain in (gains.min(), gains.max())
                    for end in self._input(component.required('input'), depth)]
        else:
            return _UNKNOWN
        if tag in ('aerosurface_scale', 'pure_gain', 'scheduled_gain', 'deadband'):
            ends = [_number(component.one('gain'), 1) * end for end in ends]
        if tag in ('summer', 'actuator'):
            ends = [_number(component.one('bias'), 0) + end for end in ends]
        return _UNKNOWN if any(map(math.isnan, ends)) else (min(ends), max(ends))

    def _scaled(self, scale: Part, depth: int) -> list[float]:
        """Its range, and beyond where its input leaves the domain, as when a trim adds to it."""
        x_low, x_high = _ends(scale.one('domain')) if scale.one('domain') else (-1, 1)
        low, high = _ends(scale.one('range'))
        first, last = self._input(scale.required('input'), depth)
        if self._trusts_domains:
            first = first if math.isfinite(first) else x_low
            last = last if math.isfinite(last) else x_high
        if not is_zero_centered(scale):
            slope = (high - low) / (x_high - x_low) if x_high != x_low else 0
            return [low, high, *(low + slope * (end - x_low) for end in (first, last))]
        shares = [end / limit for end, limit in ((first, x_low), (last, x_high)) if limit]
        reach = max([1.0, *shares])
        return [reach * low, reach * high]

    def _input(self, part: Part, depth: int) -> Span:
        low, high = self.of(canonical(part.content.removeprefix('-')), depth + 1)
        return (-high, -low) if part.content.startswith('-') else (low, high)


def _ends(limits: Part | None) -> Span:
    if not (limits and limits.one('min') and limits.one('max')):
        return _UNKNOWN
    low, high = (_number(limits.one(end), 0) for end in ('min', 'max'))
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high


def _number(part: Part | None, default: float) -> float:
    """NaN if it is a property."""
    try:
        return float(part.content) if part else default
    except ValueError:
        return math.nan
