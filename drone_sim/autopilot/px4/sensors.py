"""PX4's parameters for the sensors that every vehicle has. A whole number is an int."""

from drone_sim.autopilot.airframe import Airframe

_FIXED: dict[str, float] = {
    # We send one IMU and one compass.
    'EKF2_MULTI_IMU': 0, 'EKF2_MULTI_MAG': 0, 'SENS_IMU_MODE': 1, 'SENS_MAG_MODE': 1,
    'SIM_BAT_MIN_PCT': 100.0,  # It has a battery of its own, which has nothing to do with ours.
}


def basic_parameters(airframe: Airframe) -> dict[str, float]:
    delays = {f'EKF2_{name}_DELAY': 1000 * airframe.constant(f'{kind}.delay')
              for name, kind in (('GPS', 'gnss'), ('BARO', 'barometer'), ('MAG', 'magnetometer'))}
    return airframe.mounts(imu='EKF2_IMU_POS', gnss='EKF2_GPS_POS') | delays | _FIXED
