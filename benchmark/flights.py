"""Our own simulations in flight, each as a round of work."""

import numpy as np
from common import ROOT, Round

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.simulation.fuser import HOT_STEPS

EQUIPPED = ROOT / 'test' / 'data' / 'equipped.urdf.xacro'
WEATHER = {'atmosphere.follows_height': 1, 'wind.x': 3, 'wind.shear.exponent': 0.14,
           'wind.gust.y': 2, 'wind.gust.period': 3, 'wind.turbulence': 0.5,
           'external.force.x': 0.1}


def warm_up(sim: Simulation) -> None:
    """Take the steps after which the models are fused. A reset has to follow."""
    sim.reset(position=(0, 0, 1e7), rpm=sim.vehicle.hover_rpm)
    sim.step(steps=HOT_STEPS // max(sim.count, 8) + 1)


def flight(count: int, steps: int, calls: int, source: object = 'f450', reads: bool = False,
           is_warm: bool = True, **options: object) -> Round:
    vehicle = load_vehicle(source)
    sim = Simulation(vehicle, count, **{'threads': 1, **options})
    sim.update(WEATHER if source == EQUIPPED else {'ground.height': -1e7})
    if is_warm and 'engine' not in options:
        warm_up(sim)
    sim.reset(position=(0, 0, 500), rpm=vehicle.hover_rpm)
    rpm = np.tile(vehicle.hover_rpm, (count, 1))

    def run() -> int:
        for _ in range(calls):
            sim.step(rpm, steps)
            if reads:
                state = sim.state
                _ = state.position, state.velocity, state.orientation, state.angular_velocity
        if count < 10_000 and sim['on_ground'].any():
            raise RuntimeError('A vehicle has left the air.')
        return count * steps * calls

    return run


def on_the_ground(count: int, shares: tuple[float, float], speed: float = 0) -> Round:
    """For a second, with each rotor at a random share of its hover speed."""
    vehicle, random = load_vehicle('f450'), np.random.default_rng(0)
    sim = Simulation(vehicle, count, threads=1)
    warm_up(sim)
    rpm = vehicle.hover_rpm * random.uniform(*shares, (count, 4))
    start = {'velocity': (speed, 0, 0), 'rpm': rpm,
             'angular_velocity': random.uniform(-3, 3, (count, 1)) * (0, 0, speed > 0)}

    def run() -> int:
        sim.reset(**start)
        sim.step(rpm, 1000)
        if sim['on_ground'].mean() < 0.9:
            raise RuntimeError('The vehicles have left the ground.')
        return count * 1000

    return run


def swarm(side: int) -> Round:
    """Two layers of Crazyflies in shared air, 2 m apart, however many there are."""
    vehicle = load_vehicle('crazyflie')
    sim = Simulation(vehicle, 2 * side**2, threads=1, shared_air=True)
    sim.reset(position=2.0 * np.array(list(np.ndindex(side, side, 2))) + 500,
              rpm=vehicle.hover_rpm)

    def run() -> int:
        sim.step(steps=10)
        return sim.count * 10

    return run


def airspace(count: int, steps: int, calls: int, source: str) -> tuple[Round, Round]:
    """Vehicles in two layers, in an Airspace and as a batch in shared air."""
    vehicle, space = load_vehicle(source), Airspace()
    places = 2.0 * np.array(list(np.ndindex(count // 2, 1, 2))) + 500
    for number, place in enumerate(places):
        space.add(f'v{number}', vehicle, position=place, rpm=vehicle.hover_rpm)
    batch = Simulation(vehicle, count, threads=1, shared_air=True)
    batch.reset(places, rpm=vehicle.hover_rpm)

    def run(stepped: Airspace | Simulation) -> int:
        for _ in range(calls):
            stepped.step(steps=steps)
        return count * steps * calls

    return lambda: run(space), lambda: run(batch)


def learning(count: int, task: str, **options: object) -> Round:
    """On random actions, so that an episode lasts under a second and resets count."""
    from drone_sim.rl import DroneVectorEnv
    envs = DroneVectorEnv(count, task, threads=1, **options)
    envs.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (200, count, 4)).astype(np.float32)

    def run() -> int:
        for action in actions:
            envs.step(action)
        return count * 10 * len(actions)

    return run
