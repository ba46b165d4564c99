import sys

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, NavSatFix
from std_msgs.msg import Float64MultiArray

from drone_sim import Simulation
from support import EQUIPPED, RADPS
from support.ros import ALOFT, LOCKSTEP, numbers, position, seconds


def test_it_waits_and_repeats_the_state_and_the_latest_samples(probe):
    imus = probe.listen(Imu, 'imu')
    states = probe.simulate({**LOCKSTEP, **ALOFT})
    probe.until(lambda: len(states) > 4 and len(imus) > 2)
    assert {(seconds(state), *position(state)) for state in states} == {(0, 0, 0, 50)}
    assert {seconds(imu) for imu in imus} == {0}


def test_only_the_states_own_stamp_advances_and_only_once(probe):
    speeds = probe.listen(Float64MultiArray, 'rpm')
    states = probe.simulate({**LOCKSTEP, 'vehicle': 'crazyflie', 'xacro_args': 'time_constant:=0'})
    commands = probe.publisher(JointState, 'joint_commands')
    first = states[-1]
    second = probe.answer(commands, states, [500] * 4)
    future = JointState(velocity=[900.0] * 4)
    future.header.stamp.sec = 5
    for message in (JointState(header=first.header, velocity=[700.0] * 4), future):
        commands.publish(message)
    probe.until_logged('got one stamped 5.0')
    assert seconds(states[-1]) == seconds(second) == 0.004

    for speed in (600.0, 800.0, 800.0):
        commands.publish(JointState(header=second.header, velocity=[speed] * 4))
    probe.newer(states, second)
    probe.idle(0.5)
    assert seconds(states[-1]) == 0.008
    assert_allclose(speeds[-1].data, 600 / RADPS)


def test_each_unstamped_command_advances_one_period(probe, f450):
    states = probe.simulate({**LOCKSTEP, **ALOFT})
    commands = probe.publisher(Float64MultiArray, 'cmd_rpm')
    sim = Simulation(f450)
    sim.reset((0, 0, 50))
    for rpm in np.random.default_rng(0).uniform(4000, 6000, (100, 4)):
        commands.publish(Float64MultiArray(data=rpm.tolist()))
        sim.step(rpm, 4)
    probe.newer(states, states[0], 0.4)
    probe.idle(0.3)
    assert seconds(states[-1]) == 0.4
    assert_array_equal(position(states[-1]), sim.state.position[0])


def test_a_flight_is_the_same_under_stalls_load_any_pace_and_after_resets(probe):
    states = probe.simulate({**LOCKSTEP, **ALOFT, 'vehicle': str(EQUIPPED), 'wind.turbulence': 2,
                             'initial_rpm': 3000})
    imus, commands = probe.listen(Imu, 'imu'), probe.publisher(JointState, 'joint_commands')

    def flight(stall):
        start, rows = probe.after(states, lambda: probe.call('reset')), []
        for tick in range(60):
            probe.idle(0.25 if stall and tick % 20 == 5 else 0)
            climb = 500 - 40 * states[-1].twist.twist.linear.z
            state = probe.answer(commands, states, climb + np.array([0, 5, -3, 1]) * np.cos(tick))
            probe.until(lambda state=state: imus and seconds(imus[-1]) == seconds(state))
            rows.append([round(seconds(state) - seconds(start), 6), *numbers(state),
                         imus[-1].angular_velocity.x])
        return rows

    fast = flight(stall=False)
    probe.run([sys.executable, '-c',
               'import signal; signal.signal(2, signal.SIG_DFL)\nwhile 1: 0'])
    assert probe.set({'real_time_factor': 0.5}).successful
    assert flight(stall=True) == fast
    assert probe.set({'seed': 1}).successful
    assert flight(stall=False) != fast


def test_a_reset_makes_an_earlier_command_stale(probe):
    states = probe.simulate(LOCKSTEP)
    commands, before = probe.publisher(JointState, 'joint_commands'), states[-1]
    probe.after(states, lambda: probe.call('reset'))
    commands.publish(JointState(header=before.header, velocity=[500.0] * 4))
    probe.idle(0.5)
    assert seconds(states[-1]) == 0.004


def test_a_late_stack_that_is_driven_by_the_imu_starts_and_gets_each_sensors_own_stamp(probe):
    states = probe.simulate({**LOCKSTEP, 'vehicle': str(EQUIPPED)})
    commands = probe.publisher(JointState, 'joint_commands')
    probe.node.create_subscription(Imu, 'imu', lambda imu: seconds(imu) < 0.11 and (
        commands.publish(JointState(header=imu.header, velocity=[0.0] * 4))), 10)
    probe.until(lambda: seconds(states[-1]) > 0.11)
    fixes, clock = probe.listen(NavSatFix, 'gnss'), probe.listen(Clock, '/clock')
    probe.until(lambda: len(fixes) > 1 and clock)
    assert fixes[0] == fixes[1] and (seconds(fixes[0]), seconds(clock[0])) == (0.1, 0.112)
