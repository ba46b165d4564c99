"""The JAX export beside crazyflow, forwards and with a gradient; and the time that exports take.

With the argument `gpu`, it writes the rows for a GPU.
"""

import logging
import os
import sys
import time
from collections.abc import Callable

import jax
import numpy as np
from common import Round, best_rates, figure, machine, table, use_one_core, write_section

from drone_sim import load_vehicle
from drone_sim.export import casadi_model, jax_model

STEPS = 100
F450 = load_vehicle('f450')

Rollout = Callable[[jax.Array], jax.Array]


def ours(count: int) -> tuple[Rollout, jax.Array]:
    """The final positions of a rollout as a function of its commands, and those commands."""
    model = jax_model(F450)
    start = jax.numpy.tile(np.r_[0, 0, 5, np.zeros(6), 1, np.zeros(3), F450.hover_rpm], (count, 1))
    step = jax.vmap(model.step)

    def rollout(rpm: jax.Array) -> jax.Array:
        end, _ = jax.lax.scan(lambda state, _: (step(state, rpm), None), start, length=STEPS)
        return end[:, :3]

    return rollout, 1.01 * start[:, 13:]


def crazyflow(count: int) -> tuple[Rollout, jax.Array]:
    from crazyflow.sim import Sim, functional
    sim = Sim(n_worlds=count, control='rotor_vel', integrator='rk4', freq=1000,
              device=jax.default_backend())
    step, states = sim.build_step_fn(), sim.data.states
    data = sim.data.replace(states=states.replace(pos=states.pos + 5,
                                                  rotor_vel=states.rotor_vel + 18000))
    return (lambda rpm: step(functional.rotor_vel_control(data, rpm), STEPS).states.pos,
            1.01 * data.states.rotor_vel)


def compiled(rollout: Rollout, rpm: jax.Array, with_gradient: bool) -> tuple[Round, float]:
    """Also return the seconds that it took to compile."""
    start = time.perf_counter()
    function = jax.jit(jax.grad(lambda rpm: (rollout(rpm)**2).sum()) if with_gradient
                       else rollout).lower(rpm).compile()
    seconds = time.perf_counter() - start
    if function(rpm).dtype != jax.numpy.result_type(float):
        raise RuntimeError('It is not in the precision that was asked for.')
    return lambda: len(function(rpm).block_until_ready()) * STEPS, seconds


def main() -> None:
    is_gpu = sys.argv[1:] == ['gpu']
    if not is_gpu:
        use_one_core()
    os.environ['SCIPY_ARRAY_API'] = '1'  # before it is imported
    jax.config.update('jax_platforms', 'cuda,cpu' if is_gpu else 'cpu')
    logging.disable(logging.WARNING)
    rows = []
    for count in (4096, 65_536) if is_gpu else (4096,):
        for precision in ('float64', 'float32'):
            jax.config.update('jax_enable_x64', precision == 'float64')
            for with_gradient in (False, True):
                our_round, seconds = compiled(*ours(count), with_gradient)
                its_round, _ = compiled(*crazyflow(count), with_gradient)
                rate, its_rate = best_rates({'ours': our_round, 'peer': its_round}, 3).values()
                label = f'{count}, {precision}{", with the gradient" if with_gradient else ""}'
                rows.append((label, figure(rate), figure(its_rate), figure(rate / its_rate),
                             f'{seconds:.1f}'))
                print(*rows[-1], file=sys.stderr)
    figures = table(['Vehicles', 'Vehicle-steps/s', 'crazyflow', 'Ratio', 'Our compile, s'], rows)
    if is_gpu:
        write_section('export on a GPU', figures, f'{jax.devices()[0].device_kind}. '
                      + machine('jax', 'crazyflow').partition('AVX-512. ')[2])
        return
    start = time.perf_counter()
    casadi_model(F450, ['mass'])
    write_section('export', figures, f'`casadi_model` takes {time.perf_counter() - start:.2f} s '
                  'for `f450`, with the import of CasADi.', machine('jax', 'crazyflow', 'casadi'))


if __name__ == '__main__':
    main()
