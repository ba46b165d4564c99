"""Fit kf, km and the lag to a thrust stand's table, or read a propeller's tables."""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from drone_sim.cli.arguments import print_remarks
from drone_sim.cli.figures import new_figure, save_figure
from drone_sim.cli.measurements.log_arguments import add_columns, chosen_hints
from drone_sim.fit.stand.propeller_tables import PropellerFit, fit_propeller, is_propeller_table
from drone_sim.fit.stand.thrust import SquareLaw, StandFit, fit_stand
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.simulation import inputs
from drone_sim.vehicle.parts.propeller import per_rpm2
from drone_sim.vehicle.parts.rotor import MAX_ROTORS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('table', type=Path, nargs='+', metavar='FILE',
                        help='CSV with speeds and thrust, and perhaps torque, commands and times; '
                        "or APC's file, or UIUC's files, of one propeller")
    parser.add_argument('--rotors', type=int, metavar='N',
                        help='how many pushed together (one for each column of speeds)')
    add_columns(parser)
    parser.add_argument('--plot', type=Path, default=Path('thrust_fit.png'), metavar='FILE',
                        help='where the plot goes (thrust_fit.png)')


def run(arguments: argparse.Namespace) -> None:
    if arguments.rotors is not None:
        inputs.whole_number('--rotors', arguments.rotors, 1, MAX_ROTORS)
    if len(arguments.table) > 1 or is_propeller_table(arguments.table[0]):
        propeller = fit_propeller(arguments.table)
        _print_propeller(propeller)
        figure = new_figure(arguments.plot)
        _draw_propeller(figure, propeller)
    else:
        stand = fit_stand(arguments.table[0], chosen_hints(arguments), arguments.rotors)
        _print_stand(stand)
        figure = new_figure(arguments.plot)
        _draw_stand(figure, stand)
    save_figure(figure, arguments.plot)
    print(f'The plot is in {arguments.plot}.')


def _print_stand(fit: StandFit) -> None:
    rotors = f'{fit.rotors} rotors together' if fit.rotors > 1 else 'one rotor'
    print(f'{len(fit.thrust.rpm)} rows, taken as the thrust of {rotors}. For each rotor, ± one '
          'sigma:')
    attributes = {}
    for name, unit, law in (('kf', 'N', fit.thrust), ('km', 'N·m', fit.torque)):
        if law:
            attributes[f'{name}_per_rpm2'] = law.constant
            print(f'  {name} = {law.constant:.4g} ± {law.stddev:.2g} {unit}/rpm², or '
                  f'{law.constant / RADPS_PER_RPM**2:.4g} {unit}/(rad/s)²; R² = '
                  f'{law.r_squared:.3f}')
    if fit.lag:
        for way, value, stddev in zip(('up', 'down'), fit.lag.constants, fit.lag.stddevs,
                                      strict=True):
            attributes[f'time_constant_{way}'] = value
            if math.isnan(stddev):
                print(f'  time constant {way} is not determined, and is taken to be the same')
            else:
                print(f'  time constant {way} = {value:.4g} ± {stddev:.2g} s')
    print('In each <rotor>, or rotor macro:\n  '
          + ' '.join(f'{name}="{value:.4g}"' for name, value in attributes.items()), flush=True)
    print_remarks('warning', fit.warnings)


def _panels(figure: 'Figure', count: int) -> list['Axes']:
    figure.set_size_inches(5.5 * count, 4.2)
    return list(figure.subplots(1, count, squeeze=False)[0])


def _draw_stand(figure: 'Figure', fit: StandFit) -> None:
    def square_law(axes: 'Axes', law: SquareLaw, label: str) -> None:
        rpm = np.linspace(0, law.rpm.max(), 100)
        axes.plot(law.rpm, law.values, '.', color='0.5', label='measured')
        axes.plot(rpm, law.constant * rpm**2, label=f'fitted, R² = {law.r_squared:.3f}')
        axes.set(xlabel='rpm', ylabel=label)

    panels = _panels(figure, 1 + bool(fit.torque) + bool(fit.lag))
    square_law(panels[0], fit.thrust, 'thrust of one rotor, N')
    if fit.torque:
        square_law(panels[1], fit.torque, 'torque, N·m')
    if fit.lag:
        panels[-1].plot(fit.lag.times, fit.lag.rpm, '.', color='0.5', label='measured')
        panels[-1].plot(fit.lag.times, fit.lag.modelled, label='fitted')
        panels[-1].set(xlabel='time, s', ylabel='rpm')
    for axes in panels:
        axes.legend(loc='upper left')


def _print_propeller(fit: PropellerFit) -> None:
    print(f'{len(fit.static)} rows at rest, and {len(fit.moving)} in moving air:\n'
          f'  ct = {fit.ct:.4g}, and cp = {fit.cp:.4g}, at rest')
    attributes = [f'ct="{fit.ct:.4g}" cp="{fit.cp:.4g}"']
    if fit.diameter:
        kf, km = per_rpm2('ct', fit.diameter, fit.ct), per_rpm2('cp', fit.diameter, fit.cp)
        print(f'  kf = {kf:.4g} N/rpm², and km = {km:.4g} N·m/rpm², at a diameter of '
              f'{fit.diameter:.4g} m')
        attributes = [f'diameter="{fit.diameter:.4g}" kf_per_rpm2="{kf:.4g}" '
                      f'km_per_rpm2="{km:.4g}"']
    missing = [] if fit.diameter else ['diameter']
    if len(fit.table):
        for column, name in ((1, 'ct'), (2, 'cp')):
            rows = '  '.join(f'{row[0]:.3f} {row[column]:.4g}' for row in fit.table)
            attributes.append(f'{name}_table="{rows}"')
    else:
        missing.append('pitch')
    beside = f', beside its {" and ".join(missing)}' if missing else ''
    print(f'In each <rotor>, or rotor macro{beside}:', *attributes, sep='\n  ', flush=True)
    print_remarks('warning', fit.warnings)


def _draw_propeller(figure: 'Figure', fit: PropellerFit) -> None:
    panels = ((fit.static, 'rpm'), (fit.moving, 'advance ratio J'))
    shown = [(rows, label) for rows, label in panels if len(rows)]
    for axes, (rows, label) in zip(_panels(figure, len(shown)), shown, strict=True):
        for column, name, value in ((1, 'ct', fit.ct), (2, 'cp', fit.cp)):
            color = f'C{column - 1}'
            axes.plot(rows[:, 0], rows[:, column], '.', color=color, label=name)
            if rows is fit.static:
                axes.axhline(value, color=color)
            else:
                axes.plot(fit.table[:, 0], fit.table[:, column], color=color)
        axes.axhline(0, color='0.5', linewidth=0.5)
        axes.set(xlabel=label, ylabel='coefficient')
        axes.legend(loc='lower left')
