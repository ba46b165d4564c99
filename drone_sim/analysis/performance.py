"""How fast, how long and how far a vehicle flies, in steady flight through still air."""

import math
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.polar import polar_of
from drone_sim.analysis.rotor_trim import idle_rotors, solve_rotor_trim, trials_for
from drone_sim.analysis.wing_trim import TRIALS, solve_wing_trim
from drone_sim.quantity import Array, Mask
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle import Vehicle

FASTEST = 200.0  # in m/s. A limit beyond it counts as none.

_SURVEY = np.append(0, np.geomspace(0.5, FASTEST, 31))
_CHARGES = np.r_[np.linspace(1, 0.1, 19), 0.08, 0.05, 0.03, 0.015, 1e-9]  # closer in the knee
_SCATTER = 1.17  # the factor by which an estimate of the torque, or of the efficiency, may be off
_CURVE_POINTS, _LIMIT_POINTS = 48, 9

Cases = tuple[Array, Array]  # velocities, and the shares of the charge that are left


@dataclass(frozen=True, eq=False)
class Performance:
    """Speeds are on a full battery, infinite where nothing limits them, and NaN if not found.

    Figures that need a battery are None without one, and so are an aeroplane's for hovering.
    """

    top_speed: float
    climb_rate: float | None
    hover_power: float | None
    hover_current: float | None
    endurance: float | None  # in hover, in s
    best_range_speed: float | None  # None too if faster is always better
    range: float | None
    speeds: Array  # of level flight
    powers: Array
    is_wing_borne: bool  # that flight
    # Where real drones' figures lie. They are None if none rests on an estimate.
    hover_power_range: Array | None = None
    endurance_range: Array | None = None


@dataclass(frozen=True, eq=False)
class SteadyFlight:
    """One entry for each case."""

    is_balanced: Mask
    watts: Array  # from the battery; or without one, at the shafts
    amperes: Array
    effort: Array  # the largest share that it takes of a rotor's top speed, or of the most power

    @property
    def is_possible(self) -> Mask:
        return self.is_balanced & (self.effort <= 1)


def performance(vehicle: Vehicle) -> Performance | None:
    """None if it can neither hover nor keep its height on its wings."""
    figures = _figures(vehicle) if vehicle.mass else None
    estimates = (('battery.efficiency' in vehicle.estimated)
                 + any('km_per_rpm2' in rotor.estimated for rotor in vehicle.rotors))
    if not (figures and figures.hover_power and estimates):
        return figures
    factors = _SCATTER**(math.sqrt(estimates) * np.array([-1, 1]))
    return replace(figures, hover_power_range=figures.hover_power * factors,
                   endurance_range=figures.endurance * factors if figures.endurance else None)


def _figures(vehicle: Vehicle) -> Performance | None:
    on_rotors = _on_rotors(vehicle) if vehicle.can_balance else None
    polar = polar_of(vehicle)
    if not polar or not flight_controls(vehicle).pushes.any():
        return on_rotors
    survey = np.geomspace(1.05 * polar.stall_speed, max(FASTEST, 2 * polar.stall_speed), 24)
    level, = _fly(vehicle, True, _level(survey))
    if not level.is_possible.any():
        return on_rotors
    slowest = int(level.is_possible.argmax())
    near_top = _around_limit(survey[slowest:], level.is_possible[slowest:])
    speeds = np.linspace(survey[slowest], near_top[-1], _CURVE_POINTS)
    level, curve = _fly(vehicle, True, _level(near_top), _level(speeds))
    figures = _in_level_flight(vehicle, True, _limit(near_top, level), speeds, curve)
    if on_rotors is None:
        return figures
    return replace(figures, climb_rate=on_rotors.climb_rate, hover_power=on_rotors.hover_power,
                   hover_current=on_rotors.hover_current, endurance=on_rotors.endurance)


def _on_rotors(vehicle: Vehicle) -> Performance | None:
    level, climb = _fly(vehicle, False, _level(_SURVEY), _climbing(_SURVEY))
    if not level.is_possible[0]:
        return None
    near_top = _around_limit(_SURVEY, level.is_possible)
    near_climb = _around_limit(_SURVEY, climb.is_possible)
    speeds = np.linspace(0, near_top[-1] if not level.is_possible.all() else 30, _CURVE_POINTS)
    level, climb, curve, hover = _fly(vehicle, False, _level(near_top), _climbing(near_climb),
                                      _level(speeds), _draining(0))
    figures = _in_level_flight(vehicle, False, _limit(near_top, level), speeds, curve)
    drains = bool(_capacity_as(vehicle) and hover.amperes[0])
    return replace(
        figures, climb_rate=_limit(near_climb, climb), hover_power=float(figures.powers[0]),
        hover_current=float(hover.amperes[0]) if drains else None,
        endurance=_duration(hover, _capacity_as(vehicle)) if drains else None)


def _in_level_flight(vehicle: Vehicle, on_wings: bool, top_speed: float, speeds: Array,
                     curve: SteadyFlight) -> Performance:
    speeds, powers = speeds[curve.is_possible], curve.watts[curve.is_possible]
    best, distance = _best_range_speed(speeds, powers, top_speed), None
    if best and _capacity_as(vehicle) and curve.amperes[0]:
        cruise, = _fly(vehicle, on_wings, _draining(best))
        distance = best * _duration(cruise, _capacity_as(vehicle))
    return Performance(top_speed, None, None, None, None, best, distance, speeds, powers, on_wings)


def _capacity_as(vehicle: Vehicle) -> float:
    return 3600 * float(vehicle.constants.get('battery.capacity_ah', 0))


def _level(speeds: Array) -> Cases:
    return np.outer(speeds, (1, 0, 0)), np.ones(len(speeds))


def _climbing(speeds: Array) -> Cases:
    return np.outer(speeds, (0, 0, 1)), np.ones(len(speeds))


def _draining(speed: float) -> Cases:
    return np.tile((speed, 0.0, 0.0), (len(_CHARGES), 1)), _CHARGES


def _fly(vehicle: Vehicle, on_wings: bool, *groups: Cases) -> list[SteadyFlight]:
    """With the nose along x. All the groups together take no longer than one."""
    velocities, charges = zip(*groups, strict=True)
    velocity = np.vstack(velocities)
    count = len(velocity)
    tunnel = WindTunnel(vehicle, (TRIALS if on_wings else trials_for(vehicle), count))
    max_rpm = np.full((count, len(vehicle.rotors)), np.inf)
    with np.errstate(all='ignore'):  # past all limits
        if on_wings:
            found = solve_wing_trim(tunnel.accelerations, velocity, vehicle, max_rpm)
        else:
            is_idle = idle_rotors(vehicle)  # A pusher stays off. A rotor that could lift may help.
            if all(vehicle.rotors[index].axis[2] <= 0.1 for index in np.flatnonzero(is_idle)):
                max_rpm[:, is_idle] = 0
            found = solve_rotor_trim(tunnel.accelerations, velocity, np.zeros(count), vehicle,
                                     max_rpm)
    watts, amperes, effort = tunnel.power(np.concatenate(charges))  # Trial 0 is the solution.
    rows_by_group = np.split(np.arange(count), np.cumsum([*map(len, charges)])[:-1])
    return [SteadyFlight(found.is_steady[rows], watts[0, rows], amperes[0, rows], effort[0, rows])
            for rows in rows_by_group]


def _around_limit(speeds: Array, is_possible: Mask) -> Array:
    beyond = int(is_possible.argmin()) or len(speeds) - 1
    return np.linspace(speeds[beyond - 1], speeds[beyond], _LIMIT_POINTS)


def _limit(values: Array, flight: SteadyFlight) -> float:
    """The value at which flight stops being possible. It is so at the first."""
    if flight.is_possible.all():
        return math.inf
    beyond = max(int(flight.is_possible.argmin()), 1)
    if not flight.is_balanced[beyond]:
        return math.nan
    return float(np.interp(1, flight.effort[beyond - 1:beyond + 1], values[beyond - 1:beyond + 1]))


def _best_range_speed(speeds: Array, powers: Array, top_speed: float) -> float | None:
    if len(speeds) < 4 or not powers.all() or math.isnan(top_speed):
        return None
    reach = speeds / powers
    best = int(reach.argmax())
    if best == 0:
        return float(speeds[0])
    if best == len(speeds) - 1:
        return top_speed if math.isfinite(top_speed) else None
    bend, slope, _ = np.polyfit(speeds[best - 1:best + 2], reach[best - 1:best + 2], 2)
    return float(-slope / (2 * bend))


def _duration(flight: SteadyFlight, capacity_as: float) -> float:
    """Until the battery is flat, or too weak. `flight` is at each of _CHARGES."""
    used = np.linspace(0, min(_limit(1 - _CHARGES, flight), 1), 201)
    middles = (used[1:] + used[:-1]) / 2
    amperes = np.interp(middles, 1 - _CHARGES, flight.amperes)
    return float(capacity_as * np.diff(used) @ (1 / amperes))
