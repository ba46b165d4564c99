"""Which sensors have a message due."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_sim import Airspace
from drone_sim.messages.due import SensorSchedule
from support import quad


@pytest.fixture(scope='module')
def handle():
    return Airspace().add('a', quad())


def due_steps(schedule, last):
    steps, step = {}, 0
    while step <= last:
        for source in schedule.take_due(step):
            steps.setdefault(source.name, []).append(step)
        step = schedule.next_step
    return steps


@settings(max_examples=30, deadline=None, derandomize=True)
@given(barometer=st.integers(1, 1000), gnss=st.integers(1, 1000))
def test_a_message_is_due_on_the_first_step_at_or_after_its_time(handle, barometer, gnss):
    handle.update({'barometer.rate': barometer, 'gnss.rate': gnss})
    schedule = SensorSchedule(handle)
    schedule.take_up_properties(0)
    rates = {'barometer': barometer, 'gnss': gnss, 'gnss/velocity': gnss}
    assert due_steps(schedule, 1000) == {
        topic: [math.ceil(1000 * sample / rate) for sample in range(rate + 1)]
        for topic, rate in rates.items()}


def test_a_sensor_is_due_as_it_comes_on_and_no_more_once_it_is_off(handle):
    handle.update({'barometer.rate': 10, 'gnss.rate': 0, 'magnetometer.rate': 0})
    schedule = SensorSchedule(handle)
    schedule.take_up_properties(0)
    schedule.take_due(0)
    handle.update({'barometer.rate': 0, 'gnss.rate': 5})
    schedule.take_up_properties(30)
    assert [source.name for source in schedule.take_due(30)] == ['gnss', 'gnss/velocity']
    assert schedule.next_step == 200
