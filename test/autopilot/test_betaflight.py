"""Betaflight's radio, its modes and its feedforward, and the readings that it can't take."""

import contextlib
import re
import struct

import pytest

from drone_sim import load_vehicle
from drone_sim.scenario import load_scenario, run_scenario
from support import EQUIPPED, need_firmware, scenario_file
from support.autopilots import written_files
from support.links import Rig

LOST_RADIO = """
vehicle: f450
duration: 7
autopilot: {firmware: betaflight}
events:
  - {when: time > 0.2, set: {rc.arm: 1}}
  - {when: time > 1, set: {rc.throttle: 0.6}}
  - {when: time > 2, set: {rc.failed: 1}}
expect:
  - {always: autopilot.armed, during: [1, 3]}
  - at_end: not autopilot.armed
"""


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


def count_sticks(rig, failed):
    """The packets from the radio in 20 exchanges."""
    rig.open('betaflight')
    states, sticks = rig.socket(port=9003), rig.socket(port=9004)
    rig.handle['rc.failed'] = failed
    for _ in range(20):
        states.sendto(struct.pack('<4f', 0, 0, 0, 0), (rig.host, 9002))
        assert rig.step(2) == 2
    sticks.settimeout(0.1)
    count = 0
    with contextlib.suppress(TimeoutError):
        while sticks.recv(2048):
            count += 1
    return count


@pytest.mark.parametrize(('failed', 'packets'), [(0, 4), (1, 0)])
def test_sticks_are_sent_unless_the_radio_has_failed(rig, failed, packets):
    assert count_sticks(rig, failed) == packets


def test_a_battery_is_said_not_to_reach_it(rig, caplog):
    rig.open('betaflight', load_vehicle(EQUIPPED))
    rig.socket().sendto(bytes(16), (rig.host, 9002))
    rig.step(2)
    assert re.search('Betaflight does not get .*battery', caplog.text)


def test_the_feedforward_is_as_strong_as_the_derivative():
    """By the scales in Betaflight's pid.h."""
    text = written_files('betaflight', load_vehicle('crazyflie'))['drone_sim.txt']
    d, f = (int(re.search(rf'set {term}_roll = (\d+)', text)[1]) for term in 'df')
    assert d > 0 and 0.013754 * f / 100 == pytest.approx(0.000529 * d, rel=0.02)


def test_the_real_one_disarms_when_its_radio_is_lost(tmp_path):
    need_firmware('betaflight')
    result = run_scenario(load_scenario(scenario_file(tmp_path, LOST_RADIO)))
    assert result.passed, result.lines()


def test_expectations_read_the_real_ones_mode(tmp_path):
    need_firmware('betaflight')
    result = run_scenario(load_scenario(scenario_file(tmp_path, """
vehicle: f450
duration: 1
autopilot: {firmware: betaflight}
events: [{when: time > 0.5, set: {rc.angle_mode: 0}}]
expect:
  - {always: autopilot.mode == ANGLE, during: [0, 0.5]}
  - at_end: autopilot.mode == ACRO""")))
    assert result.passed, result.lines()
