"""What the fixture gives to a test."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from nav_msgs.msg import Odometry

from drone_sim.ros.sandbox import node_command
from drone_sim.ros.testing.session import PATIENCE_S, Session
from drone_sim.ros.transport.conversion import to_nanoseconds

_ROUNDING_S = 1e-10


class PrivateSimulator(Session):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.states: list[Odometry] = self.listen(Odometry, 'odom', 5000)
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, parameters: Mapping[str, object] | None = None) -> None:
        """Start simulator_node. Unless told otherwise, it runs in lockstep, at full speed."""
        given = {name: os.fspath(value) if isinstance(value, os.PathLike) else value
                 for name, value in (parameters or {}).items()}
        # An autopilot has a lockstep of its own.
        usual = {'lockstep': not given.get('autopilot'), 'real_time_factor': 0}
        self._process = process = self.run(node_command('simulator_node', usual | given))
        # A controller that is started next would otherwise fly off before the test can see it.
        if not (given.get('fleet') or given.get('vehicle') == 'none'):
            self.until(lambda: self.states or process.poll() == 0)

    def fly_until(self, time: float, timeout: float = PATIENCE_S) -> Odometry:
        """Return the first true state from this simulated time on.

        The test fails if time stands still for `timeout` real seconds.
        """
        for state in self.states:
            if _time_of(state) >= time - _ROUNDING_S:
                return state
        while self._next_time(timeout) < time - _ROUNDING_S:
            pass
        return self.states[-1]

    def finish(self, timeout: float = 600) -> None:
        """Wait for the end of a scenario. If that fails, so does the test."""
        process = self._process
        if process is None:
            raise AssertionError('The simulator has not been started; call start() first.')
        self.until(lambda: process.poll() == 0, timeout)

    def _next_time(self, timeout: float) -> float:
        before = _time_of(self.states[-1]) if self.states else None
        self.until(lambda: self.states and _time_of(self.states[-1]) != before, timeout)
        return _time_of(self.states[-1])


def _time_of(state: Odometry) -> float:
    return to_nanoseconds(state.header.stamp) / 1e9
