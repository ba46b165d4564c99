import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.transform import Rotation

from drone_sim import InputError, Simulation
from support import G, aloft, quad, record, vector

TURN = Rotation.from_euler('xyz', (0.3, -0.2, 1.0))
MAST = ('<link name="mast"/><joint name="j" type="fixed"><parent link="body"/><child link="mast"/>'
        f'<origin xyz="0.1 0 0" rpy="0 0 {np.pi / 2}"/></joint>')


def test_the_imu_feels_its_lever_arm_in_its_own_frame():
    sim = aloft(quad('<imu link="mast" rate="100"/>', rest=MAST), angular_velocity=(0, 0, 5))
    sim.step(steps=20)
    # The pull is towards the centre, which is the mast's +y.
    assert_allclose(vector(sim, 'imu.specific_force')[0], (0, 2.5, 0), atol=1e-5)
    assert_allclose(vector(sim, 'imu.angular_velocity')[0], (0, 0, 5))


def test_the_imu_shows_the_tilt_on_the_ground():
    feet = ''.join(f'<collision><origin xyz="{x} {y} {0.2 * x}"/><geometry><sphere radius="0.01"/>'
                   '</geometry></collision>' for x in (-0.2, 0.2) for y in (-0.2, 0.2))
    sim = Simulation(quad('<imu link="body" rate="100"/>', link=feet))
    sim.step(steps=100)
    assert_allclose(vector(sim, 'imu.specific_force')[0],
                    G * np.array([-0.2, 0, 1]) / np.hypot(0.2, 1), atol=1e-3)


# A mean can't say how the body was turned when, within its period, an impact came.
@pytest.mark.parametrize(('steps', 'speed_error', 'angle_error'),
                         [(1, 2e-5, 2e-6), (4, 0.015, 2e-4)])
def test_integrating_the_imu_gives_the_odometry_through_a_landing(
    f450, steps, speed_error, angle_error,
):
    period = steps / 1000
    sim = aloft(f450, {'imu.rate': 1 / period}, position=(0, 0, 0.5), velocity=(0.5, 0, 0),
                angular_velocity=(0.3, -0.2, 1), rpm=0.8 * f450.hover_rpm)
    position, velocity, turn = np.array([0, 0, 0.5]), np.array([0.5, 0, 0]), Rotation.identity()
    hardest = 0
    while sim.time < 1.5:
        sim.step(steps=steps)
        force = vector(sim, 'imu.specific_force')[0]
        half = Rotation.from_rotvec(period / 2 * vector(sim, 'imu.angular_velocity')[0])
        change = period * ((turn * half).apply(force) - (0, 0, G))
        position, velocity = position + period * (velocity + change / 2), velocity + change
        turn, hardest = turn * half * half, max(hardest, force[2])
    assert hardest > 10 * G and sim['on_ground'][0]
    assert_allclose(velocity, sim.state.velocity[0], atol=speed_error)
    assert_allclose(position, sim.state.position[0], atol=1e-3 + speed_error)
    assert (turn.inv() * Rotation.from_quat(sim.state.orientation[0])).magnitude() < angle_error


def test_the_magnetometer_reads_the_field_in_its_frame():
    sim = aloft(quad('<magnetometer link="mast" rate="50" earth_field="1e-6 2e-5 -4e-5"/>',
                     rest=MAST), orientation=TURN.as_quat())
    x, y, z = TURN.inv().apply((1e-6, 2e-5, -4e-5))
    assert_allclose(vector(sim, 'magnetometer.field')[0], (y, -x, z))


def test_the_barometer_reads_the_standard_pressure_at_its_mount():
    sim = aloft(quad('<barometer link="body" xyz="0 0 1" rate="50"/>'),
                {'atmosphere.elevation': 900}, position=(0, 0, 99))
    assert sim['barometer.pressure'][0] == pytest.approx(89876, abs=1)


def test_gnss_lays_the_world_on_the_ellipsoid():
    sim = aloft(quad('<gnss link="mast" rate="5" home_latitude="45" home_longitude="179.995"/>',
                     rest=MAST), {'atmosphere.elevation': 0}, position=(788.37, -1111.32, 30))
    # At 45°, a degree is 111,132 m northward and 78,847 m eastward.
    assert_allclose([sim[f'gnss.{name}'][0] for name in ('latitude', 'longitude', 'altitude')],
                    (44.99, -179.995, 30), atol=1e-7, rtol=0)


def test_the_range_finder_sees_the_slant_range_within_its_limits():
    sim = aloft(quad('<range_finder link="body" xyz="0 0 -0.1" rate="50" min_range="0.5" '
                     'max_range="10"/>'), count=4, position=np.outer([3, 0.4, 11, 3], (0, 0, 1)),
                orientation=[TURN.as_quat()] * 3 + [(1, 0, 0, 0)])
    assert_allclose(sim['range_finder.range'],
                    (3 / (np.cos(0.3) * np.cos(0.2)) - 0.1, -np.inf, np.inf, np.inf))


@pytest.mark.parametrize('rate', [30, 250, 333])
def test_a_sensor_samples_at_its_own_rate(rate):
    sim = aloft(quad(f'<barometer link="body" rate="{rate}" noise="3"/>'))
    first = sim['barometer.pressure']
    readings = record(sim, lambda: sim['barometer.pressure'][0], 1000)
    assert np.count_nonzero(np.diff(readings, prepend=first)) == rate


@pytest.mark.parametrize(('prefix', 'reading', 'axis'), [
    ('imu.gyro_', 'imu.angular_velocity', '.y'), ('imu.accel_', 'imu.specific_force', '.x'),
    ('magnetometer.', 'magnetometer.field', '.z'), ('barometer.', 'barometer.pressure', ''),
    ('gnss.', 'gnss.altitude', '.z'), ('range_finder.', 'range_finder.range', ''),
])
def test_errors_have_their_stated_statistics(prefix, reading, axis):
    name = reading if prefix == 'gnss.' else reading + axis
    sim = aloft(quad(), {'gravity': 0, 'range_finder.max_range': 200,
                         'magnetometer.earth_field.y': 2e-5,
                         f'{reading.split(".")[0]}.rate': 1000},
                count=400)
    truth = sim[name][0]
    sim.update({f'{prefix}noise{axis}': 0.2, f'{prefix}bias{axis}': 3,
                f'{prefix}bias_stddev{axis}': 0.5})
    errors = record(sim, lambda: sim[name] - truth, 250)
    biases = errors.mean(axis=0)
    noise = (errors - biases) / 0.2
    assert biases.mean() == pytest.approx(3, abs=0.08)
    assert biases.std() == pytest.approx(0.5, rel=0.12)
    assert stats.kstest(noise.ravel(), 'norm').statistic < 0.006
    assert abs((noise[1:] * noise[:-1]).mean()) < 0.015
    assert abs((noise[:, 1:] * noise[:, :-1]).mean()) < 0.015


def test_a_sensor_that_is_not_there_says_so():
    sim = Simulation(quad())
    with pytest.raises(InputError, match=r'gnss\.rate'):
        sim['gnss.latitude']
    assert sim['imu.specific_force.z'][0] == pytest.approx(G)
    sim['imu.accel_bias.z'] = 1
    assert sim['imu.specific_force.z'][0] == pytest.approx(G + 1)
