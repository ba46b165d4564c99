"""A step through Bullet.

The tiles hold the whole state, and Bullet is given it anew for every step. So resets, snapshots
and changed properties work as they do natively.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_sim.errors import InputError
from drone_sim.physics.kernel.lanes import WIDTH
from drone_sim.physics.model import Phase
from drone_sim.physics.models.handover import AIM_BEAM, HAND_OVER, NOTE_START, TAKE_BACK
from drone_sim.physics.models.motors import MOTOR_LAG
from drone_sim.physics.sensors.sampling import samples_taken
from drone_sim.physics.tiles import Chosen, Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.bullet.scene import OBSTACLE, Scene
from drone_sim.simulation.engine import Engine
from drone_sim.simulation.executive import Executive, lines_of
from drone_sim.simulation.order import INTEGRATION, MODELS
from drone_sim.vehicle.drawing import radius_of
from drone_sim.vehicle.world import World

MAX_VEHICLES = 1024

_OTHERS = [model for model in MODELS if model not in INTEGRATION]
# Bullet's Euler step takes the forces once. The rotors have by then reached the step's end.
_FORCES = (*lines_of(_OTHERS, [Phase.BEFORE]), (NOTE_START, Phase.BEFORE),
           *lines_of([MOTOR_LAG], MOTOR_LAG.phases), *lines_of(_OTHERS, [Phase.STAGE_0]),
           (HAND_OVER, Phase.STAGE_0))
_TAKE_BACK, _AIM = ((TAKE_BACK, Phase.AFTER),), ((AIM_BEAM, Phase.AFTER),)
_AFTER = tuple(lines_of(_OTHERS, [Phase.AFTER]))

_CARRYING = 0.5  # the least upward part of the normal of a surface on which a vehicle stands


@dataclass(frozen=True, eq=False)
class _Lane:
    """One vehicle's numbers, in the memory of its tile."""

    tiles: Tiles
    index: int

    def __getitem__(self, field: str) -> Array:
        tile, lane = divmod(self.index, WIDTH)
        return self.tiles.view(field)[tile, lane, ...]


class BulletEngine(Engine):
    def __init__(
        self, executives: Sequence[Executive], shared_air: bool, world: World | None,
    ) -> None:
        super().__init__(executives, shared_air)
        self._lanes = [_Lane(each.tiles, index) for each in executives
                       for index in range(each.count)]
        self._collide, self._has_warned = shared_air, False
        self._scene = Scene([each.tiles for each in executives], world, shared_air)
        self._forces, self._take_back, self._aim, self._after, self._finish, self._pose = (
            [each.schedule(lines) for each in executives] for lines in (
                _FORCES, _TAKE_BACK, _AIM, _AFTER, _TAKE_BACK + _AFTER,
                ((HAND_OVER, Phase.OBSERVE),)))
        self._touching: list[Array] = []
        self._refresh()

    def take_up_changes(self, executive: Executive) -> None:
        self._refresh()
        self._cast_beams(only_if_due=False)
        super().take_up_changes(executive)

    def note_placed(self, executive: Executive, chosen: Chosen) -> None:
        self._refresh()
        for run in self._pose:
            run()
        client = self._scene.client
        for body, given, _ in self._bodies:
            client.call('resetBasePositionAndOrientation', body, given[:3], given[3:7])
        first = next(n for n, lane in enumerate(self._lanes) if lane.tiles is executive.tiles)
        for number in first + (np.arange(executive.count) if chosen is None else np.sort(chosen)):
            self._lanes[number]['position_world'][2] += self._rise(number)
            self._scene.forget_contacts(self._scene.bodies[number])

    def note_restored(self) -> None:
        self._refresh()
        self._touching = [lane['bullet_contact'] for lane in self._lanes]
        for body in self._scene.bodies:
            self._scene.forget_contacts(body)

    def _refresh(self) -> None:
        scene = self._scene
        if scene.refresh():
            self._bodies = [(body, lane['for_bullet'], lane['from_bullet'])
                            for body, lane in zip(scene.bodies, self._lanes, strict=True)]
            self._contacts = {body: lane['bullet_contact']
                              for body, lane in zip(scene.bodies, self._lanes, strict=True)}
        self._beams = [lane for lane in self._lanes
                       if scene.obstacles and lane['range_finder_rate'] > 0]

    def _integrate(self, steps: int) -> int:
        api, client, diverged = self._scene.client.api, self._scene.client.id, 0
        for _ in range(steps):
            for run in self._forces:
                run()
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
                self._note_contacts(api.getContactPoints(physicsClientId=client))
            if self._beams:
                for run in self._take_back:
                    run()
                self._cast_beams(only_if_due=True)
            diverged = 0
            for run in self._after if self._beams else self._finish:
                diverged += run()
        return diverged

    def _note_contacts(self, points: Sequence[tuple[Any, ...]]) -> None:
        for earlier in self._touching:
            earlier[:] = 0
        self._touching, grounds = [], self._scene.grounds
        for _, first, second, _, _, _, _, normal, _, force, *_ in points:
            # The normal points at the first body.
            for body, other, upward in ((first, second, normal[2]), (second, first, -normal[2])):
                if force > 0 and (contact := self._contacts.get(body)) is not None:
                    self._touching.append(contact)
                    if upward > _CARRYING:
                        contact[0] = 1
                    if other not in grounds:
                        contact[1] = 1

    def _cast_beams(self, only_if_due: bool) -> None:
        is_aimed = False
        for lane in self._beams:
            step = float(lane['step_count'])
            per_step = float(lane['range_finder_rate']) * lane.tiles.dt
            if only_if_due and samples_taken(step, per_step) == samples_taken(step - 1, per_step):
                continue
            for run in () if is_aimed else self._aim:
                run()
            is_aimed, ends = True, lane['beam_ends']
            if np.isfinite(ends).all():
                (body, _, share, *_), = self._scene.client.call(
                    'rayTest', ends[:3], ends[3:], collisionFilterMask=OBSTACLE)
                lane['range_finder_obstacle'][...] = (
                    max(share * lane['range_finder_max_range'], 1e-12) if body >= 0 else 0)

    def _rise(self, number: int) -> float:
        """How far a vehicle must go up to be clear of all that it overlaps."""
        scene, lane, (body, given, _) = self._scene, self._lanes[number], self._bodies[number]
        others = [scene.grounds[number], *scene.obstacles, *scene.bodies[:number * self._collide]]

        def overlaps(rise: float, depth: float = 0) -> bool:
            scene.client.call('resetBasePositionAndOrientation', body,
                              given[:3] + np.array([0, 0, rise]), given[3:7])
            return any(point[8] < -depth for other in others
                       for point in scene.client.call('getClosestPoints', body, other, 0))

        sag = float(lane['mass'] * lane['gravity'] / lane['contact_stiffness'])
        if not overlaps(0, sag + 1e-4):
            return 0
        low, high = 0.0, 1e-3
        while overlaps(high):
            low, high = high, high + min(high, max(0.05, 0.02 * high))
            if high > 1e5:
                raise InputError('The vehicle starts inside an obstacle; move one of them.')
        while high - low > 1e-6:
            middle = (low + high) / 2
            low, high = (middle, high) if overlaps(middle) else (low, middle)
        if high > 4 * radius_of(lane.tiles.vehicle) and not self._has_warned:
            self._has_warned = True
            logging.getLogger('drone_sim').warning(
                'A vehicle started inside an obstacle, and was raised by %.2f m onto it.', high)
        overlaps(high)  # It stays there, for the next vehicle to meet.
        return high
