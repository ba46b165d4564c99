"""Arguments of the subcommands that fly scenarios."""

import argparse
from dataclasses import replace

from drone_sim.cli.arguments import pairs, print_remarks, print_warnings
from drone_sim.errors import InputError
from drone_sim.scenario import Scenario, load_scenario


def add_scenario(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('scenario', metavar='FILE', help="a scenario, or a shipped one's name")
    parser.add_argument('--set', action='append', default=[], metavar='NAME=VALUE',
                        help='override a property, a variable, or a key such as duration')
    parser.add_argument('--vary', action='append', default=[], metavar='NAME=VALUES',
                        help="add to the sweep: 'wind.x=[0, 4]', 'mass={normal: [1, 0.1]}'")
    parser.add_argument('--runs', metavar='N', help="the sweep's runs for each point of its grid")
    parser.add_argument('--program', default='', metavar='PATH',
                        help="the SITL build of the scenario's autopilot")
    parser.add_argument('--overwrite', action='store_true', help='replace earlier results')


def chosen_scenario(arguments: argparse.Namespace) -> Scenario:
    overrides = {} if arguments.runs is None else {'sweep.runs': arguments.runs}
    overrides |= pairs(arguments.set)
    overrides |= {f'sweep.vary.{name}': value for name, value in pairs(arguments.vary).items()}
    scenario = load_scenario(arguments.scenario, overrides)
    print_warnings(scenario.vehicle)
    if scenario.autopilot:
        print_remarks('note', scenario.autopilot.notes)
        return replace(scenario, autopilot=replace(scenario.autopilot, program=arguments.program))
    if arguments.program:
        raise InputError(f'{scenario.source} has no autopilot; leave out --program.')
    return scenario
