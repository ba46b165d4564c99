"""Descriptions and Gazebo's worlds, as obstacles."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.vehicle.loader import load_scenery
from drone_sim.vehicle.mesh_file import check_triangles
from drone_sim.vehicle.pose import Pose, rotation_along
from drone_sim.vehicle.remarks import Remarks, listing
from drone_sim.vehicle.shapes import SOLID_KINDS, Shape, shapes_in
from drone_sim.world.terrain import read_height_map
from drone_sim.world.world import Obstacle, World

_SLAB = (2000.0, 2000.0, 1.0)  # what stands for a plane that is not the ground


@dataclass(frozen=True)
class Scenery:
    """A file's shapes, in its own frame."""

    name: str
    collisions: list[Shape]
    visuals: list[Shape]
    pose: Pose  # that of a lone SDF model
    moves: dict[str, str]  # for links of SDF models that are not static
    model_poses: dict[str, Pose]  # in a world


def read_scenery(source: str, mappings: Mapping[str, object], content: bytes | str | None = None,
                 may_run_xacro: bool = True) -> Scenery:
    robot = load_scenery(source, mappings, remarks := Remarks(), content, may_run_xacro)
    collisions, visuals = (shapes_in(robot, tag) for tag in ('collision', 'visual'))
    for remark in dict.fromkeys([*remarks.warnings, *(
            note for note in remarks.notes if re.search('meshes|visuals|capsule', note))]):
        warn(f'{source}: {remark}')
    grids = {(shape.mesh, shape.size): shape for shape in collisions if shape.kind == 'heightmap'}
    terrains = {key: _terrain(source, shape) for key, shape in grids.items()}
    collisions, visuals = (
        [replace(terrains[shape.mesh, shape.size], pose=shape.pose, link=shape.link)
         if (shape.mesh, shape.size) in terrains else shape for shape in shapes]
        for shapes in (collisions, visuals))
    if drawn := [shape.link for shape in visuals if shape.kind == 'heightmap' or (
            shape.kind == 'plane' and _height_if_level(shape) is None
            and not any(each.link == shape.link for each in collisions))]:
        warn(f'{source}: these have a plane or a height map that is only drawn, and it is left '
             f'out: {listing(drawn)}.')
    return Scenery(robot.xml.get('name', ''), collisions, visuals, robot.origin(), {
        link.attrib['name']: link.attrib['moves'] for link in robot.xml.iterfind('link[@moves]')},
        {each.text('name'): each.origin() for each in robot.children('model')})


def _terrain(source: str, shape: Shape) -> Shape:
    if not (shape.mesh_path and shape.is_usable):
        raise InputError(f'{source}: link "{shape.link}": the height map {shape.mesh} was not '
                         'found; correct it.')
    return read_height_map(shape.mesh_path, shape.size)


def _height_if_level(shape: Shape) -> float | None:
    normal = shape.pose.rotation @ shape.size
    is_level = shape.kind == 'plane' and normal[2] > 1e6 * np.hypot(*normal[:2])
    return float(shape.pose.position[2]) if is_level else None


def _without_planes(shapes: Iterable[Shape], ground_height: float | None) -> list[Shape]:
    return [shape if shape.kind != 'plane' else replace(
        shape, kind='box', size=_SLAB, pose=shape.pose @ Pose(rotation_along(np.array(shape.size)))
        @ Pose(position=np.array([0, 0, -_SLAB[2] / 2])))
        for shape in shapes if ground_height is None or _height_if_level(shape) != ground_height]


def obstacle_of(source: str, name: str, collisions: Iterable[Shape], visuals: Sequence[Shape],
                ground_height: float | None = 0.0) -> Obstacle:
    """Its collision meshes are read, to be sure of them. A plane at that height is left out."""
    solid = tuple(_without_planes(collisions, ground_height))
    for shape in {shape.mesh: shape for shape in solid if shape.kind not in SOLID_KINDS}.values():
        try:
            shape.triangles()
        except InputError as error:
            raise InputError(f'{source}: link "{shape.link}": {error}') from None
    # A plane that is only drawn is a patch of some colour on the ground.
    shown = [shape for shape in visuals if shape.is_usable and shape.kind != 'heightmap']
    is_lacking = any(shape.kind == 'mesh' and not shape.is_usable for shape in visuals)
    return Obstacle(name, solid, (*shown, *solid * is_lacking) if shown else solid)


def lowest_point(shape: Shape) -> float:
    up = shape.pose.rotation[2]
    below = -abs(up) @ shape.size / 2 if shape.kind in SOLID_KINDS else (
        shape.triangles() @ up).min()
    return float(shape.pose.position[2] + below)


def check_total_triangles(place: str, shapes: Iterable[Shape]) -> None:
    """A mesh counts once, however often it is placed."""
    total = 0
    for shape in {each.mesh_key: each for each in shapes if each.kind not in SOLID_KINDS}.values():
        check_triangles(place, total := total + len(shape.triangles()))


def world_of(source: str) -> World:
    """Each of a Gazebo world's models is an obstacle, and its level plane is the ground."""
    scenery = read_scenery(source, {})
    by_model: dict[str, tuple[list[Shape], list[Shape]]] = {}
    moving: dict[str, list[str]] = {'freely': [], 'by rotors': [], '': []}
    for index, shapes in enumerate((scenery.collisions, scenery.visuals)):
        for shape in shapes:
            name = shape.link.partition('::')[0] if scenery.name == 'world' else scenery.name
            moving[how := scenery.moves.get(shape.link, '')].append(name)
            if how != 'by rotors':
                by_model.setdefault(name, ([], []))[index].append(shape.moved(scenery.pose))
    if moving['by rotors']:
        warn(f'{source}: these are vehicles, and are left out: {listing(moving["by rotors"])}. '
             'Load each as a vehicle.')
    if moving['freely']:
        warn(f'{source}: these are not static, and stand still all the same: '
             f'{listing(moving["freely"])}.')
    planes = [height for solid, _ in by_model.values() for shape in solid
              if (height := _height_if_level(shape)) is not None]
    obstacles = [obstacle_of(source, name, *shapes, max(planes, default=0.0))
                 for name, shapes in by_model.items()]
    solid = [shape for each in obstacles for shape in each.collisions]
    check_total_triangles(source, solid)
    if not (planes or solid):
        warn(f'{source}: it has no <collision>, so there is nothing to touch but the ground.')
    return World(source, tuple(
        replace(each, pose=scenery.pose @ scenery.model_poses.get(each.name, Pose()))
        for each in obstacles if each.visuals),
        max(planes) if planes else min([0.0, *map(lowest_point, solid)]))
