"""Slips in plain URDF that every reader would pass over in silence."""

import contextlib
import difflib
import itertools
from collections.abc import Iterator

from drone_sim.angles import degrees_remark
from drone_sim.vehicle.xml.element import DECIMAL_COMMA, Element
from drone_sim.vehicle.xml.remarks import listing

_KNOWN = {'robot': ('link', 'joint', 'drone_sim'), 'link': ('inertial', 'visual', 'collision'),
          'joint': ('origin', 'axis'), 'inertial': ('origin', 'mass', 'inertia'),
          'collision': ('origin',)}
_USUAL = ('parent', 'child', 'limit', 'dynamics', 'mimic', 'geometry', 'material', 'gazebo')
_MOST_SAID, _MOST_TAGS = 20, 200


def find_typos(robot: Element) -> list[str]:
    return list(dict.fromkeys(itertools.islice(_typos(robot), _MOST_SAID)))


def _angles(text: str) -> list[float]:
    with contextlib.suppress(ValueError):
        return [float(word) for word in text.split()[:3]]
    return []


def _typos(robot: Element) -> Iterator[str]:
    tags_left = _MOST_TAGS
    if robot.xml.find('inertial') is not None:
        yield 'An <inertial> is directly under <robot>, so it is ignored; move it into a <link>.'
    for top in (robot.xml, *robot.xml.iterfind('link'), *robot.xml.iterfind('joint')):
        place = f'{top.tag.capitalize()} "{top.get("name", "")}"'
        for parent in (top, *top.iterfind('inertial'), *top.iterfind('collision')):
            known = _KNOWN[parent.tag]
            for tag in sorted({child.tag for child in parent} - {*known, *_USUAL})[:tags_left]:
                tags_left -= 1
                for meant in difflib.get_close_matches(tag[:40].lower(), known, 1, 0.8):
                    yield f'{place}: <{tag}> is ignored; did you mean <{meant}>?'
        odd = [name for origin in top.iter('origin') for name in origin.attrib
               if name not in ('xyz', 'rpy')]
        if odd and top is not robot.xml:
            yield f'{place}: {listing(odd)} in an <origin> is ignored; use xyz and rpy.'
        for part in (*top.iterfind('drone_sim/*'), *top.iterfind('origin'),
                     *top.iterfind('inertial/origin'), *top.iterfind('collision/origin')):
            if remark := degrees_remark(_angles(part.get('rpy', ''))):
                yield f'{place}: the rpy of <{part.tag}>: {remark}'
        # Only rviz reads the pictures. Elsewhere, a decimal comma is an error.
        for part in top.iterfind('visual//*'):
            for name, value in part.attrib.items():
                if name not in ('name', 'filename') and DECIMAL_COMMA.search(value):
                    yield (f'{place}: {name}="{value[:80]}" in a <visual> has a decimal comma, '
                           'which rviz refuses; use a decimal point.')
