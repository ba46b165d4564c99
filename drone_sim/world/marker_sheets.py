"""The world file's `marker`: a white square sheet, alone or on the faces of a solid."""

import numpy as np
import yaml

from drone_sim.files.document import Entry
from drone_sim.quantity import Range
from drone_sim.vehicle.appearance.markers import FAMILIES, codes_of, marker_of
from drone_sim.vehicle.geometry.shapes import SHEET_M, Shape
from drone_sim.vehicle.pose import Pose

_SIDE = Range(1e-3, 1e4)
_PAPER = (0.95, 0.95, 0.95, 1.0)
# The axis that each is square to, and on which side of the middle it lies
_FACES = {'+x': (0, 1), '-x': (0, -1), '+y': (1, 1), '-y': (1, -1), '+z': (2, 1), '-z': (2, -1)}


def read_marker(entry: Entry, carrier: Shape | None, is_lit: bool) -> tuple[Shape, ...]:
    """The carrier is a box or a cylinder at the origin. Without one, the sheet lies level."""
    if not isinstance(entry.node, yaml.MappingNode):
        raise entry.error('write the marker as {family: apriltag_36h11, id: 7}.')
    given = entry.mapping(['family', 'id', 'size', 'face'], ['family', 'id'])
    family = given['family'].text().lower()
    if family not in FAMILIES:
        raise given['family'].error(f'family is "{family[:80]}"; choose from '
                                    f'{", ".join(FAMILIES)}.')
    with entry.locating_errors():
        count = len(codes_of(family))
    marker = marker_of(family, int(given['id'].number(Range(0, count - 1, whole=True))))
    if carrier:
        squares = _squares_on(carrier)
        faces = _chosen_faces(squares, given)
        largest = squares[faces[0]] * marker.share
        side = given['size'].number(_SIDE) if 'size' in given else largest
        if side > largest * (1 + 1e-5):
            raise given['size'].error(f'size is {side:g}, but with its white margin a marker of '
                                      f'at most {largest:.6g} fits there; make it smaller.')
    elif 'face' in given:
        raise given['face'].error('a marker alone has no face to choose; turn it by its attitude.')
    elif 'size' not in given:
        raise entry.error('a marker alone needs a size, which is the side of its black square in '
                          'm; add that, or a box for it to lie on.')
    else:
        faces, side = ['+z'], given['size'].number(_SIDE)
    sheets = []
    for face in faces:
        axis, sign = _FACES[face]
        size, position = [side / marker.share] * 3, np.zeros(3)
        size[axis] = 2 * SHEET_M  # It shows on a picture at the same place.
        if carrier:
            position[axis] = sign * carrier.size[axis] / 2
        sheets.append(Shape('box', tuple(size), Pose(position=position), _PAPER,
                            material=marker.material(side), is_lit=is_lit))
    return tuple(sheets)


def _squares_on(solid: Shape) -> dict[str, float]:
    """The side of the largest square on each of its flat faces."""
    if solid.kind == 'cylinder':
        return dict.fromkeys(['+z', '-z'], solid.size[0] / 2**0.5)
    return {face: min(solid.size[axis - 1], solid.size[axis - 2])
            for face, (axis, _) in _FACES.items()}


def _chosen_faces(squares: dict[str, float], given: dict[str, Entry]) -> list[str]:
    if 'face' in given:
        return [given['face'].choice(squares)]
    return [face for face, side in squares.items() if side == max(squares.values())]
