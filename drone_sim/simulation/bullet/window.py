"""Bullet's window, as a picture with controls. It integrates nothing."""

import ctypes
import ctypes.util
import itertools
import sys
from collections.abc import Callable, Sequence

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array
from drone_sim.simulation.bullet.client import Client, import_pybullet, silenced
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.drawing import frame_of, radius_of
from drone_sim.vehicle.geometry.shapes import Shape, shapes_of
from drone_sim.vehicle.pose import Pose, rotation_about, rotation_from_quaternion
from drone_sim.world import World

_OPTIONS = ('--width=1280 --height=800 --background_color_red=0.84 --background_color_green=0.87 '
            '--background_color_blue=0.91')
_HALF_FLOOR_M = 10
_DRAWN_TURN_PER_RPM = 2e-4  # in rad a frame; at their true speed, the blades would only flicker
_INK = (0.1, 0.12, 0.16)


def _require_screen() -> None:
    """Without one, Bullet would end the process."""
    if sys.platform == 'linux':
        library = ctypes.util.find_library('X11')
        if not library or not ctypes.CDLL(library).XOpenDisplay(None):
            raise InputError('There is no screen to open a window on. Set DISPLAY, or use ssh -X; '
                             'drone-sim view without --window needs none.')


def _stand_ins(vehicle: Vehicle, size: float) -> list[Shape]:
    """For a description with no picture: a disc at each rotor, around a small body."""
    shapes = [Shape('box', (0.6 * size, 0.4 * size, 0.1 * size))]
    for rotor in vehicle.rotors:
        across = rotor.diameter or 0.7 * size
        shapes.append(Shape('cylinder', (across, across, 0.02 * size), frame_of(rotor)))
    return shapes


class Window:
    """Open it before any other connection: Bullet only reports the camera of its first."""

    def __init__(self, vehicle: Vehicle, world: World | None) -> None:
        import_pybullet()
        _require_screen()
        with silenced(1):
            self._client = Client(_OPTIONS)
            self._build(vehicle, world)

    def _build(self, vehicle: Vehicle, world: World | None) -> None:
        api, self._call = self._client.api, self._client.call
        self.closed_error: type[Exception] = api.error
        for option in (api.COV_ENABLE_RGB_BUFFER_PREVIEW, api.COV_ENABLE_DEPTH_BUFFER_PREVIEW,
                       api.COV_ENABLE_SEGMENTATION_MARK_PREVIEW, api.COV_ENABLE_MOUSE_PICKING,
                       api.COV_ENABLE_RENDERING):
            self._call('configureDebugVisualizer', option, False)
        self._size = radius_of(vehicle)
        self._add(_floor())
        self._add(world.visuals if world else [])
        shapes = [shape for shape in shapes_of(vehicle, 'visual') if shape.is_usable]
        shapes = shapes or _stand_ins(vehicle, self._size)
        spinning = {rotor.link: index for index, rotor in enumerate(vehicle.rotors) if rotor.joint}
        self._frame = self._add([shape for shape in shapes if shape.link not in spinning]
                                or [Shape('sphere', (0.1 * self._size,) * 3)])
        self._blades = {index: self._add([shape for shape in shapes if shape.link == link])
                        for link, index in spinning.items()}
        self._rotors, self._angles = vehicle.rotors, np.zeros(len(vehicle.rotors))
        self._caption, self._followed = -1, np.full(3, np.nan)
        self._call('configureDebugVisualizer', api.COV_ENABLE_RENDERING, True)

    def close(self) -> None:
        with silenced(1):
            self._client.close()

    def slider(self, label: str, low: float, high: float, value: float) -> Callable[[], float]:
        # With some drivers, Bullet clips the first letter.
        handle = self._call('addUserDebugParameter', f' {label}', low, high, value)
        return lambda: float(self._call('readUserDebugParameter', handle))

    def button(self, label: str) -> Callable[[], bool]:
        """Return a test of whether it was clicked since the last test."""
        clicks, seen = self.slider(label, 1, 0, 0), 0.0

        def was_clicked() -> bool:
            nonlocal seen
            before, seen = seen, clicks()
            return seen != before

        return was_clicked

    def draw(self, position: Array, orientation: Array, rpm: Array) -> None:
        """The camera follows, at the angle and distance that the user has chosen."""
        pose = Pose(rotation_from_quaternion(orientation), position)
        self._move(self._frame, pose)
        self._angles += _DRAWN_TURN_PER_RPM * np.minimum(rpm, 5000)
        for index, bodies in self._blades.items():
            rotor = self._rotors[index]
            spun = rotation_about(rotor.axis, rotor.spin_sign * self._angles[index])
            self._move(bodies, pose @ Pose(spun, rotor.position - spun @ rotor.position))
        if not np.allclose(position, self._followed, 0, 0.01 * self._size):
            *_, yaw, pitch, distance, _ = self._call('getDebugVisualizerCamera')
            if np.isnan(self._followed[0]):
                distance, yaw, pitch = 5 * self._size, -60, -20
            self._call('resetDebugVisualizerCamera', distance, yaw, pitch, position)
            self._followed = position

    def write(self, caption: str) -> None:
        """Over the vehicle."""
        self._caption = self._call(
            'addUserDebugText', f' {caption}', (0, 0, 0.8 * self._size), _INK, 1.2,
            parentObjectUniqueId=self._frame[0], replaceItemUniqueId=self._caption)

    def _add(self, shapes: Sequence[Shape]) -> list[int]:
        """Bullet paints a body in one colour, so there is one for each."""
        return [self._client.load('visual', list(same), is_fixed=True) for _, same in
                itertools.groupby(sorted(shapes, key=lambda shape: shape.color),
                                  lambda shape: shape.color)]

    def _move(self, bodies: Sequence[int], pose: Pose) -> None:
        quaternion = pose.quaternion
        for body in bodies:
            self._call('resetBasePositionAndOrientation', body, pose.position, quaternion)


def _floor() -> list[Shape]:
    """A chessboard of 1 m squares."""
    return [Shape('box', (1, 1, 0.01), Pose(position=np.array([x + 0.5, y + 0.5, -0.005])),
                  (0.78, 0.8, 0.83, 1.0) if (x + y) % 2 else (0.92, 0.93, 0.95, 1.0))
            for x, y in itertools.product(range(-_HALF_FLOOR_M, _HALF_FLOOR_M), repeat=2)]
