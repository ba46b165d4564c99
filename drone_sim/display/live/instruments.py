"""Plots of one vehicle's properties, and its cameras' images."""

import collections
from collections.abc import Callable
from typing import Any

import numpy as np

from drone_sim.errors import InputError
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.properties import unit_of

_SAMPLES, _MOST_PLOTS, _WIDEST_PX = 600, 8, 320
_CHOOSE = 'Choose a property'


class Instruments:
    def __init__(self, gui: Any, handle: VehicleHandle,
                 on: Callable[[Any, Callable[..., None]], None]) -> None:
        self._gui, self._handle = gui, handle
        self._plots: dict[str, tuple[Any, collections.deque[tuple[float, float]]]] = {}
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

    def draw(self, in_full: bool) -> None:
        time = self._handle.time
        for name, (plot, samples) in list(self._plots.items()):
            if samples and time < samples[-1][0]:
                samples.clear()
            try:
                if not samples or time > samples[-1][0]:
                    samples.append((time, float(self._handle[name][0])))
            except InputError:  # Its sensor has been switched off.
                continue
            if in_full:
                plot.data = tuple(np.array(samples).T.copy())
        for camera, (kind, image) in self._images.items() if in_full else ():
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
            title = ', '.join(filter(None, [name, unit_of(self._handle.vehicle, name)]))
            with self.folders[0]:
                self._plots[name] = self._gui.add_uplot(
                    tuple(np.array([first]).T), ({'label': 'time, s'}, {
                        'label': name, 'stroke': '#2f7fe0', 'width': 2}), title=title,
                    scales={'x': {'time': False}}, legend={'show': False}, height=170,
                ), collections.deque([first], _SAMPLES)

    def _keep(self, count: int) -> None:
        while len(self._plots) > count:
            self._plots.pop(next(iter(self._plots)))[0].remove()
