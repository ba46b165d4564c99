"""The flags that say how a firmware is run and set up."""

import argparse
from pathlib import Path

from drone_sim.autopilot import GNSS, LOOPBACK, NAVIGATIONS
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.options import Options
from drone_sim.autopilot.program import find_program
from drone_sim.cli.arguments import pairs
from drone_sim.files.document import entry_of
from drone_sim.quantity import NOT_NEGATIVE


def add_firmware_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--program', default='', metavar='PATH',
                        help="the firmware's SITL build, to be started and stopped for you")
    parser.add_argument('--param', action='append', default=[], metavar='NAME=VALUE',
                        help="override one of the firmware's parameters")
    parser.add_argument('--param-file', action='append', default=[], type=Path, metavar='FILE',
                        help="fly a real vehicle's parameters, from Mission Planner or "
                        'QGroundControl')
    parser.add_argument('--stock-gains', action='store_true',
                        help="keep the firmware's own gains, in place of those that are derived")
    parser.add_argument('--navigation', choices=NAVIGATIONS, default=GNSS,
                        help=f'what it takes its position from ({GNSS})')
    parser.add_argument('--real-time-factor', default='1', metavar='X',
                        help='simulated over real time; 0 is as fast as possible (1)')
    parser.add_argument('--instance', type=int, default=0, metavar='N',
                        help="which of the firmware's sets of ports to use (0)")
    parser.add_argument('--address', default=LOOPBACK, help=f'where to listen ({LOOPBACK})')
    parser.add_argument('--folder', type=Path, metavar='DIR',
                        help='where the firmware works and keeps its logs (a new one in /tmp)')


def firmware_options(kind: type[Link], arguments: argparse.Namespace) -> Options:
    overrides = kind.checked_parameters(pairs(arguments.param))
    saved = kind.read_parameter_files(arguments.param_file)
    factor = entry_of('--real-time-factor', arguments.real_time_factor).number(NOT_NEGATIVE)
    program = None if arguments.parameters else find_program(arguments.firmware, arguments.program)
    return Options(arguments.instance, arguments.address, program, arguments.folder, overrides,
                   real_time_factor=factor, saved_parameters=saved,
                   has_stock_gains=arguments.stock_gains, navigation=arguments.navigation)
