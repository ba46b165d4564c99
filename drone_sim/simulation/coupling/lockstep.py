"""One vehicle's commands from outside. In lockstep, each is matched to a state or a timer."""

import collections
from collections.abc import Mapping

from drone_sim.errors import InputError
from drone_sim.simulation.handle import VehicleHandle

_MAX_WAITING = 100_000


class CommandQueue:
    def __init__(self, handle: VehicleHandle, lockstep: bool, has_timer: bool = False) -> None:
        self._handle, self._lockstep = handle, lockstep
        self._answers_states = lockstep and not has_timer
        self.taken = 0  # how many the rotors have had since the stamps began
        self._waiting: collections.deque[tuple[list[float], Mapping[int, float]]] = (
            collections.deque())
        self._wanted_stamp_ns: int | None = None
        self.ignored_stamp_ns: int | None = None

    @property
    def is_ready(self) -> bool:
        return bool(self._waiting) or self._handle.is_controlled

    @property
    def latest(self) -> list[float]:
        return list(self._waiting[-1][0] if self._waiting
                    else self._handle.field('rotor.command_rpm'))

    def clear(self) -> None:
        self._waiting.clear()

    def expect(self, stamp_ns: int, jumped: bool) -> None:
        """Note that a new state is out. After a jump, what answered the old one is void."""
        self._wanted_stamp_ns, self.ignored_stamp_ns = stamp_ns, None
        if jumped and self._lockstep:
            self._waiting.clear()

    def offer(self, rpm: list[float], stamp_ns: int | None, angles: Mapping[int, float]) -> bool:
        """Return whether it is kept. One without a stamp counts for the next period."""
        if not self._answers_states:
            # A command that is overtaken may have named other servos.
            angles = {**self._waiting.pop()[1], **angles} if self._waiting else angles
        elif stamp_ns is not None:
            if stamp_ns != self._wanted_stamp_ns or self._waiting:
                self.ignored_stamp_ns = stamp_ns
                return False
        elif len(self._waiting) == _MAX_WAITING:
            raise InputError(f'{_MAX_WAITING} commands are waiting; send one for each state.')
        self._waiting.append((rpm, angles))
        return True

    def apply(self, is_due: bool) -> list[float] | None:
        """Give the rotors their command for the steps that follow, and return it if it is new."""
        if not self._waiting or (self._lockstep and not is_due):
            return None
        rpm, angles = self._waiting.popleft()
        self._handle.hold(rpm)
        self._handle.hold_servos(angles)
        self._wanted_stamp_ns, self.taken = None, self.taken + 1
        return rpm
