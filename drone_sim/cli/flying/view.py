"""Fly a vehicle by hand in a browser, by goals or by a slider per rotor."""

import argparse

from drone_sim.analysis import find_trim
from drone_sim.analysis.linear_model import Trim
from drone_sim.analysis.polar import polar_of
from drone_sim.cli.arguments import add_vehicle, chosen_vehicle
from drone_sim.cli.flying.window_flight import START, fly_in_window
from drone_sim.cli.live import add_port, open_view, require_view
from drone_sim.errors import InputError
from drone_sim.simulation import Simulation
from drone_sim.simulation.bullet.client import import_pybullet
from drone_sim.simulation.engines.choice import ENGINES
from drone_sim.vehicle import Vehicle
from drone_sim.world import load_world

_AEROPLANE_START = (0, 0, 30)
_CRUISE, _FAST = 1.6, 2.2  # times the stall speed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    parser.add_argument('--engine', choices=ENGINES, default='native',
                        help='what it starts with (native)')
    parser.add_argument('--world', metavar='FILE', help="obstacles, or a shipped world's name")
    where = parser.add_mutually_exclusive_group()
    where.add_argument('--browser', action='store_true', help='serve the live view (the default)')
    where.add_argument('--window', action='store_true', help="open PyBullet's window instead")
    add_port(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.window:
        import_pybullet()
    else:
        require_view()
    vehicle = chosen_vehicle(arguments)
    world = load_world(arguments.world) if arguments.world else None
    if arguments.window:
        if vehicle.is_aeroplane:
            raise InputError(f'{vehicle.source} is an aeroplane, and the window needs a vehicle '
                             'that hovers; leave out --window.')
        fly_in_window(vehicle, world, arguments.engine)
        return
    if vehicle.is_aeroplane and (polar := polar_of(vehicle)):
        sim = Simulation(vehicle, engine=arguments.engine, world=world)
        _cruise(vehicle, polar.stall_speed).start(sim, _AEROPLANE_START)
        how = 'It flies on as it was trimmed.'
    else:
        sim = Simulation(vehicle, engine=arguments.engine, world=world, controller='position')
        sim.reset(START, rpm=vehicle.hover_rpm)
        how = 'Click on the ground to send it there.'
    with open_view(sim, arguments.port) as view:
        print(f'{how} Ctrl-C ends it.', flush=True)
        view.run()


def _cruise(vehicle: Vehicle, stall_speed: float) -> Trim:
    try:
        return find_trim(vehicle, _CRUISE * stall_speed)
    except InputError:  # The elevator may run out before the wing stalls.
        return find_trim(vehicle, _FAST * stall_speed)
