"""One property over time, as SVG, with the value at the cursor.

viser's own chart rounds every number to three decimals, and can't leave a gap in a line.
"""

import html
import math

import numpy as np

from drone_sim.quantity import Array

_WIDTH, _HEIGHT, _TOP, _RIGHT, _BOTTOM = 360, 160, 44, 335, 140
_DIGIT_WIDTH = 6.5
_MOST_READINGS = 100  # samples that the cursor can pick
_FINEST = 1e-7  # of a value. A smaller change is drawn as none.
_SMALLEST, _LARGEST = 1e-15, 1e100  # Anything smaller is an error of rounding.
_STYLE = """<style>
.chart { display: block; font-size: 11px; fill: #495057 }
.chart .title { font-size: 13px; font-weight: 500; fill: #000 }
.chart .grid { stroke: #e3e6e9 }
.chart .line { fill: none; stroke: #2f7fe0; stroke-width: 2; stroke-linecap: round }
.chart .reading { opacity: 0 }
.chart .reading rect { fill: transparent }
.chart .reading.picked { opacity: 1 }
.chart:has(.picked) .latest { opacity: 0 }
</style>"""


class _Axis:
    """From values to pixels, with ticks at round values."""

    def __init__(self, low: float, high: float, start_px: float, end_px: float) -> None:
        self._limits, self._pixels = (low, high), (start_px, end_px)
        least_step = (high - low) / 5
        decade = 10.0 ** math.floor(math.log10(least_step))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least_step)
        self.ticks = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        # Enough to tell a hundredth of a step.
        self.digits = 3 + max(math.ceil(math.log10(max(-low, high) / step)), 0)

    def pixels(self, values: Array | list[float]) -> list[float]:
        return np.interp(values, self._limits, self._pixels).round(1).tolist()


def _value_limits(values: Array) -> tuple[float, float]:
    size = float(abs(values).max(initial=0))
    if size < _SMALLEST:
        return -1, 1
    low, high = float(values.min()), float(values.max())
    margin = 0.1 * (high - low if high - low > _FINEST * size else size)
    return low - margin, high + margin


def _grid(x_axis: _Axis, y_axis: _Axis, left: float) -> str:
    parts = []
    for tick, x in zip(x_axis.ticks, x_axis.pixels(x_axis.ticks), strict=True):
        parts.append(f'<path class="grid" d="M{x} {_TOP}V{_BOTTOM}"/><text class="time" x="{x}" '
                     f'y="{_BOTTOM + 14}" text-anchor="middle">{tick:.12g} s</text>')
    for tick, y in zip(y_axis.ticks, y_axis.pixels(y_axis.ticks), strict=True):
        parts.append(f'<path class="grid" d="M{left} {y}H{_RIGHT}"/><text class="value" '
                     f'x="{left - 5}" y="{y}" dy="4" text-anchor="end">{tick:.12g}</text>')
    return ''.join(parts)


def _line(xs: list[float], ys: list[float], follows_gap: list[bool]) -> str:
    """Each stretch begins with a dot, so that a lone sample shows."""
    path = ''.join(f'M{x} {y}h0' if is_first else f'L{x} {y}'
                   for x, y, is_first in zip(xs, ys, follows_gap, strict=True))
    return f'<path class="line" d="{path}"/>'


def _readings(xs: list[float], ys: list[float], texts: list[str], left: float) -> str:
    """live.js picks the one under the cursor. Without one, the latest value shows."""
    edges = [left, *np.convolve(xs, (0.5, 0.5))[1:-1].tolist(), _RIGHT]
    parts = [f'<g class="reading"><rect x="{start:.1f}" y="{_TOP}" width="{end - start:.1f}" '
             f'height="{_BOTTOM - _TOP}"/><circle cx="{x}" cy="{y}" r="3.5"/>'
             f'<text x="10" y="33">{text}</text></g>'
             for x, y, text, start, end in zip(xs, ys, texts, edges[:-1], edges[1:], strict=True)]
    return f'{"".join(parts)}<text class="latest" x="10" y="33">{texts[-1]}</text>'


def chart(title: str, times: Array, values: Array) -> str:
    """The times ascend. A value of NaN leaves a gap."""
    is_known = abs(values) < _LARGEST
    follows_gap = np.append(True, ~is_known[:-1])[is_known].tolist()
    first, last = times[0], times[-1] if times[-1] > times[0] else times[0] + 1
    times, values = times[is_known], values[is_known]
    y_axis = _Axis(*_value_limits(values), _BOTTOM, _TOP)
    left = 15 + _DIGIT_WIDTH * max(len(f'{tick:.12g}') for tick in y_axis.ticks)
    x_axis = _Axis(first, last, left, _RIGHT)
    drawing = _grid(x_axis, y_axis, left)
    if len(times):
        drawing += _line(x_axis.pixels(times), y_axis.pixels(values), follows_gap)
        picked = np.linspace(len(times) - 1, 0, min(len(times), _MOST_READINGS))[::-1].round()
        times, values = times[picked.astype(int)], values[picked.astype(int)]
        texts = [f'{value:.{max(y_axis.digits, 6)}g} at {time:.10g} s'
                 for time, value in zip(times.tolist(), values.tolist(), strict=True)]
        drawing += _readings(x_axis.pixels(times), y_axis.pixels(values), texts, left)
    return (f'{_STYLE}<svg class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}">'
            f'<text class="title" x="10" y="16">{html.escape(title)}</text>{drawing}</svg>')
