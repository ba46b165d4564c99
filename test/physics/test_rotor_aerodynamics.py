import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import Simulation
from drone_sim.vehicle.loader import vehicle_from_text
from support import (
    HOVER,
    INERTIA,
    KF,
    RADPS,
    G,
    aloft,
    gym_crazyflie,
    need,
    quad,
    record,
    words,
    wrench,
)

SPEED = HOVER * RADPS


@pytest.mark.parametrize(('constant', 'force', 'torque'), [
    ('drag_in_plane="1e-4"', (-4e-4 * SPEED * 3, 0, 0), (0, 0, 0)),
    ('drag_axial="1e-4"', (0, 0, -4e-4 * SPEED * 2), (0, 0, 0)),
    ('translational_lift="0.01"', (0, 0, 0.04 * 9), (0, 0, 0)),
    ('flapping="1e-6"', (0, 0, 0), (0, 4e-6 * SPEED * 3, 0)),
])
def test_each_effect_follows_its_formula(constant, force, torque):
    got = wrench(aloft(quad(rotor=constant), dt=1e-7, velocity=(3, 0, 2), rpm=HOVER))
    assert_allclose(np.hstack(got), [*np.add(force, (0, 0, G)), *torque], atol=1e-7)


def test_the_rolling_moment_lifts_the_advancing_side():
    plain, rolling = (wrench(aloft(quad(rotor=constant), dt=1e-7, velocity=(3, 0, 0),
                                   rpm=[HOVER, HOVER, 0, 0]))[1]
                      for constant in ('', 'rolling_moment="1e-6"'))
    # A ccw blade advances on the right, and lifting the right is a turn about -x.
    assert_allclose(rolling - plain, (-2e-6 * SPEED * 3, 0, 0), atol=1e-8)


def test_stopped_rotors_give_no_lift():
    sim = aloft(quad(rotor='translational_lift="0.01"'), velocity=(10, 0, 0))
    assert not sim.state.specific_force.any()


@pytest.mark.parametrize('lag', ['', 'time_constant="0.0002"', 'time_constant="0.05"'])
def test_body_and_rotors_keep_their_angular_momentum(lag):
    sim = aloft(quad(rotor=f'spin_inertia="5e-5" {lag}'), angular_velocity=(2, -1, 0.5))
    sim.update({f'rotor.{n}.efficiency': 0 for n in range(4)})

    def momentum():
        spin = 5e-5 * RADPS * sim.state.rpm[0] @ (1, 1, -1, -1)
        return Rotation.from_quat(sim.state.orientation[0]).apply(
            INERTIA @ sim.state.angular_velocity[0] + (0, 0, spin))

    first = momentum()
    sim.step([6000, 5000, 1000, 0], 0)
    assert_allclose(record(sim, momentum, 10, 100), [first] * 10, atol=2e-5)
    assert sim.state.angular_velocity[0, 2] < -1


@pytest.mark.parametrize('name', ['hummingbird', 'crazyflie'])
def test_a_flight_agrees_with_rotorpy(name):
    figures = {**need(f'rotorpy.vehicles.{name}_params').quad_params, 'motor_noise_std': 0}
    figures |= {'k_flap': 0.02 * figures['k_d'], 'c_Dx': 0.01 * figures['mass']}
    rotors = ''.join(
        f'<rotor link="a" xyz="{words(position)}" spin="{"cw" if sign > 0 else "ccw"}" '
        'kf_per_radps2="{k_eta}" km_per_radps2="{k_m}" time_constant="{tau_m}" drag_axial="{k_z}" '
        'drag_in_plane="{k_d}" translational_lift="{k_h}" flapping="{k_flap}"/>'
        for position, sign in zip(figures['rotor_pos'].values(), figures['rotor_directions'],
                                  strict=True))
    vehicle = vehicle_from_text((
        '<robot><link name="a"><inertial><mass value="{mass}"/><inertia ixx="{Ixx}" iyy="{Iyy}" '
        'izz="{Izz}"/></inertial></link><drone_sim><drag parasitic="{c_Dx} {c_Dy} {c_Dz}"/>'
        + rotors + '</drone_sim></robot>').format(**figures), name)
    sim = aloft(vehicle, {'gravity': 9.81, 'wind.x': 2}, velocity=(1, -2, 0),
                rpm=vehicle.hover_rpm)
    state = {'x': np.array([0, 0, 100.0]), 'v': np.array([1.0, -2, 0]), 'w': np.zeros(3),
             'q': np.array([0, 0, 0, 1.0]), 'wind': np.array([2.0, 0, 0]),
             'rotor_speeds': vehicle.hover_rpm * RADPS}
    peer = need('rotorpy.vehicles.multirotor').Multirotor(
        figures, state, integrator_kwargs={'method': 'RK45', 'rtol': 1e-9, 'atol': 1e-9})

    for tick in range(200):
        rpm = vehicle.hover_rpm * (1.03 + 0.004 * np.cos(tick / 100 * np.array([5, 7, 9, 11])))
        state = peer.step(state, {'cmd_motor_speeds': rpm * RADPS}, 0.01)
        sim.step(rpm, 10)
        assert np.linalg.norm(sim.state.position[0] - state['x']) < 1e-5
    assert np.linalg.norm(state['x'] - (0, 0, 100)) > 1
    assert_allclose(sim.state.angular_velocity[0], state['w'], atol=1e-5)


@pytest.mark.parametrize('name', ['crazyflie', 'crazyflie_plus'])
def test_crazyflie_drag_and_ground_effect_are_gym_pybullet_drones(name):
    vehicle, rpm = gym_crazyflie(name), 14_000
    thrust, heights = 4 * 3.16e-10 * rpm**2, np.array([0.02, 0.04, 0.1, 0.5])
    sim = aloft(vehicle, count=4, position=np.outer(heights, (0, 0, 1)), rpm=rpm)
    gain = 11.36859 * (0.0231348 / (4 * np.maximum(heights, 0.037764)))**2
    assert_allclose(0.027 * sim.state.specific_force[:, 2], thrust * (1 + gain), rtol=1e-5)

    sim = aloft(vehicle, position=(0, 0, 1e4), velocity=(1, 2, 3), rpm=rpm)
    drag = -np.array([9.1785e-7, 9.1785e-7, 10.311e-7]) * 4 * rpm * RADPS * (1, 2, 3)
    assert_allclose(0.027 * sim.state.specific_force[0] - (0, 0, thrust), drag, rtol=1e-6)


def test_ground_effect_ends_upside_down():
    sim = Simulation(quad(rotor='diameter="0.3" ground_effect="5"'))
    sim.reset((0, 0, 0.1), (1, 0, 0, 0), rpm=1000)
    assert sim.state.specific_force[0, 2] == pytest.approx(4 * KF * 1e6)
