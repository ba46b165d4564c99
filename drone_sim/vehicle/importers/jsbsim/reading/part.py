"""An element of a JSBSim file. Whatever is asked for counts as read."""

from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import FINITE, Array, Range
from drone_sim.vehicle.importers.jsbsim.reading.units import KINDS
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.marked_xml import MarkedXml

PROSE = ('description', 'documentation', 'limitation', 'note', 'reference', 'fileheader')


@dataclass(frozen=True)
class Part(Element):
    included: 'Part | None' = None  # the file that it names, whose children follow its own

    def all(self, *tags: str) -> list['Part']:
        """Its children with these tags, or else all but prose, in the order of the file."""
        found = [self._child(xml) for xml in self.xml
                 if xml.tag in tags or not (tags or xml.tag in PROSE)]
        return found + self.included.all(*tags) if self.included else found

    def one(self, tag: str) -> 'Part | None':
        """Of several, JSBSim takes the first."""
        if (xml := self.xml.find(tag)) is not None:
            return self._child(xml)
        return self.included.one(tag) if self.included else None

    def required(self, tag: str) -> 'Part':
        if found := self.one(tag):
            return found
        raise self.error(f'<{tag}> is missing; add it.')

    def attribute(self, name: str, default: str = '') -> str:
        value = self.xml.get(name, '').strip()
        return value or (self.included.attribute(name, default) if self.included else default)

    def choice(self, name: str, known: tuple[str, ...]) -> str:
        """An attribute that is the first of these unless it is stated."""
        if (value := self.attribute(name, known[0])) not in known:
            raise self.error(f'{name} is "{value[:80]}". {suggest(value, known)}')
        return value

    @property
    def lines(self) -> list[str]:
        """Its own text, around its children too."""
        texts = [self.content, *(child.tail or '' for child in self.xml)]
        return [line.strip() for text in texts for line in text.splitlines() if line.strip()]

    def value(self, tag: str, unit: str = '', default: float | None = None,
              valid: Range = FINITE) -> float:
        """A child's number, in SI. `unit` is the one that JSBSim assumes, if it has any."""
        if default is not None and not self.one(tag):
            return default
        return self.required(tag).as_number(unit, valid)

    def as_number(self, unit: str = '', valid: Range = FINITE) -> float:
        return self.number_in(self.content, valid) * self.unit_size(unit)

    def number_in(self, text: str, valid: Range = FINITE) -> float:
        holder = ElementTree.Element('', {'the value': text or 'empty'})
        return Element(holder, self.place).number('the value', valid)

    def triplet(self, unit: str) -> Array:
        """Its x, y and z, or its roll, pitch and yaw, in SI."""
        values = [self.value(axis if self.one(axis) else angle, default=0)
                  for axis, angle in (('x', 'roll'), ('y', 'pitch'), ('z', 'yaw'))]
        return np.array(values) * self.unit_size(unit)

    def unit_size(self, assumed: str) -> float:
        """That of its attribute `unit` in SI, or else that of the assumed one."""
        if not assumed:
            return 1.0
        sizes = next(kind for kind in KINDS if assumed in kind)
        return sizes[self.choice('unit', tuple(dict.fromkeys((assumed, *sizes))))]

    def _child(self, xml: ElementTree.Element) -> 'Part':
        if isinstance(xml, MarkedXml):
            xml.is_read = True
        name = xml.attrib.get('name', '')[:80]
        label = f'{xml.tag} "{name}"' if name else f'<{xml.tag}>'
        return Part(xml, f'{self.place}: {label}')
