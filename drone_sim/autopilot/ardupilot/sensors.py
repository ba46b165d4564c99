"""ArduPilot's parameters for the sensors that every vehicle has."""

import math
from collections.abc import Callable

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.ground_station.readback import SensorPath
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.quantity import STANDARD_DENSITY, STANDARD_GRAVITY, Array

RATE_HZ = 1000
BOUND_PER_STDDEV = math.sqrt(3)  # Its noise is uniform, and is given by its bound.
_MILLIGAUSS_PER_T = 1e7

_FIXED = {
    'SIM_RATE_HZ': RATE_HZ,
    # One of each sensor, so that a fault is not hidden by a healthy twin.
    'SIM_IMU_COUNT': 1, 'SIM_BARO_COUNT': 1, **{f'SIM_MAG{n}_DEVID': 0 for n in range(2, 7)},
    'GPS1_TYPE': 14, 'GPS2_TYPE': 0,  # our receiver, over MAVLink
    'SIM_GPS1_ENABLE': 1,  # It would be 0, for an outage, if no serial port were set to GPS.
    'SIM_ESC_TELEM': 0,  # Its own ESCs would report that the rotors stand still.
    'AHRS_EKF_TYPE': 3,  # Later versions would default to the true state.
    # With offsets of exactly zero, it takes a sensor to be uncalibrated. It also refuses those
    # that its JSON backend gives to a second IMU, when there is none.
    'COMPASS_OFS_X': 1, 'COMPASS_OFS_Y': 0, 'COMPASS_OFS_Z': 0, 'INS_ACCOFFS_X': 0.001,
    **{f'INS_ACC2{name}_{axis}': value for name, value in (('OFFS', 0), ('SCAL', 1))
       for axis in 'XYZ'},
    'LOG_DISARMED': 1,  # Or arming would wait for a thread to open the log, for no fixed time.
}


def basic_parameters(airframe: Airframe, home: Vector) -> dict[str, float]:
    constants = airframe.vehicle.constants
    return airframe.mounts(imu='INS_POS1', gnss='GPS1_POS') | {
        # It adds the noise of SIM_GYR1_RND, SIM_VIB_FREQ_X and the like only while these run.
        'SIM_VIB_MOT_MASK': sum(1 << channel for channel in set(airframe.wiring.rotors)),
        'GPS1_DELAY_MS': round(1000 * airframe.constant('gnss.delay')) + 10,
        **dict(zip(('SIM_OPOS_LAT', 'SIM_OPOS_LNG', 'SIM_OPOS_ALT'), home, strict=True)),
        **sensor_parameters(lambda name: constants.get(name, 0.0), home[2]), **_FIXED}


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
    metres_per_pa = _metres_per_pa(altitude)
    is_silent = {kind: bool(read(f'{kind}.failed') or not read(f'{kind}.rate'))
                 for kind in ('barometer', 'magnetometer')}
    return {
        'SIM_BARO_RND': BOUND_PER_STDDEV * metres_per_pa * float(read('barometer.total_noise')),
        'SIM_BARO_GLITCH': -metres_per_pa * float(read('barometer.bias') + read('barometer.jump')),
        'SIM_BARO_DELAY': round(1000 * float(read('barometer.delay'))),
        'SIM_BARO_DISABLE': is_silent['barometer'],
        'SIM_BARO_FREEZE': float(read('barometer.frozen')),
        'SIM_MAG_RND': BOUND_PER_STDDEV * _MILLIGAUSS_PER_T * float(
            np.max(read('magnetometer.total_noise'))),
        'SIM_MAG_DELAY': round(1000 * float(read('magnetometer.delay'))),
        'SIM_MAG1_FAIL': is_silent['magnetometer'] or 2 * float(read('magnetometer.frozen')),
        'SIM_MAG1_OFS_X': _FIXED['COMPASS_OFS_X'] + x, 'SIM_MAG1_OFS_Y': y, 'SIM_MAG1_OFS_Z': z}
