"""The services that add and delete vehicles and obstacles."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from simulation_interfaces import msg, srv

from drone_sim.errors import DescriptionError, InputError, TopicError, XacroRefusedError
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.fleet_file import FleetEntry, Origin, name_flaw, origin_of
from drone_sim.ros.simulator.run_control import RunControl
from drone_sim.ros.simulator.standard.poses import placement_of
from drone_sim.ros.simulator.standard.results import RefusedError, result_of, serve
from drone_sim.ros.simulator.standard.spawned_obstacles import is_entry, obstacles_in
from drone_sim.ros.simulator.standard.states import find, pose_of
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.loader import locate_description, presets, vehicle_from_text
from drone_sim.vehicle.parts.sensors import ROS_NAME, ROS_NAME_REMEDY
from drone_sim.vehicle.pose import rpy_from_quaternion
from drone_sim.vehicle.xml.expand import read_file
from drone_sim.vehicle.xml.remarks import listing
from drone_sim.world import Obstacle

MAX_ENTITIES = 256

_CODES = srv.SpawnEntity.Response

_Loaded = dict[tuple[str, bytes | str], Vehicle]  # within one request, by source and content


@contextlib.contextmanager
def _refusing_mistakes() -> Iterator[None]:
    try:
        yield
    except XacroRefusedError as error:
        raise RefusedError(_CODES.UNSUPPORTED_FORMAT, str(error)) from None
    except InputError as error:
        raise RefusedError(_CODES.RESOURCE_PARSE_ERROR, str(error)) from None


def _resource_of(message: Any) -> Any:
    """From its release 2.0 on, the standard keeps the uri in a message of its own."""
    return getattr(message, 'entity_resource', message)


def _spawnables(request: srv.GetSpawnables.Request) -> dict[str, object]:
    spawnables = []
    for name in presets():
        spawnable = msg.Spawnable(description=f'The preset {name}')
        _resource_of(spawnable).uri = name
        spawnables.append(spawnable)
    result = result_of()
    if request.sources:  # The standard wants them named, in a success.
        result.error_message = (f'These sources are not searched: {listing(request.sources):.400}'
                                '. Spawn a file by its path.')
    return {'spawnables': spawnables, 'result': result}


class SpawningServices:
    def __init__(self, node: BaseNode, control: RunControl) -> None:
        self._parameters, inbox = node.parameters, node.inbox
        self._control, self._entities = control, control.entities
        serve(inbox, srv.SpawnEntity, 'spawn_entity', lambda request: self._spawn(request, {}))
        if hasattr(srv, 'SpawnEntities'):
            serve(inbox, srv.SpawnEntities, 'spawn_entities', self._spawn_several)
        serve(inbox, srv.DeleteEntity, 'delete_entity', self._delete)
        serve(inbox, srv.GetSpawnables, 'get_spawnables', _spawnables)

    def _spawn_several(self, request: Any) -> dict[str, object]:
        if len(request.spawn_requests) > MAX_ENTITIES:
            raise InputError(f'That is past the limit of {MAX_ENTITIES} vehicles; ask for fewer.')
        results, loaded, failed = [], _Loaded(), 0
        for one in request.spawn_requests:
            try:
                results.append(msg.SpawnResult(**self._spawn(one, loaded), result=result_of()))
            except InputError as error:
                results.append(msg.SpawnResult(result=result_of(error)))
                failed += 1
        refusal = RefusedError(
            srv.SpawnEntities.Response.ENTITIES_SPAWN_FAILED,
            f'{failed} of {len(results)} were not spawned; their results say why.')
        return {'results': results, 'result': result_of(refusal if failed else None)}

    def _spawn(self, request: Any, loaded: _Loaded) -> dict[str, object]:
        self._refuse_beside_scenario()
        pose = request.initial_pose
        start = placement_of(self._entities, pose.header, pose.pose, None, _CODES.INVALID_POSE)
        may_rename = request.allow_renaming or not request.name
        if request.name:  # A bad one is refused before the description is loaded, which is slow.
            self._name(request.name, may_rename)
        source, content, is_trusted = self._read(_resource_of(request))
        with _refusing_mistakes():
            found = obstacles_in(
                source, content,
                lambda stated: self._name(request.name or stated or 'obstacle', may_rename),
                self._parameters['allow_xacro'])
        if found:
            name, at_origin = found
            obstacles = [obstacle.moved(pose_of(start)) for obstacle in at_origin]
            self._control.change_world(
                lambda world: world.with_obstacles(obstacles, self._entities.obstacles.time))
            return {'entity_name': name}
        if len(self._entities) == MAX_ENTITIES:
            raise InputError(f'The node has its limit of {MAX_ENTITIES} vehicles; delete one.')
        vehicle, origin = self._load(source, content, is_trusted, loaded)
        name = self._name(request.name or vehicle.name, request.allow_renaming)
        initial = {'initial_position': list(start.position),
                   'initial_attitude': rpy_from_quaternion(np.array(start.orientation)).tolist()}
        entry = FleetEntry(name, vehicle, f'{name}/', initial, origin,
                           self._namespace(request.entity_namespace, name))
        for other in self._entities:
            if other.entry.body_frame == entry.body_frame:
                raise RefusedError(_CODES.NAME_NOT_UNIQUE, f'"{other.name}" has the frame '
                                   f'"{entry.body_frame}" already; choose another name.')
        try:
            self._control.spawn(entry)
        except TopicError as error:
            raise RefusedError(_CODES.NAMESPACE_INVALID, str(error)) from None
        return {'entity_name': name}

    def _delete(self, request: srv.DeleteEntity.Request) -> None:
        name = request.entity
        is_obstacle = not self._entities.get(name) and name in self._entities.obstacles.world
        entity = None if is_obstacle else find(self._entities, name)
        self._refuse_beside_scenario()
        if entity is None or isinstance(entity, Obstacle):
            self._control.change_world(lambda world: world.without(name))
        else:
            self._control.delete(entity)

    def _refuse_beside_scenario(self) -> None:
        if self._control.timeline.scenario:
            raise RefusedError(msg.Result.RESULT_FEATURE_UNSUPPORTED,
                               'A scenario flies its one vehicle; start the node without it.')

    def _name(self, wanted: str, may_rename: bool) -> str:
        if may_rename:
            base = re.sub('^[^A-Za-z]+', '', '_'.join(re.findall('[A-Za-z0-9]+', wanted[:50])))
            names = (f'{base or "vehicle"}_{number}' for number in itertools.count(1))
            return next(name for name in itertools.chain([wanted, base], names)
                        if not self._refusal_of(name))
        if refusal := self._refusal_of(wanted):
            raise refusal
        return wanted

    def _refusal_of(self, name: str) -> RefusedError | None:
        if self._entities.get(name) or name in self._entities.obstacles.world:
            return RefusedError(_CODES.NAME_NOT_UNIQUE, f'There is an entity "{name}" already; '
                                'choose another name, or set allow_renaming.')
        if flaw := name_flaw(name, self._parameters.has_names_under(name)):
            return RefusedError(_CODES.NAME_INVALID, flaw[0].upper() + flaw[1:])
        return None

    def _namespace(self, given: str, name: str) -> str:
        """It is under the node's own, whether or not it begins with a slash."""
        namespace = given.strip('/') or name
        if not all(map(ROS_NAME.fullmatch, namespace.split('/'))):
            raise RefusedError(_CODES.NAMESPACE_INVALID, f'The namespace "{given[:80]}" is not a '
                               f'ROS name; between its slashes, {ROS_NAME_REMEDY}')
        for other in self._entities:
            of_sensors = map(other.entry.topic, other.handle.batch.models.sensors)
            if namespace in (other.entry.topic('').rstrip('/'), *of_sensors):
                raise RefusedError(_CODES.NAMESPACE_INVALID, f'"{other.name}" has its '
                                   f'topics in "{namespace}"; give each its own namespace.')
        return namespace

    def _load(self, source: str, content: bytes | str, is_trusted: bool, loaded: _Loaded,
              ) -> tuple[Vehicle, Origin]:
        """A user's description is loaded anew, since any file that it names may have changed."""
        origin = origin_of(source)
        for entity in self._entities:
            if origin and entity.entry.origin == origin:  # Loading it would stall the others.
                return entity.entry.vehicle, origin
        if (source, content) not in loaded:
            with _refusing_mistakes():
                loaded[source, content] = vehicle_from_text(
                    content, source, may_run_xacro=is_trusted or self._parameters['allow_xacro'])
        return loaded[source, content], origin

    def _trusted_files(self) -> list[Path]:
        """The presets, and those that the node was started with."""
        sources = {entry.vehicle.source for entry in self._entities.listed} - {'robot_description'}
        return [*presets().values(), *map(Path, sorted(filter(os.path.isfile, sources)))]

    def _read(self, resource: Any) -> tuple[str, bytes | str, bool]:
        """Return what to call it, its content, and whether it may run xacro in any case."""
        if not resource.uri:
            if not resource.resource_string.strip():
                raise RefusedError(_CODES.NO_RESOURCE, "Give a preset's name or a file as the "
                                   'uri, or a URDF as the resource_string.')
            text = resource.resource_string
            if '<' not in text.lstrip()[:2] and not is_entry(text):
                raise RefusedError(_CODES.UNSUPPORTED_FORMAT, 'The resource_string is not XML; '
                                   'give URDF, SDF or MJCF, or an obstacle such as '
                                   "{box: [1, 1, 1]}, or put a preset's name in uri.")
            return 'resource_string', resource.resource_string, False
        try:
            path = locate_description(resource.uri, self._parameters['allow_xacro'])
            if not path.is_file():  # A pipe would keep the node waiting.
                raise DescriptionError(f'{path}: this is not a file; check the path.')
            # By its own path, or a link to it would bring its own includes.
            trusted = next(filter(path.samefile, self._trusted_files()), None)
            path = trusted or path
            content = read_file(path)
        except XacroRefusedError as error:
            raise RefusedError(_CODES.UNSUPPORTED_FORMAT, str(error)) from None
        except (InputError, OSError, ValueError) as error:
            raise RefusedError(msg.Result.RESULT_NOT_FOUND, str(error)) from None
        if path.suffix.lower().startswith('.usd'):
            raise RefusedError(_CODES.UNSUPPORTED_FORMAT,
                               f'{path}: USD is not read; give URDF, SDF or MJCF.')
        return str(path), content, trusted is not None
