"""Arguments that several subcommands take."""

import argparse
import sys

from drone_sim.errors import InputError
from drone_sim.scenario import Scenario, load_scenario
from drone_sim.vehicle.loader import load_vehicle, parse_mappings
from drone_sim.vehicle.vehicle import Vehicle


def add_vehicle(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('vehicle', nargs='?', default='f450', metavar='VEHICLE',
                        help="a preset's name, or a URDF, xacro or SDF file (default: f450)")
    parser.add_argument('xacro_args', nargs='*', metavar='NAME:=VALUE', help='xacro arguments')


def chosen_vehicle(arguments: argparse.Namespace) -> Vehicle:
    return load_vehicle(arguments.vehicle, parse_mappings(arguments.xacro_args))


def pairs(words: list[str]) -> dict[str, str]:
    for word in words:
        if '=' not in word:
            raise InputError(f'"{word}" has no value; write NAME=VALUE.')
    return {name.strip().removesuffix(':'): value
            for name, _, value in (word.partition('=') for word in words)}


def add_scenario(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('scenario', metavar='FILE', help="a scenario, or a shipped one's name")
    parser.add_argument('--set', action='append', default=[], metavar='NAME=VALUE',
                        help='override a property, a variable, or a key such as duration')
    parser.add_argument('--vary', action='append', default=[], metavar='NAME=VALUES',
                        help="add to the sweep: 'wind.x=[0, 4]', 'mass={normal: [1, 0.1]}'")
    parser.add_argument('--runs', metavar='N', help="the sweep's runs for each point of its grid")
    parser.add_argument('--overwrite', action='store_true', help='replace earlier results')


def chosen_scenario(arguments: argparse.Namespace) -> Scenario:
    overrides = {} if arguments.runs is None else {'sweep.runs': arguments.runs}
    overrides |= pairs(arguments.set)
    overrides |= {f'sweep.vary.{name}': value for name, value in pairs(arguments.vary).items()}
    scenario = load_scenario(arguments.scenario, overrides)
    for warning in scenario.vehicle.warnings:
        print(f'warning: {scenario.vehicle.source}: {warning}', file=sys.stderr)
    return scenario
