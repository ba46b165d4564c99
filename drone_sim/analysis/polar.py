"""Lift and drag against the angle of attack, and what they say of gliding and stability."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls, servo_limits, usual_airspeed
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle import Vehicle

_ALPHAS = np.linspace(-0.4, 0.8, 601)
_NUDGE_RAD = 1e-4


@dataclass(frozen=True, eq=False)
class Polar:
    """In standard air with the rotors stopped. The elevator balances it, as far as it can."""

    stall_speed: float
    stall_angle: float  # of attack
    glide_ratio: float
    glide_speed: float
    neutral_point: float  # in m behind the centre of mass, at half the lift of the stall
    static_margin: float | None  # that over the mean chord, if one is stated


def _balanced_loads(vehicle: Vehicle, speed: float) -> tuple[Array, Array, Array]:
    """The lift, the drag and the nose-down torque at each of _ALPHAS.

    Each has three rows: as it is; with more elevator; and at more angle of attack.
    """
    forward, left, up = vehicle.wings.body_from_nose.T
    controls, tunnel = flight_controls(vehicle), WindTunnel(vehicle, (3, len(_ALPHAS)))
    alphas = _ALPHAS + np.array([[0], [0], [_NUDGE_RAD]])
    path = np.cos(alphas)[..., None] * forward - np.sin(alphas)[..., None] * up
    elevator = np.zeros(len(_ALPHAS))
    for _ in range(6):
        commands = elevator + np.array([[0], [_NUDGE_RAD], [0]])
        angles = controls.cruise_angles + commands[..., None] * controls.mix[:, 1]
        force, torque = tunnel.loads(speed * path, angles.clip(*servo_limits(vehicle)))
        nose_down = torque @ left
        slope = (nose_down[1] - nose_down[0]) / _NUDGE_RAD
        elevator -= np.clip(nose_down[0] / np.where(slope > 1e-9, slope, np.inf), -0.3, 0.3)
    return (force * np.cross(path, left)).sum(axis=-1), -(force * path).sum(axis=-1), nose_down


@functools.lru_cache(16)
def polar_of(vehicle: Vehicle) -> Polar | None:
    """None if nothing lifts it."""
    if not vehicle.wings or not vehicle.mass:
        return None
    speed = usual_airspeed(vehicle)
    (lift, _, nudged_lift), (drag, _, _), nose_down = _balanced_loads(vehicle, speed)
    falls = np.flatnonzero((np.diff(lift) <= 0) & (lift[:-1] > 0) & (_ALPHAS[:-1] > 0))
    stall = falls[0] if len(falls) else len(lift) - 1
    if lift[stall] < 1e-6 * vehicle.mass:
        return None
    ratios = (lift / np.maximum(drag, 1e-9 * lift[stall]))[:stall]
    best, cruise = int(ratios.argmax()), int(np.argmax(lift >= lift[stall] / 2))
    behind = (nose_down[2] - nose_down[0])[cruise] / ((nudged_lift - lift)[cruise] or math.nan)
    weight = (vehicle.mass + vehicle.slung_mass) * STANDARD_GRAVITY
    chord = vehicle.wings.mean_chord
    return Polar(stall_speed=speed * math.sqrt(weight / lift[stall]),
                 stall_angle=float(_ALPHAS[stall]), glide_ratio=float(ratios[best]),
                 glide_speed=speed * math.sqrt(weight / np.hypot(lift, drag)[best]),
                 neutral_point=float(behind),
                 static_margin=float(behind / chord) if chord else None)
