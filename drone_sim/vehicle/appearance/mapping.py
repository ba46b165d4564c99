"""How a texture lies on a shape that has no coordinates of its own. Lanes work here too."""

import math

from drone_sim.kernel.lanes import Real, Vector, where

Pair = tuple[Real, Real]
Place = tuple[Pair, Pair]  # right of a face's middle and below it; and that face's size, in m


def on_box(point: Vector, normal: Vector, size: Vector) -> Place:
    """On the face that is most nearly square to the normal, as on a box of Gazebo's.

    Seen from outside, each side is upright. On top, up is +x, and on the bottom -x.
    """
    (x, y, z), (nx, ny, nz) = point, normal
    is_level = (abs(nz) >= abs(nx)) & (abs(nz) >= abs(ny))
    is_along_y = is_level | (abs(nx) >= abs(ny))
    right = where(is_along_y, where(is_level | (nx < 0.0), -y, y), where(ny < 0.0, x, -x))
    down = where(is_level, where(nz < 0.0, x, -x), -z)
    return (right, down), (where(is_along_y, size[1], size[0]), where(is_level, size[0], size[2]))


def on_cylinder(azimuth: Real, z: Real, size: Vector) -> Place:
    """On its side, with the middle towards +x. Its ends are like a box's."""
    return (0.5 * size[0] * azimuth, -z), (math.pi * size[0], size[2])


def on_sphere(azimuth: Real, elevation: Real, size: Vector) -> Place:
    """As a map of the world, with the middle towards +x."""
    radius = 0.5 * size[0]
    return (radius * azimuth, -radius * elevation), (math.tau * radius, math.pi * radius)


def coordinates_at(place: Place, size: Pair, offset: Pair) -> tuple[Pair, Pair]:
    """Return u and v, and how much each changes in a metre. A size of 0 stands for the face's."""
    (right, down), face = place
    across = 1.0 / where(size[0] > 0.0, size[0], face[0])
    along = 1.0 / where(size[1] > 0.0, size[1], face[1])
    return (right * across + (0.5 + offset[0]), down * along + (0.5 + offset[1])), (across, along)
