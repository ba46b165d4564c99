"""Whether time may advance: pausing, stepping, resetting, and what halts a run."""

from collections.abc import Callable
from dataclasses import dataclass

from drone_sim.errors import DivergenceError, FirmwareError, InputError
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.fleet_file import FleetEntry
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.timeline import Timeline
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.simulation.coupling.pacing import Pacer
from drone_sim.world import World


@dataclass
class Stepping:
    """Steps that were asked for while paused. They are taken between other requests."""

    steps_left: int
    on_end: Callable[[str], None]  # It is told why the rest was left out, or nothing.
    on_step: Callable[[int], None] | None = None  # It is told how many are left.


class RunControl:
    def __init__(self, node: BaseNode, entities: Entities, timeline: Timeline) -> None:
        self._logger, self._parameters = node.get_logger(), node.parameters
        self.entities, self.timeline, self.pacer = entities, timeline, Pacer()
        self.is_paused: bool = node.parameters['start_paused']
        self.is_stopped = False  # paused at the very start, on request
        self.was_changed = False  # Since then, a vehicle was spawned, deleted or moved.
        self.halted_by = ''  # a divergence, or the end of the scenario or of a firmware
        self.stepping: Stepping | None = None
        self.exit_status: int | None = None
        self.on_pause: Callable[[], None] = lambda: None
        entities.on_moved = self._on_moved
        timeline.restart()
        timeline.jump(to_time_zero=True)
        self.carry_on()

    @property
    def activity(self) -> str:
        if self.halted_by:
            return 'diverged'
        if self.is_paused:
            return 'paused'
        is_due = self._parameters['lockstep'] and self.timeline.schedule.is_command_due
        if is_due and (not self.entities or self.entities.awaited):
            return 'waiting'
        return 'waiting' if self.entities.autopilots.silent else 'running'

    def carry_on(self) -> None:
        """Restart the pacing, so that no burst of steps makes up for the time that has passed."""
        self.pacer.restart(self.timeline.schedule.time, self._parameters['real_time_factor'])

    def pause(self, is_paused: bool) -> None:
        if not is_paused:
            self.end_stepping('The simulation was set to play.')
        self.is_paused, self.is_stopped = is_paused, self.is_stopped and is_paused
        self.on_pause()
        self.carry_on()

    def reset(self, state: bool = True, time: bool = False, spawned: bool = False) -> None:
        """With `spawned` and `state`, the vehicles are again those that the node started with."""
        self.end_stepping('The simulation was reset.')
        entities, listed = self.entities, self.entities.listed
        if spawned:
            for entity in list(entities):
                if entity.entry not in listed:
                    self.delete(entity)
            for entry in listed if state else ():
                if not entities.get(entry.entity_name):
                    entities.add(entry)
            entities.obstacles.restore(with_deleted=state)
        if state:
            self.halted_by = ''
            self.timeline.restart()
            entities.autopilots.restart()
        for entity in entities if time else ():
            entity.commands.queue.taken = -1  # One from before may still be on its way.
        if self.halted_by and time:
            self.timeline.schedule.rewind()
        elif state or time:
            self.timeline.jump(to_time_zero=time)
        self.carry_on()

    def spawn(self, entry: FleetEntry) -> None:
        entity = self.entities.add(entry)
        try:
            self.timeline.start_spawned(entity)
        except InputError:
            self.entities.remove(entity)
            self.timeline.refresh_fleet()
            raise
        self.was_changed = True

    def change_world(self, change: Callable[[World], World]) -> None:
        self.entities.obstacles.change(change)
        self.was_changed = True

    def delete(self, entity: Entity) -> None:
        self.was_changed = True
        self.entities.remove(entity)
        self.timeline.refresh_fleet()
        if self.halted_by and not any(entity.handle.has_diverged for entity in self.entities):
            self.halted_by = ''
            self.timeline.jump()

    def tick(self, *limits: float) -> int:
        """Return the steps taken. `limits` are those of `Timeline.tick`."""
        steps, scenario, self.is_stopped = 0, self.timeline.scenario, False
        try:
            steps = self.timeline.tick(*limits)
        except DivergenceError as error:
            self.halted_by = str(error)
            self._logger.error(f'{self.halted_by} Nothing is published until then.')
        except FirmwareError as error:
            self.halted_by = f'{error}\nCall reset to start it again.'
            self._logger.error(self.halted_by)
        if self.entities.autopilots.are_starting:
            self.pacer.restart(self.timeline.next_time, self._parameters['real_time_factor'])
        if scenario and (result := scenario.result):
            self._logger.info('\n'.join(['The scenario is over.', *result.lines()]))
            self.exit_status, self.halted_by = int(not result.passed), 'The scenario is over.'
        return steps

    def continue_stepping(self) -> None:
        """Take a few of the steps that were asked for."""
        if job := self.stepping:
            if job.steps_left:
                job.steps_left -= self.tick(job.steps_left, 1 if job.on_step else job.steps_left)
                if job.on_step and not self.halted_by:
                    job.on_step(job.steps_left)
            if self.halted_by or not job.steps_left:
                self.end_stepping(self.halted_by)

    def end_stepping(self, reason: str) -> None:
        if job := self.stepping:
            self.stepping = None
            if not (self.halted_by or self.timeline.schedule.period_begins):
                self.timeline.publish(is_state=True)  # The next period begins now.
            job.on_end(reason)
            self.carry_on()

    def _on_moved(self) -> None:
        if self.halted_by:
            raise InputError('the simulation has diverged; call reset.')
        self.was_changed = True
        self.timeline.jump()
        self.carry_on()
