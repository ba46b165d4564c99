import signal
import sys

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float32MultiArray, Float64MultiArray

from drone_sim import Simulation
from drone_sim.kernel.vectors import rotate_back
from support import ROOT
from support.ros import LOCKSTEP, position, seconds
from support.standard import code


def start_controller(probe, rate, ticks_to_skip=0):
    return probe.run([sys.executable, ROOT / 'test' / 'support' / 'timer_controller.py', rate,
                      ticks_to_skip, '--ros-args', '-p', 'use_sim_time:=true'])


def heights_in_python(f450, rate, periods):
    """The same law, acting on each state at once. By the step on which the state falls."""
    sim, integral, heights = Simulation(f450), 0.0, {}
    for period in range(1, periods + 1):
        step = -(-1000 * period // rate)
        sim.step(steps=step - round(1000 * sim.time))
        heights[step] = sim['position.z'][0]
        climb = rotate_back(sim.state.orientation[0], sim.state.velocity[0])[2]
        integral += 1 - heights[step]
        rpm = 4899 + 1500 * (1 - heights[step]) + 2 * integral - 1100 * climb
        sim.update({f'rotor.{n}.command_rpm': rpm for n in range(4)})
    return heights


@pytest.mark.parametrize(('rate', 'ticks_to_skip', 'is_first'), [(50, 0, True), (60, 1, False)])
def test_a_timer_controller_flies_as_in_python_however_it_is_held_up(
        probe, f450, rate, ticks_to_skip, is_first):
    controller = is_first and start_controller(probe, rate, ticks_to_skip)
    states = probe.simulate({**LOCKSTEP, 'command_rate': rate})
    controller = controller or start_controller(probe, rate, ticks_to_skip)
    probe.until(lambda: seconds(states[-1]) > 0.1)
    for held, duration in ((controller, 1.5), (probe.simulator, 0.1), (controller, 0.3)):
        held.send_signal(signal.SIGSTOP)
        probe.idle(duration)
        held.send_signal(signal.SIGCONT)
        probe.newer(states, states[-1], 0.1)
    probe.newer(states, states[0], 3)

    flown = {round(1000 * seconds(state)): position(state)[2] for state in states
             if seconds(state)}
    wanted = heights_in_python(f450, rate, round(rate * seconds(states[-1])))
    assert flown == {step: wanted[step] for step in flown}
    assert len(flown) > 2 * rate and flown[max(flown)] == pytest.approx(1, abs=0.1)


def test_the_clock_is_not_repeated_until_the_controller_has_the_state(probe):
    clock = probe.listen(Clock, '/clock')
    states = probe.simulate({'lockstep': True, 'command_rate': 50})
    controller = start_controller(probe, 50)
    probe.until(lambda: seconds(states[-1]) > 0.1)
    controller.send_signal(signal.SIGSTOP)
    probe.call('step')
    probe.idle(0.7)
    stamps = [seconds(message) for message in clock]
    controller.send_signal(signal.SIGCONT)
    assert stamps.count(stamps[-1]) == 1


def test_time_runs_one_period_ahead_of_each_command_whatever_its_stamp(probe):
    clock = probe.listen(Clock, '/clock')
    states = probe.simulate({**LOCKSTEP, 'command_rate': 20, 'publish_rate': 250})
    probe.until(lambda: clock and seconds(clock[-1]) == 0.05)
    commands = probe.publisher(JointState, 'joint_commands')
    command = JointState(velocity=[500.0] * 4)
    command.header.stamp.sec = 1_800_000_000
    for end in (0.1, 0.15):
        commands.publish(command)
        probe.until(lambda end=end: seconds(clock[-1]) == end)
    probe.idle(0.3)
    assert (seconds(clock[-1]), seconds(states[-1])) == (0.15, 0.148)
    assert 'publish_rate of 250 is above the command_rate of 20' in probe.log
    probe.call('reset')
    probe.until(lambda: seconds(clock[-1]) == 0.2)


def test_a_controller_that_is_started_again_carries_on(probe):
    states = probe.simulate({'lockstep': True, 'command_rate': 50})
    for _ in range(2):
        controller = start_controller(probe, 50, ticks_to_skip=1)
        probe.newer(states, states[-1], 0.2)
        controller.send_signal(signal.SIGINT)
        controller.wait()
        probe.idle(0.1)
    assert seconds(states[-1]) >= 0.4


def test_a_stall_is_explained_as_its_cause_changes(probe):
    reports = probe.listen(DiagnosticArray, '/diagnostics')
    probe.simulate(LOCKSTEP)
    probe.until_logged('Lockstep waits at 0.000 s for a command for f450. Nothing publishes on '
                       '/cmd_rpm')
    wrong = probe.node.create_publisher(Float32MultiArray, 'cmd_throttle', 1)
    probe.until_logged('probe publishes std_msgs/msg/Float32MultiArray on /cmd_throttle')
    probe.node.destroy_publisher(wrong)
    start_controller(probe, 50)
    probe.until_logged('hold_height has sent none')
    assert 'If it runs on a timer, set command_rate' in probe.log
    probe.until(lambda: any(value.key == 'stall' and 'hold_height' in value.value
                            for value in reports[-1].status[0].values))


def test_a_stall_names_a_timer_that_is_not_on_simulated_time_or_is_too_slow(probe):
    probe.simulate({**LOCKSTEP, 'command_rate': 50})
    probe.publisher(Float64MultiArray, 'cmd_rpm')
    probe.until_logged('does not read /clock; set its use_sim_time')
    probe.listen(Clock, '/clock')
    probe.until_logged('check that its timer runs at 50 Hz')


def test_after_time_starts_over_a_timer_that_missed_it_is_set_off_again(probe):
    clock = probe.listen(Clock, '/clock')
    probe.simulate({**LOCKSTEP, 'command_rate': 50})
    commands = probe.publisher(Float64MultiArray, 'cmd_rpm')
    commands.publish(Float64MultiArray(data=[0.0] * 4))
    probe.until(lambda: clock and seconds(clock[-1]) == 0.04)
    assert code(probe, 'reset_simulation') == 1
    probe.idle(0.3)
    clock.clear()
    probe.until(lambda: [seconds(message) for message in clock[-2:]] == [0, 0.02])


def test_a_controller_that_takes_anothers_place_at_once_gets_the_state(probe):
    states = probe.simulate({**LOCKSTEP, 'command_rate': 50})
    commands = probe.publisher(Float64MultiArray, 'cmd_rpm')
    commands.publish(Float64MultiArray(data=[0.0] * 4))
    probe.until(lambda: seconds(states[-1]) == 0.04)
    probe.node.destroy_publisher(commands)
    probe.node.create_publisher(Float64MultiArray, 'cmd_rpm', 1)
    assert seconds(probe.until(probe.listen(Odometry, 'odom').copy)[0]) == 0.04
