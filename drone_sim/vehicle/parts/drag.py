"""Body drag, estimated from the collision shapes."""

import math
from collections.abc import Sequence

import numpy as np

from drone_sim.quantity import STANDARD_DENSITY, Array, frozen
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.parts.rotor import Rotor

# Of blunt bodies, below the Reynolds number at which their drag collapses.
_DRAG_COEFFICIENTS = {'box': 1.1, 'cylinder': 1.1, 'sphere': 0.5, 'mesh': 1.1}
# Shapes leave out motors, wires and antennas, and parts disturb each other's flow. A racing
# quad's logs show more than this still.
_CLUTTER = 1.5


def parasitic_drag(shapes: Sequence[Shape], rotors: Sequence[Rotor]) -> Array:
    """½·ρ·C_D·area for each body axis. No shape shields another, and propellers don't count."""
    turning = {rotor.link for rotor in rotors if rotor.joint}
    return frozen(0.5 * STANDARD_DENSITY * _CLUTTER * sum(
        (_DRAG_COEFFICIENTS[shape.kind] * _frontal_areas(shape) for shape in shapes
         if shape.link not in turning), np.zeros(3)))


def _frontal_areas(shape: Shape) -> Array:
    rotation, (x, y, z) = shape.pose.rotation, shape.size
    if shape.kind == 'box':
        return np.asarray(abs(rotation) @ (y * z, x * z, x * y))
    if shape.kind == 'mesh':
        a, b, c = shape.triangles().swapaxes(0, 1)
        # Half of the surface faces forward.
        return np.asarray(abs(np.cross(b - a, c - a) @ rotation.T).sum(axis=0) / 4)
    disc = math.pi * x * x / 4
    if shape.kind == 'sphere':
        return np.full(3, disc)
    return np.asarray(disc * abs(rotation[:, 2]) + x * z * np.hypot(*rotation[:, :2].T))
