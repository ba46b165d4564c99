"""The live view's controls. What a browser asks for waits until the flight's thread takes it."""

import queue
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from drone_sim.control.tuning import authority
from drone_sim.display.live.host import Host
from drone_sim.display.live.instruments import Instruments
from drone_sim.display.live.scene import Scene
from drone_sim.display.rig import has_failed
from drone_sim.errors import InputError
from drone_sim.physics.models.report import POSITION
from drone_sim.quantity import XYZ
from drone_sim.simulation import VehicleHandle

_STRONGEST_WIND = 20  # m/s


class Panel:
    """Users' names only go into fields that show plain text."""

    def __init__(self, gui: Any, scene: Scene, host: Host) -> None:
        self._gui, self._scene, self._host = gui, scene, host
        self.requests: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self.chosen: VehicleHandle | None = None
        self._choices = 0  # of a vehicle, so far
        self._status = gui.add_text('State', '', disabled=True)
        self._notice = gui.add_text('Refused', '', multiline=True, disabled=True, visible=False)
        self.has_paused = False
        self._on(gui.add_button_group('Time', ['Pause', 'Play', 'Step', 'Reset'][
            :4 if host.reset else 3]), self._control_time)
        self._vehicle = gui.add_dropdown('Vehicle', [''])
        self.follow = gui.add_checkbox('Follow', True)
        self._height = gui.add_number(
            'Goal height, m', 1.0, min=0.0, step=0.1, visible=not host.commander,
            hint='Click on the ground, to send the vehicle this high over that point')
        if not host.commander:
            scene.api.on_click()(lambda event: self.requests.put(lambda: self._send_goal(event)))
        with gui.add_folder('Wind, m/s', expand_by_default=False):
            self._wind = {f'wind.{axis}': gui.add_slider(
                f'Wind {axis}', -_STRONGEST_WIND, _STRONGEST_WIND, 0.1, 0.0) for axis in XYZ}
        for name, slider in self._wind.items():
            self._on(slider, lambda value, name=name: host.set_wind({name: value}))
        self._own: list[Any] = []  # what belongs to the chosen vehicle
        self._instruments: Instruments | None = None

    def serve(self) -> None:
        while not self.requests.empty():
            self._notice.visible = False
            try:
                self.requests.get()()
            except InputError as error:
                self._notice.value, self._notice.visible = str(error), True

    def draw(self, handles: Sequence[VehicleHandle], is_full_frame: bool) -> None:
        by_name = {each.name: each for each in handles}
        if self._vehicle.options != (names := (*by_name,) or ('',)):
            self._vehicle.options = names
        self._vehicle.visible = len(handles) > 1
        if (handle := by_name.get(self._vehicle.value)) is not self.chosen:
            self._choose(handle)
        if handle and self._instruments:
            self._instruments.draw(is_full_frame)
            if is_full_frame:
                self._show_values(handle)

    def _on(self, widget: Any, act: Callable[..., None]) -> None:
        made_for = self._choices

        def act_unless_gone(value: Any) -> None:
            if made_for in (0, self._choices):  # A vehicle's own controls go with it.
                act(value)

        async def ask(event: Any) -> None:  # As a coroutine, it keeps the order of the requests.
            if event.client:  # or else it was our own change
                value = event.target.value
                self.requests.put(lambda: act_unless_gone(value))

        (getattr(widget, 'on_click', None) or widget.on_update)(ask)

    def _control_time(self, word: str) -> None:
        if word == 'Reset' and self._host.reset:
            self._host.reset()
            return
        self.has_paused = word != 'Play'
        self._host.pause(self.has_paused)
        if word == 'Step':
            self._host.step()

    def _send_goal(self, click: Any) -> None:
        ray = click.ray_origin, click.ray_direction
        if not all(len(part) == 3 and all(abs(each) < 1e9 for each in part) for part in ray):
            raise InputError('That click points nowhere; reload the page.')
        point = self._scene.ground_point(*np.array(ray))
        if self.chosen and point is not None:
            point[2] += self._height.value
            self._host.send_goal(self.chosen, point.tolist())
            self._scene.show_goal(point)

    def _choose(self, handle: VehicleHandle | None) -> None:
        while self._own:
            self._own.pop().remove()
        self._choices += 1
        self.chosen, self._instruments = handle, None
        if handle:
            with self._gui.add_folder('Rotors', expand_by_default=False) as rotors:
                self._add_rotors(handle)
            self._instruments = Instruments(self._gui, handle, self._on)
            self._own = [rotors, *self._instruments.folders]

    def _add_rotors(self, handle: VehicleHandle) -> None:
        gui, vehicle = self._gui, handle.vehicle
        tops = vehicle.max_rpm if np.isfinite(vehicle.max_rpm).all() or (
            vehicle.is_aeroplane) else authority(vehicle).top_rpm
        self._speeds = [gui.add_slider(
            f'Rotor {index}, rpm', -top * rotor.reversible, top, 1, 0,
            disabled=bool(self._host.commander)) for index, (rotor, top) in enumerate(zip(
                vehicle.rotors, np.minimum(tops, 1e5).round().tolist(), strict=True))]
        self._failed = [gui.add_checkbox(f'Fail rotor {index}', False)
                        for index in range(len(vehicle.rotors))]

        def command(index: int, rpm: float) -> None:
            speeds = handle.field('rotor.command_rpm')
            self._host.command(handle, [*speeds[:index], float(rpm), *speeds[index + 1:]])

        for index, (slider, box) in enumerate(zip(self._speeds, self._failed, strict=True)):
            self._on(slider, lambda rpm, index=index: command(index, rpm))
            self._on(box, lambda is_on, index=index: handle.update(
                {f'rotor.{index}.efficiency': 1 - is_on}))

    def _show_values(self, handle: VehicleHandle) -> None:
        x, y, z = (round(each, 1) + 0.0 for each in handle.report()[POSITION])
        self._status.value = (f'{handle.time:.2f} s{", paused" * self._host.is_paused}, '
                              f'at {x} {y} {z} m')
        if not self.requests.empty():  # A control that has just been moved would jump back.
            return
        failed = has_failed(np.array(handle.field('rotor.efficiency'))).tolist()
        for widget, value in zip(
                [*self._wind.values(), *self._speeds, *self._failed],
                [*np.round(handle.field('wind'), 1).tolist(),
                 *np.nan_to_num(handle.field('rotor.command_rpm')).round().tolist(), *failed],
                strict=True):
            if widget.value != value:
                widget.value = value
