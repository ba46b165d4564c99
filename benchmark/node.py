"""simulator_node over real DDS, beside bare rclpy nodes in the same run. It needs Linux."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rclpy
from common import machine, table, write_section
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from simulation_interfaces.srv import SpawnEntity
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from drone_sim.ros.sandbox import node_command, private_domain, running
from drone_sim.ros.transport.conversion import to_nanoseconds
from drone_sim.ros.transport.inbox import RELIABLE, Inbox

SECONDS, ROUNDS, STARTS = 5.0, 3, 9
HOVER = {'initial_position': [0, 0, 100], 'initial_rpm': 4899.19}
OTHERS = ((Imu, 'imu'), (JointState, 'joint_states'), (Float64MultiArray, 'rpm'))

Topics = tuple[tuple[type, str], ...]


def bare(role: str) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name('bare_node.py')), role]


def simulator(**parameters: object) -> list[str]:
    return node_command('simulator_node', parameters)


@contextlib.contextmanager
def session(*commands: list[str]) -> Iterator[tuple[Node, Inbox, int]]:
    """Start the commands. Yield a node, its inbox and the first process's id."""
    with private_domain() as variables, contextlib.ExitStack() as stack:
        os.environ.update(variables)
        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        node = rclpy.create_node('benchmark')
        processes = [stack.enter_context(running(command, stderr=subprocess.DEVNULL))
                     for command in commands]
        yield node, Inbox(node), processes[0].pid


def listen(inbox: Inbox, seconds: float, until: list | None = None) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end and not until:
        inbox.deliver(0.05)
    if until is not None and not until:
        raise TimeoutError('No odometry came.')


def cpu_seconds(pid: int) -> float:
    fields = Path(f'/proc/{pid}/stat').read_text().rpartition(')')[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf('SC_CLK_TCK')


def peak_megabytes(pid: int) -> float:
    return int(Path(f'/proc/{pid}/status').read_text().split('VmHWM:')[1].split()[0]) / 1024


def free_run(command: list[str], names: tuple[str, ...] = ('',),
             others: Topics = OTHERS, is_flown: bool = True) -> dict[str, float]:
    """The `others` topics are listened to.

    With `is_flown`, so are TF and the clock, and each state gets a command. Bare nodes have none.
    """
    arrivals: list[tuple[float, int]] = []
    with session(command) as (node, inbox, pid):
        hover = serialize_message(Float64MultiArray(data=[4899.19] * 4))
        for name in names:
            commands = node.create_publisher(Float64MultiArray, f'{name}cmd_rpm', 10)

            def answer(state: Odometry, commands: Publisher = commands,
                       name: str = name) -> None:
                if name == names[0]:
                    arrivals.append((time.monotonic(), to_nanoseconds(state.header.stamp)))
                if is_flown:
                    commands.publish(hover)

            # Only the first is unpacked, or this process could not keep up with a fleet.
            inbox.subscribe(Odometry, f'{name}odom', answer, RELIABLE, raw=name != names[0])
            # Never read, so that this process costs little. The sender's work is the same.
            for kind, topic in others:
                node.create_subscription(kind, name + topic, print, 1)
        for kind, topic in ((TFMessage, '/tf'), (Clock, '/clock')) if is_flown else ():
            node.create_subscription(kind, topic, print, 1)
        listen(inbox, 120, until=arrivals)
        listen(inbox, 2 + len(names) / 3)  # The node declares its parameters meanwhile.
        arrivals.clear()
        cpu = cpu_seconds(pid)
        listen(inbox, SECONDS)
        real, stamps = np.array(arrivals).T
        return {'cpu': (cpu_seconds(pid) - cpu) / SECONDS,
                'memory': peak_megabytes(pid), 'p99': np.percentile(np.diff(real), 99),
                'pace': (stamps[-1] - stamps[0]) / 1e9 / (real[-1] - real[0])}


def first_odometry(command: list[str]) -> float:
    """The least of several. In some starts of any node, DDS takes a third of a second more."""
    def once() -> float:
        with session(command) as (_, inbox, _):
            started, states = time.monotonic(), []
            inbox.subscribe(Odometry, 'odom', states.append, RELIABLE)
            listen(inbox, 120, until=states)
            return time.monotonic() - started

    return min(once() for _ in range(STARTS))


def round_trips(command: list[str]) -> float:
    """Per second, against the bare echo. They are read off the stamps, before and after."""
    with session(command, bare('echo')) as (_, inbox, _):
        def sample() -> tuple[float, int]:
            seen: list[tuple[float, int]] = []
            subscription = inbox.subscribe(Odometry, 'odom', lambda state: seen.append(
                (time.monotonic(), to_nanoseconds(state.header.stamp))), 1)
            listen(inbox, 120, until=seen)
            inbox.unsubscribe(subscription)
            return seen[-1]

        while sample()[1] < 10**9:
            time.sleep(0.2)
        before = sample()
        time.sleep(SECONDS)
        after = sample()
        return (after[1] - before[1]) / 4e6 / (after[0] - before[0])


def fleet_run(count: int, others: Topics, factor: int, is_flown: bool,
              is_bare: bool) -> dict[str, float]:
    """The node has one core to itself, for all of its threads."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'fleet.yaml')
        path.write_text('vehicles:\n' + ''.join(
            f'- {{name: v{n}, vehicle: f450, initial_position: [{n}, 0, 100], '
            'initial_rpm: 4899.19}\n' for n in range(count)))
        first, *rest = cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, rest or cores)
        try:
            return free_run(['taskset', '-c', str(first), *(
                bare(f'fleet {count} {factor}') if is_bare
                else simulator(fleet=str(path), publish_rate=100, real_time_factor=factor)
            )], tuple(f'v{n}/' for n in range(count)), others, is_flown)
        finally:
            os.sched_setaffinity(0, cores)


def spawn_stall() -> tuple[float, float]:
    """The longest time between two states, before and during spawns."""
    arrivals: list[float] = []
    with session(simulator(**HOVER)) as (node, inbox, _):
        inbox.subscribe(Odometry, 'odom', lambda _: arrivals.append(time.monotonic()), RELIABLE)
        client = node.create_client(SpawnEntity, 'spawn_entity')
        listen(inbox, 120, until=arrivals)
        listen(inbox, 2)
        arrivals.clear()
        listen(inbox, 2)
        calm = len(arrivals)
        for number in range(20):
            client.call_async(SpawnEntity.Request(name=f'v{number}', uri='f450'))
            listen(inbox, 0.2)
        if not node.count_publishers('/v19/odom'):
            raise RuntimeError('The vehicles were not spawned.')
        return np.diff(arrivals[:calm]).max(), np.diff(arrivals[calm:]).max()


def median(results: list[dict[str, float]]) -> dict[str, float]:
    return {key: float(np.median([result[key] for result in results])) for key in results[0]}


def main() -> None:
    print('The node; it takes about a quarter of an hour.', flush=True)
    start, plain = first_odometry(simulator(**HOVER)), first_odometry(bare('timer'))
    rows = [('Start to the first odometry, s', f'{start:.2f}', f'{plain:.2f}',
             f'{start / plain:.2f}')]
    ours, peer = map(median, zip(*[(free_run(simulator(**HOVER)), free_run(bare('timer')))
                                   for _ in range(ROUNDS)], strict=True))
    for label, key, form in (
        ('250 Hz: real-time factor', 'pace', '.3f'),
        ('250 Hz: share of a core', 'cpu', '.0%'), ('250 Hz: peak memory, MB', 'memory', '.0f'),
        ('250 Hz: 99th percentile of the period, s', 'p99', '.5f'),
    ):
        rows.append((label, format(ours[key], form), format(peer[key], form),
                     f'{ours[key] / peer[key]:.2f}'))

    fast, plain = np.median([(round_trips(simulator(**HOVER, lockstep=True, real_time_factor=0)),
                              round_trips(bare('ping'))) for _ in range(ROUNDS)], axis=0)
    rows.append(('Lockstep round trips per second', f'{fast:.0f}', f'{plain:.0f}',
                 f'{fast / plain:.2f}'))

    for count, others, factor, is_flown, label in (
        (16, OTHERS, 1, True, 'four topics'), (64, OTHERS, 1, True, 'four topics'),
        (64, OTHERS, 0, True, 'four topics, flat out'),
        (64, OTHERS, 0, False, 'four topics, flat out, and no commands or TF'),
    ):
        ours, peer = (median([fleet_run(count, others, factor, is_flown, is_bare)
                              for _ in range(ROUNDS)])
                      for is_bare in (False, True))
        rows.append((f'{count} vehicles at 100 Hz with {label}: real-time factor, share of a core',
                     *(f'{run["pace"]:.3f}, {run["cpu"]:.0%}' for run in (ours, peer)),
                     f'{ours["cpu"] / ours["pace"] * peer["pace"] / peer["cpu"]:.2f}'))
    stalls = np.median([spawn_stall() for _ in range(ROUNDS)], axis=0)
    rows.append(("Longest gap in a flying vehicle's odometry while 20 more are spawned, and "
                 'without them, ms', f'{1000 * stalls[1]:.0f}, {1000 * stalls[0]:.0f}', '', ''))
    os.environ['DRONE_SIM_UNCOMPILED'] = '1'
    uncompiled = median([free_run(simulator(**HOVER)) for _ in range(ROUNDS)])
    rows.append(('250 Hz, uncompiled: real-time factor, share of a core',
                 f'{uncompiled["pace"]:.3f}, {uncompiled["cpu"]:.0%}', '', ''))
    write_section('node', table(['Case', 'drone_sim', 'Bare rclpy', 'Ratio'], rows),
                  machine('rclpy'))


if __name__ == '__main__':
    main()
