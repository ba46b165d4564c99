"""What Bullet holds: the ground, the obstacles, and a body for each vehicle."""

from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.physics.kernel.lanes import WIDTH
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.bullet.client import Client
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.contact import collision_shapes
from drone_sim.vehicle.mass import inertia_matrix
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.shapes import Shape
from drone_sim.world import Obstacle, World

# Collision groups.
VEHICLE, OBSTACLE, GROUND = 1, 2, 4

_BUILT_FROM = ('mass', 'center_of_mass', 'inertia', 'contact_stiffness', 'contact_damping',
               'contact_friction', 'ground_height')
_IMMOVABLE_KG = 1e12  # Bullet takes no heed of the velocity of a body that has no mass.
_MOST_SPARES = 64
_STORE = (0.0, 0.0, -1e6)  # where spare bodies wait


@dataclass(eq=False)
class Body:
    """One vehicle: where its numbers are in the tiles, and what stands for it in Bullet."""

    tiles: Tiles
    index: int
    vehicle: Vehicle
    id: int = -1
    ground: int = -1

    def __getitem__(self, field: str) -> Array:
        tile, lane = divmod(self.index, WIDTH)
        return self.tiles.view(field)[tile, lane, ...]


def _constants(tiles: Tiles) -> Array:
    """A row for each vehicle, with all that its body is built from."""
    return np.column_stack([tiles.read(name) for name in _BUILT_FROM])


class Scene:
    """Bullet can't move a body's principal axes, and frees shapes only when it is reset.

    So a changed constant builds all anew. A vehicle that joins or leaves doesn't, since the others
    would lose the contacts that Bullet remembers. One that leaves is kept as a spare.
    """

    def __init__(self, dt: float, world: World | None, collide: bool) -> None:
        self.client, self._dt = Client(), dt
        self._vehicle_mask = OBSTACLE | GROUND | VEHICLE * collide
        self._outlines: dict[Tiles, list[Shape]] = {}
        self._built_from: dict[Tiles, Array] = {}
        self._spares: list[tuple[tuple[str, bytes], int]] = []
        self._planes: dict[float, int] = {}  # by height
        self.bodies: list[Body] = []  # in the order in which they joined
        self.obstacles: list[int] = []
        self.moving: list[tuple[int, Obstacle]] = []
        self.set_world(world)

    def set_world(self, world: World | None) -> None:
        self._check_meshes(world.collisions if world else [])
        self._world = world
        if self.bodies:
            self._build()

    def move_obstacles(self, time: float) -> None:
        """To where they are at the start of this step, with their velocity during it."""
        for body, obstacle in self.moving:
            now = obstacle.pose_at(time)
            self.client.call('resetBasePositionAndOrientation', body, now.position, now.quaternion)
            self.client.call('resetBaseVelocity', body, *obstacle.twist_during(time, self._dt))

    def add(self, tiles: Tiles, vehicle: Vehicle) -> None:
        """Give bodies to the vehicles at the end of these tiles that have none."""
        if tiles not in self._outlines:
            self._check_meshes(outline := collision_shapes(vehicle))
            self._outlines[tiles] = outline
        first, rows = len(self._built_from.get(tiles, ())), _constants(tiles)
        new = [Body(tiles, index, vehicle) for index in range(first, tiles.count)]
        self.bodies += new
        self._built_from[tiles] = rows
        if {*rows[first:, -1].tolist()} <= self._planes.keys():
            self._embody(new)
        else:
            self._build()

    def remove(self, tiles: Tiles, index: int) -> None:
        rows, own = self._built_from[tiles], [each for each in self.bodies if each.tiles is tiles]
        gone, last = (next(each for each in own if each.index == n) for n in (index, tiles.count))
        self.bodies.remove(gone)
        self.client.call('setCollisionFilterGroupMask', gone.id, -1, 0, 0)
        self.client.call('resetBasePositionAndOrientation', gone.id, _STORE, (0, 0, 0, 1))
        self.client.call('resetBaseVelocity', gone.id, (0, 0, 0), (0, 0, 0))
        self._spares.append(((gone.vehicle.urdf, rows[index].tobytes()), gone.id))
        last.index, rows[index] = index, rows[-1]
        self._built_from[tiles] = rows[:-1]
        if not tiles.count:
            del self._built_from[tiles], self._outlines[tiles]
        if len(self._spares) > _MOST_SPARES:
            self._build()

    def refresh(self) -> bool:
        """Follow the properties, and return whether that gave new bodies."""
        now = {tiles: _constants(tiles) for tiles in self._built_from}
        if all(map(np.array_equal, now.values(), self._built_from.values())):
            return False
        self._built_from = now
        self._build()
        return True

    def _build(self) -> None:
        self.client.call('resetSimulation')
        # A fixed order and count of iterations, so that a flight repeats.
        self.client.call('setPhysicsEngineParameter', fixedTimeStep=self._dt,
                         deterministicOverlappingPairs=1, solverResidualThreshold=0,
                         contactSlop=0, enableFileCaching=0)
        self.obstacles, self.moving = [], []
        for obstacle in self._world.obstacles if self._world else ():
            for shape in obstacle.collisions:
                self.obstacles.append(self._fix(self._load_obstacle(obstacle, shape), OBSTACLE))
        heights = {height for rows in self._built_from.values() for height in rows[:, -1].tolist()}
        self._planes = {height: self._add_ground(height) for height in sorted(heights)}
        self._spares = []
        self._embody(self.bodies)

    def _load_obstacle(self, obstacle: Obstacle, shape: Shape) -> int:
        if obstacle.path is None:
            return self.client.load('collision', [shape], is_fixed=True)
        body = self.client.load('collision', [shape.moved(obstacle.pose.inverse)], is_fixed=False,
                                is_hollow=True)
        self.client.call('changeDynamics', body, -1, mass=_IMMOVABLE_KG, linearDamping=0,
                         angularDamping=0)
        self.client.call('changeDynamics', body, -1, localInertiaDiagonal=[_IMMOVABLE_KG] * 3)
        self.moving.append((body, obstacle))
        return body

    def _embody(self, bodies: list[Body]) -> None:
        for body in bodies:
            self._load(body, self._built_from[body.tiles][body.index])
        for body in bodies:
            for plane in set(self._planes.values()) - {body.ground}:
                self.client.call('setCollisionFilterPair', body.id, plane, -1, -1, False)
            self.forget_contacts(body.id)

    def forget_contacts(self, body: int) -> None:
        """Bullet remembers contact points between steps, until a body's filter is set."""
        self.client.call('setCollisionFilterGroupMask', body, -1, VEHICLE, self._vehicle_mask)

    def _check_meshes(self, shapes: list[Shape]) -> None:
        for shape in {shape.mesh: shape for shape in shapes if shape.mesh}.values():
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

    def _load(self, body: Body, constants: Array) -> None:
        mass, center, entries, contact = np.split(constants, [1, 4, 10])
        stiffness, damping, friction, height = contact.tolist()
        moments, axes = np.linalg.eigh(inertia_matrix(entries))
        principal = Pose(axes * np.sign(np.linalg.det(axes)), center)
        body['body_from_principal'][...], body.ground = principal.quaternion, self._planes[height]
        for spare in self._spares:
            if spare[0] == (body.vehicle.urdf, constants.tobytes()):
                self._spares.remove(spare)
                body.id = spare[1]
                return
        shapes = [shape.moved(principal.inverse) for shape in self._outlines[body.tiles]]
        body.id = self.client.load('collision', shapes, is_fixed=False)
        # By default Bullet computes its own inertia, and damps.
        self.client.call('changeDynamics', body.id, -1, mass=mass[0], linearDamping=0,
                         angularDamping=0, lateralFriction=friction,
                         contactStiffness=stiffness, contactDamping=damping)
        self.client.call('changeDynamics', body.id, -1, localInertiaDiagonal=moments.tolist())
