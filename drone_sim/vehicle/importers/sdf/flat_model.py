"""An SDF model with its includes and nested models laid flat, and its frames resolved."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from drone_sim.angles import degrees_remark
from drone_sim.errors import suggest
from drone_sim.vehicle.importers.reading import is_true
from drone_sim.vehicle.importers.sdf.model_files import IncludedFiles
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion, rotation_from_rpy
from drone_sim.vehicle.tree import read_tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks, listing
from drone_sim.vehicle.xml.text import Budget
from drone_sim.vehicle.xml.xacro_run import MAX_INCLUDE_DEPTH


@dataclass(frozen=True)
class Scope:
    """Where an element was written: names in it mean those with this prefix."""

    prefix: str
    frame: str  # the model's own
    source: Path
    version: str

    def full(self, name: str) -> str:
        if name == '__model__':
            return self.frame
        return self.prefix + name.removesuffix('::__model__')


@dataclass
class FlatModel:
    remarks: Remarks
    files: IncludedFiles
    parts: dict[str, list[tuple[Element, Scope]]] = field(default_factory=dict)  # by tag
    # For each frame: the one that its pose is relative to, that pose, and where it was given.
    frames: dict[str, tuple[str, Pose, Element]] = field(default_factory=dict)
    attached_to: dict[str, str] = field(default_factory=dict)  # for frames that are not links
    is_world: bool = False
    deleted: set[str] = field(default_factory=set)  # the models that a world's state removes
    missing: list[str] = field(default_factory=list)  # a world's includes that were not found
    included_lights: list[Element] = field(default_factory=list)
    name_counts: Counter[str] = field(default_factory=Counter)  # how often each was taken again
    states_canonical: bool = False  # whether it names the link that its frame is attached to
    resolved: dict[str, Pose] = field(default_factory=lambda: {'': Pose()})

    def named_parts(self, tag: str) -> Iterator[tuple[str, Element, Scope]]:
        for element, scope in self.parts.get(tag, []):
            yield scope.full(element.xml.get('name', '')), element, scope

    def pose(self, frame: str, asker: Element) -> Pose:
        """In the frame of the outermost model."""
        chain: dict[str, Pose] = {}
        while frame not in self.resolved:
            if frame not in self.frames:
                raise asker.error(f'there is no frame "{frame}". {suggest(frame, self.frames)}')
            if frame in chain:
                raise asker.error('its pose is relative to itself, through other frames; check '
                                  'each relative_to.')
            above, chain[frame], asker = self.frames[frame]
            frame = above
        for name, pose in reversed(chain.items()):
            self.resolved[name] = self.resolved[frame] @ pose
            frame = name
        return self.resolved[frame]

    def pose_of(self, element: Element, scope: Scope, default_frame: str) -> Pose:
        frame, pose = _read_pose(element, scope, default_frame, self.remarks)
        return self.pose(frame, element) @ pose

    def pose_in_link(self, element: Element, scope: Scope, name: str, link: Element) -> Pose:
        """Of a part of the link `name`."""
        return self.pose(name, link).inverse @ self.pose_of(element, scope, name)

    def link_of(self, frame: str) -> str:
        passed = set()
        while frame in self.attached_to and frame not in passed:
            passed.add(frame)
            frame = self.attached_to[frame]
        self.attached_to |= dict.fromkeys(passed, frame)
        return frame


def _read_pose(
    element: Element, scope: Scope, default_frame: str, remarks: Remarks,
) -> tuple[str, Pose]:
    """Read the optional child <pose>: the frame that it is relative to, and the pose."""
    given, values = element.first('pose'), element.fields()
    if given is None:
        return default_frame, Pose()
    named = given.xml.get('relative_to') or given.xml.get('frame')
    frame = scope.full(named) if named else default_frame
    if 'pose' not in values:
        return frame, Pose()
    if given.xml.get('rotation_format') == 'quat_xyzw':
        numbers = values.numbers('pose', [7])
        if not numbers[3:].any():
            raise given.error('the quaternion is zero; end it with 1 for no rotation.')
        return frame, Pose(rotation_from_quaternion(numbers[3:]), numbers[:3])
    numbers = values.numbers('pose', [6])
    rpy = np.radians(numbers[3:]) if is_true(given.xml.get('degrees')) else numbers[3:]
    if remark := degrees_remark(rpy.tolist()):
        remarks.warnings.append(f'The pose of {element.xml.tag} "{element.xml.get("name", "")}": '
                                + remark)
    return frame, Pose(rotation_from_rpy(rpy), numbers[:3])


def stated_pose(element: Element, remarks: Remarks) -> Pose:
    """Its <pose>, whatever that is relative to."""
    return _read_pose(element, Scope('', '', Path(), ''), '', remarks)[1]


def flatten(top: Element, sdf: Element, remarks: Remarks, budget: Budget,
            deleted: Collection[str] = ()) -> FlatModel:
    """`top` is a model in the file `sdf`."""
    is_world = top.xml.tag == 'world'
    model = FlatModel(remarks, IncludedFiles(budget, is_world), is_world=is_world,
                      deleted={*deleted}, states_canonical=bool(top.xml.get('canonical_link')))
    _gather(model, top, Scope('', '', Path(sdf.place), sdf.xml.get('version', '')), 0)
    if is_world:
        model.frames.setdefault('world', ('', Pose(), top))
    if model.missing:
        remarks.warnings.append(
            'These includes are left out, since they were not found and nothing is downloaded: '
            f'{listing(model.missing, 20)}. Put their folders on GZ_SIM_RESOURCE_PATH, or open '
            'the world once in Gazebo, which keeps what it downloads.')
    return model


def _gather(model: FlatModel, element: Element, scope: Scope, depth: int) -> None:
    """A model is attached to the link that it names, or its first, or else to a nested model."""
    if canonical := element.xml.get('canonical_link'):
        model.attached_to[scope.frame] = scope.full(canonical)
    nested = []
    for child in element.children():
        tag = child.xml.tag
        if tag == 'include':
            nested.append(_include(model, child, scope, depth))
        elif tag == 'model':
            if name := _name_for(model, scope.full(child.text('name')), child):
                nested.append(_nest(model, child, scope, child, name, scope, depth))
        else:
            model.parts.setdefault(tag, []).append((child, scope))
        if tag in ('link', 'joint', 'frame'):
            _add_frame(model, child, scope)
    for frame in nested:
        if frame in model.attached_to:
            model.attached_to.setdefault(scope.frame, frame)


def _add_frame(model: FlatModel, part: Element, scope: Scope) -> None:
    name = scope.full(part.text('name'))
    if part.xml.tag == 'link':
        model.frames[name] = (*_read_pose(part, scope, scope.frame, model.remarks), part)
        model.attached_to[name] = name
        model.attached_to.setdefault(scope.frame, name)
        return
    if part.xml.tag == 'joint':
        holder = scope.full(part.fields().text('child'))
    else:
        holder = scope.full(part.xml.get('attached_to') or '__model__')
    if name not in model.frames:  # Before SDF 1.7, a joint could have its link's name.
        model.frames[name] = (*_read_pose(part, scope, holder, model.remarks), part)
        model.attached_to[name] = holder


def _gather_urdf(model: FlatModel, robot: Element, scope: Scope) -> None:
    """Its elements stay URDF, with their names in full."""
    tree = read_tree(robot, model.remarks)
    model.attached_to[scope.frame] = scope.full(tree.body_frame)
    for name, pose in tree.body_from_link.items():
        model.frames[scope.full(name)] = (scope.frame, pose, tree.links[name])
    parts = [*(('urdf_link', link) for link in tree.links.values()),
             *(('urdf_joint', joint.element) for joint in tree.joint_above.values()),
             *(('urdf_other', child) for child in robot.children()
               if child.xml.tag not in ('link', 'joint'))]
    for tag, part in parts:
        model.parts.setdefault(tag, []).append((part, scope))
        for xml in part.xml.iter():
            for name, value in xml.items():
                is_named_part = name == 'name' and xml.tag in ('link', 'joint')
                if is_named_part or name in ('link', 'joint', 'reference'):
                    xml.set(name, scope.full(value.strip()))
            if xml.tag in ('linkName', 'jointName'):
                xml.text = scope.full((xml.text or '').strip())


def _nest(
    model: FlatModel, inner: Element, outer: Scope, placed_by: Element, name: str, within: Scope,
    depth: int, merge: bool = False,
) -> str:
    """Return the name of its frame."""
    frame = f'{name}#{len(model.frames)}' if merge else name
    above, pose = _read_pose(placed_by, outer, outer.frame, model.remarks)
    model.frames[frame] = (above, pose, placed_by)
    scope = Scope(outer.prefix if merge else f'{name}::', frame, within.source, within.version)
    if inner.xml.tag == 'robot':
        _gather_urdf(model, inner, scope)
    else:
        _gather(model, inner, scope, depth)
    # The pose is then that of this frame, and not of the model's own.
    if placement := (placed_by.xml.findtext('placement_frame', '').strip()
                     or inner.xml.get('placement_frame')):
        unplaced = replace(model, resolved={frame: Pose()})
        offset = unplaced.pose(scope.full(placement), placed_by)
        model.frames[frame] = (above, pose @ offset.inverse, placed_by)
    if merge and frame in model.attached_to:
        model.attached_to.setdefault(outer.frame, frame)
    return frame


def _include(model: FlatModel, include: Element, scope: Scope, depth: int) -> str:
    given = include.fields()
    uri = given.text('uri')
    if depth == MAX_INCLUDE_DEPTH:
        raise include.error(f'includes pass the limit of {MAX_INCLUDE_DEPTH} deep; does "{uri}" '
                            'include itself?')
    # In a world, they are named as unread.
    if not model.is_world and include.find('{*}params'):
        raise include.error('params is not supported; make that change in a copy of the included '
                            'model.')
    top = model.files.open(uri, scope.source)
    if top is None:
        if not model.is_world:
            raise include.error(f'"{uri}" was not found, and nothing is downloaded; put its '
                                "folder beside this model's, or on GZ_SIM_RESOURCE_PATH.")
        model.missing.append(uri)
        include.skip()
        return ''
    models = [top] if top.xml.tag == 'robot' else [*top.children('model'),
                                                   *top.children('world/model')]
    is_light = top.xml.find('light') is not None
    if not models and (is_light or model.is_world):
        if not is_light:  # such as an actor
            model.remarks.warnings.append(f'The include "{uri}" holds no model, and is left out.')
        model.included_lights += top.children('light')
        include.skip()
        return ''
    if len(models) != 1:
        raise top.error(f'it holds {len(models)} models; include a file that holds one.')
    name = _name_for(model, scope.full(given.xml.get('name') or models[0].text('name')), include)
    if not name:
        return ''
    if top.xml not in model.remarks.files:
        model.remarks.files.append(top.xml)
    path, merge = Path(top.place), is_true(include.xml.get('merge'))
    within = Scope('', '', path, top.xml.get('version', ''))
    placed_by = models[0]
    if include.first('pose'):
        models[0].skip('pose')
        placed_by = include
    frame = _nest(model, models[0], scope, placed_by, name, within, depth + 1, merge)
    inner = scope if merge else Scope(f'{name}::', name, path, within.version)
    for part in (*include.children('plugin'), *include.children('static')):
        model.parts.setdefault(part.xml.tag, []).append((part, inner))
    return frame


def _name_for(model: FlatModel, name: str, element: Element) -> str:
    """In a world, a name that is taken gets a number. It is empty for a model that is deleted."""
    if not model.is_world:
        return name
    if name in model.deleted:
        model.deleted.remove(name)  # The state may insert another of that name.
        element.skip()
        return ''
    numbered = name
    while numbered in model.frames:
        model.name_counts[name] += 1
        numbered = f'{name} ({model.name_counts[name] + 1})'
    return numbered
