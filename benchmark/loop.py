"""The loop that users write: command, step and read. Beside MuJoCo and crazyflow, on one core."""

import os
import tempfile

import peers
from common import PAGE, ROOT, best_rates, figure, machine, table, write_section
from flights import EQUIPPED, flight, on_the_ground
from matplotlib.figure import Figure

COUNT, ROUNDS = 4096, 15
DEFAULT, LIKE = 'crazyflow, Euler in float32', 'crazyflow, RK4 in float64'


def plot(panels: dict[str, dict[str, float]]) -> None:
    drawing = Figure((10, 2.4), layout='constrained')
    for axes, (title, rates) in zip(drawing.subplots(1, 2), panels.items(), strict=True):
        names = sorted(rates, key=rates.get)
        bars = axes.barh(names, [rates[name] for name in names],
                         color=['#1f6fd0' if 'drone_sim' in name else '0.7' for name in names])
        axes.bar_label(bars, [figure(rates[name]) for name in names], padding=3)
        axes.set(title=title, xticks=[], xlim=(0, 1.4 * max(rates.values())),
                 xlabel='vehicle-steps per second, on one core')
        axes.spines[['top', 'right', 'bottom']].set_visible(False)
    drawing.savefig(PAGE.parent / 'images' / 'speed.png', dpi=90)


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ['SCIPY_ARRAY_API'] = '1'  # before it is imported
    os.chdir(tempfile.gettempdir())  # MuJoCo writes a log.
    rates = best_rates({
        'one': flight(1, 1, 50_000, reads=True), 'MuJoCo, RK4': peers.mujoco_quad(15_000),
        'PyBullet, Euler': peers.bare_pybullet(15_000),
        'batch': flight(COUNT, 1, 400, reads=True),
        DEFAULT: peers.crazyflow(COUNT, 1, 200, is_default=True),
        LIKE: peers.crazyflow(COUNT, 1, 50, is_default=False),
        'bulk': flight(COUNT, 100, 10, reads=True),
        f'{DEFAULT} ': peers.crazyflow(COUNT, 100, 3, is_default=True),
        f'{LIKE} ': peers.crazyflow(COUNT, 100, 1, is_default=False),
        'every model': flight(COUNT, 100, 3, EQUIPPED, reads=True),
        'large': flight(16 * COUNT, 1, 25, reads=True),
        'sliding': on_the_ground(COUNT, (0.7, 0.7), 8),
        'scraping': on_the_ground(COUNT, (0.3, 1.1)),
        'tumbling': on_the_ground(COUNT, (0.3, 1.4))}, ROUNDS)
    rates |= {'Flight': rates['bulk'], f'{COUNT} of them': rates['batch']}
    cases = [
        *(('One `f450`, a step per call', 'one', peer)
          for peer in ('MuJoCo, RK4', 'PyBullet, Euler')),
        *((f'{COUNT} `f450`, a step per call', 'batch', peer) for peer in (DEFAULT, LIKE)),
        *((f'{COUNT} `f450`, 100 steps per call', 'bulk', f'{peer} ') for peer in (DEFAULT, LIKE)),
        ('The same, with every model and sensor but downwash', 'every model', f'{LIKE} '),
        (f'{16 * COUNT:,} `f450`, a step per call', 'large', f'{COUNT} of them'),
        *((f'{COUNT} `f450` {kind}', kind, 'Flight')
          for kind in ('sliding', 'scraping', 'tumbling'))]
    write_section(
        'loop', table(['Case', 'Vehicle-steps/s', 'Beside', 'Its rate', 'Ratio'], [
            (label, figure(rates[ours]), peer.strip(), figure(rates[peer]),
             figure(rates[ours] / rates[peer])) for label, ours, peer in cases]),
        machine('numba', 'numpy', 'crazyflow', 'jax', 'mujoco', 'pybullet'))
    write_section(
        'headline', 'On one core, with a command, a step and a reading of the state in each call:',
        f'- One quadrotor takes {figure(rates["one"])} steps a second, which is '
        f'{rates["one"] / rates["MuJoCo, RK4"]:.1f} times MuJoCo with RK4.\n'
        f'- {COUNT} of them take {rates["batch"] / 1e6:.0f} million. That is '
        f'{rates["batch"] / rates[LIKE]:.0f} times crazyflow with RK4 in float64, as we have, and '
        f'{rates["batch"] / rates[DEFAULT]:.1f} times crazyflow at its default, Euler in float32.',
        page=ROOT / 'README.md')
    plot({'One vehicle: command, step, read': {
        'drone_sim, RK4': rates['one'],
        **{name: rates[name] for name in ('MuJoCo, RK4', 'PyBullet, Euler')}},
        f'{COUNT} vehicles: command, step, read': {
            'drone_sim, RK4 in float64': rates['batch'],
            **{name: rates[name] for name in (DEFAULT, LIKE)}}})


if __name__ == '__main__':
    main()
