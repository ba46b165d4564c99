"""Telling units and frames that a file doesn't state, from the flight itself.

A multirotor accelerates sideways by g times its tilt, its velocity is the derivative of its
position, and its rate that of its attitude. A convention is taken only if the flight bears it out
and rules out the others.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.fit.logs.kinematics import body_rate, derivative, smoothed, unit_rows
from drone_sim.fit.logs.recording import Signal
from drone_sim.fit.logs.units import UNITS, ask_for_unit
from drone_sim.physics.kernel.vectors import UP, rotate, rotate_back
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle.pose import on_rows

_PERIOD_S, _MOST_SAMPLES = 0.01, 200_000
_SIGNS = {'enu': 1, 'ned': -1}
_PAIRS = ('Check the signs of the columns: z is up in the world and the body (--frame enu), or '
          'down in both (--frame ned).')
_BRISK = 0.15  # in m/s, m/s² and rad/s, RMS: motion that no usual noise could hide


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


def pose_conventions(
    place: str, position: Signal, length: float | None, orientations: dict[str, Signal],
    frame: str | None, speeds: Signal,
) -> tuple[float, Signal, str]:
    """Return the position's factor, the right reading of the attitude, and the frame."""
    lengths = [length] if length else list(UNITS['position'].values())
    frames = [frame] if frame else ['enu', 'ned']
    grid = _grid(position)

    def quick_part(values: Array) -> Array:
        """Drag holds a steady tilt against no acceleration, so slow changes are left out."""
        return (smoothed(values, _PERIOD_S, 0.1) - smoothed(values, _PERIOD_S, 0.6))[30:-30]

    acceleration = quick_part(derivative(derivative(position.at(grid), _PERIOD_S), _PERIOD_S))
    ups = {name: on_rows(rotate, unit_rows(orientation.at(grid)), np.array(UP))
           for name, orientation in orientations.items()}
    tilts = {name: STANDARD_GRAVITY * quick_part(up)[:, :2] for name, up in ups.items()}
    fitting = list(itertools.product(lengths, orientations, frames))
    if len(fitting) > 1:
        fitting = [(factor, name, each) for factor, name, each in fitting if _agreement(
            _SIGNS[each] * tilts[name], factor * acceleration[:, :2]).holds]
    if len(fitting) != 1:
        wanted = [*['--unit position=m (or cm, mm, ft)'] * (not length),
                  *['--unit attitude=rad (or deg)'] * (len(orientations) > 1),
                  *['--frame enu (z up, body x forward and y left) or ned'] * (not frame)]
        raise InputError(f'{place}: the headers do not give the units and the frame, and the '
                         'flight does not show them; check the signs, and add '
                         f'{" and ".join(wanted)}.')
    factor, name, chosen = fitting[0]
    if np.median(ups[name][:, 2]) < 0:
        raise InputError(f'{place}: it is upside down for most of the flight. {_PAIRS}')
    lift = quick_part((speeds.at(grid)**2).sum(axis=1, keepdims=True) * ups[name][:, 2:])
    # Along the heading and across it, since a wrong sign is that of the roll or of the pitch.
    nose = on_rows(rotate, unit_rows(orientations[name].at(grid)), np.eye(3)[0])[30:-30, :2]
    causes, effects = (
        [(level * nose).sum(axis=1), (level[:, ::-1] * nose) @ (1, -1), upward]
        for level,
        upward in ((tilts[name], lift[:, 0]), (acceleration[:, :2], acceleration[:, 2])))
    for what, cause, effect in zip(('pitch', 'roll', 'thrust'), causes, factor * np.array(effects),
                                   strict=True):
        if len(effect) and effect.std() > _BRISK and (
                _agreement(_SIGNS[chosen] * cause, effect).correlation < -0.5):
            raise InputError(f'{place}: read as {chosen}, it accelerates against its {what}. '
                             + _PAIRS)
    return factor, orientations[name], chosen


def velocity_in_world(
    place: str, velocity: Signal, factor: float | None, position: Signal, orientation: Signal,
) -> Signal:
    return _match(place, 'velocity', velocity, factor, orientation, rotate,
                  lambda grid: derivative(position.at(grid), _PERIOD_S))


def rate_in_body(place: str, rate: Signal, factor: float | None, orientation: Signal) -> Signal:
    return _match(place, 'angular_velocity', rate, factor, orientation, rotate_back,
                  lambda grid: body_rate(unit_rows(orientation.at(grid)), _PERIOD_S))


def _match(
    place: str, group: str, given: Signal, factor: float | None, orientation: Signal,
    turn: Callable[..., object], derive: Callable[[Array], Array],
) -> Signal:
    """It is as given, or else in the other frame, from which `turn` brings it."""
    grid = _grid(given)
    derived = smoothed(derive(grid), _PERIOD_S, 0.05)
    # A jump, as by a reset, is no motion.
    is_sound = given.covers(grid) & (abs(derived).max(axis=1)
                                     <= 3 * np.percentile(abs(derived), 97))
    derived, turned = derived[is_sound], on_rows(turn, unit_rows(orientation.at(given.times)),
                                                 given.values)
    readings = [smoothed(Signal(given.times, values).at(grid), _PERIOD_S, 0.05)[is_sound]
                for values in (given.values, turned)]
    ratio = (np.linalg.norm(derived) + 1e-30) / (np.linalg.norm(readings[0]) + 1e-30)
    best = factor or min(UNITS[group].values(), key=lambda each: abs(np.log(each / ratio)))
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
