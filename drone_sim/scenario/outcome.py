"""What came of a run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Check:
    """An expectation's verdict. `time` is when it was reached, and NaN if it never was.

    `margin` is how far its comparison was from going the other way, and negative for a failure.
    `condition` is what was expected, and when. It is the name too, unless one was given.
    """

    name: str
    passed: bool
    time: float
    detail: str  # why it failed, with the values involved; empty for a pass
    margin: float | None = None
    condition: str = ''

    def __str__(self) -> str:
        return f'{self.name}: {self.detail}' if self.detail else self.name


@dataclass(frozen=True)
class Mark:
    """An event that fired, or word from a firmware. While that starts, the time is NaN."""

    time: float
    name: str
    message: str

    def __str__(self) -> str:
        when = 'starting' if math.isnan(self.time) else f'{self.time:.10g} s'
        return f'{when}: {self.name}' + (f': {self.message}' if self.message else '')


@dataclass(frozen=True)
class Result:
    """`error` says why a run stopped short, such as by diverging. `final` has the outputs."""

    end_time: float
    checks: tuple[Check, ...]
    error: str
    final: Mapping[str, float]
    events: tuple[Mark, ...] = ()
    firmware: tuple[Mark, ...] = ()  # an autopilot's, named mode, message or refusal
    unfired: tuple[str, ...] = ()  # the names of the events that never fired

    @property
    def passed(self) -> bool:
        """Whether it flew to its end, and met every expectation."""
        return not self.error and all(check.passed for check in self.checks)

    def lines(self) -> list[str]:
        """The verdicts, as `drone-sim run` prints them."""
        lines = [f'note  the event "{name}" never fired' for name in self.unfired]
        for check in self.checks:
            if check.condition not in ('', check.name):
                check = replace(check, name=f'{check.name} ({check.condition})')
            lines.append(f'{"pass" if check.passed else "FAIL"}  {check}')
        return [*lines, self._verdict()]

    def _verdict(self) -> str:
        if self.error:
            return f'FAILED: {self.error}'
        if self.passed:
            verdict = (f'PASSED: {len(self.checks)} expectations, in {self.end_time:.10g} s of '
                       'flight')
        else:
            failed = sum(not check.passed for check in self.checks)
            verdict = f'FAILED: {failed} of {len(self.checks)} expectations'
        if count := len(self.unfired):
            verdict += f'; {count} {"event" if count == 1 else "events"} never fired'
        return verdict
