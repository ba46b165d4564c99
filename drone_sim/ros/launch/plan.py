"""Which programs sim.launch.py starts, and how. It needs no part of ROS."""

import atexit
import os
import posixpath
import shutil
import tempfile
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from drone_sim.errors import InputError
from drone_sim.ros.configuration.fleet_file import FleetEntry, read_fleet
from drone_sim.ros.configuration.settings import SIMULATOR, described_vehicle, starts_empty
from drone_sim.ros.launch import ros2_control
from drone_sim.ros.launch.params_file import read_sections
from drone_sim.ros.launch.rviz import rviz_config
from drone_sim.scenario import load_scenario

_SETTINGS = {setting.name: setting for setting in SIMULATOR}
# Most decide what else is started, so the plan needs them even when they are in params_file.
_PLANNED = ('vehicle', 'xacro_args', 'robot_description', 'fleet', 'scenario', 'frame_prefix',
            'engine', 'world', 'autopilot', 'autopilot_program', 'autopilot_parameters',
            'lockstep')

# The default and the meaning of each launch argument.
ARGUMENTS = {
    **{name: ('', f'{_SETTINGS[name].meaning}. If empty, as in params_file, or else {fallback}.')
       for name, fallback in (('vehicle', 'f450'), ('xacro_args', 'none'), ('fleet', 'none'),
                              ('scenario', 'none'), ('engine', 'native'), ('world', 'none'),
                              ('frame_prefix', 'the namespace and a slash'),
                              ('lockstep', 'false'), ('real_time_factor', '1'),
                              ('allow_xacro', 'false'), ('autopilot', 'none'),
                              ('autopilot_program', "the firmware's variable"),
                              ('autopilot_parameters', 'none'), ('view', 'false'),
                              ('record', 'none'))},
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
    namespace = given['namespace'].strip('/')
    files = [os.path.expanduser(given['params_file'])] if given['params_file'] else []
    sections = read_sections(Path(files[0]), namespace, _PLANNED) if files else {}
    values = {**dict.fromkeys(_PLANNED, ''), **dict(ChainMap(*reversed(sections.values()))),
              **{name: value for name, value in given.items() if value or name not in _PLANNED}}
    lockstep = _is_on({'lockstep': values['lockstep'] or 'false'}, 'lockstep')
    parameters: dict[str, Any] = {'lockstep': lockstep}
    if values['real_time_factor']:
        parameters['real_time_factor'] = _SETTINGS['real_time_factor'].parse(
            values['real_time_factor'])
    parameters |= {name: _is_on(values, name) for name in ('allow_xacro', 'view') if values[name]}
    if values['record']:
        parameters['record'] = values['record']

    # The simulator refuses those that make no sense together.
    parameters |= {name: values[name] for name in _PLANNED[:-1] if values[name]}
    if values['fleet']:
        fleet = read_fleet(values['fleet'])
    else:
        # The simulator reads the file itself, so that its messages can name it.
        parameters |= {'vehicle': values['vehicle'] or 'f450', 'xacro_args': values['xacro_args'],
                       'robot_description': '' if given['vehicle']
                       else values['robot_description']}
        fleet = []
        if values['scenario'] or not starts_empty(parameters):
            vehicle = load_scenario(values['scenario']).vehicle if values['scenario'] else (
                described_vehicle(parameters))
            prefix = values['frame_prefix'] or (f'{namespace}/' if namespace else '')
            fleet, parameters['frame_prefix'] = [FleetEntry('', vehicle, prefix)], prefix
    if values['autopilot'] and (_is_on(values, 'controller') or _is_on(values, 'ros2_control')):
        raise InputError('The autopilot commands the rotors; leave out controller and '
                         'ros2_control.')
    if _is_on(values, 'ros2_control'):
        if os.getenv('ROS_DISTRO') == 'humble':
            raise InputError('ros2_control needs Jazzy or later: joint_state_topic_hardware_'
                             'interface is not released for Humble, and its controller_manager '
                             'takes the description on another topic. Use controller:=true, or '
                             'publish on joint_commands.')
        if lockstep or values['fleet'] or values['scenario'] or not fleet or (
                _is_on(values, 'controller')):
            raise InputError('ros2_control flies one vehicle on its own timer; leave out '
                             'lockstep, fleet, scenario and controller.')
        fleet[0] = replace(fleet[0], vehicle=ros2_control.with_hardware(vehicle, namespace))
        parameters |= {'robot_description': fleet[0].vehicle.urdf, 'xacro_args': ''}

    # launch gives its values under /**, and ROS lets a later section of a file override those.
    if others := [name for name in sections if name != '/**']:
        files.append(_temporary('arguments.yaml', {name: {'ros__parameters': dict(parameters)}
                                                   for name in others}))
    programs = [Program('drone_sim', 'simulator_node', namespace, parameters, files)]
    for entry in fleet:
        programs += _companions(entry, posixpath.join(namespace, entry.name).strip('/'), values)
    if _is_on(values, 'rviz'):
        config = os.path.expanduser(values['rviz_config']) or (
            _temporary('drone_sim.rviz', rviz_config(fleet)))
        programs.append(Program('rviz2', 'rviz2', namespace, arguments=['-d', config]))
    return programs


def _companions(entry: FleetEntry, namespace: str, values: Mapping[str, str]) -> Iterator[Program]:
    described = {'use_sim_time': True, 'robot_description': entry.vehicle.urdf}
    if _is_on(values, 'robot_state_publisher'):
        # Its default of 20 Hz would leave the rotors behind the body.
        yield Program('robot_state_publisher', 'robot_state_publisher', namespace, {
            **described, 'frame_prefix': entry.frame_prefix, 'publish_frequency': 100.0})
    if _is_on(values, 'controller'):
        yield Program('drone_sim', 'controller_node', namespace, described)
    if _is_on(values, 'ros2_control'):
        config = _temporary('ros2_control.yaml', ros2_control.controllers(entry.vehicle))
        yield Program('controller_manager', 'ros2_control_node', namespace, files=[config])
        controllers = [ros2_control.CONTROLLER]
        if entry.vehicle.servos:
            controllers.append(ros2_control.SERVO_CONTROLLER)
        # Activation waits for /clock, which on a first run waits for the physics to compile.
        yield Program('controller_manager', 'spawner', namespace, arguments=[
            *controllers, '--param-file', config,
            '--switch-timeout', '120', '--service-call-timeout', '130'])


def _is_on(values: Mapping[str, str], name: str) -> bool:
    if values[name].lower() not in ('true', 'false', '1', '0'):
        raise InputError(f'{name} is "{values[name]}"; use true or false.')
    return values[name].lower() in ('true', '1')


def _temporary(name: str, content: object) -> str:
    folder = tempfile.mkdtemp(prefix='drone_sim_')
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    Path(folder, name).write_text(yaml.safe_dump(content, sort_keys=False), encoding='utf-8')
    return os.path.join(folder, name)
