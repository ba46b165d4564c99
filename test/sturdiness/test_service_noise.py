"""Seeded damage to the requests of the standard services. Each is answered, and time goes on."""

import random

from support import ADDITIONS, need, scaled
from support.damage import ODD_FLOATS, SEED, damaged

need('tf2_msgs')
geometry, msg, srv = map(need, ('geometry_msgs.msg', 'simulation_interfaces.msg',
                                'simulation_interfaces.srv'))

OK = msg.Result.RESULT_OK
OBSTACLES = [
    b'{box: [1, 2, 0.5], position: [3, 0, 1], path: [{time: 2, position: [5, 0, 1], yaw: 1}]}',
    b'{terrain: {heights: [[0, 1], [0.5, 2]], size: [4, 2]}, label: 9}',
    (ADDITIONS / 'world' / 'post' / 'model.sdf').read_bytes()]


def as_text(content):
    return content.decode(errors='replace').replace('\0', '')  # ROS's strings end there.


def test_the_standard_services(probe):
    def numbers(kind, names):
        return kind(**{name: chooser.choice([*ODD_FLOATS, 1e308]) if chooser.random() < 0.08
                       else chooser.uniform(-1, 1) for name in names})

    def pose():
        return geometry.Pose(position=numbers(geometry.Point, 'xyz'),
                             orientation=numbers(geometry.Quaternion, 'xyzw'))

    def is_done(service, kind, **fields):
        result = probe.call(service, kind, **fields).result
        assert (result.result == OK) == (result.error_message == '')
        outcomes.add((service, result.result == OK))
        return result.result == OK

    chooser, outcomes, count = random.Random(SEED), set(), scaled(15, 150)
    states = probe.simulate({'start_paused': True})
    sources = [*OBSTACLES, *[(ADDITIONS / 'model.sdf').read_bytes()] * scaled(0, 1)]
    patterns = damaged(b'^(f4[[:digit:]]+|new.*){1,2}$', count * len(sources))
    for content in (each for source in sources for each in damaged(source, count)):
        is_there = is_done('spawn_entity', srv.SpawnEntity, name='new',
                           resource_string=as_text(content),
                           initial_pose=geometry.PoseStamped(pose=pose()))
        twist = chooser.choice([geometry.Twist(), geometry.Twist(
            linear=numbers(geometry.Vector3, 'xyz'), angular=numbers(geometry.Vector3, 'xyz'))])
        is_done('set_entity_state', srv.SetEntityState, entity=chooser.choice(['new', 'f450']),
                state=msg.EntityState(pose=pose(), twist=twist))
        is_done('step_simulation', srv.StepSimulation, steps=2)
        is_done('get_entities_states', srv.GetEntitiesStates, filters=msg.EntityFilters(
            filter=as_text(next(patterns)), bounds=msg.Bounds(
                type=msg.Bounds.TYPE_SPHERE, points=[numbers(geometry.Vector3, 'xyz')] * 2)))
        assert is_done('delete_entity', srv.DeleteEntity, entity='new') == is_there
        assert probe.call('reset').success
    assert {(service, was_done) for service in ('spawn_entity', 'set_entity_state',
                                                'get_entities_states')
            for was_done in (False, True)} <= outcomes
    probe.pause(False)
    probe.newer(states, states[-1], 0.1)
