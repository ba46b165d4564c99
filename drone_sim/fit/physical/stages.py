"""The constants that the vehicle really has: each from the part of the motion that shows it."""

from collections.abc import Mapping

import numpy as np

from drone_sim.errors import InputError
from drone_sim.fit.estimate import Fit, independent_length, summarize
from drone_sim.fit.least_squares import Problem, Progress
from drone_sim.fit.physical.balance import LONGEST_DELAY_S, Balance, pieces_of
from drone_sim.fit.physical.findings import Findings
from drone_sim.fit.physical.frequency_fit import INERTIA_BAND_HZ, FrequencyFit
from drone_sim.fit.physical.inertia import find_inertia
from drone_sim.fit.physical.residuals import Residuals
from drone_sim.fit.physical.timing import find_timing
from drone_sim.fit.unknowns import Unknowns
from drone_sim.logs.flights import Flights
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle

ROUNDS = 4
_OF_FORCES = ('kf', 'mass', 'pitch', 'drag_', 'translational_lift', 'ground_effect', 'drag.linear',
              'drag.quadratic', 'drag.parasitic')
_OF_MOMENTS = ('center_of_mass', 'km_imbalance', 'flapping', 'rolling_moment', 'rotor.')
_COARSEST_PERIOD_S = 0.055  # of a log that still shows how the vehicle turns
_QUANTILE = 0.99  # Only errors beyond it are outliers: fast flight is rare, and has large ones.
_PITCH_GAIN = 0.95  # The loss has to fall to this, for a pitch that was not stated.
_NO_INERTIA = (
    "The inertia was not found, since at {:g} to {:g} Hz the rotors' torque doesn't match the "
    "turning. If the flight was lively, check the rotors' order, and that their speeds are within "
    '{:g} ms of the motion. If not, fly sharp steps in roll and pitch, and log the gyro and the '
    'rotors at 100 Hz or more.').format(*INERTIA_BAND_HZ, 1000 * LONGEST_DELAY_S)


def fit_physical(
    vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, within: Mask,
    unknowns: Unknowns, on_progress: Progress,
) -> Fit:
    if not (pieces := pieces_of(flights, within)):
        raise InputError('The flight is in pieces that are too short to fit on; log without gaps.')
    balance = Balance(vehicle, properties, flights, pieces)
    found, residuals = Findings(balance, unknowns), Residuals(balance)
    spectra = FrequencyFit(balance) if flights.coarsest_period <= _COARSEST_PERIOD_S else None
    if spectra:
        find_timing(found, spectra)
    _find_forces(found, residuals, lambda done: on_progress(1 + done))
    if spectra:
        find_inertia(found, spectra)
    _find_moments(found, residuals, lambda done: on_progress(3 + done))

    if (unknowns.named('inertia.xx', 'inertia.yy') & ~found.fitted).any():
        found.notes.append(_NO_INERTIA)
    described = vehicle.sensors_of('imu')[0].body_from_sensor.position - flights.imu_position
    is_elsewhere = balance.has_accelerometer and flights.has_position and residuals.shows_offset(
        unknowns.properties(found.x), described)
    return Fit(*summarize(unknowns, found.x, found.stddevs, found.fitted),
               np.where(balance.has_delay, balance.delays, np.nan).tolist(),
               flights.imu_position + residuals.offset if is_elsewhere else None, found.notes)


def _find_forces(found: Findings, residuals: Residuals, on_progress: Progress) -> None:
    unknowns, x = found.unknowns, found.x
    free = unknowns.named(*_OF_FORCES) | [name.endswith('kf_per_rpm2') for name in found.index]
    if not free.any():
        return
    problem, new_pitch = _problem(found, residuals, with_torques=False), unknowns.new_pitch
    # A pitch gives these effects too, and does so better beyond the speeds that were flown.
    with_pitch = free & ~(unknowns.named('drag_axial', 'translational_lift') & unknowns.usual)
    has_pitch = any(rotor.pitch for rotor in found.balance.model.vehicle.rotors)
    free = with_pitch if has_pitch else free & ~new_pitch
    x = _solved(problem, x, free, residuals.least[:2], on_progress)
    if new_pitch.any():  # No pitch is not the same as a small one, so both are tried.
        pitched = problem.solve(np.where(free & ~with_pitch, 0, x + unknowns.first_guess),
                                with_pitch, on_progress)
        if problem.loss(pitched) < _PITCH_GAIN * problem.loss(x):
            x, free = pitched, with_pitch
    _settle(found, problem, x, free, on_progress)


def _find_moments(found: Findings, residuals: Residuals, on_progress: Progress) -> None:
    if (free := found.unknowns.named(*_OF_MOMENTS)).any():
        problem = _problem(found, residuals, with_torques=True)
        _settle(found, problem, _solved(problem, found.x, free, residuals.least, on_progress),
                free, on_progress)


def _problem(found: Findings, residuals: Residuals, with_torques: bool) -> Problem:
    return Problem(found.unknowns, residuals.of_all if with_torques else residuals.of_forces,
                   residuals.samples // independent_length(found.balance.flights),
                   residuals.overlap)


def _solved(problem: Problem, x: Array, free: Mask, least: Array, on_progress: Progress) -> Array:
    for _ in range(2):  # The second time, errors count by the sizes that are left.
        problem.weigh(x, _QUANTILE, least)
        x = problem.solve(x, free, on_progress)
    return x


def _settle(
    found: Findings, problem: Problem, x: Array, free: Mask, on_progress: Progress,
) -> None:
    found.x, kept = problem.settle(x, free, found.stddevs, on_progress)
    found.fitted = found.fitted & ~free | kept
    found.apply()
