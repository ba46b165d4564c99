"""An action server that runs without an executor, for an Inbox to drive.

This and inbox.py hold the only uses of rclpy's private interface.
"""

import contextlib
import inspect
from collections.abc import Callable, Coroutine
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node


def _run(work: Coroutine[Any, Any, None]) -> None:
    """None of our callbacks awaits anything, so it ends at once."""
    with contextlib.suppress(StopIteration):
        work.send(None)


class PolledActionServer(ActionServer):  # type: ignore[misc]
    """`on_goal` gets each goal's handle. Its owner ends the goal later, with `finish`."""

    def __init__(self, node: Node, kind: Any, name: str, on_goal: Callable[[Any], None]) -> None:
        def on_accepted(goal: Any) -> None:
            goal.execute()
            on_goal(goal)

        super().__init__(node, kind, name, lambda _: None, handle_accepted_callback=on_accepted,
                         cancel_callback=lambda _: CancelResponse.ACCEPT)

    def notify_execute(self, goal: Any, callback: Any) -> None:
        """rclpy would hand the goal to an executor here."""

    def take_requests(self) -> None:
        _run(self.execute(self.take_data()))

    def finish(self, goal: Any, result: Any, has_succeeded: bool) -> None:
        if has_succeeded:
            end = goal.succeed
        else:
            end = goal.canceled if goal.is_cancel_requested else goal.abort
        # In later releases, ending a goal answers its client at once, so it takes the result.
        if 'response' in inspect.signature(end).parameters:
            end(result)
        else:
            end()
            _run(self._execute_goal(lambda _: result, goal))
