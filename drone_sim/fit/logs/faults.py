"""Finding the parts of a log that must not be fitted: the ground, jumps and broken sensors."""

from collections.abc import Iterator, Sequence

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.fit.logs.kinematics import rotation_between, smoothed
from drone_sim.fit.logs.recording import Recording
from drone_sim.fit.logs.units import UNITS
from drone_sim.physics.kernel.vectors import up_in_body
from drone_sim.physics.models.report import ANGULAR_VELOCITY, ORIENTATION, POSITION, VELOCITY
from drone_sim.quantity import STANDARD_GRAVITY, Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows

_STILL_MPS, _STILL_RADPS = 0.1, 0.1
_MOST_BAD = 0.05  # of a rotor's samples; past that, the rest can't be trusted either


def _throughout(mask: Mask, samples: float) -> Mask:
    """Keep the stretches that are at least this long."""
    filters, size = import_extra('scipy.ndimage', 'fit'), 2 * round(samples / 2) + 1
    return filters.maximum_filter1d(filters.minimum_filter1d(mask, size), size)


def _near(mask: Mask, samples: float) -> Mask:
    return import_extra('scipy.ndimage', 'fit').maximum_filter1d(mask, 2 * round(samples) + 1)


def on_ground(motion: Array, rpm: Array, period: float) -> Mask:
    """Its rotors are idle, or it holds its height on less thrust than it flies with."""
    velocity, thrust = smoothed(motion[:, VELOCITY], period, 0.05), (rpm**2).mean(axis=1)
    lift = thrust * on_rows(up_in_body, motion[:, ORIENTATION])[:, 2]
    moves = np.linalg.norm(velocity, axis=1) > 3 * _STILL_MPS
    flying = np.median(lift[moves]) if moves.mean() > 0.02 else np.percentile(thrust, 90)
    is_idle = thrust <= 0.02 * flying
    rests = is_idle | ((abs(velocity[:, 2]) < _STILL_MPS) & (thrust <= 0.8 * flying))
    rests = _throughout(rests, 0.25 / period)
    rests[0] |= is_idle[0]
    # The margin takes in the rest of the spin-up, and the touchdown.
    return _near(rests, 0.5 / period)


def on_ground_by_imu(rate: Array, force: Array, rpm: Array, period: float) -> Mask:
    """It does not turn, and does not fall, on less thrust than it flies with."""
    turning = np.linalg.norm(smoothed(rate, period, 0.02), axis=1)
    thrust, moves = (rpm**2).mean(axis=1), turning > 3 * _STILL_RADPS
    flying = np.median(thrust[moves]) if moves.mean() > 0.02 else np.percentile(thrust, 90)
    falls = np.linalg.norm(smoothed(force, period, 0.05), axis=1) < 0.9 * STANDARD_GRAVITY
    rests = _throughout((turning < _STILL_RADPS) & ~falls & (thrust <= 0.8 * flying),
                        0.25 / period)
    rests[0] |= thrust[0] <= 0.1 * flying
    return _near(rests, 0.5 / period)


def impacts(rate: Array, force: Array, period: float) -> Mask:
    """The rate leaps, or something other than rotors and air pushes the body."""
    leap = np.linalg.norm(np.diff(rate, axis=0, prepend=rate[:1]), axis=1)
    push = np.linalg.norm(np.nan_to_num(force - smoothed(force, period, 0.02)), axis=1)
    return _near((leap > max(500 * period, 6 * np.percentile(leap, 95)))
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
    return _near(found, 0.05 / period)


def around(times: Sequence[float], grid: Array, period: float) -> Mask:
    return _near(np.isin(np.arange(len(grid)), np.searchsorted(grid, times)), 0.15 / period)


def rotor_unit_warnings(vehicle: Vehicle, rpm: Array) -> Iterator[str]:
    """A description that has yet to be fitted may be far off too, so this refuses nothing."""
    ratio = np.median(rpm.mean(axis=1)) / vehicle.hover_rpm.mean()
    if ratio > 4 or 0 < ratio < 0.25:
        unit = min(('rpm', 'rad/s', 'Hz'), key=lambda name: abs(np.log(
            ratio * (UNITS['rotors'][name] if ratio < 1 else 1 / UNITS['rotors'][name]))))
        guess = f'in {unit}, and read as rpm' if ratio < 1 else f'in rpm, and read as {unit}'
        yield (f'The rotor speeds are {ratio:.3g} times those at which the description hovers. '
               f'Are they {guess}? --unit rotors={unit if ratio < 1 else "rpm"} sets their unit.')


def rotor_glitches(
    recording: Recording, vehicle: Vehicle, rpm: Array, flying: Mask, period: float,
) -> Mask:
    """Mark a few bad samples of measured speeds. A rotor with many is refused."""
    lifting = vehicle.hover_rpm > 0.1 * vehicle.hover_rpm.max()
    levels = np.median(rpm[flying], axis=0) / np.where(lifting, vehicle.hover_rpm, np.nan)
    level, typical = np.nanmedian(levels), np.median(rpm[flying])
    if not level > 0:
        raise InputError(f'{recording.source}: the rotor speeds read zero in flight; check the '
                         'sensors, and that these are the right columns.')
    median = import_extra('scipy.ndimage', 'fit').median_filter
    spikes = abs(rpm - median(rpm, (2 * round(0.02 / period) + 3, 1))) > 0.4 * typical
    # Where several rotors leap together, that is the controller.
    spikes &= np.sum([_near(own, 0.05 / period) for own in spikes.T], axis=0)[:, None] == 1
    repeats = np.diff(rpm, axis=0, prepend=rpm[:1]) == 0
    others_vary = _near((~repeats).sum(axis=1) > rpm.shape[1] / 2, recording.rpm.period / period)
    bad = np.zeros(len(rpm), bool)
    for index, name in enumerate(recording.rotor_names):
        stuck = _throughout(repeats[:, index] & others_vary, 0.5 / period) & lifting[index] & (
            rpm[:, index] != vehicle.max_rpm[index])
        drops_out = _throughout((rpm[:, index] == 0) & rpm.any(axis=1),
                                0.2 / period) & lifting[index]
        own = flying & (spikes[:, index] | stuck | drops_out)
        share, ratio = own.sum() / flying.sum(), levels[index] / level
        if share > _MOST_BAD or ratio < 0.6 or ratio > 1.6:
            raise InputError(
                f'{recording.source}: the speed of rotor {index} ({name}) is broken: it is '
                f'{ratio:.0%} of what the others imply, and is zero, stuck or spikes in '
                f'{share:.0%} of the flight. Mend its sensor, or leave this log out.')
        if own.any():
            recording.notes.append(f'The speed of rotor {index} ({name}) is zero, stuck or spikes '
                                   f'for {own.sum() * period:.2g} s, which are left out.')
        bad |= own
    return _near(bad, 1)
