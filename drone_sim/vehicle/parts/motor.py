"""A DC motor from its KV, resistance and idle current. The kernel uses these formulas too."""

import numpy as np

from drone_sim.kernel.lanes import Real, where
from drone_sim.quantity import RADPS_PER_RPM

STALLS = 'the motor could not even draw its idle_current; give resistance in Ω, not mΩ.'

Line = tuple[Real, Real, Real]


def motor_line(kv: Real, resistance: Real, idle_current: Real) -> Line:
    """The shaft's torque is per_volt·V − friction − per_rpm·n. Return those three."""
    per_ampere = 1.0 / (kv * RADPS_PER_RPM)
    return per_ampere / resistance, per_ampere * idle_current, per_ampere / (resistance * kv)


def stiffness(per_rpm: Real, km: Real, rpm: Real, target: Real) -> Real:
    """The spare torque for each rad/s that a rotor lacks, at a steady voltage and a load of km·n².

    The time constant is the spin inertia over this.
    """
    return (per_rpm + km * (rpm + target)) * (1 / RADPS_PER_RPM)


def top_speed(line: Line, km: Real, volts: Real) -> Real:
    """On a stand, where the torque of `motor_line` meets the load km·n²."""
    per_volt, friction, per_rpm = line
    stall = per_volt * volts - friction
    return 2 * stall / (per_rpm + np.sqrt(per_rpm * per_rpm + 4 * km * stall))


def usual_lag(line: Line, km: Real, spin_inertia: Real, hover_rpm: Real, max_rpm: Real) -> Real:
    """The time constant of a small step from hovering."""
    rpm = where(hover_rpm > 0, hover_rpm, 0.7 * max_rpm)  # A pusher cruises at about that.
    return spin_inertia / stiffness(line[2], km, rpm, rpm)


def stalls(resistance: Real, idle_current: Real, volts: Real) -> Real:
    return (resistance * idle_current >= volts) & (volts > 0)
