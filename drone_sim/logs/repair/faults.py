"""Finding the parts of a log that must not be fitted: the ground, jumps and crashes."""

from collections.abc import Sequence

import numpy as np

from drone_sim.errors import import_extra
from drone_sim.kernel.vectors import up_in_body
from drone_sim.logs.repair.kinematics import rotation_between, smoothed
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    VELOCITY,
)
from drone_sim.quantity import STANDARD_GRAVITY, Array, Mask
from drone_sim.vehicle.pose import on_rows

_STILL_MPS, _STILL_RADPS = 0.1, 0.1
_ON_WINGS_MPS = 7.0  # Faster than this, wings may carry a vehicle whose rotors are idle.
_CRASH_MPS = 3.0  # of sinking, which no landing has
_DESCENT_MPS = 1.5
_ALOFT_M = 1.0
_FROZEN_S = 0.5
_BAD_AFTER_FAILURE = 0.2  # the least share of the samples from a failure on
_LAST_MOMENT_S = 1.0
_BOUNCE_S, _LONGEST_FALL_S, _BEFORE_FALL_S = 1.5, 10.0, 0.5


def throughout(mask: Mask, samples: float) -> Mask:
    """Keep the stretches that are at least this long."""
    filters, size = import_extra('scipy.ndimage', 'fit'), 2 * round(samples / 2) + 1
    return filters.maximum_filter1d(filters.minimum_filter1d(mask, size), size)


def near(mask: Mask, samples: float) -> Mask:
    return import_extra('scipy.ndimage', 'fit').maximum_filter1d(mask, 2 * round(samples) + 1)


def lasting_from(is_bad: Mask, period: float) -> int:
    """The sample from which a fault comes often until the end. If none does, the count of all."""
    excess = np.cumsum(is_bad[::-1] - _BAD_AFTER_FAILURE)[::-1]
    first = int(excess.argmax())
    lasts = excess[first] > 0 and is_bad[-round(_LAST_MOMENT_S / period):].any()
    return first if lasts else len(is_bad)


def on_ground(motion: Array, rpm: Array, covered: Mask, period: float, has_wings: bool) -> Mask:
    """Its rotors are idle, or it holds its height on less lift than it flies with."""
    velocity, thrust = smoothed(motion[:, VELOCITY], period, 0.05), (rpm**2).mean(axis=1)
    lift = thrust * on_rows(up_in_body, motion[:, ORIENTATION])[:, 2]
    moves = np.linalg.norm(velocity, axis=1) > 3 * _STILL_MPS
    flying = np.median(lift[moves]) if moves.mean() > 0.02 else np.percentile(thrust, 90)
    is_idle = thrust <= 0.02 * flying
    rests = is_idle | (covered & (abs(velocity[:, 2]) < _STILL_MPS) & (lift <= 0.8 * flying))
    if has_wings:
        rests &= np.linalg.norm(velocity, axis=1) < _ON_WINGS_MPS
    rests = throughout(rests, 0.25 / period)
    rests[0] |= is_idle[0]
    # The margin takes in the rest of the spin-up, and the touchdown.
    return near(rests, 0.5 / period)


def on_ground_by_imu(rate: Array, force: Array, rpm: Array, period: float) -> Mask:
    """It does not turn, and does not fall, on less thrust than it flies with."""
    turning = np.linalg.norm(smoothed(rate, period, 0.02), axis=1)
    thrust, moves = (rpm**2).mean(axis=1), turning > 3 * _STILL_RADPS
    flying = np.median(thrust[moves]) if moves.mean() > 0.02 else np.percentile(thrust, 90)
    falls = np.linalg.norm(smoothed(force, period, 0.05), axis=1) < 0.9 * STANDARD_GRAVITY
    rests = throughout((turning < _STILL_RADPS) & ~falls & (thrust <= 0.8 * flying),
                       0.25 / period)
    rests[0] |= thrust[0] <= 0.1 * flying
    return near(rests, 0.5 / period)


def frozen(motion: Array, rpm: Array, period: float) -> Mask:
    """The position stays exactly as it is, though it has a speed or its rotors are at work."""
    found = np.zeros(len(motion), bool)
    repeats = np.asarray(~np.diff(motion[:, POSITION], axis=0, append=np.nan).any(axis=1))
    for start, stop in runs(throughout(repeats, _FROZEN_S / period)):
        speed = np.linalg.norm(motion[start:stop, VELOCITY], axis=1).mean()
        speeds = rpm[start:stop]
        is_turning = np.diff(motion[start:stop, ORIENTATION], axis=0).any()
        is_steered = (speeds.std(axis=0) > 0.02 * speeds.mean()).any()
        found[start:stop + 1] = speed > 3 * _STILL_MPS or (is_steered and not is_turning)
    return near(found, 0.05 / period)


def impacts(rate: Array, force: Array, period: float) -> Mask:
    """The rate leaps, or something other than rotors and air pushes the body."""
    leap = np.linalg.norm(np.diff(rate, axis=0, prepend=rate[:1]), axis=1)
    push = np.linalg.norm(np.nan_to_num(force - smoothed(force, period, 0.02)), axis=1)
    return near((leap > max(500 * period, 6 * np.percentile(leap, 95)))
                | (push > max(3 * STANDARD_GRAVITY, 6 * np.percentile(push, 95))), 0.1 / period)


def jumps(motion: Array, period: float) -> Mask:
    """The pose changes far more than the velocity and the rate explain, or it hits something."""
    def mean(columns: slice) -> Array:
        return period * (motion[1:, columns] + motion[:-1, columns]) / 2

    moved = np.diff(motion[:, POSITION], axis=0) - mean(VELOCITY)
    rotation = rotation_between(motion[:-1, ORIENTATION], motion[1:, ORIENTATION])
    found = np.zeros(len(motion), bool)
    for change, least in ((moved, 0.05), (2 * rotation[:, :3] - mean(ANGULAR_VELOCITY), 0.2),
                          (np.diff(motion[:, VELOCITY], axis=0), max(0.5, 100 * period))):
        size = np.linalg.norm(change, axis=1)
        found[1:] |= size > max(least, 6 * np.percentile(size, 95))
    return near(found, 0.05 / period)


def crashes(motion: Array, hits: Mask, period: float) -> Mask:
    """From the start of a fall that something stops, until it flies again.

    Neither its cause, such as a lost propeller, nor the wreck need show in the rotors' speeds.
    """
    found, sinking = np.zeros(len(motion), bool), -motion[:, VELOCITY][:, 2]
    height = motion[:, POSITION][:, 2]
    for start, stop in runs(hits):
        after = min(stop, len(motion) - 1)
        if found[start] or sinking[start] < _CRASH_MPS or sinking[after] > sinking[start] / 2:
            continue
        earliest = max(start - round(_LONGEST_FALL_S / period), 0)
        # The fall may begin in an ordinary descent.
        usual = np.clip(np.median(sinking[earliest:start + 1]), 0, _DESCENT_MPS)
        level = np.flatnonzero(sinking[earliest:start] < usual + 3 * _STILL_MPS)
        first = max(earliest + max(level, default=0) - round(_BEFORE_FALL_S / period), 0)
        settled = after + round(_BOUNCE_S / period)
        aloft = np.flatnonzero(height[settled:] > height[after] + _ALOFT_M)
        found[first:settled + aloft[0] if len(aloft) else None] = True
    return found


def bounces(rests: Mask, hits: Mask, period: float) -> Mask:
    """Between the impacts that come one after another before it rests."""
    found, longest = np.zeros(len(rests), bool), round(_BOUNCE_S / period)
    for start, _ in runs(rests):
        first = start
        while hits[max(first - longest, 0):first].any():
            earliest = max(first - longest, 0)
            first = earliest + int(hits[earliest:first].argmax())
        found[first:start] = True
    return found


def runs(mask: Mask) -> list[list[int]]:
    """The start and the stop of each."""
    return list(np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist())


def around(times: Sequence[float], grid: Array, period: float) -> Mask:
    return near(np.isin(np.arange(len(grid)), np.searchsorted(grid, times)), 0.15 / period)
