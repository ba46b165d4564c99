"""Plots of one vehicle's properties, and its cameras' images."""

import collections
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import viser
from numpy.typing import NDArray

from drone_sim.display.live.chart import chart
from drone_sim.errors import InputError
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.properties import unit_of
from drone_sim.vehicle.parts.optics import Optic

_SAMPLES, _MOST_PLOTS, _WIDEST_PX = 600, 8, 320
_CHOOSE = 'Choose a property'


class _Plot:
    def __init__(self, gui: viser.GuiApi, handle: VehicleHandle, name: str) -> None:
        self._handle, self._name = handle, name
        self._samples = collections.deque([(handle.time, float(handle[name][0]))], _SAMPLES)
        unit = unit_of(handle.vehicle, name)
        self._title = f'{name}, {unit}' if unit else name
        self._chart = gui.add_html('')
        self.button = gui.add_button(f'Remove {name}', color='gray')

    def sample(self, after_gap: bool) -> None:
        time, latest = self._handle.time, self._samples[-1][0]
        try:
            value = float(self._handle[self._name][0])
        except InputError:  # Its sensor has been switched off.
            value = math.nan
        if time < latest:  # after a reset
            self._samples.clear()
        elif time == latest:  # It may have been written during a pause.
            self._samples.pop()
        elif after_gap:
            self._samples.append((latest, math.nan))
        self._samples.append((time, value))

    def draw(self) -> None:
        self._chart.content = chart(self._title, *np.array(self._samples).T)

    def remove(self) -> None:
        self._chart.remove()
        self.button.remove()


class Instruments:
    def __init__(self, gui: viser.GuiApi, handle: VehicleHandle,
                 on: Callable[[Any, Callable[..., None]], None]) -> None:
        self._gui, self._handle, self._on = gui, handle, on
        self._plots: dict[str, _Plot] = {}
        self.folders = [gui.add_folder('Plots')]
        with self.folders[0]:
            self._menu = gui.add_dropdown('Add a plot', [_CHOOSE, *handle.properties])
            on(self._menu, self._add_plot)
        self._add_plot('position.z')
        self._images = {}
        for optic in handle.vehicle.optics:
            if optic.kind == 'camera':
                self.folders.append(gui.add_folder(optic.prefix))
                with self.folders[-1]:
                    self._images[optic] = (gui.add_dropdown('Image', ['color', 'grey', 'depth']),
                                           gui.add_image(np.zeros((1, 1, 3), np.uint8)))

    def draw(self, is_full_frame: bool, after_gap: bool) -> None:
        for plot in self._plots.values():
            plot.sample(after_gap)
            if is_full_frame:
                plot.draw()
        for camera, (kind, image) in self._images.items():
            word = kind.value
            if is_full_frame and word in kind.options:  # A browser may send any text.
                image.image = self._pixels(camera, word)

    def _pixels(self, camera: Optic, kind: str) -> NDArray[np.uint8]:
        pixels = self._handle.image(camera.name, kind)[0]
        if kind == 'depth':  # Near is bright, and a pixel with no ray is black.
            pixels = np.nan_to_num(255 / (1 + 0.2 * np.maximum(pixels, 0))).astype(np.uint8)
        if pixels.ndim == 2:
            pixels = np.dstack([pixels] * 3)
        stride, zoom = camera.columns // _WIDEST_PX + 1, max(_WIDEST_PX // camera.columns, 1)
        return np.asarray(pixels[::stride, ::stride].repeat(zoom, axis=0).repeat(zoom, axis=1))

    def _add_plot(self, name: str) -> None:
        self._menu.value = _CHOOSE  # type: ignore[misc]
        if name == _CHOOSE or name in self._plots:
            return
        with self.folders[0]:
            self._plots[name] = _Plot(self._gui, self._handle, name)
        self._on(self._plots[name].button, lambda _: self._remove_plot(name))
        if len(self._plots) > _MOST_PLOTS:
            self._remove_plot(next(iter(self._plots)))

    def _remove_plot(self, name: str) -> None:
        if name in self._plots:  # or else its button was clicked twice
            self._plots.pop(name).remove()
