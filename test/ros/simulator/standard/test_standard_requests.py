"""What the standard's own text asks of its services, in whichever release is installed."""

import hashlib
import json
import math
import os
import shutil
import subprocess
import sys

import pytest
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from numpy.testing import assert_allclose
from rclpy.action import ActionClient
from simulation_interfaces import msg, srv
from simulation_interfaces.action import SimulateSteps

from drone_sim.installation import is_in_environment
from drone_sim.ros.sandbox import node_command
from drone_sim.ros.transport import interfaces
from support.ros import ALOFT, xyz
from support.standard import ask, code, spawn, state_of

OK, FAILED = 1, 4
HAS_FLAGS = hasattr(srv.SetEntityState.Request, 'set_pose')
QUARTER_TURN = Quaternion(z=0.5**0.5, w=0.5**0.5)
CRATE = ('<sdf version="1.9"><model name="crate"><static>true</static><link name="l"><collision '
         'name="c"><geometry><box><size>8 1 1</size></box></geometry></collision></link></model>'
         '</sdf>')


def set_state(probe, name, state, **flags):
    flags = {'set_pose': True, 'set_twist': True, 'set_acceleration': True, **flags}
    return code(probe, 'set_entity_state', entity=name, state=state, **flags if HAS_FLAGS else {})


def place_of(probe, name):
    return xyz(state_of(probe, name).pose.position)


def check_obstacles(probe):
    assert spawn(probe, '', (10.0, 0.0, 1.0), orientation=QUARTER_TURN,
                 resource_string=CRATE).entity_name == 'crate'
    assert spawn(probe, 'pole', (2.0, 0.0, 0.0), 'crate',
                 resource_string='{cylinder: {radius: 0.2, length: 6}}').result.result == OK
    assert_allclose(place_of(probe, 'pole'), (10, 2, 1), atol=1e-12)

    for part in ('twist', 'acceleration'):
        moving = msg.EntityState()
        getattr(moving, part).linear.x = 1.0
        assert set_state(probe, 'crate', moving) == FAILED
    assert_allclose(place_of(probe, 'crate'), (10, 0, 1))


def check_overlap(probe):
    def near(x, y, z, radius):
        bounds = msg.Bounds(type=3, points=[Vector3(x=x, y=y, z=z), Vector3(x=radius)])
        return ask(probe, 'get_entities', filters=msg.EntityFilters(bounds=bounds)).entities

    # 0.5 m from an edge of the crate's far end, and from the rim of the pole
    assert (near(10.8, -4.4, 1.0, 0.51), near(10.8, -4.4, 1.0, 0.49)) == (['crate'], [])
    assert (near(10.5, 2.0, 4.4, 0.51), near(10.5, 2.0, 4.4, 0.49)) == (['pole'], [])


def check_a_moving_frame(probe):
    flying = msg.EntityState(pose=Pose(position=Point(z=50.0)))
    flying.twist.linear.x, flying.twist.angular.z = 3.0, 1.0
    assert set_state(probe, 'f450', flying) == OK
    below = msg.EntityState(pose=Pose(position=Point(z=-20.0)))
    below.header.frame_id = 'f450'
    assert set_state(probe, 'pole', below) == OK
    assert_allclose(place_of(probe, 'pole'), (0, 0, 30), atol=1e-12)


def check_flags(probe):
    odd = msg.EntityState(pose=Pose(position=Point(x=math.nan), orientation=Quaternion(w=0.0)))
    assert set_state(probe, 'crate', odd, set_pose=False) == OK
    assert_allclose(place_of(probe, 'crate'), (10, 0, 1))

    # At rest in the frame of the f450, which turns, it has the velocity of its place there.
    assert spawn(probe, 'b', (2.0, 0.0, 50.0), uri='f450').result.result == OK
    odd.header.frame_id = 'f450'
    assert set_state(probe, 'b', odd, set_pose=False) == OK
    state = state_of(probe, 'b')
    assert_allclose([xyz(state.pose.position), xyz(state.twist.linear)], [(2, 0, 50), (3, 2, 0)],
                    atol=1e-12)

    elsewhere = msg.EntityState(pose=Pose(position=Point(y=7.0, z=9.0)))
    elsewhere.twist.linear.z = 5.0
    for name, velocity in (('crate', (0, 0, 0)), ('b', (3, 2, 0))):
        assert set_state(probe, name, elsewhere, set_twist=False) == OK
        assert_allclose(xyz(state_of(probe, name).twist.linear), velocity, atol=1e-12)
        assert place_of(probe, name)[1] == pytest.approx(7)


def check_spawnables(probe):
    answer = ask(probe, 'get_spawnables', sources=['elsewhere'])
    assert answer.result.result == OK and 'elsewhere' in answer.result.error_message
    assert 'f450' in [getattr(item, 'entity_resource', item).uri for item in answer.spawnables]


def test_requests_are_answered_as_the_standard_says(probe):
    probe.simulate({**ALOFT, 'start_paused': True})
    check_obstacles(probe)
    check_overlap(probe)
    check_a_moving_frame(probe)
    if HAS_FLAGS:
        check_flags(probe)
    check_spawnables(probe)


@pytest.mark.skipif(not is_in_environment('rclpy'),
                    reason='It builds that release with the generator of the ROS wheels')
def test_they_are_in_release_2_1_too(tmp_path):
    """The digest is of the hashes that ROS's generator gives the files of release 2.1.0."""
    not_served = shutil.ignore_patterns('*World*', '*NamedPose*', '*EntityInfo*', '*EntityBounds*')
    definitions = shutil.copytree(interfaces.DEFINITIONS, tmp_path / 'definitions',
                                  ignore=not_served)
    for name, old, new in (
        ('msg/Spawnable.msg', 'string uri', 'Resource entity_resource'),
        ('srv/SpawnEntity.srv', 'string uri\nstring resource_string', 'Resource entity_resource'),
        ('srv/SetEntityState.srv', '---',
         'bool set_pose\nbool set_twist\nbool set_acceleration\n---'),
    ):
        path = definitions / 'simulation_interfaces' / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
    interfaces.generate('simulation_interfaces', definitions, str(tmp_path))
    hashes = [json.loads(path.read_text())['type_hashes'][0]['hash_string']
              for path in tmp_path.glob('share/simulation_interfaces/*/*.json')]
    assert hashlib.sha256(' '.join(sorted(hashes)).encode()).hexdigest().startswith(
        '503e5091a83b0527')
    (package,) = tmp_path.glob('**/site-packages/simulation_interfaces')
    paths = {'PYTHONPATH': package.parent, 'LD_LIBRARY_PATH': tmp_path / 'lib'}
    environment = os.environ | {name: os.pathsep.join(filter(None, [str(path), os.getenv(name)]))
                                for name, path in paths.items()}
    program = ('import sys, pytest; from simulation_interfaces.srv import SetEntityState;'
               'SetEntityState.Request(set_pose=True); sys.exit(pytest.main(sys.argv[1:]))')
    result = subprocess.run([sys.executable, '-c', program, __file__, '-k', 'as_the_standard'],
                            env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


# Jazzy's rclpy 7.1.9 has no wheel. This gives an earlier one its way of ending a goal.
ANSWERING_AT_ONCE = """
from rclpy.action.server import ServerGoalHandle
def succeed(goal, response=None, end=ServerGoalHandle.succeed):
    end(goal)
    server = goal._action_server
    answer = server.action_type.Impl.GetResultService.Response(
        status=goal.status, result=response or server.action_type.Result())
    server._result_futures[bytes(goal.goal_id.uuid)].set_result(answer)
if not hasattr(ServerGoalHandle, '_set_result'):
    ServerGoalHandle.succeed = succeed
"""


def test_steps_have_their_result_where_ending_a_goal_answers_its_client(probe):
    _, _, program, *rest = node_command('simulator_node', {'start_paused': True})
    probe.run([sys.executable, '-c', ANSWERING_AT_ONCE + program, *rest])
    client = ActionClient(probe.node, SimulateSteps, 'simulate_steps')
    probe.until(client.server_is_ready)
    probe.idle(0.3)
    # So many that the client is waiting when they end.
    probe.until((sent := client.send_goal_async(SimulateSteps.Goal(steps=1000))).done)
    probe.until((ended := sent.result().get_result_async()).done)
    assert ended.result().result.result.result == OK
