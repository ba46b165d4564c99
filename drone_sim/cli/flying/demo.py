"""Take off, fly a figure of eight and land, with simulator_node and controller_node over DDS."""

import argparse
import contextlib
import importlib.util
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from drone_sim.cli.arguments import add_vehicle, chosen_vehicle
from drone_sim.cli.figures import new_figure, save_figure
from drone_sim.cli.progress import Progress
from drone_sim.errors import InputError
from drone_sim.physics.models.control.tuning import require_hover
from drone_sim.quantity import XYZ, Array, Range
from drone_sim.ros.process import require_ros
from drone_sim.ros.sandbox import node_command, private_domain, running

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from drone_sim.ros.controller.client import Client

_NAMESPACE = 'demo'
_CLIMB_S, _LAP_S, _EASE_S, _LANDING_S = 2.5, 8.0, 1.5, 4.0
_LAP_AT_S, _LAND_AT_S = _CLIMB_S, _CLIMB_S + _LAP_S + _EASE_S + 0.5
_WIDTH_M = 2.0
_GOOD_M = 0.05
_TIMEOUT_S = 180
_FACTORS = Range(0.1, 10)
_VIEW_IS_AT = re.compile(rb'The live view is at (\S+)\s')

States = list[tuple[float, float, float, float]]  # the time, and the position
CheckNodes = Callable[[float], None]  # It is told when this flight began, by the steady clock.


class _WasReset(Exception):
    """The vehicle was put back, as by the live view's Reset."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    parser.add_argument('--output', type=Path, default=Path('demo_flight.png'), metavar='FILE',
                        help='where the plot goes (demo_flight.png)')
    parser.add_argument('--real-time-factor', type=float, default=1.0, metavar='FACTOR',
                        help=f'how fast it flies, {_FACTORS} (1)')


def run(arguments: argparse.Namespace) -> int:
    require_hover(chosen_vehicle(arguments))
    if not _FACTORS.holds(arguments.real_time_factor):
        raise InputError(f'--real-time-factor must be {_FACTORS}.')
    figure = new_figure(arguments.output)
    require_ros(['tf2_msgs'])
    with _nodes(arguments) as check_nodes:
        times, flown, wanted = _fly(check_nodes)

    on_lap = ~np.isnan(wanted[:, 0])
    rms = math.sqrt(((flown - wanted)[on_lap]**2).sum(axis=1).mean())
    final = math.dist(flown[-1], flown[0])
    print(f'Figure of eight: {100 * rms:.2f} cm RMS from the trajectory.\n'
          f'Final error: {100 * final:.2f} cm from where it took off.')
    _draw_flight(figure, times, flown, wanted)
    save_figure(figure, arguments.output)
    print(f'The plot is in {arguments.output}.')
    return 0 if max(rms, final) < _GOOD_M else 1


@contextlib.contextmanager
def _nodes(arguments: argparse.Namespace) -> Iterator[CheckNodes]:
    """Start both nodes. Yield a check that they are still there."""
    simulator = {'vehicle': arguments.vehicle, 'xacro_args': shlex.join(arguments.xacro_args),
                 'lockstep': True, 'real_time_factor': arguments.real_time_factor,
                 'publish_clock': False, 'frame_prefix': f'{_NAMESPACE}/',
                 'view': importlib.util.find_spec('viser') is not None}
    with contextlib.ExitStack() as stack:
        variables = stack.enter_context(private_domain())
        domain = os.getenv('ROS_DOMAIN_ID') or variables['ROS_DOMAIN_ID']
        os.environ.update(variables, ROS_DOMAIN_ID=domain)
        print(f'Starting simulator_node and controller_node in /{_NAMESPACE}, on loopback, with '
              f'ROS_DOMAIN_ID={domain}.', flush=True)
        log = stack.enter_context(tempfile.TemporaryFile('w+', errors='replace'))
        processes = [stack.enter_context(running(node_command(name, values, _NAMESPACE),
                                                 stdout=log, stderr=subprocess.STDOUT))
                     for name, values in (('simulator_node', simulator), ('controller_node', {}))]
        timeout = _TIMEOUT_S / min(arguments.real_time_factor, 1)
        is_offered = not simulator['view']

        def check(since: float) -> None:
            nonlocal is_offered
            if not is_offered and (said := _VIEW_IS_AT.search(os.pread(log.fileno(), 1 << 20, 0))):
                is_offered = True
                print(f'To watch it fly, open {said[1].decode()}', flush=True)
            is_late = time.monotonic() > since + timeout
            if is_late or any(process.poll() is not None for process in processes):
                log.seek(0)
                print(log.read(), file=sys.stderr)
                raise InputError('The flight did not finish; what the nodes said is above.')

        yield check


def _fly(check_nodes: CheckNodes) -> tuple[Array, Array, Array]:
    """Return the times, the positions, and those of the trajectory, which are NaN outside it."""
    from drone_sim.ros.controller.client import connect
    states: States = []
    with connect(_NAMESPACE, lambda time, position: states.append((time, *position))) as client:
        while True:
            try:
                return _fly_once(client, states, check_nodes)
            except _WasReset:
                print('It was reset, so the flight starts again.', flush=True)


def _fly_once(client: 'Client', states: States,
              check_nodes: CheckNodes) -> tuple[Array, Array, Array]:
    started = time.monotonic()
    while not (client.is_connected and states and states[-1][0] > client.jumped_at):
        check_nodes(started)
        client.inbox.deliver(0.1)
    begin, x, y, z = states[-1]
    states[:-1] = []
    with Progress(_LAND_AT_S + _LANDING_S, 's') as progress:

        def fly_until(seconds: float, label: str) -> None:
            while states[-1][0] < begin + seconds:
                check_nodes(started)
                client.inbox.deliver(0.1)
                if client.jumped_at >= begin:
                    raise _WasReset
                progress.show(states[-1][0] - begin, label)

        client.call('takeoff')
        fly_until(_LAP_AT_S - 1, 'taking off')
        offsets, centre = np.arange(0, _LAP_S + _EASE_S + 0.01, 0.05), (x, y, z + 1)
        client.follow(begin + _LAP_AT_S, offsets, centre + _figure_of_eight(offsets))
        fly_until(_LAP_AT_S, 'taking off')
        fly_until(_LAND_AT_S, 'figure of eight')
        client.call('land')
        fly_until(_LAND_AT_S + _LANDING_S, 'landing')
    log = np.array(states)
    times = log[:, 0] - begin
    wanted = centre + _figure_of_eight(times - _LAP_AT_S)
    wanted[(times < _LAP_AT_S) | (times > _LAND_AT_S)] = np.nan
    return times, log[:, 1:], wanted


def _figure_of_eight(times: Array) -> Array:
    """One lap, which eases up to its pace and down from it."""
    def eased(since: Array) -> Array:
        x = np.clip(since / _EASE_S, 0, 1)
        return np.asarray(_EASE_S * (x**3 - x**4 / 2) + np.maximum(since - _EASE_S, 0))

    angle = math.tau * (eased(times) - eased(times - _LAP_S)) / _LAP_S
    return np.column_stack([np.sin(angle), np.sin(2 * angle) / 2, 0 * angle]) * _WIDTH_M / 2


def _draw_flight(figure: 'Figure', times: Array, flown: Array, wanted: Array) -> None:
    figure.set_size_inches(11, 4.6)
    axes = figure.subplot_mosaic([['above', 'position'], ['above', 'error']])
    above, position, error = axes['above'], axes['position'], axes['error']
    above.plot(wanted[:, 0], wanted[:, 1], color='0.82', linewidth=6, label='trajectory')
    above.plot(flown[:, 0], flown[:, 1], label='flown')
    above.plot(*flown[-1, :2], 'o', color='C3', label='landed')
    above.set(title='From above', xlabel='x, m', ylabel='y, m')
    above.axis('equal')
    above.legend(loc='upper center', ncol=3)
    position.plot(times, flown, label=XYZ)
    position.set(title='Position', ylabel='m', xlim=(0, times[-1]))
    position.legend(loc='lower left', ncol=3)
    error.plot(times, 100 * np.linalg.norm(flown - wanted, axis=1), color='C3')
    error.set(title='Distance from the trajectory', xlabel='time, s', ylabel='cm',
              xlim=(0, times[-1]), ylim=(0, None))
