import hashlib
import json
import sys
from pathlib import Path

import pytest

from drone_sim.installation import is_in_environment
from support import drone_sim


@pytest.mark.skipif(not is_in_environment('rclpy'), reason='this ROS has its own tf2_msgs')
def test_the_generated_tf_message_has_the_real_type_hash():
    described = json.loads(Path(sys.prefix, 'share/tf2_msgs/msg/TFMessage.json').read_text())
    assert described['type_hashes'][0]['hash_string'] == (
        'RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087')


@pytest.mark.skipif(not is_in_environment('rclpy'), reason='this ROS has its own')
def test_the_generated_simulation_interfaces_have_the_real_type_hashes():
    """The digest is of the hashes that ROS's generator gives the files of release 1.6.1."""
    hashes = [json.loads(path.read_text())['type_hashes'][0]['hash_string']
              for path in Path(sys.prefix, 'share/simulation_interfaces').glob('*/*.json')]
    digest = hashlib.sha256(' '.join(sorted(hashes)).encode()).hexdigest()
    assert (len(hashes), digest[:16]) == (38, '04e704cf0933fd06')


def test_setup_ros_builds_nothing_twice():
    result = drone_sim('setup-ros')
    assert result.returncode == 0 and 'Building' not in result.stdout
