"""Servos, and what they carry. The poses are checked against MuJoCo's own kinematics."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from drone_sim import DescriptionError, Simulation, load_vehicle
from drone_sim.analysis.linear_model import linearize
from support import (
    HOVER,
    INERTIA,
    KF,
    KM,
    G,
    aloft,
    need,
    quad,
    record,
    vector,
    whole_state,
    words,
)
from support.parts import joint, rotor


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_it_follows_with_its_lag_its_top_rate_and_its_limits(engine):
    if engine == 'pybullet':
        need('pybullet')
    sim = Simulation(quad('<servo joint="a" time_constant="0.1"/><servo joint="b"/>'
                          '<servo joint="c"/>', rest=joint('a') + joint(
        'b', limit='lower="-2" upper="1" velocity="3"') + joint('c')), engine=engine)
    sim.update({'servo.0.command': 0.5, 'servo.1.command': -9, 'servo.2.command': 9})
    sim.step(steps=200)
    assert [sim[f'servo.{n}.angle'][0] for n in range(3)] == pytest.approx(
        [0.5 * (1 - np.exp(-2)), -0.6, 1])
    assert sim['servo.1.rate'] == pytest.approx(-3)
    sim.step(steps=600)
    assert (sim['servo.1.angle'], sim['servo.1.rate']) == (-2, 0)
    sim.reset()
    assert sim['servo.0.angle'] == sim['servo.0.command'] == 0


def test_an_integral_gain_makes_it_overshoot_as_a_pi_controller_does():
    sim = aloft(quad('<servo joint="a" time_constant="0.5" integral_gain="0.5"/>',
                     rest=joint('a')))
    sim['servo.0.command'] = 0.1
    # Both poles are at -1/s.
    time = np.arange(1, 5)
    assert_allclose(record(sim, lambda: sim['servo.0.angle'][0], 4, 1000),
                    0.1 * (1 + (time - 1) * np.exp(-time)), rtol=1e-3)


@given(st.integers(0, 2**32 - 1))
def test_rotors_and_sensors_on_a_chain_are_where_mujoco_puts_them(seed):
    mujoco, random = need('mujoco'), np.random.default_rng(seed)
    places, axes, turns = random.uniform(-1, 1, (3, 4, 3))
    mimic = '<mimic joint="j0" multiplier="-0.5" offset="0.2"/>'
    chain = ''.join(joint(f'j{n}', f'j{n - 1}' if n else 'body', words(0.1 * places[n]),
                          words(axes[n]), words(turns[n]), mimic * (n == 2)) for n in range(4))
    vehicle = quad(''.join(f'<servo joint="j{n}"/>' for n in (3, 0, 1)) + rotor('j3', '0.1 0 0')
                   + '<magnetometer link="j3" rate="1000" earth_field="1e-5 2e-5 -3e-5"/>',
                   rest=chain)
    angles = random.uniform(-1, 1, 3)
    sim = aloft(vehicle, {'gravity': 0})
    sim.update({f'servo.{n}.command': angle for n, angle in enumerate(angles)})
    sim.step()
    field = vector(sim, 'magnetometer.field')[0]
    sim.reset((0, 0, 100), rpm=[0, 0, 0, 0, 5000])
    sim.update({f'servo.{n}.angle': angle for n, angle in enumerate(angles)})

    model = mujoco.MjModel.from_xml_string(
        '<mujoco><compiler angle="radian" eulerseq="XYZ"/><worldbody>' + ''.join(
            f'<body pos="{words(0.1 * places[n])}" euler="{words(turns[n])}"><geom size="1"/>'
            f'<joint axis="{words(axes[n])}"/>' for n in range(4)) + '<site pos="0.1 0 0"/>'
        + 4 * '</body>' + '</worldbody></mujoco>')
    data = mujoco.MjData(model)
    data.qpos = angles[1], angles[2], 0.2 - 0.5 * angles[1], angles[0]
    mujoco.mj_kinematics(model, data)
    turn = data.site_xmat[0].reshape(3, 3)
    force = KF * 5000**2 * turn[:, 2]
    assert_allclose(sim.state.specific_force[0], force, atol=1e-12)
    assert_allclose(INERTIA @ sim.batch.tiles.read('angular_acceleration_body')[0],
                    np.cross(data.site_xpos[0], force) - KM / KF * force, atol=1e-12)
    assert_allclose(field, turn.T @ (1e-5, 2e-5, -3e-5), atol=1e-17)


def test_a_gimbals_camera_and_gyro_turn_with_it():
    sim = aloft(quad('<servo joint="a" max_rate="2"/><imu link="a" rate="100"/><camera link="a" '
                     'rate="10" width="1" height="1" horizontal_fov="0.1" max_range="99"/>',
                     rest=joint('a')), position=(0, 0, 10), rpm=HOVER)
    sim['servo.0.command'] = 1
    sim.step(steps=300)
    assert_allclose(vector(sim, 'imu.angular_velocity'), [(0, 2, 0)], atol=1e-9)
    assert sim.image()[0, 0, 0] == pytest.approx(10 / np.sin(0.6), rel=1e-5)
    sim.step(steps=300)
    assert_allclose(vector(sim, 'imu.specific_force'), [(-G * np.sin(1), 0, G * np.cos(1))],
                    atol=1e-9)


def test_tilting_a_spinning_rotor_turns_the_body_so_that_their_momentum_is_kept():
    sim = aloft(quad('<servo joint="a" time_constant="0.01"/>' + rotor(
        'a', more='spin_inertia="1e-6"'), rest=joint('a')), {'rotor.4.efficiency': 0},
        rpm=[0, 0, 0, 0, 6000])
    sim['servo.0.command'] = 1
    sim.step(steps=150)
    spin = 1e-6 * 6000 * np.pi / 30
    in_body = INERTIA @ sim.state.angular_velocity[0] + spin * np.array([np.sin(1), 0, np.cos(1)])
    assert_allclose(Rotation.from_quat(sim.state.orientation[0]).apply(in_body), (0, 0, spin),
                    atol=1e-5 * spin)


def test_a_tricopter_recovers_steers_by_its_tail_and_is_the_same_in_a_batch():
    vehicle = load_vehicle('tricopter')

    def fly(yaws):
        sim = aloft(vehicle, count=len(yaws), controller='position', orientation=(0.9, 0, 0, 0.4))
        sim['setpoint.yaw'] = yaws
        sim.step(steps=6000)
        return sim

    sim = fly([-2, 0, 1])
    assert sim['attitude.yaw'] == pytest.approx([-2, 0, 1], abs=1e-3)
    assert sim.state.position == pytest.approx(np.tile((0, 0, 100), (3, 1)), abs=5e-3)
    # The front rotors' torques cancel, and the tail's thrust has to balance its own.
    tail = vehicle.rotors[2]
    assert abs(np.tan(sim['servo.0.angle'])) == pytest.approx(
        tail.km_per_rpm2 / tail.kf_per_rpm2 / 0.28, rel=0.01)
    assert linearize(vehicle).servo_angles == pytest.approx(sim['servo.0.angle'][0], rel=1e-3)
    assert_array_equal(whole_state(fly([1]))[0], whole_state(sim)[2])
    sim['control.mode'] = 0
    assert abs(record(sim, lambda: sim['servo.0.angle'], 2, 300)[-1]).max() < 1e-6


def test_much_moving_mass_gets_a_warning():
    def warnings(mass):
        return ' '.join(quad('<servo joint="a"/>', rest=joint('a', link=(
            f'<inertial><origin xyz="0.1 0 0"/><mass value="{mass}"/></inertial>'))).warnings)

    assert warnings(0.01) == '' and 'shift the centre of mass by 28 mm' in warnings(0.2)


@pytest.mark.parametrize(('settings', 'rest', 'said'), [
    ('<servo joint="b"/>', joint('a'), 'servo 0: the vehicle has no joint "b"'),
    ('<servo joint="a"/>', joint('a', kind='fixed'), 'servo 0: .* is fixed; make it revolute'),
    ('<servo joint="a"/>', joint('a', limit=''), 'has no range'),
    ('<servo joint="a"/>', joint('a', axis='0 0 0'), 'axis of zero'),
    (2 * '<servo joint="a"/>', joint('a'), 'servo 1: .* has a servo already'),
    ('<servo joint="a" rate="1"/>', joint('a'), 'unknown attribute "rate"'),
    ('<servo joint="b"/>', joint('a') + joint('b', more='<mimic joint="a"/>'), 'on that one'),
    ('<servo joint="a"/>' + rotor('a'), joint('a', axis='0 0 1', kind='continuous'), "a rotor's")],
    ids=lambda value: value[:30])
def test_a_servo_that_cannot_work_is_refused(settings, rest, said):
    with pytest.raises(DescriptionError, match=said):
        quad(settings, rest=rest)


def test_a_reset_forgets_where_a_spinning_rotor_had_been_tilted():
    sim, flights = Simulation(load_vehicle('tricopter')), []
    sim['rotor.2.spin_inertia'] = 1e-4
    for _ in range(2):
        sim.reset((0, 0, 10), rpm=sim.vehicle.hover_rpm)
        sim['servo.0.command'] = 0.5
        sim.step(steps=100)
        flights.append(whole_state(sim).tolist())
    assert flights[0] == flights[1]
