from hypothesis import given
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Float64MultiArray, MultiArrayDimension

from drone_sim.messages.motion import odometry_fields
from drone_sim.ros.transport.conversion import to_stamp
from drone_sim.ros.transport.packing import NumbersReader, Packed, pack_stamp

NUMBER = st.floats(allow_nan=False, allow_infinity=False)


@given(st.text('ab/_', max_size=9), st.integers(0, 2**60), st.lists(NUMBER, min_size=13,
                                                                   max_size=13))
def test_a_packed_message_is_the_one_that_was_meant(frame, nanoseconds, numbers):
    packed = Packed(Odometry, lambda marks: odometry_fields('odom', frame, marks), 13)
    meant = Odometry(child_frame_id=frame)
    meant.header.stamp, meant.header.frame_id = to_stamp(nanoseconds), 'odom'
    pose, twist, left = meant.pose.pose, meant.twist.twist, iter(numbers)
    for part in (pose.position, pose.orientation, twist.linear, twist.angular):
        for component in part.get_fields_and_field_types():
            setattr(part, component, next(left))
    assert deserialize_message(packed.pack(pack_stamp(nanoseconds), numbers), Odometry) == meant


@given(st.lists(st.tuples(st.lists(NUMBER, min_size=2, max_size=4), st.sampled_from(['', 'rpm']))))
def test_the_reader_gives_the_data_of_any_length_and_layout(messages):
    reader = NumbersReader(3)
    for data, label in messages:
        message = Float64MultiArray(data=data)
        message.layout.dim = [MultiArrayDimension(label=label)] * bool(label)
        assert list(reader.read(serialize_message(message))) == data
