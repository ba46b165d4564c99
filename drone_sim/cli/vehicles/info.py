"""Print a vehicle's mass properties, rotors and performance, and any mistakes."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

from drone_sim.analysis.linear_model import LinearModel, linearize
from drone_sim.analysis.performance import Performance, performance
from drone_sim.analysis.polar import Polar, polar_of
from drone_sim.cli.arguments import add_vehicle, print_warnings
from drone_sim.cli.figures import new_figure, save_figure
from drone_sim.cli.vehicles import info_performance
from drone_sim.cli.vehicles.vehicle_plot import draw_vehicle
from drone_sim.errors import InputError
from drone_sim.quantity import STEP_RANGE
from drone_sim.vehicle import summary
from drone_sim.vehicle.loader import inspect_vehicle, parse_mappings
from drone_sim.vehicle.starter import starter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument('--json', action='store_true', help='print JSON')
    form.add_argument('--urdf', action='store_true', help='print the expanded or converted URDF')
    parser.add_argument('--plot', type=Path, metavar='FILE',
                        help='draw it from above and the side, with its power against speed')
    parser.add_argument('--linearize', action='store_true', help='add the trim, and A and B there')
    parser.add_argument('--airspeed', type=float, metavar='M/S',
                        help='that of --linearize (0, which is hover)')
    parser.add_argument('--dt', type=float, default=0.001, metavar='SECONDS',
                        help='the step, on which the default ground contact depends (0.001)')


def run(arguments: argparse.Namespace) -> None:
    if not STEP_RANGE.holds(arguments.dt):
        raise InputError(f'--dt is {arguments.dt:g}; it must be {STEP_RANGE}.')
    if arguments.urdf and arguments.linearize:
        raise InputError('--urdf prints nothing else; leave out --linearize.')
    if arguments.airspeed is not None and not arguments.linearize:
        raise InputError('--airspeed is that of the linear model; add --linearize.')
    figure = new_figure(arguments.plot) if arguments.plot else None
    vehicle = inspect_vehicle(arguments.vehicle, parse_mappings(arguments.xacro_args))
    linear = linearize(vehicle, arguments.airspeed or 0) if arguments.linearize else None
    figures, polar = performance(vehicle), polar_of(vehicle)
    vehicle = info_performance.with_battery_warning(vehicle, figures)
    if figure:
        draw_vehicle(figure, vehicle, figures)
        save_figure(figure, arguments.plot)
        print(f'The plot is in {arguments.plot}.', file=sys.stderr)
    if arguments.urdf:
        print(vehicle.urdf.encode('ascii', 'xmlcharrefreplace').decode())
        print_warnings(vehicle)
    elif arguments.json:
        report = summary.as_json(vehicle, arguments.dt)
        report |= {'performance': _as_json(figures), 'wing_borne': _as_json(polar)}
        print(json.dumps(report | _linear_as_json(linear) if linear else report, indent=2))
    else:
        print(summary.as_text(vehicle, arguments.dt))
        if figures:
            print(f'\n{info_performance.as_text(vehicle, figures)}')
        if polar:
            print(f'\n{info_performance.wings_as_text(vehicle, polar)}')
        if linear:
            _print_linear_model(linear)
        for kind, remarks in (('note', vehicle.notes), ('warning', vehicle.warnings)):
            for remark in remarks:
                print(f'\n{kind}: {remark}')
        if not (vehicle.rotors or vehicle.wings or vehicle.formulas.loads):
            where, text = starter(vehicle)
            print(f'\nTo fly it, {where}. The numbers are guesses; put in your own.\n\n{text}')


def _as_json(figures: Performance | Polar | None) -> dict[str, object] | None:
    if figures is None:
        return None
    return {name: value.tolist() if isinstance(value, np.ndarray)
            else value and summary.finite_or_none(value) for name, value in vars(figures).items()}


def _linear_as_json(model: LinearModel) -> dict[str, object]:
    return {'states': model.states, 'inputs': model.inputs, 'trim_state': model.state.tolist(),
            'trim_inputs': [*model.rpm.tolist(), *model.servo_angles.tolist()],
            'A': model.a.tolist(), 'B': model.b.tolist()}


def _print_linear_model(model: LinearModel) -> None:
    where = 'At hover, '
    if model.state[3:6].any():
        velocity, attitude = (' '.join(f'{round(value, 4) + 0.0:g}' for value in part.tolist())
                              for part in (model.state[3:6], model.state[6:9]))
        where = f'At a velocity of {velocity} m/s and an attitude of {attitude} rad,\n'
    inputs = 'rpm and angles' if len(model.servo_angles) else 'rpm'
    print(f'\n{where}dx/dt = A·x + B·u, where u is the actual {inputs} less',
          *(f'{rpm:.2f}' for rpm in model.rpm), *(f'{angle:.4f}' for angle in model.servo_angles))
    short = ['x', 'y', 'z', 'vx', 'vy', 'vz', 'roll', 'pitch', 'yaw', 'wx', 'wy', 'wz']
    for title, matrix, columns in (('A', model.a, short), ('B', model.b, model.inputs)):
        rows = [(name, *(f'{value:.6g}' for value in row))
                for name, row in zip(model.states, matrix, strict=True)]
        print('', *summary.table([(title, *columns), *rows]), sep='\n')
