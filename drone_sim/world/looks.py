"""The world file's keys for how things look: color, texture and lit."""

import os
import zlib
from dataclasses import replace
from pathlib import Path

import yaml

from drone_sim.errors import suggest
from drone_sim.files.document import Entry
from drone_sim.quantity import FRACTION, Range
from drone_sim.vehicle.appearance.images import file_texture, header_of, image_material
from drone_sim.vehicle.appearance.materials import WHITE, Material, Texture
from drone_sim.vehicle.appearance.patterns import PATTERNS, Pattern, pattern_material
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.world.world import Obstacle

LOOK_KEYS = ('color', 'texture', 'lit')
_SIZE, _SEED = Range(1e-3, 1e5), Range(0, 2**53, whole=True)


class Look:
    """A `color` alone is plain. With a `texture`, it tints that."""

    def __init__(self, given: dict[str, Entry]) -> None:
        self.is_lit = given['lit'].flag() if 'lit' in given else True
        self._color: tuple[float, ...] | None = None
        self._texture: Texture | None = None
        self._size: tuple[float, float] | None = None
        if 'color' in given:
            self._color = (*given['color'].numbers([3, 4], FRACTION), 1.0)[:4]
        if 'texture' in given:
            self._texture, self._size = _read_texture(given['texture'])

    def material(self, number: int = 0) -> Material | None:
        """None if it leaves a shape's own. The number chooses a part of a pattern."""
        texture = self._texture
        if isinstance(texture, Pattern):
            return pattern_material(texture.name, self._color, texture.seed, self._size, number)
        if texture:
            return image_material(texture, self._color or WHITE, self._size,
                                  is_clamped=self._size is None)
        return Material(self._color) if self._color else None

    def applied_to(self, obstacle: Obstacle) -> Obstacle:
        if self.is_lit and not self._color and not self._texture:
            return obstacle
        first = zlib.crc32(obstacle.name.encode(errors='replace')) % 1000
        return replace(obstacle, visuals=tuple(
            self._shape(shape, number) for number, shape in enumerate(obstacle.visuals, first)))

    def _shape(self, shape: Shape, number: int) -> Shape:
        color = shape.color
        if isinstance(self._texture, Pattern):
            color = (*PATTERNS[self._texture.name].mean_color, 1.0)
        return replace(shape, color=self._color or color, is_lit=shape.is_lit and self.is_lit,
                       material=self.material(number) or shape.material)


def read_ground(entry: Entry, usual: Material) -> Material:
    given = entry.mapping(LOOK_KEYS)
    look = Look(given)
    material = look.material() or usual
    if material.texture and not material.size:
        raise given['texture'].error('the ground has no edges, so say how many metres the image '
                                     'covers, as in "texture: {file: lawn.png, size: 4}".')
    return replace(material, is_lit=look.is_lit, cutoff=0.0)


def _read_texture(entry: Entry) -> tuple[Texture, tuple[float, float] | None]:
    """Also return its size, if it states one."""
    if not isinstance(entry.node, yaml.MappingNode):
        name = entry.text()
        if name.lower() in PATTERNS:
            return Pattern(name.lower()), None
        if not Path(name).suffix and not os.path.isfile(entry.relative_path()):
            raise entry.error(f'texture is "{name[:80]}", which is neither an image file nor a '
                              f'pattern. {suggest(name, PATTERNS)}')
        return _read_file(entry), None
    given = entry.mapping(['pattern', 'file', 'size', 'seed'])
    if ('pattern' in given) == ('file' in given):
        raise entry.error('a texture needs either a pattern or a file, as in '
                          '"texture: {pattern: wood, size: 2}".')
    if 'pattern' in given:
        seed = int(given['seed'].number(_SEED)) if 'seed' in given else 0
        texture: Texture = Pattern(given['pattern'].choice(PATTERNS), seed)
    elif 'seed' in given:
        raise given['seed'].error('seed only goes with a pattern; remove it.')
    else:
        texture = _read_file(given['file'])
    if 'size' not in given:
        return texture, None
    width, *others = given['size'].numbers([1, 2], _SIZE)
    header = header_of(texture)
    return texture, (width, others[0] if others else width * header.height / header.width)


def _read_file(entry: Entry) -> Texture:
    address = entry.text()
    path = resolve_uri(address, entry.path) if '://' in address else entry.relative_path()
    if path is None:
        raise entry.error(f'{address[:200]} was not found; correct it, or give its path.')
    with entry.locating_errors():
        texture = file_texture(path)
        header_of(texture)
    return texture
