"""Servos, from Gazebo's JointPositionController and from the channels of ArduPilot's plugin."""

import re
from collections.abc import Collection, Iterator
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.importers.ardupilot import channel_of, controls_of, pulse_range
from drone_sim.vehicle.importers.plugins import (
    POSITION_CONTROLLER,
    left_out_if_wrong,
    plugins_of,
)
from drone_sim.vehicle.importers.sdf_model import is_true
from drone_sim.vehicle.importers.writing import add
from drone_sim.vehicle.remarks import Remarks, listing
from drone_sim.vehicle.servo import MAX_SERVOS, Linkage, read_linkage
from drone_sim.vehicle.tree import Joint, Tree

_UNNUMBERED = 1e6
# Each plugin's own values for what a file leaves out.
_GAZEBO = {'p_gain': 1, 'i_gain': 0.1, 'd_gain': 0.01, 'i_max': 1, 'cmd_max': 1000}
_ARDUPILOT = {'p_gain': 0.1, 'i_gain': 0, 'd_gain': 0, 'i_max': 0, 'cmd_max': 1}


def import_servos(robot: Element, tree: Tree, spinning: Collection[str | None],
                  surface_joints: Collection[str], remarks: Remarks) -> Linkage:
    """Return all the vehicle's servos. Its own <servo> entries win, and come first."""
    joints = {joint.name: joint for joint in tree.joint_above.values()}
    servos = [Element(xml, f'{robot.place}: servo {index}')
              for index, xml in enumerate(robot.xml.iterfind('drone_sim/servo'))]
    read_linkage(servos, tree, spinning)
    entries = ElementTree.Element('drone_sim', version='1')
    wanted = list(_wanted(robot, joints, surface_joints, remarks))
    for source, values in wanted[:2 * MAX_SERVOS]:
        if all(each.text('joint') != values['joint'] for each in servos):
            with left_out_if_wrong(remarks, robot.place):
                servo = Element(add(ElementTree.Element(''), 'servo', **values), source.place)
                read_linkage([*servos, servo], tree, spinning)
                servos.append(servo)
                entries.append(servo.xml)
    if len(entries):
        robot.xml.append(entries)
        remarks.notes.append(
            f'These joints have servos: {listing([each.get("joint") for each in entries], 16)}. '
            "They follow from a controller's gains and the joint's damping, feel no load, and "
            'start at 0.')
    return read_linkage(servos, tree, spinning)


def _wanted(robot: Element, joints: dict[str, Joint], surface_joints: Collection[str],
            remarks: Remarks) -> Iterator[tuple[Element, dict[str, object]]]:
    found: dict[str, tuple[float, Element, dict[str, object]]] = {}
    for block, plugin in plugins_of(robot, POSITION_CONTROLLER):
        block.remove(plugin.xml)
        with left_out_if_wrong(remarks, robot.place):
            given = plugin.fields()
            first, *others = [(each.text or '').strip() for each in plugin.xml.iterfind(
                'joint_name')] or [given.text('joint_name')]
            found[first] = _order(given), plugin, _response(given, joints.get(first), _GAZEBO)
            for joint in (joints[name] for name in others if name in joints and name != first):
                if joint.element.find('mimic') is None:
                    add(joint.element.xml, 'mimic', joint=first)
    for control in controls_of(robot, ('POSITION', 'COMMAND')):
        with left_out_if_wrong(remarks, robot.place):
            given, channel = control.fields(), channel_of(control)
            name = given.text('jointName')
            # Of the type COMMAND, it only passes the angle on to a controller.
            own = found[name][2] if name in found else (
                _response(given, joints.get(name), _ARDUPILOT))
            multiplier, offset = given.number_or('multiplier', 1), given.number_or('offset', 0)
            angles = multiplier * (offset + np.arange(2))
            found[name] = channel, control, own | {
                'channel': channel, 'pwm_table': np.column_stack([pulse_range(given), angles])}
    # PX4's plugin for Gazebo Classic moves the surfaces itself.
    for name in () if found else surface_joints:
        found[name] = 0, robot, {}
    for name, (_, source, values) in sorted(found.items(), key=lambda each: each[1][0]):
        yield source, {'joint': name, **values}


def _order(given: Element) -> float:
    topic = re.fullmatch(r'.*servo_(\d{1,3})', given.xml.get('sub_topic', ''))
    return given.number_or('actuator_number', int(topic[1]) if topic else _UNNUMBERED)


def _response(given: Element, joint: Joint | None, usual: dict[str, float]) -> dict[str, object]:
    """A light link on a damped joint follows a PD controller with a first-order lag."""
    p, i, d, i_max, limit = (given.number_or(*each) for each in usual.items())
    if is_true(given.xml.get('use_velocity_commands')):
        return {'max_rate': max(limit, 0.0)}
    if p <= 0:
        raise given.error('p_gain is not above 0, so it holds no angle; raise it.')
    dynamics = joint.element.find('dynamics') if joint else None
    damping = dynamics.number_or('damping', 0, NOT_NEGATIVE) if dynamics else 0
    is_limited = damping > 0 and 0 < limit < _GAZEBO['cmd_max']
    return {'time_constant': (damping + d) / p, **({'integral_gain': i / p} if i * i_max else {}),
            **({'max_rate': limit / damping} if is_limited else {})}
