"""Stereo pairs: which cameras form one, and how their images are rectified."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import Array
from drone_sim.vehicle.optics.lens import Rectification
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_MOST_TURN_RAD = math.radians(60)
_MOST_TURN_BY_NAME_RAD = math.radians(10)
_LEAST_BASELINE_M = 1e-6


def with_stereo_pairs(
    elements: Mapping[Optic, Element], tree: Tree, remarks: Remarks,
) -> tuple[Optic, ...]:
    """The same cameras and lidars, with each pair's R and P."""
    paired: dict[Optic, Optic] = {}
    for left, right in _pairs(elements, tree):
        if _has_baseline(right):
            _check_stated(left, right, elements[right])
            of_left, of_right = left.rectification, right.rectification
        else:
            of_left, of_right = _rectified(left, right)
        paired[left] = replace(left, rectification=of_left)
        is_stated = _has_baseline(right) or 'stereo_with' in elements[right]
        paired[right] = replace(right, rectification=of_right, stereo_with=left.name,
                                stereo_frame=left.frame if is_stated else '')
        if left.constants['rate'] != right.constants['rate']:
            remarks.warnings.append(f'{left.prefix} and {right.prefix} are a stereo pair, but '
                                    'their rates differ; give both the same.')
        if of_right and of_right.offset[0] <= 0:
            remarks.warnings.append(
                f'In their images, {right.prefix} is not to the right of {left.prefix}, as '
                'stereo_image_proc needs; check their places, or put stereo_with on the other.')
    for optic in elements:
        if _has_baseline(optic) and paired.get(optic, optic).stereo_with is None:
            remarks.warnings.append(f'The projection of {optic.prefix} has a baseline, but from '
                                    'no camera; name the left one in stereo_with.')
    return tuple(paired.get(optic, optic) for optic in elements)


def left_from_right(left: Optic, right: Optic) -> Pose:
    """Between their optical frames."""
    return left.body_from_frame.inverse @ right.body_from_frame


def why_no_pair(left: Optic, right: Optic, tree: Tree,
                most_turn_rad: float = _MOST_TURN_RAD) -> str:
    """With the remedy. Empty if the two can be a pair."""
    if _carrying_joint(left, tree) != _carrying_joint(right, tree):
        return 'a joint can move between them; put both on one link'
    if (left.rows, left.columns) != (right.rows, right.columns):
        return 'their images differ in size; give both the same'
    pose = left_from_right(left, right)
    turn = 2 * math.acos(min(pose.quaternion[3], 1))
    if turn > most_turn_rad:
        return (f'they are turned {math.degrees(turn):.0f}° apart, past the limit of '
                f'{math.degrees(most_turn_rad):.0f}°; aim them alike')
    x, y, z = pose.position
    if math.hypot(x, y) < max(abs(z), _LEAST_BASELINE_M):
        return 'they are not side by side; move one across its view'
    return ''


def _carrying_joint(optic: Optic, tree: Tree) -> str | None:
    return next((joint.name for joint in tree.joints_over(optic.link) if joint.can_move), None)


def _has_baseline(optic: Optic) -> bool:
    return optic.rectification is not None and bool(optic.rectification.offset.any())


def _pairs(elements: Mapping[Optic, Element], tree: Tree) -> Iterator[tuple[Optic, Optic]]:
    """Those that are stated, and then those that their names suggest."""
    cameras = {optic.name: optic for optic in elements if optic.kind == 'camera'}
    taken: set[Optic] = set()
    for right in cameras.values():
        element = elements[right]
        name = element.xml.get('stereo_with', '').strip()
        if not name:
            continue
        others = [other for other in cameras if other != right.name]
        if name not in others:
            raise element.error(f'stereo_with is "{name[:80]}", and no other camera has that '
                                f'name. {suggest(name, others)}')
        left = cameras[name]
        if taken & {left, right}:
            raise element.error('a camera can be in only one stereo pair; state stereo_with once, '
                                'on the right camera.')
        if reason := why_no_pair(left, right, tree):
            raise element.error(f'it can be no stereo pair with "{name}", since {reason}.')
        taken |= {left, right}
        yield left, right

    # An empty stereo_with keeps a camera out of these.
    free = {optic.name.lower(): optic for optic in cameras.values()
            if optic not in taken and 'stereo_with' not in elements[optic]
            and {'color', 'grey'} & {*optic.images}}
    for name, right in free.items():
        for left_name in _with_left_for_right(name):
            partner = free.get(left_name)
            if partner and not taken & {partner, right} and not why_no_pair(
                    partner, right, tree, _MOST_TURN_BY_NAME_RAD):
                taken |= {partner, right}
                yield partner, right


def _with_left_for_right(name: str) -> Iterator[str]:
    """From the last place back, since right_pair_right goes with right_pair_left."""
    for start in reversed(range(len(name))):
        if name.startswith('right', start):
            yield name[:start] + name[start:].replace('right', 'left', 1)
    if 'cam1' in name:  # as Kalibr names a pair
        yield name.replace('cam1', 'cam0')


def _rectified(left: Optic, right: Optic) -> tuple[Rectification, Rectification]:
    """Bouguet's way: each turns halfway to the other, and then both to lie along the baseline."""
    assert left.lens
    assert right.lens
    pose = left_from_right(left, right)
    left_from_middle = _halfway(pose.quaternion)
    baseline = pose.position @ left_from_middle
    length = float(np.linalg.norm(baseline))
    axis = 0 if abs(baseline[0]) >= abs(baseline[1]) else 1
    along = np.eye(3)[axis] * np.sign(baseline[axis])
    # The product of two unit vectors is the quaternion of twice the turn between them.
    aligned_from_middle = _halfway(np.append(np.cross(baseline, along), baseline @ along) / length)
    rotations = aligned_from_middle @ left_from_middle.T, aligned_from_middle @ left_from_middle

    # Both get one K, which leaves their optical axes where they were, on average.
    matrix = (left.lens.matrix + right.lens.matrix) / 2
    optical_axes = np.mean([rotation[:2, 2] / rotation[2, 2] for rotation in rotations], axis=0)
    matrix[:2, 2] -= matrix.diagonal()[:2] * optical_axes
    shift = 0.0 - matrix @ along * length
    return (Rectification(rotations[0], np.column_stack([matrix, np.zeros(3)])),
            Rectification(rotations[1], np.column_stack([matrix, shift])))


def _halfway(quaternion: Array) -> Array:
    """The rotation about the same axis, by half the angle."""
    return rotation_from_quaternion(quaternion + np.array([0, 0, 0, 1])) + 0.0


def _check_stated(left: Optic, right: Optic, element: Element) -> None:
    """An R and a P that the description gives must fit where the cameras are."""
    assert left.lens
    assert right.rectification
    of_left = left.rectification or Rectification(np.eye(3), left.lens.matrix @ np.eye(3, 4))
    of_right = right.rectification
    actual = (Pose(of_left.rotation) @ left_from_right(left, right)
              @ Pose(of_right.rotation).inverse)
    baseline = np.linalg.norm(of_right.offset)
    if not (np.allclose(actual.rotation, np.eye(3), atol=1e-3)
            and np.allclose(actual.position, of_right.offset, atol=1e-3 * baseline)):
        raise element.error(
            f'its R and P, with a baseline of {baseline:.4g} m, do not fit its pose, '
            f'{np.linalg.norm(actual.position):.4g} m from "{left.name}". Calibration files place '
            'the cameras, so give both the same link, xyz and rpy, and the files of one pair.')
