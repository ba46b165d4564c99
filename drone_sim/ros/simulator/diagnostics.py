"""How the run is going: /diagnostics, and warnings about what is wrong with it."""

import re
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from drone_sim.errors import install_hint
from drone_sim.kernel.native import can_compile
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.stalls import explain_stall
from drone_sim.ros.transport.conversion import to_stamp
from drone_sim.ros.transport.inbox import RELIABLE
from drone_sim.simulation.coupling.schedule import Schedule

PERIOD_S = 1.0


class Diagnostics:
    def __init__(self, node: BaseNode, schedule: Schedule, entities: Entities) -> None:
        self._node, self._parameters, self._complaints = node, node.parameters, node.complaints
        self._schedule, self._entities = schedule, entities
        self._topic = node.create_publisher(DiagnosticArray, '/diagnostics', RELIABLE)
        self._real, self._simulated = time.monotonic(), schedule.time
        self._slow_reports = self._stalled_reports = 0

    def report(self, activity: str) -> None:
        """`activity` is running, waiting, paused or diverged."""
        now, wanted = time.monotonic(), self._parameters['real_time_factor']
        achieved = max(self._schedule.time - self._simulated, 0) / (now - self._real)
        stalled = self._schedule.time == self._simulated
        self._real, self._simulated = now, self._schedule.time
        level = DiagnosticStatus.ERROR if activity == 'diverged' else DiagnosticStatus.OK

        is_free = activity == 'running' and not self._parameters['lockstep'] and not stalled
        self._slow_reports = self._slow_reports + 1 if is_free and achieved < 0.9 * wanted else 0
        if self._slow_reports >= 2:
            level, activity = DiagnosticStatus.WARN, 'slower than real_time_factor'
            remedy = 'Lower that, or the rates.' if can_compile() else (
                f'The physics runs uncompiled, without llvmlite. {install_hint()}')
            self._complaints.warn('slow', f'The simulation runs at {achieved:.2f} times real '
                                  f'time, and real_time_factor is {wanted:g}. {remedy}', 30)
        is_stuck = activity == 'waiting' and stalled and self._parameters['lockstep']
        self._stalled_reports = self._stalled_reports + 1 if is_stuck else 0
        values = {'real_time_factor': f'{achieved:.4g}', 'time': f'{self._schedule.time:.3f}'}
        if is_stuck:
            values['stall'] = self._explain_stall()
        if self._parameters['publish_clock'] and self._node.count_publishers('/clock') > 1:
            self._complaints.warn('clock', 'Something else publishes /clock too; stop it, or set '
                                  'publish_clock to false on one of the two.', period=30)
        self._publish(level, activity, values)

    def _explain_stall(self) -> str:
        awaited, cause = explain_stall(self._node, self._schedule, self._entities)
        text = f'Lockstep waits at {self._schedule.time:.3f} s for {awaited}. {cause}'
        # Nodes that start together take a moment to find each other.
        if self._stalled_reports >= 2:
            self._complaints.warn(f'stall {awaited} ' + re.sub(r'\d', '', cause), text, period=30)
        return text

    def _publish(self, level: bytes, activity: str, values: dict[str, str]) -> None:
        for entity in self._entities:
            age = entity.commands.age
            values[entity.entry.parameter('command_age')] = 'inf' if age is None else f'{age:.6g}'
        message = DiagnosticArray(status=[DiagnosticStatus(
            level=level, name=self._node.get_fully_qualified_name().lstrip('/'), message=activity,
            hardware_id='drone_sim',
            values=[KeyValue(key=key, value=value) for key, value in values.items()])])
        message.header.stamp = to_stamp(self._schedule.state_stamp_ns)
        self._topic.publish(message)
