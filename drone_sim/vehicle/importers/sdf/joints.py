"""From SDF's joints, which may point either way, to a URDF's tree."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.importers.reading import is_true, read_limit
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope
from drone_sim.vehicle.importers.writing import add, add_joint, new, placed
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element

_ENDLESS = 1e6


def add_joints(robot: ElementTree.Element, model: FlatModel, turned: Collection[str]) -> str:
    """Return the link that is the root. Servos may move the joints in `turned`."""
    joints = list(_between_links(model))
    inner = [(joint.child('parent').text('link'), joint.child('child').text('link'))
             for _, joint, _ in model.named_parts('urdf_joint')]
    ends = [*inner, *((parent, child) for *_, parent, child in joints)]
    body = _body_link(robot, model, ends)
    depth = _depths(body, ends)
    for name, joint, scope, parent, child in joints:
        kind = joint.text('type')
        if kind not in ('fixed', 'revolute', 'continuous', 'prismatic'):
            model.remarks.gather('These joints are not simulated, and are held fixed: {}.',
                                 f'"{name}" ({kind})')
            kind = 'fixed'
        if depth.get(child, 0) < depth.get(parent, 0):
            if kind != 'fixed':
                model.remarks.gather('These joints have the body for their child, so they are '
                                     'held fixed: {}. Swap the parent and the child.', f'"{name}"')
            parent, child, kind = child, parent, 'fixed'
        ours = add_joint(robot, name, kind, parent, child,
                         model.pose(parent, joint).inverse @ model.pose(child, joint))
        if kind == 'fixed':
            joint.skip('axis', 'axis2')
        else:
            _add_axis(ours, model, joint, scope, child)
        if kind != 'fixed' and name in turned:
            pivot = model.pose_in_link(joint, scope, child, joint)
            _move_pivot(robot, Element(ours, joint.place), pivot.position)
    return body


def _move_pivot(robot: ElementTree.Element, joint: Element, position: Array) -> None:
    """A URDF's joint turns about its child's origin. For another point, a link goes between."""
    if np.linalg.norm(np.cross(position, joint.child('axis').numbers('xyz', [3]))) < 1e-9:
        return
    child, link = joint.child('child').text('link'), f'{joint.text("name")}_pivot'
    add(robot, 'link', name=link)
    add_joint(robot, f'{link}_joint', 'fixed', link, child, Pose(position=-position))
    joint.child('child').xml.set('link', link)
    origin = joint.origin() @ Pose(position=position)
    joint.xml.remove(joint.child('origin').xml)
    add(joint.xml, 'origin', **placed(origin))


def _between_links(model: FlatModel) -> Iterator[tuple[str, Element, Scope, str, str]]:
    for name, joint, scope in model.named_parts('joint'):
        given = joint.fields()
        if given.text('parent') == 'world':
            joint.skip()
            model.remarks.warnings.append(
                f'The joint "{name}" to the world is left out, so that it flies.')
        else:
            parent, child = (model.link_of(scope.full(given.text(end)))
                             for end in ('parent', 'child'))
            yield name, joint, scope, parent, child


def _body_link(robot: ElementTree.Element, model: FlatModel, ends: list[tuple[str, str]]) -> str:
    """The root of the joints, unless that is a mere part which holds the body as its child."""
    masses = {link.text('name'): sum(mass.number('value')
                                     for mass in link.children('inertial/mass'))
              for link in Element(robot, '').children('link')}
    children, canonical = {child for _, child in ends}, model.link_of('')
    roots = [name for name in masses if name not in children]
    if not roots or canonical not in masses or roots == [canonical]:
        return canonical if canonical in roots else ''
    joints = Counter(itertools.chain.from_iterable(ends))
    body = max([canonical, *(name for name in masses if name.endswith('base_link'))],
               key=lambda name: (joints[name], masses[name]))
    if len(roots) > 1:
        body = canonical if model.states_canonical else body
    elif not (masses[body] > masses[roots[0]] > 0
              and joints[body] + body.endswith('base_link') > joints[roots[0]]):
        body = roots[0]
    if body not in roots:
        model.remarks.notes.append(
            f'The body frame is "{body}", though that is the child of a joint.')
    return body


def _depths(top: str, ends: list[tuple[str, str]]) -> dict[str, int]:
    neighbours, depth, waiting = defaultdict(list), {top: 0}, [top]
    for parent, child in ends:
        neighbours[parent].append(child)
        neighbours[child].append(parent)
    for link in waiting:
        for other in neighbours[link]:
            if other not in depth:
                depth[other] = depth[link] + 1
                waiting.append(other)
    return depth


def _add_axis(
    ours: ElementTree.Element, model: FlatModel, joint: Element, scope: Scope, child: str,
) -> None:
    axis = joint.first('axis') or Element(new('axis'), joint.place)
    stated, xyz, limit = axis.fields(), axis.first('xyz'), axis.first('limit')
    frame = model.pose_of(joint, scope, child)
    if xyz and xyz.xml.get('expressed_in'):
        frame = model.pose(scope.full(xyz.text('expressed_in')), joint)
    elif _is_in_model_frame(stated, scope.version):
        frame = model.pose(scope.frame, joint)
    direction = stated.numbers_or('xyz', (0, 0, 1))
    add(ours, 'axis',
        xyz=(model.pose(child, joint).rotation.T @ frame.rotation @ direction).round(12) + 0.0)
    limits = (limit or Element(new('limit'), joint.place)).fields()
    lower = max(read_limit(limits, 'lower', -_ENDLESS), -_ENDLESS)
    upper = min(read_limit(limits, 'upper', _ENDLESS), _ENDLESS)
    velocity = read_limit(limits, 'velocity', -1)
    if ours.get('type') == 'revolute' and upper - lower >= _ENDLESS:
        ours.set('type', 'continuous')
    elif ours.get('type') != 'continuous':
        add(ours, 'limit', lower=lower, upper=upper, effort=0,
            velocity=velocity if 0 < velocity < _ENDLESS else 0)


def _is_in_model_frame(axis: Element, version: str) -> bool:
    """SDF 1.5 brought use_parent_model_frame, and 1.7 removed it. Before, it always held."""
    if version in ('1.5', '1.6'):
        return is_true(axis.xml.get('use_parent_model_frame'))
    return version in ('1.0', '1.2', '1.3', '1.4')
