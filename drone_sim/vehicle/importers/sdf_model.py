"""An SDF model with its includes and nested models laid flat, and its frames resolved."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drone_sim.errors import suggest
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.expand import MAX_INCLUDE_DEPTH, MAX_INCLUDES, expand, parse_tree, read_file
from drone_sim.vehicle.packages import resolve_uri
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion, rotation_from_rpy


@dataclass(frozen=True)
class Scope:
    """Where an element was written: names in it mean those with this prefix."""

    prefix: str
    frame: str  # the model's own
    source: Path
    version: str

    def full(self, name: str) -> str:
        return self.frame if name == '__model__' else self.prefix + name


@dataclass
class Model:
    parts: dict[str, list[tuple[Element, Scope]]] = field(default_factory=dict)  # by tag
    # For each frame: the one that its pose is relative to, that pose, and where it was given.
    frames: dict[str, tuple[str, Pose, Element]] = field(default_factory=dict)
    attached_to: dict[str, str] = field(default_factory=dict)  # for frames that are not links
    includes: int = 0
    _resolved: dict[str, Pose] = field(default_factory=lambda: {'': Pose()})

    def each(self, tag: str) -> Iterator[tuple[str, Element, Scope]]:
        for element, scope in self.parts.get(tag, []):
            yield scope.full(element.xml.get('name', '')), element, scope

    def pose(self, frame: str, asker: Element) -> Pose:
        """In the frame of the outermost model."""
        chain: dict[str, Pose] = {}
        while frame not in self._resolved:
            if frame not in self.frames:
                raise asker.error(f'there is no frame "{frame}". {suggest(frame, self.frames)}')
            if frame in chain:
                raise asker.error('its pose is relative to itself, through other frames; check '
                                  'each relative_to.')
            above, chain[frame], asker = self.frames[frame]
            frame = above
        for name, pose in reversed(chain.items()):
            self._resolved[name], frame = self._resolved[frame] @ pose, name
        return self._resolved[frame]

    def pose_of(self, element: Element, scope: Scope, default_frame: str) -> Pose:
        frame, pose = read_pose(element, scope, default_frame)
        return self.pose(frame, element) @ pose

    def link_of(self, frame: str) -> str:
        for _ in self.attached_to:
            frame = self.attached_to.get(frame, frame)
        return frame


def read_pose(element: Element, scope: Scope, default_frame: str) -> tuple[str, Pose]:
    """Read the optional child <pose>: the frame that it is relative to, and the pose."""
    given, values = element.find('pose'), element.fields()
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
    return frame, Pose(rotation_from_rpy(rpy), numbers[:3])


def is_true(text: str | None) -> bool:
    return (text or '').strip().lower() in ('true', '1')


def only_model(sdf: Element) -> Element:
    models = [*sdf.children('model'), *sdf.children('world/model')]
    if not models and (uri := sdf.xml.findtext('include/uri')):
        raise sdf.error(f'it only includes "{uri.strip()}"; name that model\'s own file.')
    if len(models) != 1:
        raise sdf.error(f"it holds {len(models)} models; name the vehicle's own model.sdf.")
    return models[0]


def flatten(sdf: Element, source: Path) -> Model:
    model = Model()
    _gather(model, only_model(sdf), Scope('', '', source, sdf.xml.get('version', '')), 0)
    return model


def _gather(model: Model, element: Element, scope: Scope, depth: int) -> None:
    for child in element.children():
        tag = child.xml.tag
        if tag == 'include':
            _include(model, child, scope, depth)
        elif tag == 'model':
            _nest(model, child, scope, child, scope.full(child.text('name')), scope, depth)
        else:
            model.parts.setdefault(tag, []).append((child, scope))
        if tag in ('link', 'joint', 'frame'):
            name, on = scope.full(child.text('name')), scope.frame
            if tag != 'link':
                named = child.fields().text('child') if tag == 'joint' else (
                    child.xml.get('attached_to') or '__model__')
                on = scope.full(named)
            # Before SDF 1.7, a joint could have its link's name.
            if tag == 'link' or name not in model.frames:
                model.frames[name] = (*read_pose(child, scope, on), child)
                model.attached_to[name] = name if tag == 'link' else on
            if tag == 'link':
                model.attached_to.setdefault(scope.frame, name)


def _nest(
    model: Model, inner: Element, outer: Scope, placed_by: Element, name: str, within: Scope,
    depth: int, merge: bool = False,
) -> None:
    frame = f'{name}#{len(model.frames)}' if merge else name
    model.frames[frame] = (*read_pose(placed_by, outer, outer.frame), placed_by)
    _gather(model, inner, Scope(outer.prefix if merge else f'{name}::', frame, within.source,
                                within.version), depth)
    model.attached_to.setdefault(outer.frame, frame)


def _include(model: Model, include: Element, scope: Scope, depth: int) -> None:
    given = include.fields()
    uri, model.includes = given.text('uri'), model.includes + 1
    if depth == MAX_INCLUDE_DEPTH or model.includes > MAX_INCLUDES:
        raise include.error(f'includes pass the limit of {MAX_INCLUDE_DEPTH} deep or '
                            f'{MAX_INCLUDES} in all; does "{uri}" include itself?')
    for tag in ('placement_frame', '{*}params'):
        if include.find(tag):
            raise include.error(f'{tag.removeprefix("{*}")} is not supported; make that change in '
                                'a copy of the included model.')
    path = _model_file(uri, scope.source)
    if path is None:
        raise include.error(f'"{uri}" was not found, and nothing is downloaded; put its folder '
                            "beside this model's, or on GZ_SIM_RESOURCE_PATH.")
    sdf = Element(parse_tree(expand(read_file(path), str(path), {})), str(path))
    inner = only_model(sdf)
    name = scope.full(given.xml.get('name') or inner.text('name'))
    within = Scope('', '', path, sdf.xml.get('version', ''))
    merge = is_true(include.xml.get('merge'))
    _nest(model, inner, scope, include if include.find('pose') else inner, name, within,
          depth + 1, merge)
    for plugin in include.children('plugin'):
        model.parts.setdefault('plugin', []).append(
            (plugin, scope if merge else Scope(f'{name}::', name, path, within.version)))


def _model_file(uri: str, near: Path) -> Path | None:
    # An address on the web counts if a copy of that model is in sight.
    for address in (uri, f'model://{uri.rstrip("/").rpartition("/")[2]}'):
        path = resolve_uri(address, near)
        if path and os.path.isdir(path):
            config, name = path / 'model.config', 'model.sdf'
            if os.path.isfile(config):
                listed = parse_tree(expand(read_file(config), str(config), {})).findall('sdf')
                name = (listed[-1].text or name).strip() if listed else name
            path = path / name
        if path and os.path.isfile(path):
            return path
    return None
