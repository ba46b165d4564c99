"""A vehicle whose mass changes in flight, as when it drops a payload.

A description has one mass, so only the part of the flight that suits it can be used.
"""

import numpy as np

from drone_sim.kernel.vectors import rotate_back
from drone_sim.logs.recording import Signal
from drone_sim.logs.repair.kinematics import derivative, smoothed
from drone_sim.physics.models.motion.report import ORIENTATION, POSITION, VELOCITY
from drone_sim.quantity import STANDARD_GRAVITY, Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows

_SAME_MASS = 0.01  # as a share of it
_LEAST_STEP = 0.05  # of a mass that is not logged
_SIDE_S, _MOMENT_S, _SMOOTHING_S = 1.0, 0.25, 0.05
_SAME_VELOCITY_MPS, _GROUND_EFFECT_M = 1.0, 0.3


def logged_mass(logged: Signal, vehicle: Vehicle, grid: Array, notes: list[str]) -> Array:
    """At each time, over the one in the log that is nearest to the description's."""
    masses = logged.at(grid, hold=True)[:, 0]
    nearest = masses[abs(masses - vehicle.mass).argmin()]
    if abs(nearest - vehicle.mass) > _SAME_MASS * vehicle.mass:
        notes.append(f'By its own column it weighs {nearest:.4g} kg, and the description '
                     f'{vehicle.mass:.4g} kg; state what it carries, with --set payload.mass=KG.')
    return masses / nearest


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
    levels = np.log(thrust[rows] / felt[rows] / vehicle.mass)
    split = _step(levels, period)
    if split is None or not _flies_alike(motion[rows[:split]], motion[rows[split:]]):
        return ratios
    before, after = np.median(levels[:split]), np.median(levels[split:])
    is_later_used = abs(after) < abs(before)
    notes.append(
        f'At {rows[split] * period:.3g} s its weight changes by {np.expm1(after - before):+.0%}. '
        f'The flight {"after" if is_later_used else "before"} that is used, since it suits the '
        'mass and the kf of the description better.')
    if is_later_used:
        ratios[:rows[split]] = np.exp(before - after)
    else:
        ratios[rows[split - 1]:] = np.exp(after - before)
    return ratios


def _step(levels: Array, period: float) -> int | None:
    """Where the level changes at once and for good, unlike by a battery's sag."""
    side, moment = round(_SIDE_S / period), round(_MOMENT_S / period)
    if len(levels) < 3 * side:
        return None
    split = side + int(abs(np.cumsum(levels - levels.mean()))[side:-side].argmax()) + 1
    before, after = levels[:split], levels[split:]
    step = np.median(after) - np.median(before)
    scatter = max(np.percentile(abs(part - np.median(part)), 80) for part in (before, after))
    if abs(step) < max(_LEAST_STEP, 3 * scatter):
        return None
    is_sudden = (np.median(after[:moment]) - np.median(before[-moment:])) / step > 0.7
    return split if is_sudden else None


def _flies_alike(before: Array, after: Array) -> bool:
    """Another velocity needs another thrust too, and so does a hover in ground effect."""
    typical = np.array([np.median(before, axis=0), np.median(after, axis=0)])
    lowest = min(part[:, POSITION][:, 2].min() for part in (before, after))
    is_low = typical[:, POSITION][:, 2] < lowest + _GROUND_EFFECT_M
    changes_height = np.ptp(typical[:, POSITION][:, 2]) > _GROUND_EFFECT_M / 2
    return bool(np.linalg.norm(np.diff(typical[:, VELOCITY], axis=0)) < _SAME_VELOCITY_MPS
                and not (is_low.any() and changes_height))


def hovers(vehicle: Vehicle, rpm: Array) -> Mask:
    """Where the thrust is that of the description's hover."""
    weight = vehicle.mass * STANDARD_GRAVITY
    return abs(rpm**2 @ vehicle.allocation[2] - weight) < _LEAST_STEP * weight


def is_another_mass(ratios: Array) -> Mask:
    return abs(ratios - 1) > _SAME_MASS
