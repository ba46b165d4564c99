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

from drone_sim.errors import InputError
from drone_sim.messages.motion import WORLD_FRAME
from drone_sim.ros.configuration.fleet_file import FleetEntry, read_fleet
from drone_sim.ros.configuration.settings import (
    SURROUNDINGS,
    described_vehicle,
    initial_settings,
    starts_empty,
)
from drone_sim.ros.launch import ros2_control
from drone_sim.ros.launch.arguments import Arguments
from drone_sim.ros.launch.rviz import rviz_config
from drone_sim.scenario import load_scenario
from drone_sim.simulation.rigs.controller import tunable_properties


@dataclass(frozen=True)
class Program:
    package: str
    executable: str
    namespace: str
    parameters: dict[str, Any] = field(default_factory=lambda: {'use_sim_time': True})
    files: list[str] = field(default_factory=list)  # of parameters, which `parameters` override
    arguments: list[str] = field(default_factory=list)


def plan(given: Mapping[str, str]) -> list[Program]:
    arguments = Arguments(given)
    namespace, parameters = arguments.namespace, arguments.for_simulator()
    if arguments['vehicle'] and not arguments['robot_description']:
        parameters.pop('robot_description', None)  # The file's would win over the argument.
    fleet = _fleet(parameters, namespace)
    properties = arguments.properties(fleet)
    for name in arguments.for_others(fleet):
        del parameters[name]
    parameters |= properties
    if parameters.get('autopilot') and any(map(arguments.is_on, ('controller', 'ros2_control'))):
        raise InputError('The autopilot commands the rotors; leave out controller and '
                         'ros2_control.')
    if arguments.is_on('ros2_control'):
        fleet = [_with_ros2_control(fleet, parameters, arguments)]
    if parameters.get('fleet') and arguments.is_on('controller'):
        # Without a vehicle's name before it, a gain is for all the controllers.
        gains = {name for entry in fleet for name in tunable_properties(entry.vehicle)
                 if name.partition('.')[0] not in SURROUNDINGS}
        parameters = {name: value for name, value in parameters.items() if name not in gains}

    programs = [Program('drone_sim', 'simulator_node', namespace, parameters)]
    for entry in fleet:
        programs += _companions(entry, arguments, properties)
    if arguments.is_on('rviz'):
        config = os.path.expanduser(arguments['rviz_config']) or _temporary(
            'drone_sim.rviz', rviz_config(fleet, parameters.get('world_frame', WORLD_FRAME),
                                          shows_truth=not parameters.get('publish_tf', True)))
        programs.append(Program('rviz2', 'rviz2', namespace, arguments=['-d', config]))
    arguments.warn_of_unused()
    return programs


def _fleet(parameters: dict[str, Any], namespace: str) -> list[FleetEntry]:
    """It completes the parameters. The simulator refuses those that make no sense together."""
    if parameters.get('fleet'):
        # The shipped files state these with no value, or with zeros.
        for setting in initial_settings(1):
            if setting.name in parameters and (
                    setting.parse(parameters[setting.name]) == setting.default):
                del parameters[setting.name]
        if parameters.get('vehicle') == '':
            del parameters['vehicle']
        return read_fleet(parameters['fleet'])
    parameters['vehicle'] = parameters.get('vehicle') or 'f450'
    description = {'xacro_args': '', 'robot_description': '', **parameters}
    if parameters.get('scenario'):
        vehicle = load_scenario(parameters['scenario']).vehicle
    elif starts_empty(description):
        return []
    else:
        vehicle = described_vehicle(description)
    prefix = parameters.get('frame_prefix') or (f'{namespace}/' if namespace else '')
    parameters['frame_prefix'] = prefix
    return [FleetEntry('', vehicle, prefix)]


def _with_ros2_control(fleet: list[FleetEntry], parameters: dict[str, Any],
                       arguments: Arguments) -> FleetEntry:
    """The one vehicle with its hardware entry, which the parameters get too."""
    if os.getenv('ROS_DISTRO') == 'humble':
        raise InputError('ros2_control needs Jazzy or later: joint_state_topic_hardware_'
                         'interface is not released for Humble, and its controller_manager '
                         'takes the description on another topic. Use controller:=true, or '
                         'publish on joint_commands.')
    if any(map(parameters.get, ('lockstep', 'fleet', 'scenario'))) or not fleet or (
            arguments.is_on('controller')):
        raise InputError('ros2_control flies one vehicle on its own timer; leave out '
                         'lockstep, fleet, scenario and controller.')
    vehicle = ros2_control.with_hardware(fleet[0].vehicle, arguments.namespace)
    parameters |= {'robot_description': vehicle.urdf, 'xacro_args': ''}
    return replace(fleet[0], vehicle=vehicle)


def _companions(entry: FleetEntry, arguments: Arguments,
                properties: Mapping[str, Any]) -> Iterator[Program]:
    namespace = posixpath.join(arguments.namespace, entry.name).strip('/')
    if arguments.is_on('robot_state_publisher'):
        # Its default of 20 Hz would leave the rotors behind the body.
        yield Program('robot_state_publisher', 'robot_state_publisher', namespace, {
            'use_sim_time': True, 'robot_description': entry.vehicle.urdf,
            'frame_prefix': entry.frame_prefix, 'publish_frequency': 100.0})
    if arguments.is_on('controller'):
        given = arguments.for_controller(entry, properties)
        # Its own section may make it believe in another vehicle.
        if not (given.get('vehicle') or given.get('robot_description')):
            given['robot_description'] = entry.vehicle.urdf
        yield Program('drone_sim', 'controller_node', namespace, {'use_sim_time': True, **given})
    if arguments.is_on('ros2_control'):
        config = _temporary('ros2_control.yaml', ros2_control.controllers(entry.vehicle))
        yield Program('controller_manager', 'ros2_control_node', namespace, files=[config])
        controllers = [ros2_control.CONTROLLER]
        if entry.vehicle.servos:
            controllers.append(ros2_control.SERVO_CONTROLLER)
        # Activation waits for /clock, which on a first run waits for the physics to compile.
        yield Program('controller_manager', 'spawner', namespace, arguments=[
            *controllers, '--param-file', config,
            '--switch-timeout', '120', '--service-call-timeout', '130'])


def _temporary(name: str, content: object) -> str:
    folder = tempfile.mkdtemp(prefix='drone_sim_')
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    Path(folder, name).write_text(yaml.safe_dump(content, sort_keys=False), encoding='utf-8')
    return os.path.join(folder, name)
