import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, Simulation, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import (
    CORNERS,
    RADPS,
    G,
    aloft,
    gym_crazyflie,
    need_program,
    shared_file,
    whole_state,
    wrench,
)

INERTIAL = '<inertial><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.02"/></inertial>'
SDF_BODY = """<link name="body"><pose>0 0 0.3 0 0 0</pose>
  <inertial><mass>1</mass><inertia><ixx>0.01</ixx><iyy>0.01</iyy><izz>0.02</izz></inertia></inertial>
  <visual name="v"><geometry><mesh><uri>model://frame/gone.dae</uri></mesh></geometry></visual>
  <collision name="c"><geometry><box><size>0.2 0.2 0.1</size></box></geometry></collision>
  <sensor name="i" type="imu"><pose>0.1 0 0 0 0 0</pose><update_rate>200</update_rate><imu>
    <angular_velocity><y><noise><stddev>0.01</stddev></noise></y></angular_velocity>
  </imu></sensor><sensor name="eye" type="camera" gz:name="a"/></link>
<frame name="deck" attached_to="body"><pose degrees="true">0 0 0.05 0 0 90</pose></frame>"""


def motor(index, prefix=''):
    return (f'<plugin filename="librotors_gazebo_motor_model.so" name="m"><linkName>{prefix}'
            f'r{index}</linkName><turningDirection>{CORNERS[index][2]}</turningDirection><motorNumber>{index}'
            '</motorNumber><motorConstant>1e-5</motorConstant><momentConstant>0.02</momentConstant>'
            '<maxRotVelocity>900</maxRotVelocity><timeConstantUp>0.01</timeConstantUp>'
            '<timeConstantDown>0.03</timeConstantDown><rotorDragCoefficient>1e-4'
            '</rotorDragCoefficient><rollingMomentCoefficient>2e-6</rollingMomentCoefficient></plugin>')


def gazebo_urdf():
    return f'<robot name="g"><link name="body">{INERTIAL}</link>' + ''.join(
        f'<link name="r{n}"/><joint name="j{n}" type="continuous"><parent link="body"/><child '
        f'link="r{n}"/><origin xyz="{0.2 * CORNERS[n][0]} {0.2 * CORNERS[n][1]} 0.05"/>'
        f'<axis xyz="0 0 1"/></joint><gazebo>{motor(n)}</gazebo>'
        for n in (2, 0, 3, 1)) + '</robot>'


def write_sdf(folder, merge=True, old='', new=''):
    # On the deck, which is turned by 90°, x is the body's y.
    rotors = ''.join(
        f'<link name="r{n}"><pose relative_to="deck">{0.2 * y} {-0.2 * x} 0 0 0 0</pose><inertial>'
        f'<mass>0</mass></inertial></link><joint name="j{n}" type="revolute"><parent>body</parent>'
        f'<child>r{n}</child><axis><xyz>0 0 1</xyz><limit><lower>-1e16</lower><upper>2e308</upper>'
        '</limit></axis></joint>' for n, (x, y, _) in enumerate(CORNERS))
    plugins = ''.join(motor(n, '' if merge else 'frame::') for n in (3, 2, 1, 0))
    for name, content in (('frame', f'<pose>1 2 3 0.1 0.2 0.3</pose>{SDF_BODY}{rotors}'), (
            'drone', f'<include merge="{merge}"><uri>model://frame</uri></include>{plugins}')):
        (folder / name).mkdir(parents=True)
        (folder / name / 'model.sdf').write_text(
            f'<sdf version="1.9"><model name="{name}">{content}</model></sdf>'.replace(old, new))
    return folder / 'drone' / 'model.sdf'


def gym_urdf(name='cf2', y_sign=1):
    return (f'<robot name="{name}"><properties kf="1e-7" km="2e-9" thrust2weight="2"/><link name='
            f'"base_link">{INERTIAL}</link>' + ''.join(
                f'<link name="prop{n}_link"><inertial><origin xyz="{x} {y_sign * y} 0"/>'
                f'<mass value="0"/></inertial></link><joint name="j{n}" type="fixed">'
                f'<parent link="base_link"/><child link="prop{n}_link"/></joint>'
                for n, (x, y) in enumerate(
                    [(0.2, -0.2), (-0.2, -0.2), (-0.2, 0.2), (0.2, 0.2)])) + '</robot>')


def assert_reloads_and_is_urdf(vehicle):
    again = vehicle_from_text(vehicle.urdf, 'robot_description')
    assert_allclose(again.allocation, vehicle.allocation)
    assert ElementTree.canonicalize(again.urdf) == ElementTree.canonicalize(vehicle.urdf)
    assert subprocess.run([need_program('check_urdf'), '/dev/stdin'], input=vehicle.urdf,
                          text=True,
                          capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize(('name', 'y_sign', 'yaw_sign'), [('cf2', 1, 1), ('cf2', -1, 1),
                                                          ('racer', -1, -1)])
def test_gym_positions_come_from_the_file_and_spins_from_its_code(name, y_sign, yaw_sign):
    vehicle = vehicle_from_text(gym_urdf(name, y_sign), 'a.urdf')
    assert_allclose(vehicle.rotors[0].position, (0.2, -0.2 * y_sign, 0))
    assert_allclose(vehicle.allocation[5], yaw_sign * 2e-9 * np.array([-1, 1, -1, 1]))
    assert vehicle.thrust_to_weight == pytest.approx(2 * 9.8 / G)
    assert vehicle.warnings == ()


def test_motor_plugins_give_gazebos_forces_in_the_order_of_their_numbers():
    vehicle = vehicle_from_text(gazebo_urdf(), 'a.urdf')
    assert [(rotor.link, rotor.joint) for rotor in vehicle.rotors] == [
        (f'r{n}', f'j{n}') for n in range(4)]
    assert (vehicle.rotors[0].max_rpm * RADPS, vehicle.rotors[0].time_constant_down) == (
        pytest.approx((900, 0.03)))
    speeds, air = np.array([500, 520, 480, 450]), np.array([3, -1, 0])
    at_hubs = np.outer(1e-5 * speeds**2, (0, 0, 1)) - 1e-4 * np.outer(speeds, air)
    torque = (np.cross([(0.2 * x, 0.2 * y, 0.05) for x, y, _ in CORNERS], at_hubs).sum(axis=0)
              - 2e-6 * speeds.sum() * air + (0, 0, 2e-7 * speeds**2 @ (-1, -1, 1, 1)))
    assert_allclose(wrench(aloft(vehicle, dt=1e-7, velocity=air, rpm=speeds / RADPS)),
                    (at_hubs.sum(axis=0), torque), atol=1e-6)
    axis = ElementTree.fromstring(vehicle.urdf).find('joint[@name="j2"]/axis')
    assert axis.get('xyz') == '0 0 -1'


@pytest.mark.parametrize(('old', 'new', 'said'), [
    ('<momentConstant>0.02</momentConstant>', '', 'defaults are used for momentConstant'),
    ('<motorNumber>3', '<motorNumber>7', 'numbers 0, 1, 2, 7'),
    ('<motorNumber>3', '<jointName>j3</jointName><motorType>position</motorType><motorNumber>3',
     'type "position"'),
    ('</robot>', '<gazebo><plugin filename="libBuoyancy.so"/></gazebo></robot>',
     'forces are missing: libBuoyancy.so'),
])
def test_what_is_assumed_or_not_simulated_is_said(old, new, said):
    assert said in ' '.join(vehicle_from_text(gazebo_urdf().replace(old, new), 'a').warnings)


@pytest.mark.parametrize('merge', [True, False])
def test_sdf_is_the_same_vehicle_as_its_urdf(tmp_path, merge):
    vehicle = load_vehicle(write_sdf(tmp_path / 'my models', merge))
    assert_allclose(vehicle.allocation, vehicle_from_text(gazebo_urdf(), 'a').allocation,
                    atol=1e-20)
    assert vehicle.body_frame == ('body' if merge else 'frame::body') and vehicle.warnings == ()
    assert all(rotor.joint for rotor in vehicle.rotors)
    assert_allclose(vehicle.sensors['imu'][0].body_from_sensor.position, (0.1, 0, 0), atol=1e-12)
    assert_allclose(vehicle.constants['imu.gyro_noise'], (0, 0.01, 0))
    assert [each.name for each in vehicle.optics] == ['eye'] and 'gone.dae' in vehicle.notes[0]
    assert ElementTree.fromstring(vehicle.urdf).find('link/visual/geometry/box') is not None
    assert_reloads_and_is_urdf(vehicle)


@pytest.mark.parametrize(('old', 'new', 'said'), [
    ('model://frame<', 'model://other<', 'GZ_SIM_RESOURCE_PATH'),
    ('model://frame<', 'model://drone<', 'include itself'),
    ('relative_to="deck"', 'relative_to="dek"', 'Did you mean "deck"'),
    ('<pose>0 0 0.3', '<pose relative_to="r0">0 0 0.3', 'relative to itself'),
    ('<mass>1<', '<mass>1,5<', r'frame/model\.sdf: .*link "body".*decimal point'),
    ('<linkName>r0</linkName>', '', 'add <linkName>'),
])
def test_a_broken_sdf_is_explained(tmp_path, old, new, said):
    with pytest.raises(DescriptionError, match=said):
        load_vehicle(write_sdf(tmp_path, old=old, new=new))


@pytest.mark.parametrize(('name', 'preset'), [
    ('gym_pybullet_drones/cf2x.urdf', 'crazyflie'), ('px4_x500/x500/model.sdf', 'x500'),
    ('gym_pybullet_drones/cf2p.urdf', 'crazyflie_plus')])
def test_public_files_fly_like_their_presets(name, preset):
    # The preset x500 has no spinning links. Those are held against Gazebo's own flight.
    ends, path = [], shared_file(f'descriptions/{name}')
    public = path.read_text().replace('multicopter-motor-model', 'motor-model')
    ours = load_vehicle(preset) if preset == 'x500' else gym_crazyflie(preset)
    for vehicle in (vehicle_from_text(public, str(path)), ours):
        sim = aloft(vehicle, position=(0, 0, 0.4), velocity=(2, 1, 0), rpm=vehicle.hover_rpm)
        sim.step(vehicle.hover_rpm * (1.05, 1.04, 1.03, 1.045), 300)
        ends.append(whole_state(sim))
    assert_allclose(*ends, atol=1e-6)


@pytest.mark.parametrize(('name', 'mass', 'spins', 'warnings'), [
    ('gym_pybullet_drones/racer.urdf', 0.83, 'cw ccw cw ccw', []),
    ('rotors/hummingbird.urdf', 0.73102, 'cw ccw cw ccw', ['imu_plugin']),
    ('rotors/firefly.urdf', 1.54502, 'ccw cw ccw cw ccw cw', ['imu_plugin', 'triangle']),
    ('px4_x500/x500/model.sdf', 2.064308, 'ccw ccw cw cw', ['MotorFailure', 'navsat', 'Textures']),
])
def test_public_files_load_and_fly(name, mass, spins, warnings):
    vehicle = load_vehicle(shared_file(f'descriptions/{name}'))
    assert vehicle.mass == pytest.approx(mass, abs=1e-6)
    assert [rotor.spin for rotor in vehicle.rotors] == spins.split()
    assert len(vehicle.warnings) == len(warnings)
    assert all(word in ' '.join(vehicle.warnings) for word in warnings)
    assert_reloads_and_is_urdf(vehicle)
    sim = Simulation(vehicle, controller='position')
    sim.update({'setpoint.position.x': 1, 'setpoint.position.z': 1})
    sim.step(steps=5000)
    assert_allclose(sim.state.position[0], (1, 0, 1), atol=0.01)
