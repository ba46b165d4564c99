"""A vehicle's one contact.friction, from the mu of its collision shapes."""

import math
import statistics

from drone_sim.vehicle.geometry.shapes import read_shapes
from drone_sim.vehicle.importers.writing import add, add_entries, update
from drone_sim.vehicle.parts.contact import lowest_shapes, readable
from drone_sim.vehicle.tree import read_tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

# Gazebo's mu where none is stated. The smaller of two applies, so a higher one seldom counts.
_USUAL = 1.0


def import_friction(robot: Element, remarks: Remarks) -> None:
    """That of the shapes on which it stands, unless its wheels or its own <contact> give one."""
    stating = robot.xml.findall('link/collision[@friction]')
    if not stating:
        return
    shapes = readable(read_shapes(read_tree(robot, Remarks()), 'collision', {}), [])
    for collision in stating:
        del collision.attrib['friction']
    if robot.xml.find('drone_sim/contact[@friction]') is not None:
        return
    feet, friction = lowest_shapes(shapes), _USUAL
    if any(math.isfinite(foot.friction) for foot in feet):
        friction = statistics.mean(min(foot.friction, _USUAL) for foot in feet)
        contact = robot.xml.find('drone_sim/contact')
        if contact is None:
            contact = add(add_entries(robot.xml), 'contact')
        update(contact, friction=friction)
        remarks.notes.append(f'contact.friction is {friction:g}: the mu of the shapes on which it '
                             f'stands, up to {_USUAL:g}.')
    for shape in shapes:
        if math.isfinite(shape.friction) and min(shape.friction, _USUAL) != friction:
            remarks.gather('A vehicle has one friction, that of the shapes on which it stands, so '
                           'the mu of these links is not their own: {}.', f'"{shape.link}"')
