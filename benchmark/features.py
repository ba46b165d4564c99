"""What the ground, propellers, wings, learning and swarms cost a batch, on one core."""

import numpy as np
from common import Round, best_rates, comparison, machine, use_one_core, write_section
from flights import flight, trimmed_flight

from drone_sim import Airspace, Simulation, Vehicle, load_vehicle
from drone_sim.rl import DroneVectorEnv
from drone_sim.vehicle.loader import vehicle_from_text

COUNT = 4096
RANDOM = {'randomize': {'wind.x': (-3, 3)}, 'randomize_scale': {'mass': (0.8, 1.2)}}


def racer(old: str, new: str) -> Vehicle:
    text = load_vehicle('racer').urdf
    if old not in text:
        raise RuntimeError(f'The racer no longer has {old}.')
    return vehicle_from_text(text.replace(old, new), 'racer.urdf')


def propeller_tables() -> str:
    """Attributes of a rotor, with 21 rows each."""
    attributes = []
    for name, static in (('ct', 0.16), ('cp', 0.1)):
        rows = ' '.join(f'{ratio} {static * (1 - ratio**2)}' for ratio in np.linspace(0, 1, 21))
        attributes.append(f'{name}_table="{rows}"')
    return ' '.join(attributes)


def climb(vehicle: Vehicle) -> Round:
    sim = Simulation(vehicle, COUNT, threads=1)

    def run() -> int:
        sim.reset((0, 0, 500), velocity=(3, 0, 5), rpm=vehicle.hover_rpm)
        sim.step(1.1 * vehicle.hover_rpm, 500)
        return 500 * COUNT

    return run


def on_the_ground(shares: tuple[float, float], speed: float = 0) -> Round:
    """For a second, with each rotor at a random share of its hover speed."""
    vehicle, random = load_vehicle('f450'), np.random.default_rng(0)
    sim = Simulation(vehicle, COUNT, threads=1)
    rpm = vehicle.hover_rpm * random.uniform(*shares, (COUNT, 4))
    start = {'velocity': (speed, 0, 0), 'rpm': rpm,
             'angular_velocity': random.uniform(-3, 3, (COUNT, 1)) * (0, 0, speed > 0)}

    def run() -> int:
        sim.reset(**start)
        sim.step(rpm, 1000)
        if sim['on_ground'].mean() < 0.9:
            raise RuntimeError('The vehicles have left the ground.')
        return COUNT * 1000

    return run


def swarm(shape: tuple[int, int, int], shared_air: bool = True) -> Round:
    """Crazyflies that hover 1.5 m apart."""
    vehicle, places = load_vehicle('crazyflie'), 1.5 * np.array(list(np.ndindex(shape))) + 500
    sim = Simulation(vehicle, len(places), threads=1, shared_air=shared_air)

    def run() -> int:
        sim.reset(places, rpm=vehicle.hover_rpm)
        sim.step(steps=500)
        return sim.count * 500

    return run


def neighbours(source: str, is_airspace: bool) -> Round:
    """64 vehicles in two layers, in an Airspace or as a batch in shared air."""
    vehicle = load_vehicle(source)
    places = 2.0 * np.array(list(np.ndindex(32, 1, 2))) + 500
    if is_airspace:
        sim = Airspace()
        for number, place in enumerate(places):
            sim.add(f'v{number}', vehicle, position=place, rpm=vehicle.hover_rpm)
    else:
        sim = Simulation(vehicle, len(places), threads=1, shared_air=True)
        sim.reset(places, rpm=vehicle.hover_rpm)

    def run() -> int:
        for _ in range(2000):
            sim.step()
        return len(places) * 2000

    return run


def learning(task: str, **options: object) -> Round:
    """On random actions, so that an episode lasts under a second and resets count."""
    envs = DroneVectorEnv(COUNT, task, threads=1, **options)
    envs.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (200, COUNT, 4)).astype(np.float32)

    def run() -> int:
        for action in actions:
            envs.step(action)
        return COUNT * 10 * len(actions)

    return run


def beside(peer: str, its_round: Round,
           rounds: dict[str, Round]) -> list[tuple[str, float, str, float]]:
    rates = best_rates({peer: its_round, **rounds})
    return [(label, rates[label], peer, rates[peer]) for label in rounds]


def main() -> None:
    use_one_core()
    cases = beside('`f450` in flight', climb(load_vehicle('f450')), {
        '`f450` sliding': on_the_ground((0.7, 0.7), 8),
        '`f450` scraping': on_the_ground((0.3, 1.1)),
        '`f450` tumbling': on_the_ground((0.3, 1.4)),
        '`racer`, with pitch, KV, battery, drag and reversible rotors':
            climb(racer('<rotor ', '<rotor reversible="true" ')),
        '`racer`, with tables of 21 rows in place of the pitch':
            climb(racer(f'pitch="{4.3 * 0.0254}"', propeller_tables())),
        '`quadplane`, trimmed at 20 m/s':
            trimmed_flight(load_vehicle('quadplane'), 20, COUNT, 500, 1)})
    cases += beside('10 steps per call, unread', flight(COUNT, 10, 200, reads=False), {
        'Environments: hover': learning('Hover'),
        'Environments: hover, with random mass and wind': learning('Hover', **RANDOM),
        'Environments: tracking': learning('Tracking')})
    cases += beside(f'{COUNT} of them', flight(COUNT, 1, 400), {
        '65,536 `f450`: command, step and read': flight(65_536, 1, 25)})
    for source in ('f450', 'crazyflie'):
        cases += beside('A batch in shared air', neighbours(source, is_airspace=False), {
            f'64 `{source}` in an `Airspace`, a step per call': neighbours(source, True)})
    cases += beside('1,000 alone', swarm((10, 10, 10), shared_air=False), {
        f'{x * y * z:,} `crazyflie` in shared air, {x} by {y} by {z}': swarm((x, y, z))
        for x, y, z in ((40, 25, 1), (100, 100, 1), (10, 10, 10), (40, 25, 10))})
    write_section('features', comparison(cases), machine('gymnasium'))


if __name__ == '__main__':
    main()
