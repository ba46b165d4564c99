"""Telling units and frames that a file doesn't state, from the flight itself.

A multirotor accelerates sideways by g times its tilt, its velocity is the derivative of its
position, and its rate that of its attitude. An accelerometer gives the acceleration at any speed
and thrust. A convention is taken only if the flight bears it out and rules out the others.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.vectors import rotate, rotate_back
from drone_sim.logs.recording import Signal
from drone_sim.logs.repair.kinematics import body_rate, derivative, smoothed, unit_rows
from drone_sim.logs.units import UNITS, ask_for_unit
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle.pose import on_rows

_PERIOD_S, _MOST_SAMPLES = 0.01, 200_000
_EDGE = 30  # samples at each end, which smoothing distorts
_SIGNS = {'enu': 1, 'ned': -1}
_PAIRS = ('Check the signs of the columns: z is up in the world and the body (--frame enu), or '
          'down in both (--frame ned).')
_BRISK = 0.15  # in m/s, m/s² and rad/s, RMS: motion that no usual noise could hide
_FORCE_ERROR = 0.8  # in m/s²: as much as a bias, or an attitude that is a few degrees off, gives


@dataclass(frozen=True)
class Agreement:
    slope: float
    correlation: float

    @property
    def holds(self) -> bool:
        return 0.7 < self.slope < 1.4 and self.correlation > 0.5


def _agreement(cause: Array, effect: Array) -> Agreement:
    product, power = float((cause * effect).sum()), float((cause * cause).sum()) + 1e-30
    return Agreement(product / power, product / (power * ((effect * effect).sum() + 1e-30))**0.5)


def _grid(signal: Signal) -> Array:
    return np.arange(signal.times[0], min(signal.times[-1],
                                          signal.times[0] + _MOST_SAMPLES * _PERIOD_S), _PERIOD_S)


def time_factor(place: str, times: Array) -> float:
    """The units are a thousand apart, and usable logs' periods are less."""
    steps = np.diff(np.unique(times[np.isfinite(times)]))
    for factor in UNITS['time'].values() if len(steps) else ():
        if 2.1e-4 <= factor * np.median(steps) <= 0.2:
            return factor
    raise ask_for_unit(place, 'time', 'the unit of time cannot be told')


def _quick_part(values: Array) -> Array:
    """Drag holds a steady tilt against no acceleration, so slow changes are left out."""
    return (smoothed(values, _PERIOD_S, 0.1) - smoothed(values, _PERIOD_S, 0.6))[_EDGE:-_EDGE]


def _acceleration(position: Signal, grid: Array) -> Array:
    return _quick_part(derivative(derivative(position.at(grid), _PERIOD_S), _PERIOD_S))


def _body_axis(orientation: Signal, grid: Array, axis: int) -> Array:
    return on_rows(rotate, unit_rows(orientation.at(grid)), np.eye(3)[axis])


def _force_factor(upward: float) -> float | None:
    """Over a flight, the mean specific force along the vertical is g."""
    return next((factor for factor in UNITS['specific_force'].values()
                 if 0.8 < factor * abs(upward) / STANDARD_GRAVITY < 1.25), None)


def _felt(accelerometer: Signal, orientation: Signal, grid: Array) -> tuple[Array, float]:
    """Return the level acceleration that it shows, and the sign of up: 0 if it shows none."""
    force = on_rows(rotate, unit_rows(orientation.at(grid)),
                    accelerometer.filtered_at(grid, _PERIOD_S))
    factor = _force_factor(upward := force[:, 2].mean()) or 0
    return factor * _quick_part(force)[:, :2], np.sign(factor * upward)


def pose_conventions(
    place: str, position: Signal, length: float | None, orientations: list[Signal],
    frame: str | None, accelerometer: Signal | None = None,
) -> tuple[float, Signal, str]:
    """Return the position's factor, the right reading of the attitude, and the frame."""
    fitting = list(itertools.product([length] if length else UNITS['position'].values(),
                                     orientations, [frame] if frame else _SIGNS))
    if len(fitting) > 1:
        grid = _grid(position)
        acceleration = _acceleration(position, grid)[:, :2]
        tilts = {option: _quick_part(_body_axis(option, grid, 2))[:, :2]
                 for option in orientations}
        felt = {option: _felt(accelerometer, option, grid)
                for option in orientations if accelerometer}
        by_feel = [(factor, orientation, axes) for factor, orientation, axes in fitting
                   if felt and felt[orientation][1] == _SIGNS[axes]
                   and _agreement(felt[orientation][0], factor * acceleration).holds]
        fitting = by_feel if len(by_feel) == 1 else [
            (factor, orientation, axes) for factor, orientation, axes in fitting
            if _agreement(_SIGNS[axes] * STANDARD_GRAVITY * tilts[orientation],
                          factor * acceleration).holds]
    if len(fitting) != 1:
        is_needed = {'--unit position=m (or cm, mm, ft)': not length,
                     '--unit attitude=rad (or deg)': len(orientations) > 1,
                     '--frame enu (z up, body x forward and y left) or ned': not frame}
        wanted = [flag for flag in is_needed if is_needed[flag]]
        raise InputError(f'{place}: the headers do not give the units and the frame, and the '
                         'flight does not show them; check the signs, and add '
                         f'{" and ".join(wanted)}.')
    return fitting[0]


def check_signs(place: str, position: Signal, orientation: Signal, rpm: Signal,
                frame: str) -> None:
    def by_heading(vectors: Array) -> Array:
        return np.array([(vectors[:, :2] * nose).sum(axis=1), (vectors[:, 1::-1] * nose) @ (1, -1),
                         vectors[:, 2]])

    grid = _grid(position)
    nose, up = _body_axis(orientation, grid, 0)[_EDGE:-_EDGE, :2], _body_axis(orientation, grid, 2)
    # After a crash, it may lie on its back for long.
    speed = np.linalg.norm(derivative(smoothed(position.at(grid), _PERIOD_S, 0.1), _PERIOD_S),
                           axis=1)
    moves = speed >= min(_BRISK, np.percentile(speed, 90))
    if np.median(up[moves, 2]) < 0 and np.median(up[:len(up) // 10 + 1, 2]) < 0:
        raise InputError(f'{place}: it is upside down for most of the flight. {_PAIRS}')
    up[:, 2] *= (rpm.at(grid)**2).sum(axis=1)
    for what, cause, effect in zip(('pitch', 'roll', 'thrust'), by_heading(_quick_part(up)),
                                   by_heading(_acceleration(position, grid)), strict=True):
        if len(effect) and effect.std() > _BRISK and (
                _agreement(_SIGNS[frame] * cause, effect).correlation < -0.5):
            raise InputError(
                f'{place}: read as {frame}, it accelerates against its {what}. {_PAIRS}')


def velocity_in_world(
    place: str, velocity: Signal, factor: float | None, position: Signal, orientation: Signal,
) -> Signal:
    return _match(place, 'velocity', velocity, factor, orientation, rotate,
                  lambda grid: derivative(position.at(grid), _PERIOD_S))


def rate_in_body(place: str, rate: Signal, factor: float | None, orientation: Signal) -> Signal:
    return _match(place, 'angular_velocity', rate, factor, orientation, rotate_back,
                  lambda grid: body_rate(unit_rows(orientation.at(grid)), _PERIOD_S))


def force_in_body(
    place: str, given: Signal, factor: float | None, position: Signal, orientation: Signal,
    frame: str,
) -> Signal:
    """Only specific force along the body's axes is taken."""
    grid = _grid(given)
    attitude, readings = unit_rows(orientation.at(grid)), given.filtered_at(grid, _PERIOD_S)
    factor = factor or _force_factor(on_rows(rotate, attitude, readings)[:, 2].mean())
    if not factor:
        raise InputError(f'{place}: it does not average to gravity in any unit; log the '
                         "accelerometer's own readings, which include that.")
    in_world = derivative(derivative(position.at(grid), _PERIOD_S), _PERIOD_S)
    in_world[:, 2] += _SIGNS[frame] * STANDARD_GRAVITY
    # Smoothing comes last, since the body may turn far within its width.
    readings, expected, in_world = (smoothed(values, _PERIOD_S, 0.1) for values in (
        factor * readings, on_rows(rotate_back, attitude, in_world), in_world))
    errors = np.median(abs(readings - expected), axis=0)
    if 2 * np.median(abs(readings - in_world), axis=0).sum() < errors.sum():
        raise InputError(f"{place}: it is along the world's axes; log it along the body's.")
    for name, reading, wanted, error in zip('xyz', readings.T, expected.T, errors, strict=True):
        is_reversed = min(reading.std(), wanted.std()) > _BRISK and _agreement(
            reading - reading.mean(), wanted - wanted.mean()).correlation < -0.5
        if is_reversed or error > _FORCE_ERROR + 0.1 * np.median(abs(wanted)):
            raise InputError(f'{place}: specific_force.{name} does not follow the logged pose; '
                             'check its sign and its unit, and that it includes gravity.')
    return Signal(given.times, factor * given.values)


def _match(
    place: str, group: str, given: Signal, factor: float | None, orientation: Signal,
    convert: Callable[..., object], derive: Callable[[Array], Array],
) -> Signal:
    """It is as given, or else in the other frame, from which `convert` brings it."""
    grid = _grid(given)
    derived = smoothed(derive(grid), _PERIOD_S, 0.05)
    # A jump, as by a reset, is no motion.
    is_sound = given.covers(grid) & (abs(derived).max(axis=1)
                                     <= 3 * np.percentile(abs(derived), 97))
    derived, turned = derived[is_sound], on_rows(
        convert, unit_rows(orientation.at(given.times)), given.values)
    readings = [smoothed(Signal(given.times, values).at(grid), _PERIOD_S, 0.05)[is_sound]
                for values in (given.values, turned)]
    ratio = (np.linalg.norm(derived) + 1e-30) / (np.linalg.norm(readings[0]) + 1e-30)
    best = factor or min(UNITS[group].values(), key=lambda size: abs(np.log(size / ratio)))
    as_given, other = (np.abs(best * reading - derived).sum() for reading in readings)
    frame = int(1.05 * other < as_given)
    reading = best * readings[frame]
    for axis, name in enumerate('xyz'):
        agreement = _agreement(reading[:, axis], derived[:, axis])
        is_brisk = len(derived) and max(derived[:, axis].std(), reading[:, axis].std()) > _BRISK
        if is_brisk and not 0.5 < agreement.slope < 2:
            raise InputError(f'{place}: {group}.{name} does not follow the logged pose, which '
                             f'changes {agreement.slope:.2g} times as fast; check its sign and '
                             'its unit, and the order of the columns.')
    if not factor and not _agreement(reading, derived).holds:
        raise ask_for_unit(place, group, f'the unit of {group} is not stated, and none fits the '
                           'logged pose')
    return Signal(given.times, best * (turned if frame else given.values))
