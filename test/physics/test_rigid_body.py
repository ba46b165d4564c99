import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from drone_sim import Simulation, load_vehicle
from support import (
    ARM,
    CORNERS,
    HOVER,
    INERTIA,
    KF,
    KM,
    PRESETS,
    G,
    aloft,
    quad,
    record,
    set_vector,
    whole_state,
    wrench,
)

LOPSIDED = np.array([[0.01, 0.002, -0.001], [0.002, 0.02, 0.003], [-0.001, 0.003, 0.025]])


def test_free_fall():
    sim = aloft(quad(), velocity=(1, 2, 3))
    sim.step(steps=2000)
    assert sim.time == 2
    assert_allclose(sim.state.position[0], (2, 4, 106 - 2 * G), atol=1e-10)
    assert_allclose(sim.state.specific_force, 0, atol=1e-12)


@pytest.mark.parametrize('name', PRESETS)
def test_hover_rpm_holds_the_height(name):
    vehicle = load_vehicle(name)
    sim = aloft(vehicle, rpm=vehicle.hover_rpm)
    sim.step(steps=5000)
    assert_allclose(sim.state.position[0], (0, 0, 100), atol=1e-4)
    assert_allclose(sim.state.specific_force[0], (0, 0, G), atol=1e-6)


def test_f450_falls_flat_at_its_terminal_speed(f450):
    sim = aloft(f450, position=(0, 0, 1000))
    sim.step(steps=10_000)
    assert sim.state.velocity[0, 2] == pytest.approx(-8.534, abs=5e-4)


@pytest.mark.parametrize('index', range(4))
def test_one_rotor_gives_its_torque_over_the_inertia(index):
    x, y, spin = CORNERS[index]
    sim = aloft(quad(), dt=1e-6, rpm=np.eye(4)[index] * 3000)
    sim.step()
    # A rotor on the left rolls to the right, one in front pitches up, and ccw twists about -z.
    torque = 3000**2 * np.array([y * ARM * KF, -x * ARM * KF, KM if spin == 'cw' else -KM])
    assert_allclose(sim.state.angular_velocity[0] / 1e-6, torque / INERTIA.diagonal(), rtol=1e-6)


@pytest.mark.parametrize('name', PRESETS)
def test_every_presets_rotors_turn_it_the_right_way(name):
    vehicle = load_vehicle(name)
    count = len(vehicle.rotors)
    sim = aloft(vehicle, count=count, rpm=vehicle.hover_rpm * (1 + 0.05 * np.eye(count)))
    sim.step(steps=2)
    for rate, rotor in zip(sim.state.angular_velocity, vehicle.rotors, strict=True):
        x, y, _ = rotor.position.round(9)
        assert list(np.sign(rate.round(6))) == [np.sign(y), -np.sign(x),
                                                1 if rotor.spin == 'cw' else -1]


def test_a_tumble_conserves_momentum_and_energy():
    center = np.array([0.03, -0.02, 0.05])
    sim = aloft(quad(inertia=LOPSIDED, center=center), {'gravity': 0}, angular_velocity=(1, 9, 2))

    def conserved():
        turn, rate = Rotation.from_quat(sim.state.orientation[0]), sim.state.angular_velocity[0]
        return [*(sim.state.velocity[0] + turn.apply(np.cross(rate, center))),
                *turn.apply(LOPSIDED @ rate), rate @ LOPSIDED @ rate]

    first = conserved()
    assert_allclose(record(sim, conserved, 20, 500), [first] * 20, atol=2e-8)


def manoeuvre(dt):
    vehicle = quad('<drag linear="0.1 0.2 0.3"/>', 'time_constant="0.1"', inertia=LOPSIDED)
    sim = aloft(vehicle, dt=dt, rpm=HOVER, angular_velocity=(2, -1, 3))
    sim.step([5500, 4700, 5100, 4400], round(0.8 / dt))
    return whole_state(sim)[0, :13]


def test_the_error_is_of_fourth_order():
    errors = np.array([np.linalg.norm(manoeuvre(dt) - manoeuvre(1e-4))
                       for dt in (0.008, 0.004, 0.002)])
    assert_allclose(np.log2(errors[:-1] / errors[1:]), 4, atol=0.15)


def test_a_manoeuvre_agrees_with_scipy_on_rotation_matrices():
    def slope(time, values):
        velocity, turn, rate = values[3:6], values[6:15].reshape(3, 3), values[15:]
        command = np.array([5500, 4700, 5100, 4400])
        rpm2 = (command + (HOVER - command) * np.exp(-time / 0.1))**2
        force = np.array([0, 0, KF * rpm2.sum()]) - (0.1, 0.2, 0.3) * (turn.T @ velocity)
        torque = rpm2 @ [(y * ARM * KF, -x * ARM * KF, KM if spin == 'cw' else -KM)
                         for x, y, spin in CORNERS]
        return [*velocity, *(turn @ force - (0, 0, G)), *np.cross(turn, rate).ravel(),
                *np.linalg.solve(LOPSIDED, torque - np.cross(rate, LOPSIDED @ rate))]

    end = solve_ivp(slope, (0, 0.8), [0, 0, 100, 0, 0, 0, *np.eye(3).ravel(), 2, -1, 3],
                    rtol=1e-12, atol=1e-12).y[:, -1]
    ours = manoeuvre(0.001)
    assert_allclose([*ours[:6], *Rotation.from_quat(ours[6:10]).as_matrix().ravel(), *ours[10:]],
                    end, atol=1e-7)


def test_a_tilted_rotor_pushes_along_its_own_axis():
    vehicle = quad('<rotor link="body" xyz="0 0 0.1" rpy="0 0.5 0" spin="ccw" kf_per_rpm2="1e-7" '
                   'km_per_rpm2="1e-9"/>')
    force, torque = wrench(aloft(vehicle, dt=1e-6, rpm=[0, 0, 0, 0, 1000]))
    axis = np.array([np.sin(0.5), 0, np.cos(0.5)])
    assert_allclose(force, 0.1 * axis, atol=1e-12)
    assert_allclose(torque, np.cross((0, 0, 0.1), force) - 1e-3 * axis, atol=1e-8)


@pytest.mark.parametrize('dt', [0.001, 0.01, 0.1])
def test_motor_lag_is_exact_at_any_step(dt):
    sim = aloft(quad(rotor='time_constant_up="0.005" time_constant_down="0.08"'), dt=dt, rpm=4000)
    sim.step([6000, 6000, 1000, 1000], round(0.1 / dt))
    assert_allclose(sim.state.rpm[0, ::2],
                    (6000 - 2000 * np.exp(-20), 1000 + 3000 * np.exp(-1.25)))


def test_speeds_are_clamped_and_zero_stops():
    sim = aloft(quad(rotor='min_rpm="1000"'))
    sim.step([9000, -50, 0, 10])
    assert sim.state.rpm.tolist() == [[8000, 0, 0, 1000]]


def test_body_drag_acts_along_the_body_axes():
    turn = Rotation.from_euler('xyz', (0.3, -0.4, 1.0))
    sim = aloft(quad('<drag linear="0.1 0.2 0.3" quadratic="0.01 0.02 0.03"/>'), {'wind.y': 2},
                orientation=turn.as_quat(), velocity=(3, -4, 5))
    air = turn.inv().apply((3, -6, 5))
    assert_allclose(sim.state.specific_force[0],
                    -np.array([1, 2, 3]) * (0.1 + 0.01 * abs(air)) * air)


def test_angular_damping_decays_exponentially():
    sim = aloft(quad('<drag angular="0.01 0.01 0.05"/>'), angular_velocity=(0, 0, 4))
    sim.step(steps=1000)
    assert sim.state.angular_velocity[0, 2] == pytest.approx(4 * np.exp(-2))


def test_external_force_is_in_the_world_and_torque_in_the_body():
    sim = aloft(quad(), orientation=Rotation.from_euler('z', 90, degrees=True).as_quat())
    set_vector(sim, 'external.force', (2, 0, G))
    sim['external.torque.x'] = 0.01
    sim.step(steps=1000)
    assert_allclose(sim.state.position[0], (1, 0, 100), atol=1e-9)
    assert_allclose(sim.state.angular_velocity[0], (1, 0, 0), atol=1e-9)


def test_buoyancy_lifts_at_the_centre_of_the_volume():
    force, torque = wrench(aloft(quad('<buoyancy volume="0.5" center="0.1 0 0"/>'), dt=1e-6))
    assert_allclose(force, (0, 0, 1.225 * 0.5 * G))
    assert_allclose(torque, (0, -0.1 * force[2], 0), atol=1e-9)


def test_efficiency_scales_thrust_and_torque():
    whole, weak = (np.hstack(wrench(aloft(quad(), {'rotor.1.efficiency': efficiency}, dt=1e-6,
                                          rpm=[0, 4000, 0, 0]))) for efficiency in (1, 0.3))
    assert_allclose(weak, 0.3 * whole, rtol=1e-6)


def test_the_attitude_properties_are_roll_pitch_and_yaw():
    sim = Simulation(quad())
    sim.reset((0, 0, 1), Rotation.from_euler('xyz', (2.5, -1.2, -3)).as_quat())
    assert_allclose([sim[f'attitude.{name}'][0] for name in ('roll', 'pitch', 'yaw')],
                    (2.5, -1.2, -3))
