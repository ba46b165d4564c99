"""The images and scans of a batch's vehicles."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.errors import InputError, suggest
from drone_sim.kernel.noise import channel
from drone_sim.kernel.tiles import Chosen
from drone_sim.physics.geometry.tree import build_tree
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array, Indices
from drone_sim.simulation.engines.engine import Engine
from drone_sim.simulation.imaging.clouds import Clouds
from drone_sim.simulation.imaging.renderer import compiled, needs_light
from drone_sim.simulation.imaging.viewing import Viewing
from drone_sim.simulation.running.executive import Executive
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.optics import IMAGE_KINDS, Optic

MAX_RAYS_AT_ONCE = 2**28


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


class Imaging:
    def __init__(self, executive: Executive, vehicle: Vehicle, engine: Engine,
                 threads: int) -> None:
        self._executive, self._vehicle, self._engine = executive, vehicle, engine
        self._threads = threads
        self._clouds: dict[Optic, Clouds] = {}
        self._aim: Any = None

    def prepare(self) -> None:
        """Compile what the first images will need."""
        for optic in self._vehicle.optics:
            _, is_swept = self._views(optic, self._executive.tiles.everyone, 0, -1, False)
            compiled(is_swept, False)
            if needs_light(optic.images) or optic.is_scanning:
                compiled(is_swept, True)
        build_tree(np.zeros((1, 6)), 1)

    def images(self, name: str | None, kinds: Sequence[str] | None, chosen: Chosen = None,
               ) -> dict[str, NDArray[Any]]:
        camera = find_optic(self._vehicle, 'camera', name)
        if kinds is None:
            kinds = camera.images
        if not isinstance(kinds, list | tuple | set):
            raise InputError(f"kinds is {kinds!r:.80}; give a list, such as ['depth', 'color'].")
        for kind in kinds:
            if not isinstance(kind, str) or kind not in IMAGE_KINDS:
                raise InputError(f'kind is "{kind!s:.80}". {suggest(str(kind), IMAGE_KINDS)}')
        return self._cast(camera, kinds, chosen)[0]

    def image(self, name: str | None, kind: str, chosen: Chosen = None) -> NDArray[Any]:
        return self.images(name, [kind], chosen)[kind]

    def ranges(self, name: str | None, chosen: Chosen = None) -> NDArray[np.float32]:
        return self._cast(find_optic(self._vehicle, 'lidar', name), ['depth'], chosen)[0]['depth']

    def points(self, name: str | None, chosen: Chosen = None) -> NDArray[np.void]:
        return self.scan(find_optic(self._vehicle, 'lidar', name), chosen)[1]

    def scan(self, lidar: Optic, chosen: Chosen, kinds: Collection[str] = ('depth', 'intensity'),
             ) -> tuple[NDArray[np.float32], NDArray[np.void]]:
        """The ranges and the points. Depth alone is quicker, and leaves the intensities at 0."""
        if lidar not in self._clouds:
            self._clouds[lidar] = Clouds(lidar)
        cast, rows = self._cast(lidar, kinds, chosen)
        return cast['depth'], self._clouds[lidar].points(
            cast['depth'], cast.get('intensity', 0), rows[:, views.SCAN],
            rows[:, views.SWEEP_TIME])

    def _cast(self, optic: Optic, kinds: Collection[str], chosen: Chosen,
              ) -> tuple[dict[str, NDArray[Any]], Array]:
        """Several kinds of image for the price of one, and the views that they were cast from."""
        some, ray_count = self._executive.tiles.indices(chosen), optic.rows * optic.columns
        if len(some) * ray_count > MAX_RAYS_AT_ONCE:
            raise InputError(f'{len(some):,} times {ray_count:,} rays are past the limit of '
                             f'{MAX_RAYS_AT_ONCE:,} at once; read some, with vehicles=.')
        engine = self._engine
        if engine.viewing is None:
            engine.viewing = Viewing(self._threads if self._executive.compiled else 1)
        crowd, first_owner = engine.viewing.crowd_in(engine, self._executive)
        rows, is_swept = self._views(optic, some, first_owner, crowd.root, needs_light(kinds))
        return engine.viewing.renderer.render(engine.surroundings, crowd, optic, rows, kinds,
                                              is_swept), rows

    def _views(self, optic: Optic, some: Indices, first_owner: int, crowd_root: int,
               with_light: bool) -> tuple[Array, bool]:
        rows = np.empty((len(some), views.COLUMNS))
        arguments = (some, self._vehicle.optics.index(optic), channel(optic.prefix),
                     optic.visibility_mask, first_owner, crowd_root, with_light, rows)
        if self._aim is None:
            self._aim = self._executive.bind(views.aim, *arguments)
        return rows, bool(self._aim(*arguments))
