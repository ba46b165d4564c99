"""The round Earth against closed forms, and against JSBSim."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, Simulation
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import quaternion_from_rpy, rotation_from_rpy
from support import HOVER, aloft, jsbsim_plane, need, quad, record, vector, whole_state

RADIUS, FLATTENING, GM, RATE = 6378137.0, 1 / 298.257223563, 3.986004418e14, 7.292115e-5
J2, FOOT = 1.08262982e-3, 0.3048
FIELD = (1e-6, 2e-5, -4e-5)
SENSORS = ('<imu link="body" rate="100"/><barometer link="body" rate="100"/>'
           '<gnss link="body" rate="100" home_latitude="50" home_longitude="10"/>'
           '<magnetometer link="body" rate="100" earth_field="1e-6 2e-5 -4e-5"/>')
ROUND = {'earth.round': 1, 'gnss.home_latitude': 50, 'gnss.home_longitude': 10,
         'ground.height': -2e7}
HOME = (50, 10, 0)


def centred(latitude, longitude, altitude):
    """The place from the Earth's centre, and its east, north and up as columns."""
    latitude, longitude = math.radians(latitude), math.radians(longitude)
    east = np.array([-math.sin(longitude), math.cos(longitude), 0])
    up = np.array([math.cos(latitude) * east[1], -math.cos(latitude) * east[0],
                   math.sin(latitude)])
    squeezed = up * (1, 1, (1 - FLATTENING)**2)
    return (RADIUS * squeezed / math.sqrt(squeezed @ up) + altitude * up,
            np.column_stack([east, np.cross(up, east), up]))


def in_world(place, home=HOME):
    """Its position, and its east, north and up as columns."""
    (point, axes), (origin, home_axes) = centred(*place), centred(*home)
    return home_axes.T @ (point - origin), home_axes.T @ axes


def normal_gravity(latitude):
    """Somigliana's formula, with WGS 84's constants."""
    square = np.sin(np.radians(latitude))**2
    return 9.7803253359 * (1 + 0.00193185265241 * square) / np.sqrt(1 - 6.69437999014e-3 * square)


def place_of(sim, kind='earth'):
    return [sim[f'{kind}.{name}'][0] for name in ('latitude', 'longitude', 'altitude')]


@pytest.fixture(scope='module')
def sensing():
    return Simulation(quad(SENSORS + '<earth round="true"/>'))


@pytest.fixture(scope='module')
def standing():
    latitudes = np.array([-89, -35, 0, 20, 50, 75])
    sim = Simulation(quad(SENSORS + '<earth round="true"/>'), len(latitudes))
    sim['gnss.home_latitude'] = latitudes
    sim.reset()
    sim.step(steps=2000)
    return sim, latitudes


def test_a_standing_vehicle_stays_at_rest(standing):
    state = standing[0].state
    assert abs(np.hstack([state.position[:, :2], state.velocity])).max() < 1e-7


def test_its_accelerometer_reads_normal_gravity(standing):
    """J2 alone leaves out a hundred-thousandth of it."""
    sim, latitudes = standing
    assert_allclose(vector(sim, 'imu.specific_force'),
                    np.outer(normal_gravity(latitudes), (0, 0, 1)), rtol=0, atol=1.3e-4)


def test_its_gyroscope_reads_the_earths_rate(standing):
    sim, angles = standing[0], np.radians(standing[1])
    assert_allclose(vector(sim, 'imu.angular_velocity') / RATE,
                    np.column_stack([0 * angles, np.cos(angles), np.sin(angles)]), atol=1e-4)


@pytest.mark.parametrize(('engine', 'error'), [('native', 1e-4), ('pybullet', 1e-3)])
def test_a_fall_is_deflected_to_the_east(engine, error):
    if engine == 'pybullet':
        need('pybullet')
    sim = Simulation(quad(), engine=engine)
    sim.update({**ROUND, 'ground.height': -200})
    sim.reset((0, 0, 0.5))
    sim.step(steps=4000)
    assert sim['position.x'][0] == pytest.approx(
        RATE * math.cos(math.radians(50)) * normal_gravity(50) * 4**3 / 3, rel=error)


@pytest.mark.parametrize(('engine', 'error'), [('native', 1e-9), ('pybullet', 2e-5)])
def test_a_tumbling_body_keeps_its_angular_momentum_against_the_stars(engine, error):
    if engine == 'pybullet':
        need('pybullet')
    sim = Simulation(quad(), engine=engine)
    sim.update({**ROUND, 'earth.rate': 0.01, 'ground.height': -1000})
    sim.reset((0, 0, 100), angular_velocity=(0.03, -0.02, 0.01))
    rotation = need('scipy.spatial.transform').Rotation
    earth = 0.01 * centred(*HOME)[1][2]

    def momentum():
        turn = rotation.from_quat(sim.state.orientation[0])
        rate = sim.state.angular_velocity[0] + turn.inv().apply(earth)
        return (rotation.from_rotvec(earth * sim.time) * turn).apply(sim.vehicle.inertia @ rate)

    first = momentum()
    sim.step(steps=500)
    assert_allclose(momentum(), first, rtol=0, atol=error * np.linalg.norm(first))


def test_an_orbit_keeps_its_energy():
    origin, axes = centred(*HOME)
    sim = aloft(quad(), ROUND, dt=0.5, position=(0, 0, 4e5), velocity=(5500, 5000, 100))

    def energy_and_latitude():
        point = origin + axes @ sim.state.position[0]
        velocity = axes @ sim.state.velocity[0] + np.cross((0, 0, RATE), point)
        distance = np.linalg.norm(point)
        bulge = J2 * (RADIUS / distance)**2 * (1.5 * (point[2] / distance)**2 - 0.5)
        return velocity @ velocity / 2 - GM / distance * (1 - bulge), sim['earth.latitude'][0]

    energies, latitudes = record(sim, energy_and_latitude, 24, 500).T
    assert latitudes.min() < -55 and latitudes.max() > 55
    assert_allclose(energies, energies[0], rtol=1e-12)


def test_a_thrown_ball_flies_as_in_jsbsim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # It writes a log.
    fdm = need('jsbsim').FGFDMExec(None)
    fdm.set_debug_level(0)
    fdm.load_model('ball')
    fdm.disable_output()
    fdm.set_dt(0.005)
    for name, value in (('lat-geod-deg', 50), ('long-gc-deg', 10), ('h-agl-ft', 3000),
                        ('vn-fps', 900), ('ve-fps', -700), ('vd-fps', -1200)):
        fdm[f'ic/{name}'] = value
    fdm.run_ic()

    def theirs():
        return ((fdm['position/lat-geod-deg'], fdm['position/long-gc-deg'],
                 fdm['position/geod-alt-ft'] * FOOT),
                np.array([fdm['velocities/v-east-fps'], fdm['velocities/v-north-fps'],
                          -fdm['velocities/v-down-fps']]) * FOOT)

    place, velocity = theirs()
    position, axes = in_world(place)
    sim = aloft(quad(), ROUND, dt=0.005, position=position, velocity=axes @ velocity)
    sim.step(steps=12_000)
    for _ in range(12_000):
        fdm.run()
    place, velocity = theirs()
    assert_allclose(sim.state.position[0], in_world(place)[0], rtol=0, atol=0.005)
    assert_allclose(vector(sim, 'earth.velocity')[0], velocity, rtol=0, atol=1e-4)


places = st.tuples(st.floats(-89.999, 89.999), st.floats(-179.999, 179.999), st.floats(-500, 2e6))
homes = st.tuples(st.floats(-89, 89), st.floats(-180, 180), st.floats(-400, 5000))


@given(homes, places)
def test_anywhere_on_earth_the_place_and_the_local_frame_are_exact(sensing, home, place):
    position, axes = in_world(place, home)
    velocity, attitude = np.array([30, -20, 5]), np.array([0.3, -0.5, 2])
    sensing.update({'gnss.home_latitude': home[0], 'gnss.home_longitude': home[1],
                    'atmosphere.elevation': home[2], 'ground.height': -2e7, 'wind.x': 3})
    sensing.reset(position, quaternion_from_rpy(attitude), axes @ velocity)
    for kind in ('earth', 'gnss'):
        assert_allclose(place_of(sensing, kind), place, rtol=0, atol=1e-7)
        assert_allclose(vector(sensing, f'{kind}.velocity')[0], velocity, atol=1e-7)
    local_from_body = axes.T @ rotation_from_rpy(attitude)
    *axis, w = (sensing[f'earth.orientation.{part}'][0] for part in 'xyzw')
    turned = [unit + 2 * np.cross(axis, np.cross(axis, unit) + w * unit) for unit in np.eye(3)]
    assert_allclose(np.transpose(turned), local_from_body, atol=1e-8)
    assert_allclose(vector(sensing, 'magnetometer.field')[0], FIELD @ local_from_body, atol=1e-12)
    assert_allclose(vector(sensing, 'wind.total')[0], 3 * axes[:, 0], atol=1e-8)


def test_while_it_is_flat_the_altitude_is_the_elevation_plus_z():
    sim = aloft(quad(SENSORS), {'atmosphere.elevation': 400}, position=(3e4, -2e4, 100))
    assert place_of(sim) == place_of(sim, 'gnss')
    assert sim['earth.altitude'] == 500


def test_far_from_home_the_air_goes_by_the_true_altitude():
    weather = {'wind.y': 5, 'wind.shear.exponent': 0.14, 'atmosphere.follows_height': 1}
    position, axes = in_world((50.3, 11, 3000))
    far = aloft(quad(SENSORS), {**ROUND, **weather, 'ground.height': 0}, position=position)
    flat = aloft(quad(SENSORS), weather, position=(0, 0, 3000))
    assert position[2] < 2600
    for name in ('atmosphere.density', 'barometer.pressure'):
        assert_allclose(far[name], flat[name], rtol=1e-10)
    assert_allclose(vector(far, 'wind.total') @ axes, vector(flat, 'wind.total'), atol=1e-9)


def test_an_accelerometer_in_free_fall_reads_nothing():
    sim = aloft(quad(SENSORS), ROUND, position=(2e5, 1e5, 5000), velocity=(300, -200, 100))
    sim.step(steps=20)
    assert abs(np.vstack([vector(sim, 'imu.specific_force'), sim.state.specific_force])
               ).max() < 1e-8


def test_a_balloon_that_displaces_its_own_mass_floats_far_from_home():
    sim = aloft(quad('<buoyancy volume="1"/>'), ROUND, position=in_world((45, 20, 1000))[0])
    sim['buoyancy.volume'] = 1 / sim['atmosphere.density']
    sim.step(steps=1000)
    assert abs(sim.state.velocity).max() < 1e-9


def test_a_slung_load_hangs_along_the_local_vertical():
    position, axes = in_world((45, 20, 0))
    sim = aloft(quad('<slung_load mass="0.2" length="2"/>'), ROUND, position=position)
    assert_allclose(vector(sim, 'slung_load.position')[0] - position, -2 * axes[:, 2], atol=1e-5)


def test_the_rate_of_the_angle_of_attack_goes_by_the_local_gravity():
    """Far along the equator, an aeroplane that is turned with the vertical flies as at home."""
    plane = vehicle_from_text(jsbsim_plane.urdf(), 'plane')
    places = [(0, 0, 100), (0, 60, 100)]
    positions, axes = zip(*(in_world(place, (0, 0, 0)) for place in places), strict=True)
    properties = {'earth.round': 1, 'ground.height': -2e7, 'aerodynamics.pitch.alpha_rate': -8}
    sim = aloft(plane, properties, count=2, position=positions,
                velocity=[local @ (20, 0, -2) for local in axes],
                orientation=quaternion_from_rpy(np.radians([(0, 0, 0), (0, 60, 0)])))
    sim.step(steps=200)
    assert_allclose(*sim.state.angular_velocity, atol=1e-9)


def test_a_handle_gives_the_acceleration_with_coriolis():
    airspace = Airspace()
    handle = airspace.add('ball', quad(), properties=ROUND)
    handle.reset((0, 0, 100), velocity=(200, 100, 0))
    acceleration = handle.accelerations_world()[0]
    airspace.step()
    assert_allclose(acceleration, (handle.state.velocity[0] - (200, 100, 0)) / 0.001, atol=1e-5)


def test_a_round_neighbour_changes_no_bit_of_a_flat_flight():
    vehicle = quad(SENSORS + '<drag linear="0.1"/><buoyancy volume="0.1"/>'
                   '<slung_load mass="0.2" length="2"/>')
    ends = []
    for is_round in ([0, 0], [0, 1]):
        sim = aloft(vehicle, {'earth.round': is_round, 'wind.x': 3}, count=2, rpm=HOVER,
                    velocity=(5, 1, 2), angular_velocity=(0.1, 0.2, 0.3))
        sim.step(steps=100)
        ends.append(np.column_stack([
            whole_state(sim), sim['gnss.latitude'], sim['barometer.pressure'],
            vector(sim, 'imu.specific_force'), vector(sim, 'imu.angular_velocity')]))
    assert_array_equal(ends[0][0], ends[1][0])
    assert (ends[0][1] != ends[1][1]).any()
