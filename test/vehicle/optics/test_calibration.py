import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

from drone_sim import DescriptionError
from drone_sim.messages.camera_info import camera_info
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from support import need
from support.cameras import camera, described, matrices
from support.damage import survives

K = np.array([[410.5, 0, 322.25], [0, 408.5, 236.75], [0, 0, 1]])
D = np.array([-0.25, 0.07, 0.001, -0.002, 0.01])
CAM0_FROM_IMU = Pose(rotation_from_rpy(np.array([1.5, -1.4, 0.1])), np.array([0.05, 0.01, -0.02]))
CAM1_FROM_CAM0 = Pose(rotation_from_rpy(np.array([0.01, -0.02, 0.03])),
                      np.array([-0.11, 0.002, 0.001]))
MOUNT = 'xyz="0.1 0 0.2" rpy="0 0.3 0"'
BODY_FROM_MOUNT = Pose(rotation_from_rpy(np.array([0, 0.3, 0])), np.array([0.1, 0, 0.2]))


def ros_text(r=None, p=None, d=D, model='plumb_bob', k=K):
    def matrix(values):
        rows, columns = np.atleast_2d(values).shape
        return {'rows': rows, 'cols': columns, 'data': np.ravel(values).tolist()}

    return yaml.dump({
        'image_width': 640, 'image_height': 480, 'camera_name': 'narrow_stereo',
        'camera_matrix': matrix(k), 'distortion_model': model,
        'distortion_coefficients': matrix(d),
        'rectification_matrix': matrix(np.eye(3) if r is None else r),
        'projection_matrix': matrix(0.9 * K @ np.eye(3, 4) + np.diag([0, 0, 0.1]) @ np.eye(3, 4)
                                    if p is None else p)},
        sort_keys=False, default_flow_style=None)


def rows_of(pose):
    return [*np.column_stack([pose.rotation, pose.position]).tolist(), [0, 0, 0, 1]]


def kalibr_text(imu='T_cam_imu', **changes):
    lens = {'camera_model': 'pinhole', 'distortion_model': 'radtan', 'resolution': [752, 480],
            'distortion_coeffs': D[:4].tolist(), 'intrinsics': [458, 457, 367, 248], **changes}
    chain = {'cam0': dict(lens), 'cam1': {**lens, 'intrinsics': [450, 451, 380, 255],
                                          'T_cn_cnm1': rows_of(CAM1_FROM_CAM0)}}
    for name, pose in zip(chain, (CAM0_FROM_IMU, CAM1_FROM_CAM0 @ CAM0_FROM_IMU), strict=True):
        if imu:
            chain[name][imu] = rows_of(pose if imu == 'T_cam_imu' else pose.inverse)
    return yaml.dump(chain, default_flow_style=None)


def calibrated(folder, text, more=''):
    (folder / 'eye.yaml').write_text(text)
    return described(folder, camera(f'calibration="eye.yaml" {more}'))


def kalibr_pair(folder, text, more=''):
    (folder / 'chain.yaml').write_text(text)
    return described(folder, ''.join(
        camera(f'calibration="chain.yaml" calibration_camera="cam{number}" {MOUNT} {more}', name)
        for number, name in enumerate(('left', 'right'))))


def ros_pair(folder, right_mount=MOUNT, right_name='right'):
    """With files as ROS's calibrator would write them."""
    r1, r2, p1, p2, *_ = need('cv2').stereoRectify(K, D, K, D, (640, 480), CAM1_FROM_CAM0.rotation,
                                                   CAM1_FROM_CAM0.position[:, None], alpha=0)
    (folder / 'left.yaml').write_text(ros_text(r1.round(6), p1))
    (folder / 'right.yaml').write_text(ros_text(r2.round(6), p2))
    return described(folder, camera(f'calibration="left.yaml" {MOUNT}', 'left') + camera(
        f'calibration="right.yaml" {right_mount}', right_name)), r2, p2


def assert_same_pose(pose, expected, atol=1e-9):
    assert_allclose(rows_of(pose), rows_of(expected), atol=atol)


def test_camera_info_repeats_the_file_of_ros(tmp_path):
    (optic,) = calibrated(tmp_path, ros_text(), MOUNT).optics
    k, d, _, p = matrices(optic)
    assert (optic.columns, optic.rows, k.tolist(), d.tolist()) == (640, 480, K.tolist(), [*D])
    assert p[0, 0] == 0.9 * 410.5
    assert_same_pose(optic.body_from_sensor, BODY_FROM_MOUNT)


@pytest.mark.parametrize(('model', 'd', 'named', 'count'), [
    ('equidistant', D[:4], 'equidistant', 4), ('fisheye', D[:4], 'equidistant', 4),
    ('rational_polynomial', [*D, 0.1, 0.2, 0.3, *[0] * 6], 'rational_polynomial', 8)])
def test_the_models_of_ros(tmp_path, model, d, named, count):
    info = camera_info(calibrated(tmp_path, ros_text(d=d, model=model)).optics[0])
    assert (info['distortion_model'], info['d'].tolist()) == (named, list(d[:count]))


def test_a_skew_is_left_out_with_a_warning(tmp_path):
    vehicle = calibrated(tmp_path, ros_text(k=K + np.diag([0.4, 0], 1)))
    assert_allclose(matrices(vehicle.optics[0])[0], K)
    assert 'skew of 0.4' in ' '.join(vehicle.warnings)


def test_a_file_that_opencv_wrote(tmp_path):
    cv2 = need('cv2')
    storage = cv2.FileStorage('.yaml', cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for name, value in {'image_width': 640, 'image_height': 480, 'camera_matrix': K,
                        'distortion_coefficients': D[:, None]}.items():
        storage.write(name, value)
    k, d, _, _ = matrices(calibrated(tmp_path, storage.releaseAndGetString()).optics[0])
    assert_allclose([*k.flat, *d], [*K.flat, *D])


def test_the_files_of_a_stereo_pair_place_its_cameras(tmp_path):
    vehicle, r2, p2 = ros_pair(tmp_path)
    left, right = vehicle.optics
    assert_same_pose(right.body_from_frame.inverse @ left.body_from_frame, CAM1_FROM_CAM0, 1e-5)
    assert_allclose(left.body_from_sensor.position, BODY_FROM_MOUNT.position)
    assert_allclose(np.hstack(matrices(right)[2:]), np.hstack([r2, p2]), atol=1e-6)
    assert right.stereo_with == 'left'


def test_a_baseline_in_both_the_file_and_the_description_is_refused(tmp_path):
    with pytest.raises(DescriptionError, match=r'baseline of 0\.11 m.* 0\.22 m from "left"'):
        ros_pair(tmp_path, MOUNT.replace('0.1 0 0.2', '0.1 -0.11 0.2'))


def test_a_right_camera_without_its_left_is_warned_of(tmp_path):
    assert 'name the left one' in ' '.join(ros_pair(tmp_path, right_name='other')[0].warnings)


@pytest.mark.parametrize('text', [
    kalibr_text(), '%YAML:1.0 # for OpenCV\n\n' + kalibr_text('T_imu_cam'),
    '%YAML:1.0\r\n---\r\n' + kalibr_text()], ids=['kalibr', 'openvins', 'opencv'])
def test_a_chain_places_its_cameras_from_the_imu(tmp_path, text):
    left, right = kalibr_pair(tmp_path, text).optics
    assert_same_pose(left.body_from_frame, BODY_FROM_MOUNT @ CAM0_FROM_IMU.inverse)
    assert_same_pose(right.body_from_frame, left.body_from_frame @ CAM1_FROM_CAM0.inverse)
    k, d, _, p = matrices(right)
    assert (right.columns, k[0].tolist(), d.tolist()) == (752, [450, 0, 380], [*D[:4], 0])
    assert -p[0, 3] / p[0, 0] == pytest.approx(np.linalg.norm(CAM1_FROM_CAM0.position))


@pytest.mark.parametrize(('imu', 'more', 'origin'), [
    (None, '', 0), (None, 'calibration_origin="cam1"', 1),
    ('T_cam_imu', 'calibration_origin="cam0"', 0)])
def test_a_chain_places_its_cameras_from_one_of_them(tmp_path, imu, more, origin):
    left, right = optics = kalibr_pair(tmp_path, kalibr_text(imu), more).optics
    assert_same_pose(optics[origin].body_from_sensor, BODY_FROM_MOUNT)
    assert_same_pose(right.body_from_frame, left.body_from_frame @ CAM1_FROM_CAM0.inverse)


@pytest.mark.parametrize(('more', 'expected'), [('', 479 * 4e-5), ('readout_time="0"', 0)])
def test_a_line_delay_is_the_readout_time_unless_one_is_stated(tmp_path, more, expected):
    optic = kalibr_pair(tmp_path, kalibr_text(line_delay=4e-5), more).optics[0]
    assert optic.constants['readout_time'] == pytest.approx(expected)


def test_a_time_shift_is_noted(tmp_path):
    notes = kalibr_pair(tmp_path, kalibr_text(timeshift_cam_imu=0.005)).notes
    assert 'timeshift_cam_imu of cam1' in ' '.join(notes)


@pytest.mark.parametrize('load', [
    lambda folder: ros_pair(folder)[0],
    lambda folder: kalibr_pair(folder, kalibr_text(distortion_model='equidistant'))])
def test_the_text_loads_again_without_the_files(tmp_path, load):
    vehicle = load(tmp_path)
    for path in tmp_path.iterdir():
        path.unlink()
    again = vehicle_from_text(vehicle.urdf, 'robot_description', may_run_xacro=False)
    for optic, reloaded in zip(vehicle.optics, again.optics, strict=True):
        np.testing.assert_equal(camera_info(reloaded), camera_info(optic))
        assert rows_of(reloaded.body_from_sensor) == rows_of(optic.body_from_sensor)


CAM0 = 'calibration_camera="cam0"'
REFUSED = {
    'choose one with calibration_camera': (kalibr_text(), ''),
    'Did you mean "cam1"': (kalibr_text(), 'calibration_camera="cam_1"'),
    'calibration_origin is "imu"': (kalibr_text(None), f'{CAM0} calibration_origin="imu"'),
    r'line \d+: the camera_model "omni"': (kalibr_text(camera_model='omni'), CAM0),
    'line 10: the distortion_model "fov"': (
        '%YAML:1.0\n' + kalibr_text(distortion_model='fov'), CAM0),
    'must have 4 rows': (kalibr_text(None, T_cam_imu=[[1, 0, 0, 0]]), CAM0),
    'holds no rotation': (ros_text(r=np.diag([1, 1, -1])), ''),
    'calibrate the camera first': (ros_text(k=np.zeros((3, 3))), ''),
    'here are 14': (ros_text(d=[0.1] * 14, model='rational_polynomial'), ''),
    'remove calibration_camera': (ros_text(), CAM0),
    'remove horizontal_fov': (ros_text(), 'horizontal_fov="1"'),
    'the calibration is for 640': (ros_text(), 'width="320"'),
    'this is no calibration': ('imu0: {update_rate: 200}', '')}


@pytest.mark.parametrize('said', REFUSED)
def test_a_wrong_calibration_is_refused(tmp_path, said):
    with pytest.raises(DescriptionError, match=f'camera "eye": .*{said}'):
        calibrated(tmp_path, *REFUSED[said])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DescriptionError, match=r'"eye\.yaml", and there is no such file'):
        described(tmp_path, camera('calibration="eye.yaml"'))


@pytest.mark.parametrize(('text', 'more'), [
    (ros_text(), ''), ('%YAML:1.0\n' + kalibr_text(), 'calibration_camera="cam1"')],
    ids=['ros', 'kalibr'])
def test_a_damaged_file_is_read_or_refused(tmp_path, text, more):
    survives(tmp_path / 'eye.yaml', text.encode(),
             lambda path: described(tmp_path, camera(f'calibration="eye.yaml" {more}')), 60)
