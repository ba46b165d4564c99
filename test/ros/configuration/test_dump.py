import math

import pytest
import yaml
from rcl_interfaces.srv import GetParameters, ListParameters, SetParameters
from rclpy.parameter import parameter_dict_from_yaml_file, parameter_value_to_python

from drone_sim import InputError
from drone_sim.ros.launch.arguments import ARGUMENTS
from drone_sim.ros.launch.plan import plan
from drone_sim.ros.sandbox import node_command
from support import EQUIPPED, quad_text
from support.ros import LOCKSTEP


def values_of(probe, node):
    names = probe.call(f'{node}/list_parameters', ListParameters).result.names
    values = probe.call(f'{node}/get_parameters', GetParameters, names=names).values
    return {name: 'nan' if isinstance(value, float) and math.isnan(value) else value
            for name, value in zip(names, map(parameter_value_to_python, values), strict=True)}


def dump(values, path):
    """Nested, as ros2 param dump writes it, which fails where a name is also a prefix."""
    tree = {}
    for name, value in sorted(values.items()):
        *above, last = name.split('.')
        branch = tree
        for word in above:
            branch = branch.setdefault(word, {})
        branch[last] = math.nan if value == 'nan' else value
    path.write_text(yaml.dump({'/**': {'ros__parameters': tree}}))
    return str(path)


def load(probe, node, path):
    """With rclpy's own reader, as ros2 param load does. Return the names that were refused."""
    parameters = list(parameter_dict_from_yaml_file(path, use_wildcard=True).values())
    results = probe.call(f'{node}/set_parameters', SetParameters, parameters=parameters).results
    return {parameter.name: result.reason for parameter, result in zip(
        parameters, results, strict=True) if not result.successful}


CHANGES = {'payload.mass': 0.3, 'payload.position.x': 0.05, 'wind.x': 2.0, 'seed': 7,
           'atmosphere.elevation': 800.0, 'rotor.1.efficiency': 0.9, 'imu.gyro_noise.x': 1e-5,
           'initial_velocity': [1e-5, 0.0, 1.0], 'rotor.2.command_rpm': 1234.5}


@pytest.mark.parametrize('vehicle', [{'vehicle': str(EQUIPPED), 'world': 'yard'},
                                     {'robot_description': quad_text().replace(
                                         ' max_rpm="8000"', '')}], ids=['equipped', 'bare'])
def test_a_dump_loads_back_into_a_running_node_and_into_a_new_one(probe, tmp_path, vehicle):
    for namespace in 'ab':
        probe.start('simulator_node', {**LOCKSTEP, **vehicle, 'publish_clock': False}, namespace)
    assert probe.set(CHANGES, 'a/simulator_node').successful
    dumped = values_of(probe, 'a/simulator_node')
    path = dump(dumped, tmp_path / 'dump.yaml')

    assert load(probe, 'b/simulator_node', path) == {}
    assert values_of(probe, 'b/simulator_node') == dumped

    probe.run([*node_command('simulator_node', {}, 'c'), '--params-file', path])
    given = {name: default for name, (default, _) in ARGUMENTS.items()} | {'params_file': path}
    launched = plan(given)[0].parameters
    with pytest.raises(InputError, match='they would win over xacro_args'):
        plan(given | {'xacro_args': 'mass:=2'})
    probe.run([*node_command('simulator_node', {}, 'd'), '--params-file',
               dump(launched, tmp_path / 'launched.yaml')])
    for namespace in 'abcd':
        probe.call(f'{namespace}/reset')
    first, *others = (values_of(probe, f'{namespace}/simulator_node') for namespace in 'abcd')
    assert others == [first] * 3 and first['payload.mass'] == 0.3
    assert probe.log.count('Parameters replace the described') == 2


def test_loading_a_dump_leaves_estimates_free_to_follow(probe, tmp_path):
    probe.simulate(LOCKSTEP)
    stiffness = probe.get('contact.stiffness')
    path = dump(values_of(probe, 'simulator_node') | {'physics_rate': 500.0, 'wind.y': 1.0},
                tmp_path / 'dump.yaml')
    assert list(load(probe, 'simulator_node', path)) == ['physics_rate']
    assert probe.set({'mass': 2.0}).successful and probe.set({'world.layout': 0}).successful
    assert (probe.get('contact.stiffness'), probe.get('wind.y')) == pytest.approx(
        (2 * stiffness, 1))


def test_a_fleet_and_a_controller_can_be_dumped_too(probe, tmp_path):
    (tmp_path / 'fleet.yaml').write_text(
        'vehicles: [{name: view, vehicle: f450}, {name: a, vehicle: f450, initial_position: '
        '[2, 0, 0]}]')
    probe.simulate({**LOCKSTEP, 'fleet': str(tmp_path / 'fleet.yaml'), 'a.wind.x': 3.0}, 'a/odom')
    probe.start('controller_node', {'vehicle': 'f450', 'control.max_speed': 2.0})
    for node in ('simulator_node', 'controller_node'):
        dumped = values_of(probe, node)
        assert load(probe, node, dump(dumped, tmp_path / 'dump.yaml')) == {}
        assert values_of(probe, node) == dumped
    assert (probe.get('a.wind.x'), probe.get('view.mass')) == (3, pytest.approx(1))
