"""What the node publishes again while time stands still, for those who missed it."""

from dataclasses import dataclass

from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.timeline import Timeline
from drone_sim.ros.simulator.vehicle.entity import Entity

_PERIOD_S = 0.2
_AFTER_SUBSCRIBING_S = 1.0
# In repeats, while a controller with a timer has yet to send its first command.
_REWIND_EVERY, _STATE_EVERY = 5, 25


@dataclass(frozen=True)
class _Controller:
    """What is known of whatever commands one vehicle."""

    publishers: frozenset[bytes]
    commands: int
    is_new: bool  # It has sent none since its publisher came.


class Repeats:
    def __init__(self, node: BaseNode, timeline: Timeline, entities: Entities) -> None:
        self._node, self._timeline, self._entities = node, timeline, entities
        self.due_at, self._stamp_ns = 0.0, -1
        self._listeners, self._wanted_until = 0, 0.0
        self._controllers: dict[str, _Controller] = {}
        self._peers: object = None
        self._quiet = 0  # repeats since the peers changed

    def count_listeners(self) -> None:
        self._listeners = sum(entity.state.listeners for entity in self._entities)

    def update(self, activity: str, now: float) -> None:
        timeline, recorder = self._timeline, self._entities.recorder
        if timeline.schedule.stamp_ns != self._stamp_ns:
            self._stamp_ns, self.due_at = timeline.schedule.stamp_ns, now + _PERIOD_S
            if timeline.schedule.has_timer:
                self._note_first_commands()
        elif now >= self.due_at:
            self.due_at, recorder.is_muted = now + _PERIOD_S, True
            if activity == 'waiting' and timeline.schedule.has_timer:
                self._repeat_for_timer()
            elif activity == 'waiting':
                timeline.publish_clock(timeline.schedule.state_stamp_ns)
                timeline.repeat_state(with_sensors=True)
            elif activity == 'paused' and self._is_state_wanted(now):
                timeline.repeat_state(with_sensors=False)
            recorder.is_muted = False

    def _is_state_wanted(self, now: float) -> bool:
        """While paused, the state is repeated for a moment after someone new subscribes."""
        before = self._listeners
        self.count_listeners()
        if self._listeners > before:
            self._wanted_until = now + _AFTER_SUBSCRIBING_S
        return now < self._wanted_until

    def _repeat_for_timer(self) -> None:
        """Repeated states would queue up before the next, and the timer would act on an old one.

        So a controller that flies gets the clock alone.
        """
        timeline, clock_ns = self._timeline, self._stamp_ns
        self._controllers = {entity.name: self._controller_of(entity) for entity in self._entities}
        awaited = self._entities.awaited
        controllers = [self._controllers[entity.name] for entity in awaited]
        newcomers = [controller for controller in controllers if controller.is_new]
        if newcomers:
            self.count_listeners()
            peers = self._listeners, newcomers, self._node.count_subscribers('/clock')
            self._quiet = self._quiet + 1 if peers == self._peers else 0
            self._peers = peers
            if not self._quiet:  # A node may be halfway through connecting.
                return
            if self._quiet % _STATE_EVERY == 1:
                timeline.repeat_state(with_sensors=True)
            # A timer that has let its tick pass, for want of a state, fires again after a rewind.
            if self._quiet % _REWIND_EVERY == 0 and any(new.publishers for new in newcomers):
                period_ns = 1e9 / self._node.parameters['command_rate']
                clock_ns = int(max((clock_ns + 1) // period_ns - 1, 0) * period_ns)
        elif not all(entity.is_delivered for entity in awaited):
            return  # If a state was lost with its clock, this one would overtake it.
        timeline.publish_clock(clock_ns)

    def _note_first_commands(self) -> None:
        """So that a controller which takes another's place is seen to be new."""
        for entity in self._entities:
            if entity.commands.queue.taken == 1:
                publishers = entity.commands.first_publishers
                self._controllers[entity.name] = _Controller(publishers, 1, False)

    def _controller_of(self, entity: Entity) -> _Controller:
        before = self._controllers.get(entity.name, _Controller(frozenset(), 0, True))
        publishers, taken = entity.commands.publishers, entity.commands.queue.taken
        if taken == before.commands:
            is_new = before.is_new or publishers != before.publishers
        else:
            is_new = bool(before.publishers) and publishers.isdisjoint(before.publishers)
        return _Controller(publishers, taken, is_new or taken <= 0)
