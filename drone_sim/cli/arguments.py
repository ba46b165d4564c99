"""Arguments that several subcommands take."""

import argparse
import sys
from collections.abc import Iterable

from drone_sim.errors import InputError
from drone_sim.files.document import entry_of
from drone_sim.vehicle.loader import load_vehicle, parse_mappings
from drone_sim.vehicle.vehicle import Vehicle


def add_vehicle(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('vehicle', nargs='?', default='f450', metavar='VEHICLE',
                        help="a preset's name, or a URDF, xacro, SDF, MJCF or JSBSim file (f450)")
    parser.add_argument('xacro_args', nargs='*', metavar='NAME:=VALUE', help='xacro arguments')


def chosen_vehicle(arguments: argparse.Namespace) -> Vehicle:
    vehicle = load_vehicle(arguments.vehicle, parse_mappings(arguments.xacro_args))
    print_warnings(vehicle)
    return vehicle


def print_warnings(vehicle: Vehicle) -> None:
    print_remarks('warning', [f'{vehicle.source}: {warning}' for warning in vehicle.warnings])


def pairs(words: list[str]) -> dict[str, str]:
    for word in words:
        if '=' not in word:
            raise InputError(f'"{word}" has no value; write NAME=VALUE.')
    return {name.strip().removesuffix(':'): value
            for name, _, value in (word.partition('=') for word in words)}


def numbers_by_name(words: list[str]) -> dict[str, float]:
    return {name: entry_of(name, value).number() for name, value in pairs(words).items()}


def print_remarks(kind: str, remarks: Iterable[str]) -> None:
    sys.stdout.flush()  # so that they keep their place where both streams go to one file
    for remark in remarks:
        print(f'{kind}: {remark}', file=sys.stderr, flush=True)
