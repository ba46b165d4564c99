"""ArduPilot's parameters for a vehicle: for its sensors, and for hovering."""

import math
import re
from collections.abc import Callable

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.ardupilot.frames import SCRIPTED, Frame
from drone_sim.autopilot.ardupilot.plane import plane_parameters
from drone_sim.autopilot.ground_station.readback import SensorPath
from drone_sim.autopilot.parameters import Renamed
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.physics.models.rotor.esc import thrust_share
from drone_sim.quantity import STANDARD_DENSITY, STANDARD_GRAVITY, Array

RATE_HZ = 1000
_LOWEST_HOVER = 0.2  # ArduPilot takes none below 0.125, and needs a margin to descend.
_MILLIGAUSS_PER_T = 1e7

_FIXED = {
    'SIM_RATE_HZ': RATE_HZ,
    # One of each sensor, so that a fault is not hidden by a healthy twin.
    'SIM_IMU_COUNT': 1, 'SIM_BARO_COUNT': 1, **{f'SIM_MAG{n}_DEVID': 0 for n in range(2, 7)},
    'GPS1_TYPE': 14, 'GPS2_TYPE': 0,  # our receiver, over MAVLink
    'AHRS_EKF_TYPE': 3,  # Later versions would default to the true state.
    # With offsets of exactly zero, it takes a sensor to be uncalibrated. It also refuses those
    # that its JSON backend gives to a second IMU, when there is none.
    'COMPASS_OFS_X': 1, 'INS_ACCOFFS_X': 0.001,
    **{f'INS_ACC2{name}_{axis}': value for name, value in (('OFFS', 0), ('SCAL', 1))
       for axis in 'XYZ'},
    'INS_GYRO_FILTER': 60,  # as the gains allow for
    'LOG_DISARMED': 1,  # Or arming would wait for a thread to open the log, for no fixed time.
}
# The filters that the gains allow for.
_FILTERS = {'ATC_RAT_YAW_FLTE': 10,
            **{f'ATC_RAT_{axis}_FLT{kind}': 30 for axis in ('RLL', 'PIT') for kind in 'DT'}}
# ArduPlane has ArduCopter's code for hovering, under these names.
_QUADPLANE_NAMES = {'ATC_': 'Q_A_', 'MOT_': 'Q_M_', 'PSC_': 'Q_P_', 'FRAME_': 'Q_FRAME_',
                    'ANGLE_': 'Q_ANGLE_'}
# Only ArduPilot's own physics and receiver heed those that start so. With each go our properties.
REPLACED = {'SIM_GPS': 'gnss.*', 'SIM_WIND_': 'wind.*', 'SIM_SHOVE_': 'external.force.*',
            'SIM_TWIST_': 'external.torque.*'}
RENAMED = Renamed([
    # 4.6, and 4.5
    {'GPS1_TYPE': 1, 'GPS_TYPE': 1},
    {'GPS2_TYPE': 1, 'GPS_TYPE2': 1},
    {'GPS1_DELAY_MS': 1, 'GPS_DELAY_MS': 1},
    *({f'GPS1_POS_{axis}': 1, f'GPS_POS1_{axis}': 1} for axis in 'XYZ'),
    # 4.6, and 4.7, which has degrees and metres for their hundredths
    {'ANGLE_MAX': 1, 'ATC_ANGLE_MAX': 0.01},
    {'Q_ANGLE_MAX': 1, 'Q_A_ANGLE_MAX': 0.01},
    *({f'{prefix}_ACCEL_{axis}_MAX': 1, f'{prefix}_ACC_{axis}_MAX': 0.01}
      for prefix in ('ATC', 'Q_A') for axis in 'RPY'),
    *({f'{prefix}_ACCZ_{term}': 1, f'{prefix}_D_ACC_{term}': 0.1}
      for prefix in ('PSC', 'Q_P') for term in 'PI'),
    {'WPNAV_SPEED': 1, 'WP_SPD': 0.01},
    {'RTL_ALT': 1, 'RTL_ALT_M': 0.01}])


def parameters(airframe: Airframe, frame: Frame | None, home: Vector) -> dict[str, float]:
    """An aeroplane has no frame."""
    values = _hovering(airframe, frame) if frame else {}
    if not airframe.is_plane:
        values['AUTO_OPTIONS'] = 3  # A mission may arm and take off with no pilot.
    else:
        values = {re.sub('^[A-Z]+_', lambda start: _QUADPLANE_NAMES.get(start[0], start[0]), name):
                  value for name, value in values.items()} | plane_parameters(airframe)
    if airframe.is_plane and frame:  # Its rotors help below that speed, and a return lands.
        values |= {'Q_ENABLE': 1, 'Q_ASSIST_SPEED': values['AIRSPEED_MIN'] - 1, 'Q_RTL_MODE': 1}
    constants = airframe.vehicle.constants
    return values | airframe.mounts(imu='INS_POS1', gnss='GPS1_POS') | {
        'GPS1_DELAY_MS': round(1000 * airframe.constant('gnss.delay')) + 10,
        **dict(zip(('SIM_OPOS_LAT', 'SIM_OPOS_LNG', 'SIM_OPOS_ALT'), home, strict=True)),
        **sensor_parameters(lambda name: constants.get(name, 0.0), home[2]), **_FIXED}


def _hovering(airframe: Airframe, frame: Frame) -> dict[str, float]:
    motors, span = _motors(airframe, frame)
    values: dict[str, float] = {'FRAME_CLASS': frame.kind[0], 'FRAME_TYPE': frame.kind[1]}
    if frame.kind == SCRIPTED:
        values['SCR_ENABLE'] = 1
    for channel, motor in zip(airframe.channels, frame.motors, strict=True):
        values[f'SERVO{channel + 1}_FUNCTION'] = 33 + motor if motor < 8 else 74 + motor
    values |= motors
    gains = airframe.gains(span * frame.factors)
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


def sensor_paths() -> dict[str, SensorPath]:
    own_receiver, twin = 'uses a GNSS receiver of its own', 'has a healthy second sensor'
    return {
        'AHRS_EKF_TYPE': SensorPath((3, 2, 0), 'flies on the true state'),
        'GPS1_TYPE': SensorPath((14, 0), own_receiver),
        'GPS2_TYPE': SensorPath((0, 14), own_receiver),
        'BCN_TYPE': SensorPath((0, 1, 2, 3), 'takes its position from beacons of its own'),
        'SIM_BARO_COUNT': SensorPath((1, 0), twin),
        **{f'SIM_MAG{number}_DEVID': SensorPath((0,), twin) for number in range(2, 9)},
        **dict.fromkeys(sensor_parameters(lambda name: 0.0, 0.0), SensorPath())}


def _metres_per_pa(altitude: float) -> float:
    """In the standard troposphere, from which ArduPilot takes its pressure."""
    density = STANDARD_DENSITY * math.pow(1 - 2.25577e-5 * altitude, 4.25588)
    return 1 / (density * STANDARD_GRAVITY)


def sensor_parameters(read: Callable[[str], float | Array], altitude: float) -> dict[str, float]:
    """ArduPilot simulates the barometer and the compass itself, so it is told of their errors."""
    offset = np.zeros(3) + read('magnetometer.bias') + read('magnetometer.jump')
    x, y, z = swap_flu_frd(tuple(-_MILLIGAUSS_PER_T * offset))
    uniform = math.sqrt(3)  # Its noise is uniform, and is given by its bound.
    metres_per_pa = _metres_per_pa(altitude)
    is_silent = {kind: bool(read(f'{kind}.failed') or not read(f'{kind}.rate'))
                 for kind in ('barometer', 'magnetometer')}
    return {
        'SIM_BARO_RND': uniform * metres_per_pa * float(read('barometer.total_noise')),
        'SIM_BARO_GLITCH': -metres_per_pa * float(read('barometer.bias') + read('barometer.jump')),
        'SIM_BARO_DELAY': round(1000 * float(read('barometer.delay'))),
        'SIM_BARO_DISABLE': is_silent['barometer'],
        'SIM_BARO_FREEZE': float(read('barometer.frozen')),
        'SIM_MAG_RND': uniform * _MILLIGAUSS_PER_T * float(
            np.max(read('magnetometer.total_noise'))),
        'SIM_MAG_DELAY': round(1000 * float(read('magnetometer.delay'))),
        'SIM_MAG1_FAIL': is_silent['magnetometer'] or 2 * float(read('magnetometer.frozen')),
        'SIM_MAG1_OFS_X': _FIXED['COMPASS_OFS_X'] + x, 'SIM_MAG1_OFS_Y': y, 'SIM_MAG1_OFS_Z': z}
