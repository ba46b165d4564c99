"""AprilTag and ArUco markers, from OpenCV's dictionaries."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drone_sim.errors import import_extra
from drone_sim.vehicle.appearance.materials import Header, Material, Pixels, Texture

# A cell's side is a power of two, so that its edges stay sharp in the mip-maps.
_TEXTURE_SIDE, _CELL_SIDE = 512, 32

# OpenCV's name for each
FAMILIES = {
    **{f'apriltag_{code}': f'DICT_APRILTAG_{code}' for code in ('16h5', '25h9', '36h10', '36h11')},
    **{f'aruco_{bits}x{bits}_{count}': f'DICT_{bits}X{bits}_{count}'
       for bits in (4, 5, 6, 7) for count in (50, 100, 250, 1000)},
    'aruco_original': 'DICT_ARUCO_ORIGINAL',
}


@functools.cache
def codes_of(family: str) -> NDArray[np.uint8]:
    """(markers, rows, columns), with 1 for a white cell. The black border is not among them."""
    aruco = import_extra('cv2.aruco', 'markers')
    dictionary = aruco.getPredefinedDictionary(getattr(aruco, FAMILIES[family]))
    # OpenCV 4.7 renamed this, and with it all else that reads a dictionary.
    draw = getattr(aruco, 'generateImageMarker', None) or aruco.drawMarker
    images = np.array([draw(dictionary, number, dictionary.markerSize + 2)
                       for number in range(len(dictionary.bytesList))])
    codes = (images[:, 1:-1, 1:-1] > 0).astype(np.uint8)
    # OpenCV has AprilTags upside down from the images that their authors publish.
    return codes[:, ::-1, ::-1] if family.startswith('apriltag') else codes


@dataclass(frozen=True)
class Marker(Texture):
    """Its black square lies in the middle of a white image."""

    cells: int  # along the black square's side
    code: bytes  # of the cells inside its border, row by row
    family: str
    number: int

    def header(self) -> Header:
        return Header(_TEXTURE_SIDE, _TEXTURE_SIDE, has_alpha=False)

    def pixels(self) -> Pixels:
        code = np.frombuffer(self.code, np.uint8).reshape(self.cells - 2, -1)
        square = 255 * np.pad(code, 1).repeat(_CELL_SIDE, axis=0).repeat(_CELL_SIDE, axis=1)
        margin = (_TEXTURE_SIDE - len(square)) // 2
        pixels = np.full((_TEXTURE_SIDE, _TEXTURE_SIDE, 4), 255, np.uint8)
        pixels[margin:-margin, margin:-margin, :3] = square[..., None]
        return pixels

    @property
    def share(self) -> float:
        """Of the side with a white margin of one cell, how much the black square takes."""
        return self.cells / (self.cells + 2)

    def material(self, side: float) -> Material:
        """The black square then has this side, in m, in the middle of a face."""
        covered = side * _TEXTURE_SIDE / (self.cells * _CELL_SIDE)
        return Material(texture=self, size=(covered, covered), is_clamped=True)


def marker_of(family: str, number: int) -> Marker:
    code = codes_of(family)[number]
    return Marker(f'{family} {number}', len(code) + 2, code.tobytes(), family, number)
