"""A line drawing of one vehicle and its target, from a camera that follows it."""

import itertools

import numpy as np
from numpy.typing import NDArray

from drone_sim.errors import import_extra
from drone_sim.quantity import Array
from drone_sim.rl.episodes import Episodes
from drone_sim.vehicle.geometry.drawing import SPIN_COLORS, radius_of, rim_of
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion, rotation_from_rpy

Frame = NDArray[np.uint8]

_WIDTH, _HEIGHT = 480, 360
_OVERSAMPLING = 2
_VIEW = rotation_from_rpy(np.array([0, 0.45, 0.6]))  # It looks along its x.
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_EDGES = [(a, b) for a, b in itertools.combinations(range(8), 2) if a ^ b in (1, 2, 4)]


def draw(episodes: Episodes, index: int) -> Frame:
    flight, vehicle = episodes.flight, episodes.simulation.vehicle
    image = import_extra('PIL.Image', 'rl').new(
        'RGB', (_WIDTH * _OVERSAMPLING, _HEIGHT * _OVERSAMPLING), '#f3f5f8')
    pen = import_extra('PIL.ImageDraw', 'rl').Draw(image)
    position, target = flight.position[index], flight.target[index]
    if not np.isfinite(position).all():
        return np.array(image.reduce(_OVERSAMPLING))
    # Far enough back to show the target, unless the vehicle would become a dot.
    size = radius_of(vehicle)
    back = float(np.clip(3.5 * flight.distance[index], 6 * size, 25 * size))
    camera = Pose(_VIEW, position - back * _VIEW[:, 0]).inverse

    def line(points: Array, color: str, width: int) -> None:
        for a, b in itertools.pairwise(camera.apply(points)):
            near, far = (a, b) if a[0] < b[0] else (b, a)
            if far[0] > size:
                near = near + (far - near) * max(size - near[0], 0) / (far[0] - near[0] or 1)
                pen.line([(image.width / 2 - 1.3 * image.height * y / x,
                           image.height / 2 - 1.3 * image.height * z / x)
                          for x, y, z in (near, far)], color, width)

    floor = np.array([*position[:2].round(), flight['ground.height'][index]])
    for offset in range(-12, 13):
        line(floor + np.array([(offset, -12, 0), (offset, 12, 0)]), '#cfd5dd', 2)
        line(floor + np.array([(-12, offset, 0), (12, offset, 0)]), '#cfd5dd', 2)
    worlds = episodes.simulation.batch.engine.surroundings.worlds
    for obstacle in worlds[int(flight['world.layout'][index])].obstacles if worlds else ():
        moved = obstacle.displacement_at(flight.time[index])
        for shape in obstacle.visuals:
            for edge in _EDGES if shape.kind in SOLID_KINDS else ():
                line((moved @ shape.pose).apply(_CORNERS[list(edge)] * shape.size), '#8a5a44', 3)
    line(np.array([position, (*position[:2], floor[2])]), '#9aa5b2', 2)
    line(np.array([position, target]), '#8fd0a8', 3)
    for arm in np.eye(3) * 0.025 * back:
        line(np.array([target - arm, target + arm]), '#1a8a4a', 5)
    body = Pose(rotation_from_quaternion(flight.orientation[index]), position)
    line(body.apply(np.array([(0, 0, 0), (0.8 * size, 0, 0)])), '#c2271a', 6)
    for rotor in vehicle.rotors:
        line(body.apply(np.array([(0, 0, 0), rotor.position])), '#1d232b', 5)
        line(body.apply(rim_of(rotor, rotor.diameter / 2 or 0.35 * size, 25)),
             SPIN_COLORS[rotor.spin], 4)
    pen.text((16, 12), f'{flight.time[index]:.2f} s, {flight.distance[index]:.2f} m from the '
             'target', '#1d232b', font_size=28)
    return np.array(image.reduce(_OVERSAMPLING))
