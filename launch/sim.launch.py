"""The simulator, with robot_state_publisher, rviz2 and, if asked, a controller."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from drone_sim.ros.launch_plan import ARGUMENTS, plan


def _nodes(context: LaunchContext) -> list[Node]:
    return [
        Node(package=each.package, executable=each.executable, namespace=each.namespace or None,
             arguments=each.arguments, output='screen',
             on_exit=Shutdown() if each.executable == 'simulator_node' else None,
             # Without a type, launch would read a description as YAML.
             parameters=[*each.files, {name: ParameterValue(value, value_type=type(value))
                                       for name, value in each.parameters.items()}])
        for each in plan({name: context.launch_configurations[name] for name in ARGUMENTS})]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([
        *(DeclareLaunchArgument(name, default_value=default, description=meaning)
          for name, (default, meaning) in ARGUMENTS.items()),
        OpaqueFunction(function=_nodes)])
