import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_sim import InputError, Simulation
from drone_sim.physics.geodesy import geodetic_from_world, world_from_geodetic
from drone_sim.vehicle.loader import vehicle_from_text
from support import aloft, need, quad, quad_text, record, set_vector, vector

SENSED = quad('<imu link="body" rate="1000"/><barometer link="body" rate="50"/>'
              '<gnss link="body" xyz="0.5 0 0" rate="10" home_latitude="0" home_longitude="0"/>'
              '<magnetometer link="body" rate="100" earth_field="0 2e-5 -4e-5"/>'
              '<range_finder link="body" rate="20" max_range="500"/>')
READINGS = {'imu': 'imu.specific_force.z', 'barometer': 'barometer.pressure',
            'gnss': 'gnss.velocity.z', 'magnetometer': 'magnetometer.field.x',
            'range_finder': 'range_finder.range'}


def tumbling(properties, count=1):
    return aloft(SENSED, {'drag.linear.z': 1, **properties}, count, angular_velocity=(0.1, 0, 1))


@pytest.mark.parametrize('kind', READINGS)
def test_a_delayed_sensor_gives_at_its_usual_times_what_was_true_earlier(kind):
    late = tumbling({f'{kind}.delay': [0.123, 0]}, 2)
    exact = tumbling({f'{kind}.rate': 1000} if kind != 'imu' else {})
    late, truth = (record(sim, lambda sim=sim: sim[READINGS[kind]], 600)
                   for sim in (late, exact))
    steps = np.arange(1, 601)
    period = {'imu': 1, 'barometer': 20, 'gnss': 100, 'magnetometer': 10, 'range_finder': 50}[kind]
    sampled = (steps // period * period)[200:]
    assert np.ptp(truth) > 0
    assert np.array_equal(late[200:, 0], truth[sampled - 123 - 1, 0])
    assert np.array_equal(late[200:, 1], truth[sampled - 1, 0])


@pytest.mark.parametrize('kind', READINGS)
def test_a_sensor_fails_freezes_and_recovers(kind):
    sim, name = tumbling({}, 3), READINGS[kind]
    sim.step(steps=250)
    before = sim[name]
    sim.update({f'{kind}.failed': [1, 0, 0], f'{kind}.frozen': [0, 1, 0]})
    assert math.isnan(sim[name][0])
    sim.step(steps=250)
    assert math.isnan(sim[name][0]) and sim[name][1] == before[1] != sim[name][2]
    sim.update({f'{kind}.failed': 0, f'{kind}.frozen': 0})
    sim.step(steps=100)
    assert len({*sim[name]}) == 1


@pytest.mark.parametrize(('jump', 'reading'), [
    ('imu.gyro_jump.y', 'imu.angular_velocity.y'), ('imu.accel_jump.x', 'imu.specific_force.x'),
    ('gnss.jump.z', 'gnss.altitude'), ('barometer.jump', 'barometer.pressure'),
    ('magnetometer.jump.z', 'magnetometer.field.z'), ('range_finder.jump', 'range_finder.range')])
def test_a_jump_is_added_to_the_reading(jump, reading):
    sim = tumbling({jump: [0, 0.25]}, 2)
    sim.step(steps=100)
    assert np.diff(sim[reading]) == pytest.approx(0.25)


def test_gnss_gives_the_velocity_of_its_antenna_with_its_noise():
    sim = aloft(SENSED, {'gnss.velocity_noise.z': 0.2}, 2000, velocity=(1, 2, 3),
                angular_velocity=(0, 0, 2))
    velocity = vector(sim, 'gnss.velocity')
    assert velocity.mean(axis=0) == pytest.approx([1, 3, 3], abs=0.02)
    assert velocity.std(axis=0) == pytest.approx([0, 0, 0.2], abs=0.01)


def test_an_imu_clips_each_axis_at_its_range():
    sim = aloft(SENSED, {'imu.gyro_range': 2, 'imu.accel_range': 5, 'drag.linear.z': 1},
                angular_velocity=(3, 1, -4), velocity=(0, 0, 50))
    assert vector(sim, 'imu.angular_velocity').tolist() == [[2, 1, -2]]
    assert sim['imu.specific_force.z'] == -5


@pytest.mark.parametrize(('size', 'reading'), [
    ('imu.gyro_drift.x', 'imu.angular_velocity.x'), ('imu.accel_drift.y', 'imu.specific_force.y'),
    ('gnss.drift.z', 'gnss.altitude')])
def test_drift_has_its_size_and_its_correlation_time(size, reading):
    sim = aloft(SENSED, {size: 0.5, f'{size.split(".")[0]}.drift_time': 0.4, 'gravity': 0}, 3000,
                dt=0.01)
    first = sim[reading]
    sim.step(steps=40)
    assert (first.std(), sim[reading].std()) == pytest.approx((0.5, 0.5), rel=0.05)
    assert np.corrcoef(first, sim[reading])[0, 1] == pytest.approx(math.exp(-1), abs=0.04)


def test_vibration_is_at_the_rotors_frequency_and_grows_with_their_speed_squared():
    sim, hover = aloft(SENSED, {}, 400, rpm=SENSED.hover_rpm), SENSED.hover_rpm
    set_vector(sim, 'imu.accel_vibration', (2, 0, 0))
    sim.step(np.repeat([hover, hover / 2], 200, axis=0))
    shaken = record(sim, lambda: sim['imu.specific_force.x'], 1000)
    assert [shaken[:, :200].std(), shaken[:, 200:].std()] == pytest.approx([2, 0.5], rel=0.1)
    assert abs(np.fft.rfft(shaken[:, 0])).argmax() == round(hover[0] / 60)
    assert abs(sim.state.position[:, 0]).max() < 1e-9


def test_a_magnetometer_takes_the_field_at_the_home_of_the_gnss():
    need('pygeomag')
    vehicle = quad('<magnetometer link="body" rate="10"/>'
                   '<gnss link="body" rate="5" home_latitude="50" home_longitude="10"/>')
    east, north, up = vector(Simulation(vehicle), 'magnetometer.field')[0]
    # PX4's own table has 49.15 µT there, a dip of 65.9°, and 3.9° east.
    assert math.hypot(east, north, up) == pytest.approx(49.15e-6, rel=0.01)
    assert np.degrees([math.atan2(-up, north), math.atan2(east, north)]) == pytest.approx(
        [65.9, 3.9], abs=0.5)


@given(st.floats(-89, 89), st.floats(-180, 180), st.tuples(*[st.floats(-5e4, 5e4)] * 3))
def test_a_place_leads_back_to_its_position(latitude, longitude, position):
    home = (latitude, longitude, 400.0)
    assert world_from_geodetic(home, geodetic_from_world(home, position)) == pytest.approx(
        position, abs=1e-6)


def test_delayed_commands_give_the_same_flight_later():
    prompt, late = (aloft(SENSED, {'esc.delay': delay}, rpm=SENSED.hover_rpm)
                    for delay in (0, 0.02))
    commands = SENSED.hover_rpm + np.random.default_rng(0).normal(0, 300, (300, 4))
    for rpm in (*[SENSED.hover_rpm] * 20, *commands[:-20]):
        prompt.step(rpm)
    for number, rpm in enumerate(commands):
        late.step(rpm)
        if number == 150:
            saved = late.snapshot()
            late.step(0 * rpm, steps=50)
            late.restore(saved)
    assert late['rotor.0.command_rpm'] == commands[-1, 0]
    assert np.array_equal(late.state.position, prompt.state.position)


@pytest.mark.parametrize('expo', [0, 0.65, 1])
def test_throttle_and_pwm_give_the_thrust_of_the_stated_curve(expo):
    sim = aloft(SENSED, {'esc.expo': expo, 'esc.pwm_min': 1100, 'esc.pwm_max': 1900})
    sim.update({'rotor.0.throttle': 0.5, 'rotor.1.pwm': 1300, 'rotor.2.pwm': 2500,
                'rotor.3.pwm': 0})
    sim.step()
    assert (sim.state.rpm[0] / 8000)**2 == pytest.approx(
        [(1 - expo) * 0.5 + expo * 0.25, (1 - expo) * 0.25 + expo / 16, 1, 0])


@pytest.mark.parametrize(('vehicle', 'values', 'message'), [
    (SENSED, {'esc.delay': 0.2}, 'esc.delay is 0.2 s, past the limit .* 0.126 s'),
    (SENSED, {'gnss.delay': 13}, 'gnss.delay is 13 s, past the limit .* 12.6 s'),
    (SENSED, {'esc.pwm_max': 900}, 'above esc.pwm_min'),
    (SENSED, {'control.mode': 1, 'rotor.0.throttle': 1}, 'control.mode'),
    (vehicle_from_text(quad_text().replace('max_rpm="8000"', ''), 'a.urdf'),
     {'rotor.0.throttle': 1}, 'max_rpm')])
def test_what_cannot_be_done_is_refused(vehicle, values, message):
    with pytest.raises(InputError, match=message):
        Simulation(vehicle).update(values)


def test_a_described_delay_that_is_too_long_for_the_step_is_refused():
    with pytest.raises(InputError, match='longer step'):
        Simulation(quad('<esc delay="0.05"/>'), dt=0.0001)
