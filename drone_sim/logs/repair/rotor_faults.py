"""Rotor speeds that can't be right: in another unit, from a broken sensor, or after a failure."""

import math
from collections.abc import Iterator

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.logs.recording import Recording
from drone_sim.logs.repair.faults import lasting_from, near, throughout
from drone_sim.logs.repair.kinematics import derivative, smoothed
from drone_sim.logs.units import UNITS, Hints
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.vehicle import Vehicle

_MOST_BAD = 0.05  # of a rotor's samples; past that, the rest can't be trusted either
_STOPPED = 0.02  # of a high speed in the flight, which is far below any idle
_BEFORE_FAILURE_S = 0.05
_RUN_DOWN_S = 0.3  # of a rotor that stops, and that may have lost its thrust before
# As a share of one rotor's torque. The air's moments on a racing quad at 18 m/s stay under 0.7.
_MOST_UNEXPLAINED = 0.8
_INERTIA_ERROR = 10  # The description may be a first guess.
_SMOOTHING_S, _TRIM_S, _BEFORE_LOSS_S = 0.05, 1.0, 0.3
_MOST_BAD_BEFORE = 0.02  # With more, it is the description that doesn't match.


def rotor_unit_warnings(
    place: str, vehicle: Vehicle, rpm: Array, hints: Hints,
) -> Iterator[str]:
    """A description that has yet to be fitted may be far off too, so only a clear case fails."""
    ratio = np.median(rpm.mean(axis=1)) / vehicle.hover_rpm.mean()
    if 0.25 <= ratio <= 4 or ratio <= 0:
        return
    unit = min(('rpm', 'rad/s', 'Hz'), key=lambda name: abs(np.log(
        ratio * (UNITS['rotors'][name] if ratio < 1 else 1 / UNITS['rotors'][name]))))
    found = f'The rotor speeds are {ratio:.3g} times those at which the description hovers.'
    if 0.5 < ratio * UNITS['rotors']['rad/s'] < 2 and 'rotors' not in hints.units:
        raise InputError(f'{place}: {found} If they are in rad/s, add --unit rotors=rad/s; if '
                         'they are right, add --unit rotors=rpm.')
    guess = f'in {unit}, and read as rpm' if ratio < 1 else f'in rpm, and read as {unit}'
    yield (f'{found} Are they {guess}? --unit rotors={unit if ratio < 1 else "rpm"} sets their '
           'unit.')


def _lifting(vehicle: Vehicle) -> Mask:
    return vehicle.hover_rpm > 0.1 * vehicle.hover_rpm.max()


def _stopped(rpm: Array, flying: Mask, period: float) -> Mask:
    """(samples, rotors). A dead motor need not read zero, but a live one is soon fast again."""
    slowest = _STOPPED * np.percentile(rpm[flying], 90)
    return np.column_stack([throughout(speeds == 0, 0.2 / period)
                            | throughout(speeds <= slowest, 1 / period) for speeds in rpm.T])


def rotor_glitches(
    recording: Recording, vehicle: Vehicle, rpm: Array, flying: Mask, period: float,
) -> Mask:
    """Mark a few bad samples of measured speeds, and a failure that ends the flight.

    A rotor that has many before that is refused.
    """
    lifting = _lifting(vehicle)
    hovering = flying & rpm[:, lifting].any(axis=1)  # On its wings, a vehicle stops them all.
    if not hovering.any() and vehicle.wings:
        return np.zeros(len(rpm), bool)
    if not hovering.any():
        raise InputError(f'{recording.source}: the rotor speeds read zero in flight; check the '
                         'sensors, and that these are the right columns.')
    bad = _bad_samples(recording, vehicle, rpm, lifting, hovering, period)

    def complaint_about(within: Mask) -> str:
        """Why these samples can't be trusted, or nothing."""
        levels = np.median(rpm[within], axis=0) / np.where(lifting, vehicle.hover_rpm, np.nan)
        if not np.nanmedian(levels) > 0:
            return ('most of the rotor speeds read zero in flight; check the sensors, and that '
                    'these are the right columns.')
        for index, name in enumerate(recording.rotor_names):
            share, ratio = bad[within, index].mean(), levels[index] / np.nanmedian(levels)
            if ratio < 0.6 or ratio > 1.6 or share > _MOST_BAD:
                return (f'the speed of rotor {index} ({name}) is broken: it is {ratio:.0%} of '
                        f'what the others imply, and is zero, stuck or spikes in {share:.0%} of '
                        'the flight. Mend its sensor, or leave this log out.')
        return ''

    failed = np.zeros(len(rpm), bool)
    if complaint := complaint_about(hovering):
        onset = _failure_onset(rpm, hovering, bad, period)
        if onset < len(rpm):
            speeds = rpm[:onset + 1, bad[onset].argmax()]
            failed[_last_sound(speeds, recording.rpm.period, period):] = True
        before = hovering & ~failed
        if onset == len(rpm) or not before.any() or complaint_about(before):
            raise InputError(f'{recording.source}: {complaint}')
        # A controller may stop the rotor opposite a dead one, and the log can't tell them apart.
        counts = bad[onset:].sum(axis=0)
        names = ' and '.join(f'rotor {index} ({recording.rotor_names[index]})'
                             for index in np.flatnonzero(counts > 0.8 * counts.max()))
        recording.notes.append(
            f'At {onset * period:.3g} s the speed of {names} fails, so the last '
            f'{(flying & failed).sum() * period:.2g} s of flight are left out.')
    bad &= ~failed[:, None]
    for index in np.flatnonzero(bad.any(axis=0)).tolist():
        recording.notes.append(
            f'The speed of rotor {index} ({recording.rotor_names[index]}) is zero, stuck or '
            f'spikes for {bad[:, index].sum() * period:.2g} s, which are left out.')
    return near(np.asarray(bad.any(axis=1)), 1) | failed


def _bad_samples(
    recording: Recording, vehicle: Vehicle, rpm: Array, lifting: Mask, hovering: Mask,
    period: float,
) -> Mask:
    """(samples, rotors)"""
    median = import_extra('scipy.ndimage', 'fit').median_filter
    typical = np.median(rpm[hovering][rpm[hovering] > 0])
    bad = abs(rpm - median(rpm, (2 * round(0.02 / period) + 3, 1))) > 0.4 * typical
    # Where several rotors leap together, that is the controller.
    bad &= np.sum([near(spikes, 0.05 / period) for spikes in bad.T], axis=0)[:, None] == 1
    repeats = np.diff(rpm, axis=0, prepend=rpm[:1]) == 0
    others_vary = near((~repeats).sum(axis=1) > rpm.shape[1] / 2, recording.rpm.period / period)
    is_stopped = _stopped(rpm, hovering, period)
    for index in np.flatnonzero(lifting):
        stuck = throughout(repeats[:, index] & others_vary, 0.5 / period)
        bad[:, index] |= stuck & (rpm[:, index] != vehicle.max_rpm[index])
        bad[:, index] |= is_stopped[:, index]
    return bad & hovering[:, None]


def _last_sound(speeds: Array, logged_period: float, period: float) -> int:
    """`speeds` are those of one rotor, up to its failure."""
    onset = len(speeds) - 1
    earlier = max(onset - round(_RUN_DOWN_S / period), 0)
    has_run_down = speeds[max(onset - math.ceil(logged_period / period - 1e-6), 0)] < (
        0.5 * speeds[earlier])
    return earlier if has_run_down else max(onset - round(_BEFORE_FAILURE_S / period), 0)


def _failure_onset(rpm: Array, hovering: Mask, bad: Mask, period: float) -> int:
    """The sample from which faults last until the flight ends. If they don't, that of its end."""
    rows = np.flatnonzero(hovering)
    first = lasting_from(np.asarray(bad[rows].any(axis=1)), period)
    if first == len(rows):
        return len(rpm)
    # A reading that is wrong for most of a flight, and not zero, is the sensor's fault.
    has_stopped = _stopped(rpm, hovering, period)[rows[first:]][bad[rows[first:]]].mean() > 0.5
    return int(rows[first]) if has_stopped or first > len(rows) / 2 else len(rpm)


def after_lost_thrust(
    recording: Recording, vehicle: Vehicle, rate: Array, rpm: Array, flying: Mask, period: float,
) -> Mask:
    """A flight's end in which a rotor is said to run, but doesn't push.

    A lost propeller shows in no speed, and a dead motor in no command. Both show as a torque that
    the rotors should give, and that the body doesn't follow.
    """
    lost = np.zeros(len(rpm), bool)
    if vehicle.wings or not flying.any():  # Wings and their surfaces have torques of their own.
        return lost
    rows = np.flatnonzero(flying)
    if not recording.is_commanded:  # A speed of zero may be the sensor's fault.
        has_stopped = _stopped(rpm, flying, period)[:, _lifting(vehicle)].any(axis=1)
        rows = np.flatnonzero(flying & ~near(np.asarray(has_stopped), 2 * _SMOOTHING_S / period))
    if len(rows) * period < _TRIM_S:
        return lost
    is_bad = _unexplained_torque(vehicle, rate, rpm, rows, period) > _MOST_UNEXPLAINED
    first = lasting_from(is_bad, period)
    if (first * period < _TRIM_S or is_bad[first:].sum() * period < _SMOOTHING_S
            or is_bad[:first].mean() > _MOST_BAD_BEFORE):
        return lost
    last_good = rows[first - 1]
    lost[last_good - round(_BEFORE_LOSS_S / period):] = True
    recording.notes.append(
        f'After {last_good * period:.3g} s it does not turn as its rotors should make it, as when '
        f'one has lost its thrust, so the last {(flying & lost).sum() * period:.3g} s of flight '
        'are left out.')
    return lost


def _unexplained_torque(
    vehicle: Vehicle, rate: Array, rpm: Array, rows: Indices, period: float,
) -> Array:
    """In roll and pitch, at these rows, as a share of the torque of one rotor."""
    squares, levers = smoothed(rpm**2, period, _SMOOTHING_S)[rows], vehicle.allocation[3:5]
    turning = smoothed(derivative(rate, period), period, _SMOOTHING_S)[rows] @ vehicle.inertia
    turning, torque = turning[:, :2], squares @ levers.T
    trim = slice(round(_TRIM_S / period))  # for a centre of mass that is not where it is stated
    torque -= np.median(torque[trim] - turning[trim], axis=0)
    most = _INERTIA_ERROR * turning
    unexplained = torque - torque.clip(np.minimum(most, 0), np.maximum(most, 0))
    of_one = (squares * np.linalg.norm(levers, axis=0)).mean(axis=1)
    return np.linalg.norm(unexplained, axis=1) / np.maximum(of_one, np.median(of_one) + 1e-12)
