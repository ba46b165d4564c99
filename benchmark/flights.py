"""Our own simulations in flight, each as a round of work."""

import numpy as np
from common import ROOT, Round

from drone_sim import Simulation, Vehicle, find_trim, load_vehicle

EQUIPPED = ROOT / 'test' / 'data' / 'equipped.urdf.xacro'
WEATHER = {'atmosphere.follows_height': 1, 'wind.x': 3, 'wind.shear.exponent': 0.14,
           'wind.gust.y': 2, 'wind.gust.period': 3, 'wind.turbulence': 0.5,
           'external.force.x': 0.1}


def flight(count: int, steps: int, calls: int, source: object = 'f450', reads: bool = True,
           **options: object) -> Round:
    """Each call gives a command, takes the steps and reads the state."""
    vehicle = load_vehicle(source)
    sim = Simulation(vehicle, count, **{'threads': 1, **options})
    sim.update(WEATHER if source == EQUIPPED else {'ground.height': -1e7})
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


def trimmed_flight(vehicle: Vehicle, airspeed: float, count: int, steps: int, calls: int) -> Round:
    """Each call gives a command and takes the steps."""
    sim, trim = Simulation(vehicle, count, threads=1), find_trim(vehicle, airspeed)
    rpm = np.tile(trim.rpm, (count, 1))

    def run() -> int:
        trim.start(sim, (0, 0, 500))
        for _ in range(calls):
            sim.step(rpm, steps)
        return count * steps * calls

    return run
