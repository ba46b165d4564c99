"""A step through Bullet.

The tiles hold the whole state, and Bullet is given it anew for every step. So resets, snapshots
and changed properties work as they do natively.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from drone_sim.kernel.tiles import Chosen, Contents
from drone_sim.physics.geometry.contacts import OVERLAP_TOLERANCE_M
from drone_sim.physics.geometry.solver import CARRYING
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.motion.handover import HAND_OVER, NOTE_START, TAKE_BACK
from drone_sim.physics.models.motion.integrate import EULER, INTEGRATE
from drone_sim.physics.models.rotor.motors import MOTOR_LAG
from drone_sim.physics.order import INTEGRATION, LINKAGE, ROLLING
from drone_sim.physics.selection import Line, lines_of
from drone_sim.simulation.bullet.scene import Body, Scene
from drone_sim.simulation.engines.engine import Engine
from drone_sim.simulation.engines.surroundings import rise_to_clear
from drone_sim.simulation.running.executive import Executive
from drone_sim.simulation.writing.placement import raise_by
from drone_sim.vehicle import Vehicle
from drone_sim.world import World


def _programs(models: Sequence[Model]) -> tuple[list[Line], list[Line], list[Line]]:
    """What runs before Bullet's step, what runs after it, and what hands over a pose."""
    others = [model for model in models if model not in INTEGRATION]
    # Bullet's Euler step takes the forces once. Rotors and servos are then at the step's end.
    forces = [*lines_of(others, [Phase.BEFORE]), (NOTE_START, Phase.BEFORE),
              *lines_of([*LINKAGE, MOTOR_LAG], MOTOR_LAG.phases),
              *lines_of(others, [Phase.STAGE_0]),
              *((model, Phase.STAGE_0) for model in ROLLING),
              (INTEGRATE, EULER), (HAND_OVER, Phase.STAGE_0)]
    finish = [(TAKE_BACK, Phase.AFTER), *lines_of(others, [Phase.AFTER])]
    return forces, finish, [(HAND_OVER, Phase.OBSERVE)]


class BulletEngine(Engine):
    def __init__(self, dt: float, shares_air: bool, worlds: Sequence[World]) -> None:
        super().__init__(dt, shares_air, worlds)
        self.has_one_clock = True
        self._scene = Scene(dt, self.world, shares_air)
        self._programs: dict[Executive, list[Callable[[], int]]] = {}
        self._regroup()

    def add(self, executive: Executive, vehicle: Vehicle) -> None:
        self._scene.add(executive.tiles, vehicle)
        if executive not in self._programs:
            self._programs[executive] = list(map(executive.schedule, _programs(executive.models)))
        super().add(executive, vehicle)
        self._regroup()

    def remove(self, executive: Executive, index: int) -> None:
        self._scene.remove(executive.tiles, index)
        if not executive.tiles.count:
            del self._programs[executive]
        super().remove(executive, index)
        self._regroup()

    def settle(self, executive: Executive, chosen: Chosen, changed: Collection[str] = ()) -> None:
        self._follow_constants()
        super().settle(executive, chosen, changed)

    def place(self, executive: Executive, chosen: Chosen) -> bool:
        super().place(executive, chosen)
        self._follow_constants()
        self._move_obstacles()
        for run in self._pose:
            run()
        for body_id, given, _ in self._bodies:
            self._scene.client.put(body_id, given[:3], given[3:7])
        placed = range(executive.tiles.count) if chosen is None else set(chosen.tolist())
        for number, body in enumerate(self._scene.bodies):
            if body.tiles is executive.tiles and body.index in placed:
                rise = self._rise(body, self._scene.bodies[:number])
                raise_by(body.tiles, np.array([body.index]), np.array([rise]))
                self._scene.forget_contacts(body.id)
        return True

    def save(self, executive: Executive) -> Contents:
        self._forget_contacts()
        return super().save(executive)

    def restore(self, executive: Executive, contents: Contents, steps: int) -> None:
        super().restore(executive, contents, steps)
        if not executive.tiles.any('body_from_principal'):
            self._scene.set_world(self.world)  # The snapshot is of the native engine.
        self._scene.follow_constants()
        self._regroup()
        self._forget_contacts()

    def _forget_contacts(self) -> None:
        """Bullet can't hand out the contact points that it remembers."""
        for body in self._scene.bodies:
            self._scene.forget_contacts(body.id)

    def _build_world(self) -> None:
        self._scene.set_world(self.world)
        self._regroup()

    def _move_obstacles(self) -> None:
        if self._scene.moving and self._scene.bodies:
            self._scene.move_obstacles(float(self._scene.bodies[0]['world_steps']) * self.dt)

    def _regroup(self) -> None:
        """Find every vehicle's numbers anew, since they may have moved."""
        self._forces, self._finish, self._pose = (
            [programs[n] for programs in self._programs.values()] for n in range(3))
        bodies = self._scene.bodies
        self._bodies = [(body.id, body['for_bullet'], body['from_bullet']) for body in bodies]
        self._contacts = {body.id: body['bullet_contact'] for body in bodies}
        self._grounds = {body.ground for body in bodies}
        self._touching = [contact for contact in self._contacts.values() if contact.any()]
        self._revisions = [(executive.tiles, executive.tiles.revision)
                           for executive in self._programs]

    def _has_memory_moved(self) -> bool:
        return any(tiles.revision != revision for tiles, revision in self._revisions)

    def _follow_constants(self) -> None:
        if self._scene.follow_constants() or self._has_memory_moved():
            self._regroup()

    def _rebuild_contacts(self) -> None:
        """Work out anew, from the tiles alone, what Bullet keeps from one step to the next."""
        self._scene.turn_inertias()
        self._move_obstacles()
        self._scene.gather_contacts()
        self._scene.unsettled.clear()

    def _integrate(self, steps: int) -> int:
        api, client, diverged = self._scene.client.api, self._scene.client.id, 0
        if self._has_memory_moved():
            self._regroup()
        for executive in self.vehicles:
            executive.forget_state()
        for _ in range(steps):
            for run in self._forces:
                run()
            if self._scene.unsettled:
                self._rebuild_contacts()
            self._move_obstacles()
            sent = []
            for body, given, _result in self._bodies:
                x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz = given.tolist()
                api.resetBasePositionAndOrientation(body, (x, y, z), (qx, qy, qz, qw), client)
                api.resetBaseVelocity(body, velocity := (vx, vy, vz), (wx, wy, wz), client)
                sent.append(velocity)
            api.stepSimulation(client)
            received = []
            for body, _given, result in self._bodies:
                position, orientation = api.getBasePositionAndOrientation(body, client)
                velocity, rate = api.getBaseVelocity(body, client)
                result[:] = position + orientation + velocity + rate
                received.append(velocity)
            # Only contact changes a velocity in there, and asking for it is slow.
            if received != sent or self._touching:
                self._record_contacts(api.getContactPoints(physicsClientId=client))
            diverged = 0
            for run in self._finish:
                diverged += run()
        return diverged

    def _record_contacts(self, points: Sequence[tuple[Any, ...]]) -> None:
        for earlier in self._touching:
            earlier[:] = 0
        self._touching = []
        for _, first, second, _, _, _, _, normal, _, force, *_ in points:
            # The normal points at the first body.
            for body, other, upward in ((first, second, normal[2]), (second, first, -normal[2])):
                if force > 0 and (contact := self._contacts.get(body)) is not None:
                    self._touching.append(contact)
                    if upward > CARRYING:
                        contact[0] = 1
                    if other not in self._grounds:
                        contact[1] = 1

    def _rise(self, body: Body, earlier: Sequence[Body]) -> float:
        """How far a vehicle must go up to be clear of all that it overlaps."""
        scene, given = self._scene, body['for_bullet']
        others = [body.ground, *body.obstacles]
        if self.shares_air:
            others += [other.id for other in earlier]

        def overlaps(rise: float, depth: float = 0) -> bool:
            scene.client.put(body.id, given[:3] + np.array([0, 0, rise]), given[3:7])
            return any(point[8] < -depth for other in others
                       for point in scene.client.call('getClosestPoints', body.id, other, 0))

        sag = float(body['mass'] * body['gravity'] / body['contact_stiffness'])
        if not overlaps(0, sag + OVERLAP_TOLERANCE_M):
            return 0
        rise = float(rise_to_clear(lambda rises: np.array([overlaps(rises[0])]), 1)[0])
        self.surroundings.warn_of_rise(body.vehicle, rise)
        overlaps(rise)  # It stays there, for the next vehicle to meet.
        return rise
