"""Fit a battery to logs of its voltage and current."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from drone_sim.cli.arguments import print_remarks
from drone_sim.cli.figures import new_figure, save_figure
from drone_sim.cli.measurements.log_arguments import add_columns, add_namespace, chosen_hints
from drone_sim.cli.progress import Progress
from drone_sim.errors import InputError
from drone_sim.fit.battery import BatteryFit, doubts_about, fit_battery
from drone_sim.logs.discharges import read_discharges
from drone_sim.logs.formats import logs_at
from drone_sim.quantity import POSITIVE
from drone_sim.simulation import inputs
from drone_sim.vehicle.parts.battery import CHEMISTRIES, MAX_CELLS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DISCHARGES = 100
_MOST_DRAWN = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('logs', type=Path, nargs='+', metavar='LOG',
                        help='CSV files, rosbag2 folders, logs of PX4, ArduPilot or Betaflight, '
                        'or folders of logs')
    parser.add_argument('--chemistry', choices=list(CHEMISTRIES), default='lipo',
                        help='whose curve the fit starts from (lipo)')
    parser.add_argument('--cells', type=int, metavar='N',
                        help='in series (as the voltage shows)')
    parser.add_argument('--capacity', type=float, metavar='AH', help='if it is known')
    add_columns(parser)
    add_namespace(parser)
    parser.add_argument('--plot', type=Path, default=Path('battery_fit.png'), metavar='FILE',
                        help='where the plot goes (battery_fit.png)')


def run(arguments: argparse.Namespace) -> None:
    if arguments.cells is not None:
        inputs.whole_number('--cells', arguments.cells, 1, MAX_CELLS)
    if arguments.capacity is not None and not POSITIVE.holds(arguments.capacity):
        raise InputError(f'--capacity is {arguments.capacity:g}; it must be {POSITIVE}.')
    figure, hints, notes = new_figure(arguments.plot), chosen_hints(arguments), list[str]()
    paths, discharges = [path for given in arguments.logs for path in logs_at(given)], []
    with Progress(len(paths), 'read', after_s=2) as progress:
        for done, path in enumerate(paths, 1):
            discharges += read_discharges(path, hints, notes)
            if len(discharges) > MAX_DISCHARGES:
                raise InputError(f'{path}: the logs are past the limit of {MAX_DISCHARGES} '
                                 'flights; use fewer.')
            progress.show(done)
    print_remarks('note', notes)
    fit = fit_battery(discharges, arguments.chemistry, arguments.cells, arguments.capacity)
    rows = '  '.join(f'{charge:.3g} {volts:.3f}' for charge, volts in fit.table)
    error = f'The RMS error is {1000 * fit.error:.0f} mV a cell'
    if len(discharges) > 1:
        error += (f' in the median of {len(discharges)} flights, and '
                  f'{1000 * fit.errors.max():.0f} in the worst')
    print(f'{error}. In the description, write this, with any efficiency and idle_power:',
          f'  <battery cells="{fit.cells}" capacity_ah="{fit.capacity_ah:.4g}" '
          f'resistance="{fit.resistance:.3g}"', f'      voltage_table="{rows}"/>', sep='\n',
          flush=True)
    print_remarks('warning', [*doubts_about(fit, arguments.chemistry, bool(arguments.capacity))])
    _draw(figure, fit)
    save_figure(figure, arguments.plot)
    print(f'The plot is in {arguments.plot}.')


def _draw(figure: 'Figure', fit: BatteryFit) -> None:
    figure.set_size_inches(11, 4.2)
    logged, curve = figure.subplots(1, 2)
    for number, points in enumerate(fit.points[:_MOST_DRAWN]):
        logged.plot(points.used_ah, points.volts, '.', markersize=3, color=f'C{number}',
                    label='_' if number else 'measured')
        logged.plot(points.used_ah, fit.volts(fit.first_charges[number], points), linewidth=1,
                    color=f'C{number}', label='_' if number else 'fitted')
    logged.set(xlabel='drawn, A·h', ylabel='voltage, V')
    logged.legend()
    for first, points in zip(fit.first_charges, fit.points, strict=True):
        curve.plot(first - points.used_ah / fit.capacity_ah, fit.unloaded(points), '.',
                   markersize=2, color='0.6')
    curve.plot(*fit.table.T)
    curve.set(xlabel='charge', ylabel="a cell's voltage without the sag, V", xlim=(1.02, -0.02))
