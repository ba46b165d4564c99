"""Reading XML attributes, with errors that say where and what to do."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np

from drone_sim.errors import DescriptionError, suggest
from drone_sim.quantity import FINITE, SWITCH, Array, Quantity, Range
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion, rotation_from_rpy
from drone_sim.vehicle.xml.marked_xml import Fields, MarkedXml, read_text

# Far beyond any vehicle, and small enough that products of a few such numbers stay finite.
_LARGEST = 1e30
_SMALLEST = 1e-100  # Less is read as 0, since dividing by it would overflow.
DECIMAL_COMMA = re.compile(r'\d,\d')


@dataclass(frozen=True)
class Element:
    """An XML element and the words that locate it for the user."""

    xml: ElementTree.Element
    place: str
    has_fields: bool = False  # whether its attributes were written as children

    def __contains__(self, attribute: str) -> bool:
        return attribute in self.xml.attrib

    def error(self, problem: str) -> DescriptionError:
        return DescriptionError(f'{self.place}: {problem}')

    def children(self, tag: str = '*') -> Iterator['Element']:
        for xml in self.xml.iterfind(tag):
            label = f'{xml.tag} "{xml.attrib["name"]}"' if 'name' in xml.attrib else f'<{xml.tag}>'
            yield Element(xml, f'{self.place}: {label}')

    def numbered(self, path: str) -> list['Element']:
        """Children that errors call by their numbers."""
        return [Element(xml, f'{self.place}: {xml.tag} {index}')
                for index, xml in enumerate(self.xml.iterfind(path))]

    def find(self, tag: str) -> 'Element | None':
        if (count := len(self.xml.findall(tag))) > 1:
            raise self.error(f'there are {count} <{tag}> elements; keep one.')
        return self.first(tag)

    def first(self, tag: str) -> 'Element | None':
        """Of several, Gazebo takes the first."""
        found = next(self.children(tag), None)
        if found and isinstance(found.xml, MarkedXml):
            found.xml.is_read = True
        return found

    def child(self, tag: str) -> 'Element':
        found = self.find(tag)
        if found is None:
            raise self.error(f'<{tag}> is missing; add it.')
        return found

    def fields(self) -> 'Element':
        """SDF and Gazebo write values as children. This has them as attributes."""
        if isinstance(self.xml, MarkedXml):
            self.xml.is_read = True
        return Element(Fields(self.xml), self.place, has_fields=True)

    @property
    def content(self) -> str:
        """Its own text."""
        return read_text(self.xml).strip()

    def skip(self, *paths: str) -> None:
        """Leave it out knowingly, or else these parts of it, so that they aren't called unread."""
        for path in paths or '.':
            for xml in self.xml.iterfind(path):
                if isinstance(xml, MarkedXml):
                    xml.is_read = xml.is_skipped = True

    def leave_out(self) -> None:
        """Have it named as unread, though it was looked into."""
        if isinstance(self.xml, MarkedXml):
            self.xml.is_read = self.xml.is_left_out = True

    def text(self, attribute: str) -> str:
        value = self.xml.get(attribute, '').strip()
        if not value:
            form = f'<{attribute}>...</{attribute}>' if self.has_fields else f'{attribute}="..."'
            raise self.error(f'{attribute} is missing; add {form}.')
        return value

    def name_of(self, attribute: str, kind: str, known: Collection[str]) -> str:
        """That of one of the vehicle's links or joints."""
        if (name := self.text(attribute)) not in known:
            raise self.error(f'the vehicle has no {kind} "{name}". {suggest(name, known)}')
        return name

    def numbers(self, attribute: str, sizes: Collection[int], valid: Range = FINITE) -> Array:
        text = self.text(attribute)
        said = f'{attribute} is "{text[:80]}"'
        wanted = 'one number' if set(sizes) == {1} else (
            ' or '.join(map(str, sizes)) + ' numbers, separated by spaces')
        try:
            numbers = [float(word) for word in text.split(maxsplit=max(100, *sizes))]
        except ValueError:
            comma = ', with a decimal point and no commas' if re.search(r'\d,', text) else ''
            raise self.error(f'{said}; give {wanted}{comma}.') from None
        if len(numbers) not in sizes:
            raise self.error(f'{said}; give {wanted}.')
        if not all(map(valid.holds_number, numbers)):
            raise self.error(f'{said}; it must be {valid}.')
        if max(map(abs, numbers)) > _LARGEST:
            raise self.error(f'{said}, which is past the limit of {_LARGEST:g}; use SI units.')
        if min(map(abs, numbers)) <= 1 / _LARGEST and not valid.holds_number(0):
            raise self.error(f'{said}, which is as good as 0; it must be {valid}.')
        return np.array([number if abs(number) > _SMALLEST else number * 0 for number in numbers])

    def number(self, attribute: str, valid: Range = FINITE) -> float:
        return float(self.numbers(attribute, [1], valid)[0])

    def number_or(self, attribute: str, default: float, valid: Range = FINITE) -> float:
        return self.number(attribute, valid) if attribute in self else default

    def numbers_or(self, attribute: str, default: Sequence[float], valid: Range = FINITE) -> Array:
        """As many as the default has."""
        if attribute in self:
            return self.numbers(attribute, [len(default)], valid)
        return np.array(default, float)

    def flag(self, attribute: str) -> bool:
        text = self.text(attribute)
        if text.lower() not in ('true', 'false', '1', '0'):
            raise self.error(f'{attribute} is "{text[:80]}"; use "true" or "false".')
        return text.lower() in ('true', '1')

    def constants(self, known: Iterable[Quantity]) -> dict[str, float]:
        """Those of them that are stated."""
        return {quantity.name: float(self.flag(quantity.name)) if quantity.valid is SWITCH
                else self.number(quantity.name, quantity.valid)
                for quantity in known if quantity.name in self and quantity.valid}

    def pose(self) -> Pose:
        """Read the optional attributes xyz, and rpy or quat_xyzw."""
        xyz, rpy = self.numbers_or('xyz', (0, 0, 0)), self.numbers_or('rpy', (0, 0, 0))
        if 'quat_xyzw' not in self or 'rpy' in self:
            return Pose(rotation_from_rpy(rpy), xyz)
        if not (quaternion := self.numbers('quat_xyzw', [4])).any():
            raise self.error('quat_xyzw is zero; write "0 0 0 1" for no rotation.')
        return Pose(rotation_from_quaternion(quaternion), xyz)

    def origin(self) -> Pose:
        """Read the optional child <origin>."""
        origin = self.find('origin')
        return origin.pose() if origin else Pose()

    def link_pose(self, body_from_link: Mapping[str, Pose]) -> Pose:
        """Read the attribute link, with xyz and rpy, as a pose in the body frame."""
        return body_from_link[self.name_of('link', 'link', body_from_link)] @ self.pose()

    def allow_only(self, attributes: Collection[str], children: Collection[str] = ()) -> None:
        for name in self.xml.attrib:
            if name not in attributes:
                raise self.error(f'unknown attribute "{name}". {suggest(name, attributes)}')
        for child in self.xml:
            if child.tag not in children:
                remedy = suggest(child.tag, children) if children else (
                    f'Give values as attributes of <{self.xml.tag}>.')
                raise self.error(f'unknown element <{child.tag}>. {remedy}')
