"""OpenCV, given only the CameraInfo, takes each ray back to its pixel."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import DescriptionError
from drone_sim.messages.camera_info import camera_info
from drone_sim.vehicle.summary import as_json, as_text
from support import need, quad, words
from support.cameras import camera, matrices, optical_rays

SIZE = 'width="640" height="480"'
INTRINSICS = st.tuples(st.floats(250, 900), st.floats(250, 900), st.floats(280, 360),
                       st.floats(200, 280))
RADIAL, TANGENTIAL = st.floats(-0.4, 0.4), st.floats(-0.01, 0.01)
STILL = np.zeros(3)


def lens(attributes):
    return quad(camera(f'{SIZE} {attributes}')).optics[0]


@given(INTRINSICS, st.tuples(RADIAL, RADIAL, TANGENTIAL, TANGENTIAL, *[RADIAL] * 4),
       st.sampled_from([4, 5, 8]))
def test_a_distorted_pinholes_rays_project_to_their_pixels(intrinsics, distortion, count):
    cv2 = need('cv2')
    optic = lens(f'intrinsics="{words(intrinsics)}" distortion="{words(distortion[:count])}"')
    k, d, _, _ = matrices(optic)
    assert camera_info(optic)['distortion_model'] == {5: 'plumb_bob',
                                                      8: 'rational_polynomial'}[len(d)]
    assert_allclose(d[:count], distortion[:count], atol=1e-99)
    pixels, rays = optical_rays(optic, 11)
    has_ray = ~np.isnan(rays).all(axis=1)
    assert has_ray[np.hypot(*(pixels - intrinsics[2:]).T) < 80].all()
    assert (rays[has_ray, 2] == 1).all()
    assert_allclose(cv2.projectPoints(rays[has_ray], STILL, STILL, k, d)[0][:, 0],
                    pixels[has_ray], atol=1e-5)


@given(INTRINSICS, st.tuples(*[st.floats(-0.05, 0.05)] * 4))
def test_a_fisheyes_rays_project_to_their_pixels(intrinsics, distortion):
    cv2 = need('cv2')
    optic = lens(f'lens="fisheye" intrinsics="{words(intrinsics)}" '
                 f'distortion="{words(distortion)}"')
    assert camera_info(optic)['distortion_model'] == 'equidistant'
    k, d, _, _ = matrices(optic)
    pixels, rays = optical_rays(optic, 11)
    is_ahead = rays[:, 2] > 0.01  # OpenCV knows no others.
    assert is_ahead[np.hypot(*(pixels - intrinsics[2:]).T) < 200].all()
    assert_allclose(np.linalg.norm(rays[is_ahead], axis=1), 1)
    assert_allclose(cv2.fisheye.projectPoints(rays[None, is_ahead], STILL, STILL, k, d)[0][0],
                    pixels[is_ahead], atol=1e-3)


@pytest.mark.parametrize('distortion', [
    '-0.283 0.074 0.0002 0.00002', '0.1 -0.05 0.005 -0.004 0.01',
    '0.5 -2.7 0.0006 -0.0002 1.6 0.38 -2.5 1.5'])
def test_every_pixel_of_a_usual_lens_has_a_ray(distortion):
    optic = lens(f'intrinsics="400 398 325 236" distortion="{distortion}"')
    assert np.isfinite(optical_rays(optic)[1]).all()


def test_there_are_no_rays_past_where_the_distortion_folds_back():
    pixels, rays = optical_rays(lens('intrinsics="300 300 320 240" distortion="-0.5 0 0 0"'))
    # r - r³/2 is largest at r² = 2/3.
    beyond_px = np.hypot(*(pixels - (320, 240)).T) - 300 * math.sqrt(2 / 3) * 2 / 3
    assert np.isnan(rays[beyond_px > 0]).all()
    assert (np.hypot(*rays[beyond_px < -0.01, :2].T) < math.sqrt(2 / 3)).all()


def test_a_fisheye_sees_behind_itself():
    optic = lens('lens="fisheye" horizontal_fov="4"')
    assert optic.horizontal == pytest.approx((2, -2))
    assert_allclose(optic.directions(np.array(239.5), np.array(-0.5)),
                    (math.cos(2), math.sin(2), 0), atol=1e-12)


def test_a_fisheye_sees_nothing_past_its_cutoff():
    pixels, rays = optical_rays(lens('lens="fisheye" horizontal_fov="4" cutoff_angle="1.5"'))
    assert_array_equal(np.isnan(rays[:, 0]), np.hypot(*(pixels - (319.5, 239.5)).T) > 240)


def test_a_field_of_view_is_the_same_as_its_intrinsics():
    assert_allclose(optical_rays(lens(f'horizontal_fov="{math.pi / 2}"'), 7)[1],
                    optical_rays(lens('intrinsics="320 320 319.5 239.5"'), 7)[1])


def test_a_single_camera_is_rectified_to_its_own_intrinsics():
    _, _, r, p = matrices(lens('intrinsics="400 398 325 236" distortion="-0.2 0 0 0"'))
    assert_array_equal(r, np.eye(3))
    assert_array_equal(p, [[400, 0, 325, 0], [0, 398, 236, 0], [0, 0, 1, 0]])


def test_rows_are_read_out_from_the_top():
    shares = lens('horizontal_fov="1"').shares(np.array([[0], [479]]), np.array([0, 639]))
    assert_array_equal(shares, [[0, 0], [1, 1]])


def test_the_summary_shows_the_lens():
    vehicle = quad(camera(f'{SIZE} lens="fisheye" horizontal_fov="{math.pi}" rpy="0 1.5708 0"'))
    assert 'fisheye, 180.0° wide, looking along 0 0 -1; fx 203.718' in as_text(vehicle, 0.001)
    assert as_json(vehicle, 0.001)['optics']['camera.eye']['distortion_model'] == 'equidistant'


@pytest.mark.parametrize(('attributes', 'said'), [
    ('', 'or intrinsics="fx fy cx cy"'),
    ('horizontal_fov="1" intrinsics="1 1 1 1"', 'keep one'),
    ('intrinsics="400 0 320 400"', 'focal lengths of 400 and 0'),
    ('horizontal_fov="4"', 'to 3.1'),
    ('horizontal_fov="1" distortion="0.1 0.1"', '4 or 5 or 8 numbers'),
    ('horizontal_fov="1" lens="fisheye" distortion="0 0 0 0 0"', 'give 4 numbers'),
    ('horizontal_fov="1" lens="wide"', 'use "pinhole" or "fisheye"'),
    ('horizontal_fov="1" cutoff_angle="1"', 'only a fisheye'),
    ('horizontal_fov="1" rectification="1 0 0 0 1 0 0 0 -1"', 'no rotation'),
    ('horizontal_fov="1" projection="0 0 0 0 0 0 0 0 0 0 0 0"', "CameraInfo's P"),
    ('horizontal_fov="1" images="gray"', 'Did you mean "grey"')])
def test_a_wrong_lens_is_refused(attributes, said):
    with pytest.raises(DescriptionError, match=f'camera "eye": .*{said}'):
        lens(attributes)


@pytest.mark.parametrize('intrinsics', ['1400 1400 960 540', '0.6 0.8 0.5 0.5'])
def test_intrinsics_for_another_size_are_warned_of(intrinsics):
    vehicle = quad(camera(f'width="640" height="480" intrinsics="{intrinsics}"'))
    assert 'do not suit its 640 by 480 pixels' in vehicle.warnings[0]
