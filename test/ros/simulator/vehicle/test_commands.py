import math

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from numpy.testing import assert_allclose
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import FluidPressure, JointState
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from drone_sim import load_vehicle
from drone_sim.ros.transport.inbox import LATCHED
from support import CASES, RADPS, need
from support.ros import ALOFT, LOCKSTEP, position, seconds


def send_until(probe, publisher, message, speeds, rpm):
    def has_arrived():
        publisher.publish(message)
        probe.idle(0.02)
        return speeds and np.allclose(speeds[-1].data, rpm, atol=1e-3)

    probe.until(has_arrived)


def test_every_kind_of_command_and_publisher_reaches_the_rotors(probe):
    speeds = probe.listen(Float64MultiArray, 'rpm')
    probe.simulate()
    for qos, rpm in ((10, [1e3, 2e3, 3e3, 4e3]), (qos_profile_sensor_data, [4e3, 3e3, 2e3, 1e3])):
        send_until(probe, probe.publisher(Float64MultiArray, 'cmd_rpm', qos),
                   Float64MultiArray(data=rpm), speeds, rpm)
    joints = probe.publisher(JointState, 'joint_commands')
    send_until(probe, joints, JointState(velocity=[100.0, 200.0, 300.0, 400.0]), speeds,
               np.array([100, 200, 300, 400]) / RADPS)
    send_until(probe, joints, JointState(name=['rotor_3_joint', 'rotor_0_joint'],
                                         velocity=[150.0, 250.0]),
               speeds, np.array([250, 200, 300, 150]) / RADPS)
    assert 'WARN' not in probe.log


def test_actuators_are_in_radps(probe):
    kind = need('actuator_msgs.msg').Actuators
    speeds = probe.listen(Float64MultiArray, 'rpm')
    probe.simulate()
    send_until(probe, probe.publisher(kind, 'actuators'), kind(velocity=[300.0] * 4), speeds,
               300 / RADPS)
    assert_allclose(speeds[-1].data, 2864.789, atol=0.05)


def test_motors_with_one_number_follow_one_actuator(probe):
    kind = need('actuator_msgs.msg').Actuators
    speeds = probe.listen(Float64MultiArray, 'rpm')
    probe.simulate({'vehicle': str(CASES / 'gazebo' / 'twin_one_number.sdf')})
    send_until(probe, probe.publisher(kind, 'actuators'), kind(velocity=[300.0]), speeds,
               300 / RADPS)
    assert len(speeds[-1].data) == 2


def test_bad_commands_are_dropped_with_one_warning_and_the_last_good_one_holds(probe):
    speeds = probe.listen(Float64MultiArray, 'rpm')
    states = probe.simulate()
    rpm, joints = (probe.publisher(*topic) for topic in ((Float64MultiArray, 'cmd_rpm'),
                                                         (JointState, 'joint_commands')))
    send_until(probe, rpm, Float64MultiArray(data=[3e3] * 4), speeds, 3000)
    for data in [[1.0] * 3, [], [1.0] * 5, [math.nan, 1.0, 1.0, 1.0], [math.inf] * 4] * 2:
        rpm.publish(Float64MultiArray(data=data))
    joints.publish(JointState(name=['rotor0_joint'], velocity=[1.0]))
    probe.until_logged('Did you mean "rotor_0_joint"')
    probe.newer(states, states[-1], 0.2)
    assert_allclose(speeds[-1].data, 3000)
    assert probe.log.count('on cmd_rpm was dropped') == 1

    send_until(probe, rpm, Float64MultiArray(data=[9e3, -5.0, 3e3, 3e3]), speeds,
               [6396.667, 0, 3000, 3000])
    assert 'Rotor 0 was asked for 9000 rpm, which is clamped' in probe.log


@pytest.mark.parametrize(('topic', 'message', 'said'), [
    ('cmd_rpm', Float64MultiArray(data=[513.0] * 4), 'rad/s sent as rpm'),
    ('joint_commands', JointState(velocity=[4899.0] * 4), 'Is it rpm?'),
])
def test_the_wrong_unit_is_pointed_out(probe, topic, message, said):
    probe.simulate()
    publisher = probe.publisher(type(message), topic)
    assert said not in probe.log
    publisher.publish(message)
    probe.until_logged(said)


def test_the_rotors_stop_when_commands_time_out(probe, f450):
    speeds = probe.listen(Float64MultiArray, 'rpm')
    states = probe.simulate({**ALOFT, **LOCKSTEP, 'command_timeout': 0.1, 'initial_rpm': 4899.19})
    start = probe.answer(probe.publisher(JointState, 'joint_commands'), states,
                         f450.hover_rpm * RADPS)
    while seconds(states[-1]) < 0.099:
        probe.after(states, lambda: probe.call('step'))
    assert position(states[-1])[2] == pytest.approx(position(start)[2], abs=1e-6)
    assert 'rotors stop' not in probe.log
    probe.after(states, lambda: probe.call('step'))
    probe.until(lambda: speeds[-1].data[0] == pytest.approx(4899.19 * math.exp(-0.8), abs=0.1))
    probe.until_logged('rotors stop')


def test_an_aeroplane_reads_the_wind_on_its_pitot_tube(probe):
    pressures, speeds = probe.listen(FluidPressure, 'airspeed'), probe.listen(
        TwistStamped, 'airspeed/velocity')
    probe.simulate({'vehicle': 'aeroplane', 'wind.x': -3.0, 'contact.friction': 1.0})
    probe.until(lambda: min(len(pressures), len(speeds)) > 25)
    assert pressures[-1].fluid_pressure == pytest.approx(0.5 * 1.225 * 9, rel=0.02)
    assert speeds[-1].twist.linear.x == pytest.approx(3, rel=0.01)


def test_servos_take_positions_and_show_on_joint_states(probe, tmp_path):
    kind = need('actuator_msgs.msg').Actuators
    (tmp_path / 'a.urdf').write_text(load_vehicle('tricopter').urdf.replace('</robot>', (
        '<drone_sim><imu link="tail" xyz="0 0 0.02" rate="50"/></drone_sim></robot>')))
    states, static = probe.listen(JointState, 'joint_states'), probe.listen(
        TFMessage, '/tf_static', LATCHED)
    probe.simulate({'vehicle': str(tmp_path / 'a.urdf')})
    joints, actuators = probe.publisher(JointState, 'joint_commands'), probe.publisher(
        kind, 'actuators')
    names = ['rotor_1_joint', 'tail_joint']
    for publisher, message, angle, speed in (
        (joints, JointState(name=names[1:], position=[0.1]), 0.1, 0),
        (joints, JointState(name=names, position=[0.2], velocity=[50.0]), 0.2, 50),
        (joints, JointState(name=names, position=[9.0, 0.3], velocity=[60.0, 9.0]), 0.3, 60),
        (joints, JointState(position=[math.nan], velocity=[70.0] * 3), 0.3, 70),
        (actuators, kind(position=[-5.0]), -0.7, 70),
        (actuators, kind(position=[0.4], velocity=[80.0] * 3), 0.4, 80),
    ):
        def has_arrived(publisher=publisher, message=message, wanted=(angle, speed)):
            publisher.publish(message)
            probe.idle(0.02)
            return states and np.allclose([states[-1].position[3], states[-1].velocity[1]],
                                          wanted, rtol=0.01)

        probe.until(has_arrived)
    assert states[-1].name[3:] == ['tail_joint']
    mount = probe.until(lambda: static)[-1].transforms[0]
    assert (mount.header.frame_id, mount.transform.translation.z) == ('tail', pytest.approx(0.02))
