"""When states are due to those outside, and the stamps that they get."""

from drone_sim.physics.sensors.sampling import next_sample_step

# Even between rare states, commands are taken up this often.
_LONGEST_TICK_S = 0.01


class Schedule:
    """Counts steps twice: since the reset, for all that is due, and in all, for the stamps."""

    def __init__(self, physics_rate: float, state_rate: float) -> None:
        self.rate, self._states_per_step = physics_rate, state_rate / physics_rate
        self._longest_tick = max(1, round(_LONGEST_TICK_S * physics_rate))
        self.step = self._all_steps = self._next_state = 0
        self.state_stamp_ns = 0  # of the latest state
        self.period_begins = True

    @property
    def time(self) -> float:
        """By the stamps."""
        return self._all_steps / self.rate

    @property
    def stamp_ns(self) -> int:
        return round(self._all_steps * 1e9 / self.rate)

    def steps_to_next(self, due_step: float) -> int:
        """Until the next state, or until `due_step` if something else is due then."""
        return int(min(self._next_state, self.step + self._longest_tick, due_step)) - self.step

    def advance(self, steps: int) -> None:
        self.step += steps
        self._all_steps += steps

    def skip_period(self) -> None:
        """Before a state that was set, so that commands for earlier ones are seen to be stale."""
        self._all_steps += next_sample_step(0, self._states_per_step)

    def rewind(self) -> None:
        self._all_steps = 0

    def take_state(self, in_any_case: bool) -> bool:
        """Return whether a state goes out now. If so, a new period begins."""
        self.period_begins = in_any_case or self.step >= self._next_state
        if self.period_begins:
            self.state_stamp_ns = self.stamp_ns
            self._next_state = next_sample_step(self.step, self._states_per_step)
        return self.period_begins
