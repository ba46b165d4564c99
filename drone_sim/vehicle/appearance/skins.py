"""Where materials lie on a shape's triangles.

Coordinates on a texture run from 0 to 1: u to the right, and v down from its top.
"""

from dataclasses import dataclass

from drone_sim.quantity import Array, Indices
from drone_sim.vehicle.appearance.materials import Material


@dataclass(frozen=True, eq=False)
class Skin:
    """Its arrays have a row for each triangle, and then one for each corner."""

    materials: tuple[Material, ...]
    material_of: Indices
    coordinates: Array | None = None  # u and v
    normals: Array | None = None  # in the shape's frame. Without them, each triangle is flat.
    colors: Array | None = None  # red, green and blue from 0 to 1, which multiply the material's
