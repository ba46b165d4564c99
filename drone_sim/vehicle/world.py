"""The world file: obstacles that stand still."""

import os
from dataclasses import dataclass, replace

import numpy as np
import yaml

from drone_sim.document import Entry, check_version, read_document
from drone_sim.errors import DescriptionError, InputError
from drone_sim.quantity import FRACTION, Range
from drone_sim.share import in_config
from drone_sim.vehicle.loader import inspect_vehicle
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.vehicle.shapes import SOLID_KINDS, Shape, shapes_of

MAX_OBSTACLES = 2000

_KINDS = (*SOLID_KINDS, 'urdf')
_LENGTH, _PLACE = Range(0, 1e4, includes_low=False), Range(-1e6, 1e6)
_CONCRETE = (0.72, 0.68, 0.6, 1.0)


@dataclass(frozen=True, eq=False)
class Obstacle:
    """Its shapes are in the world frame."""

    name: str
    collisions: tuple[Shape, ...]
    visuals: tuple[Shape, ...]


@dataclass(frozen=True, eq=False)
class World:
    source: str
    obstacles: tuple[Obstacle, ...]

    @property
    def collisions(self) -> list[Shape]:
        return [shape for each in self.obstacles for shape in each.collisions]

    @property
    def visuals(self) -> list[Shape]:
        return [shape for each in self.obstacles for shape in each.visuals]


WorldSource = World | str | os.PathLike[str]


def load_world(source: WorldSource) -> World:
    """Read a file, or a shipped world by name."""
    if isinstance(source, World):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f'world is {source!r:.80}; give the path of a world file.')
    path = in_config(os.fspath(source), 'worlds')
    top = read_document(path).mapping(['version', 'obstacles'], required=['obstacles'])
    check_version(top, 1)
    entries = top['obstacles'].items()
    if len(entries) > MAX_OBSTACLES:
        raise top['obstacles'].error(f'there are more obstacles than the limit of '
                                     f'{MAX_OBSTACLES}; join them into a mesh.')
    loaded: dict[str, Obstacle] = {}
    return World(str(path), tuple(_read_obstacle(entry, number, loaded)
                                  for number, entry in enumerate(entries, 1)))


def _read_obstacle(entry: Entry, number: int, loaded: dict[str, Obstacle]) -> Obstacle:
    given = entry.mapping(['name', *_KINDS, 'xacro_args', 'position', 'attitude', 'color'])
    kinds = [kind for kind in _KINDS if kind in given]
    if len(kinds) != 1:
        raise entry.error(f'an obstacle needs one of {", ".join(_KINDS)}, as in "box: [1, 1, 2]".')
    if kinds == ['urdf']:
        own = _read_urdf(given, loaded)
    elif 'xacro_args' in given:
        raise given['xacro_args'].error('xacro_args only go with urdf; remove them.')
    else:
        solid = Shape(kinds[0], _read_size(given[kinds[0]]), color=_CONCRETE)
        own = Obstacle('', (solid,), (solid,))
    attitude, position = (np.array(given[name].numbers([3], _PLACE)) if name in given
                          else np.zeros(3) for name in ('attitude', 'position'))
    pose, visuals = Pose(rotation_from_rpy(attitude), position), own.visuals
    if 'color' in given:
        rgba = (*given['color'].numbers([3, 4], FRACTION), 1.0)[:4]
        visuals = tuple(replace(shape, color=rgba) for shape in visuals)
    return Obstacle(given['name'].text() if 'name' in given else f'obstacle {number}',
                    tuple(shape.moved(pose) for shape in own.collisions),
                    tuple(shape.moved(pose) for shape in visuals))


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


def _read_urdf(given: dict[str, Entry], loaded: dict[str, Obstacle]) -> Obstacle:
    entry = given['urdf']
    source = entry.text() if '://' in entry.text() else str(entry.relative_path())
    arguments = given['xacro_args'].mapping() if 'xacro_args' in given else {}
    mappings = {name: value.text() for name, value in arguments.items()}
    if (key := repr((source, mappings))) not in loaded:
        try:
            body = inspect_vehicle(source, mappings)
            collisions, visuals = (shapes_of(body, tag) for tag in ('collision', 'visual'))
        except DescriptionError as error:
            raise entry.error(str(error)) from None
        if not collisions:
            raise entry.error(f'{source} has no <collision>, so nothing could touch it; add one.')
        for shape in collisions:
            if not shape.is_usable:
                raise entry.error(f'{source}: link "{shape.link}": '
                                  f'{shape.mesh or f"<{shape.kind}>"} was not found, or is no '
                                  'shape; correct it, or use a box, a cylinder or a sphere.')
        loaded[key] = Obstacle('', tuple(collisions), tuple(
            [shape for shape in visuals if shape.is_usable] or collisions))
    return loaded[key]
