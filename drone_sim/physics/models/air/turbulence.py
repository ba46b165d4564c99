"""Dryden turbulence, with the low-altitude scales of MIL-F-8785C.

Filters of unit variance advance by the distance flown through the mean wind. The first-order one
is along the wind; those across it and upward have a second state, which is the first smoothed.
"""

import math

from drone_sim.kernel.elementary import clamp, exp, power
from drone_sim.kernel.lanes import (
    Real,
    Tile,
    any_lane,
    lanes,
    maximum,
    sqrt,
    where,
)
from drone_sim.kernel.noise import channel, coarse_uniforms, normal_vector
from drone_sim.kernel.vectors import ZERO, add, choose, norm, scale, subtract
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.earth.shape import height_of, local_from_world
from drone_sim.quantity import Quantity, Range

_FOOT_M = 0.3048
_ROOT_3, _ROOT_HALF = math.sqrt(3), math.sqrt(0.5)
_CHANNEL = channel('turbulence')
# Without this floor the eddies would freeze around a vehicle that hovers in calm air.
_LOWEST_AIRSPEED_MPS = 1.0


def _filtered(first: Real, second: Real, memory: Real, random: Real) -> tuple[Real, Real]:
    # Thousands of kicks add up in a filter, so uniform ones make it normal too, and cost less.
    moved = memory * first + sqrt(12.0 * (1.0 - memory * memory)) * (random - 0.5)
    return moved, memory * second + (1.0 - memory) * 0.5 * (first + moved)


def _transverse(first: Real, second: Real) -> Real:
    """Unit variance, and the correlation (1 - d/2L)·exp(-d/L)."""
    return _ROOT_HALF * (_ROOT_3 * first + (1.0 - _ROOT_3) * second)


def turbulence(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        sigma, first, second = tile.wind_turbulence[i], tile.eddies[i], tile.smoothed_eddies[i]
        key, step = tile.random_key[i], tile.step_count[i]
        fresh = (sigma > 0.0) & (tile.turbulence_running[i] == 0.0)
        if any_lane(fresh):
            # Begin in the steady state, which would otherwise take a minute to build up.
            a, b = normal_vector(key, step, _CHANNEL + 4), normal_vector(key, step, _CHANNEL + 8)
            first, second = choose(fresh, a, first), choose(fresh, scale(0.5, add(a, b)), second)
        tile.turbulence_running[i] = where(sigma > 0.0, 1.0, 0.0)

        height = height_of(tile, i, tile.position_world[i]) - tile.ground_height[i]
        height = clamp(height, 10 * _FOOT_M, 1000 * _FOOT_M)
        squeeze = power(0.177 + height * (0.000823 / _FOOT_M), 0.4)  # σ_w/σ_u, and ∛(L_w/L_u)
        mean, velocity = tile.wind_mean[i], local_from_world(tile, i, tile.velocity_world[i])
        airspeed = maximum(norm(subtract(velocity, mean)), _LOWEST_AIRSPEED_MPS)
        flown = airspeed * tile.dt / height
        level_memory, upward_memory = exp(-flown * squeeze * squeeze * squeeze), exp(-flown)
        kicks = coarse_uniforms(key, step, _CHANNEL)
        u = _filtered(first[0], second[0], level_memory, kicks[0])
        v = _filtered(first[1], second[1], level_memory, kicks[1])
        w = _filtered(first[2], second[2], upward_memory, kicks[2])
        tile.eddies[i], tile.smoothed_eddies[i] = (u[0], v[0], w[0]), (u[1], v[1], w[1])

        # In calm air, "along the wind" is x.
        east, north = mean[0] + 1e-30, mean[1]
        gain = sigma / (squeeze * sqrt(east * east + north * north))
        along, across = gain * u[0], gain * _transverse(v[0], v[1])
        tile.turbulence_world[i] = (along * east - across * north, along * north + across * east,
                                    sigma * _transverse(w[0], w[1]))


def _calm_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        on = tile.wind_turbulence[i] > 0.0
        tile.turbulence_running[i] = where(on, tile.turbulence_running[i], 0.0)
        tile.turbulence_world[i] = choose(on, tile.turbulence_world[i], ZERO)


TURBULENCE = Model(
    turbulence, (Phase.AFTER,), switches=('wind_turbulence',),
    quantities=(Quantity(
        'wind.turbulence', 'm/s', 'Standard deviation of the vertical turbulence; MIL-F-8785C '
        'takes a tenth of the wind at 6 m', Range(0, 20)),),
    state={'eddies': 3, 'smoothed_eddies': 3, 'turbulence_running': 1, 'turbulence_world': 3},
    derive=_calm_while_off)
