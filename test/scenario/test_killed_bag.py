"""A scenario's bag is whole at any moment."""

import resource
import subprocess
import sys
import time

import numpy as np
import yaml

from drone_sim.logs.bag.reader import described_in, read_bag
from drone_sim.logs.units import Hints
from drone_sim.scenario import load_scenario, run_scenario
from support import drone_sim, need


def listed_counts(bag):
    summary = yaml.safe_load((bag / 'metadata.yaml').read_text())['rosbag2_bagfile_information']
    return {topic['topic_metadata']['name']: topic['message_count']
            for topic in summary['topics_with_message_count']}


def assert_reads_without_a_gap(bag):
    with (bag / 'bag.mcap').open('rb') as file:
        reader = need('mcap.reader').make_reader(file, validate_crcs=True)
        stamps = [message.log_time for *_, message in reader.iter_messages(topics=['/odom'])]
    assert stamps == [10_000_000 * sample for sample in range(len(stamps))]
    assert len(stamps) >= listed_counts(bag)['/odom'] > 0
    return len(stamps)


def test_a_killed_run_leaves_a_bag_that_opens_by_its_folder(tmp_path):
    need('rosbags'), need('mcap'), need('scipy')
    bag = tmp_path / 'bag'
    with subprocess.Popen([sys.executable, '-m', 'drone_sim', 'run', 'gust', '--set',
                           'duration=1e5', '--bag', '--output', tmp_path]) as process:
        while process.poll() is None and not (
                (bag / 'metadata.yaml').exists() and listed_counts(bag)['/odom'] > 50):
            time.sleep(0.05)
        process.kill()
    count = assert_reads_without_a_gap(bag)
    recording = read_bag(bag, described_in(bag, None), Hints())
    assert np.allclose(recording.position.times, np.arange(count) / 100)


def test_a_full_disk_leaves_a_bag_that_opens(tmp_path):
    need('rosbags'), need('mcap')
    run_scenario(load_scenario('gust'))  # so that the compiler's cache is not what fills up
    result = drone_sim('run', 'gust', '--bag', '--output', tmp_path, '--set',
                       'output.properties=[position.x]', preexec_fn=lambda: resource.setrlimit(
                           resource.RLIMIT_FSIZE, (60_000, 60_000)))
    assert result.returncode == 2 and 'make room' in result.stderr
    assert_reads_without_a_gap(tmp_path / 'bag')


def test_the_metadata_of_a_finished_bag_counts_what_its_file_holds(tmp_path):
    run_scenario(load_scenario('gust', {'duration': 0.3}), tmp_path, bag=bool(need('mcap')))
    with need('rosbags.rosbag2').Reader(tmp_path / 'bag') as reader:
        topics = [connection.topic for connection, *_ in reader.messages()]
        assert reader.duration == 300_000_001  # It counts the last nanosecond.
        latched = [connection.topic for connection in reader.connections
                   if connection.ext.offered_qos_profiles]
    assert listed_counts(tmp_path / 'bag') == {topic: topics.count(topic) for topic in topics}
    assert '/robot_description' in latched and '/odom' not in latched
