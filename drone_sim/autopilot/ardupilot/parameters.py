"""ArduPilot's parameters for an airframe."""

import math
import re

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.ardupilot.frames import SCRIPTED, Frame
from drone_sim.autopilot.ardupilot.plane import plane_parameters
from drone_sim.autopilot.ardupilot.tilts import tilt_parameters
from drone_sim.autopilot.layout import Kind
from drone_sim.physics.models.rotor.esc import thrust_share
from drone_sim.quantity import STANDARD_GRAVITY

_LOWEST_HOVER = 0.2  # ArduPilot takes none below 0.125, and needs a margin to descend.
_QHOVER, _WING_TIP_INTO_WIND = 18, 3

# The filters that the gains allow for.
_FILTERS = {'ATC_RAT_YAW_FLTE': 10,
            **{f'ATC_RAT_{axis}_FLT{kind}': 30 for axis in ('RLL', 'PIT') for kind in 'DT'}}
# ArduPlane has ArduCopter's code for hovering, under these names.
_QUADPLANE_NAMES = {'ATC_': 'Q_A_', 'MOT_': 'Q_M_', 'PSC_': 'Q_P_', 'FRAME_': 'Q_FRAME_',
                    'ANGLE_': 'Q_ANGLE_'}


def parameters(airframe: Airframe, frame: Frame | None) -> dict[str, float]:
    """An aeroplane has no frame."""
    values = _hovering(airframe, frame) if frame else {}
    if not airframe.is_plane:
        values['AUTO_OPTIONS'] = 3  # A mission may arm and take off with no pilot.
    else:
        values = plane_parameters(airframe) | {
            re.sub('^[A-Z]+_', lambda start: _QUADPLANE_NAMES.get(start[0], start[0]), name): value
            for name, value in values.items()}
    if airframe.is_plane and frame:  # Its rotors help below that speed, and a return lands.
        values |= {'Q_ENABLE': 1, 'Q_ASSIST_SPEED': values['AIRSPEED_MIN'] - 1, 'Q_RTL_MODE': 1}
    if airframe.kind in (Kind.TILT_ROTOR, Kind.TAILSITTER):
        # These are MANUAL by default, in which the one tilts forward, and the other won't arm.
        values |= dict.fromkeys(('INITIAL_MODE', 'FLTMODE5', 'FLTMODE6'), _QHOVER)
    if airframe.kind is Kind.TAILSITTER and frame:
        values |= _tailsitter(airframe, frame)
    return values | {'INS_GYRO_FILTER': 60}  # as the gains allow for


def _tailsitter(airframe: Airframe, frame: Frame) -> dict[str, float]:
    """With its wings across a breeze, it could not hold its place."""
    values = {'Q_TAILSIT_ENABLE': 1, 'Q_WVANE_ENABLE': _WING_TIP_INTO_WIND, 'Q_WVANE_GAIN': 0.5}
    if airframe.is_twin_tailsitter:  # Its defaults for that frame have a feed-forward.
        return values | {'Q_A_RAT_PIT_FF': 0, 'Q_A_RAT_YAW_FF': 0}
    values['Q_TAILSIT_MOTMX'] = sum(1 << motor for motor in frame.motors)
    if airframe.steers_by_rotors:
        # The hover's loops then fly it throughout. In a turn, they are asked for too high a rate
        # of yaw, and with a free integral they would spend the rotors' margin on a skid.
        values |= {'Q_TAILSIT_ENABLE': 2, 'Q_A_RAT_RLL_IMAX': 0.05}
    return values


def _hovering(airframe: Airframe, frame: Frame) -> dict[str, float]:
    motors, span = _motors(airframe, frame)
    values: dict[str, float] = {'FRAME_CLASS': frame.kind[0], 'FRAME_TYPE': frame.kind[1]}
    if frame.kind == SCRIPTED:
        values['SCR_ENABLE'] = 1
    for channel, function in zip(airframe.channels, frame.functions, strict=True):
        values[f'SERVO{channel + 1}_FUNCTION'] = function
    tilts, tilt_torque = tilt_parameters(airframe, frame)
    values |= motors | tilts
    # Where tilts give the yaw, it leaves the rotors' speeds out of that.
    gains = airframe.gains(span * frame.factors * (1, 1, not tilt_torque),
                           airframe.washed_torques + np.array([0, 0, tilt_torque]),
                           is_stiff=airframe.steers_by_rotors)
    for index, axis in enumerate(('RLL', 'PIT', 'YAW')):
        values |= {f'ATC_RAT_{axis}_P': gains.p[index], f'ATC_RAT_{axis}_I': gains.i[index],
                   f'ATC_RAT_{axis}_D': gains.d[index], f'ATC_ANG_{axis}_P': gains.angle[index],
                   f'ATC_ACCEL_{axis[0]}_MAX': 100 * min(math.degrees(gains.acceleration[index]),
                                                         270 if axis == 'YAW' else 1800)}
    return values | _FILTERS | {
        'ANGLE_MAX': round(100 * min(math.degrees(gains.max_tilt), 35)),
        # ArduPilot's own rule for its loop on the vertical acceleration.
        'PSC_ACCZ_P': motors['MOT_THST_HOVER'], 'PSC_ACCZ_I': 2 * motors['MOT_THST_HOVER']}


def _motors(airframe: Airframe, frame: Frame) -> tuple[dict[str, float], float]:
    """Also return the share of full thrust that lies between MOT_SPIN_MIN and MOT_SPIN_MAX."""
    hover = airframe.vehicle.mass * STANDARD_GRAVITY / (airframe.effect[2] @ frame.lift)
    idle = max(rotor.min_rpm / rotor.max_rpm for rotor in airframe.copter.rotors)**2
    low = round(min(airframe.throttle_for(max(idle, min(0.02, hover / 10))), 0.25), 3)
    least = thrust_share(low, airframe.expo)
    high = round(airframe.throttle_for(min(least + (hover - least) / _LOWEST_HOVER, 1)), 3)
    span = thrust_share(high, airframe.expo) - least
    return {'MOT_PWM_MIN': airframe.constant('esc.pwm_min', 1000),
            'MOT_PWM_MAX': airframe.constant('esc.pwm_max', 2000),
            'MOT_SPIN_ARM': 0.7 * low, 'MOT_SPIN_MIN': low, 'MOT_SPIN_MAX': high,
            'MOT_THST_EXPO': airframe.expo * (high - low)**2 / span,
            'MOT_THST_HOVER': (hover - least) / span}, span
