"""Sensors that take time: rolling shutters, motion blur, and lidars that scan."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, Simulation
from drone_sim.messages.optics import OpticSource
from drone_sim.simulation.imaging.clouds import POINT
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion
from drone_sim.world import make_world, rooms
from support import need, quad
from support.looking import camera, looking, poses_of
from support.worlds import CUBE, save_stl

SPINNING = ('<lidar name="top" link="body" xyz="0.1 0 0.1" rpy="0 0.2 0" rate="10" columns="{}" '
            'rows="{}" vertical="-0.3 0.3" max_range="30" spin="{}"/>')
LENS = 'intrinsics="100 100 79.5 59.5"'
# Its edge is straight ahead of the origin, 5 m away.
HALF_WALL = {'box': [0.001, 40, 40], 'position': [5, 20, 20], 'color': [1, 1, 1], 'lit': False}
BLACK_WALL = {'box': [1, 90, 90], 'position': [9, 0, 20], 'color': [0, 0, 0]}


def xyz(points):
    return np.stack([points[axis] for axis in 'xyz'], axis=-1).astype(float)


@pytest.mark.parametrize(('columns', 'rows', 'spin', 'engine', 'is_mesh'), [
    (1024, 16, 'ccw', 'native', False), (100, 1, 'cw', 'native', False),
    (360, 5, 'cw', 'native', True), (360, 5, 'ccw', 'pybullet', False)])
def test_each_point_is_on_a_wall_as_seen_from_the_pose_at_its_time(columns, rows, spin, engine,
                                                                   is_mesh, tmp_path):
    """The vehicle tumbles ever faster, so that no constant motion would do."""
    need('pybullet')
    walls = [{'box': np.where(axis, 1, 12).tolist(), 'position': (side * 5.5 * axis + (0, 0, 20))}
             for axis in np.eye(3) for side in (-1, 1)]
    if is_mesh:
        walls = [{'mesh': save_stl(tmp_path / 'a.stl', 5 * CUBE), 'position': [0, 0, 20]}]
    sim = Simulation(quad(SPINNING.format(columns, rows, spin)), world=make_world(walls),
                     engine=engine)
    sim.reset((0, 0, 21), velocity=(4, -2, 1), angular_velocity=(0, 0, 2))
    sim.update({'external.torque.x': 15 * sim.vehicle.inertia[0, 0], 'external.force.y': 10})
    trail = []
    for _ in range(250):
        sim.step()
        trail.append([*sim.state.position[0], *sim.state.orientation[0]])
    points, mount = sim.points()[0].ravel(), sim.vehicle.optics[0].body_from_sensor
    steps = 149 + 1000 * points['time'].astype(float)
    poses = np.column_stack([np.interp(steps, range(250), part) for part in np.transpose(trail)])
    in_body = mount.apply(xyz(points))
    seen = np.array([Pose(rotation_from_quaternion(pose[3:]), pose[:3]).apply(point)
                     for pose, point in zip(poses[::7], in_body[::7], strict=True)])
    assert_allclose(abs(seen - (0, 0, 20)).max(axis=1), 5, atol=0.004)
    at_once = poses_of(sim)[0].apply(in_body)
    assert np.ptp(abs(at_once - (0, 0, 20)).max(axis=1)) > 0.5


def test_a_scan_after_a_jump_is_of_the_new_flight_alone():
    airspace = Airspace(world=rooms())
    vehicle = airspace.add('a', quad(SPINNING.format(90, 4, 'cw')), position=(1, 0, 2),
                           velocity=(1, 0, 0), properties={'gravity': 0})
    first = vehicle.ranges()
    airspace.step(150)
    vehicle.move((1, 0, 2), (0, 0, 0, 1), (1, 0, 0), (0, 0, 0))
    assert_allclose(vehicle.ranges(), first, rtol=1e-5)


def test_a_snapshot_holds_the_motion_during_the_scan():
    sim = Simulation(quad(SPINNING.format(90, 4, 'cw')), world=rooms())
    sim.reset((1, 0, 2), velocity=(1, 0, 1))
    sim.step(steps=150)
    snapshot, ranges = sim.snapshot(), sim.ranges()
    sim.step(steps=70)
    sim.restore(snapshot)
    assert_array_equal(sim.ranges(), ranges)


def test_a_spinning_lidar_sees_a_moving_obstacle_where_it_was():
    lidar = '<lidar link="body" rate="10" columns="720" max_range="30" spin="ccw"/>'
    wall = {'box': [1, 90, 9], 'position': [3.5, 0, 5],
            'path': [{'time': 1, 'position': [8.5, 0, 5]}]}
    sim = looking(make_world([wall]), (0, 0, 5), sensors=lidar)
    sim.step(steps=300)
    points = sim.points()[0, 0, 240:480]
    assert_allclose(points['x'], 3 + 5 * (0.2 + points['time']), atol=0.006)


def test_intensity_is_the_surfaces_brightness_times_the_cosine():
    lidar = '<lidar link="body" rate="10" columns="3" horizontal="0 2" max_range="30" spin="cw"/>'
    wall = {'box': [1, 90, 9], 'position': [3.5, 0, 5], 'color': [0.5, 0.5, 0.5]}
    points = looking(make_world([wall]), (0, 0, 5), sensors=lidar).points()[0, 0]
    assert_allclose(points['intensity'], [50, 50 * np.cos(1), 0], rtol=1e-5)


def test_a_spinning_lidars_messages_are_in_the_order_of_time_from_the_scans_start():
    airspace = Airspace(world=rooms())
    sensors = SPINNING.format(90, 4, 'cw') + (
        '<lidar name="ring" link="body" rate="10" columns="90" max_range="30" spin="cw"/>')
    vehicle = airspace.add('a', quad(sensors), position=(0, 0, 2.5))
    cloud = OpticSource(vehicle, 0).sample(['points'])['points']
    points, every = cloud['data'].view(POINT), vehicle.points('top')[0]
    assert [field['name'] for field in cloud['fields']] == list(POINT.names)
    assert cloud['is_dense'] and cloud['width'] == np.isfinite(every['x']).sum() < every.size
    assert (np.diff(points['time']) >= 0).all() and 0.098 < points['time'][-1] < 0.1
    assert_array_equal(points, every[points['ring'], points['column']])
    ring = OpticSource(vehicle, 1)
    scan = ring.sample(['scan'])['scan']
    assert_array_equal(scan['ranges'], vehicle.ranges('ring')[0, 0, ::-1])
    assert (scan['angle_increment'], scan['time_increment']) == pytest.approx(
        (-np.pi / 45, 0.1 / 90))
    assert [ring.stamp_ns(now) for now in (0, 10**8, 10**9)] == [None, 0, 9 * 10**8]


def test_each_scan_of_a_pattern_takes_the_next_rays(tmp_path):
    azimuths = np.random.default_rng(0).uniform(-0.6, 0.6, 300)
    (tmp_path / 'a.csv').write_text('azimuth,elevation\n' + ''.join(f'{a},0\n' for a in azimuths))
    lidar = (f'<lidar link="body" rate="10" columns="100" pattern="{tmp_path}/a.csv" '
             'max_range="30"/>')
    sim = looking(make_world([BLACK_WALL]), (0, 0, 5), sensors=lidar)
    for scan in (0, 1, 2, 0):
        points = sim.points()[0, 0]
        assert_allclose(points['x'], 8.5, rtol=1e-6)
        assert_allclose(points['y'], 8.5 * np.tan(azimuths[100 * scan:][:100]), atol=1e-5)
        sim.step(steps=100)


def test_a_rolling_shutter_slants_an_edge_by_the_motion_between_its_rows():
    sim = looking(make_world([HALF_WALL, BLACK_WALL]), (0, -1, 20), velocity=(0, 10, 0),
                  sensors=camera(f'{LENS} readout_time="0.1"', (160, 120)))
    sim.step(steps=100)
    images = sim.images()
    expected = 80 - 100 * 10 * np.linspace(0.1, 0, 120) / 5
    assert_allclose((images['color'][0, ..., 0] > 0).sum(axis=1), expected, atol=0.51)
    assert_array_equal(images['color'][0, ..., 0] > 0, images['depth'][0] < 6)


@pytest.mark.parametrize('motion', [{'velocity': (0, 10, 0)}, {'rate': (0, 0, 2)}])
def test_motion_blurs_an_edge_over_the_pixels_that_it_crosses(motion):
    sim = looking(make_world([HALF_WALL, BLACK_WALL]), (0, 0, 20),
                  sensors=camera(f'{LENS} exposure_time="0.05"', (160, 120)), **motion)
    images = sim.images(kinds=['grey', 'depth'])
    expected = 255 * np.clip((79.5 - np.arange(160)) / 10, 0, 1)
    assert_allclose(images['grey'][0, 60], expected, atol=20)
    assert (images['depth'][0, 60] < 6).sum() == 75  # as at the middle of the exposure


def test_a_near_thing_blurs_over_parts_of_the_image_that_it_only_passes():
    pole = {'box': [0.001, 0.1, 40], 'position': [1, -0.13, 20], 'color': [1, 1, 1], 'lit': False}
    world, size = make_world([pole]), (160, 120)
    blurred = looking(world, (0, 0, 20), velocity=(0, 5, 0),
                      sensors=camera(f'{LENS} exposure_time="0.03"', size)).image(kind='grey')
    passed = [(0, y, 20) for y in np.linspace(-0.15, 0, 60)]
    sharp = looking(world, passed, sensors=camera(LENS, size)).image(kind='grey')
    assert_allclose(blurred[0, 60], sharp[:, 60].mean(axis=0), atol=6)


def test_a_shutter_that_is_switched_on_again_forgets_the_flight_before():
    sim = looking(make_world([BLACK_WALL]), (0, 0, 20), velocity=(-3, 0, 0),
                  sensors=camera(f'{LENS} readout_time="0.1"', (160, 120)))
    sim.step(steps=200)
    sim.update({'camera.front.readout_time': 0, 'external.force.x': 6 * sim['mass']})
    sim.step(steps=1000)
    sim['camera.front.readout_time'] = 0.1
    depths = sim.image()[0, :, 80]
    assert depths[0] - depths[-1] == pytest.approx(0.1 * sim['velocity.x'][0], abs=1e-3)


def test_a_camera_that_stands_still_is_sharp_however_long_it_takes():
    sim = looking(rooms(), (0, 0, 1.5), sensors=camera(LENS, (160, 120)))
    sharp = sim.image(kind='color')
    sim.update({'camera.front.exposure_time': 0.1, 'camera.front.readout_time': 0.1})
    sim.step(steps=300)
    assert_allclose(sim.image(kind='color').astype(int), sharp, atol=1)
