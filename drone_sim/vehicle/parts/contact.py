"""The points on which a vehicle can touch the ground, and the constants of that contact."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.kernel.lanes import Real
from drone_sim.quantity import Array
from drone_sim.vehicle.geometry.mesh_file import import_mesh_libraries
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape, read_shapes, shapes_of
from drone_sim.vehicle.parts.rotor import Rotor
from drone_sim.vehicle.parts.wheel import Wheel
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.remarks import Remarks

MAX_CONTACT_POINTS = 48

_RIM_POINTS = 8
_DIRECTIONS = 2000
_LEAST_THICKNESS_M = 0.004  # since every edge is rounded by 1 mm


def usual_stiffness(mass: Real, dt: float) -> Real:
    return mass / (4 * dt * dt)


def usual_damping(stiffness: Real, dt: float) -> Real:
    return 8 * dt * stiffness


def contact_constants(mass: float, dt: float, stated: Mapping[str, Array]) -> dict[str, float]:
    """Complete the stated constants. On four points the defaults sag g·dt², and don't bounce."""
    stiffness = float(stated.get('contact.stiffness', usual_stiffness(mass, dt)))
    return {'stiffness': stiffness,
            'damping': float(stated.get('contact.damping', usual_damping(stiffness, dt))),
            'friction': float(stated.get('contact.friction', 0.8))}


def read_contact_points(tree: Tree, rotors: Sequence[Rotor], wheels: Sequence[Wheel],
                        remarks: Remarks) -> Array:
    """Return (points, 4): x, y, z in the body frame, and a radius."""
    shapes = read_shapes(tree, 'collision', {})
    for shape in shapes:
        # Without its library, the same file would give a vehicle of another shape.
        if shape.mesh_path and shape.is_usable:
            try:
                import_mesh_libraries(shape.mesh_path)
            except InputError as error:
                raise tree.links[shape.link].error(f'its collision mesh needs an extra: {error}'
                                                   ) from None
    shapes = _with_tyres_raised(readable(shapes, remarks.warnings), wheels)
    if shapes:
        return _outermost(np.concatenate([_outline(shape) for shape in shapes]))
    points = _hubs_and_origin(rotors)
    if wheels:  # It stands on those, wherever its origin is.
        tops = [wheel.position[2] + wheel.radius + wheel.travel for wheel in wheels]
        points[:, 2] = np.maximum(points[:, 2], min(tops))
    return _outermost(points)


def _with_tyres_raised(shapes: Sequence[Shape], wheels: Sequence[Wheel]) -> list[Shape]:
    """A shape around a hub is its tyre. At the end of its travel, it is the spring's stop."""
    raised = []
    for shape in shapes:
        for wheel in wheels:
            offset = np.linalg.norm(shape.pose.position - wheel.position)
            if shape.link == wheel.link and offset < wheel.radius:
                shape = shape.moved(Pose(position=wheel.travel * wheel.upward))
                break
        raised.append(shape)
    return raised


def readable(shapes: Sequence[Shape], warnings: list[str]) -> list[Shape]:
    kept = []
    for shape in shapes:
        try:
            if shape.kind not in SOLID_KINDS:
                shape.triangles()
            kept.append(shape)
        except InputError as error:
            warnings.append(f'A shape of link "{shape.link}" is left out: {error}')
    return kept


def seen_shapes(owner: str, visuals: Sequence[Shape], collisions: Sequence[Shape]) -> list[Shape]:
    """What cameras and lidars see. A mesh that was not found has been remarked on in loading."""
    warnings: list[str] = []
    shapes = readable([shape for shape in visuals if shape.is_usable], warnings)
    for warning in warnings:
        warn(f'Cameras and lidars see the collision shapes of {owner} too. {warning}')
    return shapes if 0 < len(shapes) == len(visuals) else [*shapes, *collisions]


def collision_shapes(vehicle: Vehicle) -> list[Shape]:
    """Without any, it is the box around the hubs and the origin."""
    points = vehicle.contact_points[:, :3]
    size = np.maximum(np.ptp(points, axis=0), _LEAST_THICKNESS_M)
    shapes = readable(shapes_of(vehicle, 'collision'), [])
    return _with_tyres_raised(shapes, vehicle.wheels) or [
        Shape('box', tuple(size), Pose(position=points.min(axis=0) + size / 2))]


def hull_corners(mesh: Shape) -> Array:
    """The outermost corners of its convex hull, in its own frame."""
    points = np.unique(mesh.triangles().reshape(-1, 3), axis=0)
    return _outermost(np.pad(points, ((0, 0), (0, 1))))[:, :3]


def lowest_shapes(shapes: Sequence[Shape]) -> list[Shape]:
    """Those on which a vehicle stands when it is level."""
    bottoms = [(points[:, 2] - points[:, 3]).min() for points in map(_outline, shapes)]
    highest = min(bottoms, default=0.0) + _LEAST_THICKNESS_M
    return [shape for shape, bottom in zip(shapes, bottoms, strict=True) if bottom <= highest]


def _outline(shape: Shape) -> Array:
    if shape.kind not in SOLID_KINDS:
        return np.pad(shape.pose.apply(hull_corners(shape)), ((0, 0), (0, 1)))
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
