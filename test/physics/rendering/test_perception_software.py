"""What real perception software makes of the images and the scans."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Airspace
from drone_sim.messages.optics import OpticSource
from drone_sim.simulation.imaging.clouds import POINT
from drone_sim.vehicle.pose import rotation_from_rpy
from drone_sim.world import load_world, make_world, rooms
from support import need, quad
from support.cameras import matrices
from support.looking import camera, looking, poses_of

VGA = (640, 480)
LENS = 'intrinsics="430 426 324 236" distortion="-0.26 0.08 0 0 0"'


def facing(target, distances, attitudes):
    """The positions from which cameras with these attitudes have the target straight ahead."""
    return np.array([target - distance * rotation_from_rpy(attitude)[:, 0]
                     for distance, attitude in zip(distances, attitudes, strict=True)])


@pytest.mark.parametrize(('family', 'dictionary'), [('apriltag_36h11', 'DICT_APRILTAG_36h11'),
                                                    ('aruco_5x5_100', 'DICT_5X5_100')])
def test_opencv_finds_a_markers_pose_to_a_hundredth_of_its_distance(family, dictionary):
    cv2, random, place = need('cv2'), np.random.default_rng(0), np.array([2.0, 1, 0])
    world = make_world([{'marker': {'family': family, 'id': 7, 'size': 0.5}, 'position': place}])
    attitudes = random.uniform((-3, 0.7, -3), (3, 1.5, 3), (12, 3))
    positions = facing(place + random.uniform(-0.2, 0.2, 3) * (1, 1, 0), np.linspace(1.2, 4, 12),
                       attitudes)
    sim = looking(world, positions, attitudes, camera(f'{LENS} pixel_noise="0.01"', VGA))
    (optic,) = sim.vehicle.optics
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    detector = cv2.aruco.ArucoDetector(
        cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, dictionary)), settings)
    square = 0.25 * np.array([(-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)], float)
    for image, body in zip(sim.image(kind='grey'), poses_of(sim), strict=True):
        (corners,), numbers, _ = detector.detectMarkers(image)
        _, turn, shift = cv2.solvePnP(square, corners.reshape(4, 2), *matrices(optic)[:2],
                                      flags=cv2.SOLVEPNP_SQPNP)
        seen_from = body @ optic.body_from_frame
        error = np.linalg.norm(seen_from.apply(shift.ravel()) - place)
        assert numbers.ravel().tolist() == [7]
        assert error < 0.01 * np.linalg.norm(body.position - place)
        assert (seen_from.rotation @ cv2.Rodrigues(turn)[0])[2, 2] > np.cos(0.05)


def test_opencv_calibrates_a_distorted_camera_back_to_its_constants(tmp_path):
    cv2, random = need('cv2'), np.random.default_rng(0)
    board = cv2.aruco.CharucoBoard((16, 16), 0.1, 0.06,
                                   cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250))
    cv2.imwrite(str(tmp_path / 'board.png'), board.generateImage((2048, 2048)))
    world = make_world([{'picture': [1.6, 1.6], 'texture': str(tmp_path / 'board.png')}])
    attitudes = random.uniform((-3, 0.9, -3), (3, 1.5, 3), (24, 3))
    positions = facing(np.zeros(3), random.uniform(0.7, 1.1, 24), attitudes)
    lens = 'intrinsics="430 426 324 236" distortion="-0.26 0.08 0.004 -0.006 0"'
    images = looking(world, positions, attitudes, camera(lens, VGA)).image(kind='grey')
    pairs = [board.matchImagePoints(*cv2.aruco.CharucoDetector(board).detectBoard(image)[:2])
             for image in images]
    error, matrix, distortion, *_ = cv2.calibrateCamera(*zip(*pairs, strict=True), VGA, None, None,
                                                        flags=cv2.CALIB_FIX_K3)
    assert error < 0.2
    assert_allclose(matrix[[0, 1, 0, 1], [0, 1, 2, 2]], [430, 426, 324, 236], rtol=0.005)
    assert_allclose(distortion[0, :4], [-0.26, 0.08, 0.004, -0.006], rtol=0.005)


@pytest.mark.parametrize(('world', 'attitude'), [('forest', (0, 0.2, 0.5)),
                                                 ('rooms', (0.05, 0.1, 0.6))])
def test_opencv_gets_depth_from_a_distorted_stereo_pair(world, attitude):
    cv2 = need('cv2')
    sensors = (camera(f'{LENS} xyz="0 0.1 0"', VGA, 'left')
               + camera(f'{LENS} xyz="0 -0.1 0" rpy="0.01 0.01 0.02"', VGA, 'right'))
    sim = looking(load_world(world), (-0.5, -0.5, 1.5), attitude, sensors)
    lenses, images = [matrices(optic) for optic in sim.vehicle.optics], []
    maps = [cv2.initUndistortRectifyMap(*lens, VGA, cv2.CV_32FC1) for lens in lenses]
    for name, places in zip(('left', 'right'), maps, strict=True):
        images.append(cv2.remap(sim.image(name, 'grey')[0], *places, cv2.INTER_LINEAR))
    matcher = cv2.StereoSGBM.create(0, 96, 7, P1=400, P2=1600, uniquenessRatio=10)
    disparity = matcher.compute(*images) / 16
    true = cv2.remap(sim.image('left')[0], *maps[0], cv2.INTER_NEAREST)
    is_matched = (disparity > 0) & np.isfinite(true)
    errors = -lenses[1][3][0, 3] / disparity[is_matched] / true[is_matched] - 1
    assert is_matched.mean() > 0.5 and np.mean(abs(errors) < 0.05) > 0.8


@pytest.mark.parametrize('world', ['rooms', 'forest'])
def test_pycolmap_recovers_a_flight_to_5_mm(world, tmp_path):
    colmap, along = need('pycolmap'), np.linspace(0, 1, 12)
    positions = np.column_stack([2 * along - 1.2, 0.8 * np.sin(3 * along) - 1, 1.2 + 0.4 * along])
    attitudes = np.column_stack([0.1 * np.sin(5 * along), 0.25 + 0 * along, 1.3 - along])
    sim = looking(load_world(world), positions, attitudes,
                  camera('intrinsics="420 420 319.5 239.5"', VGA))
    (tmp_path / 'images').mkdir()
    for number, image in enumerate(sim.image(kind='grey')):
        need('cv2').imwrite(str(tmp_path / 'images' / f'{number:02}.png'), image)
    colmap.logging.minloglevel, database = 2, tmp_path / 'features.db'
    colmap.set_random_seed(0)
    colmap.extract_features(
        database, tmp_path / 'images', camera_mode=colmap.CameraMode.SINGLE,
        reader_options={'camera_model': 'PINHOLE', 'camera_params': '420,420,320,240'},
        extraction_options={'num_threads': 1, 'sift': {'max_num_features': 1000}})
    colmap.match_sequential(database, matching_options={'num_threads': 1},
                            pairing_options={'overlap': 3})
    model = colmap.incremental_mapping(database, tmp_path / 'images', tmp_path, {
        'num_threads': 1, 'random_seed': 0, 'ba_refine_focal_length': False})[0]
    found = np.array([image.projection_center()
                      for image in sorted(model.images.values(), key=lambda image: image.name)])
    assert len(found) == len(positions)
    errors = np.linalg.norm(colmap.estimate_sim3d(found, positions) * found - positions, axis=1)
    assert errors.max() < 0.005


def test_kiss_icp_does_better_when_it_deskews_a_spinning_lidars_clouds():
    def odometry(deskews):
        config = need('kiss_icp.config').KISSConfig()
        config.data.deskew, config.data.max_range, config.mapping.voxel_size = deskews, 30.0, 0.3
        config.registration.max_num_threads = 1
        return need('kiss_icp.kiss_icp').KissICP(config)

    airspace = Airspace(world=rooms(count=1, size=14, height=4, ceiling=True))
    vehicle = airspace.add('a', quad(
        '<lidar name="top" link="body" rate="10" columns="360" rows="24" vertical="-0.4 0.4" '
        'max_range="30" noise="0.01" spin="ccw"/>'), position=(0, 0, 1.5),
        properties={'control.mode': 1})
    lidar, estimators = OpticSource(vehicle, 0), [odometry(True), odometry(False)]
    errors = []
    for time in np.arange(30) / 10:
        cloud = lidar.sample(['points'])['points']['data'].view(POINT)
        points = np.column_stack([cloud[axis] for axis in 'xyz']).astype(float)
        for estimator in estimators:
            estimator.register_frame(points, cloud['time'].astype(float))
        truth = poses_of(vehicle)[0]
        errors.append([np.linalg.norm(estimator.last_pose[:2, 3] - truth.position[:2])
                       for estimator in estimators])
        vehicle.update({'setpoint.position.x': 2.5 - 2.5 * np.cos(0.9 * time),
                        'setpoint.position.y': -np.sin(0.9 * time)**3,
                        'setpoint.yaw': 0.2 * time**2})
        airspace.step(100)
    deskewed, skewed = np.mean(errors, axis=0)
    assert deskewed < 0.6 * skewed
