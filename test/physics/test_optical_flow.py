import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from drone_sim import InputError, Simulation
from support import quad
from support.parts import joint
from support.worlds import BOX, among

LEVEL, STILL = (0, 0, 0, 1), (0, 0, 0)
PERIOD = 20  # steps


def vehicle(attributes=''):
    return quad(f'<optical_flow link="body" rate="50" {attributes}/>', link=BOX)


def coast(sim, position=(0, 0, 2), orientation=LEVEL, velocity=STILL, rate=STILL):
    sim['gravity'] = 0
    sim.reset(position, orientation, velocity, rate)
    return sim


def coasting(attributes='', count=1, **start):
    return coast(Simulation(vehicle(attributes), count), **start)


def flow(sim):
    return np.stack([sim[f'optical_flow.flow.{axis}'] for axis in 'xy'], axis=-1)


def gyro(sim):
    return np.stack([sim[f'optical_flow.angular_velocity.{axis}'] for axis in 'xyz'], axis=-1)


def next_flow(sim):
    sim.step(steps=PERIOD)
    return flow(sim)


def test_flying_forward_and_left_gives_the_speed_over_the_height():
    sim = coasting(velocity=(3, 1, 0))
    assert_allclose(flow(sim), [(0.5, -1.5)])
    assert_allclose(next_flow(sim), [(0.5, -1.5)])


@pytest.mark.parametrize('rate', [(1.5, 0, 0), (0, -2, 0), (0, 0, 3)])
def test_a_pure_rotation_gives_a_flow_equal_to_the_rate(rate):
    sim = coasting(rate=rate)
    assert_allclose(next_flow(sim), [rate[:2]], atol=1e-9)
    assert_allclose(gyro(sim), [rate], atol=1e-9)


def test_a_lever_arm_turns_yaw_into_flow():
    assert_allclose(next_flow(coasting('xyz="0.3 0 -0.5"', rate=(0, 0, 2))),
                    [(2 * 0.3 / 1.5, 0)], atol=1e-6)


def test_a_sample_is_the_mean_since_the_last_one():
    sim = coasting(velocity=(1, 0, 0))
    sim.step(steps=15)
    sim['external.force.x'] = 100 * sim['mass']
    sim.step(steps=5)
    assert_allclose(flow(sim), [(0, -(1 + 0.5 * 100 * 0.005**2 / 0.02) / 2)], atol=1e-9)


def test_in_a_climb_it_is_the_mean_over_the_heights():
    sim = coasting(velocity=(2, 0, 3))
    assert next_flow(sim)[0, 1] == pytest.approx(-2 * math.log(2.06 / 2) / 0.06, rel=3e-4)


_THREE = st.tuples(*[st.floats(-1, 1)] * 3)


@given(_THREE, _THREE, _THREE, _THREE, _THREE)
def test_it_is_how_a_point_of_the_ground_moves_through_the_image(lean, mount, arm, velocity, rate):
    mount, arm = Rotation.from_euler('xyz', np.multiply(mount, (0.3, 0.3, 3))), 0.2 * np.array(arm)
    sim = coasting('xyz="{} {} {}" rpy="{} {} {}"'.format(*arm, *mount.as_euler('xyz')),
                   orientation=Rotation.from_rotvec(0.3 * np.array(lean)).as_quat(),
                   velocity=velocity, rate=rate)
    poses = []
    for _ in range(3):
        body = Rotation.from_quat(sim.state.orientation[0])
        poses.append((sim.state.position[0] + body.apply(arm), body * mount))
        sim.step(steps=PERIOD // 2)
    origin, axis = poses[1][0], poses[1][1].apply((0, 0, -1))
    point = origin - axis * origin[2] / axis[2]
    first, last = (turn.inv().apply(point - place) for place, turn in poses[::2])
    ahead, left = (first[:2] / first[2] - last[:2] / last[2]) / 0.02
    assert_allclose(flow(sim), [(-left, ahead)], atol=1e-3)


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_it_sees_the_top_of_an_obstacle(engine):
    sim = among({'box': [4, 4, 1], 'position': [0, 0, 1]}, vehicle=vehicle(), engine=engine)
    assert_allclose(next_flow(coast(sim, velocity=(1, 0, 0))), [(0, -1 / 0.5)], atol=1e-6)


def test_over_a_slope_it_follows_the_distance():
    sim = among({'box': [9, 9, 0.002], 'position': [0, 0, 1], 'attitude': [0, -math.atan(0.5), 0]},
                vehicle=vehicle())
    coast(sim, position=(0, 0, 3 + 0.001 * math.sqrt(1.25)), velocity=(4, 0, 0))
    assert next_flow(sim)[0, 1] == pytest.approx(math.log(1.96 / 2) / 0.5 / 0.02, rel=1e-4)


def test_an_obstacle_that_is_taken_away_is_seen_no_more():
    sim = among({'name': 'table', 'box': [4, 4, 1], 'position': [0, 0, 1]}, vehicle=vehicle())
    next_flow(coast(sim, velocity=(1, 0, 0)))
    sim.remove_obstacle('table')
    next_flow(sim)
    assert_allclose(next_flow(sim), [(0, -0.5)])


def test_on_a_servo_it_reads_the_servos_rate():
    entries = '<servo joint="a" max_rate="2"/><optical_flow link="a" rate="50"/>'
    sim = coast(Simulation(quad(entries, rest=joint('a', 'body', '0 0 0', '0 1 0'))))
    sim['servo.0.command'] = 0.5
    next_flow(sim)
    assert_allclose(next_flow(sim), [(0, 2)], atol=1e-6)
    assert_allclose(gyro(sim), [(0, 2, 0)], atol=1e-6)


def deck(**end):
    return among({'box': [8, 8, 1], 'position': [0, 0, 0.5], 'path': [{'time': 10, **end}]},
                 vehicle=vehicle())


def test_over_a_moving_deck_only_the_relative_velocity_counts():
    sim = coast(deck(position=[20, -5, 0.5]), velocity=(2, 0, 0))
    assert_allclose(next_flow(sim), [(0.5, 0)], atol=1e-9)


def test_a_turning_deck_moves_under_a_sensor_that_is_off_its_axis():
    sim = coast(deck(yaw=3), position=(2, 0, 2))
    assert_allclose(next_flow(sim), [(-0.3 * 2, 0)], atol=1e-3)


def test_a_mover_under_the_ground_is_not_seen():
    sim = among({'box': [8, 8, 1], 'position': [0, 0, -3],
                 'path': [{'time': 10, 'position': [20, 0, -3]}]}, vehicle=vehicle())
    assert_array_equal(next_flow(coast(sim)), [(0, 0)])


@pytest.mark.parametrize(('start', 'properties', 'quality'), [
    ({}, {}, 1),
    ({'position': (0, 0, 0.07)}, {}, 0),
    ({'position': (0, 0, 0.1)}, {}, 0.25),
    ({'position': (0, 0, 24)}, {}, 0.4),
    ({'position': (0, 0, 31)}, {}, 0),
    ({'orientation': (1, 0, 0, 0)}, {}, 0),
    ({'velocity': (11.1, 0, 0)}, {}, 0.5),
    ({'rate': (7.5, 0, 0)}, {}, 0),
    ({}, {'sun.elevation': -0.1, 'light.ambient': 0.08}, 0.6),
    ({}, {'sun.elevation': math.pi / 6, 'sun.intensity': 0.14, 'light.ambient': 0}, 0.4),
    ({}, {'sun.intensity': 0, 'light.ambient': 0}, 0),
    ({}, {'sun.intensity': 0, 'light.ambient': 0, 'optical_flow.min_light': 0}, 1),
    ({}, {'fog.density': 0.5}, 1 / math.e),
    ({}, {'optical_flow.texture': 0.3}, 0.3)])
def test_the_quality_falls_where_it_cannot_track(start, properties, quality):
    sim = coasting(**start)
    for name, value in properties.items():
        sim[name] = value
    sim.step(steps=PERIOD)
    assert sim['optical_flow.quality'][0] == pytest.approx(quality, abs=1e-6)


def test_without_quality_only_the_gyro_reads():
    sim = coasting('texture="0" noise="0.1"', velocity=(1, 0, 0), rate=(1, 0, 0))
    assert_array_equal(next_flow(sim), [(0, 0)])
    assert_allclose(gyro(sim), [(1, 0, 0)], atol=1e-9)


def test_its_errors_are_as_stated():
    sim = coasting('noise="0.01 0.02" bias="0.1 -0.2" gyro_noise="0.03" gyro_bias="0 0 0.3"', 400)
    read = np.vstack([np.hstack([next_flow(sim), gyro(sim)]) for _ in range(20)])
    assert_allclose(read.mean(axis=0), (0.1, -0.2, 0, 0, 0.3), atol=2e-3)
    assert_allclose(np.cov(read.T), np.diag(np.square((0.01, 0.02, 0.03, 0.03, 0.03))), atol=5e-5)


def test_a_delay_gives_the_same_samples_later():
    sim = coasting(count=2, velocity=(2, 0, 3))
    sim['optical_flow.delay'] = 0, 0.04
    read = np.array([next_flow(sim) for _ in range(8)])
    assert_allclose(read[4:, 1], read[2:-2, 0])


def test_a_failed_one_reads_nan():
    sim = coasting()
    sim['optical_flow.failed'] = 1
    assert np.isnan([*next_flow(sim)[0], *gyro(sim)[0], *sim['optical_flow.quality']]).all()


def test_one_that_is_switched_on_in_flight_begins_with_the_motion_since_then():
    sim = coasting(count=2, velocity=(1, 0, 3))
    sim['optical_flow.rate'] = 50, 0
    sim.step(steps=5 * PERIOD)
    sim['optical_flow.rate'] = 50
    always_on, switched_on = next_flow(sim)
    assert_allclose(switched_on, always_on, atol=1e-9)


def test_limits_that_leave_no_range_are_refused():
    with pytest.raises(InputError, match='max_range above its min_range'):
        vehicle('min_range="2" max_range="1"')
