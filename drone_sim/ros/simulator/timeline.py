"""Stepping the vehicles to the next thing that is due, and publishing it."""

import math

from rosgraph_msgs.msg import Clock

from drone_sim.autopilot.link import step_with
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.rates import timer_rate
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.live_scenario import LiveScenario
from drone_sim.ros.simulator.transforms import Transforms
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.ros.transport.inbox import RELIABLE
from drone_sim.ros.transport.packing import pack_stamp
from drone_sim.simulation import Airspace
from drone_sim.simulation.coupling.schedule import Schedule
from drone_sim.simulation.start import restart


class Timeline:
    """A scenario restarts and steps its vehicle itself."""

    def __init__(self, node: BaseNode, airspace: Airspace, entities: Entities,
                 scenario: LiveScenario | None) -> None:
        self._parameters = parameters = node.parameters
        self._entities, self.scenario = entities, scenario
        self._step = (scenario or airspace).step
        rate = parameters['physics_rate']
        self.schedule = Schedule(rate, parameters['publish_rate'], timer_rate(parameters))
        entities.autopilots.clock_ns = lambda: self.schedule.stamp_ns
        self._transforms_per_step = (parameters['tf_rate'] or parameters['publish_rate']) / rate
        self._clock_topic = None
        if parameters['publish_clock']:
            self._clock_topic = node.create_publisher(Clock, '/clock', RELIABLE)
        self._clock, self.transforms = Clock(), Transforms(node, entities)
        self._next_tf = self._steps_ahead = 0

    @property
    def next_time(self) -> float:
        return self.schedule.time + self._steps_ahead / self.schedule.rate

    def restart(self) -> None:
        """Put every vehicle at its start. `jump` has to follow."""
        seed = self._parameters['seed']
        self._entities.obstacles.rewind()
        if self.scenario:
            self.scenario.restart(seed)
        else:
            for entity in self._entities:
                restart(entity.handle, entity.start, seed)
            # Again, so that no first sample feels a wake from where another vehicle was before.
            for batch in self._entities.batches:
                batch.settle()
        self.schedule.step = self._next_tf = 0
        for entity in self._entities:
            entity.commands.forget(0.0)
            entity.state.forget(0.0)
        self.configure_sensors()

    def jump(self, to_time_zero: bool = False) -> None:
        """Publish a state that was set."""
        if to_time_zero:
            self.schedule.rewind()
            for entity in self._entities:
                entity.state.note_jump()
        else:
            self.schedule.skip_period()
        self.publish(is_state=True, jumped=True)

    def start_spawned(self, entity: Entity) -> None:
        """Start a vehicle that joins. Time and the other vehicles are left as they are."""
        schedule = self.schedule
        restart(entity.handle, entity.start, self._parameters['seed'], schedule.step)
        entity.commands.forget(self._vehicle_time)
        entity.state.forget(self._vehicle_time)
        entity.sensors.configure(schedule.step)
        self.refresh_fleet()
        if schedule.period_begins or not self._parameters['lockstep']:
            reports = [entity.handle.report()]
            entity.sensors.publish(schedule.step, schedule.stamp_ns, everything=True)
            self.transforms.publish([entity], reports, schedule.stamp_ns)
            self._publish_states([entity], reports, jumped=True)

    def configure_sensors(self) -> None:
        for entity in self._entities:
            entity.sensors.configure(self.schedule.step)
        self.transforms.take_up_sensors()
        self.refresh_fleet()

    def refresh_fleet(self) -> None:
        """After a change to the vehicles or their sensors."""
        self._find_next_tick()
        self.transforms.refresh()

    def tick(self, steps_left: float = math.inf, most_steps: float = math.inf) -> int:
        """Return the steps taken. After the last of `steps_left`, a state goes out in any case."""
        timeout, time = self._parameters['command_timeout'], self._vehicle_time
        is_command_due = self.schedule.is_command_due
        for entity in self._entities:
            entity.commands.apply(time, timeout, is_command_due)
        links = self._entities.autopilots.links
        steps = int(min(self._steps_ahead, steps_left, most_steps))
        try:
            if links:
                steps = step_with(links, self._advance, steps)  # fewer, if a firmware is late
            elif steps:
                self._advance(steps)
        finally:
            self._find_next_tick()
        # A scenario may have ended between two states, or diverged.
        if steps and not (self.scenario and self.scenario.result):
            self.publish(is_state=steps == steps_left)
        return steps

    def repeat_state(self, with_sensors: bool) -> None:
        for entity in self._entities:
            if with_sensors:
                entity.sensors.repeat()
                entity.state.publish_joints()
            entity.state.publish_odometry()

    @property
    def _vehicle_time(self) -> float:
        return self.schedule.step / self.schedule.rate

    def _advance(self, steps: int) -> None:
        try:
            self._step(steps)
        finally:  # Those that have not diverged have flown.
            self.schedule.advance(steps)

    def publish(self, is_state: bool, jumped: bool = False) -> None:
        """What is due; and with `is_state`, a state in any case."""
        step, stamp_ns = self.schedule.step, self.schedule.stamp_ns
        is_state = self.schedule.take_state(in_any_case=is_state)
        due = [entity for entity in self._entities
               if is_state or step >= entity.sensors.schedule.next_step]
        has_timer = self.schedule.has_timer
        if (due or is_state) and not has_timer:
            self.publish_clock(stamp_ns)
        reports = [entity.handle.report() for entity in due]
        for entity in due:
            entity.sensors.publish(step, stamp_ns, everything=jumped)
        if is_state:
            if jumped or step >= self._next_tf:
                self._next_tf = next_sample_step(step, self._transforms_per_step)
                self.transforms.publish(due, reports, stamp_ns)
            if self.scenario:
                self.scenario.publish_goal(stamp_ns)
            self._publish_states(due, reports, jumped)
        # Last, so that the timer which it sets off finds the state there already.
        if has_timer and (due or is_state or self.schedule.is_command_due):
            self.publish_clock(stamp_ns)
        self._find_next_tick()

    def publish_clock(self, stamp_ns: int) -> None:
        if self._clock_topic and self._clock_topic.get_subscription_count():
            self._clock.clock.sec, self._clock.clock.nanosec = divmod(stamp_ns, 10**9)
            self._clock_topic.publish(self._clock)

    def _publish_states(self, due: list[Entity], reports: list[list[float]], jumped: bool) -> None:
        time, stamp_ns = self._vehicle_time, self.schedule.stamp_ns
        stamp = pack_stamp(stamp_ns)
        for entity, report in zip(due, reports, strict=True):
            entity.state.publish(stamp_ns, stamp, time, report)
            entity.commands.queue.expect(stamp_ns, jumped)
            # Last, so that a controller which it wakes finds the rest there already.
            entity.state.publish_odometry()

    def _find_next_tick(self) -> None:
        next_samples = [entity.sensors.schedule.next_step for entity in self._entities]
        self._steps_ahead = self.schedule.steps_to_next(min(next_samples, default=math.inf))
