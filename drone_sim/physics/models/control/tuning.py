"""What the controller takes from a description: its gains, and what the rotors can do."""

import math
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import RADPS_PER_RPM, STANDARD_GRAVITY, Array
from drone_sim.vehicle import Rotor, Vehicle
from drone_sim.vehicle.allocation import MOST_STEERING_RAD

# Allowed for even inside the simulator, so that a controller behind DDS has the same gains.
_LEAST_LATENCY_S = 0.015
# Commands overshoot, so that slow motors answer this much sooner, down to the shortest lag.
_MOST_SPEEDUP, _SHORTEST_LAG_S = 2.5, 0.006


@dataclass(frozen=True)
class Authority:
    """What the rotors of the described vehicle can do around hover."""

    thrust_axis: Array  # unit vector, body frame
    top_rpm: Array
    acceleration: float  # at full thrust, in m/s²
    angular_acceleration: Array  # about each body axis, in rad/s²


def compensated_lag(rotor: Rotor) -> float:
    lag = (rotor.time_constant_up + rotor.time_constant_down) / 2
    return min(lag, max(lag / _MOST_SPEEDUP, _SHORTEST_LAG_S))


def require_hover(vehicle: Vehicle) -> None:
    if not vehicle.hover_rpm.any():
        raise InputError(f'{vehicle.source}: the controller needs rotors that push upward; '
                         'check them with drone-sim info.')


def authority(vehicle: Vehicle) -> Authority:
    hover, allocation = vehicle.hover_rpm**2, vehicle.allocation
    top_rpm = np.where(np.isfinite(vehicle.max_rpm), vehicle.max_rpm, 2 * vehicle.hover_rpm.max())
    lift = allocation[:3] @ hover
    axis = lift / np.linalg.norm(lift)
    spare = np.maximum(np.minimum(hover, top_rpm**2 - hover), 0.1 * hover)
    torque = abs(allocation[3:]) @ spare
    per_rad = vehicle.steering @ vehicle.tilt_effects[:, 5] @ hover
    torque[2] += math.sin(MOST_STEERING_RAD) * per_rad
    return Authority(axis, top_rpm,
                     float(np.maximum(axis @ allocation[:3], 0) @ top_rpm**2) / vehicle.mass,
                     torque / vehicle.inertia.diagonal())


def default_gains(
    vehicle: Vehicle, period: float, delay: float = 0.0,
) -> dict[str, Array | float]:
    """By field. Motor lag and latency bound the rate loop, and each loop the one around it."""
    if not vehicle.hover_rpm.any():
        return {}
    able = authority(vehicle)
    delay += float(vehicle.constants.get('esc.delay', 0))
    latency = max(1.5 * period + delay, _LEAST_LATENCY_S)
    lag = max(map(compensated_lag, vehicle.rotors))
    rate = 0.6 / (lag + latency)
    tilt = min(0.45 * rate, 1.2 * math.sqrt(able.angular_acceleration[:2].min()))
    velocity = min(0.5 * tilt, 6.0)
    yaw_rate = min(0.5 * rate, _yaw_rate_bound(vehicle, lag, latency))
    for servo, sign in zip(vehicle.servos, vehicle.steering, strict=True):
        yaw_rate = min(yaw_rate, 0.6 / (servo.time_constant + latency)) if sign else yaw_rate
    rates = np.array([rate, rate, yaw_rate])
    spare_tilt = math.acos(min(1.15 * STANDARD_GRAVITY / able.acceleration, 0.97))
    return {
        'control_position_gain': 0.36 * velocity,
        'control_velocity_gain': velocity,
        'control_velocity_integral_gain': 0.6 * velocity,
        'control_tilt_gain': tilt,
        'control_yaw_gain': min(0.3 * yaw_rate, 4.0),
        'control_rate_gain': rates,
        'control_rate_integral_gain': 0.3 * rates,
        'control_max_speed': 5.0,
        'control_max_tilt': min(spare_tilt, math.pi / 4),
    }


def _yaw_rate_bound(vehicle: Vehicle, lag: float, latency: float) -> float:
    """Spinning a rotor up kicks the body at once, which a high gain would feed back."""
    bound = math.inf
    for rotor, rpm in zip(vehicle.rotors, vehicle.hover_rpm, strict=True):
        if rotor.spin_inertia * rotor.km_per_rpm2 * rpm > 0:
            corner = 2 * rotor.km_per_rpm2 * rpm / (rotor.spin_inertia * RADPS_PER_RPM)
            bound = min(bound, 0.4 * corner * (1 + lag / latency))
    return bound
