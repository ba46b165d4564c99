"""Vehicle-steps per second beside crazyflow and MuJoCo: in flight, one core, RK4, float64.

Each side runs in turn, several times, and its best round counts, since noise only ever slows one.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
from common import ROOT, print_head, print_machine, print_row

from drone_sim import Simulation, load_vehicle

COUNT, ROUNDS = 4096, 7
WEATHER = {'atmosphere.follows_height': 1, 'wind.x': 3, 'wind.shear.exponent': 0.14,
           'wind.gust.y': 2, 'wind.gust.period': 3, 'wind.turbulence': 0.5,
           'external.force.x': 0.1}

Round = Callable[[], int]  # It returns the vehicle-steps that it took.


def ours(source: object, count: int, steps: int, calls: int,
         properties: dict[str, float]) -> Round:
    vehicle = load_vehicle(source)
    sim = Simulation(vehicle, count, threads=1)
    sim.update(properties)
    sim.reset(position=(0, 0, 500), rpm=vehicle.hover_rpm)
    rpm = np.tile(vehicle.hover_rpm, (count, 1))

    def run() -> int:
        for _ in range(calls):
            sim.step(rpm, steps)
        if sim['on_ground'].any():
            raise RuntimeError('A vehicle has left the air.')
        return count * steps * calls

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


def crazyflow(steps: int) -> Round:
    import jax
    from crazyflow.sim import Sim
    sim = Sim(n_worlds=COUNT, control='rotor_vel', integrator='rk4', freq=1000)
    if sim.data.states.pos.dtype != np.float64:
        raise RuntimeError('crazyflow is not in float64.')
    rpm = np.full((COUNT, 1, 4), 18000.0)

    def run() -> int:
        sim.rotor_vel_control(rpm)
        sim.step(steps)
        jax.block_until_ready(sim.data)
        return COUNT * steps

    return run


def mujoco_quad(calls: int) -> Round:
    """The f450's mass properties and rotors, with no lag, drag or contact."""
    import mujoco
    vehicle = load_vehicle('f450')
    sites = motors = ''
    for index, rotor in enumerate(vehicle.rotors):
        twist = -rotor.spin_sign * rotor.km_per_rpm2 / rotor.kf_per_rpm2
        sites += f'<site name="s{index}" pos="{" ".join(map(str, rotor.position))}"/>'
        motors += f'<motor site="s{index}" gear="0 0 1 0 0 {twist}"/>'
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><option timestep="0.001" integrator="RK4"/><worldbody><body pos="0 0 500">'
        f'<freejoint/><inertial pos="0 0 0" mass="{vehicle.mass}" diaginertia="'
        f'{" ".join(map(str, vehicle.inertia.diagonal()))}"/>{sites}</body></worldbody>'
        f'<actuator>{motors}</actuator></mujoco>')
    data, thrust = mujoco.MjData(model), np.full(4, vehicle.mass * 9.81 / 4)

    def run() -> int:
        for _ in range(calls):
            data.ctrl[:] = thrust
            mujoco.mj_step(model, data)
        return calls

    return run


def best_rates(rounds: dict[str, Round]) -> dict[str, float]:
    rates = dict.fromkeys(rounds, 0.0)
    for number in range(ROUNDS + 1):
        print(f'round {number} of {ROUNDS}', end='\r', file=sys.stderr, flush=True)
        for name, run in rounds.items():
            start = time.perf_counter()
            work = run()
            if number:  # The first compiles.
                rates[name] = max(rates[name], work / (time.perf_counter() - start))
    return rates


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.update(JAX_ENABLE_X64='1', SCIPY_ARRAY_API='1')  # before either is imported
    os.chdir(tempfile.gettempdir())  # MuJoCo writes a log.
    print_machine('numba', 'numpy', 'crazyflow', 'jax', 'mujoco')
    cases = {
        f'{COUNT} f450': (ours('f450', COUNT, 100, 10, {}), 'crazyflow'),
        f'{COUNT} with every model but downwash': (
            ours(ROOT / 'test' / 'data' / 'equipped.urdf.xacro', COUNT, 100, 3, WEATHER),
            'crazyflow'),
        'One f450, a step per call': (ours('f450', 1, 1, 100_000, {}), 'MuJoCo'),
        '16,200 in shared air': (swarm(90), '1,800 in shared air'),
    }
    rates = best_rates({'crazyflow': crazyflow(100), 'MuJoCo': mujoco_quad(30_000),
                        '1,800 in shared air': swarm(30),
                        **{name: run for name, (run, _) in cases.items()}})
    print_head('Case', 'Vehicle-steps/s', 'Peer', "Peer's", 'Ratio')
    for name, (_, peer) in cases.items():
        print_row(name, f'{rates[name]:,.0f}', peer, f'{rates[peer]:,.0f}',
                  f'{rates[name] / rates[peer]:.1f}')


if __name__ == '__main__':
    main()
