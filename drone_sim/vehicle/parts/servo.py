"""Servos, and the joints and links that they move."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import NOT_NEGATIVE, Array, Range, frozen
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Joint, Tree
from drone_sim.vehicle.xml.curve import read_curve
from drone_sim.vehicle.xml.element import Element

MAX_SERVOS, MAX_HINGES = 16, 64
CHANNELS, INTEGRAL_GAINS = Range(1, 16, whole=True), Range(0, 100)
_TURNING = ('revolute', 'continuous')


@dataclass(frozen=True)
class Servo:
    joint: str
    lower: float
    upper: float
    time_constant: float
    max_rate: float  # 0 is no limit
    integral_gain: float
    channel: int  # an autopilot's output, from 1; 0 is the next that is free
    pwm_table: tuple[tuple[float, float], ...]  # rows of a pulse in µs, and its angle


@dataclass(frozen=True, eq=False)
class Hinge:
    """A joint that a servo turns, itself or through <mimic>. It is given with all at zero."""

    joint: str
    servo: int
    multiplier: float
    parent: int  # the hinge that carries it, which comes earlier; or -1
    position: Array  # body frame
    axis: Array


@dataclass(frozen=True, eq=False)
class Pushrod:
    """What moves a control surface: its angle is the servo's times the gearing."""

    servo: int
    gearing: float
    axis: Array  # of its joint, body frame


@dataclass(frozen=True, eq=False)
class Linkage:
    servos: tuple[Servo, ...]
    hinges: tuple[Hinge, ...]
    # Of each link that moves: the last hinge above it, and its pose with all servos at zero.
    hinge_of: Mapping[str, int]
    body_from_link: Mapping[str, Pose]

    @property
    def by_joint(self) -> dict[str, Hinge]:
        return {hinge.joint: hinge for hinge in self.hinges}

    def above(self, link: str) -> list[Hinge]:
        """The hinges that move a link, from the nearest up."""
        chain, index = [], self.hinge_of.get(link, -1)
        while index >= 0:
            chain.append(self.hinges[index])
            index = chain[-1].parent
        return chain

    def mount(self, link: str, body_frame: str, body_from_frame: Pose) -> tuple[str, Pose]:
        """The frame to which another is fixed, and its pose in that."""
        if link not in self.hinge_of:
            return body_frame, body_from_frame
        return link, self.body_from_link[link].inverse @ body_from_frame


def read_linkage(
    elements: Sequence[Element], tree: Tree, spinning: Collection[str | None],
) -> Linkage:
    joints = {joint.name: joint for joint in tree.joint_above.values()}
    servos: dict[str, Servo] = {}
    for index, element in enumerate(elements):
        if index == MAX_SERVOS:
            raise element.error(f'there are more servos than the limit of {MAX_SERVOS}; let '
                                'joints that move together <mimic> one.')
        servo = _read_servo(element, joints, spinning)
        if servos.setdefault(servo.joint, servo) is not servo:
            raise element.error(f'the joint "{servo.joint}" has a servo already; keep one.')
    hinges: list[Hinge] = []
    hinge_of: dict[str, int] = {}
    # The tree lists each link after its parent.
    for link, joint in tree.joint_above.items() if servos else ():
        leader, multiplier = _leader(joint, joints)
        if leader in servos and joint.kind in _TURNING and joint.axis.any():
            if len(hinges) == MAX_HINGES:
                raise joint.element.error(f'servos turn more than the limit of {MAX_HINGES} '
                                          'joints; make some fixed.')
            pose, hinge_of[link] = tree.body_from_link[link], len(hinges)
            hinges.append(Hinge(
                joint.name, [*servos].index(leader), multiplier, hinge_of.get(joint.parent, -1),
                frozen(pose.position),
                frozen(pose.rotation @ joint.axis / np.linalg.norm(joint.axis))))
        elif joint.parent in hinge_of:
            hinge_of[link] = hinge_of[joint.parent]
    return Linkage(tuple(servos.values()), tuple(hinges), hinge_of,
                   {link: tree.body_from_link[link] for link in hinge_of})


def read_pushrod(element: Element, attribute: str, linkage: Linkage) -> Pushrod:
    hinges = linkage.by_joint
    if (name := element.text(attribute)) not in hinges:
        raise element.error(f'no servo turns a joint "{name}"; add a <servo> for it, or correct '
                            f'the name. {suggest(name, hinges) if hinges else ""}'.rstrip())
    return Pushrod(hinges[name].servo, hinges[name].multiplier, hinges[name].axis)


def _read_servo(
    element: Element, joints: Mapping[str, Joint], spinning: Collection[str | None],
) -> Servo:
    element.allow_only(('joint', 'time_constant', 'max_rate', 'integral_gain', 'channel',
                        'pwm_table'))
    name = element.name_of('joint', 'joint', joints)
    joint = joints[name]
    for is_wrong, said in (
        (joint.kind not in _TURNING, f'is {joint.kind}; make it revolute, with a <limit>'),
        (name in spinning, "is a rotor's; give the servo a joint of its own, above that one"),
        (joint.element.find('mimic'), 'mimics another; put the servo on that one'),
        (np.linalg.norm(joint.axis) < 1e-9, 'has an axis of zero; give it a direction'),
    ):
        if is_wrong:
            raise element.error(f'the joint "{name}" {said}.')
    limit = joint.element.find('limit')
    lower, upper, velocity = (limit.number_or(end, 0.0) if limit else 0.0
                              for end in ('lower', 'upper', 'velocity'))
    if joint.kind == 'continuous':
        lower, upper = -math.inf, math.inf
    elif lower >= upper:
        raise element.error(f'the joint "{name}" has no range; give its <limit> a lower and a '
                            'higher upper, in rad.')
    lag = element.number_or('time_constant', 0.0, NOT_NEGATIVE)
    rate = element.number_or('max_rate', max(velocity, 0), NOT_NEGATIVE)
    table = read_curve(element, 'pwm_table', 'pulse', 'a pulse in µs and its angle').tolist() if (
        'pwm_table' in element) else ()
    gain = element.number_or('integral_gain', 0.0, INTEGRAL_GAINS)
    return Servo(name, lower, upper, lag, rate, gain, read_channel(element),
                 tuple(map(tuple, table)))


def read_channel(element: Element) -> int:
    return int(element.number_or('channel', 0, CHANNELS))


def _leader(joint: Joint, joints: Mapping[str, Joint]) -> tuple[str, float]:
    """The joint at the end of its chain of <mimic>, and its own angle over that one's."""
    multiplier, seen = 1.0, set()
    while (mimic := joint.element.find('mimic')) and joint.name not in seen:
        name = mimic.xml.get('joint', '').strip()
        if name not in joints:
            break
        seen.add(joint.name)
        multiplier *= mimic.number('multiplier') if mimic.xml.get('multiplier') else 1
        joint = joints[name]
    return joint.name, multiplier
