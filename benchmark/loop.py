"""The loop that users write: command, step and read. Beside the fastest peers, on one core."""

import os
import tempfile

import peers
from common import (
    IS_QUICK,
    PAGE,
    ROOT,
    best_rates,
    comparison,
    figure,
    machine,
    python,
    use_one_core,
    write_section,
)
from flights import EQUIPPED, flight

COUNT, ROUNDS = 4096, 15
MUJOCO, L2F = 'MuJoCo, RK4 in float64', 'l2f, RK4 in float32'
DEFAULT, ALIKE = 'crazyflow, Euler in float32', 'crazyflow, RK4 in float64'
FIRST_SECOND = f"""
from common import timed
from flights import flight
print({COUNT} * 1000 / timed(flight({COUNT}, 1, 1000)))
"""


def plot(panels: dict[str, dict[str, float]]) -> None:
    from matplotlib.figure import Figure
    drawing = Figure((10, 2.7), layout='constrained')
    for axes, (title, rates) in zip(drawing.subplots(1, 2), panels.items(), strict=True):
        names = sorted(rates, key=rates.get)
        bars = axes.barh(names, [rates[name] for name in names],
                         color=['#1f6fd0' if 'drone_sim' in name else '0.7' for name in names])
        axes.bar_label(bars, [figure(rates[name]) for name in names], padding=3)
        axes.set(title=title, xticks=[], xlim=(0, 1.4 * max(rates.values())),
                 xlabel='vehicle-steps per second, on one core')
        axes.spines[['top', 'right', 'bottom']].set_visible(False)
    drawing.suptitle('A command, a step and a reading of the state in each call')
    drawing.savefig(PAGE.parent / 'images' / 'speed.png', dpi=90)


def rate_from_the_first_step() -> float:
    """The best of some new processes, each of which finds its code in the cache."""
    if IS_QUICK:
        return float(python('-c', FIRST_SECOND, '--quick'))
    return max(float(python('-c', FIRST_SECOND)) for _ in range(5))


def write_headline(rates: dict[str, float]) -> None:
    one, batch = rates['one'], rates['batch']
    write_section(
        'headline', 'On one core, with a command, a step and a reading of the state in each call:',
        f'- One quadrotor takes {figure(one)} steps a second. That is {one / rates[MUJOCO]:.1f} '
        f'times MuJoCo with RK4, and {one / rates[L2F]:.1f} times l2f, which is C++ in float32.\n'
        f'- {COUNT} of them take {batch / 1e6:.0f} million. That is {batch / rates[ALIKE]:.0f} '
        'times crazyflow with RK4 in float64, as we have, and '
        f'{batch / rates[DEFAULT]:.1f} times crazyflow at its default, Euler in float32.',
        page=ROOT / 'README.md')
    ours = 'drone_sim, RK4 in float64'
    plot({'One vehicle': {ours: one, MUJOCO: rates[MUJOCO], L2F: rates[L2F]},
          f'{COUNT} vehicles': {ours: batch, DEFAULT: rates[DEFAULT], ALIKE: rates[ALIKE]}})


def main() -> None:
    use_one_core()
    os.environ['SCIPY_ARRAY_API'] = '1'  # before it is imported
    os.chdir(tempfile.gettempdir())  # MuJoCo writes a log.
    default, alike = peers.crazyflow(COUNT, is_default=True), peers.crazyflow(COUNT, False)
    rates = best_rates({
        'one': flight(1, 1, 30_000), MUJOCO: peers.mujoco_quad(8000), L2F: peers.l2f_quad(20_000),
        'overwriting': peers.l2f_quad(20_000, overwrites=True),
        'batch': flight(COUNT, 1, 400), DEFAULT: default(1, 100), ALIKE: alike(1, 30),
        'bulk': flight(COUNT, 100, 6), 'default bulk': default(100, 2),
        'alike bulk': alike(100, 1), 'every model': flight(COUNT, 100, 2, EQUIPPED)}, ROUNDS)
    first = rate_from_the_first_step()
    write_section('loop', comparison([
        ('One `f450`, a step per call', rates['one'], MUJOCO, rates[MUJOCO]),
        ('The same', rates['one'], L2F, rates[L2F]),
        ('The same', rates['one'], 'l2f, overwriting earlier states', rates['overwriting']),
        (f'{COUNT} `f450`, a step per call', rates['batch'], ALIKE, rates[ALIKE]),
        ('The same', rates['batch'], DEFAULT, rates[DEFAULT]),
        ('The same, the first 1,000 steps of a process', first, DEFAULT, rates[DEFAULT]),
        (f'{COUNT} `f450`, 100 steps per call', rates['bulk'], DEFAULT, rates['default bulk']),
        ('The same', rates['bulk'], ALIKE, rates['alike bulk']),
        ('The same, with every model and sensor but downwash', rates['every model'],
         ALIKE, rates['alike bulk']),
    ]), machine('mujoco', 'l2f', 'crazyflow', 'jax'))
    if not IS_QUICK:
        write_headline(rates)


if __name__ == '__main__':
    main()
