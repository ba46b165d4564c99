"""Print a vehicle's mass properties, rotors and performance, and any mistakes."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from drone_sim.analysis.linear_model import linearize
from drone_sim.analysis.performance import performance
from drone_sim.analysis.polar import polar_of
from drone_sim.cli.arguments import add_vehicle, print_warnings
from drone_sim.cli.vehicles import info_performance, info_wings
from drone_sim.cli.vehicles.vehicle_plot import save_vehicle_plot
from drone_sim.errors import InputError
from drone_sim.quantity import STEP_RANGE
from drone_sim.vehicle import Vehicle, summary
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


def run(arguments: argparse.Namespace) -> int:
    if not STEP_RANGE.holds(arguments.dt):
        raise InputError(f'--dt is {arguments.dt:g}; it must be {STEP_RANGE}.')
    if arguments.urdf and arguments.linearize:
        raise InputError('--urdf prints nothing else; leave out --linearize.')
    if arguments.airspeed is not None and not arguments.linearize:
        raise InputError('--airspeed is that of the linear model; add --linearize.')
    vehicle = inspect_vehicle(arguments.vehicle, parse_mappings(arguments.xacro_args))
    linear = _linear_model(vehicle, arguments.airspeed or 0) if arguments.linearize else {}
    figures, polar = performance(vehicle), polar_of(vehicle)
    vehicle = info_performance.with_battery_warning(vehicle, figures)
    if arguments.plot:
        save_vehicle_plot(arguments.plot, vehicle, figures)
        print(f'The plot is in {arguments.plot}.', file=sys.stderr)
    if arguments.urdf:
        print(vehicle.urdf.encode('ascii', 'xmlcharrefreplace').decode())
        print_warnings(vehicle)
    elif arguments.json:
        print(json.dumps(summary.as_json(vehicle, arguments.dt)
                         | info_performance.as_json(figures) | info_wings.as_json(polar) | linear,
                         indent=2))
    else:
        print(summary.as_text(vehicle, arguments.dt))
        if figures:
            print(f'\n{info_performance.as_text(vehicle, figures)}')
        if polar:
            print(f'\n{info_wings.as_text(vehicle, polar)}')
        if linear:
            _print_linear_model(linear)
        for kind, remarks in (('note', vehicle.notes), ('warning', vehicle.warnings)):
            for remark in remarks:
                print(f'\n{kind}: {remark}')
        if not vehicle.rotors and not vehicle.wings:
            where, text = starter(vehicle)
            print(f'\nTo fly it, {where}. The numbers are guesses; put in your own.\n\n{text}')
    return 0


def _linear_model(vehicle: Vehicle, airspeed: float) -> dict[str, Any]:
    model = linearize(vehicle, airspeed)
    return {'states': model.states, 'inputs': model.inputs, 'trim_state': model.state.tolist(),
            'trim_inputs': [*model.rpm.tolist(), *model.servo_angles.tolist()],
            'A': model.a.tolist(), 'B': model.b.tolist()}


def _print_linear_model(linear: dict[str, Any]) -> None:
    velocity, attitude = (
        ' '.join(f'{round(value, 4) + 0.0:g}' for value in linear['trim_state'][first:first + 3])
        for first in (3, 6))
    print(f'\nAt a velocity of {velocity} m/s and an attitude of {attitude} rad,\n'
          if any(linear['trim_state'][3:6]) else '\nAt hover, ', end='')
    print('dx/dt = A·x + B·u, where u is the actual rpm'
          + ' and angles' * ('servo.0.angle' in linear['inputs']) + ' less '
          + ' '.join(f'{value:.{4 if "servo" in name else 2}f}' for name, value in zip(
              linear['inputs'], linear['trim_inputs'], strict=True)))
    short = ['x', 'y', 'z', 'vx', 'vy', 'vz', 'roll', 'pitch', 'yaw', 'wx', 'wy', 'wz']
    for matrix, columns in (('A', short), ('B', linear['inputs'])):
        print('', *summary.table([(matrix, *columns), *(
            (name, *(f'{value:.6g}' for value in row))
            for name, row in zip(linear['states'], linear[matrix], strict=True))]), sep='\n')
