"""Open a flight log or a bag as a report, with its replay."""

import argparse
from pathlib import Path

from drone_sim.cli.arguments import print_remarks
from drone_sim.cli.measurements.log_arguments import add_hints, chosen_hints
from drone_sim.errors import InputError
from drone_sim.files.output import refuse_existing, whole
from drone_sim.fit.log_report import is_scenario_log, write_log_report, write_scenario_log_report
from drone_sim.logs.bag.messages import is_bag
from drone_sim.logs.bag.reader import described_in
from drone_sim.logs.csv.columns import MissingColumnError
from drone_sim.logs.csv.reader import read_measurements
from drone_sim.logs.formats import logs_at, read_log
from drone_sim.logs.units import Hints
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.loader import load_vehicle, parse_mappings
from drone_sim.world import World, load_world


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('log', type=Path, metavar='LOG', help='a CSV file, a bag, or a log of '
                        'PX4, ArduPilot, Betaflight or a Crazyflie')
    parser.add_argument('xacro_args', nargs='*', metavar='NAME:=VALUE', help='for the vehicle')
    parser.add_argument('--vehicle', help="what flew; by default a bag's own description")
    parser.add_argument('--world', metavar='FILE', help='obstacles to draw')
    parser.add_argument('--output', type=Path, metavar='FILE',
                        help="where the page goes; by default here, under the log's name")
    parser.add_argument('--overwrite', action='store_true', help='replace that file')
    add_hints(parser)


def run(arguments: argparse.Namespace) -> None:
    log, *others = logs_at(arguments.log)
    if others:
        raise InputError(f'{arguments.log} holds {len(others) + 1} logs; name one, such as {log}.')
    page = arguments.output or Path(f'{log.resolve().stem}.html')
    if page.resolve() == log.resolve():
        raise InputError(f'{page} is the log itself; choose another --output.')
    refuse_existing([] if arguments.overwrite else [page])
    vehicle = None
    if arguments.vehicle:
        vehicle = load_vehicle(arguments.vehicle, parse_mappings(arguments.xacro_args))
    elif is_bag(log):
        vehicle = described_in(log, arguments.namespace)
    if not vehicle:
        raise InputError(f'{log} does not say what flew; add --vehicle, with a description or a '
                         'preset that has as many rotors, such as f450.')
    world = load_world(arguments.world) if arguments.world else None
    with whole(page, overwrite=arguments.overwrite) as (draft,):
        print_remarks('note', _write(draft, log, vehicle, world, chosen_hints(arguments)))
    print(f'The report is {page}')


def _write(page: Path, log: Path, vehicle: Vehicle, world: World | None,
           hints: Hints) -> list[str]:
    """Return the notes on the log."""
    try:
        recording = read_log(log, vehicle, hints)
    except MissingColumnError:
        # A pipe can't be read a second time, and hints would have no effect.
        if hints == Hints() and log.is_file() and is_scenario_log(
                table := read_measurements(log), vehicle):
            return write_scenario_log_report(page, table, vehicle, world)
        raise
    write_log_report(page, recording, vehicle, world)
    return recording.notes
