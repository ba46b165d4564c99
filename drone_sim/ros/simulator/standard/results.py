"""Answering with the standard's result codes."""

from collections.abc import Callable
from typing import Any

from simulation_interfaces.msg import Result

from drone_sim.errors import InputError
from drone_sim.ros.transport.inbox import Inbox, Reply


class RefusedError(InputError):
    """A request that changes nothing, with the code that says why."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def result_of(error: InputError | None = None) -> Result:
    if error is None:
        return Result(result=Result.RESULT_OK)
    code = error.code if isinstance(error, RefusedError) else Result.RESULT_OPERATION_FAILED
    return Result(result=code, error_message=str(error))


def serve(inbox: Inbox, kind: Any, name: str,
          action: Callable[[Any], dict[str, object] | None]) -> None:
    """`action` returns the response's fields, apart from the result, or raises InputError."""
    def answer(request: Any, reply: Reply) -> None:
        try:
            fields = {'result': result_of(), **(action(request) or {})}
        except InputError as error:
            fields = {'result': result_of(error)}
        reply(**fields)

    inbox.offer(kind, name, answer)
