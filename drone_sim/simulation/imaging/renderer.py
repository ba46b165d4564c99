"""Casting views of one world, with the tables and the memory that this takes."""

import functools
import math
import weakref
from collections.abc import Callable, Collection, MutableMapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.kernel import native
from drone_sim.physics.geometry.tables import LAYOUT_COLUMNS, Table
from drone_sim.physics.rendering import casting, shadows
from drone_sim.physics.rendering.looks import NO_LOOKS, Looks
from drone_sim.physics.rendering.ray_tables import Rays, ray_tables
from drone_sim.physics.rendering.records import Images, Stage, Workspace, new_workspace
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array, Indices
from drone_sim.simulation.engines.surroundings import Surroundings
from drone_sim.simulation.imaging.crowd import Crowd
from drone_sim.simulation.running.threads import in_threads
from drone_sim.vehicle.appearance.dressing import may_have_holes
from drone_sim.vehicle.parts.optics import Optic, pinhole_camera
from drone_sim.world.world import USUAL_GROUND

# By what is cast, as in Images: its type, and the numbers in a pixel.
OUTPUTS = {'depth': (np.float32, ()), 'label': (np.uint16, ()), 'color': (np.uint8, (3,)),
           'grey': (np.uint8, ()), 'intensity': (np.float32, ())}
NOBODY = Crowd([])

_UNWANTED = {kind: np.empty((0, *pixel), dtype) for kind, (dtype, pixel) in OUTPUTS.items()}
# The least that repays starting a thread, and the most that Ctrl-C waits for.
_RAYS_PER_THREAD, _RAYS_PER_CALL = 50_000, 2_000_000


def needs_light(kinds: Collection[str]) -> bool:
    return 'color' in kinds or 'grey' in kinds


def _stage(surroundings: Surroundings, crowd: Crowd, looks: tuple[Table, ...]) -> Stage:
    world = surroundings.visible.by_name
    return Stage(world['shapes'], world['nodes'], world['triangles'], world['paths'],
                 world['layouts'].reshape(-1, LAYOUT_COLUMNS),
                 surroundings.visible.meshes.short_nodes, crowd.rows, crowd.nodes,
                 crowd.meshes.triangles, crowd.meshes.short_nodes, *looks)


@functools.cache
def compiled(is_swept: bool, is_shaded: bool) -> Callable[..., None]:
    return native.entry_point(
        casting.caster(is_swept, is_shaded),
        _stage(Surroundings(), NOBODY, NO_LOOKS), new_workspace(False),
        ray_tables(pinhole_camera(1, 1, 1))[0], 1, np.zeros((1, 1)), Images(**_UNWANTED), 1,
        is_single=True)


class _Memory:
    """One thread's workspace, and the shadow maps in it."""

    def __init__(self) -> None:
        self._work, self._maps = new_workspace(False), dict[bytes, int]()
        self._surroundings: Surroundings | None = None

    def workspace(self, surroundings: Surroundings, rows: Array, has_colors: bool) -> Workspace:
        """It gives each view that has shadows the number of its map."""
        if not has_colors or not surroundings.worlds:
            return self._work
        is_full = len(self._maps) + len(rows) > shadows.MAX_MAPS
        if is_full or surroundings is not self._surroundings:
            self._work, self._surroundings, self._maps = new_workspace(True), surroundings, {}
        rows[:, views.SHADOW_MAP] *= [self._maps.setdefault(key.tobytes(), len(self._maps) + 1)
                                      for key in rows[:, :views.SHADOW_MAP]]
        return self._work


class Renderer:
    def __init__(self, threads: int) -> None:
        self._memories = [_Memory() for _ in range(threads)]
        self._rays: MutableMapping[Optic, tuple[Rays, Indices]] = weakref.WeakKeyDictionary()
        self._shown: tuple[Surroundings, Crowd] | None = None
        # Looks that are out of date stay until new ones are made, which take over what they can.
        self._looks: Looks | None = None
        self._is_current = self._has_holes = False

    def render(self, surroundings: Surroundings, crowd: Crowd, optic: Optic, rows: Array,
               kinds: Collection[str], is_swept: bool) -> dict[str, NDArray[Any]]:
        """`rows` are views."""
        if optic not in self._rays:
            self._rays[optic] = ray_tables(optic)
        count, ray_count = len(rows), optic.rows * optic.columns
        has_colors = needs_light(kinds)
        is_shaded = has_colors or 'intensity' in kinds
        (rays, blind), cast = self._rays[optic], compiled(is_swept, is_shaded)
        stage = _stage(surroundings, crowd,
                       self._tables(surroundings, crowd, has_colors, is_shaded))
        outputs = {kind: np.empty((count * ray_count, *OUTPUTS[kind][1]), OUTPUTS[kind][0])
                   for kind in kinds}
        step = min(max(_RAYS_PER_CALL // ray_count, 1), shadows.MAX_MAPS // 4)

        def work(start: int, stop: int) -> None:
            memory = self._memories[math.ceil(start * shares / max(count, 1))]
            for first in range(start, stop, step):
                part = rows[first:min(first + step, stop)]
                images = {kind: out[first * ray_count:] for kind, out in outputs.items()}
                cast(stage, memory.workspace(surroundings, part, has_colors), rays,
                     optic.scan_count, part, Images(**_UNWANTED | images), ray_count)

        shares = min(len(self._memories), count, count * ray_count // _RAYS_PER_THREAD)
        if shares > 1:
            in_threads(work, work, count, shares)
        else:
            with np.errstate(all='ignore'):  # for when it runs as plain Python
                work(0, count)
        for kind, out in outputs.items():
            outputs[kind] = out = out.reshape(count, optic.rows, optic.columns, *OUTPUTS[kind][1])
            if len(blind):
                rows_and_columns = divmod(blind, optic.columns)
                out[(slice(None), *rows_and_columns)] = math.nan if kind == 'depth' else 0
        return outputs

    def _tables(self, surroundings: Surroundings, crowd: Crowd, has_colors: bool,
                is_shaded: bool) -> tuple[Table, ...]:
        """The looks, the skins and the texels, with no more in them than has been asked for."""
        visible = surroundings.visible
        if self._shown != (surroundings, crowd):
            self._shown, self._is_current = (surroundings, crowd), False
            self._has_holes = any(map(may_have_holes, (*visible.shapes, *crowd.shapes)))
        if not (is_shaded or self._has_holes):
            return NO_LOOKS
        had_colors = self._looks is not None and self._looks.has_colors
        if self._looks is None or not self._is_current or (has_colors and not had_colors):
            grounds = [world.ground_material for world in surroundings.worlds] or [USUAL_GROUND]
            self._looks = Looks([(visible.shapes, visible.meshes), (crowd.shapes, crowd.meshes)],
                                grounds, has_colors or had_colors, self._looks)
            self._is_current = True
        return self._looks.looks, self._looks.skins, self._looks.atlas.texels
