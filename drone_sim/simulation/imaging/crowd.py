"""Vehicles as shapes to be seen."""

from collections.abc import Sequence

import numpy as np

from drone_sim.kernel.vectors import rotate
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.scene_tables import Meshes
from drone_sim.physics.geometry.tree import build_tree, shift_tree
from drone_sim.physics.rendering.looks import with_holes
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.shapes import Shape, shapes_of
from drone_sim.vehicle.parts.contact import collision_shapes, seen_shapes
from drone_sim.vehicle.pose import on_rows
from drone_sim.world.world import VEHICLE_LABEL

Placements = tuple[Array, Array]  # the positions and the orientations of some bodies


def appearance_of(vehicle: Vehicle) -> list[Shape]:
    return with_holes(seen_shapes(vehicle.source, shapes_of(vehicle, 'visual'),
                                  collision_shapes(vehicle)))


class Crowd:
    """Of several kinds of body, each with its shapes in its own frame."""

    def __init__(self, kinds: Sequence[Sequence[Shape]]) -> None:
        self.shapes = [shape for shapes in kinds for shape in shapes]
        self.meshes = Meshes(self.shapes, {})
        rows = self.meshes.rows(self.shapes)
        rows[:, tables.LABEL] = VEHICLE_LABEL
        self.in_body = np.split(rows, np.cumsum(list(map(len, kinds)))[:-1])
        self.rows, self.nodes, self.root = rows[:0], self.meshes.nodes, -1

    def place(self, by_kind: Sequence[Placements]) -> None:
        """The bodies are numbered in this order."""
        placed, owner = [], 0
        for in_body, (positions, orientations) in zip(self.in_body, by_kind, strict=True):
            count = len(positions)
            rows = np.tile(in_body, (count, 1, 1))
            vectors = rows[..., tables.CENTER:tables.HALF].reshape(count, -1, 4, 3)
            with np.errstate(all='ignore'):
                vectors = on_rows(rotate, orientations, vectors).swapaxes(0, 2)
                vectors[:, :, 0] += positions[:, None]
            rows[..., tables.CENTER:tables.HALF] = vectors.reshape(count, -1, 12)
            rows[..., tables.OWNER] = owner + np.arange(count)[:, None]
            placed.append(rows[(abs(vectors) < 1e12).all(axis=(2, 3))])
            owner += count
        self.rows, self.root = np.concatenate(placed), -1
        if len(self.rows):
            tree, order = build_tree(self.meshes.boxes(self.rows), 1)
            self.rows, self.root = self.rows[order], len(self.meshes.nodes)
            if len(self.nodes) != self.root + len(tree):
                self.nodes = np.concatenate([self.meshes.nodes, tree])
            self.nodes[self.root:] = shift_tree(tree, self.root, 0)
