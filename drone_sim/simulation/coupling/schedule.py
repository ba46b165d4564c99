"""When states are due to those outside, and the stamps that they get."""

import math

from drone_sim.physics.sensors.sampling import next_sample_step

# Even between rare states, commands are taken up this often.
_LONGEST_TICK_S = 0.01


class Schedule:
    """Counts steps twice: since the reset, for all that is due, and in all, for the stamps.

    With a `timer_rate`, commands answer a timer that runs on the stamps, and not each state.
    """

    def __init__(self, physics_rate: float, state_rate: float, timer_rate: float = 0.0) -> None:
        self.rate, self._states_per_step = physics_rate, state_rate / physics_rate
        self._longest_tick = max(1, round(_LONGEST_TICK_S * physics_rate))
        self.step = self._all_steps = self._next_state = 0
        self.state_stamp_ns = 0  # of the latest state
        self.period_begins = True
        self._fires_at = math.inf  # in all steps
        self.has_timer, self._fires_per_step = timer_rate > 0, timer_rate / physics_rate
        self._set_timer()

    @property
    def is_command_due(self) -> bool:
        return self._has_fired if self.has_timer else self.period_begins

    @property
    def time(self) -> float:
        """By the stamps."""
        return self._all_steps / self.rate

    @property
    def stamp_ns(self) -> int:
        return round(self._all_steps * 1e9 / self.rate)

    def steps_to_next(self, due_step: float) -> int:
        """Until the next state, or until `due_step` if something else is due then."""
        steps = min(self._next_state, self.step + self._longest_tick, due_step) - self.step
        return int(min(steps, self._fires_at - self._all_steps))

    def advance(self, steps: int) -> None:
        self.step += steps
        self._all_steps += steps
        self._has_fired = self._all_steps >= self._fires_at
        if self._has_fired:
            self._fires_at = next_sample_step(self._all_steps, self._fires_per_step)

    def skip_period(self) -> None:
        """Before a state that was set, so that commands for earlier ones are seen to be stale."""
        self._all_steps += next_sample_step(0, self._states_per_step)
        self._set_timer()

    def rewind(self) -> None:
        self._all_steps = 0
        self._set_timer()

    def _set_timer(self) -> None:
        """At the start and after a jump, time runs ahead to when it next fires."""
        self._has_fired = False
        if self.has_timer:
            self._fires_at = next_sample_step(self._all_steps, self._fires_per_step)

    def take_state(self, in_any_case: bool) -> bool:
        """Return whether a state goes out now. If so, a new period begins."""
        self.period_begins = in_any_case or self.step >= self._next_state
        if self.period_begins:
            self.state_stamp_ns = self.stamp_ns
            self._next_state = next_sample_step(self.step, self._states_per_step)
        return self.period_begins
