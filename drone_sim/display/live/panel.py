"""The live view's controls. What a browser asks for waits until the flight's thread takes it."""

import functools
import html
import queue
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import viser

from drone_sim.display.live.goal import goal_at, stop_before
from drone_sim.display.live.host import Host
from drone_sim.display.live.instruments import Instruments
from drone_sim.display.live.scene import Scene
from drone_sim.display.rig import has_failed, rotor_condition
from drone_sim.errors import InputError
from drone_sim.physics.models.control.tuning import authority
from drone_sim.quantity import XYZ
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle.geometry.drawing import radius_of

_STRONGEST_WIND = 20  # m/s
_GREEN, _AMBER, _RED = '#d3f9d8', '#fff3bf', '#ffe3e3'


def _banner(text: str, color: str) -> str:
    if not text:
        return ''
    return (f'<div role="status" style="margin: 0 0.6em 0.6em; padding: 0.5em; font-size: 0.85em; '
            f'white-space: pre-wrap; overflow-wrap: anywhere; background: {color}">'
            f'{html.escape(text)}</div>')


class Panel:
    """Users' names are escaped, or go into fields that show plain text."""

    def __init__(self, gui: viser.GuiApi, scene: Scene, host: Host) -> None:
        self._gui, self._scene, self._host = gui, scene, host
        self.requests: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self.chosen: VehicleHandle | None = None
        self._choices = 0  # of a vehicle, so far
        # mypy doesn't see that their values can be set.
        self._status: Any = gui.add_text('State', '', disabled=True)
        self._flown_by: Any = gui.add_text('Flown by', '', disabled=True)
        self.has_paused = self._is_over = False
        words = ['Pause', 'Play', 'Step']
        if host.reset:
            words.append('Reset')
        self._time = gui.add_button_group('Time', words)
        self._on(self._time, self._control_time)
        self._verdict, self._crash, self._weak_rotors, self._notice = (
            gui.add_html('') for _ in range(4))
        self._vehicle = gui.add_dropdown('Vehicle', [''])
        self._follow = gui.add_checkbox('Follow', True)
        self._height = gui.add_number(
            'Goal height, m', 1.0, min=0.0, step=0.1, visible=not host.commander,
            hint='A click sends the vehicle this high over the ground, or before a wall')
        if not host.commander:
            scene.api.on_click()(lambda event: self.requests.put(lambda: self._send_goal(event)))
        self._wind_folder = gui.add_folder('Wind, m/s', expand_by_default=False)
        with self._wind_folder:
            self._wind = {f'wind.{axis}': gui.add_slider(
                f'Wind {axis}', -_STRONGEST_WIND, _STRONGEST_WIND, 0.1, 0.0) for axis in XYZ}
        for name, slider in self._wind.items():
            self._on(slider, lambda value, name=name: host.set_wind({name: value}))
        self._vehicle_controls: list[viser.GuiFolderHandle | viser.GuiButtonHandle] = []
        self._instruments: Instruments | None = None

    def serve(self) -> None:
        while not self.requests.empty():
            self.notify('')
            try:
                self.requests.get()()
            except InputError as error:
                self.notify(str(error))

    def notify(self, text: str) -> None:
        """It shows until the next request."""
        self._notice.content = _banner(text, _AMBER)

    def restart(self) -> None:
        self._host.restart()
        for picture in self._scene.pictures.values():
            picture.start_over()

    def show_verdict(self, text: str, passed: bool) -> None:
        """The flight is over, so its controls go."""
        self._verdict.content = _banner(text, _GREEN if passed else _RED)
        self._is_over = True
        for control in (self._time, self._height, self._wind_folder, self._rotor_folder):
            control.visible = False

    def draw(self, handles: Sequence[VehicleHandle], is_full_frame: bool, after_gap: bool) -> None:
        by_name = {handle.name: handle for handle in handles}
        self._vehicle.visible = len(handles) > 1
        names = tuple(by_name) or ('',)
        if self._vehicle.options != names:
            self._vehicle.options = names
        handle = by_name.get(self._vehicle.value)
        if handle is not self.chosen:
            self._choose(handle)
        self._scene.draw(self._host.engine, handles, handle, self._follow.value, is_full_frame,
                         after_gap)
        if handle and self._instruments:
            self._instruments.draw(is_full_frame, after_gap)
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
        if word == 'Reset':
            self.restart()
            return
        self.has_paused = word != 'Play'
        self._host.pause(self.has_paused)
        if word == 'Step':
            self._host.step()

    def _send_goal(self, click: viser.SceneClickEvent) -> None:
        ray = click.ray_origin, click.ray_direction
        if not all(len(part) == 3 and all(abs(x) < 1e9 for x in part) for part in ray):
            raise InputError('That click points nowhere; reload the page.')
        origin, direction = np.array(ray, float)
        handle, length = self.chosen, np.linalg.norm(direction)
        if self._is_over or not (length and handle and handle in self._host.handles()):
            return
        surfaces = self._scene.surfaces(self._host.engine.path_time)
        clicked = surfaces.first_hit(origin - self._scene.root.position, direction / length)
        if clicked is None:  # the sky
            return
        height, radius = self._height.value, radius_of(handle.vehicle)
        if not 0 <= height < 1e9:
            raise InputError(f'The goal height is {height:g} m; give one of 0 or more.')
        goal = goal_at(surfaces, clicked, height, radius)
        stop = stop_before(surfaces, handle.state.position[0], goal, radius)
        if stop is not None:
            goal = stop
            self.notify('Something is in the way, so the goal is before it. To get past, click '
                        'beside it, or raise the goal height.')
        self._host.send_goal(handle, goal.tolist())
        self._scene.pictures[handle].show_goal(goal)

    def _choose(self, handle: VehicleHandle | None) -> None:
        while self._vehicle_controls:
            self._vehicle_controls.pop().remove()
        self._choices += 1
        self.chosen, self._instruments = handle, None
        if handle:
            self._rotor_folder = self._gui.add_folder('Rotors', expand_by_default=False)
            with self._rotor_folder:
                self._add_rotors(handle)
            # Under the sliders, so that they stay where they are when it appears.
            self._hand_back = self._gui.add_button('Hand back to the controller', color='orange',
                                                   visible=False)
            self._on(self._hand_back, lambda _: self._host.hand_back(handle))
            self._instruments = Instruments(self._gui, handle, self._on)
            self._vehicle_controls = [self._rotor_folder, self._hand_back,
                                      *self._instruments.folders]

    def _add_rotors(self, handle: VehicleHandle) -> None:
        def command(index: int, rpm: float) -> None:
            speeds = handle.latest('rotor.command_rpm')
            speeds[index] = float(rpm)
            self._host.command(handle, speeds)

        def fail(index: int, is_failed: bool) -> None:
            handle[f'rotor.{index}.efficiency'] = 1 - is_failed

        vehicle, tops = handle.vehicle, handle.vehicle.max_rpm
        if not (np.isfinite(tops).all() or vehicle.is_aeroplane):
            tops = authority(vehicle).top_rpm
        self._speeds, self._failed = [], []
        for index, top in enumerate(np.minimum(tops, 1e5).round().tolist()):
            lowest = -top if vehicle.rotors[index].reversible else 0
            self._speeds.append(self._gui.add_slider(f'Rotor {index}, rpm', lowest, top, 1, 0,
                                                     disabled=bool(self._host.commander)))
            self._on(self._speeds[index], functools.partial(command, index))
        for index in range(len(tops)):
            self._failed.append(self._gui.add_checkbox(f'Fail rotor {index}', False))
            self._on(self._failed[index], functools.partial(fail, index))

    def _show_values(self, handle: VehicleHandle) -> None:
        x, y, z = (round(part, 1) + 0.0 for part in handle.state.position[0].tolist())
        paused = ', paused' if self._host.is_paused else ''
        self._status.value = f'{handle.time:.2f} s{paused}, at {x} {y} {z} m'
        self._flown_by.value = self._host.flown_by(handle)
        self._hand_back.visible = self._host.is_taken_over(handle) and not self._is_over
        crashed_at, text = self._scene.pictures[handle].crash.crashed_at, ''
        if crashed_at is not None:
            text = f'It crashed at {crashed_at:.1f} s.'
            if self._host.reset:
                text += ' Reset starts again.'
        self._crash.content = _banner(text, _RED)
        efficiencies = handle.latest('rotor.efficiency')
        conditions = enumerate(map(rotor_condition, efficiencies))
        lines = [f'Rotor {index} {condition}' for index, condition in conditions if condition]
        self._weak_rotors.content = _banner('\n'.join(lines), _AMBER)
        if not self.requests.empty():  # A control that has just been moved would jump back.
            return
        widgets: list[Any] = [*self._wind.values(), *self._speeds, *self._failed]
        values = [*np.round(handle.latest('wind'), 1).tolist(),
                  *np.nan_to_num(handle.latest('rotor.command_rpm')).round().tolist(),
                  *map(has_failed, efficiencies)]
        for widget, value in zip(widgets, values, strict=True):
            if widget.value != value:
                widget.value = value
