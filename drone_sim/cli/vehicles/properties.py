"""List the properties: their names, units, valid ranges and meanings."""

import argparse
import json

from drone_sim.cli.arguments import add_vehicle, chosen_vehicle
from drone_sim.errors import InputError, suggest
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle.summary import table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    parser.add_argument('--match', default='', metavar='TEXT', help='only names that hold this')
    parser.add_argument('--json', action='store_true', help='print JSON')


def run(arguments: argparse.Namespace) -> None:
    known = catalogue(chosen_vehicle(arguments))
    found = [known[name].description for name in known if arguments.match in name]
    if not found:
        raise InputError(f'No property\'s name holds "{arguments.match}". '
                         + suggest(arguments.match, known))
    if arguments.json:
        print(json.dumps([{'name': item.name, 'unit': item.unit, 'meaning': item.meaning,
                           'valid': item.valid and str(item.valid)} for item in found], indent=2))
    else:
        print(*table([('name', 'unit', 'can be set to', 'meaning'),
                      *((item.name, item.unit, str(item.valid or 'read-only'), item.meaning)
                        for item in found)]), sep='\n')
