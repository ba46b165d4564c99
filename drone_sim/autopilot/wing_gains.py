"""The gains of a firmware's rate loops, for flight on the wings."""

from dataclasses import dataclass

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.autopilot.airframe import Airframe
from drone_sim.quantity import Array

_FILTER_DELAY_S = 0.03


@dataclass(frozen=True, eq=False)
class WingGains:
    """By roll, pitch and yaw, in the cruise. The input is in rad/s, and the full output is 1."""

    feed_forward: Array
    p: Array
    i: Array
    time_constant: Array  # of the loop on the angle


def wing_gains(airframe: Airframe, rotor_torques: Array | None = None) -> WingGains:
    """The feed-forward holds a rate against the air's damping, and the feedback does the rest.

    `rotor_torques` are those at the full output, about the axes that no surface controls. An
    axis that nothing controls gets no gain.
    """
    vehicle, envelope = airframe.vehicle, airframe.envelope
    controls, nose = flight_controls(vehicle), vehicle.wings.body_from_nose
    torques = envelope.cruise.speed**2 * airframe.throws @ (controls.torques * controls.mix)
    lags = np.array([servo.time_constant for servo in vehicle.servos])
    lag = (lags[:, None] * abs(controls.mix)).max(axis=0, initial=0)
    if rotor_torques is not None:
        has_surface = controls.mix.any(axis=0)
        torques = np.where(has_surface, torques, rotor_torques)
        lag = np.where(has_surface, lag, max(rotor.time_constant_down for rotor in vehicle.rotors))
    inertia = (nose.T @ vehicle.inertia @ nose).diagonal()
    per_output = np.where(torques > 0, torques, np.inf) / inertia
    # The rate follows an output through two lags: the servo's, and that which the damping leaves.
    # The loop can outrun the longer one, so only the shorter one limits it.
    speedup = np.maximum(lag * envelope.damping, 1)
    delay = _FILTER_DELAY_S + lag / speedup
    feed_forward, p = envelope.damping / per_output, 0.4 / delay * speedup / per_output
    return WingGains(feed_forward, p, np.maximum(feed_forward, p) * np.minimum(1, 0.15 / delay),
                     np.maximum(0.5, 3 * delay))
