"""Naming all that no reader has used, in SDF and in a URDF's <gazebo> blocks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from drone_sim.vehicle.importers.gazebo.no_effect import has_no_effect, leads_to_no_effect
from drone_sim.vehicle.xml.marked_xml import MarkedXml
from drone_sim.vehicle.xml.remarks import Remarks, listing

Trail = tuple[ElementTree.Element, ...]  # from the top of a file down to an element

_MOST_NAMES = 40
_MAKES_FORCES = re.compile(
    'lift|drag|aero|wind|buoyan|hydro|thruster|servo|gimbal|joint.?(position|controller)|fluid'
    '|catapult|parachute|dynamics', re.IGNORECASE)
_FORCES = 'These plugins are not simulated, so their forces are missing: {}.'
_PLUGINS = 'These plugins are left out: {}.'
_SENSORS = 'These sensors are left out: {}.'
_OTHERS = 'These are not read, and have no effect here: {}.'


def warn_of_unread(remarks: Remarks, is_scenery: bool) -> None:
    """One warning for each kind of thing, however many there are."""
    by_warning: dict[str, list[str]] = defaultdict(list)
    by_holder: dict[str, list[str]] = defaultdict(list)
    for top in remarks.files:
        for trail, attribute in _unread_in_file(top, is_scenery):
            xml = trail[-1]
            if attribute:
                by_holder[_label(trail)].append(f'{_short(attribute)}="..."')
            elif xml.tag == 'plugin':
                name = _file_of(xml)
                makes_forces = not is_scenery and _MAKES_FORCES.search(name)
                by_warning[_FORCES if makes_forces else _PLUGINS].append(name)
            elif xml.tag == 'sensor':
                name, kind = (xml.attrib.get(key, '')[:80] for key in ('name', 'type'))
                by_warning[_SENSORS].append(f'{name} ({kind})')
            else:
                by_holder[_label(trail[:-1])].append(f'<{_short(xml.tag)}>')
    for warning, names in by_warning.items():
        remarks.warnings.append(warning.format(listing(names, _MOST_NAMES)))
    if by_holder:
        groups = [f'{listing(names, _MOST_NAMES)} in {holder}'
                  for holder, names in by_holder.items()]
        remarks.warnings.append(_OTHERS.format(listing(groups, _MOST_NAMES, '; ')))


def _unread_in_file(top: ElementTree.Element, is_scenery: bool) -> Iterator[tuple[Trail, str]]:
    """Of a URDF, only what is meant for Gazebo."""
    if top.tag == 'sdf':
        yield from _unread_within((top,), is_scenery)
    for block in top.iterfind('gazebo') if top.tag == 'robot' else ():
        yield from _unread_within((block,), is_scenery)


def _unread_within(trail: Trail, is_scenery: bool) -> Iterator[tuple[Trail, str]]:
    """Each trail ends at an element that is unread as a whole, or comes with an attribute."""
    xml, path = trail[-1], _path(trail)
    if not isinstance(xml, MarkedXml):  # An importer has put it there.
        return
    for name, value in xml.attrib.items():
        if name not in xml.attributes_read and not has_no_effect(
                f'{path}/@{_short(name)}', value, is_scenery):
            yield trail, name
    for child in xml.children_as_parsed:
        below, text = f'{path}/{_step(child)}', (child.text or '').strip()
        if child.is_skipped or has_no_effect(below, text, is_scenery, len(child) > 0):
            continue
        is_used = any(isinstance(part, MarkedXml) and part.is_read for part in child.iter())
        is_value_unread = bool(text) and not child.is_text_read and not len(child)
        if child.is_left_out or is_value_unread or not (is_used or leads_to_no_effect(below)):
            yield (*trail, child), ''
        else:
            yield from _unread_within((*trail, child), is_scenery)


def _short(name: str) -> str:
    """Without its namespace."""
    return name.rpartition('}')[2][:80]


def _step(xml: ElementTree.Element) -> str:
    return f'plugin:{_file_of(xml)}' if xml.tag == 'plugin' else _short(xml.tag)


def _path(trail: Trail) -> str:
    return '/'.join(map(_step, trail))


def _file_of(plugin: ElementTree.Element) -> str:
    return (plugin.attrib.get('filename') or plugin.attrib.get('name', '')).rpartition('/')[2][:80]


def _label(trail: Trail) -> str:
    xml = trail[-1]
    if xml.tag == 'plugin':
        return f'the plugin {_file_of(xml)}'
    if xml.tag == 'ode':  # which says little without the tag above it
        return f'<{_short(trail[-2].tag)}><ode>'
    return f'<{_short(xml.tag)}>'
