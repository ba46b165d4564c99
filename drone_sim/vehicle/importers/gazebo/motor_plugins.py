"""The motor plugins of RotorS and Gazebo."""

import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, RADPS_PER_RPM, Range
from drone_sim.vehicle.importers.gazebo.finding import Found, plugins_of
from drone_sim.vehicle.importers.reading import is_true
from drone_sim.vehicle.importers.writing import add, add_entries, placed, update
from drone_sim.vehicle.parts.rotor import MAX_ROTORS
from drone_sim.vehicle.pose import Pose, rotation_along
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks, listing

# The plugin's own values for what a file leaves out, and what a value may be.
_CONSTANTS = {
    'motorConstant': (8.54858e-6, POSITIVE), 'momentConstant': (0.016, NOT_NEGATIVE),
    'maxRotVelocity': (838.0, POSITIVE), 'timeConstantUp': (0.0125, NOT_NEGATIVE),
    'timeConstantDown': (0.025, NOT_NEGATIVE), 'rotorDragCoefficient': (1e-4, NOT_NEGATIVE),
    'rollingMomentCoefficient': (1e-6, FINITE),
}
_PX4_CLASSIC = 'libgazebo_motor_model.so'
_GAZEBO_SIM = 'multicopter-motor-model'  # It really turns the rotor's link, though more slowly.


def find_motors(robot: Element) -> list[Found]:
    """Each motor plugin, after the <gazebo> element that holds it."""
    return [(block, plugin) for block, plugin in plugins_of(robot)
            if {'turningDirection', 'motorConstant'} & {child.tag for child in plugin.xml}
            or re.search('motor.?model', plugin.xml.get('filename', ''), re.IGNORECASE)]


def import_motors(robot: Element, found: list[Found], remarks: Remarks) -> None:
    motors: list[tuple[int, Element]] = []
    for block, plugin in found:
        block.remove(plugin.xml)
        given = plugin.fields()
        if (kind := given.xml.get('motorType', 'velocity')) != 'velocity':
            plugin.skip()
            remarks.gather('These motors are not simulated: {}.',
                           f'that of type "{kind}" on the joint "{given.text("jointName")}"')
            continue
        field = 'actuator_number' if 'actuator_number' in given else 'motorNumber'
        motors.append((int(given.number(field, Range(0, 1000, whole=True))), plugin))
    motors.sort(key=lambda motor: motor[0])
    counts = Counter(number for number, _ in motors)
    if list(counts) != list(range(len(counts))):
        remarks.warnings.append(f'The motors have the numbers {listing(counts, 16)}. Commands are '
                                'in that order, with no gaps.')
    entries = add_entries(robot.xml)
    for number, plugin in motors[:MAX_ROTORS + 1]:  # which is enough to be refused
        given = plugin.fields()
        rotor = _add_rotor(robot, entries, given, plugin.xml.get('filename', ''))
        if counts[number] > 1:  # They follow one command.
            rotor.set('channel', str(list(counts).index(number) + 1))
        for name, (default, _) in _CONSTANTS.items():
            if name not in given:
                remarks.gather("Where a motor plugin leaves them out, Gazebo's defaults are used "
                               'for {}; state them in the file.', f'{name} ({default:g})')


def _add_rotor(
    robot: Element, entries: ElementTree.Element, motor: Element, filename: str,
) -> ElementTree.Element:
    values = {name: motor.number_or(name, *usual) for name, usual in _CONSTANTS.items()}
    links = {link.text('name'): link for link in robot.children('link')}
    link, spin = motor.name_of('linkName', 'link', links), motor.text('turningDirection').lower()
    if spin not in ('cw', 'ccw'):
        raise motor.error(f'turningDirection is "{spin}"; use "cw" or "ccw", as seen from above.')
    sign, inertial = 1 if spin == 'ccw' else -1, links[link].find('inertial')
    rotor = add(
        entries, 'rotor', link=link, spin=spin,
        xyz=inertial.origin().position if inertial else '0 0 0',
        kf_per_radps2=values['motorConstant'],
        km_per_radps2=values['motorConstant'] * values['momentConstant'],
        max_rpm=values['maxRotVelocity'] / RADPS_PER_RPM,
        time_constant_up=values['timeConstantUp'], time_constant_down=values['timeConstantDown'],
        drag_in_plane=values['rotorDragCoefficient'],
        # Gazebo's is the same for both spins, and ours turns over with the spin.
        rolling_moment=sign * values['rollingMomentCoefficient'])
    # What only one simulator's plugin does:
    if 'maxRelativeAirspeed' in motor or filename.endswith(_PX4_CLASSIC):
        # Its rolling moment turns over with the spin, as ours does.
        update(rotor, zero_thrust_airspeed=motor.number_or('maxRelativeAirspeed', 25.0, POSITIVE),
               rolling_moment=values['rollingMomentCoefficient'])
    if is_true(motor.xml.get('reversible')):
        rotor.set('reversible', 'true')
    if _GAZEBO_SIM in filename and inertial and (spin_inertia := _spin_evenly(inertial)):
        slowdown = motor.number_or('rotorVelocitySlowdownSim', 10, POSITIVE)
        update(rotor, spin_inertia=spin_inertia / slowdown)
    for joint in robot.children('joint'):
        if joint.child('child').text('link') == link:
            _align_with_joint(rotor, joint, sign)
            if motor.xml.attrib.get('jointName') == joint.text('name'):
                motor.text('jointName')
    return rotor


def _align_with_joint(rotor: ElementTree.Element, joint: Element, sign: int) -> None:
    """The thrust is along the link's z. On a joint that leans, its mean is along the joint."""
    axis = joint.find('axis')
    if not axis or joint.text('type') not in ('revolute', 'continuous'):
        return
    stated = axis.numbers('xyz', [3])
    if abs(stated[:2]).max() < 1e-6:
        upward = np.array([0.0, 0, 1])
    elif joint.text('type') == 'continuous' and abs(stated[2]) > np.hypot(*stated[:2]):
        upward = np.sign(stated[2]) * stated / np.linalg.norm(stated)
        update(rotor, rpy=placed(Pose(rotation_along(upward)))['rpy'])
        for name in ('kf_per_radps2', 'km_per_radps2'):
            rotor.set(name, repr(float(rotor.attrib[name]) * float(upward[2])))
    else:
        return
    # Speeds are positive for both spins, so the joint has to turn the way that the rotor does.
    joint.xml.set('type', 'continuous')
    axis.xml.set('xyz', ' '.join(f'{part:.12g}' for part in sign * upward + 0.0))


def _spin_evenly(inertial: Element) -> float:
    """Give a link the mean of its inertia over a turn, and return that about its z axis."""
    if not (inertia := inertial.find('inertia')):
        return 0.0
    moments = [inertia.number_or(f'i{axis}{axis}', 0) for axis in 'xyz']
    if inertial.origin().rotation[2, 2] < 1 - 1e-9:
        return 0.0
    if moments[0] != moments[1] or inertia.number_or('ixy', 0):
        mean = (moments[0] + moments[1]) / 2
        update(inertia.xml, ixx=mean, iyy=mean, ixy=0.0)
    return max(moments[2], 0.0)
