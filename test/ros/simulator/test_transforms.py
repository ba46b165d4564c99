import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from drone_sim.messages.frames import tf_fields
from drone_sim.ros.transport.conversion import to_message
from drone_sim.ros.transport.inbox import ALL_LATCHED, LATCHED
from support import quad_text
from support.ros import ALOFT, position, seconds, xyz, xyzw


def joint(parent, child, kind, origin, more=''):
    return (f'<link name="{child}"/><joint name="{child}_joint" type="{kind}">'
            f'<parent link="{parent}"/><child link="{child}"/><origin {origin}/>{more}</joint>')


LIMIT = '<limit lower="-2" upper="2" effort="1" velocity="50"/>'
# Markers on a mast; and others on a gimbal, whose second joint follows its first.
GIMBALLED = quad_text(
    '<servo joint="pan_joint"/><imu link="mast" rate="50" gyro_noise="0.01"/>'
    '<gnss link="mast" rate="50" home_latitude="1" home_longitude="2"/>'
    '<motion_capture name="top" link="mast" rate="50"/>'
    '<motion_capture name="tip" link="tip" xyz="0.02 0 0.01" rpy="0.1 0 0" rate="50"/>',
    rest=joint('body', 'mast', 'fixed', 'xyz="0 0.1 0.2" rpy="0.3 0 1"')
    + joint('mast', 'pan', 'revolute', 'xyz="0.1 0 0" rpy="0 0.4 0"',
            f'<axis xyz="0 1 1"/>{LIMIT}')
    + joint('pan', 'tilt', 'revolute', 'xyz="0 0 0.1"',
            f'<axis xyz="1 0 0"/>{LIMIT}<mimic joint="pan_joint" multiplier="-0.5" offset="0.2"/>')
    + joint('tilt', 'stuck', 'prismatic', 'xyz="0.03 0 0"', LIMIT)
    + joint('stuck', 'tip', 'fixed', 'xyz="0.05 0 0"'))


def by_child(messages):
    return {stamped.child_frame_id: stamped for message in messages
            for stamped in message.transforms}


def pose_in_root(tree, frame):
    place, turn = np.zeros(3), Rotation.identity()
    while frame in tree:
        step, frame = tree[frame].transform, tree[frame].header.frame_id
        place = Rotation.from_quat(xyzw(step.rotation)).apply(place) + xyz(step.translation)
        turn = Rotation.from_quat(xyzw(step.rotation)) * turn
    return frame, place, turn


def test_without_robot_state_publisher_tf_leads_to_where_each_sensor_measures(probe):
    static, moving = probe.listen(TFMessage, '/tf_static', LATCHED), probe.listen(TFMessage, '/tf')
    poses = {frame: probe.listen(PoseStamped, f'motion_capture/{name}') for name, frame in (
        ('top', 'a/mast'), ('tip', 'a/tip_motion_capture_tip'))}
    probe.simulate({**ALOFT, 'robot_description': GIMBALLED, 'frame_prefix': 'a/', 'gravity': 0,
                    'publish_rate': 50, 'initial_angular_velocity': [0.5, 1, 2]})
    joints = probe.listen(JointState, 'joint_states')
    probe.publisher(JointState, 'joint_commands').publish(
        JointState(name=['pan_joint'], position=[0.8]))
    probe.until(lambda: static and moving and joints and joints[-1].position[0] == 0.8)
    stamp = seconds(joints[-1]) + 0.1
    probe.idle(0.3)
    probe.until(lambda: seconds(joints[-1]) > stamp + 0.1)

    tree = by_child([static[-1], *(message for message in moving
                                   if abs(seconds(message.transforms[0]) - stamp) < 1e-6)])
    for frame, measured in poses.items():
        (pose,) = (message.pose for message in measured if abs(seconds(message) - stamp) < 1e-6)
        root, place, turn = pose_in_root(tree, frame)
        assert root == 'odom'
        assert_allclose(place, xyz(pose.position), atol=1e-9)
        assert (turn.inv() * Rotation.from_quat(xyzw(pose.orientation))).magnitude() < 1e-9


def test_the_links_are_left_to_a_node_that_publishes_the_description_and_tf(probe):
    static, moving = probe.listen(TFMessage, '/tf_static', LATCHED), probe.listen(TFMessage, '/tf')
    probe.simulate({'robot_description': GIMBALLED, 'publish_rate': 20})
    probe.until(lambda: 'pan' in by_child(moving) and 'mast' in by_child(static))
    probe.node.create_publisher(TFMessage, '/tf', 10)
    description = probe.node.create_publisher(String, 'robot_description', LATCHED)
    probe.until(lambda: [*by_child(moving[-1:]), *by_child(static[-1:])] == [
        'body', 'tip_motion_capture_tip'])
    probe.node.destroy_publisher(description)
    probe.until(lambda: 'pan' in by_child(moving[-1:]) and 'mast' in by_child(static[-1:]))
    assert 'Something else' not in probe.log


def test_an_estimator_can_own_odom_while_the_truth_stays_on_its_topics(probe):
    static = probe.listen(TFMessage, '/tf_static', ALL_LATCHED)
    moving, imus = probe.listen(TFMessage, '/tf'), probe.listen(Imu, 'imu')
    in_world = [probe.listen(kind, topic) for kind, topic in (
        (PoseStamped, 'motion_capture'), (TwistStamped, 'world_twist'), (Odometry, 'odom'),
        (TwistStamped, 'gnss/velocity'))]
    markers = probe.listen(MarkerArray, 'obstacles', LATCHED)
    estimates = probe.node.create_publisher(TFMessage, '/tf', 10)
    probe.node.create_timer(0.02, lambda: estimates.publish(
        to_message(TFMessage, tf_fields([('odom', 'body')], [9, 9, 9, 0, 0, 0, 1]))))
    states = probe.simulate({'robot_description': GIMBALLED, 'publish_tf': False,
                             'world_frame': 'map', 'world': 'yard', 'publish_rate': 50})
    probe.until(lambda: all(in_world) and imus and markers and static)
    probe.newer(states, states[-1], 1.5)

    assert {stamped.header.frame_id for message in moving for stamped in message.transforms
            if stamped.child_frame_id == 'body'} == {'odom'}
    assert pose_in_root(by_child(static + moving), imus[-1].header.frame_id)[0] == 'odom'
    assert {messages[-1].header.frame_id for messages in (*in_world, markers[-1].markers)} == {
        'map'}
    assert_allclose(position(states[-1])[:2], 0, atol=1e-9)
    assert 'Something else' not in probe.log

    state = Odometry()
    state.header.frame_id = 'odom'
    probe.publisher(Odometry, 'set_state').publish(state)
    probe.until_logged('its frame is "odom"; give it in "map"')


def test_another_parent_for_the_body_gets_a_warning_and_other_transforms_none(probe):
    frames = [('map', 'odom'), ('base_link', 'antenna')]
    moving = probe.node.create_publisher(TFMessage, '/tf', 10)
    probe.node.create_timer(0.05, lambda: moving.publish(
        to_message(TFMessage, tf_fields(frames, [0, 0, 0, 0, 0, 0, 1] * len(frames)))))
    probe.simulate()
    probe.until(lambda: moving.get_subscription_count())
    probe.idle(0.5)
    assert 'Something else' not in probe.log
    frames.append(('odom', 'base_link'))
    probe.until_logged('from "odom" to "base_link", so that frame leaps')
    assert 'set publish_tf to false' in probe.log and 'on /tf are: /probe.' in probe.log

    probe.node.create_publisher(TFMessage, '/tf_static', LATCHED).publish(to_message(
        TFMessage, tf_fields([('base_footprint', 'base_link')], [0, 0, 0, 0, 0, 0, 1])))
    probe.until_logged('from "base_footprint" to "base_link"')
