"""The world file, and the same entries from Python."""

import inspect
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from drone_sim.angles import warn_of_degrees
from drone_sim.errors import InputError, warn
from drone_sim.files.document import Entry, check_version, entry_of, read_document
from drone_sim.quantity import Array, Range
from drone_sim.share import in_config
from drone_sim.vehicle.appearance.images import header_of
from drone_sim.vehicle.appearance.materials import MAX_TEXELS, Material, Texture
from drone_sim.vehicle.geometry.shapes import SHEET_M, SOLID_KINDS, Shape
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.world import finishes, scenery, terrain
from drone_sim.world.generators import GENERATORS
from drone_sim.world.looks import LOOK_KEYS, Look, read_ground
from drone_sim.world.marker_sheets import read_marker
from drone_sim.world.path import PLACE, read_path
from drone_sim.world.world import (
    FIRST_LABEL,
    LAST_LABEL,
    MAX_SHAPES,
    NO_LABEL,
    TOO_MANY_SHAPES,
    USUAL_GROUND,
    Obstacle,
    World,
)

MAX_OBSTACLES = 2000
_DESCRIPTION_SUFFIXES = ('.sdf', '.world', '.urdf', '.xacro')

_KINDS = (*SOLID_KINDS, 'urdf', 'mesh', 'terrain', 'picture', *GENERATORS)
KEYS = ('name', *_KINDS, 'xacro_args', 'position', 'attitude', *LOOK_KEYS, 'marker', 'label',
        'path', 'repeat')
_MARKED_KINDS = ('box', 'cylinder', 'picture', 'marker')
_LENGTH = Range(0, 1e4, includes_low=False)
_EXTENT = Range(0, 1e5, includes_low=False)
_CONCRETE = (0.72, 0.68, 0.6, 1.0)

WorldSource = World | str | os.PathLike[str]
Loaded = dict[str, Obstacle]  # descriptions, so that each is read once


def load_world(source: WorldSource) -> World:
    """Read a file of ours or of Gazebo's, or a shipped world by name."""
    if isinstance(source, World):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f'world is {source!r:.80}; give the path of a world file.')
    path = in_config(os.fspath(source), 'worlds')
    if path.suffix.lower() in _DESCRIPTION_SUFFIXES:
        return scenery.world_of(str(path))
    top = read_document(path).mapping(['version', 'ground', 'obstacles'], required=['obstacles'])
    check_version(top, 1)
    entries = top['obstacles'].items()
    if len(entries) > MAX_OBSTACLES:
        raise top['obstacles'].error(f'there are more obstacles than the limit of '
                                     f'{MAX_OBSTACLES}; join them into a mesh.')
    return _world(str(path), [(entry, None) for entry in entries], top.get('ground'))


def make_world(obstacles: Iterable[Mapping[str, Any]],
               ground: Mapping[str, Any] | None = None) -> World:
    """Both have the keys of the world file. Terrain's heights may be an array."""
    if not isinstance(obstacles, Iterable) or isinstance(obstacles, str | Mapping):
        raise InputError(f'obstacles is {obstacles!r:.80}; give a list, as in '
                         "[{'box': [1, 1, 2]}].")
    entries = []
    for number, given in enumerate(obstacles, 1):
        grid = given.get('terrain') if isinstance(given, Mapping) else None
        heights = grid.get('heights') if isinstance(grid, Mapping) else None
        if is_array := isinstance(heights, np.ndarray):  # Through YAML, it would take minutes.
            given = {**given, 'terrain': {**given['terrain'], 'heights': []}}
        entry = replace(entry_of(f'obstacle {number}', given), path=Path(_place_of(given, number)))
        entries.append((entry, heights if is_array else None))
    if ground is None:
        return _world('the world', entries, None)
    return _world('the world', entries, replace(entry_of('ground', ground), path=Path('ground')))


def _place_of(given: object, number: int) -> str:
    name = given.get('name') if isinstance(given, Mapping) else None
    return f'obstacle "{name!s:.80}"' if name else f'obstacle {number}'


def _world(source: str, entries: list[tuple[Entry, Array | None]], ground: Entry | None) -> World:
    obstacles, names, loaded, shape_count = list[Obstacle](), set[str](), Loaded(), 0
    ground_material, texels = USUAL_GROUND, dict[Texture, int]()
    for number, (entry, heights) in enumerate(entries, 1):
        new = read_obstacles(entry, f'obstacle {number}', loaded, heights)
        if any(obstacle.name in names for obstacle in new):
            new = [replace(obstacle, name=f'{obstacle.name} ({number})') for obstacle in new]
        names |= {obstacle.name for obstacle in new}
        obstacles += new
        shape_count += sum(len(obstacle.collisions + obstacle.visuals) for obstacle in new)
        if shape_count > MAX_SHAPES:
            raise entry.error(TOO_MANY_SHAPES)
        _count_texels(entry, [shape.material for obstacle in new for shape in obstacle.visuals],
                      texels)
        if 'rooms' in entry.mapping():
            ground_material = finishes.FLOOR
    if ground:
        ground_material = read_ground(ground, ground_material)
        _count_texels(ground, [ground_material], texels)
    world = World(source, tuple(obstacles), ground_material=ground_material)
    scenery.check_total_triangles(source, world.collisions)
    valleys = [scenery.lowest_point(shape) for shape in world.collisions
               if shape.kind == 'terrain']
    return replace(world, ground_height=min([0.0, *valleys]))


def _count_texels(entry: Entry, materials: list[Material | None],
                  texels: dict[Texture, int]) -> None:
    """`texels` has the count of each texture so far."""
    for material in materials:
        if material and material.texture and material.texture not in texels:
            header = header_of(material.texture)
            texels[material.texture] = header.width * header.height
            if sum(texels.values()) > MAX_TEXELS:
                raise entry.error(f'with {material.texture.name}, the textures are past the limit '
                                  f'of {MAX_TEXELS:,} pixels in all; use fewer or smaller ones.')


def read_obstacles(
    entry: Entry, name: str, loaded: Loaded, heights: Array | None = None,
    keys: Collection[str] = KEYS,
) -> list[Obstacle]:
    """One entry gives one obstacle, or a generator's many."""
    given = entry.mapping(keys)
    kinds = [kind for kind in _KINDS if kind in given]
    if not kinds and 'marker' in given:
        kinds = ['marker']
    if len(kinds) != 1:
        raise entry.error(f'an obstacle needs one of {", ".join(_KINDS)}, as in "box: [1, 1, 2]".')
    kind, name = kinds[0], given['name'].text() if 'name' in given else name
    for key, needed in (('xacro_args', 'urdf'), ('repeat', 'path')):
        if key in given and needed not in given:
            raise given[key].error(f'{key} only goes with {needed}; remove it.')
    if 'marker' in given and kind not in _MARKED_KINDS:
        raise given['marker'].error(f'a marker needs a flat face, which {kind} does not have; '
                                    'make it an obstacle of its own, with a size.')
    try:
        if kind in GENERATORS:
            obstacles = _generated(given, kind)
        elif kind == 'urdf':
            obstacles = [replace(_read_urdf(given, loaded), name=name)]
        elif kind == 'picture':
            width, height = given[kind].numbers([2], _LENGTH)
            sheet = Shape('box', (height, width, SHEET_M), color=_CONCRETE)  # Its top is at +x.
            obstacles = [Obstacle(name, (), (sheet,))]
        elif kind == 'marker':
            obstacles = [Obstacle(name, (), ())]
        else:
            shapes = (_read_shape(given[kind], heights),)
            obstacles = [Obstacle(name, shapes, shapes)]
    except InputError as error:
        if str(error).startswith(str(entry.path)):
            raise
        raise given[kind].error(str(error)) from None
    look = Look(given)
    obstacles = [look.applied_to(obstacle) for obstacle in obstacles]
    if 'marker' in given:
        obstacles = [_marked(obstacles[0], given, look)]
    return _placed(obstacles, given)


def _marked(obstacle: Obstacle, given: dict[str, Entry], look: Look) -> Obstacle:
    carrier = obstacle.visuals[0] if obstacle.visuals else None
    for key in ('color', 'texture'):
        if key in given and not carrier:
            raise given[key].error(f'a marker is black and white; remove the {key}, or add a '
                                   'picture or a box for it to lie on.')
    sheets = read_marker(given['marker'], carrier, look.is_lit)
    return replace(obstacle, visuals=obstacle.visuals + sheets)


def _placed(obstacles: list[Obstacle], given: dict[str, Entry]) -> list[Obstacle]:
    """With the entry's pose, label and path."""
    attitude, position = (np.array(given[key].numbers([3], PLACE)) if key in given
                          else np.zeros(3) for key in ('attitude', 'position'))
    if 'attitude' in given:
        warn_of_degrees(given['attitude'].place, attitude.tolist())
    label, path = NO_LABEL, None
    if 'label' in given:
        label = int(given['label'].number(Range(FIRST_LABEL, LAST_LABEL, whole=True)))
    if 'path' in given:
        path = read_path(given['path'], position, attitude[2], given.get('repeat'))
    pose = Pose(rotation_from_rpy(attitude), position)
    return [replace(obstacle.moved(pose), label=label, path=path) for obstacle in obstacles]


def _generated(given: dict[str, Entry], kind: str) -> list[Obstacle]:
    if 'path' in given:
        raise given['path'].error(f'{kind} stands still; remove the path.')
    options = {key: value.flag() if key == 'ceiling' else value.numbers([1, 2]) for key, value in
               given[kind].mapping(inspect.signature(GENERATORS[kind]).parameters).items()}
    prefix = f'{given["name"].text()}/' if 'name' in given else ''
    return [replace(obstacle, name=prefix + obstacle.name)
            for obstacle in GENERATORS[kind](**options).obstacles]


def _read_shape(entry: Entry, heights: Array | None) -> Shape:
    if entry.name == 'terrain':
        return _read_terrain(entry, heights)
    if entry.name == 'mesh':
        return _read_mesh(entry)
    return Shape(entry.name, _read_size(entry), color=_CONCRETE)


def _read_size(entry: Entry) -> tuple[float, ...]:
    if entry.name == 'box':
        if isinstance(entry.node, yaml.MappingNode):
            entry = entry.mapping(['size'], ['size'])['size']
        return tuple(entry.numbers([3], _LENGTH))
    names = ['radius', 'length'] if entry.name == 'cylinder' else ['radius']
    if not isinstance(entry.node, yaml.MappingNode):
        raise entry.error(f'write the {entry.name} as '
                          f'{{{", ".join(f"{name}: 0.5" for name in names)}}}.')
    given = entry.mapping(names, names)
    across = 2 * given['radius'].number(_LENGTH)
    return across, across, given['length'].number(_LENGTH) if 'length' in given else across


def _address(entry: Entry) -> str:
    return entry.text() if '://' in entry.text() else str(entry.relative_path())


def _read_mesh(entry: Entry) -> Shape:
    given = entry.mapping(['file', 'scale'], ['file']) if isinstance(
        entry.node, yaml.MappingNode) else {'file': entry}
    scale = given['scale'].numbers([1, 3], _LENGTH) if 'scale' in given else [1.0]
    address = _address(given['file'])
    path = resolve_uri(address, entry.path) if '://' in address else address
    shape = Shape('mesh', tuple(scale * (3 // len(scale))), color=_CONCRETE,
                  mesh=f'file://{os.path.abspath(path)}' if path else address)
    shape.triangles()
    return shape


def _read_terrain(entry: Entry, heights: Array | None) -> Shape:
    given = entry.mapping(['heights', 'size'], ['heights'])
    is_file = isinstance(given['heights'].node, yaml.ScalarNode)
    if is_file and terrain.is_elevation_model(path := given['heights'].relative_path()):
        size = given['size'].numbers([2, 3], _EXTENT) if 'size' in given else None
        if size is None or len(size) == 2:
            return terrain.read_elevation_model(path, size)
    given = entry.mapping(['heights', 'size'], ['heights', 'size'])
    if is_file:
        return terrain.read_image(given['heights'].relative_path(),
                                  given['size'].numbers([3], _EXTENT))
    if heights is None:
        rows = given['heights'].items()
        heights = np.array([row.numbers([len(rows[0].items())], PLACE) for row in rows])
    terrain.check_grid('heights', *(heights.shape if heights.ndim == 2 else (0, 0)))
    if heights.dtype.kind not in 'iuf' or not PLACE.holds(heights):
        raise InputError(f'the heights must be {PLACE}.')
    return terrain.terrain(heights, given['size'].numbers([2], _EXTENT))


def _read_urdf(given: dict[str, Entry], loaded: Loaded) -> Obstacle:
    source = _address(given['urdf'])
    arguments = given['xacro_args'].mapping() if 'xacro_args' in given else {}
    mappings = {name: value.text() for name, value in arguments.items()}
    key = repr((source, mappings))
    if key not in loaded:
        read = scenery.read_scenery(source, mappings)
        if read.pose.position.any() or read.pose.rotation.trace() < 3:
            warn(f"{source}: The model's own <pose> is not used; place it with the obstacle's "
                 'position and attitude.')
        if not read.collisions:
            raise InputError(f'{source} has no <collision>, so nothing could touch it; add one.')
        loaded[key] = scenery.obstacle_of(source, '', read.collisions, read.visuals)
    return loaded[key]
