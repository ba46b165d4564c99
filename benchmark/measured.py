"""The errors against real measurements, for the table and the plot of docs/validation.md.

DRONE_SIM_TEST_DATA names the folder of the data. It needs the tests' packages.
"""

import os
import sys
from pathlib import Path

import numpy as np
import propellers
import racing
from common import ROOT, table, write_section
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from drone_sim.quantity import Array

sys.path.append(str(ROOT / 'test'))
from support import airframes, measured

Row = tuple[str, str, str, str]
DATA = Path(os.environ['DRONE_SIM_TEST_DATA'])
_SWARM = 'Neural-Swarm2'


def draw_means(axes: Axes, x: Array, real: Array, ours: Array, label: str) -> None:
    """Over ten bins of x, of equal counts."""
    bins = np.array_split(np.argsort(x), 10)
    x, real, ours = (np.array([values[rows].mean() for rows in bins])
                     for values in (x, real, ours))
    line, = axes.plot(x, ours, label=label)
    axes.plot(x, real, 'o', markersize=4, color=line.get_color())


def downwash(axes: Axes) -> list[Row]:
    errors, networks = [], []
    for pair in ('small_on_small', 'large_on_small', 'small_on_large', 'large_on_large'):
        aside, real, ours = measured.downwash(pair)
        draw_means(axes, 100 * aside, real, ours, pair.replace('_', ' '))
        errors.append(f'{measured.rms(real, ours):.2f}')
        networks.append(f'{measured.NETWORK[pair]:.2f}')
    axes.set(title='Downwash', xlabel='to the side, cm', ylabel='force, g')
    return [('[Downwash](equations.md#downwash): small on small, large on small, small on large, '
             'large on large', f'{_SWARM}: drones of 32 and 67 g', f'{", ".join(errors)} g',
             f'Its network: {", ".join(networks)} g')]


def ground_effect(axes: Axes) -> list[Row]:
    errors = []
    for size in ('small', 'large'):
        heights, real, ours = measured.ground_effect(size)
        draw_means(axes, 100 * heights, real, ours, size)
        errors.append(f'{measured.rms(real, ours):.2f}')
    axes.set(title='Ground effect', xlabel='above its rest, cm', ylabel='extra thrust, g')
    return [('[Ground effect](equations.md#ground-effect): small, large', _SWARM,
             f'{", ".join(errors)} g',
             'Its network: {small}, {large} g'.format(**measured.NETWORK))]


def power(axes: Axes) -> list[Row]:
    times, slowest, curves = [], [], []
    for with_motors in (False, True):
        published, ours = measured.endurance(with_motors)
        sources = measured.power(with_motors)
        times.append(f'{abs(ours / published - 1).mean():.0%}')
        slowest.append(', '.join(f'{watts[0] / real[0] - 1:+.0%}'
                                 for _, real, watts in sources.values()))
        curves.append(np.mean([abs(watts / real - 1).mean()
                               for _, real, watts in sources.values()]))
    for name, (speeds, real, ours) in sources.items():
        shown = np.linspace(speeds[0], speeds[-1], 10)  # as parabolas, since the masses differ
        draw_means(axes, shown, *(np.polyval(np.polyfit(speeds, watts, 2), shown)
                                  for watts in (real, ours)), name.replace('_', ', '))
    axes.set(title='Power', xlabel='speed, m/s', ylabel='W', ylim=(0, None))
    return [('[Endurance](propellers.md#performance), from propeller and battery; and with motors',
             "The makers' times for four drones", f'{"; ".join(times)} on average', ''),
            ('Power when slowest, in the same two ways', 'A Matrice 100, and two sources for the '
             'IRIS', '; '.join(slowest), 'The two sources differ by 60%'),
            ('Power up to 15 m/s', 'The same', '{:.0%}; {:.0%} on average'.format(*curves), '')]


def battery(axes: Axes) -> list[Row]:
    medians, pooled = [], []
    for name in ('uav_R', 'uav_Y'):
        flights = measured.battery(name)
        used, real, ours = np.hstack(flights)
        draw_means(axes, used, real, ours, name)
        medians.append(f'{1000 * np.median([measured.rms(*each[1:]) for each in flights]):.0f}')
        pooled.append(f'{1000 * measured.rms(real, ours):.0f}')
    axes.set(title='Battery', xlabel='drawn, A·h', ylabel='V for each cell')
    return [("A cell's voltage, [fitted](fitting.md#a-battery) to other packs", 'AMOVFLY: two '
             "drones' flights", f'{", ".join(medians)} mV in the median flight; '
             f'{", ".join(pooled)} mV over all', '')]


def forces(axes: Axes) -> list[Row]:
    flights = racing.all_errors(DATA / 'flights' / 'racing')
    ours, theirs = (np.array([racing.in_plane_and_axial(each[name]) for each in flights.values()])
                    for name in ('ours', 'NeuroBEM'))
    for column, label in enumerate(('in plane', 'axial')):
        line, = axes.plot([3, 7, 14, 18], ours[:-1, column], label=label)
        axes.plot([3, 7, 14, 18], theirs[:-1, column], ':', color=line.get_color(),
                  label=f'{label}, NeuroBEM')
    axes.set(title='Error of the force, racing', xlabel='top speed, m/s', ylabel='RMS, N')
    return [("[A racing quad's force](fitting.md#at-speed): in the rotors' plane, and along their "
             'axis', 'NeuroBEM: up to 18 m/s', '{:.2f}, {:.2f} N'.format(*ours[-1]),
             'Its model: {:.2f}, {:.2f} N'.format(*theirs[-1]))]


def wings(axes: Axes) -> list[Row]:
    center, parts = airframes.X8
    ours = airframes.our_derivatives(center, parts) | {
        'CD_3deg': airframes.coefficients(airframes.described(center, parts), parts[0])['CD']}
    errors = {name: ours[name] / value - 1 for name, value in measured.x8_reference().items()}
    axes.bar(list(errors), 100 * np.array([*errors.values()]), label='from its sizes')
    axes.set(title='Error of the Skywalker X8', ylabel='%')
    axes.tick_params('x', labelrotation=20)
    return [(f'[A flying wing](wings.md#how-it-was-checked): {", ".join(errors)}',
             'krisgry/x8: the Skywalker X8',
             ', '.join(f'{error:+.0%}' for error in errors.values()), '')]


def propellers_row() -> Row:
    found = [propellers.errors(name, sorted((DATA / 'propellers').glob(f'{name}_*')))
             for name in propellers.TESTED]
    return ("[A propeller's thrust and torque](propellers.md#how-close-it-is) in a climb",
            "UIUC's wind tunnel: three propellers",
            '{:.0%}, {:.0%} of those at rest'.format(*np.mean(np.array(found), axis=0)), '')


def main() -> None:
    figure, rows = Figure((12, 7), layout='constrained'), list[Row]()
    comparisons = downwash, ground_effect, power, battery, forces, wings
    for axes, compare in zip(figure.subplots(2, 3).flat, comparisons, strict=True):
        print(compare.__name__, file=sys.stderr)
        rows += compare(axes)
        axes.legend(fontsize=8)
        axes.grid(alpha=0.3)
    write_section('measured', table(['What', 'Measured by', 'Our error', 'Beside'],
                                    [*rows, propellers_row()]),
                  page=ROOT / 'docs' / 'validation.md')
    figure.savefig(ROOT / 'docs' / 'images' / 'measured.png', dpi=80)


if __name__ == '__main__':
    main()
