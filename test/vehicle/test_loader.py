import codecs

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import HOVER, KF, RADPS, G, quad, quad_text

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
