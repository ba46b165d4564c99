"""Fly a vehicle by hand in a browser, by goals or by a slider per rotor."""

import argparse

from drone_sim.analysis import find_trim
from drone_sim.analysis.linear_model import cruise_speed
from drone_sim.analysis.polar import polar_of
from drone_sim.cli.arguments import add_vehicle, chosen_vehicle
from drone_sim.cli.flying.window_flight import START, fly_in_window
from drone_sim.cli.live import add_port, open_view, require_view
from drone_sim.errors import InputError
from drone_sim.simulation import Simulation
from drone_sim.simulation.bullet.client import import_pybullet
from drone_sim.simulation.engines.choice import ENGINES
from drone_sim.world import load_world

_LEAST_HEIGHT_M, _GLIDE_S = 30, 60  # A glider starts higher, by what it loses in that time.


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
        trim = find_trim(vehicle, cruise_speed(vehicle) or polar.stall_speed)
        trim.start(sim, (0, 0, _LEAST_HEIGHT_M - _GLIDE_S * round(trim.velocity[2], 3)))
        how = 'It flies on as it was trimmed.'
    elif not vehicle.rotors and vehicle.formulas.loads:
        sim = Simulation(vehicle, engine=arguments.engine, world=world)
        how = 'Its formulas move it.'
    else:
        sim = Simulation(vehicle, engine=arguments.engine, world=world, controller='position')
        sim.reset(START, rpm=vehicle.hover_rpm)
        how = 'Click on the ground to send it there.'
    with open_view(sim, arguments.port) as view:
        print(f'{how} Ctrl-C ends it.', flush=True)
        view.run()
