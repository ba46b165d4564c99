import math
import sys

import pytest
from sensor_msgs.msg import JointState

from drone_sim import load_vehicle
from support import ROOT, need
from support.ros import position

EXAMPLES = ROOT / 'examples'
QUAD = EXAMPLES / 'marker_quad.urdf.xacro'
PAD_TOP = (-2, 4.5, 0.4)


def test_the_example_finds_its_marker_and_lands_on_it(probe):
    need('cv2')
    probe.run([sys.executable, str(EXAMPLES / 'marker_landing.py')])
    probe.start('controller_node')
    states = probe.simulate({
        'vehicle': str(QUAD), 'world': str(EXAMPLES / 'marker_world.yaml'), 'lockstep': True,
        'real_time_factor': 4, 'publish_rate': 100})
    commands = probe.listen(JointState, 'joint_commands')
    probe.until_logged('Landing on the marker')
    probe.until(lambda: commands and not any(commands[-1].velocity))

    end = position(states[-1])
    _, _, heights, radii = load_vehicle(QUAD).contact_points.T
    assert math.dist(end[:2], PAD_TOP[:2]) < 0.05
    assert end[2] == pytest.approx(PAD_TOP[2] - min(heights - radii), abs=0.01)
