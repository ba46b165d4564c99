import hashlib
import json
import os
import shutil

import pytest

from drone_sim.installation import is_in_environment
from drone_sim.ros.transport import interfaces
from support import ROOT, run_python

RESOURCE = 'Resource entity_resource\n'
# How release 2.1.0 differs from 1.6.1, in what the node serves.
CHANGES = {
    'msg/Spawnable.msg': ('string uri\n', RESOURCE),
    'srv/SpawnEntity.srv': ('string uri\nstring resource_string\n', RESOURCE),
    'srv/SetEntityState.srv': ('---', 'bool set_pose\nbool set_twist\nbool set_acceleration\n---')}
NOT_SERVED = shutil.ignore_patterns('*World*', '*NamedPose*', '*EntityInfo*', 'GetEntityBounds*')


@pytest.mark.skipif(not is_in_environment('rclpy'), reason='this ROS has its own')
def test_the_node_serves_release_2_of_the_standard(domain, tmp_path):
    """The digest is of the hashes that ROS's generator gives those files of release 2.1.0."""
    source = shutil.copytree(interfaces.DEFINITIONS / 'simulation_interfaces',
                             tmp_path / 'simulation_interfaces', ignore=NOT_SERVED)
    for name, (old, new) in CHANGES.items():
        (source / name).write_text((source / name).read_text().replace(old, new))
    interfaces.generate('simulation_interfaces', tmp_path, str(prefix := tmp_path / 'prefix'))
    hashes = [json.loads(path.read_text())['type_hashes'][0]['hash_string']
              for path in prefix.glob('share/simulation_interfaces/*/*.json')]
    assert hashlib.sha256(' '.join(sorted(hashes)).encode()).hexdigest()[:16] == '503e5091a83b0527'

    result = run_python('-m', 'support.standard_2_client', tmp_path, env=os.environ | {
        'PYTHONPATH': f'{next(prefix.glob("lib/python*/*-packages"))}{os.pathsep}{ROOT / "test"}',
        'LD_LIBRARY_PATH': f'{prefix / "lib"}{os.pathsep}{os.getenv("LD_LIBRARY_PATH", "")}',
        'ROS_LOG_DIR': str(tmp_path)})
    assert result.returncode == 0, result.stderr
