"""The simulator, with robot_state_publisher, rviz2 and, if asked, a controller."""

from ament_index_python import get_packages_with_prefixes
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from drone_sim.errors import InputError
from drone_sim.ros.launch.plan import ARGUMENTS, Program, plan


def _node(program: Program) -> Node:
    # Without a type, launch would read a description as YAML.
    parameters = {name: ParameterValue(value, value_type=type(value))
                  for name, value in program.parameters.items()}
    return Node(package=program.package, executable=program.executable,
                namespace=program.namespace or None, arguments=program.arguments, output='screen',
                on_exit=Shutdown() if program.executable == 'simulator_node' else None,
                parameters=[*program.files, parameters])


def _nodes(context: LaunchContext) -> list[Node]:
    programs = plan({name: context.launch_configurations[name] for name in ARGUMENTS})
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
