"""How fast, how long and how far a vehicle flies, in steady flight through still air."""

import math
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.polar import polar_of
from drone_sim.analysis.steady_flight import SteadyFlight, steady_flight
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle

FASTEST = 200.0  # in m/s. A limit beyond it counts as none.

_SURVEY = np.append(0, np.geomspace(0.5, FASTEST, 31))
_CHARGES = np.linspace(1, 1e-9, 21)
_CURVE_POINTS, _LIMIT_POINTS = 48, 9
_FORWARD, _UP = np.eye(3)[[0, 2]]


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


def performance(vehicle: Vehicle) -> Performance | None:
    """None if it can neither hover nor keep its height on its wings."""
    if not vehicle.mass:
        return None
    on_rotors = _on_rotors(vehicle) if vehicle.can_balance else None
    if not (polar := polar_of(vehicle)) or not flight_controls(vehicle).pushes.any():
        return on_rotors
    survey = np.geomspace(1.05 * polar.stall_speed, max(FASTEST, 2 * polar.stall_speed), 24)
    level, = _fly(vehicle, True, (np.outer(survey, _FORWARD), 1))
    if not level.is_possible.any():
        return on_rotors
    slowest = int(level.is_possible.argmax())
    near_top = _around_limit(survey[slowest:], level.is_possible[slowest:])
    speeds = np.linspace(survey[slowest], near_top[-1], _CURVE_POINTS)
    level, curve = _fly(vehicle, True, *((np.outer(each, _FORWARD), 1)
                                         for each in (near_top, speeds)))
    figures = _in_level_flight(vehicle, True, _limit(near_top, level), speeds, curve)
    return figures if on_rotors is None else replace(
        figures, climb_rate=on_rotors.climb_rate, hover_power=on_rotors.hover_power,
        hover_current=on_rotors.hover_current, endurance=on_rotors.endurance)


def _on_rotors(vehicle: Vehicle) -> Performance | None:
    level, climb = _fly(vehicle, False, *((np.outer(_SURVEY, way), 1) for way in (_FORWARD, _UP)))
    if not level.is_possible[0]:
        return None
    near_top, near_climb = (_around_limit(_SURVEY, each.is_possible) for each in (level, climb))
    speeds = np.linspace(0, near_top[-1] if not level.is_possible.all() else 30, _CURVE_POINTS)
    level, climb, curve, hover = _fly(
        vehicle, False, (np.outer(near_top, _FORWARD), 1), (np.outer(near_climb, _UP), 1),
        (np.outer(speeds, _FORWARD), 1), (np.zeros((len(_CHARGES), 3)), _CHARGES))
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
        cruise, = _fly(vehicle, on_wings,
                       (np.outer(np.full(len(_CHARGES), best), _FORWARD), _CHARGES))
        distance = best * _duration(cruise, _capacity_as(vehicle))
    return Performance(top_speed, None, None, None, None, best, distance, speeds, powers, on_wings)


def _capacity_as(vehicle: Vehicle) -> float:
    return 3600 * float(vehicle.constants.get('battery.capacity_ah', 0))


def _fly(vehicle: Vehicle, on_wings: bool,
         *groups: tuple[Array, Array | float]) -> list[SteadyFlight]:
    """Each group has velocities and charges. All together take no longer than one."""
    flown = steady_flight(vehicle, np.vstack([velocity for velocity, _ in groups]), np.concatenate(
        [np.broadcast_to(charge, len(velocity)) for velocity, charge in groups]), on_wings)
    ends = np.cumsum([len(velocity) for velocity, _ in groups])[:-1]
    return [*map(SteadyFlight, *(np.split(each, ends) for each in vars(flown).values()))]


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
    if not (best := int(reach.argmax())):
        return float(speeds[0])
    if best == len(speeds) - 1:
        return top_speed if math.isfinite(top_speed) else None
    bend, slope, _ = np.polyfit(speeds[best - 1:best + 2], reach[best - 1:best + 2], 2)
    return float(-slope / (2 * bend))


def _duration(flight: SteadyFlight, capacity_as: float) -> float:
    """Until the battery is flat, or too weak. `flight` is at each of _CHARGES."""
    used = np.linspace(0, min(_limit(1 - _CHARGES, flight), 1), 201)
    middles = (used[1:] + used[:-1]) / 2
    return float(capacity_as * np.diff(used) @ (1 / np.interp(middles, 1 - _CHARGES,
                                                              flight.amperes)))
