"""What a firmware needs and a description may lack: sensors, and a top speed for each rotor."""

import math
from dataclasses import replace

import numpy as np

from drone_sim.autopilot import FLOW, GNSS, MOTION_CAPTURE
from drone_sim.autopilot.airframe import is_plane
from drone_sim.autopilot.readings.ranging import DOWN, orientation_of
from drone_sim.quantity import STANDARD_GRAVITY, frozen
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.constants import constants_of
from drone_sim.vehicle.geomagnetism import earth_field
from drone_sim.vehicle.pose import Pose

USUAL_HOME = (47.397742, 8.545594)  # in Zurich, as in PX4's own simulations
_FOR_NAVIGATION: dict[str, dict[str, dict[str, object]]] = {
    FLOW: {'optical_flow': {'rate': 50, 'noise': 0.02},
           'range_finder': {'rate': 50, 'max_range': 30, 'noise': 0.01}},
    MOTION_CAPTURE: {'motion_capture': {'rate': 100, 'noise': 0.001, 'orientation_noise': 0.002,
                                        'delay': 0.01}}}


def _typical(imu_rate: float, home: tuple[float, float]) -> dict[str, dict[str, object]]:
    """Like the parts of a hobby flight controller on soft mounts, after calibration."""
    return {
        'imu': {'rate': imu_rate, 'gyro_noise': 5e-5 * imu_rate**0.5,
                'accel_noise': 7e-4 * imu_rate**0.5, 'gyro_drift': 2e-4, 'accel_drift': 5e-3,
                'gyro_vibration': 0.003, 'accel_vibration': 0.2,
                'gyro_range': math.radians(2000), 'accel_range': 16 * STANDARD_GRAVITY},
        'gnss': {'rate': 10, 'home_latitude': home[0], 'home_longitude': home[1], 'noise': 0.03,
                 'drift': (0.25, 0.25, 0.4), 'velocity_noise': 0.05, 'delay': 0.1},
        'barometer': {'rate': 50, 'noise': 1.5},
        'magnetometer': {'rate': 50, 'noise': 3e-7, 'earth_field': earth_field(*home)}}


def described_home(vehicle: Vehicle) -> tuple[float, float]:
    """Latitude and longitude, of a vehicle that has a GNSS receiver."""
    constants = vehicle.constants
    return float(constants['gnss.home_latitude']), float(constants['gnss.home_longitude'])


def _has_single_beam(vehicle: Vehicle) -> bool:
    return any(optic.kind == 'lidar' and optic.rows * optic.columns == 1
               and orientation_of(optic.body_from_sensor) == DOWN for optic in vehicle.optics)


def equip(
    vehicle: Vehicle, imu_rate: float, home: tuple[float, float] = USUAL_HOME,
    navigation: str = GNSS,
) -> tuple[Vehicle, list[str]]:
    """Return the vehicle with what it lacked, and sentences that say what that was."""
    constants, sensors = dict(vehicle.constants), dict(vehicle.sensors)
    if 'gnss' in sensors:
        home = described_home(vehicle)
    typical, added, noisy = _typical(imu_rate, home), [], []
    if is_plane(vehicle):
        typical['airspeed'] = {'rate': 50, 'noise': 1.0}
    for kind, values in _FOR_NAVIGATION.get(navigation, {}).items():
        if kind not in sensors and not (kind == 'range_finder' and _has_single_beam(vehicle)):
            typical[kind] = values
    for kind, values in typical.items():
        sensors[kind] = vehicle.sensors_of(kind)
        if kind not in vehicle.sensors:
            added.append(kind)
        else:  # A firmware takes a reading that never changes for a broken sensor.
            values = {name: value for name, value in values.items() if kind != 'gnss'
                      and name.endswith('noise')
                      and not {f'{kind}.{name}', f'{kind}.{name}_density'} & constants.keys()}
            noisy += [f'{kind}.{name}' for name in values]
        for constant in constants_of(kind):
            if (name := constant.name.split('.')[1]) in values:
                value = np.broadcast_to(np.array(values[name]), constant.size).squeeze()
                constants |= {f'{prefix}.{name}': frozen(value)
                              for prefix in sensors[kind][0].prefixes}
    if 'airspeed' in added:
        nose = Pose(vehicle.wings.body_from_nose)
        sensors['airspeed'] = (replace(sensors['airspeed'][0], body_from_sensor=nose,
                                       is_link_frame=False),)
    top_rpm = 2 * float(vehicle.hover_rpm.max(initial=0))
    rotors = tuple(replace(rotor, max_rpm=top_rpm) if top_rpm and math.isinf(rotor.max_rpm)
                   else rotor for rotor in vehicle.rotors)
    notes = []
    if added:
        notes.append(f'The description has no {", ".join(added)}; typical ones are supplied.')
    if 'gnss' in added:
        notes.append(f'Home is at {home[0]:.6f}, {home[1]:.6f}.')
    if noisy:
        notes.append(f'A typical {", ".join(noisy)} is supplied, since none is stated.')
    if rotors != vehicle.rotors:
        notes.append(f'Full throttle is taken as {top_rpm:.0f} rpm, where no max_rpm is stated.')
    return replace(vehicle, constants=constants, sensors=sensors, rotors=rotors), notes
