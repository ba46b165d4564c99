"""Reading a batch's cameras and lidars. Their rays are cast then, and at no other time."""

import functools
import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.errors import InputError, suggest
from drone_sim.kernel import native as compiler
from drone_sim.kernel.noise import channel
from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.kernel.vectors import rotate
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.scene_tables import Meshes
from drone_sim.physics.geometry.tree import build_tree, shift_tree
from drone_sim.physics.sensors import casting, optics
from drone_sim.physics.sensors.ray_tiles import RAYS, ray_tiles
from drone_sim.quantity import Array
from drone_sim.simulation.engines.engine import Engine
from drone_sim.simulation.running.executive import Executive
from drone_sim.simulation.running.threads import in_threads
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.shapes import GREY, shapes_of
from drone_sim.vehicle.parts.contact import collision_shapes, seen_shapes
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.pose import on_rows
from drone_sim.world.scenery import warn_of_mesh_colors
from drone_sim.world.world import VEHICLE_LABEL

MAX_RAYS_AT_ONCE = 2**28
# By kind of image: its type, and the numbers in a pixel.
IMAGES = {'depth': (np.float32, ()), 'label': (np.uint16, ()), 'color': (np.uint8, (3,))}

# The least that repays starting a thread, and the most that Ctrl-C waits for.
_RAYS_PER_THREAD, _RAYS_PER_CALL = 50_000, 2_000_000


def find_optic(vehicle: Vehicle, kind: str, name: str | None) -> Optic:
    """Without a name, the first of its kind."""
    of_kind = [optic for optic in vehicle.optics if optic.kind == kind]
    for optic in of_kind:
        if name is None or (isinstance(name, str) and name == optic.name):
            return optic
    if not of_kind:
        raise InputError(f'{vehicle.source} has no {kind}; add a <{kind}> under <drone_sim>.')
    raise InputError(f'There is no {kind} "{name!s:.80}". '
                     + suggest(str(name), [optic.name for optic in of_kind]))


class _Others:
    """The vehicles that share the air, as shapes to be seen."""

    def __init__(self, vehicles: dict[Executive, Vehicle]) -> None:
        self.vehicles = dict(vehicles)
        shapes = []
        for vehicle in vehicles.values():
            seen = seen_shapes(vehicle.source, shapes_of(vehicle, 'visual'),
                               collision_shapes(vehicle))
            warn_of_mesh_colors(vehicle.source, [shape for shape in seen if shape.color == GREY])
            shapes.append(seen)
        self.meshes = Meshes([shape for seen in shapes for shape in seen], {})
        self._in_body = list(map(self.meshes.rows, shapes))
        self._nodes = self.meshes.nodes

    def tables(self) -> dict[str, Array]:
        placed, owner = [], 0
        for executive, in_body in zip(self.vehicles, self._in_body, strict=True):
            read, count = executive.tiles.read, executive.tiles.count
            rows = np.tile(in_body, (count, 1, 1))
            vectors = rows[..., tables.CENTER:tables.HALF].reshape(count, -1, 4, 3)
            vectors[:, :, 0] -= read('center_of_mass')[:, None]
            with np.errstate(all='ignore'):
                vectors = on_rows(rotate, read('orientation'), vectors).swapaxes(0, 2)
                vectors[:, :, 0] += read('position_world')[:, None]
            rows[..., tables.CENTER:tables.HALF] = vectors.reshape(count, -1, 12)
            rows[..., tables.OWNER] = owner + np.arange(count)[:, None]
            placed.append(rows[(abs(vectors) < 1e12).all(axis=(2, 3))])
            owner += count
        rows, first = np.concatenate(placed), len(self.meshes.nodes)
        if not len(rows):
            return {'shapes': rows}
        rows[:, tables.LABEL] = VEHICLE_LABEL
        tree, order = build_tree(self.meshes.boxes(rows), 1)
        if len(self._nodes) != first + len(tree):
            self._nodes = np.concatenate([self.meshes.nodes, tree])
        self._nodes[first:] = shift_tree(tree, first, 0)
        return {'shapes': rows[order], 'nodes': self._nodes, 'triangles': self.meshes.triangles}


class Imaging:
    def __init__(self, executive: Executive, vehicle: Vehicle, engine: Engine,
                 threads: int) -> None:
        self._executive, self._vehicle, self._engine = executive, vehicle, engine
        self._threads = threads
        self._rays: dict[str, Tiles] = {}
        self._shown: dict[str, object] = {}  # the tables that each of those has
        self._others: _Others | None = None
        self._cast: Any = None

    def prepare(self) -> None:
        if self._cast is None:
            views = np.zeros((1, 1))
            no_rays = compiler.for_kernel(Tiles(RAYS, {'bundle': 1}, 1, 1))
            self._aim = self._executive.bind(optics.aim, np.zeros(1, np.intp), 0, 0, views)
            self._cast = compiler.entry_point(casting.cast, no_rays, views, 0, 0, 0, *(
                np.zeros((1, 1), dtype) for dtype, _ in IMAGES.values()))
            build_tree(np.zeros((1, 6)), 1)

    def image(self, name: str | None, kind: str, chosen: Chosen = None) -> NDArray[Any]:
        if not isinstance(kind, str) or kind not in IMAGES:
            raise InputError(f'kind is "{kind!s:.80}". {suggest(str(kind), IMAGES)}')
        return self.cast(find_optic(self._vehicle, 'camera', name), [kind], chosen)[kind]

    def ranges(self, name: str | None, chosen: Chosen = None) -> NDArray[np.float32]:
        return self.cast(find_optic(self._vehicle, 'lidar', name), ['depth'], chosen)['depth']

    def cast(self, optic: Optic, kinds: Collection[str], chosen: Chosen,
             ) -> dict[str, NDArray[Any]]:
        """Several kinds of image for the price of one."""
        some = self._executive.tiles.indices(chosen)
        count, ray_count = len(some), optic.rows * optic.columns
        if count * ray_count > MAX_RAYS_AT_ONCE:
            raise InputError(f'{count:,} times {ray_count:,} rays are past the limit of '
                             f'{MAX_RAYS_AT_ONCE:,} at once; read some, with vehicles=.')
        rays, views = self._rays_of(optic), np.empty((count, optics.VIEW_COLUMNS))
        first_owner, crowd_root = self._show_others(rays)
        outputs = [np.empty((count if kind in kinds else 0, ray_count * math.prod(pixel)), dtype)
                   for kind, (dtype, pixel) in IMAGES.items()]
        in_kernel, number = compiler.for_kernel(rays), channel(optic.prefix)
        self.prepare()
        self._aim(some, self._vehicle.optics.index(optic), first_owner, views)

        def work(tiles: object, start: int, stop: int) -> None:
            step = max(_RAYS_PER_CALL // ray_count, 1)
            for first in range(start, stop, step):
                part = slice(first, min(first + step, stop))
                self._cast(tiles, views[part], crowd_root, number, optic.visibility_mask,
                           *[out[part] for out in outputs])

        def work_apart(start: int, stop: int) -> None:
            directory, _scratch = rays.directory_of(0, len(rays))
            work(directory.ctypes.data, start, stop)

        shares = max(1, min(self._threads, count, count * ray_count // _RAYS_PER_THREAD)
                     if self._executive.compiled else 1)
        in_threads(functools.partial(work, in_kernel), work_apart, count, shares)
        return {kind: out.reshape(count, optic.rows, optic.columns, *IMAGES[kind][1])
                for kind, out in zip(IMAGES, outputs, strict=True) if kind in kinds}

    def _rays_of(self, optic: Optic) -> Tiles:
        if optic.prefix not in self._rays:
            self._rays[optic.prefix] = ray_tiles(optic)
        rays, visible = self._rays[optic.prefix], self._engine.surroundings.visible
        if self._shown.get(optic.prefix) is not visible:
            self._shown[optic.prefix] = visible
            for name, table in visible.by_name.items():
                rays.set_table(name, table)
        return rays

    def _show_others(self, rays: Tiles) -> tuple[int, int]:
        """Return the number of our first vehicle among them, and their tree's root, or -1."""
        vehicles = self._engine.vehicles
        counts = [executive.tiles.count for executive in vehicles]
        if not self._engine.shares_air or sum(counts) < 2:
            return 0, -1
        if not self._others or list(self._others.vehicles) != list(vehicles):
            self._others = _Others(vehicles)
        placed = self._others.tables()
        for name, table in placed.items():
            rays.set_table(f'crowd_{name}', table)
        return (sum(counts[:list(vehicles).index(self._executive)]),
                len(self._others.meshes.nodes) if len(placed['shapes']) else -1)
