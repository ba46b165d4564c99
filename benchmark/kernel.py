"""Vehicle-steps per second beside five other simulators, on one core."""

import os
import tempfile

import peers
from common import PAGE, ROOT, best_rates, figure, machine, table, write_section
from flights import EQUIPPED, airspace, flight, learning, swarm
from matplotlib.figure import Figure

COUNT, ROUNDS = 4096, 7
RANDOM = {'randomize': {'wind.x': (-3, 3)}, 'randomize_scale': {'mass': (0.8, 1.2)}}


def plot(panels: dict[str, dict[str, float]]) -> None:
    drawing = Figure((10, 2.9), layout='constrained')
    for axes, (title, rates) in zip(drawing.subplots(1, 2), panels.items(), strict=True):
        names = sorted(rates, key=rates.get)
        bars = axes.barh(names, [rates[name] for name in names],
                         color=['#1f6fd0' if 'drone_sim' in name else '0.7' for name in names])
        axes.bar_label(bars, [figure(rates[name]) for name in names], padding=3)
        axes.set(title=title, xticks=[], xlim=(0, 1.3 * max(rates.values())),
                 xlabel='vehicle-steps per second, on one core')
        axes.spines[['top', 'right', 'bottom']].set_visible(False)
    drawing.savefig(PAGE.parent / 'images' / 'speed.png', dpi=90)


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.update(JAX_ENABLE_X64='1', SCIPY_ARRAY_API='1')  # before either is imported
    os.chdir(tempfile.gettempdir())  # MuJoCo writes a log.
    airspaces = {f'{source} {kind}': run for source in ('f450', 'crazyflie') for kind, run in
                 zip(('airspace', 'in a batch'), airspace(64, 1, 2000, source), strict=True)}
    rates = best_rates({
        **airspaces,
        'crazyflow': peers.crazyflow(COUNT, 100), 'batch': flight(COUNT, 100, 10),
        'every model': flight(COUNT, 100, 3, EQUIPPED),
        'MuJoCo': peers.mujoco_quad(30_000), 'one': flight(1, 1, 100_000),
        'JSBSim': peers.jsbsim_scripts(ROUNDS + 1), 'RotorPy': peers.rotorpy(300),
        'PyBullet': peers.bare_pybullet(30_000), 'engine': flight(1, 1, 20_000, engine='pybullet'),
        'The kernel, 10 steps per call': flight(COUNT, 10, 200), 'hover': learning(COUNT, 'Hover'),
        'tracking': learning(COUNT, 'Tracking'), 'random': learning(COUNT, 'Hover', **RANDOM),
        '1,800 of them': swarm(30), 'swarm': swarm(90)}, ROUNDS)
    cases = [
        (f'{COUNT} `f450`', 'batch', 'crazyflow'),
        (f'{COUNT} with every model and sensor but downwash', 'every model', 'crazyflow'),
        *(('One `f450`, a step per Python call', 'one', peer)
          for peer in ('MuJoCo', 'PyBullet', 'JSBSim', 'RotorPy')),
        ('The same, on the PyBullet engine', 'engine', 'PyBullet'),
        *((f'{COUNT} environments: {label}', key, 'The kernel, 10 steps per call')
          for label, key in (('hover', 'hover'), ('hover, with random mass and wind', 'random'),
                             ('tracking', 'tracking'))),
        *((f'64 `{source}` in an `Airspace`, a step per call', f'{source} airspace',
           f'{source} in a batch') for source in ('f450', 'crazyflie')),
        ('16,200 Crazyflies in shared air', 'swarm', '1,800 of them')]
    write_section(
        'kernel', table(['Case', 'Vehicle-steps/s', 'Beside', 'Its rate', 'Ratio'], [
            (label, figure(rates[ours]), peer, figure(rates[peer]),
             figure(rates[ours] / rates[peer])) for label, ours, peer in cases]),
        machine('numba', 'numpy', 'crazyflow', 'jax', 'mujoco', 'pybullet', 'jsbsim', 'rotorpy',
                'gymnasium'))
    write_section(
        'headline', f'On one core, {COUNT} quadrotors take {rates["batch"] / 1e6:.0f} million RK4 '
        f'steps a second, which is {rates["batch"] / rates["crazyflow"]:.0f} times crazyflow.\n'
        f'One vehicle, a step per Python call, runs at {rates["one"] / rates["MuJoCo"]:.1f} times '
        'MuJoCo.', page=ROOT / 'README.md')
    plot({'One vehicle, a step per Python call': {
        'drone_sim': rates['one'], 'drone_sim on PyBullet': rates['engine'],
        **{name: rates[name] for name in ('MuJoCo', 'PyBullet', 'JSBSim', 'RotorPy')}},
        f'{COUNT} vehicles': {'drone_sim': rates['batch'], 'crazyflow': rates['crazyflow'],
                              'drone_sim, every model': rates['every model']}})


if __name__ == '__main__':
    main()
