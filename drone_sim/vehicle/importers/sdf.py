"""From SDF to URDF. Every link keeps its frame, and plugins go into a <gazebo> element."""

import contextlib
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, XYZ
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.importers.sdf_model import Model, Scope, flatten, is_true, only_model
from drone_sim.vehicle.importers.writing import add, placed
from drone_sim.vehicle.mass import INERTIA_ENTRIES
from drone_sim.vehicle.packages import resolve_uri
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.remarks import Remarks, listing

_SHAPES = {'box': {'size': 3}, 'sphere': {'radius': 1}, 'cylinder': {'radius': 1, 'length': 1}}
_ENDLESS = 1e6


def sdf_to_urdf(sdf: Element, remarks: Remarks) -> Element:
    model = flatten(sdf, Path(sdf.place))
    robot = ElementTree.Element('robot', name=only_model(sdf).text('name'))
    gazebo = add(robot, 'gazebo')
    massless = [name for name, link, scope in model.each('link')
                if not _add_link(robot, model, name, link, scope, remarks)]
    if massless:
        remarks.warnings.append(f'These links state no mass and count as massless, though Gazebo '
                                f'would give them one: {listing(massless)}. Add a <mass>.')
    for name, joint, scope in model.each('joint'):
        _add_joint(robot, model, name, joint, scope, remarks)
    for _, plugin, scope in model.each('plugin'):
        for field in (*plugin.xml.iterfind('linkName'), *plugin.xml.iterfind('jointName')):
            field.text = scope.full((field.text or '').strip())
        gazebo.append(plugin.xml)
    robot.extend(own.xml for _, own, _ in model.each('drone_sim'))
    for name, link, scope in model.each('link'):
        for sensor in link.children('sensor'):
            pose = model.pose(name, link).inverse @ model.pose_of(sensor, scope, name)
            if not _add_sensor(robot, name, sensor, pose):
                gazebo.append(sensor.xml)
    return Element(robot, sdf.place)


def _add_link(
    robot: ElementTree.Element, model: Model, name: str, link: Element, scope: Scope,
    remarks: Remarks,
) -> bool:
    """Return whether it states a mass."""
    ours, link_from_model = add(robot, 'link', name=name), model.pose(name, link).inverse
    for part in (*link.children('visual'), *link.children('collision')):
        for shape in part.child('geometry').children():
            tag, attributes = _shape(shape, scope)
            if tag:
                copy = add(ours, part.xml.tag)
                add(copy, 'origin', **placed(link_from_model @ model.pose_of(part, scope, name)))
                add(add(copy, 'geometry'), tag, **attributes)
                if part.xml.tag == 'visual':
                    _add_color(copy, part)
            elif part.xml.tag == 'collision':
                remarks.warnings.append(f'The <{shape.xml.tag}> collision shape of link "{name}" '
                                        'is left out; use a box, cylinder or sphere.')
    inertial = link.find('inertial')
    if inertial is None or 'mass' not in inertial.fields():
        return False
    if is_true(inertial.xml.get('auto')):
        raise inertial.error('auto is not supported; state the inertia, which drone-sim inertia '
                             'computes.')
    copy, tensor = add(ours, 'inertial'), inertial.find('inertia')
    add(copy, 'origin', **placed(link_from_model @ model.pose_of(inertial, scope, name)))
    add(copy, 'mass', value=inertial.fields().number('mass', NOT_NEGATIVE))
    add(copy, 'inertia', **{f'i{axes}': tensor.fields().number(f'i{axes}') if (
        tensor and (axes[0] == axes[1] or f'i{axes}' in tensor.fields())) else 0
                            for axes in INERTIA_ENTRIES})
    return True


def _shape(shape: Element, scope: Scope) -> tuple[str, dict[str, object]]:
    """The URDF tag and attributes, or no tag."""
    tag, given = shape.xml.tag, shape.fields()
    if tag in _SHAPES:
        return tag, {name: given.numbers(name, [size], NOT_NEGATIVE)
                     for name, size in _SHAPES[tag].items()}
    if tag == 'capsule':
        radius, length = (given.number(name, NOT_NEGATIVE) for name in ('radius', 'length'))
        return 'cylinder', {'radius': radius, 'length': length + 2 * radius}
    if tag == 'mesh':
        uri = given.text('uri')
        path = resolve_uri(uri, scope.source)
        return tag, {'filename': f'file://{os.path.abspath(path)}' if path and os.path.isfile(path)
                     else uri, 'scale': given.numbers('scale', [3]) if 'scale' in given
                     else '1 1 1'}
    return '', {}


def _add_color(visual: ElementTree.Element, source: Element) -> None:
    words = (source.xml.findtext('material/diffuse') or '0.62 0.64 0.68').split()
    rgba = [*words, '1'][:4]
    add(add(visual, 'material', name='_'.join(['drone', *rgba])), 'color', rgba=' '.join(rgba))


def _add_joint(
    robot: ElementTree.Element, model: Model, name: str, joint: Element, scope: Scope,
    remarks: Remarks,
) -> None:
    given, kind = joint.fields(), joint.text('type')
    if given.text('parent') == 'world':
        remarks.warnings.append(f'The joint "{name}" to the world is left out, so that it flies.')
        return
    parent, child = (model.link_of(scope.full(given.text(end))) for end in ('parent', 'child'))
    if kind not in ('fixed', 'revolute', 'continuous', 'prismatic'):
        remarks.warnings.append(f'The {kind} joint "{name}" is not simulated, and is held fixed.')
        kind = 'fixed'
    child_pose = model.pose(child, joint)
    ours = add(robot, 'joint', name=name, type=kind)
    add(ours, 'parent', link=parent)
    add(ours, 'child', link=child)
    add(ours, 'origin', **placed(model.pose(parent, joint).inverse @ child_pose))
    if kind == 'fixed':
        return

    axis = joint.find('axis') or Element(ElementTree.Element('axis'), joint.place)
    stated, xyz, limit = axis.fields(), axis.find('xyz'), axis.find('limit')
    frame = model.pose_of(joint, scope, child)
    if xyz and xyz.xml.get('expressed_in'):
        frame = model.pose(scope.full(xyz.text('expressed_in')), joint)
    elif is_true(stated.xml.get('use_parent_model_frame')) or scope.version == '1.4':
        frame = model.pose(scope.frame, joint)
    direction = stated.numbers('xyz', [3]) if 'xyz' in stated else np.array([0.0, 0, 1])
    add(ours, 'axis', xyz=(child_pose.rotation.T @ frame.rotation @ direction).round(12) + 0.0)
    lower, upper = -_ENDLESS, _ENDLESS
    with contextlib.suppress(ValueError):  # No limit is written as 1e16, 1.8e308 or inf.
        ends = limit.fields().xml.attrib if limit else {}
        lower, upper = (max(float(ends.get('lower', lower)), lower),
                        min(float(ends.get('upper', upper)), upper))
    if kind == 'revolute' and upper - lower >= _ENDLESS:
        ours.set('type', 'continuous')
    elif kind != 'continuous':
        add(ours, 'limit', lower=lower, upper=upper, effort=0, velocity=0)


def _add_sensor(robot: ElementTree.Element, link: str, sensor: Element, pose: Pose) -> bool:
    """Take the first IMU and barometer. Other sensors need what only a world file states."""
    def noise(path: str, name: str) -> float:
        found = next(sensor.children(f'{path}/noise'), None)
        return found.fields().number(name) if found and name in found.fields() else 0.0

    kind = {'imu': 'imu', 'air_pressure': 'barometer'}.get(sensor.xml.get('type', ''))
    given = sensor.fields()
    if not kind or robot.find(f'drone_sim/{kind}') is not None or not (
            'update_rate' in given and given.number('update_rate') > 0):
        return False
    paths = {'': ['air_pressure/pressure']} if kind == 'barometer' else {
        'gyro_': [f'imu/angular_velocity/{axis}' for axis in XYZ],
        'accel_': [f'imu/linear_acceleration/{axis}' for axis in XYZ]}
    errors = {prefix + ours: values for prefix, where in paths.items() for ours, theirs in (
        ('noise', 'stddev'), ('bias', 'mean'), ('bias_stddev', 'bias_stddev'))
        if any(values := [noise(path, theirs) for path in where])}
    is_offset = not np.allclose([*pose.position, pose.rotation.trace()], [0, 0, 0, 3], 0, 1e-12)
    add(add(robot, 'drone_sim', version='1'), kind, link=link, rate=given.number('update_rate'),
        **errors, **(placed(pose) if is_offset else {}))
    return True
