"""Print a vehicle's mass properties, rotors and hover speeds, and any mistakes."""

import argparse
import json

from drone_sim.cli.arguments import add_vehicle, chosen_vehicle
from drone_sim.errors import InputError
from drone_sim.simulation.simulation import STEP_RANGE
from drone_sim.vehicle import summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument('--json', action='store_true', help='print JSON')
    form.add_argument('--urdf', action='store_true', help='print the expanded URDF')
    parser.add_argument('--dt', type=float, default=0.001, metavar='SECONDS',
                        help='the step, on which the default ground contact depends (0.001)')


def run(arguments: argparse.Namespace) -> int:
    if not STEP_RANGE.holds(arguments.dt):
        raise InputError(f'--dt is {arguments.dt:g}; it must be {STEP_RANGE}.')
    vehicle = chosen_vehicle(arguments)
    if arguments.urdf:
        print(vehicle.urdf.encode('ascii', 'xmlcharrefreplace').decode())
    elif arguments.json:
        print(json.dumps(summary.as_json(vehicle, arguments.dt), indent=2))
    else:
        print(summary.as_text(vehicle, arguments.dt))
        for warning in vehicle.warnings:
            print(f'\nwarning: {warning}')
    return 0
