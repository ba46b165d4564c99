"""The services that list the vehicles and the obstacles, and get and set their states."""

from dataclasses import replace
from typing import Any

import numpy as np
from simulation_interfaces import srv
from simulation_interfaces.msg import EntityState, Result

from drone_sim.errors import InputError, suggest
from drone_sim.kernel.vectors import rotate
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.run_control import RunControl
from drone_sim.ros.simulator.standard.filters import matching
from drone_sim.ros.simulator.standard.poses import Placement, placement_of, present_placement
from drone_sim.ros.simulator.standard.results import RefusedError, serve
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.ros.transport.conversion import get_vector, to_message
from drone_sim.ros.transport.inbox import Inbox
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion
from drone_sim.world import Obstacle

_INVALID_POSE = 101  # Older releases of the standard don't name it.


def find(entities: Entities, name: str) -> Entity | Obstacle:
    if entity := entities.get(name) or entities.get(name.lstrip('/')):
        return entity
    for obstacle in entities.obstacles.world.obstacles:
        if obstacle.name == name:
            return obstacle
    known = [entity.name for entity in entities.with_obstacles]
    raise RefusedError(Result.RESULT_NOT_FOUND,
                       f'There is no entity "{name[:80]}". {suggest(name, known)}')


def pose_of(placement: Placement) -> Pose:
    return Pose(rotation_from_quaternion(np.array(placement.orientation)),
                np.array(placement.position))


def _is_motion(message: Any) -> bool:
    """Of a twist or an acceleration, or of None."""
    return message is not None and any(
        (*get_vector(message.linear), *get_vector(message.angular)))


class StateServices:
    def __init__(self, inbox: Inbox, control: RunControl) -> None:
        self._control, self._entities = control, control.entities
        serve(inbox, srv.GetEntities, 'get_entities', lambda request: {
            'entities': [entity.name for entity in matching(self._entities, request.filters)]})
        serve(inbox, srv.GetEntitiesStates, 'get_entities_states', self._get_states)
        serve(inbox, srv.GetEntityState, 'get_entity_state',
              lambda request: {'state': self._state_of(find(self._entities, request.entity))})
        serve(inbox, srv.SetEntityState, 'set_entity_state', self._set_state)

    def _get_states(self, request: srv.GetEntitiesStates.Request) -> dict[str, object]:
        found = matching(self._entities, request.filters)
        return {'entities': [entity.name for entity in found],
                'states': [self._state_of(entity) for entity in found]}

    def _state_of(self, entity: Entity | Obstacle) -> EntityState:
        now = present_placement(self._entities, entity)
        rate_world = rotate(now.orientation, now.rate_body)
        fields = {'header': {'frame_id': self._entities.world_frame},
                  'twist': {'linear': now.velocity, 'angular': rate_world},
                  'pose': {'position': now.position, 'orientation': now.orientation}}
        if not isinstance(entity, Obstacle):
            if entity.handle.has_diverged:
                raise RefusedError(Result.RESULT_INCORRECT_STATE, self._control.halted_by)
            linear, angular = entity.handle.accelerations_world()
            fields['acceleration'] = {'linear': linear, 'angular': angular}
        return to_message(EntityState, fields, self._control.timeline.schedule.stamp_ns)

    def _set_state(self, request: srv.SetEntityState.Request) -> None:
        entity = find(self._entities, request.entity)
        if self._control.halted_by:
            raise RefusedError(Result.RESULT_INCORRECT_STATE, self._control.halted_by)
        # From its release 2.1 on, the standard lets a request leave each part as it is.
        pose, twist, acceleration = (
            getattr(request.state, part) if getattr(request, f'set_{part}', True) else None
            for part in ('pose', 'twist', 'acceleration'))
        new = placement_of(self._entities, request.state.header, pose, twist, _INVALID_POSE,
                           present_placement(self._entities, entity))
        if isinstance(entity, Obstacle):
            if entity.path is None and (_is_motion(twist) or _is_motion(acceleration)):
                raise InputError(f'"{entity.name}" is static; give it no twist and no '
                                 'acceleration, or spawn it with a path.')
            if pose is not None or (twist is not None and entity.path is not None):
                self._move_obstacle(entity, new)
        elif pose is not None or twist is not None:
            entity.move(new.position, new.orientation, new.velocity, new.rate_body)

    def _move_obstacle(self, obstacle: Obstacle, new: Placement) -> None:
        if obstacle.path is not None or self._control.timeline.scenario:
            raise RefusedError(Result.RESULT_FEATURE_UNSUPPORTED, 'An obstacle only moves along '
                               'its path, and as a scenario has it; set the pose of one that '
                               'stands still.')
        moved = obstacle.moved(pose_of(new) @ obstacle.pose.inverse)
        self._control.change_world(lambda world: replace(world, obstacles=tuple(
            moved if other is obstacle else other for other in world.obstacles)))
