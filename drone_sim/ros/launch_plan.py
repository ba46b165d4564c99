"""Which programs sim.launch.py starts, and how. It needs no part of ROS."""

import atexit
import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from drone_sim.document import Entry, read_document
from drone_sim.errors import InputError
from drone_sim.ros import ros2_control
from drone_sim.ros.fleet_file import Listed, read_fleet
from drone_sim.ros.rviz import rviz_config
from drone_sim.ros.settings import SIMULATOR, described_vehicle
from drone_sim.scenario import load_scenario

_SETTINGS = {setting.name: setting for setting in SIMULATOR}
# Most decide what else is started, so the plan needs them even when they are in params_file.
_SHAPING = ('vehicle', 'xacro_args', 'robot_description', 'fleet', 'scenario', 'frame_prefix',
            'engine', 'world', 'lockstep')

# The default and the meaning of each launch argument.
ARGUMENTS = {
    **{name: ('', f'{_SETTINGS[name].meaning}. If empty, as in params_file, or else {fallback}.')
       for name, fallback in (('vehicle', 'f450'), ('xacro_args', 'none'), ('fleet', 'none'),
                              ('scenario', 'none'), ('engine', 'native'), ('world', 'none'),
                              ('frame_prefix', 'the namespace and a slash'),
                              ('lockstep', 'false'), ('real_time_factor', '1'))},
    'namespace': ('', 'The namespace of the nodes and topics.'),
    'params_file': ('', "A file of the simulator's parameters, like config/simulator.yaml."),
    'controller': ('false', 'Whether to start a controller_node for each vehicle.'),
    'ros2_control': ('false', 'Whether to start a controller_manager for each vehicle.'),
    'robot_state_publisher': ('true', 'Whether to start one for each vehicle.'),
    'rviz': ('true', 'Whether to start rviz2.'),
    'rviz_config': ('', 'A config for rviz2. If empty, one is fitted to the vehicles.'),
}


@dataclass(frozen=True)
class Program:
    package: str
    executable: str
    namespace: str
    parameters: dict[str, Any] = field(default_factory=lambda: {'use_sim_time': True})
    files: list[str] = field(default_factory=list)  # of parameters, which `parameters` override
    arguments: list[str] = field(default_factory=list)


def plan(given: Mapping[str, str]) -> list[Program]:
    files = [os.path.expanduser(given['params_file'])] if given['params_file'] else []
    values = {**dict.fromkeys(_SHAPING, ''), **(_read_params(Path(files[0])) if files else {}),
              **{name: value for name, value in given.items() if value or name not in _SHAPING}}
    namespace = values['namespace'].strip('/')
    lockstep = _is_on({'lockstep': values['lockstep'] or 'false'}, 'lockstep')
    parameters: dict[str, Any] = {'lockstep': lockstep}
    if values['real_time_factor']:
        parameters['real_time_factor'] = _SETTINGS['real_time_factor'].parse(
            values['real_time_factor'])

    # The simulator refuses those that make no sense together.
    parameters |= {name: values[name] for name in _SHAPING[:-1] if values[name]}
    if values['fleet']:
        fleet = read_fleet(values['fleet'])
    else:
        # The simulator reads the file itself, so that its messages can name it.
        parameters |= {'vehicle': values['vehicle'] or 'f450', 'xacro_args': values['xacro_args'],
                       'robot_description': '' if given['vehicle']
                       else values['robot_description']}
        vehicle = load_scenario(values['scenario']).vehicle if values['scenario'] else (
            described_vehicle(parameters))
        fleet = [Listed('', vehicle, values['frame_prefix'] or f'{namespace}/' * bool(namespace))]
        parameters['frame_prefix'] = fleet[0].frame_prefix
    if _is_on(values, 'ros2_control'):
        if lockstep or values['fleet'] or values['scenario'] or _is_on(values, 'controller'):
            raise InputError('ros2_control flies one vehicle on its own timer; leave out '
                             'lockstep, fleet, scenario and controller.')
        fleet[0] = replace(fleet[0], vehicle=ros2_control.with_hardware(vehicle, namespace))
        parameters |= {'robot_description': fleet[0].vehicle.urdf, 'xacro_args': ''}

    programs = [Program('drone_sim', 'simulator_node', namespace, parameters, files)]
    for listed in fleet:
        programs += _companions(listed, posixpath.join(namespace, listed.name).strip('/'), values)
    if _is_on(values, 'rviz'):
        config = os.path.expanduser(values['rviz_config']) or (
            _temporary('drone_sim.rviz', rviz_config(fleet)))
        programs.append(Program('rviz2', 'rviz2', namespace, arguments=['-d', config]))
    return programs


def _companions(listed: Listed, namespace: str, values: Mapping[str, str]) -> Iterator[Program]:
    described = {'use_sim_time': True, 'robot_description': listed.vehicle.urdf}
    if _is_on(values, 'robot_state_publisher'):
        # Its default of 20 Hz would leave the rotors behind the body.
        yield Program('robot_state_publisher', 'robot_state_publisher', namespace, {
            **described, 'frame_prefix': listed.frame_prefix, 'publish_frequency': 100.0})
    if _is_on(values, 'controller'):
        yield Program('drone_sim', 'controller_node', namespace, described)
    if _is_on(values, 'ros2_control'):
        config = _temporary('ros2_control.yaml', ros2_control.controllers(listed.vehicle))
        yield Program('controller_manager', 'ros2_control_node', namespace, files=[config])
        # Activation waits for /clock, which on a first run waits for the physics to compile.
        yield Program('controller_manager', 'spawner', namespace, arguments=[
            ros2_control.CONTROLLER, '--param-file', config,
            '--switch-timeout', '120', '--service-call-timeout', '130'])


def _is_on(values: Mapping[str, str], name: str) -> bool:
    if values[name].lower() not in ('true', 'false', '1', '0'):
        raise InputError(f'{name} is "{values[name]}"; use true or false.')
    return values[name].lower() in ('true', '1')


def _read_params(path: Path) -> dict[str, str]:
    def below(entry: Entry, depth: int) -> Iterator[tuple[str, str]]:
        for name, child in entry.mapping().items():
            if name == 'ros__parameters':
                yield from ((key, value.text()) for key, value in child.mapping().items()
                            if key in _SHAPING)
            elif not isinstance(child.node, yaml.MappingNode) or depth == 5:
                raise child.error('put the parameters under "/**:" and "ros__parameters:".')
            else:
                yield from below(child, depth + 1)

    return dict(below(read_document(path), 0))


def _temporary(name: str, content: object) -> str:
    folder = tempfile.mkdtemp(prefix='drone_sim_')
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    Path(folder, name).write_text(yaml.safe_dump(content), encoding='utf-8')
    return os.path.join(folder, name)
