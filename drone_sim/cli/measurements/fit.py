"""Find a vehicle's constants, from a thrust stand, from flights or from a battery's logs."""

import argparse

from drone_sim.cli.measurements import fit_battery, fit_flight, fit_thrust

_KINDS = {'thrust': fit_thrust, 'flight': fit_flight, 'battery': fit_battery}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True, metavar='KIND', dest='kind')
    for name, module in _KINDS.items():
        module.add_arguments(kinds.add_parser(name, help=module.__doc__,
                                              description=module.__doc__))


def run(arguments: argparse.Namespace) -> None:
    _KINDS[arguments.kind].run(arguments)
