"""Lift and drag against the angle of attack, and what they say of gliding and stability."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls, usual_airspeed
from drone_sim.analysis.wind_tunnel import WindTunnel
from drone_sim.quantity import STANDARD_GRAVITY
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


@functools.lru_cache(16)
def polar_of(vehicle: Vehicle) -> Polar | None:
    """None if nothing lifts it."""
    if not vehicle.wings or not vehicle.mass:
        return None
    (forward, left, up), speed = vehicle.wings.body_from_nose.T, usual_airspeed(vehicle)
    controls, tunnel = flight_controls(vehicle), WindTunnel(vehicle, (3, len(_ALPHAS)))
    limits = np.reshape([(each.lower, each.upper) for each in vehicle.servos], (-1, 2)).T
    # As it is; with more elevator; and at more angle of attack.
    alphas, elevator = _ALPHAS + _NUDGE_RAD * np.eye(3)[:, 2:], np.zeros(len(_ALPHAS))
    path = np.cos(alphas)[..., None] * forward - np.sin(alphas)[..., None] * up
    for _ in range(6):
        commands = elevator + _NUDGE_RAD * np.eye(3)[:, 1:2]
        force, torque = tunnel.loads(speed * path, np.clip(
            controls.cruise_angles + commands[..., None] * controls.mix[:, 1], *limits))
        nose_down = torque @ left
        slope = (nose_down[1] - nose_down[0]) / _NUDGE_RAD
        elevator -= np.clip(nose_down[0] / np.where(slope > 1e-9, slope, np.inf), -0.3, 0.3)
    lifts, drag = (force * np.cross(path, left)).sum(axis=-1), -(force * path)[0].sum(axis=-1)
    lift = lifts[0]
    falls = np.flatnonzero((np.diff(lift) <= 0) & (lift[:-1] > 0) & (_ALPHAS[:-1] > 0))
    if lift[stall := falls[0] if len(falls) else len(lift) - 1] < 1e-6 * vehicle.mass:
        return None
    ratios = (lift / np.maximum(drag, 1e-9 * lift[stall]))[:stall]
    best, cruise = int(ratios.argmax()), int(np.argmax(lift >= lift[stall] / 2))
    behind = (nose_down[2] - nose_down[0])[cruise] / ((lifts[2] - lift)[cruise] or math.nan)
    weight = (vehicle.mass + vehicle.slung_mass) * STANDARD_GRAVITY
    chord = vehicle.wings.mean_chord
    return Polar(speed * math.sqrt(weight / lift[stall]), float(_ALPHAS[stall]),
                 float(ratios[best]), speed * math.sqrt(weight / np.hypot(lift, drag)[best]),
                 float(behind), float(behind / chord) if chord else None)
