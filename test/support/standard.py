"""Calling the services of simulation_interfaces, in any of its releases."""

from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from simulation_interfaces import msg, srv


def ask(probe, name, **fields):
    if name == 'set_entity_state' and hasattr(srv.SetEntityState.Request, 'set_pose'):
        fields = {'set_pose': True, 'set_twist': True, **fields}
    return probe.call(name, getattr(srv, name.title().replace('_', '')), **fields)


def code(probe, service, **fields):
    result = ask(probe, service, **fields).result
    assert (result.result == msg.Result.RESULT_OK) == (result.error_message == '')
    return result.result


def spawn(probe, name, at=(0.0, 0.0, 0.0), frame='', orientation=None, uri='', resource_string='',
          **fields):
    pose = PoseStamped(pose=Pose(position=Point(**dict(zip('xyz', at, strict=True))),
                                 orientation=orientation or Quaternion()))
    pose.header.frame_id = frame
    resource = {'uri': uri, 'resource_string': resource_string}
    if hasattr(srv.SpawnEntity.Request, 'entity_resource'):
        resource = {'entity_resource': msg.Resource(**resource)}
    return probe.call('spawn_entity', srv.SpawnEntity, name=name, initial_pose=pose, **resource,
                      **fields)


def state_of(probe, name):
    return ask(probe, 'get_entity_state', entity=name).state
