"""The simulator, with robot_state_publisher, rviz2 and, if asked, a controller."""

from functools import partial

from ament_index_python import get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from drone_sim.errors import InputError, show_warnings
from drone_sim.ros.launch.arguments import ARGUMENTS
from drone_sim.ros.launch.plan import Program, plan


def _after_exit(program: Program, event: ProcessExited, context: LaunchContext) -> list[Action]:
    """Only an exception makes launch exit with 1, so that a CI sees a scenario that failed."""
    def fail(_: LaunchContext) -> None:
        raise RuntimeError(f'{program.executable} exited with status {event.returncode}; it says '
                           'why above.')

    if context.is_shutdown:
        return []
    if event.returncode:
        # In an event of its own, so that every other handler still hears of the exit.
        return [TimerAction(period=0.0, actions=[OpaqueFunction(function=fail)])]
    return [Shutdown()] if program.executable == 'simulator_node' else []


def _node(program: Program) -> Node:
    # Without a type, launch would read a description as YAML.
    parameters = {name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
                  for name, value in program.parameters.items()}
    return Node(package=program.package, executable=program.executable,
                namespace=program.namespace or None, arguments=program.arguments, output='screen',
                on_exit=partial(_after_exit, program) if program.package == 'drone_sim' else None,
                parameters=[*program.files, parameters])


def _nodes(context: LaunchContext) -> list[Node]:
    show_warnings(get_logger('sim.launch.py').warning)
    programs = plan({name: value for name, value in context.launch_configurations.items()
                     if isinstance(value, str)})
    # launch itself would only notice after starting the first, and would leave that running.
    if missing := {program.package for program in programs} - set(get_packages_with_prefixes()):
        raise InputError(f'These packages were not found: {", ".join(sorted(missing))}. Install '
                         'and source them, or switch them off, as with rviz:=false.')
    return [_node(program) for program in programs]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([
        *(DeclareLaunchArgument(name, default_value=default, description=meaning)
          for name, (default, meaning) in ARGUMENTS.items()),
        OpaqueFunction(function=_nodes)])
