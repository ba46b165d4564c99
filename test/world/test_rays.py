import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, DescriptionError, InputError, Simulation, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import Pose, quaternion_from_rpy, rotation_from_quaternion
from drone_sim.world import make_world, rooms
from support import ROOT, need, quad, quad_text, shared_file, words
from support.worlds import CAMERA, CUBE, LIDAR, among, random_solids, save_stl, seeing

WALL = {'name': 'wall', 'box': [1, 40, 40], 'position': [5.5, 0, 0], 'color': [1, 0, 0]}
FOCAL = 32 / math.tan(0.6)


def in_mujoco(world):
    geoms, assets = ['<geom type="plane" size="0 0 1"/>'], []
    for number, shape in enumerate(world.collisions):
        half = np.array(shape.size) / 2
        form = f'size="{words(half[shape.kind == "cylinder":])}" type="{shape.kind}"'
        if shape.kind in ('mesh', 'terrain'):
            corners = shape.triangles().reshape(-1, 3)
            form = f'type="mesh" mesh="m{number}" contype="0" conaffinity="0"'
            assets.append(f'<mesh name="m{number}" inertia="shell" vertex="{words(corners)}" '
                          f'face="{" ".join(map(str, range(len(corners))))}"/>')
        geoms.append(f'<geom {form} pos="{words(shape.pose.position)}" '
                     f'quat="{words(np.roll(shape.pose.quaternion, 1))}"/>')
    mujoco = need('mujoco')
    model = mujoco.MjModel.from_xml_string(f'<mujoco><asset>{"".join(assets)}</asset><worldbody>'
                                           f'{"".join(geoms)}</worldbody></mujoco>')
    mujoco.mj_forward(model, data := mujoco.MjData(model))

    def cast(origin, directions):
        geom, found = np.zeros(1, np.int32), []
        for direction in directions.reshape(-1, 3):
            distance = mujoco.mj_ray(model, data, origin, direction, None, 1, -1, geom)
            found.append((distance, geom[0]) if 0 <= distance < 30 else (np.inf, -1))
        return np.reshape(np.transpose(found), (2, *directions.shape[:2]))
    return cast


@pytest.mark.parametrize('seed', range(3))
def test_ranges_depths_and_labels_agree_with_mujoco_on_random_scenes(seed, tmp_path):
    random = np.random.default_rng(seed)
    ball = need('trimesh').creation.icosphere(2).triangles * (1, 0.5, 2)
    sim = among(*random_solids(random, 45),
                {'mesh': save_stl(tmp_path / 'a.stl', ball), 'position': [2, 1, 3],
                 'attitude': random.uniform(-3, 3, 3)},
                {'terrain': {'heights': random.uniform(0.1, 1, (6, 7)), 'size': [14, 12]}},
                vehicle=seeing('xyz="0.1 0 0.05" rpy="0.1 0.2 0.3"', center=(0.02, 0, 0.01)),
                count=3)
    sim.reset(random.uniform((-4, -4, 2), (4, 4, 5), (3, 3)), random.normal(size=(3, 4)))
    cast, state = in_mujoco(sim.world), sim.state
    azimuth, elevation = np.meshgrid(np.linspace(-3.1, 3.05, 90), np.linspace(-0.9, 0.6, 7))
    beams = np.stack([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth),
                      np.sin(elevation)], axis=-1)
    left, up = np.meshgrid(31.5 - np.arange(64), 23.5 - np.arange(48))
    pixels = np.stack([np.ones((48, 64)), left / FOCAL, up / FOCAL], axis=-1)
    mount = Pose(rotation_from_quaternion(quaternion_from_rpy(np.array([0.1, 0.2, 0.3]))),
                 np.array([0.1, 0, 0.05]))
    for index in range(3):
        body = Pose(rotation_from_quaternion(state.orientation[index]), state.position[index])
        assert_allclose(sim.ranges('top')[index], cast(body.position, beams @ body.rotation.T)[0],
                        atol=1e-4)
        depths, geoms = cast((body @ mount).position, pixels @ (body @ mount).rotation.T)
        assert_allclose(sim.image('front')[index], depths, atol=1e-4)
        assert_array_equal(sim.image('front', 'label')[index], geoms + 1 + (geoms > 0))
    assert len(np.unique(sim.image(kind='label'))) > 5


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_an_image_has_the_depth_along_its_axis_with_the_top_left_first(engine):
    sim = among(WALL, {'sphere': {'radius': 0.2}, 'position': [3, 1, 11], 'label': 77},
                vehicle=seeing(), engine=engine)
    sim.reset((0, 0, 10))
    depth, labels, colors = (sim.image('front', kind) for kind in ('depth', 'label', 'color'))
    assert (depth.shape, depth.dtype, colors.shape) == ((1, 48, 64), np.float32, (1, 48, 64, 3))
    assert (depth[labels == sim.world['wall'].label] == 5).all() and {*labels.flat} == {3, 77}
    assert_allclose(np.argwhere(labels[0] == 77).mean(axis=0),
                    np.subtract((23.5, 31.5), FOCAL / 3), atol=0.3)
    assert colors[0, 40, 40].tolist() == [round(255 * (0.68 - 0.32 * 0.36)), 0, 0]
    assert len(np.unique(colors[labels == 77], axis=0)) > 10


def test_limits_follow_rep_117_and_only_the_ground_is_seen_without_a_world():
    sim = Simulation(seeing(lidar='min_range="3"'))
    sim['ground.height'] = -1
    sim.reset((0, 0, 1))
    expected = 2 / np.sin([0.9, 0.65, 0.4, 0.15])
    assert_allclose(sim.ranges()[0, :, 0], [-np.inf, *expected[1:], *[np.inf] * 3], rtol=1e-6)
    sim.update({'lidar.top.min_range': 0, 'lidar.top.max_range': 5})
    assert_allclose(sim.ranges()[0, :, 7], [*expected[:2], *[np.inf] * 5], rtol=1e-6)
    assert {*sim.image(kind='label')[0, 0]} == {0} and {*sim.image(kind='label')[0, -1]} == {1}


def test_noise_has_its_size_and_follows_the_seed_the_vehicle_and_the_step():
    def make(count, **options):
        sim = among(WALL, vehicle=seeing('noise="0.05"'), count=count, seed=4, **options)
        sim['gravity'] = 0
        sim.reset((0, 0, 10))
        return sim

    sim = make(40, threads=2)
    errors = sim.image() - 5
    assert errors.std() == pytest.approx(0.05, rel=0.01) and abs(errors.mean()) < 5e-4
    assert_array_equal(sim.image(vehicles=[33])[0], make(1, streams=33).image()[0])
    assert_array_equal(sim.image() - 5, errors)
    sim.step()
    for a, b in ((errors, sim.image()), (errors[1:], errors[:-1]),
                 (errors[..., 1:], errors[..., :-1])):
        assert abs(np.corrcoef(a.flat, b.flat)[0, 1]) < 0.015


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_it_sees_other_vehicles_and_obstacles_that_move_but_not_itself(engine, tmp_path):
    hull = (f'<visual><geometry><mesh filename="{save_stl(tmp_path / "a.stl", CUBE)}" '
            'scale="0.5 1 1"/></geometry></visual>')
    need('pybullet')
    airspace = Airspace(engine=engine, world=make_world([
        {**WALL, 'path': [{'time': 1, 'position': [9.5, 0, 0]}]}]))
    weightless = {'properties': {'gravity': 0}}
    airspace.add('far', seeing(), position=(-50, 0, 10), **weightless)
    viewer = airspace.add('viewer', seeing(), position=(0, 0, 10), **weightless)
    airspace.add('other', quad(link=hull, center=(0.1, 0, 0)), position=(3, 0, 10),
                 velocity=(-1, 0, 0), **weightless)
    airspace.step(500)
    assert viewer.image()[0, 24, [0, 32]] == pytest.approx([7, 2], abs=1e-5)
    assert viewer.image(kind='label')[0, 24, [0, 32]].tolist() == [3, 2]
    airspace.remove('other')
    airspace.remove_obstacle('wall')
    assert viewer.image()[0, 20, 32] == np.inf


def test_cameras_see_visuals_and_a_broken_one_is_named(tmp_path, caplog):
    need('trimesh')
    (tmp_path / 'junk.stl').write_text('junk')
    for shape, depth in (('<box size="4 4 4"/>', 3), ('<mesh filename="junk.stl"/>', 4)):
        (tmp_path / 'a.urdf').write_text(
            f'<robot name="a"><link name="a"><visual><geometry>{shape}</geometry></visual>'
            '<collision><geometry><box size="2 2 2"/></geometry></collision></link></robot>')
        sim = among({'urdf': str(tmp_path / 'a.urdf'), 'position': [5, 0, 5]}, vehicle=seeing())
        sim.reset((0, 0, 5))
        assert sim.image()[0, 24, 32] == depth
    assert 'junk.stl' in caplog.text


@pytest.mark.parametrize(('text', 'message'), [
    (CAMERA.format('').replace('"64"', '"6000"').replace('"48"', '"6000"'), 'limit of 8,847,360'),
    (LIDAR.format('').replace('"90"', '"60000"').replace('"7"', '"99"'), 'limit of 1,048,576'),
    (CAMERA.format('').replace('"1.2"', '"70"'), 'looks like degrees'),
    (CAMERA.format('fov="1"'), 'unknown attribute "fov"'),
    (CAMERA.format('images="rgb"'), 'depth, color, label'),
    (CAMERA.format('min_range="40"'), 'above min_range'),
    (CAMERA.format('') * 2, 'another camera has this name'),
    (LIDAR.format('').replace('-0.9 0.6', '0.6 -0.9'), 'swap them'),
    (LIDAR.format('').replace('vertical="-0.9 0.6"', ''), 'vertical is missing'),
])
def test_a_mistake_in_a_sensor_is_refused(text, message):
    with pytest.raises(DescriptionError, match=message):
        quad(text)


def test_a_read_that_is_wrong_or_too_large_is_refused(f450):
    sim = Simulation(quad(CAMERA.format('').replace('"64"', '"4000"').replace('"48"', '"2000"')),
                     40)
    for read, message in ((sim.image, 'limit of 268,435,456'), (sim.ranges, 'has no lidar'),
                          (lambda: sim.image('frnt'), 'Did you mean "front"'),
                          (lambda: sim.image(kind='colour'), 'Did you mean "color"')):
        with pytest.raises(InputError, match=message):
            read()


def test_gazebo_blocks_are_read_and_the_urdf_stays_as_it_is():
    text = quad_text(rest="""<gazebo reference="body">
      <sensor name="my scan!" type="gpu_ray"><pose>0 0 0.1 0 0 1</pose>
        <update_rate>20</update_rate><ray>
        <scan><horizontal><samples>3</samples><min_angle>-1</min_angle><max_angle>1</max_angle>
        </horizontal></scan><range><min>0.2</min><max>12</max></range></ray></sensor>
      <sensor name="3d" type="depth"><camera><image><width>8</width><height>6</height></image>
        </camera></sensor>
      <sensor name="wide" type="camera"><camera><horizontal_fov>6</horizontal_fov></camera>
        </sensor></gazebo>""")
    vehicle = vehicle_from_text(text, 'a.urdf')
    assert '<lidar' not in vehicle.urdf and 'sensor "wide"' in vehicle.warnings[0]
    sim = among(WALL, vehicle=vehicle)
    sim.reset((0, 0, 10))
    assert_allclose(sim.ranges('my_scan'), [[[5, 5 / math.cos(1), np.inf]]], rtol=1e-6)
    assert_array_equal(sim.image('camera_3d'), np.full((1, 6, 8), 5))
    assert sim['lidar.my_scan.rate'][0] == 20


@pytest.mark.parametrize(('name', 'sensor', 'shape', 'ahead'), [
    ('x500_lidar_2d', 'lidar_2d_v2', (1, 1, 1080), 0.12),
    ('x500_depth', 'StereoOV7251', (1, 480, 640), 0.12 + 0.01233)])
def test_px4s_vehicles_see_px4s_walls(name, sensor, shape, ahead, monkeypatch, caplog):
    folder = shared_file('descriptions/px4_more')
    monkeypatch.setenv('GZ_SIM_RESOURCE_PATH', f'{folder}:{folder.parent / "px4_x500"}')
    vehicle = load_vehicle(folder / name)
    again = vehicle_from_text(vehicle.urdf, 'robot_description')
    assert [optic.frame for optic in again.optics] == [optic.frame for optic in vehicle.optics]
    sim = Simulation(vehicle, world=folder / 'worlds' / 'walls.sdf')
    seen = sim.image(sensor) if 'depth' in name else sim.ranges(sensor)
    assert seen.shape == shape and caplog.text == ''
    assert not any(sensor in warning for warning in vehicle.warnings)
    assert seen[0, shape[1] // 2, shape[2] // 2] == pytest.approx(4.5 - ahead, abs=5e-3)


def test_kiss_icp_recovers_a_flight_from_the_point_clouds():
    config = need('kiss_icp.config').KISSConfig()
    config.data.deskew, config.data.max_range, config.mapping.voxel_size = False, 30.0, 0.15
    config.registration.max_num_threads = 1
    odometry = need('kiss_icp.kiss_icp').KissICP(config)
    from drone_sim.messages.optics import OpticSource
    airspace = Airspace(world=rooms(count=1, size=14, height=4, ceiling=True))
    vehicle = airspace.add('a', load_vehicle(ROOT / 'examples' / 'camera_quad.urdf.xacro'),
                           position=(0, 0, 1.5), rpm=4900, properties={'control.mode': 1})
    lidar, errors = OpticSource(vehicle, 2), []
    for time in np.arange(50) / 10:
        cloud = lidar.sample(['points'])['points']['data'].view(np.float32).reshape(-1, 3)
        odometry.register_frame(cloud[np.isfinite(cloud[:, 0])].astype(float), np.zeros(0))
        errors.append(math.dist(odometry.last_pose[:2, 3], vehicle.state.position[0, :2]))
        vehicle.update({'setpoint.position.x': 2 - 2 * math.cos(0.6 * time),
                        'setpoint.position.y': -math.sin(0.6 * time)**3,
                        'setpoint.yaw': 0.2 * time})
        airspace.step(100)
    assert vehicle['position.x'][0] > 3.5 and max(errors) < 0.1
