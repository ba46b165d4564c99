"""The URDF's links and joints, as one rigid body."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import Array
from drone_sim.vehicle.pose import Pose, rotation_about
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks, listing

MAX_LINKS = 5000

_ONE_AXIS_JOINTS = ('continuous', 'revolute', 'prismatic')
_JOINT_TYPES = ('fixed', *_ONE_AXIS_JOINTS, 'floating', 'planar')


@dataclass(frozen=True)
class Joint:
    name: str
    kind: str
    parent: str
    child: str
    element: Element

    @property
    def has_position(self) -> bool:
        """Whether robot_state_publisher waits for a JointState to place the child."""
        return self.kind in _ONE_AXIS_JOINTS and self.element.find('mimic') is None

    @property
    def can_move(self) -> bool:
        """Gazebo's users write a fixed joint as a revolute one with no range."""
        limit = self.element.find('limit')
        if limit and self.kind in ('revolute', 'prismatic'):
            lower, upper = (limit.number_or(end, 0) for end in ('lower', 'upper'))
            return lower != upper
        return self.kind != 'fixed'

    def spins_about(self, direction: Array) -> bool:
        """Whether it turns without end about this direction of the child's frame."""
        return self.kind == 'continuous' and bool(
            abs(self.axis @ direction) >= 0.999 * np.linalg.norm(self.axis))

    @property
    def axis(self) -> Array:
        stated = self.element.find('axis')
        return stated.numbers('xyz', [3]) if stated else np.array([1.0, 0, 0])

    def child_pose(self, position: float) -> Pose:
        """In its parent's frame."""
        origin = self.element.origin()
        if not position or self.kind not in _ONE_AXIS_JOINTS or not self.axis.any():
            return origin
        axis = self.axis / np.linalg.norm(self.axis)
        return origin @ (Pose(position=position * axis) if self.kind == 'prismatic' else
                         Pose(rotation_about(axis, position)))


@dataclass(frozen=True, eq=False)
class Attachment:
    """How a link hangs on its parent, with every joint at zero."""

    joint: str
    parent: str
    is_fixed: bool
    parent_from_link: Pose


@dataclass(frozen=True)
class Tree:
    """The links that fly, with every joint at zero but those that mimic with an offset."""

    body_frame: str
    links: dict[str, Element]
    body_from_link: dict[str, Pose]
    joint_above: dict[str, Joint]

    def joints_over(self, link: str) -> Iterator[Joint]:
        """From the nearest up."""
        while joint := self.joint_above.get(link):
            yield joint
            link = joint.parent

    def attachments(self) -> dict[str, Attachment]:
        """By link, each after its parent."""
        poses = self.body_from_link
        return {link: Attachment(joint.name, joint.parent, joint.kind == 'fixed',
                                 poses[joint.parent].inverse @ poses[link])
                for link, joint in self.joint_above.items()}


def read_tree(robot: Element, remarks: Remarks) -> Tree:
    links = _by_name(robot, 'link')
    if not links:
        raise robot.error('there is no <link>; add one with an <inertial>.')
    joint_above = _read_joints(robot, links)
    positions = _positions({joint.name: joint for joint in joint_above.values()}, remarks)
    joints_below = defaultdict(list)
    for joint in joint_above.values():
        joints_below[joint.parent].append(joint)

    def poses_below(top: str) -> dict[str, Pose]:
        poses, waiting = {top: Pose()}, [top]
        for link in waiting:
            for joint in joints_below[link]:
                poses[joint.child] = poses[link] @ joint.child_pose(positions[joint.name])
                waiting.append(joint.child)
        return poses

    roots = [name for name in links if name not in joint_above]
    if len(roots) > 1:
        raise robot.error(f'the links "{roots[0]}" and "{roots[1]}" are not connected; '
                          'join them with a fixed <joint>.')
    poses = poses_below(roots[0]) if roots else {}
    for name in links:
        if name not in poses:
            raise links[name].error('the joints above it form a loop; remove one of them.')

    body_frame = roots[0]
    floating = [joint for joint in joints_below[body_frame] if joint.kind == 'floating']
    if len(floating) > 1:
        raise robot.error(f'"{body_frame}" has {len(floating)} floating joints, and a '
                          'description holds one vehicle; keep one.')
    if floating:
        body_frame = floating[0].child
        poses = poses_below(body_frame)
        if scenery := [name for name in links if name not in poses and name != roots[0]]:
            remarks.warnings.append(f'These links are not attached to "{body_frame}", so they are '
                                    f'not simulated: {listing(scenery)}.')
    elif body_frame == 'world':
        remarks.notes.append('The root link "world" flies with the vehicle, as its body frame. '
                             'Make its joint floating to leave it behind.')
    return Tree(body_frame, {name: links[name] for name in poses}, poses,
                {name: joint_above[name] for name in poses if name != body_frame})


def _positions(joints: dict[str, Joint], remarks: Remarks) -> dict[str, float]:
    """One that mimics another is at multiplier times that one's position, plus offset."""
    positions: dict[str, float] = {}
    for name in joints:
        chain = []
        while name in joints and name not in positions:
            positions[name] = 0.0
            mimic = joints[name].element.find('mimic')
            if mimic and (leader := mimic.xml.get('joint', '').strip()) in joints:
                chain.append((name, mimic))
                name = leader
            elif mimic and leader:
                remarks.warnings.append(f'The joint "{name}" mimics "{leader}", which is no '
                                        'joint, so it stays at zero; correct the name.')
        for follower, mimic in reversed(chain):
            multiplier, offset = (mimic.number(part) if mimic.xml.get(part) else default
                                  for part, default in (('multiplier', 1), ('offset', 0)))
            positions[follower] = multiplier * positions.get(name, 0) + offset
            if not abs(positions[follower]) < 1e9:
                raise mimic.error('it puts the joint absurdly far; check each multiplier.')
            name = follower
    return positions


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in robot.children(tag):
        name = element.text('name')
        if name in found:
            raise element.error(f'there are two of this name; rename one {tag}.')
        if len(found) == MAX_LINKS:
            raise robot.error(f'there are more {tag}s than the limit of {MAX_LINKS}; '
                              'merge parts that are fixed together.')
        found[name] = element
    return found


def _read_joints(robot: Element, links: dict[str, Element]) -> dict[str, Joint]:
    joint_above: dict[str, Joint] = {}
    for name, element in _by_name(robot, 'joint').items():
        kind = element.text('type')
        if kind not in _JOINT_TYPES:
            raise element.error(f'type is "{kind}". {suggest(kind, _JOINT_TYPES)}')
        parent, child = (element.child(end).text('link') for end in ('parent', 'child'))
        for link in (parent, child):
            if link not in links:
                raise element.error(f'there is no link "{link}". {suggest(link, links)}')
        if child in joint_above:
            raise element.error(f'"{child}" is already the child of joint '
                                f'"{joint_above[child].name}"; a link has one parent.')
        joint_above[child] = Joint(name, kind, parent, child, element)
    return joint_above
