"""Flying a vehicle in Bullet's window, by a slider per rotor or by position."""

import contextlib
import math
import time

import numpy as np

from drone_sim.errors import DivergenceError
from drone_sim.physics.models.control.settings import OFF, POSITION
from drone_sim.physics.models.control.tuning import authority, require_hover
from drone_sim.simulation import Simulation
from drone_sim.simulation.bullet.window import Window
from drone_sim.simulation.engines.choice import ENGINES
from drone_sim.vehicle import Vehicle
from drone_sim.world import World

START = (0, 0, 1)
_FRAME_S = 1 / 60
_LONGEST_FRAME_S = 0.2  # Any more is let go, so that no jump follows a stall.


def fly_in_window(vehicle: Vehicle, world: World | None, engine: str) -> None:
    require_hover(vehicle)
    # It compiles, before there is a window to stall.
    Simulation(vehicle, controller='position', world=world)
    with contextlib.closing(Window(vehicle, world)) as window:
        flight = _Flight(window, engine, {name: Simulation(vehicle, engine=name, world=world)
                                          for name in ENGINES})
        print('Drag with Ctrl to turn the view, and scroll to zoom. Quit or Ctrl-C ends it.',
              flush=True)
        with contextlib.suppress(KeyboardInterrupt, window.closed_error):
            flight.fly()
    print(f'Ended with {flight}')


class _Flight:
    def __init__(self, window: Window, engine: str, simulations: dict[str, Simulation]) -> None:
        self._window, self._simulations = window, simulations
        self._engine, self._sim = engine, simulations[engine]
        vehicle, self._is_controlled = self._sim.vehicle, False
        self._wants_to_quit = window.button('Quit')
        self._buttons = [(window.button('Reset'), self._reset),
                         (window.button('Rotor sliders / position control'), self._switch_control),
                         (window.button('Engine: native / pybullet'), self._switch_engine)]
        self._target = {f'setpoint.{name}': window.slider(label, low, high, value)
                        for name, label, low, high, value in (
                            ('position.x', 'Target x, m', -5, 5, START[0]),
                            ('position.y', 'Target y, m', -5, 5, START[1]),
                            ('position.z', 'Target z, m', 0, 4, START[2]),
                            ('yaw', 'Target yaw, rad', -math.pi, math.pi, 0))}
        self._factor = window.slider('All rotors, %', 0, 200, 100)
        self._rpm = [window.slider(f'Rotor {index} ({rotor.spin}), rpm', 0, top, hover)
                     for index, (rotor, top, hover) in enumerate(zip(
                         vehicle.rotors, authority(vehicle).top_rpm, vehicle.hover_rpm,
                         strict=True))]
        self._reset()

    def fly(self) -> None:
        flown_until = time.monotonic()
        while not self._wants_to_quit():
            for was_clicked, action in self._buttons:
                if was_clicked():
                    action()
                    print(self, flush=True)
            time.sleep(max(flown_until + _FRAME_S - time.monotonic(), 0))
            flown_until = max(flown_until, time.monotonic() - _LONGEST_FRAME_S)
            steps = int((time.monotonic() - flown_until) / self._sim.dt)
            flown_until += steps * self._sim.dt
            self._step(steps)
            state = self._sim.state
            self._window.draw(state.position[0], state.orientation[0], state.rpm[0])

    @property
    def _mode(self) -> str:
        return f'{self._engine}, {"position control" if self._is_controlled else "rotor sliders"}'

    def __str__(self) -> str:
        x, y, z = self._sim.state.position[0].round(2) + 0.0
        return f'{self._mode}, at {x:.2f} {y:.2f} {z:.2f} m'

    def _step(self, steps: int) -> None:
        try:
            if self._is_controlled:
                self._sim.update({name: read() for name, read in self._target.items()})
                self._sim.step(steps=steps)
            else:
                self._sim.step(np.array([read() for read in self._rpm]) * self._factor() / 100,
                               steps)
        except DivergenceError as error:
            print(error, flush=True)
            self._reset()

    def _reset(self) -> None:
        self._sim.reset(START, rpm=self._sim.vehicle.hover_rpm)
        self._take_up_mode()

    def _take_up_mode(self) -> None:
        self._sim['control.mode'] = POSITION if self._is_controlled else OFF
        self._window.write(self._mode)

    def _switch_control(self) -> None:
        self._is_controlled = not self._is_controlled
        self._take_up_mode()

    def _switch_engine(self) -> None:
        state = self._sim.state
        self._engine = next(name for name in self._simulations if name != self._engine)
        self._sim = self._simulations[self._engine]
        self._sim.reset(state.position, state.orientation, state.velocity, state.angular_velocity,
                        state.rpm)
        self._take_up_mode()
