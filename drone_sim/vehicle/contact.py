"""The points on which a vehicle can touch the ground, and the constants of that contact."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.remarks import Remarks, listing
from drone_sim.vehicle.rotor import Rotor
from drone_sim.vehicle.shapes import SOLID_KINDS, Shape, read_shapes
from drone_sim.vehicle.tree import Tree

MAX_CONTACT_POINTS = 48

_RIM_POINTS = 8
_DIRECTIONS = 2000


def contact_constants(mass: float, dt: float, stated: Mapping[str, Array]) -> dict[str, float]:
    """Complete the stated constants. On four points the defaults sag g·dt², and don't bounce."""
    stiffness = float(stated.get('contact.stiffness', mass / (2 * dt)**2))
    return {'stiffness': stiffness,
            'damping': float(stated.get('contact.damping', 8 * dt * stiffness)),
            'friction': float(stated.get('contact.friction', 0.8))}


def read_contact_points(tree: Tree, rotors: Sequence[Rotor], remarks: Remarks) -> Array:
    """Return (points, 4): x, y, z in the body frame, and a radius."""
    shapes = read_shapes(tree, 'collision', {})
    outlines = [_outline(shape) for shape in shapes if shape.kind in SOLID_KINDS]
    unused = [f'"{shape.link}" (<{shape.kind}>)' for shape in shapes
              if shape.kind not in SOLID_KINDS]
    if unused:
        remarks.warnings.append('Only boxes, cylinders and spheres touch the ground, so these '
                                f'collision shapes are left out: {listing(unused)}. Add feet.')
    return _outermost(np.concatenate(outlines) if outlines else _hubs_and_origin(rotors))


def _outline(shape: Shape) -> Array:
    if shape.kind == 'sphere':
        return np.array([[*shape.pose.position, shape.size[0] / 2]])
    angles = np.arange(_RIM_POINTS) * math.tau / _RIM_POINTS
    corners = list(itertools.product((-1, 1), repeat=3)) if shape.kind == 'box' else [
        (math.cos(angle), math.sin(angle), z) for z in (-1, 1) for angle in angles]
    return np.pad(shape.pose.apply(np.multiply(corners, shape.size) / 2), ((0, 0), (0, 1)))


def _hubs_and_origin(rotors: Sequence[Rotor]) -> Array:
    points = np.array([(0, 0, 0, 0), *((*rotor.position, 0) for rotor in rotors)], dtype=float)
    # A foot under each, or a vehicle with raised rotors would balance on its origin.
    feet = points.copy()
    feet[:, 2] = points[:, 2].min()
    return np.concatenate([feet, points])


def _outermost(points: Array) -> Array:
    """Keep the points that are lowest in some attitude; of too many, those lowest most often."""
    index = np.arange(_DIRECTIONS) + 0.5
    z, angle = 1 - 2 * index / _DIRECTIONS, index * math.pi * (3 - math.sqrt(5))
    ring = np.sqrt(1 - z * z)
    directions = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), z, np.ones_like(z)])
    # Leaning slightly finds the feet, which count most: the vehicle has to stand.
    leaning = directions[::20] * (1e-3, 1e-3, 0, 1) + (0, 0, -1, 0)
    sides = np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.ones(6)])
    votes = np.zeros(len(points))
    for group, weight in ((directions, 1), (leaning, _DIRECTIONS), (sides, _DIRECTIONS)):
        for some in np.array_split(group, 1 + len(points) // 500):
            np.add.at(votes, (some @ points.T).argmax(axis=1), weight)
    kept = np.argsort(-votes, kind='stable')[:min(MAX_CONTACT_POINTS, np.count_nonzero(votes))]
    return points[np.sort(kept)]
