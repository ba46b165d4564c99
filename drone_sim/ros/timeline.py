"""Simulated time: stepping the vehicles to the next thing that is due, and publishing it."""

from collections.abc import Sequence

from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from drone_sim.errors import InputError
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.ros.craft import Craft
from drone_sim.ros.inbox import LATCHED, RELIABLE
from drone_sim.ros.live_scenario import LiveScenario
from drone_sim.ros.messages import to_stamp
from drone_sim.ros.parameters import Parameters
from drone_sim.simulation.fleet import Fleet

# Even between rare states, commands are taken up this often.
_LONGEST_TICK_S = 0.01


def check_rates(parameters: Parameters) -> None:
    for slow, fast in (('publish_rate', 'physics_rate'), ('tf_rate', 'publish_rate')):
        if parameters[slow] > parameters[fast]:
            raise InputError(f'The parameter {slow} is {parameters[slow]:g}, above the {fast} of '
                             f'{parameters[fast]:g}; lower the one, or raise the other.')


class Timeline:
    """Counts steps twice: since the reset, for all that is due, and in all, for the stamps."""

    def __init__(
        self, node: Node, parameters: Parameters, fleet: Fleet | LiveScenario,
        crafts: Sequence[Craft],
    ) -> None:
        self._parameters, self._fleet, self._crafts = parameters, fleet, crafts
        self._rate = parameters['physics_rate']
        self._states_per_step = parameters['publish_rate'] / self._rate
        self._transforms_per_step = parameters['tf_rate'] / self._rate or self._states_per_step
        self._longest_tick = max(1, round(_LONGEST_TICK_S * self._rate))
        self._clock_topic = node.create_publisher(Clock, '/clock', RELIABLE) if (
            parameters['publish_clock']) else None
        self._tf_topic = node.create_publisher(TFMessage, '/tf', RELIABLE)
        self._static_topic = node.create_publisher(TFMessage, '/tf_static', LATCHED)
        self._clock, self._tf, self._static = Clock(), TFMessage(), TFMessage()
        self._all_steps = self._step = self._next_state = self._next_tick = self._next_tf = 0
        self.stamp_ns = 0  # of the latest state
        self.period_begins = True

    @property
    def time(self) -> float:
        """What /clock says."""
        return float(self._all_steps / self._rate)

    @property
    def next_time(self) -> float:
        return float((self._all_steps + self._next_tick - self._step) / self._rate)

    def restart(self, is_first: bool = False) -> None:
        self._fleet.restart([craft.start(self._parameters) for craft in self._crafts],
                            self._parameters['seed'])
        self._step = self._next_tf = 0
        for craft in self._crafts:
            craft.commands.forget()
            craft.state.forget()
        self.configure_sensors()
        if is_first:
            self._publish(jumped=True)
        else:
            self.jump()

    def jump(self) -> None:
        """Publish a state that was set, one period on, so that earlier commands are stale."""
        self._all_steps += next_sample_step(0, self._states_per_step)
        self._publish(jumped=True)

    def configure_sensors(self) -> None:
        for craft in self._crafts:
            craft.sensors.configure(self._step)
        self._find_next_tick()
        static = [each for craft in self._crafts for each in craft.sensors.static_transforms()]
        if static != self._static.transforms:
            self._static.transforms = static
            self._static_topic.publish(self._static)

    def tick(self) -> None:
        timeout = self._parameters['command_timeout']
        for craft in self._crafts:
            craft.commands.apply(timeout, self.period_begins)
        steps = self._next_tick - self._step
        self._fleet.step(steps)
        if isinstance(self._fleet, LiveScenario) and self._fleet.result:
            return  # It may have ended between two states, or diverged.
        self._step += steps
        self._all_steps += steps
        self._publish(jumped=False)

    def repeat_state(self) -> None:
        for craft in self._crafts:
            craft.state.publish_odometry()

    def _publish(self, jumped: bool) -> None:
        step, stamp_ns = self._step, round(self._all_steps * 1e9 / self._rate)
        stamp = to_stamp(stamp_ns)
        self.period_begins = is_state = jumped or step >= self._next_state
        due = [craft for craft in self._crafts if is_state or step >= craft.sensors.next_step]
        if due and self._clock_topic and self._clock_topic.get_subscription_count():
            self._clock.clock = stamp
            self._clock_topic.publish(self._clock)
        reports = [craft.member.observe() for craft in due]
        for craft in due:
            craft.sensors.publish(step, stamp, everything=jumped)
        if is_state:
            self.stamp_ns = stamp_ns
            self._next_state = next_sample_step(step, self._states_per_step)
            if jumped or step >= self._next_tf:
                self._next_tf = next_sample_step(step, self._transforms_per_step)
                if self._tf_topic.get_subscription_count():
                    self._tf.transforms = [craft.state.transform(stamp, report)
                                           for craft, report in zip(due, reports, strict=True)]
                    self._tf_topic.publish(self._tf)
            if isinstance(self._fleet, LiveScenario):
                self._fleet.publish_goal(stamp_ns)
            for craft, report in zip(due, reports, strict=True):
                craft.state.publish(stamp, report)
                craft.commands.expect(stamp_ns, jumped)
                # Last, so that a controller which it wakes finds the rest there already.
                craft.state.publish_odometry()
        self._find_next_tick()

    def _find_next_tick(self) -> None:
        self._next_tick = int(min(self._next_state, self._step + self._longest_tick,
                                  *[craft.sensors.next_step for craft in self._crafts]))
