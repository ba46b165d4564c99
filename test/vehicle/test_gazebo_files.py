"""Values that follow from the sources of Gazebo, sdformat and the firmwares' plugins."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import CASES, aloft, wrench
from support.damage import survives


def case(name, *changes):
    text = (CASES / 'gazebo' / f'{name}.sdf').read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return vehicle_from_text(text, f'{name}.sdf')


def nose_up_moments(vehicle, alphas):
    air = 15 * np.column_stack([np.cos(alphas), np.zeros(len(alphas)), -np.sin(alphas)])
    return [-wrench(aloft(vehicle, dt=1e-6, velocity=velocity))[1][1] for velocity in air]


def test_classics_wing_has_its_pitching_moment_about_its_reference_point():
    assert_allclose(nose_up_moments(case('classic_wing'), [0, 0.1]), [0.144, -2.30], atol=0.005)


def test_classics_pitching_moment_changes_its_slope_at_the_stall():
    vehicle = case('classic_wing', ('<ref_pt>-0.05 0 0</ref_pt>', '<Cema_stall>0.2</Cema_stall>'))
    scale = 0.5 * 1.225 * 15**2 * 0.4 * 0.25
    assert_allclose(nose_up_moments(vehicle, [0.85, -0.85]),
                    [scale * (0.05 - 0.28 + 0.1), scale * (0.05 + 0.28 - 0.1)], rtol=1e-3)


def test_classic_measures_the_point_from_the_links_centre_of_mass():
    vehicle = case('classic_wing', ('<inertial>', '<inertial><pose>0.3 0 0 0 0 0</pose>'))
    assert_allclose(nose_up_moments(vehicle, [0, 0.1]), [0.144, -2.30], atol=0.005)


def test_a_stray_point_after_a_number_is_passed_over():
    assert case('classic_wing', ('<area>0.4', '<area>0.4.')).urdf == case('classic_wing').urdf


@pytest.mark.parametrize('version', ['1.7', '1.11'])
def test_use_parent_model_frame_means_nothing_from_sdf_1_7_on(version):
    rotor, = case('stale_axis_flag', ('"1.7"', f'"{version}"')).rotors
    assert_allclose(rotor.axis, (1, 0, 0), atol=1e-6)
    assert rotor.kf_per_rpm2 == pytest.approx(1.69e-7, rel=1e-3)


def test_use_parent_model_frame_holds_in_sdf_1_6():
    rotor, = case('stale_axis_flag', ('"1.7"', '"1.6"'), ('<xyz>0 0 1', '<xyz>1 0 0')).rotors
    assert_allclose(rotor.axis, (1, 0, 0), atol=1e-6)


def test_a_servo_whose_pulses_fall_is_reversed():
    servo, = case('reversed_servo').servos
    assert servo.pwm_table == ((1000, 0.5), (2000, -0.5))


def test_a_channel_without_a_number_has_that_of_its_place():
    first = '<control><type>EFFORT</type></control><control>'
    assert case('reversed_servo', ('<control channel="0">', first)).servos[0].channel == 2


def test_a_servo_is_no_faster_than_its_joint_allows():
    vehicle = case('reversed_servo', ('</upper>', '</upper><velocity>0.5</velocity>'),
                   ('</p_gain>', '</p_gain><cmd_max>1e80</cmd_max>'))
    assert vehicle.servos[0].max_rate == 0.5


def test_px4s_plugin_for_classic_gives_servos():
    text = (CASES / 'gazebo' / 'reversed_servo.sdf').read_text().partition('<plugin')[0] + """
      <plugin filename="libgazebo_mavlink_interface.so"><control_channels><channel>
      <joint_name>hinge</joint_name><joint_control_type>position</joint_control_type>
      <joint_control_pid><p>10</p><cmdMax>2</cmdMax></joint_control_pid>
      </channel></control_channels></plugin></model></sdf>"""
    servo, = vehicle_from_text(text, 'a.sdf').servos
    assert (servo.joint, servo.time_constant, servo.max_rate) == ('hinge', 0.1, 2)


@pytest.mark.parametrize('start', [b'', b'\xef\xbb\xbf', b'\r\n<!-- a -->  <!-- b -- c -->'])
def test_comments_may_come_before_the_declaration(start):
    content = start + (CASES / 'gazebo' / 'comment_first.sdf').read_bytes()
    assert vehicle_from_text(content, 'a.sdf').mass == 1


def test_a_prefix_may_have_two_colons():
    vehicle = case('comment_first', ('</model>', '<gz::priority>1</gz::priority></model>'))
    assert '<priority> in <model>' in vehicle.warnings[0]


def test_motors_with_one_number_share_a_channel():
    rotors = case('twin_one_number').rotors
    assert [(rotor.link, rotor.channel) for rotor in rotors] == [('left', 1), ('right', 1)]


def test_a_link_that_leans_on_its_joint_pushes_along_the_joint():
    rotor = case('twin_one_number', ('"1.9"', '"1.6"'), ('0.3 0 0 0 0', '0.3 0 0.2 0 0'),
                 ('</xyz>', '</xyz><use_parent_model_frame>1</use_parent_model_frame>')).rotors[0]
    upright = case('twin_one_number').rotors[0]
    assert_allclose(rotor.axis, (0, 0, 1), atol=1e-9)
    assert rotor.kf_per_rpm2 == pytest.approx(upright.kf_per_rpm2 * math.cos(0.2))
    assert rotor.joint == 'left_j'


def test_a_lidar_keeps_its_mask_in_the_converted_file():
    assert vehicle_from_text(case('masked_lidar').urdf, 'again').optics[0].visibility_mask == 7


def test_a_pitot_tubes_noise_is_in_hpa():
    assert case('airspeed_noise').constants['airspeed.noise'] == pytest.approx(1)


def test_the_mean_of_a_lidars_noise_is_added_to_its_ranges():
    down = '<pose>0 0 0 0 1.5707963267948966 0</pose><lidar>'
    vehicle = case('lidar_mean', ('<lidar>', down), ('<stddev>0.01', '<stddev>0'),
                   ('<resolution>0.01', '<resolution>0.0016'))
    assert_allclose(aloft(vehicle, position=(0, 0, 5)).ranges('l'), 5.3, rtol=1e-6)


@pytest.mark.parametrize('elevation', [0, 2000])
def test_a_barometer_counts_from_its_reference_altitude(elevation):
    sim = Simulation(load_vehicle(CASES / 'gazebo' / 'baro_reference.sdf'))
    sim['atmosphere.elevation'] = elevation
    sim.reset(position=(0, 0, 0))
    assert sim['barometer.pressure'] == pytest.approx(79501, abs=1)  # U.S. Standard Atmosphere


@pytest.mark.parametrize('name', ['classic_wing', 'reversed_servo', 'twin_one_number',
                                  'stale_axis_flag', 'lidar_mean'])
def test_a_damaged_copy_loads_or_is_explained(tmp_path, name):
    survives(tmp_path / 'a.sdf', (CASES / 'gazebo' / f'{name}.sdf').read_bytes(), load_vehicle, 15,
             long_count=600)
