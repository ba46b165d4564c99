"""Noise as data sheets and Kalibr state it."""

import numpy as np
import pytest

from support import aloft, quad, record

# The property's prefix, its reading, the density and the random walk.
ERRORS = [('imu.gyro_', 'imu.angular_velocity.x', 1.7e-4, 1e-4),
          ('imu.accel_', 'imu.specific_force.y', 2e-3, 3e-3),
          ('magnetometer.', 'magnetometer.field.z', 3e-8, 2e-8),
          ('barometer.', 'barometer.pressure', 0.2, 0.15)]


def allan_variances(samples, lengths):
    """With overlapping clusters."""
    sums = np.cumsum(samples - samples.mean())
    return np.array([np.mean((sums[2 * n:] - 2 * sums[n:-n] + sums[:-2 * n])**2) / (2 * n * n)
                     for n in lengths])


@pytest.fixture(scope='module')
def hour():
    """At 20 Hz, and two steps to a sample."""
    stated = {'imu': '', 'magnetometer': 'earth_field="0 2e-5 -4e-5"', 'barometer': ''}
    for prefix, _, density, walk in ERRORS:
        kind, name = prefix.split('.')
        stated[kind] += f' {name}noise_density="{density}" {name}random_walk="{walk}"'
    sim = aloft(quad(''.join(f'<{kind} link="body" rate="20" {attributes}/>'
                             for kind, attributes in stated.items())), {'gravity': 0}, dt=0.025)
    return record(sim, lambda: [sim[reading][0] for _, reading, *_ in ERRORS], 72_000, 2)


@pytest.mark.parametrize('index', range(len(ERRORS)))
def test_the_allan_deviation_of_an_hour_gives_them_back(hour, index):
    lengths = np.unique(np.geomspace(1, 500, 30).astype(int))
    variances, times = allan_variances(hour[:, index], lengths), lengths / 20
    # Each counts by the number of its clusters.
    weights = 1 / (variances * np.sqrt(times))
    squares = np.linalg.lstsq(np.column_stack([1 / times, times / 3]) * weights[:, None],
                              variances * weights, rcond=None)[0]
    assert np.sqrt(squares) == pytest.approx(ERRORS[index][2:], rel=0.1)


@pytest.mark.parametrize(('rate', 'samples'), [(100, 100), (400, 400), (5000, 1000)])
def test_a_density_follows_the_rate_and_adds_to_the_noise(rate, samples):
    sim = aloft(quad(), {'imu.gyro_noise_density.x': 1e-3, 'imu.gyro_noise.x': 0.01}, count=4000)
    sim['imu.rate'] = rate
    sim.step(steps=20)
    assert sim['imu.angular_velocity.x'].std() == pytest.approx(
        np.hypot(0.01, 1e-3 * samples**0.5), rel=0.04)


def test_a_random_walk_grows_with_the_root_of_time_and_starts_over_with_a_reset():
    sim = aloft(quad('<imu link="body" rate="200" gyro_random_walk="0.01"/>'), count=4000)
    sim.step(steps=250)
    assert sim['imu.angular_velocity.z'].std() == pytest.approx(0.005, rel=0.04)
    sim.reset((0, 0, 100))
    assert not sim['imu.angular_velocity.z'].any()
