"""What the values mean follows from the sources of gz-sensors, gz-rendering and the plugins."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import load_vehicle
from drone_sim.messages.camera_info import camera_info
from drone_sim.vehicle.loader import vehicle_from_text
from support import CASES, quad, quad_text
from support.cameras import described, matrices, optical_rays
from support.damage import survives

SIZE = '<image><width>64</width><height>48</height></image>'
INTRINSICS = '<intrinsics><fx>50</fx><fy>51</fy><cx>30</cx><cy>20</cy><s>0</s></intrinsics>'
PROJECTION = ('<projection><p_fx>40</p_fx><p_fy>40</p_fy><p_cx>32</p_cx><p_cy>24</p_cy>'
              '<tx>{}</tx><ty>0</ty></projection>')
DISTORTION = ('<distortion><k1>-0.1</k1><k2>0.02</k2><k3>0.003</k3><p1>0.004</p1><p2>0.005</p2>'
              '<center>0.5 0.5</center></distortion>')
LIVOX = """<sensor name="livox" type="ray"><plugin filename="liblivox_laser_simulation.so"><ray>
  <scan><horizontal><samples>100</samples></horizontal></scan>
  <range><min>0.1</min><max>200</max></range></ray><samples>2</samples><downsample>1</downsample>
  <csv_file_name>rays.csv</csv_file_name></plugin></sensor>"""


def sensor(settings, kind='camera', name='eye', more=''):
    return (f'<sensor name="{name}" type="{kind}">{more}<camera>{settings}{SIZE}</camera>'
            '</sensor>')


def block(sensors):
    return f'<gazebo reference="body">{sensors}</gazebo>'


def imported(sensors):
    """The cameras, and the warnings that they add."""
    vehicle = quad(rest=block(sensors))
    return vehicle.optics, ' '.join(sorted({*vehicle.warnings} - {*quad().warnings}))


def test_the_principal_point_is_counted_from_the_corner():
    vehicle = load_vehicle(CASES / 'gazebo' / 'intrinsics.sdf')
    assert matrices(vehicle.optics[0])[0].tolist() == [[20, 0, 31.5], [0, 20, 23.5], [0, 0, 1]]
    assert '<lens>' not in ' '.join(vehicle.warnings)


def test_a_distorted_camera_is_taken_whole():
    (optic,), warnings = imported(sensor(
        f'<horizontal_fov>1</horizontal_fov><lens>{INTRINSICS}<scale_to_hfov>1</scale_to_hfov>'
        f'</lens>{DISTORTION}<noise><type>gaussian</type><stddev>0.007</stddev></noise>'))
    k, d, _, _ = matrices(optic)
    assert (k[1].tolist(), d.tolist()) == ([0, 51, 19.5], [-0.1, 0.02, 0.004, 0.005, 0.003])
    assert (optic.constants['pixel_noise'], optic.constants['noise'], warnings) == (0.007, 0, '')


def test_a_projection_wins_over_the_intrinsics():
    (optic,), warnings = imported(sensor(f'<lens>{INTRINSICS}{PROJECTION.format(0)}</lens>'))
    assert optic.lens.fx == 40
    assert '<intrinsics> in <lens>' in warnings


@pytest.mark.parametrize(('stated', 'images'), [('L8', ('grey',)), ('L_INT8', ('grey',)),
                                                ('R8G8B8', ('color',))])
def test_the_format_chooses_the_image(stated, images):
    (optic,), warnings = imported(sensor('').replace('<image>',
                                                     f'<image><format>{stated}</format>'))
    assert (optic.images, warnings) == (images, '')


def test_a_repeated_format_is_not_warned_of():
    twice = '<image><format>R8G8B8</format><format>R8G8B8</format>'
    assert imported(sensor('').replace('<image>', twice))[1] == ''


@pytest.mark.parametrize(('text', 'said'), [
    (sensor(DISTORTION, 'depth_camera'), '<k1>'),
    (sensor(DISTORTION.replace('0.5 0.5', '0.4 0.5')), '<center>'),
    (sensor(f'<lens>{INTRINSICS.replace("<s>0", "<s>1")}</lens>'), '<s> in <intrinsics>'),
    (sensor(f'<lens>{PROJECTION.format(-4)}</lens>'), '<tx> in <projection>'),
    (sensor('<noise><mean>0.1</mean></noise>'), '<mean> in <noise>'),
    (sensor('').replace('<image>', '<image><format>BAYER_RGGB8</format>'), 'BAYER_RGGB8'),
    (sensor(f'<lens>{INTRINSICS}</lens>', 'wideanglecamera'), '<intrinsics> in <lens>'),
    (sensor('<lens><type>fish</type></lens>', 'wideanglecamera'), 'its lens is "fish"'),
    (sensor('<lens><type>custom</type><custom_function><c3>0.1</c3></custom_function></lens>',
            'wideanglecamera'), 'with c3'),
    (sensor('<horizontal_fov>6</horizontal_fov><lens><cutoff_angle>3.1</cutoff_angle></lens>',
            'wideanglecamera'), 'the nearest fisheye'),
    (LIVOX, '"rays.csv", and there is no such file')])
def test_what_is_left_out_is_warned_of(text, said):
    assert said in imported(text)[1]


@pytest.mark.parametrize(('lens', 'radius'), [
    ('', lambda angle: np.tan(angle / 2) / math.tan(0.7)),
    ('<type>equidistant</type>', lambda angle: angle / 1.4),
    ('<type>equisolid_angle</type>', lambda angle: np.sin(angle / 2) / math.sin(0.7)),
    ('<type>orthographic</type>', lambda angle: np.sin(angle) / math.sin(1.4)),
    ('<type>gnomonical</type>', lambda angle: np.tan(angle) / math.tan(1.4)),
    ('<type>custom</type><scale_to_hfov>false</scale_to_hfov><custom_function><c1>1.05</c1>'
     '<c2>4</c2><f>2</f><fun>tan</fun></custom_function><cutoff_angle>3</cutoff_angle>',
     lambda angle: 2.1 * np.tan(angle / 4))])
def test_a_wide_angle_lens_follows_its_function(lens, radius):
    (optic,), warnings = imported(sensor(
        f'<horizontal_fov>2.8</horizontal_fov><lens>{lens}</lens>', 'wideanglecamera'))
    pixels, rays = optical_rays(optic)
    radii_px = np.hypot(*(pixels - (31.5, 23.5)).T)
    has_ray = np.isfinite(rays[:, 0])
    angles = np.arctan2(np.hypot(rays[:, 0], rays[:, 1]), rays[:, 2])
    assert has_ray[radii_px < 32].all()
    assert_allclose(32 * radius(angles[has_ray]), radii_px[has_ray], atol=0.01)
    assert not warnings


def test_a_wide_angle_lens_is_cut_off_at_a_right_angle():
    (optic,), _ = imported(sensor('<horizontal_fov>4</horizontal_fov>', 'wideanglecamera'))
    assert optic.horizontal == pytest.approx((math.pi / 2, -math.pi / 2))


def test_a_multicamera_is_a_stereo_pair_in_the_converted_file_too():
    vehicle = load_vehicle(CASES / 'gazebo' / 'stereo.sdf')
    left, right = vehicle.optics
    assert (left.name, right.name) == ('pair_left', 'pair_right')
    assert_allclose(right.body_from_sensor.position, (0, -0.05, 0))
    assert matrices(right)[3][0, 3] == pytest.approx(-0.1 * 32 / math.tan(0.6))
    assert 'camera' not in ' '.join(vehicle.warnings)
    np.testing.assert_equal(camera_info(vehicle_from_text(vehicle.urdf, 'again').optics[1]),
                            camera_info(right))


@pytest.mark.parametrize(('settings', 'plugin', 'partner'), [
    ('', '<hackBaseline>0.1</hackBaseline>', 'a'), ('', '<hack_baseline>0.1</hack_baseline>', 'a'),
    (f'<lens>{PROJECTION.format(-4)}</lens>', '', 'a'),
    ('', '<hackBaseline>0.07</hackBaseline>', None)])
def test_a_baseline_finds_the_camera_that_is_so_far_to_the_left(settings, plugin, partner):
    more = f'<pose>0 -0.1 0 0 0 0</pose><plugin filename="camera.so">{plugin}</plugin>'
    optics, warnings = imported(sensor(settings, name='b', more=more) + sensor('', name='a'))
    assert [optic.stereo_with for optic in optics] == [partner, None]
    assert warnings == 'These plugins are left out: camera.so.'


def test_livoxs_plugin_gives_a_pattern_that_is_found_again(tmp_path):
    (tmp_path / 'rays.csv').write_text('Time/s,Azimuth/deg,Zenith/deg\n' + '1,0,90\n' * 6)
    vehicle = described(tmp_path, '', block(LIVOX))
    assert vehicle.warnings == quad().warnings
    (optic,) = vehicle_from_text(vehicle.urdf, 'robot_description').optics
    assert (optic.columns, optic.scan_count, optic.constants['max_range']) == (2, 3, 200)


def test_damaged_sensors_are_read_or_left_out(tmp_path):
    wide = ('<horizontal_fov>3</horizontal_fov><lens><type>custom</type><custom_function><c1>1.05'
            '</c1><c2>4</c2><fun>tan</fun></custom_function><cutoff_angle>3</cutoff_angle></lens>')
    text = quad_text(rest=block(sensor(wide, 'wideanglecamera', 'a') + sensor(
        f'<lens>{INTRINSICS}{PROJECTION.format(-4)}</lens>{DISTORTION}')))
    survives(tmp_path / 'quad.urdf', text.encode(), load_vehicle, 60)
