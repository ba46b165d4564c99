"""The node's live view, and its recording."""

import re
import signal

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped

from drone_sim import load_vehicle
from drone_sim.logs.bag.reader import described_in, read_bag
from drone_sim.logs.units import Hints
from support import EQUIPPED, need
from support.pages import opened
from support.ros import seconds


def test_the_view_starts_beside_a_running_node_and_steers_it(probe):
    need('viser')
    states, goals = probe.simulate(), probe.listen(PoseStamped, 'goal_pose')
    assert probe.set({'view_port': 18_000, 'view': True}).successful
    url = probe.until(lambda: re.search(r'live view is at (\S+)\s', probe.log))[1]
    with opened(url, 640, 300) as page:
        page.get_by_role('button', name='Pause').dispatch_event('click')
        probe.until(lambda: 'paused' in page.locator('input:disabled').first.input_value())
        probe.idle(0.2)
        paused_at = seconds(states[-1])
        page.get_by_role('button', name='Step').dispatch_event('click')
        probe.until(lambda: seconds(states[-1]) == pytest.approx(paused_at + 0.004, abs=1e-9))
        page.mouse.click(60, 280)
        assert probe.until(lambda: goals)[0].pose.position.z == 1


@pytest.mark.parametrize('ending', [signal.SIGKILL, signal.SIGINT])
def test_the_recording_is_whole_however_the_node_ends(probe, tmp_path, ending):
    path, reader = tmp_path / 'a.mcap', need('mcap.reader')
    states = probe.simulate({'vehicle': str(EQUIPPED), 'record': str(path), 'gravity': 1.0,
                             'initial_position': [0.0, 0.0, 100.0]})
    probe.until(lambda: seconds(states[-1]) > 0.2)
    # A kill loses the last moment, and the probe may have joined late.
    heard = states[-1]
    probe.until(lambda: seconds(states[-1]) > seconds(heard) + 2)
    probe.simulator.send_signal(ending)
    probe.simulator.wait(60)

    with path.open('rb') as file:
        assert bool(reader.make_reader(file).get_summary()) == (ending == signal.SIGINT)
        file.seek(0)
        messages = list(reader.make_reader(file, validate_crcs=True, decoder_factories=[
            need('mcap_ros2.decoder').DecoderFactory()]).iter_decoded_messages())
    assert {'/odom', '/tf', '/tf_static', '/imu', '/gnss', '/robot_description', '/joint_states'
            } <= {entry.channel.topic for entry in messages}
    odometry = [entry for entry in messages if entry.channel.topic == '/odom']
    assert len(odometry) > 100 and [entry.message.log_time for entry in odometry] == [
        4_000_000 * n for n in range(len(odometry))]
    assert odometry[round(250 * seconds(heard))].decoded_message.pose.pose.position.z == (
        heard.pose.pose.position.z)
    vehicle = described_in(path, None)
    assert vehicle.mass == load_vehicle(EQUIPPED).mass
    assert np.ptp(read_bag(path, vehicle, Hints()).position.times) > 0.4


def test_a_recording_never_replaces_a_file(probe, tmp_path):
    (path := tmp_path / 'a.mcap').write_text('mine')
    assert probe.start('simulator_node', {'record': str(path)}).wait(120) == 2
    assert 'choose another name' in probe.log and path.read_text() == 'mine'
