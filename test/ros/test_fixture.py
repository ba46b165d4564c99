import sys

import pytest

from support.ros import position


def test_a_flight_that_stalls_fails_with_the_reason(simulator):
    simulator.start({'initial_position': [0, 0, 3]})
    assert list(position(simulator.fly_until(0))) == [0, 0, 3]
    with pytest.raises(AssertionError, match=r'(?s)in vain.*Nothing publishes on /cmd_rpm'):
        simulator.fly_until(1, timeout=4)


def test_a_program_that_fails_fails_the_test_at_once(simulator):
    simulator.run([sys.executable, '-c', 'raise SystemExit("no gains")'])
    with pytest.raises(AssertionError, match='status 1:\nno gains'):
        simulator.fly_until(1)


def test_a_scenarios_verdict_is_the_tests(simulator, tmp_path):
    def fly(condition):
        (tmp_path / 'a.yaml').write_text(
            f'vehicle: f450\nduration: 0.2\nexpect: [at_end: position.z {condition}]')
        simulator.start({'scenario': tmp_path / 'a.yaml', 'lockstep': False})
        simulator.finish()

    fly('< 1')
    with pytest.raises(AssertionError, match='FAILED'):
        fly('> 1')
