"""Descriptions and Gazebo's worlds, as obstacles."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.vehicle.appearance.dressing import material_of
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.appearance.patterns import Pattern
from drone_sim.vehicle.geometry.mesh_file import check_triangles
from drone_sim.vehicle.geometry.shapes import (
    GREY,
    PLANE_FROM_SHEET,
    SHEET_M,
    SOLID_KINDS,
    MeshKey,
    Shape,
    combined_bitmask,
    shapes_in,
)
from drone_sim.vehicle.loader import load_scenery
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.vehicle.xml.remarks import Remarks, listing
from drone_sim.world.terrain import read_height_map
from drone_sim.world.world import USUAL_GROUND, Obstacle, World

_SLAB = (2000.0, 2000.0, 1.0)  # what stands for a plane that is not the ground
_WALL = 0.1  # the upward part of the normal of a plane on which nothing stands


@dataclass(frozen=True)
class Scenery:
    """A file's shapes, in its own frame."""

    name: str
    collisions: list[Shape]
    visuals: list[Shape]
    pose: Pose  # that of a lone SDF model
    moves: set[str]  # the links of SDF models that are not static, and a world's vehicles
    model_poses: dict[str, Pose]  # in a world
    properties: dict[str, float]  # that a world states


def read_scenery(source: str, mappings: Mapping[str, object], content: bytes | str | None = None,
                 may_run_xacro: bool = True, is_world: bool = False) -> Scenery:
    """Unless the file is the whole world, the properties that it states can't apply."""
    remarks = Remarks()
    robot = load_scenery(source, mappings, remarks, content, may_run_xacro)
    collisions, visuals = (shapes_in(robot, tag) for tag in ('collision', 'visual'))
    properties = {element.text('name'): element.number('value')
                  for element in robot.children('world_property')}
    if properties and not is_world:
        remarks.warnings.append('It is only an obstacle here, so what it states for the whole '
                                f'world is left out: {listing(properties)}.')
    terrains: dict[MeshKey, Shape] = {}
    if is_world:
        collisions = _on_disk(source, collisions, remarks)
    collisions = [_with_heights(source, shape, terrains) for shape in collisions]
    visuals = _drawable(source, visuals, terrains, remarks)
    for remark in dict.fromkeys([*remarks.warnings,
                                 *(note for note in remarks.notes if 'meshes' in note)]):
        warn(f'{source}: {remark}')
    moves = {link.text('name') for link in robot.children('*[@moves]')}
    model_poses = {model.text('name'): model.origin() for model in robot.children('model')}
    return Scenery(robot.xml.get('name', ''), collisions, visuals, robot.origin(), moves,
                   model_poses, properties)


def _on_disk(source: str, collisions: list[Shape], remarks: Remarks) -> list[Shape]:
    """A model that Gazebo would download is left out, as an include of it is.

    Any other file that is missing is a mistake, and is refused later.
    """
    addresses = dict.fromkeys(shape.mesh for shape in collisions)
    absent = [address for address in addresses
              if address.startswith(('model://', 'http://', 'https://'))
              and resolve_uri(address, Path(source)) is None]
    for address in absent:
        remarks.gather('The models of these collision shapes were not found, so nothing touches '
                       'them: {}. Put their folders on GZ_SIM_RESOURCE_PATH, or open the world '
                       'once in Gazebo.', address)
    return [shape for shape in collisions if shape.mesh not in absent]


def _drawable(source: str, visuals: list[Shape], terrains: dict[MeshKey, Shape],
              remarks: Remarks) -> list[Shape]:
    kept = []
    for shape in visuals:
        try:
            kept.append(_with_heights(source, shape, terrains))
        except InputError as error:
            remarks.warnings.append('A visual is left out: '
                                    + str(error).removeprefix(f'{source}: '))
    return kept


def _with_heights(source: str, shape: Shape, terrains: dict[MeshKey, Shape]) -> Shape:
    """A height map becomes terrain. `terrains` holds those that have been read."""
    if shape.kind != 'heightmap':
        return shape
    if shape.mesh_key not in terrains:
        if not (shape.mesh_path and shape.is_usable):
            raise InputError(f'{source}: link "{shape.link}": the height map {shape.mesh} was not '
                             'found; correct it.')
        is_sized = shape.size != (1, 1, 1)  # which is SDF's default
        terrains[shape.mesh_key] = read_height_map(shape.mesh_path,
                                                   shape.size if is_sized else None)
    terrain = terrains[shape.mesh_key]
    return replace(shape, kind='terrain', size=terrain.size, heights=terrain.heights, mesh='',
                   color=terrain.color)


def _height_if_level(shape: Shape) -> float | None:
    normal = shape.pose.rotation[:, 2]
    is_level = shape.kind == 'plane' and normal[2] > 1e6 * np.hypot(*normal[:2])
    return float(shape.pose.position[2]) if is_level else None


def _slab(plane: Shape) -> Shape:
    """A solid plane has no edges, whatever size it states."""
    below = Pose(position=np.array([0, 0, -_SLAB[2] / 2]))
    return replace(plane, kind='box', size=_SLAB, pose=plane.pose @ below)


def _sheet(plane: Shape) -> Shape:
    length, width = plane.size[:2]
    if plane.material and plane.material.texture:
        return replace(plane, kind='box', size=(width, length, SHEET_M),
                       pose=plane.pose @ PLANE_FROM_SHEET)
    return replace(plane, kind='box', size=(length, width, SHEET_M))


def _as_ground(plane: Shape) -> Material | None:
    """The ground's material, if that can look as this level plane does."""
    material = material_of(plane)
    if material == Material(GREY):  # It states none.
        return USUAL_GROUND
    # Even a stock grey stays, since markers with no white margin count on it.
    if material.texture is None or isinstance(material.texture, Pattern):
        return material
    if material.cutoff or plane.pose.rotation[0, 0] < 1 - 1e-9 or not min(plane.size[:2]) > 0:
        return None
    (width, height), (x, y, _) = material.size or plane.size[:2], plane.pose.position.tolist()
    return replace(material, size=(width, height), offset=(-x / width % 1, y / height % 1))


def _ground_visual(grounds: Sequence[Shape], visuals: Iterable[Shape]) -> Shape | None:
    """The largest of the planes that are drawn where these are solid, and by their links."""
    links = {plane.link for plane in grounds}
    drawn = [shape for shape in visuals if shape.link in links
             and _height_if_level(shape) == _height_if_level(grounds[0])]
    return max(drawn, key=lambda plane: plane.size[0] * plane.size[1], default=None)


def obstacle_of(source: str, name: str, collisions: Sequence[Shape], visuals: Sequence[Shape],
                ground_height: float | None = 0.0) -> Obstacle:
    """Its collision meshes are read, to be sure of them.

    A solid plane at that height is left out, and so is its visual unless that has a texture.
    """
    def is_ground(shape: Shape) -> bool:
        return ground_height is not None and _height_if_level(shape) == ground_height

    solid = tuple(_slab(shape) if shape.kind == 'plane' else shape
                  for shape in collisions if not is_ground(shape))
    for shape in {shape.mesh: shape for shape in solid if shape.kind not in SOLID_KINDS}.values():
        try:
            shape.triangles()
        except InputError as error:
            raise InputError(f'{source}: link "{shape.link}": {error}') from None
    ground_links = {shape.link for shape in collisions if is_ground(shape)}
    shown = [_sheet(shape) if shape.kind == 'plane' else shape for shape in visuals
             if shape.material or not (is_ground(shape) and shape.link in ground_links)]
    usable = [shape for shape in shown if shape.is_usable]
    if not usable:
        return Obstacle(name, solid, solid)
    if any(shape.kind == 'mesh' and not shape.is_usable for shape in shown):
        usable += solid
    return Obstacle(name, solid, tuple(usable))


def lowest_point(shape: Shape) -> float:
    up = shape.pose.rotation[2]
    below = -abs(up) @ shape.size / 2 if shape.kind in SOLID_KINDS else (
        shape.triangles() @ up).min()
    return float(shape.pose.position[2] + below)


def check_total_triangles(place: str, shapes: Iterable[Shape]) -> None:
    """A mesh counts once, however often it is placed."""
    meshes = {shape.mesh_key: shape for shape in shapes if shape.kind not in SOLID_KINDS}
    for total in itertools.accumulate(len(shape.triangles()) for shape in meshes.values()):
        check_triangles(place, total)


def world_of(source: str) -> World:
    """Each of a Gazebo world's models is an obstacle, and its level plane is the ground."""
    scenery = read_scenery(source, {}, is_world=True)
    by_model: dict[str, tuple[list[Shape], list[Shape]]] = {}
    moving = []
    for index, shapes in enumerate((scenery.collisions, scenery.visuals)):
        for shape in shapes:
            name = shape.link.partition('::')[0] if scenery.name == 'world' else scenery.name
            by_model.setdefault(name, ([], []))[index].append(shape.moved(scenery.pose))
            if shape.link in scenery.moves:
                moving.append(name)
    if moving:
        warn(f'{source}: these are not static, and stand still all the same: {listing(moving)}.')
    grounds = _highest_planes([shape for solid, _ in by_model.values() for shape in solid])
    ground_height = float(grounds[0].pose.position[2]) if grounds else 0.0
    drawn = _ground_visual(grounds, (shape for _, shown in by_model.values() for shape in shown))
    ground_material = _as_ground(drawn) if drawn else None
    obstacles = []
    for name, (collisions, visuals) in by_model.items():
        shown = [shape for shape in visuals if not (ground_material and shape is drawn)]
        obstacles.append(obstacle_of(source, name, collisions, shown, ground_height))
    solid = [shape for obstacle in obstacles for shape in obstacle.collisions]
    check_total_triangles(source, solid)
    placed = tuple(
        replace(obstacle, pose=scenery.pose @ scenery.model_poses.get(obstacle.name, Pose()))
        for obstacle in obstacles if obstacle.visuals)
    if not grounds:
        if not solid:
            warn(f'{source}: it has no <collision>, so there is nothing to touch but the ground.')
        return World(source, placed, _under_all(solid), scenery.properties)
    properties = dict(scenery.properties)
    # Of several planes at that height, the one that grips best holds a vehicle.
    friction = max(plane.friction for plane in grounds)
    if math.isfinite(friction):
        properties['ground.friction'] = friction
    return World(source, placed, ground_height, properties, combined_bitmask(grounds),
                 ground_material or USUAL_GROUND)


def without_ground_plane(world: World) -> World:
    """As it is to a vehicle that passes through that plane."""
    properties = {name: value for name, value in world.properties.items()
                  if name != 'ground.friction'}
    height = min(world.ground_height, _under_all(world.collisions))
    return replace(world, ground_height=height, properties=properties)


def _highest_planes(shapes: Sequence[Shape]) -> list[Shape]:
    """Of those that are level."""
    level = [shape for shape in shapes if _height_if_level(shape) is not None]
    highest = max((plane.pose.position[2] for plane in level), default=0.0)
    return [plane for plane in level if plane.pose.position[2] == highest]


def _under_all(solid: Iterable[Shape]) -> float:
    """A wall that stands for a plane reaches down without end, so it doesn't count."""
    def is_endless(shape: Shape) -> bool:
        return shape.size == _SLAB and shape.pose.rotation[2, 2] < _WALL

    return min([0.0, *(lowest_point(shape) for shape in solid if not is_endless(shape))])
