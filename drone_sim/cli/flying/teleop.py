"""Fly from the keyboard, through a controller_node that is running."""

import argparse
import contextlib
import sys

from drone_sim.cli.flying.keys import next_key, single_keys
from drone_sim.errors import InputError
from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Vector
from drone_sim.quantity import POSITIVE
from drone_sim.ros.process import require_ros

# Steps of forward, left and upward speed in m/s, and of yaw rate in rad/s.
_STEPS = {'w': (0, 0.5), 's': (0, -0.5), 'a': (1, 0.5), 'd': (1, -0.5),
          'r': (2, 0.5), 'f': (2, -0.5), 'q': (3, 0.5), 'e': (3, -0.5)}
_MAX_YAW_RATE_RADPS = 2.0
_SERVICES = {'t': 'takeoff', 'l': 'land'}
_HELP = """t take off    l land    space stop    x or Ctrl-C quit
Each press adds to the speed:  w s forward, back    a d left, right    r f up, down    q e turn"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--namespace', default='', help="the vehicle's namespace")
    parser.add_argument('--max-speed', type=float, default=2.0, metavar='M/S',
                        help='the highest speed along each axis')


def run(arguments: argparse.Namespace) -> None:
    if not POSITIVE.holds_number(arguments.max_speed):
        raise InputError(f'--max-speed is {arguments.max_speed:g}; it must be {POSITIVE}.')
    limits = [arguments.max_speed] * 3 + [_MAX_YAW_RATE_RADPS]
    if not sys.stdin.isatty():
        raise InputError('teleop reads keys, so run it in a terminal.')
    require_ros()
    from drone_sim.ros.controller.client import connect
    place, speeds = 'waiting for odom', [0.0] * 4

    def on_state(_: float, position: Vector) -> None:
        nonlocal place
        place = 'at {:.2f} {:.2f} {:.2f} m'.format(*(round(x, 2) + 0.0 for x in position))

    print(_HELP)
    with connect(arguments.namespace, on_state) as client, single_keys(), (
            contextlib.suppress(KeyboardInterrupt)):
        key = ''
        while key != 'x':
            was_moving, key = any(speeds), next_key(0.05)
            if key in _STEPS:
                axis, step = _STEPS[key]
                speeds[axis] = clamp(speeds[axis] + step, -limits[axis], limits[axis])
            elif key in (' ', 'x', *_SERVICES):
                speeds = [0.0] * 4
            if key in _SERVICES:
                print(f'\r\x1b[K{client.call(_SERVICES[key])}')
            elif was_moving or any(speeds):
                client.fly_at(speeds[:3], speeds[3])
            client.inbox.deliver(0)
            print('\r\x1b[Kforward {:g}  left {:g}  up {:g}  turn {:g}   '.format(*speeds) + place,
                  end='', flush=True)
    print()
