"""PX4's parameters for a vehicle. A whole number among them is an int."""

import math

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.quantity import Array

_VEHICLE_TYPES = {6: 13, 8: 14, 10: 35, 12: 29}
_FIXED: dict[str, float] = {
    'CA_AIRFRAME': 0,
    'IMU_GYRO_CUTOFF': 60.0, 'MC_YAW_TQ_CUTOFF': 10.0,  # the filters that the gains allow for
}


def _mixer(airframe: Airframe) -> tuple[Array, float]:
    """Scaled as PX4's control allocation scales it: its torque columns, and the hover thrust."""
    torques = airframe.mixer[:, 1:]
    used = (abs(torques) > 1e-3 * abs(torques).max(axis=0)).sum(axis=0)
    tilt = np.sqrt((torques**2).sum(axis=0) / (used / 2))[:2].max()
    return torques / [tilt, tilt, (-torques[:, 2]).max()], float(airframe.hover_shares.mean())


def parameters(airframe: Airframe) -> dict[str, float]:
    vehicle, (mixer, hover) = airframe.vehicle, _mixer(airframe)
    values: dict[str, float] = {'MAV_TYPE': _VEHICLE_TYPES.get(airframe.count, 2),
                                'CA_ROTOR_COUNT': airframe.count}
    # PX4 drops an axis on which all effects are small, as they are on a small vehicle. Only
    # their ratios count, so the thrusts are scaled up until it drops none.
    scale = max(1.0, 0.2 / abs(airframe.effect[2:]).max(axis=1).min())
    for output, channel in enumerate(airframe.channels):
        rotors = [rotor for rotor, driver in zip(vehicle.rotors, airframe.outputs, strict=True)
                  if driver == output]
        thrusts = [rotor.kf_per_rpm2 * rotor.max_rpm**2 for rotor in rotors]
        means = np.average([
            (*swap_flu_frd(tuple(rotor.position - vehicle.center_of_mass)),
             *swap_flu_frd(tuple(rotor.axis)),
             rotor.spin_sign * rotor.km_per_rpm2 / rotor.kf_per_rpm2) for rotor in rotors],
            axis=0, weights=thrusts)
        values |= {f'CA_ROTOR{output}_{name}': float(value) for name, value in zip(
            ('PX', 'PY', 'PZ', 'AX', 'AY', 'AZ', 'KM', 'CT'), (*means, scale * sum(thrusts)),
            strict=True)}
        values[f'PWM_MAIN_FUNC{channel + 1}'] = 101 + output
    # MAV_CMD_DO_SET_ACTUATOR moves the first six.
    values |= {f'PWM_MAIN_FUNC{channel + 1}': 301 + index
               for index, channel in enumerate(airframe.wiring.servos[:6])}
    gains = airframe.gains(mixer)
    for index, axis in enumerate(('ROLL', 'PITCH', 'YAW')):
        values |= {f'MC_{axis}RATE_K': 1.0, f'MC_{axis}RATE_P': gains.p[index],
                   f'MC_{axis}RATE_I': gains.i[index], f'MC_{axis}RATE_D': gains.d[index],
                   f'MC_{axis}_P': gains.angle[index]}
    return values | {
        'THR_MDL_FAC': airframe.expo, 'MPC_THR_HOVER': hover,
        'MPC_THR_MIN': min(0.3 * hover, 0.12), 'MPC_MANTHR_MIN': min(0.2 * hover, 0.08),
        'MPC_TILTMAX_AIR': math.degrees(gains.max_tilt), **_FIXED}
