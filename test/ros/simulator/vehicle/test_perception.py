import math
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sensor_msgs.msg import CameraInfo, Image, JointState, LaserScan, PointCloud2
from tf2_msgs.msg import TFMessage

from drone_sim import load_vehicle
from drone_sim.ros.configuration.fleet_file import FleetEntry
from drone_sim.ros.launch.rviz import rviz_config
from drone_sim.ros.transport.inbox import LATCHED
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion
from drone_sim.world import load_world
from support import ROOT, need
from support.ros import LOCKSTEP, position, seconds, xyz, xyzw

QUAD = ROOT / 'examples' / 'camera_quad.urdf.xacro'


def pose_of(translation, rotation):
    return Pose(rotation_from_quaternion(xyzw(rotation)), xyz(translation))


def test_what_is_seen_lies_on_the_wall_by_the_rules_of_ros(probe, tmp_path):
    (tmp_path / 'w.yaml').write_text('obstacles: [{box: [1, 60, 60], position: [3.5, 0, 0]}]')
    states = probe.simulate({
        **LOCKSTEP, 'vehicle': str(QUAD), 'world': str(tmp_path / 'w.yaml'), 'frame_prefix': 'a/',
        'initial_position': [0, 0, 15], 'initial_attitude': [0.2, 0.1, 0.3], 'gravity': 0,
        'lidar.top.noise': 0, 'lidar.ring.noise': 0})
    heard = [probe.listen(*topic) for topic in (
        (Image, 'camera/front/depth'), (CameraInfo, 'camera/front/camera_info'),
        (Image, 'camera/front/color'), (Image, 'camera/front/label'),
        (LaserScan, 'lidar/ring/scan'), (PointCloud2, 'lidar/top/points'),
        (TFMessage, '/tf_static', LATCHED))]
    probe.until(lambda: all(heard))
    depth, info, color, label, scan, cloud, static = (messages[0] for messages in heard)
    body = pose_of(states[0].pose.pose.position, states[0].pose.pose.orientation)
    frames = {frame.child_frame_id: body @ pose_of(frame.transform.translation,
                                                  frame.transform.rotation)
              for frame in static.transforms}
    assert depth.header == info.header
    assert depth.header.frame_id == 'a/base_link_camera_front_optical'
    assert [(image.encoding, image.step) for image in (depth, color, label)] == [
        ('32FC1', 128), ('rgb8', 96), ('mono16', 64)]

    v, u = np.indices((depth.height, depth.width)).reshape(2, -1)
    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    assert angles[-1] == pytest.approx(scan.angle_max, abs=1e-4)
    for message, points in (
            (depth, (np.linalg.solve(info.k.reshape(3, 3), [u, v, 1 + 0 * u])
                     * np.frombuffer(depth.data, np.float32)).T),
            (scan, np.column_stack([np.cos(angles), np.sin(angles), 1e-99 + 0 * angles])
             * np.array(scan.ranges)[:, None]),
            (cloud, np.frombuffer(cloud.data, np.float32).reshape(-1, 3))):
        seen = frames[message.header.frame_id].apply(points[np.isfinite(points).all(axis=1)])
        assert len(seen) > 100
        assert_allclose(seen[seen[:, 2] > 0.01, 0], 3, atol=2e-4)
    assert math.inf in scan.ranges and not cloud.is_dense
    assert (cloud.height, cloud.width) == (16, 1024)

    commands = probe.publisher(JointState, 'joint_commands')
    while seconds(states[-1]) < seconds(depth) + 0.1:
        probe.answer(commands, states, [0] * 4)
    probe.until(lambda: seconds(heard[0][-1]) > seconds(depth) + 0.099)
    assert np.diff(sorted({*map(seconds, heard[0])}))[:5] == pytest.approx(0.02)


def test_rviz_gets_a_display_for_each_lidar_and_each_cameras_first_image():
    displays = rviz_config([FleetEntry('a', load_vehicle(QUAD), 'a/')], 'odom', False)[
        'Visualization Manager']['Displays']
    assert {shown['Topic']['Value']: shown['Enabled'] for shown in displays
            if shown['Class'].endswith(('Image', 'PointCloud2'))} == {
        'a/camera/front/depth': True, 'a/lidar/ring/points': True, 'a/lidar/top/points': True}


def test_the_example_flies_through_the_forest_on_its_lidar(probe):
    probe.run([sys.executable, str(ROOT / 'examples' / 'forest_flyer.py')])
    probe.start('controller_node')
    states = probe.simulate({'vehicle': str(QUAD), 'world': 'forest', 'lockstep': True,
                             'real_time_factor': 4, 'publish_rate': 100})
    probe.until(lambda: math.dist(position(states[-1]), (22, 5, 2)) < 0.5)
    track = np.array([position(state)[:2] for state in states])
    for trunk in load_world('forest').collisions:  # The rotors reach 0.34 m from the middle.
        assert np.hypot(*(track - trunk.pose.position[:2]).T).min() > trunk.size[0] / 2 + 0.36
    assert abs(track @ (5, -22)).max() / math.hypot(5, 22) > 0.4  # The straight way is blocked.


def test_a_policy_gets_over_ros_the_observations_that_it_gets_in_training(probe, tmp_path):
    rl = need('drone_sim.rl')
    (tmp_path / 'fly.py').write_text(f"""
import numpy as np
from drone_sim.ros.policy import fly_policy
seen = []
def policy(observation):
    seen.append(np.concatenate([observation['nearness'].ravel(), observation['state']]))
    return 0.02 * np.sin(len(seen) + np.arange(4))
fly_policy(policy, 'Avoid', seed=3, world='forest', steps_per_action=20, duration=0.4)
np.save({str(tmp_path / 'seen.npy')!r}, seen)
print('Flown.')""")

    class Placed(rl.Avoid):
        def start(self, random, goal):
            return {'position': (0, 0, 2), 'velocity': (2, 1, 0), 'rpm': 4800}

    env = rl.DroneEnv(Placed, world='forest', steps_per_action=20)
    expected = [env.reset(seed=3)[0]]
    expected += [env.step(0.02 * np.sin(n + np.arange(4)))[0] for n in range(1, 21)]
    probe.run([sys.executable, str(tmp_path / 'fly.py')])
    probe.simulate({**LOCKSTEP, 'vehicle': str(QUAD), 'world': 'forest', 'initial_rpm': 4800,
                    'initial_position': [0, 0, 2], 'initial_velocity': [2, 1, 0]})
    probe.until_logged('Flown.')
    assert_allclose(np.load(tmp_path / 'seen.npy'), [
        np.concatenate([seen['nearness'].ravel(), seen['state']]) for seen in expected], atol=1e-5)


SCANNING_TASK = """
from drone_sim.rl import Hover
class Scanning(Hover):
    def start(self, random, goal):
        return {'position': (0, 0, 2), 'velocity': (2, 1, 0), 'rpm': 4800}
    def observe(self, flight):
        return [flight.ranges().reshape(1, -1).clip(0, 30),
                flight.image(None, 'depth').reshape(1, -1).clip(0, 30)]
"""


def test_a_policy_gets_a_spinning_lidar_and_a_rolling_shutter_as_in_training(probe, tmp_path):
    rl, vehicle, names = need('drone_sim.rl'), tmp_path / 'a.urdf', {}
    vehicle.write_text(load_vehicle('f450').urdf.replace('</robot>', """<drone_sim>
      <lidar link="base_link" rate="25" columns="32" rows="2" vertical="-0.3 0" max_range="20"
             spin="cw"/>
      <camera link="base_link" rate="25" width="4" height="4" horizontal_fov="1" max_range="20"
              readout_time="0.02"/></drone_sim></robot>"""))
    options = {'vehicle': str(vehicle), 'world': 'forest', 'steps_per_action': 40}
    (tmp_path / 'fly.py').write_text(f"""{SCANNING_TASK}
import numpy as np
from drone_sim.ros.policy import fly_policy
seen = []
fly_policy(lambda observation: seen.append(observation) or np.zeros(4), Scanning, duration=0.2,
           **{options!r})
np.save({str(tmp_path / 'seen.npy')!r}, seen)
print('Flown.')""")
    exec(SCANNING_TASK, names)
    env = rl.DroneEnv(names['Scanning'], **options)
    env.reset(seed=0)
    expected = [env.step(np.zeros(4))[0] for _ in range(5)]
    probe.run([sys.executable, str(tmp_path / 'fly.py')])
    probe.simulate({**LOCKSTEP, 'vehicle': str(vehicle), 'world': 'forest', 'initial_rpm': 4800,
                    'initial_position': [0, 0, 2], 'initial_velocity': [2, 1, 0]})
    probe.until_logged('Flown.')
    first, *later = np.load(tmp_path / 'seen.npy')
    assert (first[:64] == 30).all() and np.min(later) < 5
    assert_allclose(later, expected, atol=1e-4)
