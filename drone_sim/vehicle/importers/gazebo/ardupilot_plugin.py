"""ArduPilot's rotors for Gazebo: LiftDrag blades, on joints that its plugin turns."""

import math
from collections import Counter
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, RADPS_PER_RPM, Array, Range
from drone_sim.vehicle.importers.gazebo.finding import ARDUPILOT, LIFT_DRAG, plugins_of
from drone_sim.vehicle.importers.reading import direction, is_true
from drone_sim.vehicle.importers.writing import add, new_entries, update
from drone_sim.vehicle.parts.lift_drag import LIFT_DRAG_CONSTANTS, coefficients
from drone_sim.vehicle.parts.propeller import per_rpm2
from drone_sim.vehicle.parts.rotor import MAX_ROTORS
from drone_sim.vehicle.parts.servo import CHANNELS
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks, listing

GAINS = ('p_gain', 'i_gain', 'd_gain', 'i_max', 'cmd_max', 'cmd_min')
_DEFAULTS = {constant.name: constant.default for constant in LIFT_DRAG_CONSTANTS} | {'area': 1.0}
_ADVANCE_RATIOS = np.sinh(np.linspace(-3, 3, 41)) / 5
_RADIUS_OF_BLADE = 0.7  # where its force acts, as a share of the propeller's


def controls_of(robot: Element, kinds: tuple[str, ...]) -> list[tuple[int, Element]]:
    """Each after its channel. The plugin counts from 0, and ArduPilot itself from 1."""
    return [(1 + int(control.number_or('channel', index, Range(0, 1000, whole=True))), control)
            for _, plugin in plugins_of(robot, ARDUPILOT)
            for index, control in enumerate(plugin.children('control'))
            if control.xml.findtext('type', 'VELOCITY').strip() in kinds]


def pulse_range(control: Element) -> tuple[float, float]:
    return (control.number_or('servo_min', 1000, NOT_NEGATIVE),
            control.number_or('servo_max', 2000, NOT_NEGATIVE))


def import_rotors(robot: Element, remarks: Remarks) -> None:
    controls = sorted(controls_of(robot, ('VELOCITY',)), key=lambda pair: pair[0])
    joints = {joint.text('name'): joint for joint in robot.children('joint')}
    entries, wired = new_entries(), []
    for channel, control in controls[:MAX_ROTORS + 1]:  # which is enough to be refused
        given = control.fields()
        name = given.name_of('jointName', 'joint', joints)
        link = joints[name].child('child').text('link')
        blades = [(block, plugin) for block, plugin in plugins_of(robot, LIFT_DRAG)
                  if plugin.xml.findtext('link_name', '').strip() == link
                  and plugin.xml.find('cp') is not None]
        if not blades:
            control.skip()
            remarks.gather("ArduPilot's plugin turns these joints, which have no blades and are "
                           'held still: {}.', name)
            continue
        wired.append((channel, given))
        _add_rotor(entries, given, joints[name], [plugin.fields() for _, plugin in blades])
        for block, plugin in blades:
            block.remove(plugin.xml)
        control.skip(*GAINS)
        if is_true(given.xml.get('useForce', 'true')):
            remarks.gather('These rotors take their commanded speed at once, without the gains, '
                           'torque limits and damping of their joints: {}.', name)
    if len(entries):
        _wire(robot, entries, wired, remarks)
        robot.xml.append(entries)


def _wire(robot: Element, entries: ElementTree.Element, controls: list[tuple[int, Element]],
          remarks: Remarks) -> None:
    """What a rotor's channel says, as far as our entries can hold it."""
    channels = [channel for channel, _ in controls]
    if CHANNELS.holds(channels):
        for rotor, channel in zip(entries, channels, strict=True):
            rotor.set('channel', str(channel))
    else:
        remarks.warnings.append(f'The rotors have the channels {listing(channels, 16)}, and there '
                                'are only 16; they take the free ones in that order.')
    ranges = Counter(pulse_range(control) for _, control in controls)
    low, high = ranges.most_common(1)[0][0]
    if low >= high or len(ranges) > 1 or any(
            control.number_or('offset', 0) for _, control in controls):
        remarks.warnings.append('Here all rotors share one rising range of pulses, which begins '
                                "at rest. Some of ArduPilot's channels have another servo_min, "
                                'servo_max or offset, which is not followed.')
    if low < high and robot.xml.find('drone_sim/esc') is None:
        add(entries, 'esc', pwm_min=low, pwm_max=high)


def _add_rotor(
    entries: ElementTree.Element, control: Element, joint: Element, blades: list[Element],
) -> None:
    top_radps = control.number_or('multiplier', 1) * (1 + control.number_or('offset', 0))
    axis = joint.child('axis')
    turning = direction(axis, 'xyz', (1, 0, 0)) * np.sign(top_radps)
    places = [blade.numbers('cp', [3]) for blade in blades]
    radii = np.linalg.norm(np.cross(turning, places), axis=1)

    def loads(along: Array, climb: float) -> Array:
        """Each blade's thrust and drag torque at 1 rad/s."""
        forces = [_blade_force(blade, np.cross(turning, place) + climb * along)
                  for blade, place in zip(blades, places, strict=True)]
        return np.column_stack([np.dot(forces, along), -np.cross(places, forces) @ turning])

    sense = np.sign(loads(turning, 0)[:, 0].sum())
    if not sense or not radii.all():
        raise joint.error("the blades on this joint give no thrust as ArduPilot's plugin turns "
                          'it; check its multiplier, and their cp, forward and a0.')
    x, y, z = pushing = sense * turning
    diameter = 2 * radii.max() / _RADIUS_OF_BLADE
    curves = np.array([loads(pushing, ratio * diameter / math.tau).sum(axis=0)
                       for ratio in _ADVANCE_RATIOS]) * RADPS_PER_RPM**2
    thrusts, torques = loads(pushing, 0).T
    tables = {}
    for name, curve, static in zip(('ct', 'cp'), curves.T, (thrusts, torques), strict=True):
        if static.sum() > 0:
            rows = np.column_stack([_ADVANCE_RATIOS, curve / per_rpm2(name, diameter)])
            tables[f'{name}_table'] = rows.round(9)
    add(entries, 'rotor', link=joint.child('child').text('link'),
        spin='ccw' if sense > 0 else 'cw',
        rpy=np.array([math.atan2(-y, math.hypot(x, z)), math.atan2(x, z), 0]) + 0.0,
        diameter=diameter, kf_per_radps2=thrusts.sum(), km_per_radps2=max(torques.sum(), 0),
        max_rpm=abs(top_radps) / RADPS_PER_RPM,
        # Over a turn, the advancing blade gains more than the other loses.
        drag_in_plane=max((torques / radii**2).sum(), 0), rolling_moment=thrusts.sum(), **tables)
    joint.xml.set('type', 'continuous')
    update(axis.xml, xyz=turning + 0.0)


def _blade_force(blade: Element, velocity: Array) -> Array:
    """The plugin's formula, for air that comes squarely at the blade's edge."""
    given = {name: blade.number_or(name, _DEFAULTS[name]) for name in (
        'a0', 'cla', 'cda', 'alpha_stall', 'cla_stall', 'cda_stall', 'area', 'air_density')}
    forward, upward = direction(blade, 'forward', (1, 0, 0)), direction(blade, 'upward', (0, 0, 1))
    if velocity @ forward <= 0:
        return np.zeros(3)
    alpha = given['a0'] - math.atan2(velocity @ upward, velocity @ forward)
    lift, drag, _ = coefficients(alpha, given['alpha_stall'], (given['cla'], given['cda'], 0),
                                 (given['cla_stall'], given['cda_stall'], 0))
    pressure_area = 0.5 * given['air_density'] * given['area'] * np.linalg.norm(velocity)
    return np.asarray(pressure_area * (lift * np.cross(np.cross(forward, upward), velocity)
                                       - drag * velocity))
