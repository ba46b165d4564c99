"""The vehicles that sitl flies, one or a fleet: their places in the world, and their options."""

import argparse
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from drone_sim.autopilot.equipment import USUAL_HOME
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.options import Options
from drone_sim.cli.arguments import chosen_vehicle, print_remarks, print_warnings
from drone_sim.errors import InputError, warn
from drone_sim.ros.configuration.fleet_file import FleetEntry, read_fleet
from drone_sim.simulation import Airspace, VehicleHandle
from drone_sim.simulation.start import Start, restart
from drone_sim.vehicle import Vehicle

_SYSTEM_IDS = ('SYSID_THISMAV', 'MAV_SYSID', 'MAV_SYS_ID')  # ArduPilot's two names, and PX4's


@dataclass(frozen=True)
class Member:
    name: str  # It is empty for one that flies alone.
    handle: VehicleHandle
    start: Start
    seed: int
    options: Options

    def return_to_start(self) -> None:
        restart(self.handle, self.start, self.seed, self.handle.step_count)


def named(name: str, text: object) -> str:
    return f'{name}: {text}' if name else str(text)


@contextlib.contextmanager
def naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(named(name, error)) from None


def listed_vehicles(kind: type[Link], arguments: argparse.Namespace) -> list[FleetEntry]:
    if not arguments.fleet:
        return [FleetEntry('', chosen_vehicle(arguments), '')]
    if arguments.vehicle != arguments.usual_vehicle or arguments.xacro_args:
        raise InputError(f'{arguments.vehicle} has no effect beside --fleet; list it in '
                         f'{arguments.fleet}.')
    fleet = read_fleet(arguments.fleet)
    if not fleet:
        raise InputError(f'{arguments.fleet}: it lists no vehicles; add one.')
    if len(fleet) > kind.INSTANCES:
        raise InputError(f'{arguments.fleet}: it lists {len(fleet)} vehicles, and {kind.NAME} has '
                         f'ports for {kind.INSTANCES}; list fewer.')
    for vehicle in dict.fromkeys(entry.vehicle for entry in fleet):
        print_warnings(vehicle)
    _warn_of_shared_starts(fleet)
    return fleet


def _warn_of_shared_starts(fleet: Sequence[FleetEntry]) -> None:
    first_at: dict[tuple[float, ...], str] = {}
    for entry in fleet:
        first = first_at.setdefault(tuple(entry.start.position), entry.name)
        if first != entry.name:
            warn(f'{first} and {entry.name} start at the same place; give each its own '
                 'initial_position.')


def add_vehicles(airspace: Airspace, kind: type[Link], fleet: Sequence[FleetEntry],
                 options: Options, properties: Mapping[str, float], seed: int) -> list[Member]:
    """They have all that the firmware needs, and stand at their starts."""
    home = (airspace.world and airspace.world.site) or USUAL_HOME
    prepared: dict[Vehicle, Vehicle] = {}
    members = []
    for number, entry in enumerate(fleet):
        with naming_errors(entry.name):
            if entry.vehicle not in prepared:
                prepared[entry.vehicle], notes = kind.prepare(entry.vehicle, home,
                                                              options.navigation)
                alike = ', '.join(other.name for other in fleet if other.vehicle is entry.vehicle)
                print_remarks('note', [named(alike, note)
                                       for note in (*entry.vehicle.notes, *notes)])
            values = _properties_of(entry, fleet, properties)
            # As on the node, those of a file draw from the streams of their places in it.
            handle = airspace.add(entry.name or 'vehicle', prepared[entry.vehicle],
                                  stream=number if entry.name else None, properties=values,
                                  position=entry.start.position)
            member = Member(entry.name, handle, entry.start, seed,
                            _options_of(kind, fleet, number, options))
            member.return_to_start()
            handle.update(values)  # A reset overwrites some, such as the battery's charge.
        members.append(member)
    return members


def _properties_of(entry: FleetEntry, fleet: Sequence[FleetEntry], given: Mapping[str, float],
                   ) -> dict[str, float]:
    """One that begins with a vehicle's name is for that vehicle alone, and wins."""
    names = {other.name for other in fleet if other.name}
    shared, own = {}, {}
    for name, value in given.items():
        owner, _, rest = name.partition('.')
        if owner not in names or not rest:
            shared[name] = value
        elif owner == entry.name:
            own[rest] = value
    return shared | own


def _options_of(kind: type[Link], fleet: Sequence[FleetEntry], number: int, options: Options,
                ) -> Options:
    entry, program = fleet[number], options.program
    if not entry.name:
        return options
    if program and len({kind.usual_program(other.vehicle) for other in fleet}) > 1:
        program = program.with_name(kind.usual_program(entry.vehicle).rpartition('/')[2])
        if not program.exists():
            raise InputError(f'this fleet needs two builds of {kind.NAME}, and there is no '
                             f'{program}; build it beside the other.')
    parameters = dict(options.parameters)
    for name in parameters.keys() & _SYSTEM_IDS if len(fleet) > 1 else ():
        del parameters[name]
        warn(f"{name} is left out, since each vehicle's system id is its instance plus 1.")
    return replace(options, instance=options.instance + number, program=program,
                   folder=options.folder and options.folder / entry.name, parameters=parameters)
