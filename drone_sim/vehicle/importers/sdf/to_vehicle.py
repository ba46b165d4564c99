"""From a vehicle's SDF to URDF. Every link keeps its frame, and plugins go into <gazebo>."""

import math
import statistics
from xml.etree import ElementTree

from drone_sim.vehicle.geometry.shapes import read_shapes
from drone_sim.vehicle.importers.gazebo import finding
from drone_sim.vehicle.importers.reading import is_true
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope, flatten, stated_pose
from drone_sim.vehicle.importers.sdf.inertial import read_link_mass
from drone_sim.vehicle.importers.sdf.joints import add_joints
from drone_sim.vehicle.importers.sdf.links import LinkWriter
from drone_sim.vehicle.importers.sdf.sensors import add_optics, add_sensors
from drone_sim.vehicle.importers.sdf.top_model import vehicle_in
from drone_sim.vehicle.importers.writing import add, add_entries, add_inertial, update
from drone_sim.vehicle.parts.contact import lowest_shapes, readable
from drone_sim.vehicle.tree import read_tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget

# Where plugins name the joints that they hold, and those that they only read.
_HELD_JOINTS = {finding.ARDUPILOT: 'control/jointName', finding.POSITION_CONTROLLER: 'joint_name',
                finding.PX4_INTERFACE: 'control_channels/channel/joint_name'}
_SURFACE_JOINTS = {finding.LIFT_DRAG: 'control_joint_name',
                   finding.ADVANCED_LIFT_DRAG: 'control_surface/name'}
# Gazebo's mu where none is stated. The smaller of two applies, so a higher one seldom counts.
_USUAL_MU = 1.0


def sdf_to_urdf(sdf: Element, remarks: Remarks, budget: Budget) -> Element:
    top = vehicle_in(sdf, remarks, budget)
    # The model's pose is where Gazebo would start it. Only a tilt changes the flight.
    if stated_pose(top, remarks).rotation[2, 2] < 0.999:
        remarks.warnings.append("The model's <pose> tilts it, and it starts level all the same; "
                                'give that orientation with the start.')
    model = flatten(top, sdf, remarks, budget)
    robot = ElementTree.Element('robot', name=top.text('name'))
    gazebo = add(robot, 'gazebo')
    _add_masses(LinkWriter(model, is_scenery=False, scales={}).add_to(robot), model, remarks)
    robot.extend(part.xml for tag in ('urdf_link', 'urdf_joint', 'urdf_other')
                 for _, part, _ in model.named_parts(tag))
    held: set[str] = set()
    surfaces: set[str] = set()
    for _, plugin, scope in model.named_parts('plugin'):
        for path in ('linkName', 'jointName', 'link_name'):
            _put_in_scope(plugin, path, scope)
        for joints, paths in ((held, _HELD_JOINTS), (surfaces, _SURFACE_JOINTS)):
            for name, path in paths.items():
                if finding.is_named(plugin.xml, name):
                    joints.update(_put_in_scope(plugin, path, scope))
        gazebo.append(plugin.xml)
    body = add_joints(robot, model, held | surfaces)
    _add_damping(robot, model, held)
    robot.extend(entries.xml for _, entries, _ in model.named_parts('drone_sim'))
    add_sensors(robot, model, body, remarks)
    add_optics(robot, model, remarks)
    return Element(robot, sdf.place)


def _put_in_scope(plugin: Element, path: str, scope: Scope) -> list[str]:
    """Write these names in full, and return them."""
    names = []
    for field in plugin.xml.iterfind(path):
        field.text = scope.full((field.text or '').strip())
        names.append(field.text)
    return names


def _add_damping(robot: ElementTree.Element, model: FlatModel, held: set[str]) -> None:
    """Of the joints that a controller holds, since their lag follows from it."""
    damping = {name: joint.xml.findtext('axis/dynamics/damping', '').strip()
               for name, joint, _ in model.named_parts('joint') if name in held}
    for ours in robot.iterfind('joint'):
        if stated := damping.get(ours.get('name', '')):
            add(ours, 'dynamics', damping=stated)


def _add_masses(links: list[ElementTree.Element], model: FlatModel, remarks: Remarks) -> None:
    for ours, (name, link, scope) in zip(links, model.named_parts('link'), strict=True):
        found = read_link_mass(model, name, link, scope)
        if not found:
            remarks.gather('These links state no mass and count as massless, though Gazebo would '
                           'give them one: {}. Add a <mass>.', name)
            continue
        mass, entries, frame = found
        add_inertial(ours, mass, entries, model.pose(name, link).inverse @ frame)
        inertial = next(link.children('inertial'))
        if mass and not (inertial.first('inertia') or is_true(inertial.xml.get('auto'))):
            remarks.gather('These links state no inertia and count as point masses, though Gazebo '
                           'would add 1 kg·m² for each: {}. Add an <inertia>.', name)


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
    feet, friction = lowest_shapes(shapes), _USUAL_MU
    if any(math.isfinite(foot.friction) for foot in feet):
        friction = statistics.mean(min(foot.friction, _USUAL_MU) for foot in feet)
        contact = robot.xml.find('drone_sim/contact')
        if contact is None:
            contact = add(add_entries(robot.xml), 'contact')
        update(contact, friction=friction)
        remarks.notes.append(f'contact.friction is {friction:g}: the mu of the shapes on which it '
                             f'stands, up to {_USUAL_MU:g}.')
    for shape in shapes:
        if math.isfinite(shape.friction) and min(shape.friction, _USUAL_MU) != friction:
            remarks.gather('A vehicle has one friction, that of the shapes on which it stands, so '
                           'the mu of these links is not their own: {}.', f'"{shape.link}"')
