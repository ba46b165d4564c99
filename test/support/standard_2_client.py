"""A client of simulation_interfaces 2. It needs a process of its own, as the tests have 1.6."""

import os
import sys
from pathlib import Path

from simulation_interfaces import msg, srv

from support import quad_text
from support.ros import ALOFT, Probe, xyz

OK = msg.Result.RESULT_OK

with Probe(Path(sys.argv[1])) as probe:
    assert Path(srv.__file__).is_relative_to(os.environ['PYTHONPATH'].split(os.pathsep)[0])
    probe.simulate({**ALOFT, 'start_paused': True, 'initial_velocity': [1, 2, 3]})
    presets = probe.call('get_spawnables', srv.GetSpawnables).spawnables
    crazyflie = next(preset.entity_resource for preset in presets
                     if preset.entity_resource.uri == 'crazyflie')
    assert probe.call('spawn_entity', srv.SpawnEntity, name='a',
                      entity_resource=crazyflie).result.result == OK
    text = msg.Resource(resource_string=quad_text())
    assert probe.call('spawn_entities', srv.SpawnEntities, spawn_requests=[
        msg.SpawnEntity(name='b', entity_resource=text)]).result.result == OK
    assert probe.call('spawn_entity', srv.SpawnEntity, name='c').result.result == (
        srv.SpawnEntity.Response.NO_RESOURCE)
    assert probe.call('get_entities', srv.GetEntities).entities == ['f450', 'a', 'b']
    assert probe.get('a.mass') == 0.027

    wanted = msg.EntityState()
    wanted.pose.position.z, wanted.twist.linear.x = 20.0, 7.0
    for flag, height, velocity in (('set_acceleration', 50, [1, 2, 3]),
                                   ('set_pose', 20, [1, 2, 3]), ('set_twist', 20, [7, 0, 0])):
        assert probe.call('set_entity_state', srv.SetEntityState, entity='f450', state=wanted,
                          **{flag: True}).result.result == OK
        state = probe.call('get_entity_state', srv.GetEntityState, entity='f450').state
        assert (state.pose.position.z, list(xyz(state.twist.linear))) == (height, velocity), state
        wanted.pose.position.z = 25.0 if height == 20 else 20.0
    assert probe.call('step_simulation', srv.StepSimulation, steps=3).result.result == OK
