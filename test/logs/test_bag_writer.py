"""Sensors in a scenario's bag, as an independent reader finds them."""

import math

import pytest

from drone_sim import InputError
from drone_sim.scenario import load_scenario, run_scenario
from support import need, quad_text, scenario_file
from support.compass import COMPASS, MESSAGE, install_compass
from support.example_package import forget_entry_points


def bag_of(folder, elements, text=''):
    reader, decoder = need('mcap.reader'), need('mcap_ros2.decoder')
    (folder / 'mine.urdf').write_text(quad_text(elements))
    run_scenario(load_scenario(scenario_file(folder, f"""vehicle: mine.urdf
duration: 0.1
properties: {{gravity: 0}}
initial: {{position: [0, 0, 100], velocity: [1, 0, 0], attitude: [0, 0, 0.2]}}
{text}""")), folder / 'out', bag=True)
    topics = {}
    with (folder / 'out' / 'bag' / 'bag.mcap').open('rb') as file:
        for _, channel, _, message in reader.make_reader(
                file, decoder_factories=[decoder.DecoderFactory()]).iter_decoded_messages():
            topics.setdefault(channel.topic, []).append(message)
    return topics


@pytest.fixture
def compass(tmp_path, monkeypatch):
    yield lambda message: monkeypatch.syspath_prepend(install_compass(tmp_path, message))
    forget_entry_points()


def test_an_added_sensor_has_its_topic_and_its_frame_until_it_fails(tmp_path, example_package):
    topics = bag_of(tmp_path, '<uwb name="a" link="body" xyz="0 0 1" rate="50" anchor="5 0 101"/>',
                    'events: [{when: time >= 0.07, set: {uwb.failed: 1}}]')
    ranges = topics['/uwb/a']
    assert [message.header.stamp.nanosec for message in ranges] == [0, 2e7, 4e7, 6e7]
    assert [message.range for message in ranges] == pytest.approx([5, 4.98, 4.96, 4.94])
    (mount,) = topics['/tf_static'][0].transforms
    assert (mount.child_frame_id, mount.transform.translation.z) == (ranges[0].header.frame_id, 1)


def test_an_event_switches_a_camera_off_and_a_barometer_on(tmp_path):
    topics = bag_of(tmp_path, '<camera link="body" rate="100" width="4" height="3" '
                              'horizontal_fov="1" max_range="9"/>',
                    'events: [{when: time >= 0.025, set: {camera.rate: 0, barometer.rate: 25}}]')
    assert [[message.header.stamp.nanosec / 1e6 for message in topics[topic]]
            for topic in ('/camera/camera_info', '/barometer')] == [[0, 10, 20], [30, 40, 80]]


def test_a_type_that_ros_lacks_is_written_from_its_definition(tmp_path, compass):
    compass(MESSAGE)
    messages = bag_of(tmp_path, COMPASS)['/compass']
    assert len(messages) == 11 and list(messages[-1].velocity) == [100]
    assert messages[-1].position == pytest.approx([0, 0, math.sin(0.6), math.cos(0.6)])


@pytest.mark.parametrize(('message', 'said'), [
    ("'my_msgs/Heading', lambda read: {}", 'my_msgs/Heading is not one of the types'),
    ("'my_msgs/Heading', lambda read: {}, definition='float64'", 'cannot be read'),
    ("'my_msgs/Heading', lambda read: {}, definition='other_msgs/Angle a'", 'cannot be read'),
    ("'std_msgs/Float64', lambda read: {'dta': 1}",
     'The topic compass is a std_msgs/Float64, and it has no field "dta"; correct'),
    ("'std_msgs/Float64', lambda read: {'data': read('rte')}", 'Did you mean "compass.rate"'),
])
def test_a_mistake_in_a_declaration_is_named(tmp_path, compass, message, said):
    compass(message)
    with pytest.raises(InputError, match=said):
        bag_of(tmp_path, COMPASS)


def test_a_sample_that_takes_time_has_the_stamp_of_its_start_or_its_middle(tmp_path):
    topics = bag_of(tmp_path, '<camera link="body" rate="20" width="4" height="3" max_range="9" '
                              'horizontal_fov="1" exposure_time="0.004" readout_time="0.01"/>'
                              '<lidar link="body" rate="25" columns="8" max_range="9" spin="cw"/>')
    assert [[message.header.stamp.nanosec / 1e6 for message in topics[topic]]
            for topic in ('/camera/color', '/camera/camera_info', '/lidar/points')] == [
        [0, 43, 93], [0, 43, 93], [0, 40]]
