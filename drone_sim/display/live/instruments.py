"""Plots of one vehicle's properties, and its cameras' images."""

import collections
import contextlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.properties import unit_of

_SAMPLES, _MOST_PLOTS, _WIDEST_PX = 600, 8, 320
_CHOOSE = 'Choose a property'
_FINEST = 1e-9  # Smaller changes are drawn as none.


def _with_distinct_ticks(values: Array) -> tuple[Array, str]:
    """Return what to plot, and the formula that gives the value from that y, if one is needed.

    A tick's label has three decimals at most, and little room. So a value that hardly changes is
    drawn with an offset and a scale.
    """
    finite = values[np.isfinite(values)]
    size = float(abs(finite).max(initial=0))
    span = float(np.ptp(finite)) if size else 0.0
    if span < _FINEST:
        values, span = np.where(np.isfinite(values), size and finite[0], values), size
    if not span or span >= max(0.01, 1e-3 * size):
        return values, ''
    if span < _FINEST:
        return 0 * values, ''
    exponent = 3 * math.floor(math.log10(span) / 3)
    offset = round(float(finite.mean()), -exponent - 3) + 0.0
    return (values - offset) / 10.0**exponent, (
        f'{offset:.12g} + y' if offset else 'y') + f' × 1e{exponent}' * bool(exponent)


class _Plot:
    def __init__(self, gui: Any, name: str, unit: str, first: tuple[float, float]) -> None:
        self._samples = collections.deque([first], _SAMPLES)
        self._chart = gui.add_uplot(
            tuple(np.array([first]).T),
            ({'label': 'time, s'}, {'label': name, 'stroke': '#2f7fe0', 'width': 2}),
            title=f'{name}, {unit}' if unit else name, scales={'x': {'time': False}},
            legend={'show': False}, height=170)
        # Not in the title: changing that makes the chart anew, and its time axis then sticks.
        self._formula = gui.add_text('The value is', '', disabled=True, visible=False)

    def add(self, time: float, value: float) -> None:
        if time < self._samples[-1][0]:  # after a reset
            self._samples.clear()
        if not self._samples or time > self._samples[-1][0]:
            self._samples.append((time, value))

    def draw(self) -> None:
        times, values = np.array(self._samples).T.copy()
        values, formula = _with_distinct_ticks(values)
        self._chart.data = times, values
        self._formula.value, self._formula.visible = formula, bool(formula)

    def remove(self) -> None:
        self._chart.remove()
        self._formula.remove()


class Instruments:
    def __init__(self, gui: Any, handle: VehicleHandle,
                 on: Callable[[Any, Callable[..., None]], None]) -> None:
        self._gui, self._handle = gui, handle
        self._plots: dict[str, _Plot] = {}
        self.folders = [gui.add_folder('Plots')]
        with self.folders[0]:
            self._menu = gui.add_dropdown('Add a plot', [_CHOOSE, *handle.properties])
            on(self._menu, self._add_plot)
            on(gui.add_button('Clear the plots'), lambda _: self._keep(0))
        self._add_plot('position.z')
        self._images = {}
        for camera in (each for each in handle.vehicle.optics if each.kind == 'camera'):
            self.folders.append(gui.add_folder(camera.prefix))
            with self.folders[-1]:
                self._images[camera] = (gui.add_dropdown('Image', ['color', 'depth']),
                                        gui.add_image(np.zeros((1, 1, 3), np.uint8)))

    def draw(self, is_full_frame: bool) -> None:
        time = self._handle.time
        for name, plot in self._plots.items():
            with contextlib.suppress(InputError):  # Its sensor has been switched off.
                plot.add(time, float(self._handle[name][0]))
            if is_full_frame:
                plot.draw()
        for camera, (kind, image) in self._images.items() if is_full_frame else ():
            word, stride = kind.value, camera.columns // _WIDEST_PX + 1
            if word not in kind.options:  # A browser may send any text.
                continue
            pixels = self._handle.batch.imaging.cast(camera, [word], self._handle.chosen)[word][0]
            if word == 'depth':  # Near is bright.
                pixels = np.dstack([255 / (1 + 0.2 * np.maximum(pixels, 0))] * 3).astype(np.uint8)
            zoom = max(_WIDEST_PX // camera.columns, 1)
            image.image = pixels[::stride, ::stride].repeat(zoom, axis=0).repeat(zoom, axis=1)

    def _add_plot(self, name: str) -> None:
        self._menu.value = _CHOOSE
        if name != _CHOOSE and name not in self._plots:
            first = self._handle.time, float(self._handle[name][0])
            self._keep(_MOST_PLOTS - 1)
            with self.folders[0]:
                self._plots[name] = _Plot(self._gui, name, unit_of(self._handle.vehicle, name),
                                          first)

    def _keep(self, count: int) -> None:
        while len(self._plots) > count:
            self._plots.pop(next(iter(self._plots))).remove()
