"""The ground in the live view. It moves along under the view, so that it never ends."""

import numpy as np
import viser

from drone_sim.display.live.gltf import glb_of, longest_side
from drone_sim.display.skinned import SkinnedMesh
from drone_sim.quantity import Array
from drone_sim.vehicle.appearance.materials import WHITE, Material

_REACH_M = 1000.0  # as far as the page's camera sees
_CELLS = 30  # Depths across larger triangles would be too coarse for what lies on them.
_STRIDE_M = 100.0
_SINK_M = 1e-3  # so that a floor at the same height shows
_UNDER_GRID_M = 0.02  # The grid is two huge triangles, with coarse depths.


def _stride(material: Material) -> Array:
    """It moves by whole repeats of its texture, which therefore stays where it is."""
    repeat = np.array(material.size or (1.0, 1.0))
    return np.asarray(repeat * np.ceil(_STRIDE_M / repeat))


def ground_mesh(material: Material) -> SkinnedMesh:
    reach = _REACH_M + _stride(material).max() / 2
    line = np.linspace(-reach, reach, _CELLS + 1)
    x, y = (grid.ravel() for grid in np.meshgrid(line, line))
    corners = np.arange(len(x)).reshape(_CELLS + 1, -1)[:-1, :-1].ravel()
    faces = np.add.outer(corners, [0, 1, _CELLS + 2, 0, _CELLS + 2, _CELLS + 1]).reshape(-1, 3)
    coordinates = np.column_stack([x, -y]) / (material.size or 1.0) + 0.5 + material.offset
    return SkinnedMesh(np.column_stack([x, y, np.zeros_like(x)]), faces, WHITE,
                       Material(texture=material.texture, is_lit=material.is_lit), coordinates,
                       np.tile(material.color[:3], (len(x), 1)))


class Ground:
    def __init__(self, api: viser.SceneApi, name: str) -> None:
        self._api, self._name, self.height = api, name, 0.0
        self._material: Material | None = None
        self._grid = api.add_grid(f'{name}_grid', infinite_grid=True, cell_size=1.0,
                                  section_size=5.0, shadow_opacity=0.0,
                                  cell_color=(100, 110, 120), section_color=(60, 70, 80))

    def cover(self, material: Material) -> None:
        if material != self._material:
            self._material, mesh = material, ground_mesh(material)
            glb = glb_of(mesh, longest_side([mesh]), is_two_sided=False)
            self._surface = self._api.add_glb(self._name, glb, cast_shadow=False)
            self._grid.visible = material.texture is None  # Or else no motion would be seen.
            self._stride = _stride(material)

    def put(self, height: float, under: Array) -> None:
        self.height = height
        x, y = np.round(under[:2] / self._stride) * self._stride
        sink = _UNDER_GRID_M if self._grid.visible else _SINK_M
        self._surface.position, self._grid.position = (x, y, height - sink), (0, 0, height)
