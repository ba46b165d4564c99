import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, DescriptionError
from drone_sim.messages.optics import OpticSource
from drone_sim.vehicle.summary import as_text
from support import need, quad, words
from support.cameras import camera, matrices

PLAIN = 'width="640" height="480" intrinsics="400 410 320 240"'
RIGHT = f'{PLAIN} xyz="0 -0.1 0"'
MAST = ('<link name="mast"/><joint name="neck" type="{}"><parent link="body"/><child link="mast"/>'
        '</joint>')
SMALL = st.floats(-0.1, 0.1)


def pair(right=RIGHT, names=('left', 'right'), link='body', joint='fixed'):
    return quad(camera(PLAIN, names[0]) + camera(right, names[1], link), rest=MAST.format(joint))


def skewed_pair(turn, shift, lens):
    right = (f'width="640" height="480" intrinsics="380 385 330 228" {lens} stereo_with="a" '
             f'rpy="{words(turn)}" xyz="{words(np.add((0, -0.3, 0), shift))}"')
    return quad(camera(f'{PLAIN} {lens}', 'a') + camera(right, 'b')).optics


def test_parallel_cameras_keep_their_intrinsics():
    left, right = pair().optics
    assert_array_equal(matrices(left)[3], [[400, 0, 320, 0], [0, 410, 240, 0], [0, 0, 1, 0]])
    assert_array_equal(matrices(right)[3], [[400, 0, 320, -40], [0, 410, 240, 0], [0, 0, 1, 0]])
    assert_array_equal(matrices(right)[2], np.eye(3))


@given(st.tuples(SMALL, SMALL, SMALL), st.tuples(SMALL, SMALL, SMALL))
def test_the_rotations_and_the_baseline_are_opencvs(turn, shift):
    cv2 = need('cv2')
    left, right = skewed_pair(turn, shift, 'distortion="-0.2 0.05 0.001 0"')
    right_from_left = right.body_from_frame.inverse @ left.body_from_frame
    (k1, d1, r1, _), (k2, d2, r2, p2) = matrices(left), matrices(right)
    theirs = cv2.stereoRectify(k1, d1, k2, d2, (640, 480), right_from_left.rotation,
                               right_from_left.position[:, None])
    assert_allclose([r1, r2], theirs[:2], atol=2e-5)  # It takes a turn below 1e-5 for none.
    assert p2[0, 3] / p2[0, 0] == pytest.approx(theirs[3][0, 3] / theirs[3][0, 0])


@given(st.tuples(SMALL, SMALL, SMALL), st.tuples(SMALL, SMALL, SMALL), st.booleans())
def test_a_point_is_where_p_says_in_both_rectified_images(turn, shift, is_fisheye):
    cv2 = need('cv2')
    model = cv2.fisheye if is_fisheye else cv2
    optics = skewed_pair(turn, shift, 'distortion="-0.05 0.01 0.001 0" '
                                      f'lens="{"fisheye" if is_fisheye else "pinhole"}"')
    points = np.random.default_rng(0).uniform((4, -1, -1), (9, 1, 1), (20, 3))
    in_left = optics[0].body_from_frame.inverse.apply(points) @ matrices(optics[0])[2].T
    for optic in optics:
        k, d, r, p = matrices(optic)
        raw = model.projectPoints(optic.body_from_frame.inverse.apply(points)[None], np.zeros(3),
                                  np.zeros(3), k, d)[0]
        projected = in_left @ p[:, :3].T + p[:, 3]
        assert_allclose(model.undistortPoints(raw, k, d, R=r, P=p).reshape(-1, 2),
                        projected[:, :2] / projected[:, 2:], atol=1e-3)
    assert_array_equal(matrices(optics[0])[3][:, :3], matrices(optics[1])[3][:, :3])


def test_the_middle_of_a_rolled_pairs_view_stays_in_the_middle():
    left, _ = pair(f'{PLAIN} xyz="0.03 -0.1 0"').optics
    _, _, r, p = matrices(left)
    middle = p[:, :3] @ r[:, 2]
    assert abs(r[0, 2]) > 0.2
    assert_allclose(middle[:2] / middle[2], (320, 240))


def test_only_the_right_cameras_depths_and_labels_stay_in_its_frame():
    left, right = pair(f'{RIGHT} stereo_with="left"').optics
    assert [right.frame_of(word) for word in ('camera_info', 'color', 'grey')] == [left.frame] * 3
    assert [right.frame_of(word) for word in ('depth', 'label')] == [right.frame] * 2


@pytest.mark.parametrize('names', [('Left', 'Right'), ('left_eye', 'right_eye'),
                                   ('right_pair_left', 'right_pair_right')])
def test_names_make_a_pair(names):
    vehicle = pair(names=names, link='mast')
    assert [optic.stereo_with for optic in vehicle.optics] == [None, names[0]]
    assert f'a stereo pair with {names[0]}, at a baseline of 0.1 m' in as_text(vehicle, 0.001)


@pytest.mark.parametrize('changes', [
    {'names': ('left', 'right_eye')}, {'right': f'{RIGHT} rpy="0 0 -0.3"'}, {'right': PLAIN},
    {'right': f'{RIGHT} stereo_with=""'}, {'right': f'{RIGHT} images="depth"'},
    {'right': RIGHT.replace('640', '600')}, {'link': 'mast', 'joint': 'continuous'}])
def test_other_cameras_stay_apart(changes):
    right = pair(**changes).optics[1]
    assert right.frame_of('color') == right.frame
    assert not matrices(right)[3][:, 3].any()


@pytest.mark.parametrize(('xyz', 'shift'), [('0 0.1 0', (40, 0, 0)), ('0 0 -0.1', (0, -41, 0))])
def test_a_swapped_or_upright_pair_is_described_with_a_warning(xyz, shift):
    vehicle = pair(f'{PLAIN} xyz="{xyz}"')
    assert_allclose(matrices(vehicle.optics[1])[3][:, 3], shift)
    assert 'camera.right is not to the right of camera.left' in ' '.join(vehicle.warnings)


@pytest.mark.parametrize(('changes', 'said'), [
    ({'names': ('lft', 'b')}, 'Did you mean "lft"'),
    ({'right': f'{RIGHT} rpy="0 0 1.2"'}, 'turned 69° apart'),
    ({'right': f'{PLAIN} xyz="0.1 0 0"'}, 'not side by side'),
    ({'right': RIGHT.replace('640', '600')}, 'differ in size'),
    ({'link': 'mast', 'joint': 'continuous'}, 'a joint can move')])
def test_a_stated_pair_that_cannot_be_is_refused(changes, said):
    with pytest.raises(DescriptionError, match=said):
        pair(**{**changes, 'right': changes.get('right', RIGHT) + ' stereo_with="left"'})


def test_a_camera_is_in_one_pair_only():
    right = f'{RIGHT} stereo_with="a"'
    with pytest.raises(DescriptionError, match=r'camera "c": .*only one stereo pair'):
        quad(camera(PLAIN, 'a') + camera(right, 'b') + camera(right, 'c'))


def test_the_messages_of_a_pair_have_the_frames_that_stereo_image_proc_wants():
    vehicle = Airspace().add('a', pair(f'{RIGHT} stereo_with="left"'))
    messages = OpticSource(vehicle, 1).sample(['camera_info', 'color', 'depth'])
    assert [fields['header']['frame_id'] for fields in messages.values()] == [
        f'body_camera_{name}_optical' for name in ('left', 'left', 'right')]
    assert messages['camera_info']['p'][3] == pytest.approx(-0.1 * 400)


def test_a_pair_by_its_names_alone_keeps_its_frames():
    right = pair().optics[1]
    assert right.stereo_with == 'left' and right.frame_of('color') == right.frame


def test_kalibrs_names_make_a_pair():
    assert pair(names=('cam0', 'cam1')).optics[1].stereo_with == 'cam0'


def test_a_pair_with_two_rates_is_warned_of():
    vehicle = quad(camera(PLAIN, 'left') + camera(RIGHT, 'right').replace('"20"', '"30"'))
    assert 'their rates differ' in vehicle.warnings[0]
