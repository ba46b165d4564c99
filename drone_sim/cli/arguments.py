"""Arguments that several subcommands take."""

import argparse

from drone_sim.vehicle.loader import load_vehicle, parse_mappings
from drone_sim.vehicle.vehicle import Vehicle


def add_vehicle(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('vehicle', nargs='?', default='f450', metavar='VEHICLE',
                        help="a preset's name, or a URDF, xacro or SDF file (default: f450)")
    parser.add_argument('xacro_args', nargs='*', metavar='NAME:=VALUE', help='xacro arguments')


def chosen_vehicle(arguments: argparse.Namespace) -> Vehicle:
    return load_vehicle(arguments.vehicle, parse_mappings(arguments.xacro_args))
