"""The motor plugins of RotorS and Gazebo, and what is said about all other plugins."""

import functools
import re
from xml.etree import ElementTree

from drone_sim.errors import suggest
from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, RADPS_PER_RPM, Range
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.importers.gazebo_optics import OPTIC_TYPES
from drone_sim.vehicle.importers.plugins import Found, plugins_of
from drone_sim.vehicle.importers.sdf_model import is_true
from drone_sim.vehicle.importers.writing import add
from drone_sim.vehicle.remarks import Remarks, listing
from drone_sim.vehicle.rotor import MAX_ROTORS

# The plugin's own values for what a file leaves out, and what a value may be.
_CONSTANTS = {
    'motorConstant': (8.54858e-6, POSITIVE), 'momentConstant': (0.016, NOT_NEGATIVE),
    'maxRotVelocity': (838.0, POSITIVE), 'timeConstantUp': (0.0125, NOT_NEGATIVE),
    'timeConstantDown': (0.025, NOT_NEGATIVE), 'rotorDragCoefficient': (1e-4, NOT_NEGATIVE),
    'rollingMomentCoefficient': (1e-6, FINITE),
}
_PX4_CLASSIC = 'libgazebo_motor_model.so'
_GAZEBO_SIM = 'multicopter-motor-model'  # It really turns the rotor's link, though more slowly.
_NUMBERS = ('actuator_number', 'motorNumber')
_MAKES_FORCES = re.compile(
    'lift|drag|aero|wind|buoyan|hydro|thruster|servo|gimbal|joint.?(position|controller)|fluid',
    re.IGNORECASE)


def find_motors(robot: Element) -> list[Found]:
    """Each motor plugin, after the <gazebo> element that holds it."""
    return [(block, plugin) for block, plugin in plugins_of(robot)
            if plugin.find('turningDirection') or plugin.find('motorConstant') or re.search(
                'motor.?model', plugin.xml.get('filename', ''), re.IGNORECASE)]


def import_motors(robot: Element, remarks: Remarks) -> None:
    by_number: dict[int, Element] = {}
    filenames = {}
    for block, plugin in find_motors(robot):
        block.remove(plugin.xml)
        motor = plugin.fields()
        if motor.xml.get('motorType', 'velocity') != 'velocity':
            remarks.warnings.append(f'The motor of type "{motor.text("motorType")}" on the joint '
                                    f'"{motor.text("jointName")}" is not simulated.')
            continue
        index = int(motor.number(next((name for name in _NUMBERS if name in motor), _NUMBERS[1]),
                                 Range(0, 1000, whole=True)))
        if by_number.setdefault(index, motor) is not motor:
            raise motor.error(f'two motors have the number {index}; give each its own.')
        filenames[index] = plugin.xml.get('filename', '')
    if sorted(by_number) != list(range(len(by_number))):
        remarks.warnings.append(f'The motors have the numbers {listing(sorted(by_number), 16)}. '
                                'Commands are in that order, with no gaps.')
    entries = add(robot.xml, 'drone_sim', version='1')
    for index in sorted(by_number)[:MAX_ROTORS + 1]:  # which is enough to be refused
        _add_rotor(robot, entries, by_number[index], filenames[index], remarks)
    if absent := [f'{name} ({default:g})' for name, (default, _) in _CONSTANTS.items()
                  if not all(name in motor for motor in by_number.values())]:
        remarks.warnings.append(f"Where a motor plugin leaves them out, Gazebo's defaults are "
                                f'used for {listing(absent)}; state them in the file.')


def _add_rotor(
    robot: Element, entries: ElementTree.Element, motor: Element, filename: str, remarks: Remarks,
) -> None:
    values = {name: motor.number_or(name, *usual) for name, usual in _CONSTANTS.items()}
    links = {link.text('name'): link for link in robot.children('link')}
    link, spin = motor.text('linkName'), motor.text('turningDirection').lower()
    if link not in links:
        raise motor.error(f'the vehicle has no link "{link}". {suggest(link, links)}')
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
    remarks.refinements.append(functools.partial(_refine, rotor, motor, inertial, filename))

    # Speeds are positive for both spins, so the joint has to turn the way that the rotor does.
    for joint in robot.children('joint'):
        axis, is_above = joint.find('axis'), joint.child('child').text('link') == link
        if is_above and axis and joint.text('type') in ('revolute', 'continuous') and (
                abs(axis.numbers('xyz', [3])[:2]).max() < 1e-6):
            joint.xml.set('type', 'continuous')
            axis.xml.set('xyz', f'0 0 {sign}')


def _refine(
    rotor: ElementTree.Element, motor: Element, inertial: Element | None, filename: str,
) -> None:
    """Add what only one simulator's plugin does."""
    if 'maxRelativeAirspeed' in motor or filename.endswith(_PX4_CLASSIC):
        airspeed = motor.number_or('maxRelativeAirspeed', 25.0, POSITIVE)
        rotor.set('zero_thrust_airspeed', repr(airspeed))
        # Its rolling moment turns over with the spin, as ours does.
        rotor.set('rolling_moment', repr(motor.number_or(
            'rollingMomentCoefficient', *_CONSTANTS['rollingMomentCoefficient'])))
    if is_true(motor.xml.get('reversible')):
        rotor.set('reversible', 'true')
    if _GAZEBO_SIM in filename and inertial and (spin_inertia := _spin_evenly(inertial)):
        slowdown = motor.number_or('rotorVelocitySlowdownSim', 10, POSITIVE)
        rotor.set('spin_inertia', repr(spin_inertia / slowdown))


def _spin_evenly(inertial: Element) -> float:
    """Give a link the mean of its inertia over a turn, and return that about its z axis."""
    if not (inertia := inertial.find('inertia')):
        return 0.0
    moments = [inertia.number_or(f'i{axis}{axis}', 0) for axis in 'xyz']
    if inertial.origin().rotation[2, 2] < 1 - 1e-9:
        return 0.0
    if moments[0] != moments[1] or inertia.number_or('ixy', 0):
        mean = repr((moments[0] + moments[1]) / 2)
        inertia.xml.attrib |= {'ixx': mean, 'iyy': mean, 'ixy': '0.0'}
    return max(moments[2], 0.0)


def report_others(robot: Element, remarks: Remarks) -> None:
    names = [plugin.xml.get('filename') or plugin.xml.get('name', '')
             for _, plugin in plugins_of(robot)]
    if forces := [name for name in names if _MAKES_FORCES.search(name)]:
        remarks.warnings.append(f'These Gazebo plugins are not simulated, so their forces are '
                                f'missing: {listing(forces)}. <drone_sim> has drag and buoyancy.')
    if settings := [f'<{child.tag}>' for child in robot.xml.iterfind('gazebo/*')
                    if child.tag not in ('plugin', 'sensor', 'material')]:
        remarks.notes.append(f'These settings in <gazebo> are left out: {listing(settings)}.')
    sensors = [f'{sensor.get("name")} ({sensor.get("type")})'
               for sensor in robot.xml.iterfind('gazebo/sensor')
               if sensor.get('type') not in OPTIC_TYPES]
    if rest := [*(name for name in names if not _MAKES_FORCES.search(name)), *sensors]:
        remarks.notes.append(f'These Gazebo plugins and sensors are left out: {listing(rest)}. '
                             '<drone_sim> has sensors of its own.')
