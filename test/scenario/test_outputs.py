import resource
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from support import EQUIPPED, ROOT, drone_sim, need, read_csv, scenario_file
from support.pages import opened

HOSTILE = '</script><img src=x onerror="document.title=1">&'
FAILING = f"""name: '{HOSTILE}'
initial: {{position: [0, 0, 9], velocity: [2, 0, 0]}}
events: [{{name: '<b>{HOSTILE}', when: time >= 0.5}}]
expect: [{{name: '={HOSTILE}', always: position.z > 8}}, {{at_end: position.x > 1}}]
sweep: {{runs: 50, vary: {{gravity: {{uniform: [0, 4]}}}}}}"""


def test_the_command_its_status_and_its_files(tmp_path):
    path, out = scenario_file(tmp_path, FAILING), tmp_path / 'out'
    result = drone_sim('run', path, '--output', out)
    assert result.returncode == 1 and 'false at t = 0.452 s, position.z = 7.99' in result.stdout
    suite = ElementTree.parse(out / 'junit.xml').find('testsuite')
    assert (suite.get('name'), suite.get('tests'), suite.get('failures')) == (HOSTILE, '3', '1')

    (out / 'parts').mkdir()
    (out / 'parts' / 'mine.npz').touch()
    before = (out / 'flight.csv').read_bytes()
    refused = drone_sim('run', path, '--output', out, '--set', 'gravity=1')
    assert refused.returncode == 2 and '--overwrite' in refused.stderr
    assert (out / 'flight.csv').read_bytes() == before
    assert drone_sim('run', path, '--output', out, '--set', 'gravity=1',
                     '--overwrite').returncode == 0
    assert (out / 'parts' / 'mine.npz').exists()


def assert_whole_rows(path):
    rows = read_csv(path)
    assert path.read_bytes().endswith(b'\n') and len(rows) > 50
    assert_allclose([float(row['time']) for row in rows], np.arange(len(rows)) / 100)
    assert all(None not in row.values() for row in rows)


def test_ctrl_c_leaves_a_readable_log_and_bag(tmp_path):
    reader, log = need('mcap.reader'), tmp_path / 'out' / 'flight.csv'
    with subprocess.Popen([sys.executable, '-m', 'drone_sim', 'run', 'gust', '--set',
                           'duration=1e5',
                           '--bag', '--output', log.parent], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (log.exists() and log.stat().st_size > 20_000):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130 and b'Traceback' not in process.stderr.read()
    assert_whole_rows(log)
    with (log.parent / 'bag' / 'bag.mcap').open('rb') as file:
        assert len(list(reader.make_reader(file).iter_messages(topics=['/odom']))) > 50


def test_a_full_disk_leaves_a_readable_log(tmp_path):
    run_scenario(load_scenario('gust'))  # so that the compiler's cache is not what fills up
    result = drone_sim('run', 'gust', '--output', tmp_path,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE,
                                                             (30_000, 30_000)))
    assert result.returncode == 2 and 'make room' in result.stderr
    assert_whole_rows(tmp_path / 'flight.csv')


def bagged(scenario, tmp_path):
    reader, decoder = need('mcap.reader'), need('mcap_ros2.decoder')
    run_scenario(scenario, tmp_path / 'out', bag=True)
    topics = {}
    with (tmp_path / 'out' / 'bag' / 'bag.mcap').open('rb') as file:
        for _, channel, _, message in reader.make_reader(
                file, decoder_factories=[decoder.DecoderFactory()]).iter_decoded_messages():
            topics.setdefault(channel.topic[1:], []).append(message)
    return topics


def test_an_independent_reader_finds_the_flight_in_the_bag(tmp_path):
    scenario = load_scenario(scenario_file(tmp_path, f"""vehicle: {EQUIPPED}
controller: position
initial: {{position: [0, 0, 3], attitude: [0, 0, 1.5707963267948966], velocity: [1, 0, 0]}}
output: {{properties: [position.x, barometer.pressure]}}"""))
    topics = bagged(scenario, tmp_path)
    assert {name: len(messages) for name, messages in topics.items()} == {
        'airspeed': 51, 'airspeed/velocity': 51,
        'odom': 101, 'tf': 101, 'joint_states': 101, 'rpm': 101, 'imu': 251, 'magnetometer': 101,
        'barometer': 51, 'gnss': 31, 'gnss/velocity': 31, 'range_finder': 41, 'battery_state': 11,
        'tf_static': 1, 'robot_description': 1}
    log = read_csv(tmp_path / 'out' / 'flight.csv')
    assert [odom.pose.pose.position.x for odom in topics['odom']] == [
        tf.transforms[0].transform.translation.x for tf in topics['tf']] == [
        float(row['position.x']) for row in log]
    assert topics['odom'][0].twist.twist.linear.y == pytest.approx(-1)
    assert topics['barometer'][1].fluid_pressure == float(log[2]['barometer.pressure'])
    assert (topics['imu'][1].header.stamp.nanosec,
            topics['imu'][1].header.frame_id) == (4e6, 'imu_link')
    assert topics['robot_description'][0].data == scenario.vehicle.urdf


def test_cameras_and_lidars_go_into_the_bag(tmp_path):
    reader, decoder = need('mcap.reader'), need('mcap_ros2.decoder')
    run_scenario(load_scenario(scenario_file(tmp_path, f"""
vehicle: {ROOT}/examples/camera_quad.urdf.xacro
world: yard
duration: 0.2
initial: {{position: [0, 0, 1.2], trim: true}}
properties: {{lidar.top.rate: 0}}""")), tmp_path / 'out', bag=True)
    topics = {}
    with (tmp_path / 'out' / 'bag' / 'bag.mcap').open('rb') as file:
        for _, channel, _, message in reader.make_reader(
                file, decoder_factories=[decoder.DecoderFactory()]).iter_decoded_messages():
            topics.setdefault(channel.topic[1:], []).append(message)
    assert {name: len(sent) for name, sent in topics.items() if '/' in name} == {
        **{f'camera/front/{word}': 11 for word in ('depth', 'color', 'label', 'camera_info')},
        'lidar/ring/scan': 6, 'lidar/ring/points': 6}
    depth = topics['camera/front/depth'][-1]
    assert memoryview(bytes(depth.data)).cast('f')[11 * 32 + 16] == pytest.approx(3.9, abs=1e-3)
    assert topics['lidar/ring/scan'][0].ranges[180] == pytest.approx(3.9, abs=0.04)
    assert depth.header.frame_id in [link.child_frame_id
                                     for link in topics['tf_static'][0].transforms]


def test_the_reports_work_in_a_browser_offline_and_names_stay_text(tmp_path):
    scenario = load_scenario(scenario_file(tmp_path, FAILING))
    run_scenario(scenario, tmp_path / 'one')
    summary = run_sweep(scenario, tmp_path / 'many')
    with opened(tmp_path / 'one' / 'report.html') as page:
        for name, verdict in (('many', str(summary)), ('one', 'FAILED: 1 of 2 expectations')):
            page.goto((tmp_path / name / 'report.html').as_uri())
            assert page.title() == page.text_content('h1') == HOSTILE
            assert page.text_content('#verdict') == verdict and page.locator('img').count() == 0
            assert page.locator('figure').count() >= 4

        page.locator('input[type=range]').fill('70')
        assert page.text_content('output') == '0.70 s' and HOSTILE in page.text_content('#latest')
        page.get_by_text('Play', exact=True).click()
        page.get_by_text('1.00 s').wait_for()
    failures = {row['failure'][:4] for row in read_csv(tmp_path / 'many' / 'runs.csv')}
    assert failures == {'', "'=</"}


def test_optical_flow_goes_into_the_bag_only_while_it_has_a_quality(tmp_path):
    scenario = load_scenario(scenario_file(tmp_path, """properties:
  {gravity: 0, optical_flow.rate: 50}
initial: {position: [0, 0, 2], velocity: [1, 0, 0]}
events: [{when: time >= 0.49, set: {optical_flow.texture: 0}}]"""))
    topics = bagged(scenario, tmp_path)
    assert [message.data for message in topics['optical_flow/quality']] == [1] * 25 + [0] * 26
    assert len(topics['optical_flow/angular_velocity']) == 51
    assert_allclose([message.vector.y for message in topics['optical_flow']], [-0.5] * 25, 0.1)
