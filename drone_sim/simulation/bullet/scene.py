"""What Bullet holds: the ground, the obstacles, and a body for each vehicle."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.vectors import quaternion_product
from drone_sim.quantity import Array
from drone_sim.simulation.bullet.client import Client
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.shapes import Shape, combined_bitmask
from drone_sim.vehicle.mass import inertia_matrix
from drone_sim.vehicle.parts.contact import collision_shapes
from drone_sim.vehicle.pose import Pose
from drone_sim.world import Obstacle, World

# Collision groups.
VEHICLE, OBSTACLE, GROUND = 1, 2, 4

_BUILT_FROM = ('mass', 'center_of_mass', 'inertia', 'contact_stiffness', 'contact_damping',
               'contact_friction', 'ground_friction', 'ground_height')
_FRICTION, _GROUND_FRICTION, _HEIGHT = -3, -2, -1  # columns of those
_IMMOVABLE_KG = 1e12  # Bullet takes no heed of the velocity of a body that has no mass.
_MOST_SPARES = 64
_STORE = (0.0, 0.0, -1e6)  # where spare bodies wait
# Quaternions of 1 mrad. They are a little askew, so that each puts one corner of a box lowest.
_LEANS = [(5e-4 * x - 1e-7 * y, 5e-4 * y + 1e-7 * x, 0.0, 1.0)
          for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]


@dataclass(eq=False)
class Body:
    """One vehicle: where its numbers are in the tiles, and what stands for it in Bullet."""

    tiles: Tiles
    index: int
    vehicle: Vehicle
    id: int = -1
    ground: int = -1
    obstacles: list[int] = field(default_factory=list)  # those that it collides with

    def __getitem__(self, field: str) -> Array:
        tile, lane = divmod(self.index, WIDTH)
        return self.tiles.view(field)[tile, lane, ...]


def _constants(tiles: Tiles) -> Array:
    """A row for each vehicle, with all that its body is built from."""
    return np.column_stack([tiles.read(name) for name in _BUILT_FROM])


def _friction_factor(surface: float, vehicle: float) -> float:
    """Bullet multiplies the frictions of two bodies. This factor makes that the smaller one."""
    return surface / vehicle if surface < vehicle else 1.0


def _ground_of(constants: Array) -> tuple[float, float]:
    """The height and the friction factor of a vehicle's ground."""
    return float(constants[_HEIGHT]), _friction_factor(float(constants[_GROUND_FRICTION]),
                                                       float(constants[_FRICTION]))


class Scene:
    """Bullet can't move a body's principal axes, and frees shapes only when it is reset.

    So a changed constant builds all anew. A vehicle that joins or leaves doesn't, since the others
    would lose the contacts that Bullet remembers. One that leaves is kept as a spare.

    The ground and slippery obstacles have a copy for each friction factor that a vehicle needs.
    """

    def __init__(self, dt: float, world: World | None, collide: bool) -> None:
        self.client, self._dt = Client(), dt
        self._vehicle_mask = OBSTACLE | GROUND | VEHICLE * collide
        self.unsettled: set[int] = set()  # bodies with no step since they forgot
        self._outlines: dict[Tiles, list[Shape]] = {}
        self._built_from: dict[Tiles, Array] = {}
        self._spares: list[tuple[tuple[str, bytes], int]] = []
        self._planes: dict[tuple[float, float], int] = {}  # by height and friction factor
        self._obstacles: list[tuple[int, Shape, float]] = []  # with the friction factor
        self.bodies: list[Body] = []  # in the order in which they joined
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
            self.client.put(body, now.position, now.quaternion)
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
        if all(map(self._has_surfaces_for, rows[first:])):
            self._embody(new)
        else:
            self._build()

    def _has_surfaces_for(self, constants: Array) -> bool:
        built = {(shape.friction, factor) for _, shape, factor in self._obstacles}
        return _ground_of(constants) in self._planes and all(
            (friction, _friction_factor(friction, constants[_FRICTION])) in built
            for friction, _ in built)

    def remove(self, tiles: Tiles, index: int) -> None:
        rows = self._built_from[tiles]
        by_index = {body.index: body for body in self.bodies if body.tiles is tiles}
        gone, last = by_index[index], by_index[tiles.count]
        self.bodies.remove(gone)
        self._store(gone.id, (0, 0, 0, 1))
        self._spares.append(((gone.vehicle.urdf, rows[index].tobytes()), gone.id))
        last.index, rows[index] = index, rows[-1]
        self._built_from[tiles] = rows[:-1]
        if not tiles.count:
            del self._built_from[tiles], self._outlines[tiles]
        if len(self._spares) > _MOST_SPARES:
            self._build()

    def _store(self, body: int, orientation: ArrayLike) -> None:
        """Out of the way, and at rest."""
        self.client.call('setCollisionFilterGroupMask', body, -1, 0, 0)
        self.client.put(body, _STORE, orientation)
        self.client.call('resetBaseVelocity', body, (0, 0, 0), (0, 0, 0))

    def follow_constants(self) -> bool:
        """Return whether that gave new bodies."""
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
        self._obstacles, self.moving = [], []
        constants = [row for rows in self._built_from.values() for row in rows]
        frictions = {float(row[_FRICTION]) for row in constants}
        for obstacle in self._world.obstacles if self._world else ():
            for shape in obstacle.collisions:
                factors = {_friction_factor(shape.friction, friction) for friction in frictions}
                for factor in sorted(factors):
                    body = self._fix(self._load_obstacle(obstacle, shape), OBSTACLE, factor)
                    self._obstacles.append((body, shape, factor))
        self._planes = {ground: self._add_ground(*ground)
                        for ground in sorted(set(map(_ground_of, constants)))}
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
            self._choose_partners(body)
            self.forget_contacts(body.id)

    def _choose_partners(self, body: Body) -> None:
        """It passes through other copies than its own, and through what its mask lets pass."""
        friction = self._built_from[body.tiles][body.index, _FRICTION]
        mask = combined_bitmask(self._outlines[body.tiles])
        body.obstacles = [obstacle for obstacle, shape, factor in self._obstacles
                          if shape.collide_bitmask & mask
                          and factor == _friction_factor(shape.friction, friction)]
        fixed = {*self._planes.values(), *(obstacle for obstacle, _, _ in self._obstacles)}
        passed = sorted(fixed - {body.ground, *body.obstacles})
        for tiles, outline in self._outlines.items():
            if not combined_bitmask(outline) & mask:
                passed += [other.id for other in self.bodies if other.tiles is tiles]
        for other in passed:
            self.client.call('setCollisionFilterPair', body.id, other, -1, -1, False)

    def forget_contacts(self, body: int) -> None:
        """Bullet remembers contact points between steps, until a body's filter is set."""
        self.client.call('setCollisionFilterGroupMask', body, -1, VEHICLE, self._vehicle_mask)
        self.unsettled.add(body)

    def turn_inertias(self) -> None:
        """Bullet turns a body's inertia into the world frame only at the end of a step.

        So those that were placed take a step in which nothing touches them, while the rest sleep.
        """
        call, api = self.client.call, self.client.api
        placed = [body for body in self.bodies if body.id in self.unsettled]
        others = [body.id for body in self.bodies if body.id not in self.unsettled]
        for body in placed:
            self._store(body.id, body['for_bullet'][3:7])
        for other in others:
            call('changeDynamics', other, -1, activationState=api.ACTIVATION_STATE_ENABLE_SLEEPING
                 | api.ACTIVATION_STATE_SLEEP)
        call('stepSimulation')
        for other in others:
            call('changeDynamics', other, -1,
                 activationState=api.ACTIVATION_STATE_DISABLE_SLEEPING)
        for body in placed:
            self.forget_contacts(body.id)

    def gather_contacts(self) -> None:
        """Bullet finds one point of a flat foot in each step. Without all, a vehicle rocks."""
        poses = {body.id: body['for_bullet'][:7].tolist() for body in self.bodies
                 if body.id in self.unsettled}
        for lean in _LEANS:
            for body, pose in poses.items():
                self.client.put(body, pose[:3], quaternion_product(lean, pose[3:]))
            self.client.call('performCollisionDetection')

    def _check_meshes(self, shapes: list[Shape]) -> None:
        for shape in {shape.mesh: shape for shape in shapes if shape.mesh}.values():
            if not self.client.can_read(shape):
                raise InputError(f'{shape.mesh_path}: Bullet cannot read this collision mesh; '
                                 'save it as STL, OBJ or DAE.')

    def _add_ground(self, height: float, friction_factor: float) -> int:
        plane = self.client.call('createCollisionShape', self.client.api.GEOM_PLANE)
        return self._fix(self.client.call('createMultiBody', 0, plane, basePosition=(0, 0, height),
                                          useMaximalCoordinates=True), GROUND, friction_factor)

    def _fix(self, body: int, group: int, friction_factor: float) -> int:
        # Bullet combines two bodies' constants, and these leave the vehicle's as they are.
        self.client.call('changeDynamics', body, -1, lateralFriction=friction_factor,
                         contactStiffness=1e18, contactDamping=0)
        self.client.call('setCollisionFilterGroupMask', body, -1, group, VEHICLE)
        return body

    def _load(self, body: Body, constants: Array) -> None:
        mass, center, entries, contact = np.split(constants, [1, 4, 10])
        stiffness, damping, friction, *_ = contact.tolist()
        moments, axes = np.linalg.eigh(inertia_matrix(entries))
        principal = Pose(axes * np.sign(np.linalg.det(axes)), center)
        body['body_from_principal'][...] = principal.quaternion
        body.ground = self._planes[_ground_of(constants)]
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
