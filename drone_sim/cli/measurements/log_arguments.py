"""Arguments of the subcommands that read measurements."""

import argparse
from pathlib import Path

from drone_sim.cli.arguments import numbers_by_name, pairs, print_remarks, print_warnings
from drone_sim.cli.progress import Progress
from drone_sim.errors import InputError, import_extra
from drone_sim.fit.describe import described
from drone_sim.logs.flights import Flights, read_flights
from drone_sim.logs.units import Hints
from drone_sim.quantity import Range
from drone_sim.simulation import Simulation
from drone_sim.vehicle.loader import load_vehicle, parse_mappings, vehicle_from_text

_HORIZONS = Range(0.02, 10)


def add_columns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--column', action='append', default=[], metavar='ROLE=NAME',
                        help='a CSV column that is not recognised: rotor.0=front_right')
    parser.add_argument('--unit', action='append', default=[], metavar='GROUP=UNIT',
                        help='a unit that the file does not state: rotors=rpm')


def add_flights(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('vehicle', metavar='VEHICLE', help="a preset's name, or a description")
    parser.add_argument('logs', nargs='+', metavar='LOG',
                        help='CSV files, rosbag2 folders, logs of PX4, ArduPilot, Betaflight or '
                        'a Crazyflie, or folders of logs; a word NAME:=VALUE is a xacro '
                        'argument')
    parser.add_argument('--horizon', type=float, default=0.5, metavar='SECONDS',
                        help='how long each open-loop flight is (0.5)')
    parser.add_argument('--set', action='append', default=[], metavar='NAME=VALUE',
                        help='a property of these flights: mass=0.037, wind.x=2')
    add_hints(parser)


def add_hints(parser: argparse.ArgumentParser) -> None:
    add_columns(parser)
    parser.add_argument('--frame', choices=('enu', 'ned'),
                        help='of a CSV file: z up and the body forward-left-up, or z down and the '
                        'body forward-right-down')
    parser.add_argument('--commands', choices=('held', 'sampled'),
                        help='whether each logged command held until the next, or the controller '
                        'ran faster than the log')
    add_namespace(parser)


def add_namespace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--namespace', help='the vehicle, in a bag that holds several')


def chosen_hints(arguments: argparse.Namespace) -> Hints:
    return Hints(pairs(arguments.column), pairs(arguments.unit),
                 *(getattr(arguments, name, None) for name in ('frame', 'namespace', 'commands')))


def chosen_flights(arguments: argparse.Namespace) -> tuple[Simulation, dict[str, float], Flights]:
    """Return the vehicle as it flew, the properties that were set for that, and the logs."""
    if not _HORIZONS.holds(arguments.horizon):
        raise InputError(f'--horizon is {arguments.horizon:g}; it must be {_HORIZONS}.')
    vehicle = load_vehicle(arguments.vehicle,
                           parse_mappings([word for word in arguments.logs if ':=' in word]))
    print_warnings(vehicle)
    if not vehicle.hover_rpm.any():
        raise InputError(f'{vehicle.source}: only a vehicle that hovers is fitted or replayed, '
                         'and this has no rotors that push upward. Check them with drone-sim '
                         'info; to look at a log, use drone-sim report.')
    paths = [Path(word) for word in arguments.logs if ':=' not in word]
    if not paths:
        raise InputError('No log is named; give one after the vehicle.')
    import_extra('scipy', 'fit')
    properties = numbers_by_name(arguments.set)
    simulation = None  # It compiles, so where it can, it waits until the logs have been read.
    if properties:
        simulation = Simulation(vehicle)
        simulation.update(properties)
        # Logged fractions of full speed, servos' commands, a load and a mass are read with these.
        needed = {name for name in properties if name.endswith(('min_rpm', 'max_rpm'))
                  or name.startswith(('servo.', 'slung_load.', 'payload.', 'mass'))}
        if needed:
            vehicle = vehicle_from_text(described(simulation, needed, ''), vehicle.source)
    with Progress(len(paths), 'read', after_s=2) as progress:
        flights = read_flights(paths, vehicle, chosen_hints(arguments), arguments.horizon,
                               progress.show)
    print_remarks('note', flights.notes)
    return Simulation(vehicle) if simulation is None else simulation, properties, flights
