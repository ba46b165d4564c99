"""A user's models on the node, which needs nothing but their elements in the description."""

import math
import os
import signal

import pytest
from actuator_msgs.msg import Actuators
from sensor_msgs.msg import JointState, Range

from support import need, quad_text
from support.compass import COMPASS, install_compass
from support.ros import ALOFT, LOCKSTEP, seconds
from support.standard import spawn

# It hangs at rest 2.1 m below the tether's anchor, and 5 m from the radio's.
HUNG = ('<tether anchor="0 0 52.1" length="2" stiffness="100"/>'
        '<uwb name="a" link="body" rate="250" anchor="3 4 50"/>')


def with_compass(folder, *message):
    site = str(install_compass(folder, *message))
    return os.environ | {'PYTHONPATH': os.pathsep.join([site, os.getenv('PYTHONPATH', '.')])}


def test_their_properties_are_parameters_and_their_sensor_has_topics(probe, example_package):
    states = probe.simulate({**LOCKSTEP, **ALOFT, 'robot_description': quad_text(HUNG),
                             'gravity': 10, 'uwb.a.bias': 0.5})
    ranges, commands = probe.listen(Range, 'uwb/a'), probe.publisher(JointState, 'joint_commands')
    first = probe.until(lambda: ranges)[0]
    assert (first.range, first.max_range, first.header.frame_id) == (5.5, 100, 'body')
    assert probe.answer(commands, states, [0] * 4).twist.twist.linear.z == pytest.approx(0)

    assert probe.get('tether.stiffness') == 100
    assert 'must be 0 or more' in probe.set({'tether.stiffness': -1}).reason
    assert probe.set({'tether.stiffness': 0, 'uwb.a.anchor.x': 0}).successful
    falling = probe.answer(commands, states, [0] * 4)
    assert falling.twist.twist.linear.z == pytest.approx(-10 * 0.004)
    probe.until(lambda: seconds(ranges[-1]) == seconds(falling))
    assert ranges[-1].range == pytest.approx(4.5)

    spawned = probe.listen(Range, 'b/uwb/a')
    assert spawn(probe, 'b', (3.0, 0.0, 50.0), resource_string=quad_text(HUNG)).entity_name == 'b'
    assert probe.until(lambda: spawned)[0].range == pytest.approx(4)
    assert probe.get('b.tether.stiffness') == 100


def test_a_type_from_another_package_is_published_and_recorded(probe, tmp_path):
    reader, decoder = need('mcap.reader'), need('mcap_ros2.decoder')
    path = tmp_path / 'flight.mcap'
    probe.simulate({**LOCKSTEP, **ALOFT, 'robot_description': quad_text(COMPASS),
                    'record': str(path)}, env=with_compass(tmp_path))
    heard = probe.listen(Actuators, 'compass')
    assert list(probe.until(lambda: heard)[0].position) == pytest.approx(
        [0, 0, math.sin(0.5), math.cos(0.5)])
    probe.simulator.send_signal(signal.SIGINT)
    probe.simulator.wait(60)
    with path.open('rb') as file:
        (recorded,) = reader.make_reader(file, decoder_factories=[
            decoder.DecoderFactory()]).iter_decoded_messages(topics=['/compass'])
    assert list(recorded.decoded_message.position) == list(heard[0].position)


def test_a_misspelt_field_stops_the_start_though_nobody_listens(probe, tmp_path):
    environment = with_compass(tmp_path, "'std_msgs/Float64', lambda read: {'dta': 1}")
    node = probe.start('simulator_node', {'robot_description': quad_text(COMPASS)},
                       env=environment)
    assert node.wait(120) == 2
    assert 'it has no field "dta"' in probe.log and 'Traceback' not in probe.log
