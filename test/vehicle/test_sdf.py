"""SDF's rules for frames, includes and inertia."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import CASES, quad_text

INERTIAL = ('<inertial><mass>1</mass><inertia><ixx>1</ixx><iyy>1</iyy><izz>1</izz></inertia>'
            '</inertial>')


def model(inside='', rest=''):
    return (f'<sdf version="1.11"><model name="m"><link name="body">{INERTIAL}{inside}'
            f'</link>{rest}</model></sdf>')


def fixed(parent, child):
    return (f'<joint name="{parent}_{child}" type="fixed"><parent>{parent}</parent><child>{child}'
            '</child></joint>')


@pytest.mark.parametrize(('name', 'mass', 'center'), [
    ('placement_attr', 1.5, (1 / 30, 0, -2 / 30)), ('placement_nested', 1.5, (1 / 30, 0, -2 / 30)),
    ('inc_multi', 1.5, 0), ('auto', 2, 0), ('reversed', 1.1, (1 / 110, 0, 0)),
    ('canon', 2, (0.075, 0, 0)), ('modelframe', 2, (0.05, 0.025, 0)), ('inc_urdf', 1.5, 0),
    ('blank_first', 1, 0)])
def test_mass_and_centre(name, mass, center):
    vehicle = load_vehicle(CASES / 'sdf' / name)
    assert vehicle.mass == pytest.approx(mass)
    assert_allclose(vehicle.center_of_mass, center, atol=1e-9)


@pytest.mark.parametrize(('name', 'ixx', 'said'), [
    ('unused_sensor_frame.sdf', 0.01164, 'sensor "scanner": there is no frame "old_name"'),
    ('dashes_in_comment.sdf', 0.01164, ''),
    ('auto_inertia_density.sdf', 0.00564, ''), ('auto_inertia_mass.sdf', 0.00564, ''),
    ('mass_without_inertia.sdf', 0.012549, 'Gazebo would add 1 kg·m² for each: scanner'),
    ('px4_classic_motor.sdf', 0.01164, ''),
    ('reversible.sdf', 0.01164, ''),
    ('worlds/floor_and_vehicle.sdf', 0.01164, 'the rest of the world is left out: floor')])
def test_a_quad_loads_and_says_what_is_left_out(name, ixx, said):
    vehicle = load_vehicle(CASES / 'files' / name)
    assert [rotor.spin for rotor in vehicle.rotors] == ['ccw', 'ccw', 'cw', 'cw']
    assert vehicle.inertia[0, 0] == pytest.approx(ixx, abs=1e-6)
    assert_allclose(vehicle.hover_rpm, 4728.26 * vehicle.mass**0.5, atol=0.01)
    assert said in ' '.join(vehicle.warnings) if said else vehicle.warnings == ()


@pytest.mark.parametrize(('name', 'template'), [
    ('variant/variant.sdf', 'base'), ('base', 'base'), ('computed.sdf.jinja', 'computed')])
def test_a_template_is_named(name, template):
    with pytest.raises(DescriptionError, match=rf'{template}\.sdf\.jinja .* render the template'):
        load_vehicle(CASES / 'files' / 'templates' / name)


def test_an_automatic_inertia_sums_turned_solids_of_their_own_densities():
    vehicle = vehicle_from_text(model(
        '<collision name="a"><pose>1 0 0 0 1.5707963267948966 0</pose><density>3</density>'
        '<geometry><cylinder><radius>1</radius><length>2</length></cylinder></geometry>'
        '</collision><collision name="b"><geometry><box><size>1 1 1</size></box></geometry>'
        '</collision>').replace(INERTIAL, '<inertial auto="true"><density>6</density></inertial>'),
        'a.sdf')
    rod = 6 * np.pi
    assert (vehicle.mass, vehicle.center_of_mass[0]) == pytest.approx((rod + 6, rod / (rod + 6)))
    assert vehicle.inertia[0, 0] == pytest.approx(rod / 2 + 1)


def test_an_included_urdf_brings_its_rotors_and_is_placed_by_a_frame_of_its_own(tmp_path):
    (tmp_path / 'quad.urdf').write_text(quad_text(rest=(
        '<link name="top"/><joint name="j" type="fixed"><parent link="body"/><child link="top"/>'
        '<origin xyz="0 0 0.5"/></joint>')))
    (tmp_path / 'a.sdf').write_text(model(rest=(
        '<include><uri>quad.urdf</uri><placement_frame>top</placement_frame><pose>1 0 0 0 0 0'
        '</pose></include>' + fixed('body', 'quad'))))
    assert_allclose(load_vehicle(tmp_path / 'a.sdf').rotors[0].position, (1.2, -0.2, -0.5))


def test_the_body_may_be_the_child_of_several_parts_and_a_light_first_link_is_not_it():
    parts = ''.join(f'<link name="{name}"><pose>1 0 0 0 0 1</pose>{INERTIAL}</link>'
                    + fixed(name, 'body') for name in ('cam', 'gps'))
    vehicle = vehicle_from_text(model(rest=parts), 'a.sdf')
    assert (vehicle.body_frame, vehicle.center_of_mass[0]) == ('body', pytest.approx(2 / 3))
    frame = f'<link name="frame">{INERTIAL.replace(">1<", ">5<")}</link>' + fixed('frame', 'body')
    assert vehicle_from_text(model(rest=frame), 'a.sdf').body_frame == 'frame'


def imu(inside, name='imu'):
    return (f'<sensor name="{name}" type="imu"><update_rate>100</update_rate><imu>{inside}</imu>'
            '</sensor>')


@pytest.mark.parametrize(('inside', 'expected'), [
    ('<angular_velocity><x><noise type="gaussian"><mean>1</mean><bias_mean>2</bias_mean></noise>'
     '</x></angular_velocity>', {'gyro_bias': [3, 0, 0]}),
    ('<angular_velocity><x><noise type="none"><stddev>1</stddev></noise></x></angular_velocity>',
     {}),
    ('<noise><type>gaussian</type><rate><stddev>1</stddev></rate><accel><bias_stddev>2'
     '</bias_stddev></accel></noise>', {'gyro_noise': [1] * 3, 'accel_bias_stddev': [2] * 3})])
def test_an_imus_errors_in_each_form(inside, expected):
    constants = vehicle_from_text(model(imu(inside)), 'a.sdf').constants
    assert {name[4:]: value.tolist() for name, value in constants.items()} == {
        'rate': 100, **expected}


def test_an_accessorys_base_link_is_not_the_body():
    lidar = '<link name="lidar_base_link"><inertial><mass>0.1</mass></inertial></link>'
    text = model(rest=lidar + fixed('body', 'lidar_base_link')).replace(lidar, '').replace(
        '<link', lidar + '<link', 1)
    assert vehicle_from_text(text, 'a.sdf').body_frame == 'body'


def test_a_cameras_imu_is_not_the_vehicles():
    head = f'<link name="head">{imu("", "a")}<sensor name="b" type="camera"/></link>'
    vehicle = vehicle_from_text(model(rest=(
        head + f'<link name="board">{imu("")}</link>' + fixed('body', 'head')
        + fixed('body', 'board'))), 'a.sdf')
    assert vehicle.sensors['imu'][0].link == 'board' and 'a (imu)' in ' '.join(vehicle.warnings)


@pytest.mark.parametrize(('inside', 'said'), [
    ('<gravity>false</gravity>', '<gravity> in <link>'),
    ('<velocity_decay><linear>0.1</linear></velocity_decay>', '<linear> in <velocity_decay>'),
    ('<pose>0 0 0 0 0 90</pose>', '90 looks like degrees'),
    ('<battery name="b"/>', '<battery> in <link>')])
def test_what_is_not_read_is_said(inside, said):
    assert said in ' '.join(vehicle_from_text(model(inside), 'a.sdf').warnings)
