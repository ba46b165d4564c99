"""Servos, from Gazebo's JointPositionController and from the channels of ArduPilot's plugin."""

import re
from collections.abc import Collection, Iterator
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE
from drone_sim.vehicle.importers.gazebo.ardupilot_plugin import GAINS, controls_of, pulse_range
from drone_sim.vehicle.importers.gazebo.finding import (
    POSITION_CONTROLLER,
    PX4_INTERFACE,
    plugins_of,
)
from drone_sim.vehicle.importers.reading import is_true, left_out_if_wrong, read_limit
from drone_sim.vehicle.importers.writing import Value, add, new, new_entries
from drone_sim.vehicle.parts.servo import MAX_SERVOS, Linkage, read_linkage
from drone_sim.vehicle.tree import Joint, Tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks, listing

_UNNUMBERED = 1e6
# Each plugin's own values for what a file leaves out.
_GAZEBO = {'p_gain': 1, 'i_gain': 0.1, 'd_gain': 0.01, 'i_max': 1, 'cmd_max': 1000}
_ARDUPILOT = {'p_gain': 0.1, 'i_gain': 0, 'd_gain': 0, 'i_max': 0, 'cmd_max': 1}
_PX4 = dict.fromkeys(_GAZEBO, 0.0)
_PX4_NAMES = {'p': 'p_gain', 'i': 'i_gain', 'd': 'd_gain', 'iMax': 'i_max', 'cmdMax': 'cmd_max'}


def import_servos(robot: Element, tree: Tree, spinning: Collection[str | None],
                  surface_joints: Collection[str], remarks: Remarks) -> Linkage:
    """Return all the vehicle's servos. Its own <servo> entries win, and come first."""
    joints = {joint.name: joint for joint in tree.joint_above.values()}
    servos = robot.numbered('drone_sim/servo')
    read_linkage(servos, tree, spinning)
    entries = new_entries()
    wanted = list(_wanted(robot, joints, surface_joints, remarks))
    for source, values in wanted[:2 * MAX_SERVOS]:
        if all(servo.text('joint') != values['joint'] for servo in servos):
            with left_out_if_wrong(source, remarks, robot.place):
                servo = Element(new('servo', **values), source.place)
                read_linkage([*servos, servo], tree, spinning)
                servos.append(servo)
                entries.append(servo.xml)
    if len(entries):
        robot.xml.append(entries)
        names = listing([entry.get('joint') for entry in entries], 16)
        remarks.notes.append(f"These joints have servos: {names}. They follow from a controller's "
                             "gains and the joint's damping, feel no load, and start at 0.")
    return read_linkage(servos, tree, spinning)


def _wanted(robot: Element, joints: dict[str, Joint], surface_joints: Collection[str],
            remarks: Remarks) -> Iterator[tuple[Element, dict[str, Value]]]:
    found: dict[str, tuple[float, Element, dict[str, Value]]] = {}
    for block, plugin in plugins_of(robot, POSITION_CONTROLLER):
        block.remove(plugin.xml)
        with left_out_if_wrong(plugin, remarks, robot.place):
            given = plugin.fields()
            named = [joint.content for joint in plugin.children('joint_name')]
            first, *others = named or [given.text('joint_name')]
            found[first] = (_order(given), plugin,
                            _response(given, joints.get(first), _GAZEBO, remarks))
            for joint in (joints[name] for name in others if name in joints and name != first):
                if joint.element.find('mimic') is None:
                    add(joint.element.xml, 'mimic', joint=first)
    for channel, control in controls_of(robot, ('POSITION', 'COMMAND')):
        with left_out_if_wrong(control, remarks, robot.place):
            given = control.fields()
            name = given.text('jointName')
            if name in found:  # Of the type COMMAND, it only passes the angle on to a controller.
                response = found[name][2]
            else:
                response = _response(given, joints.get(name), _ARDUPILOT, remarks)
            control.skip('useForce', *GAINS)
            multiplier, offset = given.number_or('multiplier', 1), given.number_or('offset', 0)
            angles = multiplier * (offset + np.arange(2))
            # A reversed servo has its servo_min above its servo_max.
            table = sorted(zip(pulse_range(given), angles.tolist(), strict=True))
            found[name] = channel, control, response | {'channel': channel, 'pwm_table': table}
    # PX4's plugin for Gazebo Classic moves the surfaces itself.
    if not found:
        found = {name: (0, Element(new(''), robot.place), {}) for name in surface_joints}
    for name, source, pid in _px4_channels(robot, joints):
        with left_out_if_wrong(source, remarks, robot.place):
            order = found[name][0] if name in found else _UNNUMBERED
            response = {} if pid is None else _response(pid, joints[name], _PX4, remarks)
            found[name] = order, source, response
    for name, (_, source, values) in sorted(found.items(), key=lambda item: item[1][0]):
        yield source, {'joint': name, **values}


def _px4_channels(
    robot: Element, joints: dict[str, Joint],
) -> Iterator[tuple[str, Element, Element | None]]:
    """The joints that PX4's plugin for Gazebo Classic holds at an angle, each with its gains.

    The rest of the plugin is the link to the firmware and its sensors, and is left out.
    """
    for _, plugin in plugins_of(robot, PX4_INTERFACE):
        plugin.leave_out()
        for channel in plugin.children('control_channels/channel'):
            given = channel.fields()
            name, kind = given.xml.get('joint_name'), given.xml.get('joint_control_type')
            if name not in joints or not joints[name].can_move:
                continue
            if kind == 'position_kinematic':
                yield name, channel, None
            elif kind == 'position' and (pid := channel.find('joint_control_pid')):
                stated = pid.fields().xml.attrib
                gains = ElementTree.Element('', {ours: stated[theirs] for theirs, ours in
                                                 _PX4_NAMES.items() if theirs in stated})
                yield name, channel, Element(gains, pid.place, has_fields=True)


def _order(given: Element) -> float:
    topic = re.fullmatch(r'.*servo_(\d{1,3})', given.xml.get('sub_topic', ''))
    return given.number_or('actuator_number', int(topic[1]) if topic else _UNNUMBERED)


def _response(given: Element, joint: Joint | None, usual: dict[str, float],
              remarks: Remarks) -> dict[str, Value]:
    """A light link on a damped joint follows a PD controller with a first-order lag."""
    p, i, d, i_max = (given.number_or(name, usual[name])
                      for name in ('p_gain', 'i_gain', 'd_gain', 'i_max'))
    limit = read_limit(given, 'cmd_max', usual['cmd_max'])
    # Our servos are as quick one way as the other.
    if read_limit(given, 'cmd_min', -limit) != -limit:
        remarks.gather('These servos have the limit cmd_max both ways, and not their cmd_min: {}.',
                       joint.name if joint else '')
    if is_true(given.xml.get('use_velocity_commands')):
        return {'max_rate': max(limit, 0.0)}
    if p <= 0:
        raise given.error('p_gain is not above 0, so it holds no angle; raise it.')
    dynamics = joint.element.find('dynamics') if joint else None
    damping = dynamics.number_or('damping', 0, NOT_NEGATIVE) if dynamics else 0
    response: dict[str, Value] = {'time_constant': (damping + d) / p}
    if i * i_max:
        response['integral_gain'] = i / p
    if damping > 0 and 0 < limit < _GAZEBO['cmd_max']:
        response['max_rate'] = limit / damping
    return response
