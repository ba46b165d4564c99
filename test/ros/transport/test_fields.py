"""The same plain values give the same message in rclpy and in a bag."""

import pytest
from rclpy.serialization import deserialize_message, serialize_message

from drone_sim import InputError
from drone_sim.logs.bag.types import MessageTypes
from drone_sim.messages.fields import put_fields
from drone_sim.ros.transport.conversion import message_class, new_item
from support import need


@pytest.fixture(scope='module')
def types():
    need('rosbags'), need('mcap')
    return MessageTypes()


def through_rclpy(type_name, fields):
    message = message_class(type_name)()
    put_fields(message, fields, new_item)
    return deserialize_message(serialize_message(message), type(message))


def through_a_bag(types, type_name, fields):
    message = types.new(type_name)
    put_fields(message, fields, types.new_item)
    data = types.store.serialize_cdr(message, message.__msgtype__)
    return deserialize_message(bytes(data), message_class(type_name))


@pytest.mark.parametrize(('type_name', 'fields', 'taken', 'expected'), [
    ('sensor_msgs/Range', {'range': 2, 'radiation_type': 1.0},
     lambda message: (message.range, message.radiation_type), (2, 1)),
    ('sensor_msgs/msg/Imu', {'angular_velocity': (1, 2, 3), 'orientation_covariance': range(9)},
     lambda message: (message.angular_velocity.z, message.orientation_covariance[5],
                      message.orientation.w), (3, 5, 1)),
    ('sensor_msgs/JointState', {'name': ['a', 'b'], 'position': [1, 0.5], 'effort': []},
     lambda message: (message.name, list(message.position)), (['a', 'b'], [1, 0.5])),
    ('geometry_msgs/PoseArray', {'poses': [{}, {'position': {'y': 4}}]},
     lambda message: [pose.position.y for pose in message.poses], [0, 4]),
    ('std_msgs/Bool', {'data': 1.0}, lambda message: message.data, True),
])
def test_values_take_the_types_of_their_fields(types, type_name, fields, taken, expected):
    message = through_rclpy(type_name, fields)
    assert taken(message) == expected
    assert through_a_bag(types, type_name, fields) == message


@pytest.mark.parametrize(('fields', 'said'), [
    ({'angular_velocity': {'w': 1}}, 'it has no field "angular_velocity.w"'),
    ({'orientation': [0, 0, 1]}, '"orientation" cannot hold'),
    ({'orientation_covariance': [1, 2, 3]}, '"orientation_covariance" cannot hold'),
    ({'angular_velocity': {'x': [1, 2]}}, '"angular_velocity.x" cannot hold'),
    ({'header': {'stamp': {'sec': float('nan')}}}, '"header.stamp.sec" cannot hold nan'),
    (2.5, 'must be given as a dict, not as 2.5'),
])
def test_a_value_that_fits_no_field_is_named(types, fields, said):
    with pytest.raises(InputError, match=said):
        through_rclpy('sensor_msgs/Imu', fields)
    with pytest.raises(InputError, match=said):
        through_a_bag(types, 'sensor_msgs/Imu', fields)


def test_a_type_that_ros_lacks_is_named():
    with pytest.raises(InputError, match='no message type "my_msgs/Ranges"; name one'):
        message_class('my_msgs/Ranges')
