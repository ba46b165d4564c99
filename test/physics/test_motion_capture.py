import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from drone_sim import InputError, Simulation
from support import quad

PARTS = ('x', 'y', 'z', 'qx', 'qy', 'qz', 'qw')
TILTED = Rotation.from_euler('xyz', [0.4, -0.3, 2.0])


def floating(attributes, count=1, rate_body=(0, 0, 0), velocity=(0, 0, 0), seed=0):
    sim = Simulation(quad(f'<motion_capture link="body" rate="100" {attributes}/>'), count,
                     seed=seed)
    sim['gravity'] = 0
    sim.reset((1, 2, 30), TILTED.as_quat(), velocity, rate_body)
    return sim


def pose(sim):
    return np.stack([sim[f'motion_capture.pose.{part}'] for part in PARTS], axis=-1)


def samples(sim, count):
    taken = []
    for _ in range(count):
        sim.step(steps=10)
        taken.append(pose(sim))
    return np.array(taken)


def test_it_gives_the_pose_of_its_mount():
    (read,) = pose(floating('xyz="0.1 0 0.05" rpy="0 0.5 0"'))
    assert_allclose(read[:3], np.add((1, 2, 30), TILTED.apply((0.1, 0, 0.05))))
    mounted = TILTED * Rotation.from_euler('y', 0.5)
    assert (Rotation.from_quat(read[3:]) * mounted.inv()).magnitude() < 1e-12


def test_its_noise_is_as_stated_along_and_about_the_worlds_axes():
    read = samples(floating('noise="0.001 0.002 0.003" orientation_noise="0.01 0.02 0.1"', 400),
                   20).reshape(-1, 7)
    turns = (Rotation.from_quat(read[:, 3:]) * TILTED.inv()).as_rotvec()
    errors = np.hstack([read[:, :3] - (1, 2, 30), turns])
    assert_allclose(np.linalg.norm(read[:, 3:], axis=1), 1)
    assert_allclose(errors.std(axis=0), (0.001, 0.002, 0.003, 0.01, 0.02, 0.1), rtol=0.03)
    assert_allclose(np.corrcoef(errors.T), np.eye(6), atol=0.04)


def test_dropouts_take_their_share_of_the_time_in_spans_of_their_length():
    is_lost = np.isnan(samples(floating('dropout="0.2" dropout_time="0.05"', 200), 104)[4:])
    assert (is_lost.all(axis=-1) == is_lost.any(axis=-1)).all()
    assert is_lost.mean() == pytest.approx(0.2, abs=0.02)
    assert {len(list(run)) % 5 for track in is_lost[..., 0].T
            for _, run in itertools.groupby(track)} == {0}


@given(st.integers(1, 9), st.floats(0, 0.6), st.integers(0, 99))
def test_a_delay_shifts_the_samples_with_their_noise_and_their_gaps(late, dropout, seed):
    def flown(delay):
        sim = floating('noise="0.01" orientation_noise="0.01" dropout_time="0.03"', 1, (1, 2, 3),
                       (1, 0, 2), seed)
        sim.update({'motion_capture.delay': delay, 'motion_capture.dropout': dropout})
        return samples(sim, 25)

    assert_array_equal(flown(late / 100)[late:], flown(0)[:-late])


def test_an_imus_orientation_is_as_late_as_its_other_readings():
    sim = Simulation(quad('<imu link="body" rate="100" delay="0.05"/>'))
    sim.reset((0, 0, 30), angular_velocity=(0, 0, 2))
    sim.step(steps=200)
    assert 2 * np.arcsin(sim['imu.orientation.z'][0]) == pytest.approx(2 * 0.15)


def test_a_dropout_in_percent_is_refused():
    with pytest.raises(InputError, match='from 0 to 1'):
        floating('dropout="5"')
