"""Betaflight's configuration for a vehicle, as lines for its command line."""

import math

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.options import Overrides

_IDLE = 0.055
# From its whole-number gains to a mixer's output over rad/s, over rad, and over rad/s².
_P, _I, _D = (scale * math.degrees(1) / 1000 for scale in (0.032029, 0.244381, 0.000529))
_F = 0.00013754 * math.degrees(1) / 1000  # as _D, but of the setpoint
_YAW_I_FACTOR = 2.5

_FIXED = {
    'acc_calibration': '0,0,0,1',  # The last says that it is calibrated.
    'simplified_pids_mode': 'OFF', 'thrust_linear': 0,
    'thr_mid': 47,  # where its curve has the middle of the stick
}
# The second port is for us, which leaves the first to the Configurator. 2026.6 takes one of these
# lines, and later versions the other. With each goes the start of its refusal.
SECOND_PORT = {'serial UART2 1 115200 57600 0 115200': '###ERROR IN serial: READ ONLY',
               'set msp_uart_2 = UART2': '###ERROR IN set: INVALID NAME: msp_uart_2'}


def configuration(airframe: Airframe, overrides: Overrides) -> str:
    mixer = airframe.mixer / abs(airframe.mixer).max(axis=0)
    mixer[:, 0] /= mixer[:, 0].mean()
    hover = airframe.throttle_for(float(airframe.hover_shares.mean()))
    slope = (1 - _IDLE) * (1 - airframe.expo + 2 * airframe.expo * hover)
    gains = airframe.gains(slope * mixer[:, 1:])
    settings: dict[str, object] = {
        'motor_idle': round(1e4 * _IDLE), 'thr_hover': round(100 * (hover - _IDLE) / (1 - _IDLE)),
        'angle_p_gain': round(10 * min(gains.angle[0], 5))}
    for index, axis in enumerate(('roll', 'pitch', 'yaw')):
        p, i, d = np.clip(np.round([
            gains.p[index] / _P, gains.i[index] / _I / (_YAW_I_FACTOR if axis == 'yaw' else 1),
            gains.d[index] / _D]), [1, 1, 0], 250).astype(int)
        # Its D sees only the gyro. With an F to match, a slow rotor's lag is made up for a
        # stick's step too, which would otherwise wind up the integral.
        settings |= {f'p_{axis}': p, f'i_{axis}': i, f'd_{axis}': d, f'd_max_{axis}': d,
                     f'f_{axis}': round(d * _D / _F)}
    return '\n'.join([
        'defaults nosave', 'mixer CUSTOM', 'mmix reset',
        # Its yaw factor is positive for a rotor that turns the body clockwise.
        *(f'mmix {output} {lift:.4f} {roll:.4f} {pitch:.4f} {-yaw:.4f}'
          for output, (lift, roll, pitch, yaw) in enumerate(mixer)),
        '# AUX 1 arms, and AUX 2 chooses angle mode.',
        'aux 0 0 0 1700 2100 0 0', 'aux 1 1 1 1700 2100 0 0', *SECOND_PORT,
        *(f'set {name} = {value}' for name, value in {**settings, **_FIXED, **overrides}.items()),
        'save', ''])
