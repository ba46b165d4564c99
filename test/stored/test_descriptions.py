"""Stored descriptions and fleets keep opening, with the values that they state."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation, load_vehicle
from drone_sim.ros.configuration.fleet_file import read_fleet
from support import ADDITIONS, STORED


def assert_has(part, **values):
    assert {name: getattr(part, name) for name in values} == pytest.approx(values)


@pytest.fixture(scope='module')
def vehicle():
    return load_vehicle(ADDITIONS / 'vehicle.urdf')


def test_a_quadrotor_as_urdf_and_as_xacro():
    plain, expanded = (load_vehicle(STORED / f'vehicle.urdf{end}') for end in ('', '.xacro'))
    assert (plain.mass, expanded.mass, len(plain.sensors)) == pytest.approx((1.1, 1.14, 5))


def test_formulas_wheels_and_the_earth():
    sim = Simulation(load_vehicle(ADDITIONS / 'rover.urdf'))
    sim.step(steps=1000)
    found = [sim[name][0] for name in ('formula.push', 'formula.impulse', 'formula.steps',
                                       'earth.round', 'atmosphere.elevation')]
    assert found == pytest.approx([3, 4, 1000, 1, 500])
    assert sim['velocity.x'][0] == pytest.approx(3 / 2 - 0.02 * 9.78, abs=0.02)


def test_propellers_motors_and_servos(vehicle):
    motor, table, reversible, fading, lower = vehicle.rotors
    assert not vehicle.warnings
    assert_has(motor, pitch=0.11, kv=900, resistance=0.1, idle_current=0.5, channel=4)
    assert_allclose(table.table, [[0, 1, 1], [0.3, 0.75, 0.9], [0.7, 0, 0.2]])
    assert table.kf_per_rpm2 == pytest.approx(0.12 * 1.225 * 0.25**4 / 3600, rel=1e-4)
    assert (reversible.reversible, fading.zero_thrust_airspeed, lower.coaxial_loss) == (1, 25, 0.2)
    flap, gimbal = vehicle.servos
    assert_has(flap, lower=-0.4, upper=0.5, time_constant=0.03, max_rate=6, integral_gain=2,
               channel=7)
    assert flap.pwm_table == ((1100, -0.4), (1900, 0.5))
    assert_has(gimbal, joint='gimbal_joint', upper=math.inf, max_rate=3)


def test_the_three_kinds_of_wing(vehicle):
    (wing,), (surface,) = vehicle.wings.panels, vehicle.wings.lift_drags
    assert_has(wing, area=0.1, chord=0.2, lift_slope=4.5, cl0=0.25, cd0=0.02, cm0=-0.05,
               stall_angle=0.25)
    assert_has(surface, area=0.1, a0=0.05, cla=4.7, cda=0.6, cma=-0.1, alpha_stall=0.3,
               cla_stall=-3.8, cda_stall=-0.9, control_joint_rad_to_cl=-1)
    assert [(part.control.servo, part.control.gearing) for part in (wing, surface)] == [
        (0, 1), (0, -1)]
    whole = vehicle.wings.whole
    assert_has(whole, area=0.05, span=0.3, chord=0.15, stall_angle=0.35, axes='stability')
    assert {name: [*filter(None, terms)] for name, terms in whole.derivatives.items()} == {
        'lift': [0.1, 3, 4, 1], 'drag': [0.04, 0.03], 'side': [-0.5], 'roll': [-0.1, -0.4, 0.2],
        'pitch': [-0.8, -12], 'yaw': [0.07, -0.1]}
    assert whole.surfaces[0][1].tolist() == [0.13, 0, 0, 0.2, 0, 0]
    table, = whole.tables
    assert (table.coefficient, table.against, table.times.servo, table.rows.tolist()) == (
        'drag', 'beta', 0, [[-1, 0.2], [0, 0], [1, 0.3]])


def test_the_load_the_esc_and_the_sensors(vehicle):
    for name, value in {
        'slung_load.mass': 0.2, 'slung_load.length': 0.8, 'slung_load.hook': (0, 0, -0.05),
        'slung_load.radius': 0.04, 'slung_load.drag': 0.003, 'esc.expo': 0.6, 'esc.pwm_min': 1100,
        'esc.pwm_max': 1900, 'esc.delay': 0.004, 'imu.rate': 250, 'imu.delay': 0.002,
        'imu.gyro_drift': 0.001, 'imu.gyro_vibration': 0.01, 'imu.gyro_range': 30,
        'imu.accel_drift': 0.02, 'imu.accel_vibration': 0.5, 'imu.accel_range': 150,
        'imu.drift_time': 100, 'imu.tail.rate': 100, 'imu.tail.gyro_noise': 0.003,
        'gnss.drift': 0.5, 'gnss.drift_time': 60, 'gnss.velocity_noise': 0.1, 'airspeed.rate': 20,
        'airspeed.noise': 2, 'airspeed.bias': 1,
        'drag.parasitic': 1.225 / 2 * 1.1 * 1.5 * np.array([0.02, 0.04, 0.08]),
    }.items():
        assert_allclose(vehicle.constants[name], value, rtol=1e-4, err_msg=name)
    assert_allclose(vehicle.constants['magnetometer.earth_field'], (1e-6, 2e-5, -4.5e-5),
                    atol=2e-6)
    camera, lidar = vehicle.optics
    assert (camera.prefix, camera.link, camera.columns, camera.rows, camera.horizontal,
            camera.images) == ('camera.front', 'gimbal', 8, 6, (0.6, -0.6), ('depth', 'label'))
    assert camera.constants == {
        'rate': 30, 'min_range': 0.1, 'max_range': 20, 'noise': 0.01, 'bias': 0, 'exposure': 1,
        'pixel_noise': 0, 'exposure_time': 0, 'readout_time': 0}
    assert (lidar.prefix, lidar.columns, lidar.rows, lidar.horizontal, lidar.vertical) == (
        'lidar.top', 12, 3, (-1.5, 1.5), (-0.2, 0.1))


def test_the_macros_of_wings_and_servos():
    vehicle = load_vehicle(ADDITIONS / 'vehicle.urdf.xacro')
    assert (vehicle.mass, vehicle.rotors[0].pitch) == pytest.approx((1.2, 0.15))
    assert_allclose([(wing.area, wing.cl0, wing.upward[1]) for wing in vehicle.wings.panels],
                    [(0.12, 0.25, -0.05), (0.12, 0.25, 0.05), (0.04, 0, 0)], atol=1e-4)
    assert [(servo.joint, servo.upper, servo.max_rate) for servo in vehicle.servos] == [
        ('wing_left_hinge_joint', 0.3, 8), ('wing_right_hinge_joint', 0.3, 8),
        ('tilt_joint', 1.5, 2)]


def test_a_fleet():
    entries = read_fleet(str(STORED / 'fleet.yaml'))
    assert [entry.vehicle.mass for entry in entries] == pytest.approx([1.1, 1.5])


def test_a_fleet_with_a_model_of_gazebos():
    native, imported = read_fleet(str(ADDITIONS / 'fleet.yaml'))
    assert (len(native.vehicle.rotors), native.initial) == (5, {'initial_position': [1, 0, 2]})
    model = imported.vehicle
    assert (imported.body_frame, model.mass) == ('imported/body', pytest.approx(1.02))
    assert_has(model.servos[0], joint='neck', lower=-1, upper=0.5, time_constant=0.1 / 2)
    assert {name: value.tolist() for name, value in model.constants.items()} == {
        'imu.rate': 200, 'imu.gyro_noise': [0.002, 0, 0], 'airspeed.rate': 20}
    lidar, camera = model.optics
    assert [(optic.prefix, optic.columns, optic.rows, optic.horizontal,
             optic.constants['max_range']) for optic in model.optics] == [
        ('lidar.ring', 90, 1, (-1, 1), 25), ('camera.eye', 16, 12, (0.7, -0.7), 12)]
    assert_allclose([lidar.body_from_sensor.apply(np.eye(3))[0], camera.body_from_sensor.position],
                    [(0, 1, 0.1), (0.2, 0, -0.05)], atol=1e-12)
