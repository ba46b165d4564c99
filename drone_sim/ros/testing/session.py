"""A node in the test's own process, and the programs that the test starts beside it."""

import contextlib
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile

from drone_sim.ros.sandbox import running

PATIENCE_S = 120.0  # Only a failing test waits this long.

_Result = TypeVar('_Result')


class Session(contextlib.ExitStack):
    """Closing it ends the programs."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._log_path = folder / 'log.txt'
        self._processes: list[subprocess.Popen[bytes]] = []
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.callback(rclpy.shutdown, context=context)
        self.node = rclpy.create_node('probe', context=context)
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)

    @property
    def log(self) -> str:
        """All that the programs have printed."""
        return self._log_path.read_text(errors='replace') if self._log_path.exists() else ''

    def run(self, command: Sequence[object], **options: Any) -> 'subprocess.Popen[bytes]':
        """Start a program, such as your controller. The options are those of subprocess.Popen."""
        words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
        with self._log_path.open('a') as log:
            self._processes.append(self.enter_context(
                running(words, stdout=log, stderr=subprocess.STDOUT, **options)))
        return self._processes[-1]

    def listen(self, kind: type, topic: str, qos: QoSProfile | int = 1000) -> list[Any]:
        """Return a list of the topic's messages, which grows while the test waits."""
        messages: list[Any] = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def until(self, condition: Callable[[], _Result], timeout: float = PATIENCE_S) -> _Result:
        """Take messages until the condition is true, and return its value.

        The test fails if that takes `timeout` real seconds, or if a program fails meanwhile.
        """
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            for process in self._processes:
                if status := process.poll():
                    raise AssertionError(f'A program exited with status {status}:\n{self.log}')
            if time.monotonic() > deadline:
                raise AssertionError(f'Waited {timeout:g} s in vain:\n{self.log}')
            self._executor.spin_once(0.02)
        return result
