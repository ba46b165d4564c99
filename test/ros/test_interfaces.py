import json
import sys
from pathlib import Path

import pytest

from drone_sim.ros import interfaces
from support import drone_sim


@pytest.mark.skipif(not interfaces.uses_wheels(), reason='this ROS has its own tf2_msgs')
def test_the_generated_tf_message_has_the_real_type_hash():
    described = json.loads(Path(sys.prefix, 'share/tf2_msgs/msg/TFMessage.json').read_text())
    assert described['type_hashes'][0]['hash_string'] == (
        'RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087')


def test_setup_ros_builds_nothing_twice():
    result = drone_sim('setup-ros')
    assert result.returncode == 0 and 'Building' not in result.stdout
