import pytest

from support import G, scenario_file
from support.ros import LOCKSTEP


def test_an_outside_controller_flies_a_shipped_scenario(probe):
    simulator = probe.start('simulator_node', {**LOCKSTEP, 'scenario': 'takeoff_and_landing'})
    probe.start('controller_node')
    assert simulator.wait(120) == 0, probe.log
    assert 'landed: Down for a second.' in probe.log and 'PASSED: 4' in probe.log


def test_a_reset_starts_it_over_and_a_failure_is_the_exit_status(probe, tmp_path):
    path = scenario_file(tmp_path, """initial: {position: [0, 0, 50]}
events: [{when: time >= 0.004, set: {gravity: 0}}]
expect: [{at_end: position.z > 50}]""")
    states = probe.simulate({'scenario': str(path), 'start_paused': True})
    for _ in range(2):
        probe.after(states, lambda: probe.call('reset'))
        speeds = [probe.after(states, lambda: probe.call('step')).twist.twist.linear.z
                  for _ in '12']
        assert speeds == pytest.approx([-0.004 * G] * 2)
    probe.pause(False)
    assert probe.simulator.wait(60) == 1 and 'FAIL  at_end: position.z > 50' in probe.log
