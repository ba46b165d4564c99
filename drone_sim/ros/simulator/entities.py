"""The vehicles of the simulator's node, as they come and go, with their parameters."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping

from drone_sim.errors import warn
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.fleet_file import FleetEntry
from drone_sim.ros.configuration.parameters import PropertyGroup
from drone_sim.ros.configuration.settings import SURROUNDINGS
from drone_sim.ros.simulator.autopilots import Autopilots
from drone_sim.ros.simulator.obstacle_markers import Obstacles
from drone_sim.ros.simulator.recorder import Recorder
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.simulation import Airspace, inputs
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.cautions import check_angles, check_sensor_rates
from drone_sim.simulation.properties import common_catalogue, require_writable
from drone_sim.vehicle import summary
from drone_sim.world import Obstacle


class Entities:
    """`listed` are the vehicles that the node starts with. Any others were spawned."""

    def __init__(self, node: BaseNode, airspace: Airspace, listed: list[FleetEntry],
                 recorder: Recorder) -> None:
        self._node, self._parameters = node, node.parameters
        self._airspace, self.listed, self.recorder = airspace, listed, recorder
        self._by_name: dict[str, Entity] = {}
        self.obstacles = Obstacles(node, airspace.engine, recorder)
        self.world_frame: str = node.parameters['world_frame']
        self.on_moved: Callable[[], None] = lambda: None
        self.autopilots = Autopilots(node)
        self._known = {name: location for name, location in common_catalogue().items()
                       if name.split('.')[0] in SURROUNDINGS}
        self._surroundings: dict[str, float] = {}  # those that were set
        world = self.obstacles.world
        self._in_world = {**world.properties, 'ground.height': world.ground_height}
        node.parameters.add_properties(PropertyGroup(
            '', {name: location.description for name, location in self._known.items()},
            self._read_surroundings, self.update_surroundings, is_shared=True))

    def __iter__(self) -> Iterator[Entity]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    @property
    def batches(self) -> list[Batch]:
        return list(dict.fromkeys(entity.handle.batch for entity in self))

    @property
    def awaited(self) -> list[Entity]:
        """Those that have no command for the next period."""
        return [entity for entity in self if not entity.commands.queue.is_ready]

    @property
    def with_obstacles(self) -> list[Entity | Obstacle]:
        return [*self, *self.obstacles.world.obstacles]

    def get(self, name: str) -> Entity | None:
        return self._by_name.get(name)

    def add(self, entry: FleetEntry) -> Entity:
        """It has yet to be restarted. If it is refused, nothing has changed."""
        if self.world_frame in (entry.frame_prefix + link for link in (
                entry.vehicle.body_frame, *entry.vehicle.attachments)):
            warn(f"{entry.vehicle.source}: a link has the name of the world's frame, "
                 f'"{self.world_frame}", which makes a loop in TF; set another world_frame, or a '
                 'frame_prefix.')
        vehicle = self.autopilots.prepare(entry.vehicle, self.obstacles.world.site)
        rate = self._parameters['publish_rate']
        ideal_imu = {} if 'imu' in vehicle.sensors else {'imu.rate': rate}
        # Those of a fleet file draw from the streams of their places in it.
        stream = self.listed.index(entry) if entry in self.listed else None
        handle = self._airspace.add(
            entry.entity_name, vehicle, stream=stream, properties=ideal_imu | self._surroundings,
            position=entry.initial.get('initial_position'))
        is_new = handle.batch not in self.batches
        with contextlib.ExitStack() as stack:
            endpoints = stack.enter_context(Endpoints(self._node, entry, self.recorder))
            endpoints.callback(self._airspace.remove, handle.name)
            entity = Entity(endpoints, handle, lambda: self.on_moved(), stream is not None)
            self.autopilots.add(entity)
            stack.pop_all()
        self._by_name[handle.name] = entity
        if stream is not None:  # One that comes back takes its old place.
            names = [listed.entity_name for listed in self.listed]
            self._by_name = {name: self._by_name[name] for name in names if name in self._by_name}
        if is_new:
            self._log(entry)
        return entity

    def remove(self, entity: Entity) -> None:
        del self._by_name[entity.name]
        entity.close()

    def warn_of_parameters(self, names: Iterable[str]) -> None:
        for batch in self.batches:
            check_sensor_rates(batch)
        for entity in self:
            prefix = entity.entry.parameter('')
            check_angles('attitude', self._parameters[f'{prefix}initial_attitude'],
                         f'{prefix}initial_attitude')
            for name in names:
                if name.startswith(f'{prefix}setpoint.'):
                    setpoint = name.removeprefix(prefix)
                    check_angles(setpoint, entity.handle[setpoint].tolist())

    def _read_surroundings(self, name: str) -> float:
        for entity in self:
            if not entity.entry.name:  # It flies alone, and a scenario may have changed them.
                return float(entity.handle[name][0])
        unset = self._in_world.get(name, float(self._known[name].quantity.default))
        return self._surroundings.get(name, unset)

    def update_surroundings(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            valid = require_writable(self._known[name], self._known)
            inputs.per_vehicle(name, value, 1, (), valid)
        for entity in self:
            entity.handle.update(values)
        self._surroundings |= values

    def _log(self, entry: FleetEntry) -> None:
        logger, vehicle = self._node.get_logger(), entry.vehicle
        alike = [listed.name for listed in self.listed if listed.vehicle is vehicle]
        names = ', '.join(alike) or entry.name
        text = summary.as_text(vehicle, self._airspace.dt)
        logger.info(f'{names}: {text}' if names else text)
        for note in vehicle.notes:
            logger.info(f'{vehicle.source}: {note}')
        for warning in vehicle.warnings:
            logger.warning(f'{vehicle.source}: {warning}')
