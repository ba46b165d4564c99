"""The controller where the vehicle can't do what is asked, or spins."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from drone_sim import load_vehicle
from support import PRESETS, aloft, racer, record

START = (0, 0, 1000)


def track(sim, seconds):
    return record(sim, lambda: sim.state.position - START, 20 * seconds, 50)


@pytest.mark.parametrize('name', PRESETS)
def test_it_recovers_from_any_tumble(name):
    rates = np.random.default_rng(0).normal(size=(256, 3))
    sim = aloft(load_vehicle(name), count=256, controller='position', position=START,
                orientation=Rotation.random(256, 1).as_quat(),
                angular_velocity=20 * rates / np.linalg.norm(rates, axis=1, keepdims=True))
    distances = np.linalg.norm(track(sim, 15), axis=2)
    assert distances.max() < 15 and distances[-1].max() < 0.02


@pytest.mark.parametrize('name', PRESETS)
def test_it_keeps_its_height_and_its_course_at_any_yaw_rate(name):
    vehicle = load_vehicle(name)
    sim = aloft(vehicle, count=4, controller='velocity', position=START, rpm=vehicle.hover_rpm)
    sim.update({'setpoint.yaw_rate': [6, -20, 45, 1000], 'setpoint.velocity.x': 1})
    way = track(sim, 20)
    assert abs(way[..., 2]).max() < 0.05
    assert (way[-1] - way[-41])[:, 0] / 2 == pytest.approx(1, abs=0.05)
    assert sim['angular_velocity.z'][0] == pytest.approx(6, abs=0.05)


@pytest.mark.parametrize(('vehicle', 'bound'), [
    (load_vehicle('f450'), 0.5), (racer('<drag quadratic="0.01 0.01 0.03"/>'), 0.2),
    (racer('<drag quadratic="0.005 0.005 0.2"/>'), 1.5)], ids=['f450', 'racer', 'flat racer'])
def test_it_keeps_its_height_at_a_speed_that_it_cannot_reach(vehicle, bound):
    sim = aloft(vehicle, count=2, controller='velocity', position=START, rpm=vehicle.hover_rpm)
    sim['setpoint.velocity.x'] = [50, 500]
    assert abs(track(sim, 20)[..., 2]).max() < bound
    assert (sim['velocity.x'] > 15).all() and (sim['velocity.x'] < 40).all()


@pytest.mark.parametrize(('vehicle', 'sideways', 'sinks'), [
    *((load_vehicle(name, {'time_constant': 0}), 0.1, 0.05)
      for name in ('crazyflie', 'crazyflie_plus')),
    (racer(''), 1, 0.1), (load_vehicle('f450'), 0.3, 4)], ids=['x', 'plus', 'racer', 'f450'])
def test_told_of_any_lost_rotor_a_quadrotor_spins_and_holds_its_position(vehicle, sideways, sinks):
    sim = aloft(vehicle, count=4, controller='position', position=START, rpm=vehicle.hover_rpm)
    sim.step(steps=100)
    for index, failed in enumerate(np.eye(4)):
        sim.update({f'rotor.{index}.efficiency': 1 - failed, f'rotor.{index}.known_loss': failed})
    way = track(sim, 12)
    assert np.hypot(way[..., 0], way[..., 1]).max() < sideways and -way[..., 2].min() < sinks
    assert abs(way[-20:]).max() < 0.05 and abs(sim['angular_velocity.z']).min() > 20

    sim.update({'setpoint.position.x': 2, 'wind.y': 2})
    assert abs(track(sim, 15)[-20:] - (2, 0, 0)).max() < 0.1


def test_a_crazyflie_with_its_slow_motors_strays_on_three_and_comes_back():
    vehicle = load_vehicle('crazyflie')
    sim = aloft(vehicle, controller='position', position=START, rpm=vehicle.hover_rpm)
    sim.step(steps=100)
    sim.update({'rotor.0.efficiency': 0, 'rotor.0.known_loss': 1})
    way = track(sim, 18)
    assert np.linalg.norm(way, axis=-1).max() < 3.2 and abs(way[-20:]).max() < 0.05
