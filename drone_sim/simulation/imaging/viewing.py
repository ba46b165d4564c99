"""What the cameras and lidars of all an engine's batches share."""

import numpy as np

from drone_sim.kernel.vectors import rotate
from drone_sim.simulation.engines.engine import Engine
from drone_sim.simulation.imaging.crowd import Crowd, Placements, appearance_of
from drone_sim.simulation.imaging.renderer import NOBODY, Renderer
from drone_sim.simulation.running.executive import Executive
from drone_sim.vehicle.pose import on_rows


def _placements(executive: Executive) -> Placements:
    """Of the body frames."""
    read = executive.tiles.read
    orientations = read('orientation')
    with np.errstate(all='ignore'):
        offsets = on_rows(rotate, orientations, read('center_of_mass'))
        return read('position_world') - offsets, orientations


class Viewing:
    def __init__(self, threads: int) -> None:
        self.renderer = Renderer(threads)
        self._crowd, self._batches = NOBODY, list[Executive]()

    def crowd_in(self, engine: Engine, viewer: Executive) -> tuple[Crowd, int]:
        """Those that share the air, and the number of the viewer's first vehicle among them."""
        counts = [executive.tiles.count for executive in engine.vehicles]
        if not engine.shares_air or sum(counts) < 2:
            return NOBODY, 0
        if self._batches != list(engine.vehicles):
            self._crowd = Crowd([appearance_of(vehicle) for vehicle in engine.vehicles.values()])
            self._batches = list(engine.vehicles)
        self._crowd.place([_placements(executive) for executive in self._batches])
        return self._crowd, sum(counts[:self._batches.index(viewer)])
