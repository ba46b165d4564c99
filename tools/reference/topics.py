"""The ROS interface, from both nodes as they start, and from their tables of settings."""

import json
import os
from collections.abc import Iterable, Iterator
from unittest import mock

import rclpy
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from drone_sim.ros.configuration.settings import CONTROLLER, SIMULATOR, Setting, initial_settings
from drone_sim.ros.controller.node import ControllerNode
from drone_sim.ros.launch.arguments import ARGUMENTS
from drone_sim.ros.sandbox import private_domain
from drone_sim.ros.simulator.node import SimulatorNode
from tools.reference import EVERY_SENSOR
from tools.reference.markdown import code, table

_NAMESPACE = '/reference'


def blocks() -> Iterator[str]:
    yield '# Topics, services and parameters'
    yield ('A name without a leading slash follows the namespace. A best-effort subscription '
           'takes messages from both kinds of publisher. A latched topic gives its last message '
           'to a subscriber that comes late. A live parameter can be set while the node runs.')
    yield '## simulator_node'
    yield ('[The simulator node](../ros.md#topics) says what each topic means, and '
           '[Spawning](../spawning.md) does so for the standard services and for the action '
           "`simulate_steps`. A sensor's topics exist only if the vehicle has that sensor, and "
           "`NAME` is the sensor's name. Under Betaflight, the node also takes "
           '[`joy`](../autopilots.md#sticks). Every writable '
           '[property](properties.md) is a live parameter too.')
    yield from _node(SimulatorNode, (*SIMULATOR, *initial_settings(1)), 'simulator')
    yield '## controller_node'
    yield ('[Flight control](../control.md#as-a-node) says what each topic means. Unless it is '
           'given a vehicle, the node first reads one from the topic `robot_description`. The '
           "controller's [properties](properties.md#control) are live parameters too.")
    yield from _node(ControllerNode, CONTROLLER, 'controller')
    yield '## Launch arguments'
    yield 'These are the arguments of [`sim.launch.py`](../ros.md#launch).'
    yield table(('Argument', 'Default', 'Meaning'), (
        (code(name), code(default), meaning) for name, (default, meaning) in ARGUMENTS.items()))


def _node(kind: type, settings: Iterable[Setting], owner: str) -> Iterator[str]:
    with private_domain() as variables, mock.patch.dict(os.environ, variables):
        rclpy.init(args=['--ros-args', '--log-level', 'error', '--disable-external-lib-logs',
                         '-p', f'vehicle:={EVERY_SENSOR}', '-r', f'__ns:={_NAMESPACE}'],
                   signal_handler_options=rclpy.SignalHandlerOptions.NO)
        try:
            node = kind()._node
            taken, given = _topics(node.subscriptions), _topics(node.publishers)
            served = _shown((service.service_name, _type(service.srv_type))
                            for service in node.services)
            node.destroy_node()
        finally:
            rclpy.shutdown()
    yield f'### What the {owner} takes'
    yield table(('Topic', 'Type', 'Delivery'), taken)
    yield f'### What the {owner} publishes'
    yield table(('Topic', 'Type', 'Delivery'), given)
    yield f"### The {owner}'s services"
    yield table(('Service', 'Type'), served)
    yield f"### The {owner}'s parameters"
    yield table(('Parameter', 'Default', 'Live', 'Meaning'), (
        (code(setting.name), code(json.dumps(setting.default)), 'yes' if setting.is_live else '',
         setting.meaning) for setting in settings))


def _topics(endpoints: Iterable[Publisher | Subscription]) -> list[tuple[str, ...]]:
    return _shown((endpoint.topic_name, _type(endpoint.msg_type), _delivery(endpoint.qos_profile))
                  for endpoint in endpoints)


def _shown(rows: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Without the hidden ones, and those that every ROS node has."""
    return [(code(name.removeprefix(f'{_NAMESPACE}/')), kind, *rest)
            for name, kind, *rest in sorted(set(rows)) if '/_' not in name
            and not kind.startswith(('rcl_interfaces', 'type_description_interfaces'))]


def _type(kind: type) -> str:
    return f'{kind.__module__.partition(".")[0]}/{kind.__name__}'


def _delivery(qos: QoSProfile) -> str:
    kind = 'reliable' if qos.reliability == ReliabilityPolicy.RELIABLE else 'best effort'
    return f'{kind}, latched' if qos.durability == DurabilityPolicy.TRANSIENT_LOCAL else kind
