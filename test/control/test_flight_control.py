import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import InputError, Simulation, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import EQUIPPED, PRESETS, G, aloft, quad, quad_text, record, set_vector, vector

every_preset = pytest.mark.parametrize('name', PRESETS)
# The Crazyflies' motors are slow, so they have bounds of their own.
SLOW = ('crazyflie', 'crazyflie_plus')
with_quick_motors_too = pytest.mark.parametrize('name', [*PRESETS, *(
    pytest.param(load_vehicle(name, {'time_constant': 0}), id=f'quick {name}') for name in SLOW)])


def hovering(vehicle, controller='position', **options):
    vehicle = load_vehicle(vehicle) if not hasattr(vehicle, 'mass') else vehicle
    return aloft(vehicle, controller=controller,
                 **{'position': (0, 0, 20), 'rpm': vehicle.hover_rpm, **options})


def errors(sim, samples):
    """The distance of each vehicle from its setpoint, every 10 ms."""
    return record(sim, lambda: np.linalg.norm(
        sim.state.position - vector(sim, 'setpoint.position'), axis=1), samples, 10)


@pytest.mark.parametrize('name', [*PRESETS, EQUIPPED])
def test_a_step_of_a_metre_settles_within_three_seconds(name):
    sim = hovering(name, count=4)
    set_vector(sim, 'setpoint.position', ([1, 0, 0, 0], [0, 1, 0, 0], [20, 20, 21, 19]))
    assert errors(sim, 600)[299:].max() < 0.02


@with_quick_motors_too
def test_it_tracks_a_figure_of_eight_from_a_standstill(name):
    sim, rates, squares = hovering(name), 2 * np.pi / 8 * np.array([1, 2, 0]), []
    for _ in range(800):
        for order, part in enumerate(('position', 'velocity', 'acceleration')):
            wave = (1, 0.5, 0) * rates**order * np.sin(rates * sim.time + order * np.pi / 2)
            set_vector(sim, f'setpoint.{part}', wave + np.array([0, 0, 20 * (order == 0)]))
        squares.append(((sim.state.position - vector(sim, 'setpoint.position'))**2).sum())
        sim.step(steps=10)
    assert np.mean(squares)**0.5 < (0.11 if name in SLOW else 0.05)


@with_quick_motors_too
def test_it_holds_in_wind(name):
    sim = hovering(name)
    sim['wind.x'] = 4
    distances = errors(sim, 600)
    assert distances.max() < (0.12 if name in SLOW else 0.1) and distances[-100:].max() < 0.001


@every_preset
def test_it_recovers_from_upside_down(name):
    sim = hovering(name, count=3, orientation=[(1, 0, 0, 0), (0, 1, 0, 0), (0.6, 0.79, 0.1, 0.05)],
                   rpm=0)
    distances = errors(sim, 600)
    assert distances.max() < 4 and distances[-1].max() < 0.02


@pytest.mark.parametrize(('name', 'holds_yaw'), [('f450_hexa', False), ('f450_octo', True)])
def test_it_survives_any_failed_rotor_that_it_is_told_of(name, holds_yaw):
    count = len(load_vehicle(name).rotors)
    sim = hovering(name, count=count)
    sim.step(steps=500)
    for index, failed in enumerate(np.eye(count)):
        sim.update({f'rotor.{index}.efficiency': 1 - failed, f'rotor.{index}.known_loss': failed})
    sim['wind.y'] = 3
    rows = record(sim, lambda: (np.linalg.norm(sim.state.position - (0, 0, 20), axis=1),
                                abs(sim['attitude.yaw'])), 1000, 10)
    assert rows[:, 0].max() < 0.5
    assert not holds_yaw or rows[:, 1].max() < 0.02


def test_integral_action_cancels_what_it_is_not_told(f450):
    sim = hovering(f450)
    sim.update({'payload.mass': 0.25, 'payload.position.x': 0.05, 'rotor.2.efficiency': 0.9,
                'external.torque.z': 0.005, 'external.force.y': 1})
    assert errors(sim, 800)[-1] < 1e-3
    assert abs(sim['attitude.yaw'][0]) < 1e-3


@pytest.mark.parametrize('vehicle', [
    quad(mass=25, inertia=np.diag([2, 2, 3.5]), rotor='time_constant="0.1"'),
    quad(center=(0.04, -0.03, 0.02), rotor='rpy="0.1 0.2 0" min_rpm="1000"'),
    quad(rotor='spin_inertia="1e-4"'),
    quad('<rotor link="body" xyz="-0.3 0 0" rpy="0 1.5708 0" spin="cw" kf_per_rpm2="1e-7" '
         'km_per_rpm2="2e-9" max_rpm="8000"/>'),
    load_vehicle('f450', {'mass': 1.64}),
    vehicle_from_text(quad_text().replace('max_rpm="8000"', ''), 'unlimited'),
], ids=['heavy and slow', 'lopsided and tilted', 'no lag', 'a pusher', 'barely lifts', 'no limit'])
def test_it_needs_no_tuning_for_a_new_vehicle(vehicle):
    sim = Simulation(vehicle, controller='position')
    sim.update({'setpoint.position.x': 3, 'setpoint.position.z': 2, 'setpoint.yaw': -2})
    assert errors(sim, 1500)[-100:].max() < 0.02
    assert sim['attitude.yaw'][0] == pytest.approx(-2, abs=0.02)


def test_the_setpoint_starts_at_the_pose(f450):
    sim = hovering(f450, position=(3, -2, 5), orientation=Rotation.from_euler('z', 2).as_quat())
    sim.step(steps=2000)
    assert_allclose([*sim.state.position[0], sim['attitude.yaw'][0]], (3, -2, 5, 2), atol=1e-6)


def test_the_velocity_mode(f450):
    sim = hovering(f450, 'velocity')
    sim.update({'setpoint.velocity.x': 3, 'setpoint.velocity.z': -1, 'setpoint.yaw_rate': 0.5})
    sim.step(steps=4000)
    assert_allclose(sim.state.velocity[0], (3, 0, -1), atol=0.01)
    assert sim['attitude.yaw'][0] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize('roll', [0.3, 2, -3])
def test_the_attitude_mode(roll):
    sim = hovering(quad(), 'attitude', position=(0, 0, 1000))
    wanted = {'roll': roll, 'pitch': -0.4, 'yaw': 2.5}
    sim.update({'setpoint.thrust': 12, **{f'setpoint.{name}': wanted[name] for name in wanted}})
    sim.step(steps=4000)
    assert {name: sim[f'attitude.{name}'][0] for name in wanted} == pytest.approx(wanted, abs=1e-4)
    assert_allclose(sim.state.specific_force[0], (0, 0, 12), atol=1e-6)


def test_the_attitude_mode_keeps_its_tilt_while_it_turns():
    sim = hovering(quad(rotor='time_constant="0.07"'), 'attitude')
    sim.update({'setpoint.thrust': 11, 'setpoint.pitch': 0.3, 'setpoint.yaw_rate': 2})
    sim.step(steps=8000)
    assert_allclose([sim['attitude.roll'][0], sim['attitude.pitch'][0]], (0, 0.3), atol=2e-3)


@every_preset
def test_on_the_ground_it_stays_level_until_asked_to_climb(name):
    sim = Simulation(load_vehicle(name), 2, controller='position')
    sim.reset(position=[(0, 0, 0), (0, 0, 1)])
    sim.update({'setpoint.position.x': [0.01, 1], 'setpoint.position.z': 0, 'wind.y': 4})
    sim.step(steps=6000)
    assert sim['on_ground'].all() and abs(sim.state.velocity).max() < 1e-4
    assert abs(sim.state.orientation[:, :2]).max() < 1e-3
    sim['setpoint.position.z'] = 0.5
    assert errors(sim, 400)[-1].max() < 0.02


def test_spare_rotors_make_up_for_those_at_their_limit():
    sim = hovering(load_vehicle('f450_octo', {'mass': 2.35}))
    sim.update({'rotor.0.efficiency': 0, 'rotor.0.known_loss': 1})
    assert errors(sim, 1000).max() < 0.1


def test_the_rates_mode():
    sim = hovering(quad(), 'rates')
    sim['setpoint.thrust'] = G
    set_vector(sim, 'setpoint.angular_velocity', (2, -1, 0.5))
    sim.step(steps=1000)
    assert_allclose(sim.state.angular_velocity[0], (2, -1, 0.5), atol=1e-3)


def test_commands_beside_a_controller_are_refused(f450):
    sim = hovering(f450)
    with pytest.raises(InputError, match=r'control\.mode'):
        sim.step(f450.hover_rpm)
    sim['control.mode'] = 0
    sim.step(0, 100)
    assert sim.state.velocity[0, 2] < -0.9


def test_a_vehicle_that_cannot_lift_is_refused():
    with pytest.raises(InputError, match='push upward'):
        Simulation(quad(rotor='rpy="3.14 0 0"'), controller='position')
