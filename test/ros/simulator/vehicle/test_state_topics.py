import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TwistStamped, Vector3Stamped
from nav_msgs.msg import Odometry, Path
from numpy.testing import assert_allclose
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import (
    BatteryState,
    FluidPressure,
    Imu,
    JointState,
    MagneticField,
    NavSatFix,
    Range,
)
from std_msgs.msg import Float64, Float64MultiArray, String
from tf2_msgs.msg import TFMessage

from drone_sim import Simulation
from drone_sim.ros.transport.inbox import LATCHED
from support import EQUIPPED, RADPS, G, quad_text, vector
from support.ros import ALOFT, LOCKSTEP, numbers, position, seconds, xyz, xyzw


def test_at_rest_every_topic_tells_the_same_story_on_one_stamp(probe):
    topics = {name: probe.listen(kind, name) for name, kind in (
        ('/tf', TFMessage), ('imu', Imu), ('joint_states', JointState), ('/clock', Clock),
        ('rpm', Float64MultiArray))}
    best_effort = probe.listen(Odometry, 'odom', qos_profile_sensor_data)
    states = probe.simulate(LOCKSTEP)
    probe.until(lambda: probe.call('step') and all(topics.values()) and best_effort)
    probe.idle(0.2)

    state, (transform,), imu = states[-1], topics['/tf'][-1].transforms, topics['imu'][-1]
    assert {seconds(message) for message in (transform, imu, topics['joint_states'][-1],
                                       topics['/clock'][-1], best_effort[-1])} == {seconds(state)}
    for message in (state, transform):
        assert (message.header.frame_id, message.child_frame_id) == ('odom', 'base_link')
    assert_allclose(numbers(state), [0, 0, 0.02, 0, 0, 0, 1, *[0] * 6], atol=2e-5)
    assert_allclose(xyz(transform.transform.translation), position(state))
    assert_allclose(xyz(imu.linear_acceleration), (0, 0, G), atol=1e-6)
    assert topics['joint_states'][-1].name == [f'rotor_{n}_joint' for n in range(4)]
    assert list(topics['rpm'][-1].data) == [0] * 4
    assert '4899.19' in probe.log


def test_the_twist_is_in_the_body_frame_and_a_falling_imu_reads_zero(probe):
    imus, twists = probe.listen(Imu, 'imu'), probe.listen(TwistStamped, 'world_twist')
    states = probe.simulate({
        **ALOFT, **LOCKSTEP, 'robot_description': quad_text(center=(0.05, -0.03, 0.1)),
        'initial_attitude': [0.4, -0.3, np.pi / 2], 'initial_velocity': [3, 0, 1],
        'initial_angular_velocity': [1, -2, 0.5], 'publish_rate': 1000})
    probe.until(lambda: probe.call('step') and imus and twists)
    first, second = (probe.after(states, lambda: probe.call('step')) for _ in range(2))
    in_world = [Rotation.from_quat(xyzw(state.pose.pose.orientation)).apply(
        xyz(state.twist.twist.linear)) for state in (first, second)]
    assert_allclose(np.mean(in_world, axis=0), (position(second) - position(first)) / 0.001,
                    atol=1e-5)
    assert second.twist.twist.linear.y < -2
    probe.until(lambda: seconds(twists[-1]) == seconds(second))
    assert_allclose(xyz(twists[-1].twist.linear), in_world[1])

    assert probe.set({'initial_angular_velocity': [0, 0, 0]}).successful
    probe.call('reset')
    last = probe.after(states, lambda: probe.call('step'))
    probe.until(lambda: seconds(imus[-1]) >= seconds(last))
    assert_allclose(xyz(imus[-1].linear_acceleration), 0, atol=1e-9)


def test_the_rates_are_separate(probe):
    transforms = probe.listen(TFMessage, '/tf')
    states = probe.simulate({'physics_rate': 2000, 'publish_rate': 100, 'tf_rate': 20.0})
    probe.until(lambda: len(transforms) > 10)
    assert_allclose(np.diff([seconds(state) for state in states]), 0.01)
    assert_allclose(np.diff([seconds(message.transforms[0]) for message in transforms]), 0.05)


def test_the_prefix_goes_before_link_frames_only_and_rotors_turn(probe):
    imus, joints = probe.listen(Imu, 'a/imu'), probe.listen(JointState, 'a/joint_states')
    description = probe.listen(String, 'a/robot_description', LATCHED)
    states = probe.simulate({'frame_prefix': 'p_', 'initial_rpm': 600}, 'a/odom', namespace='a')
    probe.until(lambda: imus and len(joints) > 1 and description)
    assert (states[0].header.frame_id, states[0].child_frame_id) == ('odom', 'p_base_link')
    assert (imus[0].header.frame_id, joints[0].name[0]) == ('p_base_link', 'rotor_0_joint')
    assert '<link name="base_link"' in description[0].data
    assert_allclose(joints[-1].velocity, 600 * RADPS)
    assert_allclose(np.exp(1j * np.array(joints[-1].position)),
                    np.exp(1j * 600 * RADPS * seconds(joints[-1])))


def test_the_path_is_what_was_flown(probe):
    paths = probe.listen(Path, 'path')
    probe.simulate({**ALOFT, 'robot_description': quad_text()})
    probe.until(lambda: paths and len(paths[-1].poses) > 5)
    assert paths[-1].header.frame_id == 'odom'
    for point in paths[-1].poses:
        assert point.pose.position.z == pytest.approx(50 - G * seconds(point)**2 / 2)


def test_sensors_come_at_their_own_rates_with_the_librarys_values(probe, equipped):
    kinds = {'imu': (Imu, 250), 'magnetometer': (MagneticField, 100), 'gnss': (NavSatFix, 30),
             'barometer': (FluidPressure, 50), 'range_finder': (Range, 40),
             'battery_state': (BatteryState, 10)}
    topics = {name: probe.listen(kind, name) for name, (kind, _) in kinds.items()}
    static = probe.listen(TFMessage, '/tf_static', LATCHED)
    probe.simulate({'vehicle': str(EQUIPPED), 'seed': 4, 'initial_position': [0, 0, 8],
                    'initial_rpm': 4500, 'real_time_factor': 0.5})
    probe.until(lambda: all(len(messages) > 6 for messages in topics.values()) and static)
    last = {name: messages[6] for name, messages in topics.items()}

    def at(name):
        sim = Simulation(equipped, seed=4)
        sim.reset((0, 0, 8), rpm=4500)
        sim.step(steps=round(1000 * seconds(last[name])))
        return sim

    for name, (_, rate) in kinds.items():
        assert_allclose(np.diff([seconds(sample) for sample in topics[name]]), 1 / rate, atol=9e-4)
    assert_allclose(xyz(last['imu'].linear_acceleration),
                    vector(at('imu'), 'imu.specific_force')[0])
    assert_allclose(xyz(last['imu'].angular_velocity),
                    vector(at('imu'), 'imu.angular_velocity')[0])
    assert last['imu'].orientation_covariance[0] == -1
    assert_allclose(xyz(last['magnetometer'].magnetic_field),
                    vector(at('magnetometer'), 'magnetometer.field')[0])
    assert last['barometer'].fluid_pressure == at('barometer')['barometer.pressure'][0]
    assert last['gnss'].latitude == at('gnss')['gnss.latitude'][0]
    assert last['range_finder'].range == pytest.approx(at('range_finder')['range_finder.range'][0])
    assert last['battery_state'].current == pytest.approx(
        -at('battery_state')['battery.current'][0])

    assert_allclose(last['imu'].linear_acceleration_covariance, 1e-4 * np.eye(3).ravel())
    assert_allclose(last['gnss'].position_covariance[::4], (0.25, 0.25, 1))
    assert (last['barometer'].variance, last['imu'].header.frame_id) == (9, 'imu_link')
    frames = {frame.child_frame_id: frame.transform for frame in static[-1].transforms}
    assert_allclose(xyz(frames[last['gnss'].header.frame_id].translation), (-0.05, 0, 0.1))
    beam = Rotation.from_quat(xyzw(frames[last['range_finder'].header.frame_id].rotation))
    assert_allclose(beam.apply((1, 0, 0)), (0, 0, -1), atol=1e-12)


def test_a_slung_load_has_a_frame_of_its_own(probe):
    frames = probe.listen(TFMessage, '/tf')
    probe.simulate({**LOCKSTEP, **ALOFT, 'vehicle': 'x500_slung_load'})
    probe.until(lambda: probe.call('step') and frames)
    body, load = frames[-1].transforms
    assert (load.header.frame_id, load.child_frame_id) == ('odom', 'slung_load')
    assert_allclose(np.subtract(xyz(load.transform.translation), xyz(body.transform.translation)),
                    (0, 0, -1.03), atol=1e-6)


def test_an_imu_gives_an_orientation_only_if_it_is_ideal_or_its_error_is_stated(probe):
    heading = Rotation.from_euler('z', 1.5).as_quat()
    imus = {name: probe.listen(Imu, f'imu/{name}') for name in ('ideal', 'raw', 'fused')}
    probe.simulate({**ALOFT, 'initial_attitude': [0, 0, 1], 'robot_description': quad_text(
        '<imu name="ideal" link="body" rpy="0 0 0.5" rate="100"/>'
        '<imu name="raw" link="body" rate="100" gyro_bias="0 0 0.01"/>'
        '<imu name="fused" link="body" rpy="0 0 0.5" rate="100" gyro_noise="0.01" '
        'orientation_noise="0.01 0.01 0.05"/>')})
    ideal, raw, fused = probe.until(lambda: all(imus.values()) and [
        messages[-1] for messages in imus.values()])
    assert_allclose(xyzw(ideal.orientation), heading, atol=1e-12)
    assert (raw.orientation_covariance[0], *xyzw(raw.orientation)) == (-1, 0, 0, 0, 1)
    assert_allclose(fused.orientation_covariance, np.diag([1e-4, 1e-4, 25e-4]).ravel())
    assert 1e-5 < np.linalg.norm(xyzw(fused.orientation) - heading) < 0.15

    assert probe.set({'imu.ideal.accel_noise.x': 0.1}).successful
    probe.until(lambda: imus['ideal'][-1].orientation_covariance[0] == -1)
    assert list(xyzw(imus['ideal'][-1].orientation)) == [0, 0, 0, 1]


def test_the_samples_that_go_with_a_set_state_are_of_that_state(probe):
    imus, poses = probe.listen(Imu, 'imu'), probe.listen(PoseStamped, 'motion_capture')
    states = probe.simulate({**LOCKSTEP, 'initial_attitude': [0, 0, 1], 'motion_capture.rate': 10})
    state = Odometry()
    state.pose.pose.position.z = 5.0
    moved = probe.after(states, lambda: probe.publisher(Odometry, 'set_state').publish(state))
    probe.until(lambda: imus and poses and seconds(imus[-1]) == seconds(poses[-1]) > 0)
    assert (imus[-1].orientation, poses[-1].pose) == (moved.pose.pose.orientation, moved.pose.pose)


def test_optical_flow_comes_with_its_gyro_and_its_quality(probe):
    flows, rates, qualities = (probe.listen(kind, f'optical_flow{suffix}') for kind, suffix in (
        (Vector3Stamped, ''), (Vector3Stamped, '/angular_velocity'), (Float64, '/quality')))
    probe.simulate({'robot_description': quad_text('<optical_flow link="body" rate="50"/>'),
                    'gravity': 0, 'initial_position': [0, 0, 24], 'initial_velocity': [6, 0, 0]})
    probe.until(lambda: flows and rates and qualities)
    assert_allclose(xyz(flows[0].vector), (0, -0.25, 0), atol=1e-9)
    assert_allclose(xyz(rates[0].vector), 0, atol=1e-9)
    assert (flows[0].header.frame_id, qualities[0].data) == ('body', pytest.approx(0.4))
