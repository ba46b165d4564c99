"""What Bullet holds: the ground, the obstacles, and a body for each vehicle."""

from collections.abc import Sequence

import numpy as np

from drone_sim.errors import InputError
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.bullet.client import Client
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.mass import inertia_matrix
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.shapes import Shape, shapes_of
from drone_sim.vehicle.world import World

# Collision groups. Bullet's rays belong to the first.
VEHICLE, OBSTACLE, GROUND = 1, 2, 4

_BUILT_FROM = ('mass', 'center_of_mass', 'inertia', 'contact_stiffness', 'contact_damping',
               'contact_friction', 'ground_height')
_LEAST_THICKNESS_M = 0.004  # Bullet rounds every edge by 1 mm.


def _outline(vehicle: Vehicle) -> list[Shape]:
    """Without collision shapes, it is the box around the hubs and the origin."""
    points = vehicle.contact_points[:, :3]
    size = np.maximum(np.ptp(points, axis=0), _LEAST_THICKNESS_M)
    return [shape for shape in shapes_of(vehicle, 'collision') if shape.is_usable] or [
        Shape('box', tuple(size), Pose(position=points.min(axis=0) + size / 2))]


class Scene:
    def __init__(self, batches: Sequence[Tiles], world: World | None, collide: bool) -> None:
        self.client = Client()
        self._batches, self._obstacle_shapes = batches, world.collisions if world else []
        self._vehicle_mask = OBSTACLE | GROUND | VEHICLE * collide
        self._outlines = [_outline(tiles.vehicle) for tiles in batches]
        self._check_meshes([*(shape for outline in self._outlines for shape in outline),
                            *self._obstacle_shapes])
        self._built_from: list[Array] = []
        self.bodies: list[int] = []  # those of the vehicles, batch after batch
        self.obstacles: list[int] = []
        self.grounds: list[int] = []  # that of each vehicle

    def refresh(self) -> bool:
        """Follow the properties, and return whether that gave new bodies.

        Bullet can't move a body's principal axes, and frees shapes only when it is reset. So all
        is built anew.
        """
        now = [tiles.read(name) for tiles in self._batches for name in _BUILT_FROM]
        if self._built_from and all(map(np.array_equal, now, self._built_from)):
            return False
        self.client.call('resetSimulation')
        # A fixed order and count of iterations, so that a flight repeats.
        self.client.call('setPhysicsEngineParameter', fixedTimeStep=self._batches[0].dt,
                         deterministicOverlappingPairs=1, solverResidualThreshold=0,
                         contactSlop=0, enableFileCaching=0)
        self.obstacles = [self._fix(self.client.load('collision', [shape], is_fixed=True),
                                    OBSTACLE) for shape in self._obstacle_shapes]
        heights = np.concatenate([tiles.read('ground_height') for tiles in self._batches]).tolist()
        planes = {height: self._add_ground(height) for height in sorted(set(heights))}
        self.grounds = [planes[height] for height in heights]
        self.bodies = [body for tiles, outline in zip(self._batches, self._outlines, strict=True)
                       for body in self._add_vehicles(tiles, outline)]
        for body, own in zip(self.bodies, self.grounds, strict=True):
            for plane in set(planes.values()) - {own}:
                self.client.call('setCollisionFilterPair', body, plane, -1, -1, False)
            self.forget_contacts(body)
        self._built_from = now
        return True

    def forget_contacts(self, body: int) -> None:
        """Bullet remembers contact points between steps, until a body's filter is set."""
        self.client.call('setCollisionFilterGroupMask', body, -1, VEHICLE, self._vehicle_mask)

    def _check_meshes(self, shapes: list[Shape]) -> None:
        for shape in {shape.mesh: shape for shape in shapes if shape.mesh}.values():
            if not shape.is_usable:
                raise InputError(f'{shape.mesh}: this collision mesh is not on this machine; put '
                                 'it there.')
            if not self.client.can_read(shape):
                raise InputError(f'{shape.mesh_path}: Bullet cannot read this collision mesh; '
                                 'save it as STL, OBJ or DAE.')

    def _add_ground(self, height: float) -> int:
        plane = self.client.call('createCollisionShape', self.client.api.GEOM_PLANE)
        return self._fix(self.client.call('createMultiBody', 0, plane, basePosition=(0, 0, height),
                                          useMaximalCoordinates=True), GROUND)

    def _fix(self, body: int, group: int) -> int:
        # Bullet combines two bodies' constants, and these leave the vehicle's as they are.
        self.client.call('changeDynamics', body, -1, lateralFriction=1, contactStiffness=1e18,
                         contactDamping=0)
        self.client.call('setCollisionFilterGroupMask', body, -1, group, VEHICLE)
        return body

    def _add_vehicles(self, tiles: Tiles, outline: list[Shape]) -> list[int]:
        bodies, turns = [], []
        for mass, center, entries, stiffness, damping, friction, _ in zip(
                *map(tiles.read, _BUILT_FROM), strict=True):
            moments, axes = np.linalg.eigh(inertia_matrix(entries))
            principal = Pose(axes * np.sign(np.linalg.det(axes)), center)
            body = self.client.load('collision', [shape.moved(principal.inverse)
                                                  for shape in outline], is_fixed=False)
            # By default Bullet computes its own inertia, and damps.
            self.client.call('changeDynamics', body, -1, mass=mass, linearDamping=0,
                             angularDamping=0, lateralFriction=friction,
                             contactStiffness=stiffness, contactDamping=damping)
            self.client.call('changeDynamics', body, -1, localInertiaDiagonal=moments.tolist())
            bodies.append(body)
            turns.append(principal.quaternion)
        tiles.write('principal_turn', turns)
        return bodies
