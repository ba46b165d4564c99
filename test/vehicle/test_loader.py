import codecs
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, load_vehicle
from drone_sim.vehicle.loader import inspect_vehicle, vehicle_from_text
from drone_sim.vehicle.starter import starter
from support import CASES, HOVER, KF, RADPS, G, quad, quad_text

XACRO = '<robot name="quad" xmlns:xacro="http://www.ros.org/wiki/xacro">'


def load(tmp_path, content, name='my quad.urdf', **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_vehicle(path, **options)


@pytest.mark.parametrize(('old', 'new', 'said'), [
    ('spin="ccw"', 'spin="left"', ['rotor 0 (link "body")', '"cw" or "ccw"']),
    ('max_rpm', 'max_rmp', ['rotor 0', 'Did you mean "max_rpm"']),
    ('<rotor link="body"', '<rotor link="bdoy"', ['no link "bdoy"', 'Did you mean "body"']),
    ('kf_per_rpm2="1e-07"', '', ['thrust constant is missing']),
    ('kf_per_rpm2="1e-07"', 'kf_per_rpm2="-1"', ['kf_per_rpm2', 'more than 0']),
    ('max_rpm="8000"', 'kf_per_radps2="1e-5"', ['state the same thing']),
    ('max_rpm="8000"', 'time_constant_up="0.1"', ['time_constant_down is missing']),
    ('value="1.0"', 'value="1,5"', ['link "body"', 'decimal point']),
    ('value="1.0"', 'value="nan"', ['<mass>', '0 or more']),
    ('value="1.0"', 'value="0"', ['no link has any mass']),
    ('ixx="0.01"', 'ixx="0"', ['principal moments']),
    ('version="1"', 'version="2"', ['version', 'update drone_sim']),
    ('</drone_sim>', '<darg linear="1"/></drone_sim>', ['<darg>', 'Did you mean "drag"']),
    ('</drone_sim>', '<drag linear="1"/></drone_sim><drone_sim><drag linear="2"/></drone_sim>',
     ['linear is given twice']),
    ('</drone_sim>', '<gnss link="body" rate="5"/></drone_sim>', ['home_latitude is missing']),
    ('</robot>', '<link name="loose"/></robot>', ['not connected']),
    ('</robot>', '', ['not valid XML', 'line 1']),
    ('<robot name="quad">', XACRO + '<xacro:nothing/>', ['unknown macro']),
    ('<robot name="quad">', XACRO + '<xacro:include filename="gone.xacro"/>', ['gone.xacro']),
    ('<robot name="quad">', XACRO + '<xacro:include filename="my quad.urdf"/>',
     ['include itself']),
    ('<robot name="quad">', XACRO + '<xacro:include filename="$(find gone)/a"/>', ['"gone"']),
    ('<robot name="quad">', XACRO + '<a b="$(arg size)"/>', ['size:=VALUE']),
    ('<robot name="quad">', XACRO + '<xacro:arg name="size"/><a b="$(arg size)"/>',
     ['size:=VALUE']),
    ('<robot', '<!DOCTYPE r [<!ENTITY a "b">]><robot', ['entity']),
    ('</robot>', '<a value="b < c"/></robot>', ['invalid token', 'write < as &lt;']),
    ('</robot>', '<a>' * 200, ['nest past the limit']),
])
def test_a_mistake_is_named_with_its_place_and_remedy(tmp_path, old, new, said):
    with pytest.raises(DescriptionError) as error:
        load(tmp_path, quad_text().replace(old, new))
    for part in ('my quad.urdf', *said):
        assert part in str(error.value)


@pytest.mark.parametrize('saved', [
    lambda text: codecs.BOM_UTF8 + text.encode(),
    lambda text: text.encode('utf-16'),
    lambda text: f'\n <?xml version="1.0"?><!-- run --fast ---->{text}'.encode(),
    lambda text: text.replace('><', '>\r\n\t<').encode(),
    lambda text: text.replace('<robot', '<robot xmlns="http://www.ros.org"').encode(),
    lambda text: text.replace('"cw"', '" CW "').encode(),
    lambda text: f'<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->{text}'.encode('latin1'),
])
def test_files_as_people_save_them_load_alike(tmp_path, saved):
    assert_allclose(load(tmp_path, saved(quad_text()), 'QUAD.URDF').allocation, quad().allocation)


def test_unknown_names_suggest_the_nearest():
    with pytest.raises(DescriptionError, match='Did you mean "crazyflie"'):
        load_vehicle('crazyfly')
    with pytest.raises(DescriptionError, match='Did you mean "arm_length"'):
        load_vehicle('f450', {'arm_lenght': 0.3})


def test_three_forms_of_a_constant_agree():
    ct = KF * 3600 / (1.225 * 0.3**4)
    for form in (f'kf_per_radps2="{KF / RADPS**2}"', f'ct="{ct}" diameter="0.3"'):
        text = quad_text().replace(f'kf_per_rpm2="{KF}"', form)
        assert_allclose(vehicle_from_text(text, 'a').hover_rpm, HOVER)


def test_the_order_of_entries_is_the_order_of_rotors_whatever_the_links():
    links = ''.join(f'<link name="{name}"/><joint name="{name}" type="continuous"><parent '
                    f'link="body"/><child link="{name}"/><axis xyz="0 0 1"/></joint>'
                    for name in 'ab')
    vehicle = quad(''.join(f'<rotor link="{name}" spin="cw" kf_per_rpm2="1e-7"/>'
                           for name in 'ba'),
                   rest=links)
    assert [rotor.joint for rotor in vehicle.rotors[4:]] == ['b', 'a']


def test_sixteen_rotors_on_any_axis_and_no_more():
    extra = '<rotor link="body" rpy="0 1.5707963267948966 0" spin="cw" kf_per_rpm2="1e-7"/>'
    vehicle = quad(extra * 12)
    assert_allclose(vehicle.rotors[15].axis, (1, 0, 0), atol=1e-15)
    assert_allclose(vehicle.hover_rpm, [HOVER] * 4 + [0] * 12, atol=1e-3)
    with pytest.raises(DescriptionError, match='limit of 16'):
        quad(extra * 13)


def test_hover_balances_an_offset_centre_of_mass():
    thrust = KF * quad(center=(0.05, 0, 0)).hover_rpm**2
    assert_allclose(thrust, G * np.array([1.25, 0.75, 1.25, 0.75]) / 4)


def test_a_floating_joint_marks_the_body_frame():
    vehicle = quad(rest='<link name="world"/><joint name="j" type="floating">'
                        '<parent link="world"/><child link="body"/><origin xyz="1 2 3"/></joint>')
    assert (vehicle.body_frame, *vehicle.center_of_mass) == ('body', 0, 0, 0)


def test_packages_in_sight_need_no_workspace(tmp_path):
    for folder, name in (('my repo', 'parts'), ('other', 'mine')):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / 'package.xml').write_text(f'<package><name>{name}</name></package>')
    (tmp_path / 'my repo' / 'body.STL').touch()
    (tmp_path / 'my repo' / 'quad.urdf').write_text(quad_text(
        link='<visual><geometry><mesh filename="package://parts/body.STL"/></geometry></visual>'))
    for address in ('$(find parts)', 'package://parts'):
        vehicle = load(tmp_path, f'{XACRO}<xacro:include filename="{address}/quad.urdf"/></robot>',
                       'other/a.xacro')
        assert f'file://{tmp_path}/my repo/body.STL' in vehicle.urdf and vehicle.notes == ()


def test_includes_that_multiply_are_refused(tmp_path):
    for level in range(25):
        (tmp_path / f'{level}.xacro').write_text(
            XACRO + f'<xacro:include filename="{level + 1}.xacro"/>' * 2 * (level < 24)
            + '</robot>')
    with pytest.raises(DescriptionError, match='limit of 1000'):
        load_vehicle(tmp_path / '0.xacro')


@pytest.mark.parametrize(('content', 'said'), [
    ('<robot>' + '<a/>' * 4_700_000 + '</robot>', '150000 elements'),
    ('<robot>' + '<!---->' * 160_000 + '</robot>', '150000 elements'),
    ((CASES / 'runs' / 'fan.xacro').read_text(), '2000 macro calls'),
    (XACRO + '<xacro:property name="p0" value="' + 'a' * 1000 + '"/>' + ''.join(
        f'<xacro:property name="p{n + 1}" value="${{p{n}}}${{p{n}}}"/>' for n in range(40))
     + '<a b="${p40}"/></robot>', 'characters'),
    (XACRO + '<xacro:property name="p0"><a/></xacro:property>' + ''.join(
        f'<xacro:property name="p{n + 1}"><b>' + f'<xacro:insert_block name="p{n}"/>' * 2
        + '</b></xacro:property>' for n in range(40))
     + '<xacro:insert_block name="p40"/></robot>', 'limit of'),
    (XACRO + '<xacro:macro name="m0">' + '<a/>' * 500 + '</xacro:macro>' + ''.join(
        f'<xacro:macro name="m{n + 1}"><xacro:m{n}/><xacro:m{n}/></xacro:macro>' for n in range(9))
     + '<xacro:m9/></robot>', '50000 copied elements'),
    ('<robot><link name="a">' + '<collision/>' * 5001 + '</link></robot>', 'more collisions'),
    ('<sdf version="1.9"><model>' + '<link/>' * 5001 + '</model></sdf>', 'more links'),
], ids=['elements', 'comments', 'macros', 'text', 'blocks', 'wide macros', 'shapes', 'links'])
def test_a_file_that_would_grow_without_bound_is_refused(tmp_path, content, said):
    with pytest.raises(DescriptionError, match=f'my quad.urdf: .*{said}'):
        load(tmp_path, content)


def arm(origin, kind='fixed', inside='', name='arm', parent='body'):
    return (f'<link name="{name}"><inertial><origin xyz="1 0 0"/><mass value="1"/></inertial>'
            f'</link><joint name="{name}" type="{kind}"><parent link="{parent}"/><child '
            f'link="{name}"/><origin {origin}/><axis xyz="0 0 2"/>{inside}</joint>')


def test_a_quaternion_turns_an_origin_and_reaches_other_readers_as_rpy():
    vehicle = quad(rest=arm('quat_xyzw="0 0 1 1"'))
    assert_allclose(vehicle.center_of_mass, (0, 0.5, 0), atol=1e-12)
    assert 'quat_xyzw' not in vehicle.urdf and 'quat_xyzw' not in ' '.join(vehicle.warnings)


@pytest.mark.parametrize(('mimic', 'said'), [
    ('joint="" multiplier="" offset=""', False), ('joint="nope" offset="1"', True)])
def test_a_joint_that_mimics_no_joint_stays_at_zero(mimic, said):
    vehicle = quad(rest=arm('', 'continuous', f'<mimic {mimic}/>'))
    assert_allclose(vehicle.center_of_mass, (0.5, 0, 0))
    assert ('mimics "nope"' in ' '.join(vehicle.warnings)) == said


def test_a_joint_that_mimics_stands_at_its_offset():
    vehicle = quad(rest=arm('', 'continuous', name='first')
                   + arm('', 'continuous', '<mimic joint="second" multiplier="2" offset="0.1"/>')
                   + arm('', 'prismatic', '<mimic joint="first" offset="0.4"/>', 'second'))
    assert_allclose(4 * vehicle.center_of_mass, (2 + np.cos(0.9), np.sin(0.9), 0.4))


@pytest.mark.parametrize(('options', 'said'), [
    ({'rotor': 'rpy="0 5 0"'}, '<rotor>: 5 looks like degrees'),
    ({'settings': '<imu link="body" rate="9" rpy="180 0 0"/>'}, '<imu>: 180 looks like degrees'),
    ({'rest': arm('rpy="0 0 -22.5"')}, 'write -0.392699')])
def test_an_angle_in_degrees_gets_a_warning(options, said):
    assert said in ' '.join(quad(**options).warnings)


def test_angles_in_radians_get_none():
    for angle in ('3', '3.14', '4.71', '6.28', '7.854', '-1.5708'):
        assert 'degrees' not in ' '.join(quad(rest=arm(f'rpy="0 0 {angle}"')).warnings)


def test_every_rotor_on_a_tilting_joint_is_named():
    vehicle = load_vehicle(CASES / 'files' / 'shared_tilt_joint.urdf')
    assert 'Rotor 0, 1: tilting' in vehicle.warnings[0]


@pytest.mark.parametrize(('name', 'hubs'), [
    ('cad_revolute_props.urdf', [(0.3, -0.3), (-0.1, 0.1), (0.3, 0.1), (-0.1, -0.3)]),
    ('placeholder_names.urdf', None)])
def test_the_starter_loads_with_the_rotors_where_the_file_has_them(tmp_path, name, hubs):
    path = shutil.copy(CASES / 'files' / name, tmp_path)
    _, text = starter(inspect_vehicle(str(path), {}))
    vehicle = load(tmp_path, text, 'starter.urdf.xacro')
    assert vehicle.mass == pytest.approx(1) and vehicle.can_balance
    assert ('made up' in text) == (hubs is None)
    if hubs:
        assert_allclose([rotor.position[:2] for rotor in vehicle.rotors], hubs)
