"""Wings, from Gazebo's LiftDrag and AdvancedLiftDrag plugins; with their servos and wheels."""

import math
from collections.abc import Collection
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import POSITIVE, STANDARD_DENSITY
from drone_sim.vehicle.importers.gazebo.finding import (
    ADVANCED_LIFT_DRAG,
    ARDUPILOT,
    LIFT_DRAG,
    POSITION_CONTROLLER,
    PX4_INTERFACE,
    Found,
    is_classic,
    is_named,
    plugins_of,
)
from drone_sim.vehicle.importers.gazebo.servo_plugins import import_servos
from drone_sim.vehicle.importers.reading import direction, is_true, left_out_if_wrong
from drone_sim.vehicle.importers.writing import Value, add, new, new_entries, placed
from drone_sim.vehicle.parts.aerodynamics import COEFFICIENTS, MAX_ENTRIES, read_aerodynamics
from drone_sim.vehicle.parts.lift_drag import LIFT_DRAG_CONSTANTS, LiftDrag, read_lift_drag
from drone_sim.vehicle.parts.servo import Linkage
from drone_sim.vehicle.parts.wing import MAX_WINGS
from drone_sim.vehicle.parts.wings import WING_TAGS
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree, read_tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks, listing

_ROLLING_FRICTION = 0.04
_SYMBOLS = dict(zip(COEFFICIENTS, ('CL', 'CD', 'CY', 'Cell', 'Cem', 'Cen'), strict=True))
_ANGLES = {'a': 'alpha', 'b': 'beta'}
# AdvancedLiftDrag's own values for what a file leaves out, and those of PX4's for Gazebo Classic.
_DEFAULTS = {'alpha_stall': math.pi / 2,
             **dict.fromkeys(('CL0', 'CLa', 'CD0', 'Cem0', 'Cema', 'Cema_stall'), 0.0)}
_CLASSIC_DEFAULTS = _DEFAULTS | {'alpha_stall': math.pi / 6, 'CLa': math.tau, 'CD0': 0.02}
# Dense where the stall is, and without 0, at which the plugin's own formula fails.
_ALPHAS = np.sinh(np.linspace(-2.5, 2.5, 160)) / np.sinh(2.5) * math.pi


def import_wings(robot: Element, remarks: Remarks) -> None:
    if not any(plugins_of(robot, name) for name in (
            LIFT_DRAG, ADVANCED_LIFT_DRAG, POSITION_CONTROLLER, ARDUPILOT, PX4_INTERFACE)):
        return
    tree = read_tree(robot, Remarks())
    spinning = {joint.name for rotor in robot.xml.iterfind('drone_sim/rotor')
                if (joint := tree.joint_above.get(rotor.get('link', '').strip()))
                and joint.kind == 'continuous'}
    found = _wing_plugins(robot, remarks)
    surface_joints = [(name.text or '').strip() for _, plugin in found
                      for path in ('control_joint_name', 'control_surface/name')
                      for name in plugin.xml.iterfind(path)]
    linkage = import_servos(robot, tree, spinning, surface_joints, remarks)
    entries = new_entries()
    for block, plugin in found:
        with left_out_if_wrong(plugin, remarks, robot.place):
            given = plugin.fields()
            if _is_blade(given, tree, linkage) or is_true(given.xml.get('radial_symmetry')):
                plugin.leave_out()
                continue
            if is_named(plugin.xml, ADVANCED_LIFT_DRAG):
                entry = _whole(plugin, tree, linkage, remarks)
                read_aerodynamics(Element(entry, plugin.place), tree, linkage)
            else:
                entry = _surface(plugin, tree, linkage)
                read_lift_drag(Element(entry, plugin.place), tree, linkage)
            entries.append(entry)
            block.remove(plugin.xml)
    if len(entries):
        _let_wheels_roll(robot, entries, tree, {*spinning, *linkage.by_joint}, remarks)
        robot.xml.append(entries)


def _wing_plugins(robot: Element, remarks: Remarks) -> list[Found]:
    surfaces, wholes = plugins_of(robot, LIFT_DRAG), plugins_of(robot, ADVANCED_LIFT_DRAG)
    if all(robot.xml.find(f'drone_sim/{tag}') is None for tag in WING_TAGS):
        return [*surfaces[:MAX_WINGS], *wholes[:1]]
    for _, plugin in (*surfaces, *wholes):
        plugin.skip()
        remarks.gather("The file's own wings are used, and these plugins are not: {}.",
                       plugin.text('filename'))
    return []


def _is_blade(given: Element, tree: Tree, linkage: Linkage) -> bool:
    return any(joint.kind == 'continuous' and joint.name not in linkage.by_joint
               for joint in tree.joints_over(given.text('link_name')))


def _place(plugin: Element, point: str, tree: Tree) -> dict[str, Value]:
    """`point` names the field that says where the force acts."""
    given = plugin.fields()
    link = given.text('link_name')
    position = given.numbers_or(point, (0, 0, 0))
    # Gazebo Classic measures it from the link's centre of mass.
    if is_classic(plugin) and link in tree.links:
        for inertial in tree.links[link].children('inertial'):
            position = position + inertial.origin().position
    forward = direction(given, 'forward', (1, 0, 0))
    left = np.cross(direction(given, 'upward', (0, 0, 1)), forward)
    if np.linalg.norm(left) < 1e-6:
        raise given.error('forward and upward are in line; put them at right angles.')
    left /= np.linalg.norm(left)
    axes = np.column_stack([forward, left, np.cross(forward, left)])
    return {'link': link, **placed(Pose(axes, position))}


def _surface(plugin: Element, tree: Tree, linkage: Linkage) -> ElementTree.Element:
    given = plugin.fields()
    joint = given.xml.get('control_joint_name', '')
    entry = new('lift_drag', **_place(plugin, 'cp', tree))
    if joint in linkage.by_joint:
        entry.set('joint', joint)
    entry.set('area', '1')
    for constant in LIFT_DRAG_CONSTANTS:
        if constant.name in given:
            entry.set(constant.name, given.text(constant.name))
    return entry


def _whole(plugin: Element, tree: Tree, linkage: Linkage, remarks: Remarks) -> ElementTree.Element:
    given = plugin.fields()
    point, defaults = ('ref_pt', _CLASSIC_DEFAULTS) if is_classic(plugin) else ('cp', _DEFAULTS)
    values = {name: given.number_or(name, default) for name, default in defaults.items()}
    area, ratio = given.number_or('area', 1, POSITIVE), given.number('AR', POSITIVE)
    span, density = math.sqrt(area * ratio), given.number_or('air_density', LiftDrag.air_density)
    entry = new('aerodynamics', **_place(plugin, point, tree), axes='gazebo',
                area=area * density / STANDARD_DENSITY, span=span,
                chord=given.number_or('mac', 0) or area / span, stall_angle=4)
    for name, symbol in _SYMBOLS.items():
        letters = {'lift': 'bpqr', 'drag': 'pqr', 'pitch': 'bpqr'}.get(name, 'abpqr')
        add(entry, name, **{_ANGLES.get(letter, letter): given.number(symbol + letter)
                            for letter in letters if symbol + letter in given})
    count = min(int(given.number_or('num_ctrl_surfaces', 0)), MAX_ENTRIES)
    for surface in list(plugin.children('control_surface'))[:count]:
        control = surface.fields()
        if control.text('name') in linkage.by_joint:
            add(entry, 'surface', joint=control.text('name'), **{
                name: math.degrees(control.number_or(f'{symbol}_ctrl', 0)
                                   * control.number_or('direction', 1))
                for name, symbol in _SYMBOLS.items()})
        else:
            surface.leave_out()
    _add_stall(entry, values, ratio, given.number('eff', POSITIVE))
    if is_classic(plugin):
        _add_pitching_moment(entry, values)
    elif values['Cem0'] or values['Cema']:
        remarks.notes.append("Gazebo discards AdvancedLiftDrag's Cem0 and Cema, and so they are "
                             'left out here. To have them, add them to the <pitch> that '
                             'drone-sim info --urdf prints.')
    return entry


def _add_pitching_moment(entry: ElementTree.Element, values: dict[str, float]) -> None:
    """Straight lines, whose slope changes at the stall."""
    stall = min(abs(values['alpha_stall']), math.pi)
    alphas = np.unique([-math.pi, -stall, stall, math.pi])
    attached = alphas.clip(-stall, stall)
    moments = (values['Cem0'] + values['Cema'] * attached
               + values['Cema_stall'] * (alphas - attached))
    add(entry, 'table', of='pitch', against='alpha', rows=np.column_stack([alphas, moments]))


def _add_stall(
    entry: ElementTree.Element, given: dict[str, float], ratio: float, efficiency: float,
) -> None:
    """The plugin fades to a flat plate along two logistic curves. Tables stand for that."""
    stall = given['alpha_stall']
    attached = (1 + np.tanh(7.5 * (stall - _ALPHAS))) * (1 + np.tanh(7.5 * (stall + _ALPHAS))) / 4
    plate = (1 - attached) * np.sin(_ALPHAS)**2
    lift = attached * (given['CL0'] + given['CLa'] * _ALPHAS)
    broadside = 2 / (1 + math.exp(-0.224 - 0.115 * max(ratio, 1 / ratio)))
    for name, times, values in (
        ('lift', {}, lift + 2 * np.sign(_ALPHAS) * plate * np.cos(_ALPHAS)),
        ('drag', {}, attached * given['CD0'] + broadside * plate),
        ('drag', {'times': 'lift_squared'}, attached / (math.pi * ratio * efficiency)),
    ):
        add(entry, 'table', of=name, against='alpha', **times,
            rows=np.column_stack([_ALPHAS, values]).round(7) + 0.0)


def _is_wheel(link: Element) -> bool:
    """A mesh may be anything, so there the name decides."""
    shapes = {shape.tag for shape in link.xml.iterfind('collision/geometry/*')}
    return bool(shapes & {'cylinder', 'sphere'}) or (
        'mesh' in shapes and 'wheel' in link.text('name').lower())


def _let_wheels_roll(robot: Element, entries: ElementTree.Element, tree: Tree,
                     driven: Collection[str], remarks: Remarks) -> None:
    wheels = [joint for link, joint in tree.joint_above.items()
              if joint.kind == 'continuous' and joint.name not in driven
              and _is_wheel(tree.links[link])]
    if wheels and robot.xml.find('drone_sim/contact[@friction]') is None:
        add(entries, 'contact', friction=_ROLLING_FRICTION)
        for joint in wheels:
            joint.element.xml.set('type', 'fixed')
        remarks.notes.append(f'Wheels do not turn: {listing(joint.child for joint in wheels)}. In '
                             f'their place, contact.friction is {_ROLLING_FRICTION} every way.')
