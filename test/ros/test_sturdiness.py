import os
import random
import signal
import sys
import time
from pathlib import Path

import pytest
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as Track
from sensor_msgs.msg import Imu, JointState
from simulation_interfaces.srv import DeleteEntity, SpawnEntity
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from support import EQUIPPED, scaled, until_it_takes_signals
from support.ros import ALOFT, LOCKSTEP, numbers, position, seconds

FLOOD = """
import itertools, math, time, rclpy
from std_msgs.msg import Float64MultiArray
rclpy.init()
topic = rclpy.create_node('flood').create_publisher(Float64MultiArray, 'cmd_rpm', 10)
good, bad = [5000.0] * 4, [[math.nan] * 4, [1.0], [], [1.0, math.inf, 1.0, 1.0]]
messages = [Float64MultiArray(data=data) for flawed in bad for data in (good, good, flawed)]
start = time.monotonic()
try:
    for count, message in enumerate(itertools.cycle(messages)):
        time.sleep(max(start + count / 1e4 - time.monotonic(), 0)) if count % 10 == 0 else None
        topic.publish(message)
except BaseException:
    pass
"""
LISTENER = """
import os, signal, rclpy
from nav_msgs.msg import Odometry
rclpy.init()
node = rclpy.create_node('listener')
node.create_subscription(Odometry, 'odom', lambda _: print('heard', flush=True) or
                         os.kill(os.getpid(), signal.SIGSTOP), 1000)
rclpy.spin(node)
"""


def megabytes(process):
    return int(Path(f'/proc/{process.pid}/statm').read_text().split()[1]) / 256


def test_memory_stays_flat_through_a_long_flight(probe):
    duration = scaled(50, 3600)
    for kind, topic in ((Imu, 'imu'), (JointState, 'joint_states'), (TFMessage, '/tf')):
        probe.node.create_subscription(kind, topic, lambda _: None, 1, raw=True)
    probe.node.create_subscription(Track, 'path', lambda _: None, 1, raw=True)
    latest = []
    probe.node.create_subscription(Odometry, 'odom', lambda state: latest.__setitem__(
        slice(None), [state]), 1)
    node = probe.start('simulator_node', {'real_time_factor': 0, 'control.mode': 2,
                                          'wind.turbulence': 0.5, **ALOFT})
    probe.until(lambda: latest)
    assert probe.set({'setpoint.velocity.x': 2.0, 'setpoint.yaw_rate': 0.5}).successful
    sizes, begin = [], seconds(latest[0])
    for mark in range(35, duration + 1, 15):  # The path is full after 30 s.
        probe.until(lambda mark=mark: seconds(latest[0]) > begin + mark)
        sizes.append(megabytes(node))
    print(f'{sizes[0]:.1f} MB at first, {max(sizes):.1f} at most')
    assert max(sizes) - sizes[0] < 1 and position(latest[0])[0] > 1.8 * (duration - 15)


def test_every_reset_gives_the_same_flight(probe):
    states = probe.simulate({'vehicle': str(EQUIPPED), 'start_paused': True, 'publish_rate': 10,
                             'wind.turbulence': 1, 'initial_position': [0, 0, 0.3],
                             'initial_rpm': [4000, 3000, 3500, 4100]})
    ends = set()
    for _ in range(scaled(25, 1000)):
        for service in ('reset', 'step', 'step', 'step', 'step'):
            stamp = probe.time_after(service)
        probe.until(lambda stamp=stamp: seconds(states[-1]) > stamp - 1e-6)
        ends.add(tuple(numbers(states[-1])))
    assert len(ends) == 1 and position(states[-1])[2] < 0.29


def test_spawns_and_deletes_leak_no_memory(probe):
    node = probe.start('simulator_node', {'vehicle': 'crazyflie', 'publish_rate': 50})
    # ROS's queues and shared memory take some hundreds to fill.
    sizes, first = [], scaled(30, 600)
    for number in range(first + scaled(30, 1000)):
        name, kind = f'v{number % 20}', 'x500' if number % 20 == 0 else 'crazyflie'
        assert probe.call('spawn_entity', SpawnEntity, name=name, uri=kind).result.result == 1
        assert probe.get(f'{name}.mass') > 0
        assert probe.call('delete_entity', DeleteEntity, entity=name).result.result == 1
        sizes.append(megabytes(node))
    print(f'{sizes[first]:.1f} MB after {first}, {sizes[-1]:.1f} at the end')
    assert sizes[-1] - sizes[first] < scaled(10, 2)


def test_a_flood_of_partly_bad_commands_neither_stops_it_nor_fills_the_log(probe):
    states, speeds = probe.simulate(ALOFT), probe.listen(Float64MultiArray, 'rpm')
    probe.run([sys.executable, '-c', FLOOD])
    probe.until_logged('was dropped')
    began, before, size = time.monotonic(), states[-1], megabytes(probe.simulator)
    probe.newer(states, before, scaled(2, 60))
    print(f'{scaled(2, 60) / (time.monotonic() - began):.3f} of real time')
    assert list(speeds[-1].data) == pytest.approx([5000] * 4)
    assert probe.log.count('was dropped') <= 2 + (time.monotonic() - began) / 5
    assert megabytes(probe.simulator) - size < 5 and probe.call('reset').success


def test_a_controller_that_is_killed_and_restarted_holds_the_vehicle_again(probe):
    states = probe.simulate({**LOCKSTEP, **ALOFT})
    for _ in range(scaled(2, 10)):
        with probe.sacrifice('controller_node'):
            held = probe.newer(states, states[-1], 3)
        assert position(held) == pytest.approx([0, 0, 50], abs=0.3)
        assert abs(held.twist.twist.linear.z) < 0.01
        # Seconds of the flight may be unread, and they must not count for the next controller.
        stopped_at = probe.time_after('step')
        probe.until(lambda stamp=stopped_at: seconds(states[-1]) > stamp - 1e-6)


def test_a_stalled_subscriber_holds_nobody_up(probe):
    states = probe.simulate(ALOFT)
    with probe.sacrifice(command=[sys.executable, '-c', LISTENER]):
        probe.until_logged('heard')
        first, size = len(states), megabytes(probe.simulator)
        began, after = time.monotonic(), probe.newer(states, states[-1], scaled(2, 60))
        print(f'{scaled(2, 60) / (time.monotonic() - began):.3f} of real time')
    assert len(states) - first >= 250 * (seconds(after) - seconds(states[first]))
    assert megabytes(probe.simulator) - size < 5


def test_no_burst_follows_a_suspension(probe):
    states = probe.simulate()
    probe.simulator.send_signal(signal.SIGSTOP)
    probe.idle(scaled(1.5, 10))
    before, resumed = states[-1], time.monotonic()
    probe.simulator.send_signal(signal.SIGCONT)
    after = probe.newer(states, before, 0.5)
    assert seconds(after) - seconds(before) < time.monotonic() - resumed + 0.1


def test_two_nodes_start_on_a_cache_that_signals_left_half_filled(probe, tmp_path):
    cold, moments = {**os.environ, 'DRONE_SIM_CACHE': str(tmp_path / 'cache')}, random.Random(0)
    for index in range(scaled(3, 40)):
        node = probe.start(('simulator_node', 'controller_node')[index % 4 == 3],
                           {'vehicle': 'f450'}, env=cold if index < 3 or index % 2 else None)
        until_it_takes_signals(node)
        time.sleep(moments.uniform(0, 2.5))
        node.send_signal((signal.SIGINT, signal.SIGTERM)[index // 2 % 2])
        assert node.wait(30) == 0
    if scaled(False, True):
        cold['DRONE_SIM_CACHE'] += '2'
    states = [probe.listen(Odometry, f'{name}/odom') for name in 'ab']
    for name in 'ab':
        probe.start('simulator_node', {'publish_clock': False}, name, env=cold)
    probe.until(lambda: all(states))
    assert 'Compiling the physics' in probe.log


def test_it_runs_from_a_home_that_cannot_be_written(probe):
    # Nobody can make a folder there, root included.
    unwanted = ('ROS_LOG_DIR', 'ROS_HOME', 'XDG_CACHE_HOME', 'DRONE_SIM_CACHE')
    probe.simulate(env={**{name: value for name, value in os.environ.items()
                           if name not in unwanted}, 'HOME': '/proc/self'})
    assert 'Set DRONE_SIM_CACHE' in probe.log
