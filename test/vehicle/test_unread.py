"""Nothing in Gazebo's files is dropped without a word."""

from xml.etree import ElementTree

import pytest

from drone_sim import load_vehicle
from drone_sim.vehicle.loader import load_scenery, presets, vehicle_from_text
from drone_sim.vehicle.xml.remarks import Remarks

INERTIAL = ('<inertial><pose>0 0 0 0 0 0</pose><mass>1</mass><inertia><ixx>0.01</ixx><iyy>0.01'
            '</iyy><izz>0.02</izz></inertia></inertial>')
BOX = '<pose>0 0 1 0 0 0</pose><geometry><box><size>1 1 1</size></box></geometry>'
NOISE = '<noise type="gaussian"><mean>0.1</mean><stddev>0.1</stddev></noise>'
OPTICS = f"""<sensor name="eye" type="depth_camera"><pose>0 0 0 0 0 0</pose><camera>{NOISE}
  <image><width>4</width></image><clip><far>9</far></clip></camera></sensor>
<sensor name="scan" type="gpu_lidar"><lidar><range><max>9</max></range><scan><horizontal>
  <samples>1</samples></horizontal></scan></lidar></sensor>"""
MOTOR = """<plugin name="m" filename="gz-sim-multicopter-motor-model-system">
  <linkName>prop</linkName><jointName>shaft</jointName><turningDirection>cw</turningDirection>
  <motorNumber>0</motorNumber><motorConstant>1e-5</motorConstant></plugin>"""
SDF = f"""<sdf version="1.9"><model name="m"><frame name="f"><pose>0 0 1 0 0 0</pose></frame>
<link name="body">{INERTIAL}<collision name="c">{BOX}</collision>{OPTICS}
  <visual name="v">{BOX}<material><diffuse>1 0 0 1</diffuse></material></visual>
  <sensor name="imu" type="imu"><update_rate>9</update_rate><imu><angular_velocity><x>{NOISE}</x>
  </angular_velocity></imu></sensor></link>
<link name="prop">{INERTIAL}</link>
<joint name="shaft" type="continuous"><parent>body</parent><child>prop</child></joint>{MOTOR}
<include><uri>part.sdf</uri><name>tail</name><pose>1 0 0 0 0 0</pose></include>
<joint name="hinge" type="revolute"><parent>body</parent><child>tail::flap</child><axis>
  <xyz>0 1 0</xyz><limit><lower>-1</lower><upper>1</upper></limit></axis></joint>
<plugin name="s" filename="ArduPilotPlugin"><control channel="1"><type>POSITION</type>
  <jointName>hinge</jointName></control></plugin>
<plugin name="w" filename="gz-sim-advanced-lift-drag-system"><link_name>body</link_name><AR>7</AR>
  <eff>1</eff><num_ctrl_surfaces>1</num_ctrl_surfaces>
  <control_surface><name>hinge</name></control_surface></plugin>
</model></sdf>"""
PART = f"""<sdf version="1.9"><model name="part"><link name="flap">{INERTIAL}</link>
<plugin name="w" filename="gz-sim-lift-drag-system"><link_name>flap</link_name></plugin>
</model></sdf>"""
URDF = f"""<robot name="r"><link name="body"><inertial><mass value="1"/>
<inertia ixx="1" iyy="1" izz="1"/></inertial></link><link name="prop"/>
<joint name="shaft" type="continuous"><parent link="body"/><child link="prop"/></joint>
<gazebo>{MOTOR}</gazebo><gazebo reference="body">{OPTICS}</gazebo></robot>"""
WORLD = f"""<sdf version="1.9"><world name="w"><model name="m"><static>true</static>
<pose>1 0 0 0 0 0</pose><link name="l"><collision name="c">{BOX}</collision>
<visual name="v">{BOX}</visual></link></model>
<include><uri>post.sdf</uri><static>true</static></include></world></sdf>"""
POST = (f'<sdf version="1.9"><model name="post"><link name="l"><collision name="c">{BOX}'
        '</collision></link></model></sdf>')
FILES = {'vehicle.sdf': SDF, 'part.sdf': PART, 'vehicle.urdf': URDF, 'world.sdf': WORLD,
         'post.sdf': POST}


def warnings_of(path):
    if path.name != 'world.sdf':
        return ' '.join(load_vehicle(path).warnings)
    load_scenery(str(path), {}, remarks := Remarks())
    return ' '.join(remarks.warnings)


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize('name', ['vehicle.sdf', 'vehicle.urdf', 'world.sdf'])
def test_what_is_read_is_not_named(folder, name):
    said = warnings_of(folder / name)
    assert 'not read' not in said and 'left out' not in said


@pytest.mark.parametrize(('loaded', 'changed'), [
    ('vehicle.sdf', 'vehicle.sdf'), ('vehicle.sdf', 'part.sdf'), ('vehicle.urdf', 'vehicle.urdf'),
    ('world.sdf', 'world.sdf'), ('world.sdf', 'post.sdf')])
def test_an_unknown_element_or_attribute_is_named_wherever_it_is(folder, loaded, changed):
    def places(root):
        tops = root.findall('gazebo') if root.tag == 'robot' else [root]
        return [xml for top in tops for xml in top.iter()]

    count = len(places(ElementTree.fromstring(FILES[changed])))
    assert count >= 8
    for index in range(count):
        root = ElementTree.fromstring(FILES[changed])
        place = places(root)[index]
        place.set('strange', '0')
        ElementTree.SubElement(place, 'unknown').text = ('', '0', '1')[index % 3]
        (folder / changed).write_bytes(ElementTree.tostring(root))
        said = warnings_of(folder / loaded)
        assert '<unknown>' in said and 'strange=' in said, place.tag


def added_warnings(inside):
    """Those that it brings to a link."""
    text = f'<sdf version="1.9"><model name="m"><link name="l">{INERTIAL}{{}}</link></model></sdf>'
    plain, changed = (vehicle_from_text(text.format(part), 'a.sdf') for part in ('', inside))
    return [warning for warning in changed.warnings if warning not in plain.warnings]


def collision(surface):
    return f'<collision name="c">{BOX}<surface>{surface}</surface></collision>'


@pytest.mark.parametrize('inside', [
    '<kinematic>0</kinematic><gravity>true</gravity><velocity_decay/><light name="lamp"/>',
    collision('<contact><ode><kp>1e5</kp></ode></contact><friction><ode/></friction><bounce/>')])
def test_what_has_no_effect_is_not_named(inside):
    assert added_warnings(inside) == []


@pytest.mark.parametrize(('inside', 'said'), [
    ('<kinematic>1</kinematic>', '<kinematic> in <link>'),
    ('<kinematic>0<unknown/></kinematic>', '<kinematic> in <link>'),
    ('<unknown><light/></unknown>', '<unknown> in <link>'),
    (collision('<contact><ode/><unknown/></contact>'), '<unknown> in <contact>'),
    ('<plugin filename="libMine.so"><topic>a</topic></plugin>', 'left out: libMine.so'),
    ('<sensor name="s" type="imu"/>', 'left out: s (imu)'),
    (f'<visual name="v">{BOX}<material><pbr><metal><albedo_map>a.png</albedo_map></metal></pbr>'
     '</material></visual>', 'Textures')])
def test_what_only_resembles_that_is_named(inside, said):
    warning, = added_warnings(inside)
    assert said in warning


def test_like_warnings_are_gathered_into_one():
    warning, = added_warnings('<battery name="b"/><audio_sink/>' * 50)
    assert warning.endswith(': <battery>, <audio_sink> in <link>.')


def test_of_a_value_that_is_given_twice_the_first_holds_and_the_second_is_named():
    text = ('<sdf version="1.9"><model name="m"><link name="l">'
            + INERTIAL.replace('</mass>', '</mass><mass>2</mass>') + '</link></model></sdf>')
    vehicle = vehicle_from_text(text, 'a.sdf')
    assert vehicle.mass == 1 and '<mass> in <inertial>' in vehicle.warnings[0]


def test_a_urdfs_texture_is_warned_of():
    text = URDF.replace('<gazebo>', '<material name="m"><texture filename="a.png"/></material>'
                                    '<gazebo>')
    assert any('Textures' in warning for warning in vehicle_from_text(text, 'a.urdf').warnings)


@pytest.mark.parametrize('name', presets())
def test_no_preset_gives_a_warning(name):
    assert load_vehicle(name).warnings == ()
