"""From a vehicle's SDF to URDF. Every link keeps its frame, and plugins go into <gazebo>."""

from pathlib import Path
from xml.etree import ElementTree

from drone_sim.vehicle.importers import plugins
from drone_sim.vehicle.importers.gazebo_optics import add_optics
from drone_sim.vehicle.importers.sdf_inertial import read_link_mass
from drone_sim.vehicle.importers.sdf_joints import add_joints
from drone_sim.vehicle.importers.sdf_model import Model, Scope, flatten, is_true, read_pose
from drone_sim.vehicle.importers.sdf_sensors import add_sensors
from drone_sim.vehicle.importers.sdf_shapes import add_links
from drone_sim.vehicle.importers.sdf_world import vehicle_in
from drone_sim.vehicle.importers.writing import add, add_inertial
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget

# Where plugins name the joints that they hold, and those that they only read.
_HELD_JOINTS = {plugins.ARDUPILOT: 'control/jointName', plugins.POSITION_CONTROLLER: 'joint_name',
                plugins.PX4_INTERFACE: 'control_channels/channel/joint_name'}
_SURFACE_JOINTS = {plugins.LIFT_DRAG: 'control_joint_name',
                   plugins.ADVANCED_LIFT_DRAG: 'control_surface/name'}


def sdf_to_urdf(sdf: Element, remarks: Remarks, budget: Budget) -> Element:
    top = vehicle_in(sdf, remarks, budget)
    _check_start(top, remarks)
    model = flatten(top, sdf, remarks, budget)
    robot = ElementTree.Element('robot', name=top.text('name'))
    gazebo = add(robot, 'gazebo')
    _add_masses(add_links(robot, model, remarks), model, remarks)
    robot.extend(part.xml for tag in ('urdf_link', 'urdf_joint', 'urdf_other')
                 for _, part, _ in model.each(tag))
    held: set[str] = set()
    surfaces: set[str] = set()
    for _, plugin, scope in model.each('plugin'):
        for path in ('linkName', 'jointName', 'link_name'):
            _put_in_scope(plugin, path, scope)
        for joints, paths in ((held, _HELD_JOINTS), (surfaces, _SURFACE_JOINTS)):
            for name, path in paths.items():
                if plugins.is_named(plugin.xml, name):
                    joints.update(_put_in_scope(plugin, path, scope))
        gazebo.append(plugin.xml)
    body = add_joints(robot, model, held | surfaces, remarks)
    _add_damping(robot, model, held)
    robot.extend(own.xml for _, own, _ in model.each('drone_sim'))
    add_sensors(robot, model, body, remarks)
    add_optics(robot, model, remarks)
    return Element(robot, sdf.place)


def _check_start(top: Element, remarks: Remarks) -> None:
    """The model's pose is where Gazebo would start it. Only a tilt changes the flight."""
    if read_pose(top, Scope('', '', Path(), ''), '', remarks)[1].rotation[2, 2] < 0.999:
        remarks.warnings.append("The model's <pose> tilts it, and it starts level all the same; "
                                'give that orientation with the start.')


def _put_in_scope(plugin: Element, path: str, scope: Scope) -> list[str]:
    """Write these names in full, and return them."""
    names = []
    for field in plugin.xml.iterfind(path):
        field.text = scope.full((field.text or '').strip())
        names.append(field.text)
    return names


def _add_damping(robot: ElementTree.Element, model: Model, held: set[str]) -> None:
    """Of the joints that a controller holds, since their lag follows from it."""
    damping = {name: joint.xml.findtext('axis/dynamics/damping', '').strip()
               for name, joint, _ in model.each('joint') if name in held}
    for ours in robot.iterfind('joint'):
        if stated := damping.get(ours.get('name', '')):
            add(ours, 'dynamics', damping=stated)


def _add_masses(links: list[ElementTree.Element], model: Model, remarks: Remarks) -> None:
    for ours, (name, link, scope) in zip(links, model.each('link'), strict=True):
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
