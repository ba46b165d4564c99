"""PX4's parameters for servos that tilt rotors."""

import math
from collections.abc import Sequence

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.layout import Kind, Tilt
from drone_sim.autopilot.wiring import HALF_RANGE_US, MIDDLE_PULSE_US, direction_of

_MOST_TILTS = 4
_TRANSITION_RAD = math.radians(55)


def pulses_of(controls: Sequence[float], airframe: Airframe) -> list[float]:
    """By channel. It sends 0 for a disarmed output, which would put a tilt halfway forward."""
    pulses = [MIDDLE_PULSE_US + HALF_RANGE_US * control for control in controls]
    for tilt in airframe.tilts:
        channel = airframe.wiring.servos[tilt.servo]
        if tilt.cruise_angle and not controls[channel]:
            pulses[channel] = 0
    return pulses


def tilt_parameters(airframe: Airframe) -> tuple[dict[str, float], float]:
    """Also return the yaw torque that they give for a unit of the loop's output."""
    if not airframe.tilts:
        return {}, 0.0
    _check(airframe)
    values: dict[str, float] = {'CA_SV_TL_COUNT': len(airframe.tilts)}
    torque, reversed_outputs = 0.0, 0
    for index, tilt in enumerate(airframe.tilts):
        table = airframe.pulse_tables[tilt.servo]
        first, last = _end_angles(airframe, tilt)
        lean = direction_of(table) * tilt.lean  # for a longer pulse
        bearing = round(math.degrees(math.atan2(-lean[1], lean[0]))) % 360
        if tilt.cruise_angle:  # Only those that tilt straight ahead take part in a transition.
            bearing = 0
            if lean[0] < 0:
                reversed_outputs |= 1 << airframe.wiring.servos[tilt.servo]
        values |= {f'CA_SV_TL{index}_MINA': math.degrees(first),
                   f'CA_SV_TL{index}_MAXA': math.degrees(last), f'CA_SV_TL{index}_TD': bearing,
                   f'CA_SV_TL{index}_CT': int(bool(tilt.yaw_torque))}
        for rotor in tilt.rotors:
            motor = airframe.channels.index(airframe.wiring.rotors[rotor])
            values[f'CA_ROTOR{motor}_TILT'] = index + 1
        torque += abs(tilt.yaw_torque) / float(np.linalg.norm(lean)) * (last - first) / 2
    if airframe.kind is Kind.TILT_ROTOR:
        values |= {'PWM_MAIN_REV': reversed_outputs, **_schedule(airframe)}
    return values, torque


def _check(airframe: Airframe) -> None:
    if len(airframe.tilts) > _MOST_TILTS:
        raise airframe.refusal(f'{len(airframe.tilts)} servos tilt its rotors, and it drives '
                               f'{_MOST_TILTS}; let joints that move together <mimic> one.')
    if airframe.is_plane and not all(tilt.cruise_angle for tilt in airframe.tilts):
        raise airframe.refusal('a servo tilts a rotor only for yaw, which it has no mixer for on '
                               'a vehicle with wings; use ArduPilot, or hover on four rotors.')


def _end_angles(airframe: Airframe, tilt: Tilt) -> tuple[float, float]:
    """Of the rotors, at PX4's outputs -1 and 1. One that goes forward counts that as positive."""
    table = airframe.pulse_tables[tilt.servo]
    way = np.sign(tilt.lean[0]) if tilt.cruise_angle else direction_of(table)
    slope, offset = np.polyfit(table[0], table[1], 1)  # A table may end short of PX4's own pulses.
    angles = offset + slope * (MIDDLE_PULSE_US + HALF_RANGE_US * np.array([-1, 1]))
    first, last = sorted(way * np.linalg.norm(tilt.lean) * angles)
    return round(float(first), 9), round(float(last), 9)


def _schedule(airframe: Airframe) -> dict[str, float]:
    """Where the tilts stand in each part of the flight, as shares of their travel."""
    shares = []
    for tilt in airframe.tilts:
        first, last = _end_angles(airframe, tilt)
        cruise = abs(tilt.cruise_angle) * np.linalg.norm(tilt.lean)
        shares.append((np.array([0, _TRANSITION_RAD, cruise]) - first) / (last - first))
    if np.ptp(shares, axis=0).max() > 0.02:
        raise airframe.refusal('it moves all tilts alike, and their ranges differ; give their '
                               'joints the same limits.')
    return dict(zip(('VT_TILT_MC', 'VT_TILT_TRANS', 'VT_TILT_FW'),
                    np.mean(shares, axis=0).clip(0, 1).tolist(), strict=True))
