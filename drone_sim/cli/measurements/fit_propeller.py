"""What `fit thrust` prints and draws for a propeller's tables."""

from typing import TYPE_CHECKING

from drone_sim.cli.arguments import print_remarks
from drone_sim.fit.stand.propeller_tables import PropellerFit
from drone_sim.vehicle.parts.propeller import per_rpm2

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def print_propeller(fit: PropellerFit) -> None:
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


def draw_propeller(figure: 'Figure', fit: PropellerFit) -> None:
    panels = ((fit.static, 'rpm'), (fit.moving, 'advance ratio J'))
    shown = [(rows, label) for rows, label in panels if len(rows)]
    figure.set_size_inches(5.5 * len(shown), 4.2)
    for axes, (rows, label) in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown,
                                   strict=True):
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
