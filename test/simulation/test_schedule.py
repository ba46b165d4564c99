import math

from hypothesis import given
from hypothesis import strategies as st

from drone_sim.simulation.coupling.schedule import Schedule


@given(st.sampled_from([400, 1000, 8000]), st.integers(1, 400), st.integers(1, 400),
       st.sets(st.integers(0, 60), max_size=3))
def test_a_ros_timer_fires_once_before_each_wait_for_its_command(physics, states, timer, jumps):
    """The timer is rcl's: its period is whole nanoseconds, and it skips missed ticks."""
    schedule, period_ns = Schedule(physics, states, timer), int(1 / timer * 1e9)
    schedule.take_state(in_any_case=True)
    for wait in range(60):
        if wait in jumps:
            schedule.skip_period()
        fired_before = schedule.stamp_ns // period_ns
        while True:
            schedule.advance(schedule.steps_to_next(math.inf))
            schedule.take_state(in_any_case=False)
            if schedule.is_command_due:
                break
        assert schedule.stamp_ns // period_ns == fired_before + 1
        assert schedule.stamp_ns % period_ns < 1e9 / physics
