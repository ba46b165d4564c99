"""Slips in plain URDF that every reader would pass over in silence."""

import difflib
from collections.abc import Iterator

from drone_sim.vehicle.element import DECIMAL_COMMA, Element
from drone_sim.vehicle.remarks import listing

_KNOWN = {'robot': ('link', 'joint', 'drone_sim'), 'link': ('inertial', 'visual', 'collision'),
          'joint': ('origin', 'axis'), 'inertial': ('origin', 'mass', 'inertia'),
          'collision': ('origin',)}


def find_typos(robot: Element) -> Iterator[str]:
    if robot.xml.find('inertial') is not None:
        yield 'An <inertial> is directly under <robot>, so it is ignored; move it into a <link>.'
    for top in (robot.xml, *robot.xml.iterfind('link'), *robot.xml.iterfind('joint')):
        place = f'{top.tag.capitalize()} "{top.get("name", "")}"'
        for parent in (top, *top.iterfind('inertial'), *top.iterfind('collision')):
            known = _KNOWN[parent.tag]
            for tag in {child.tag for child in parent} - set(known):
                for meant in difflib.get_close_matches(tag.lower(), known, 1, 0.8):
                    yield f'{place}: <{tag}> is ignored; did you mean <{meant}>?'
        if top is not robot.xml and (odd := [name for origin in top.iter('origin')
                                             for name in origin.attrib
                                             if name not in ('xyz', 'rpy')]):
            yield f'{place}: {listing(odd)} in an <origin> is ignored; use xyz and rpy.'
        # Only rviz reads the pictures. Elsewhere, a decimal comma is an error.
        for part in top.iterfind('visual//*'):
            for name, value in part.attrib.items():
                if name not in ('name', 'filename') and DECIMAL_COMMA.search(value):
                    yield (f'{place}: {name}="{value[:80]}" in a <visual> has a decimal comma, '
                           'which rviz refuses; use a decimal point.')
