"""A vehicle whose mass changes in flight, as when it drops a payload.

A description has one mass, so only the part of the flight that suits it can be used.
"""

import numpy as np

from drone_sim.fit.logs.kinematics import derivative, smoothed
from drone_sim.fit.logs.recording import Signal
from drone_sim.physics.kernel.vectors import rotate_back
from drone_sim.physics.models.report import ORIENTATION, VELOCITY
from drone_sim.quantity import STANDARD_GRAVITY, Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows

_SAME_MASS = 0.01  # as a share of it
_LEAST_STEP = 0.05  # of a mass that is not logged
_SIDE_S, _SMOOTHING_S = 1.0, 0.05


def logged_mass(logged: Signal, vehicle: Vehicle, grid: Array, notes: list[str]) -> Array:
    """At each time, over the one in the log that is nearest to the description's."""
    masses = logged.at(grid, hold=True)[:, 0]
    nearest = masses[abs(masses - vehicle.mass).argmin()]
    if abs(nearest - vehicle.mass) > _SAME_MASS * vehicle.mass:
        notes.append(f'By its own column it weighs {nearest:.4g} kg, and the description '
                     f'{vehicle.mass:.4g} kg; state what it carries, with --set payload.mass=KG.')
    return np.asarray(masses / nearest)


def inferred_mass(
    vehicle: Vehicle, motion: Array, rpm: Array, flying: Mask, period: float, notes: list[str],
) -> Array:
    """As `logged_mass`, from one clear step in the ratio of thrust to acceleration."""
    ratios = np.ones(len(rpm))
    acceleration = derivative(motion[:, VELOCITY], period)
    acceleration[:, 2] += STANDARD_GRAVITY
    felt = smoothed(on_rows(rotate_back, motion[:, ORIENTATION], acceleration)[:, 2], period,
                    _SMOOTHING_S)
    thrust = smoothed(rpm**2 @ vehicle.allocation[2], period, _SMOOTHING_S)
    rows = np.flatnonzero(flying & (felt > 0.3 * STANDARD_GRAVITY) & (thrust > 0))
    side = round(_SIDE_S / period)
    if len(rows) < 3 * side:
        return ratios
    levels = np.log(thrust[rows] / felt[rows] / vehicle.mass)
    split = side + int(abs(np.cumsum(levels - levels.mean()))[side:-side].argmax()) + 1
    before, after = np.median(levels[:split]), np.median(levels[split:])
    step = after - before
    # Airspeed and a battery's sag change that ratio too, but by degrees or back and forth.
    scatter = max(np.percentile(abs(levels[:split] - before), 80),
                  np.percentile(abs(levels[split:] - after), 80))
    sudden = np.median(levels[split:split + side]) - np.median(levels[split - side:split])
    if abs(step) < max(_LEAST_STEP, 3 * scatter) or sudden / step < 0.7:
        return ratios
    is_later_used = abs(after) < abs(before)
    notes.append(f'At {rows[split] * period:.3g} s its weight changes by {np.expm1(step):+.0%}. '
                 f'The flight {"after" if is_later_used else "before"} that is used, since it '
                 'suits the mass and the kf of the description better.')
    if is_later_used:
        ratios[:rows[split]] = np.exp(-step)
    else:
        ratios[rows[split]:] = np.exp(step)
    return ratios


def is_another_mass(ratios: Array) -> Mask:
    return np.asarray(abs(ratios - 1) > _SAME_MASS)
