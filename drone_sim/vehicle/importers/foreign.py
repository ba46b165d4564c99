"""Recognising what a description is, and bringing it into our form."""

from drone_sim.vehicle.importers import ardupilot, gazebo, gym_pybullet_drones
from drone_sim.vehicle.importers.gazebo_wings import import_wings
from drone_sim.vehicle.importers.mjcf import mjcf_to_urdf
from drone_sim.vehicle.importers.sdf import scenery_to_urdf
from drone_sim.vehicle.importers.sdf_friction import import_friction
from drone_sim.vehicle.importers.sdf_vehicle import sdf_to_urdf
from drone_sim.vehicle.importers.writing import placed
from drone_sim.vehicle.tree import MAX_LINKS
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget


def as_our_urdf(top: Element, remarks: Remarks, budget: Budget, is_scenery: bool) -> Element:
    """What is taken over is removed, so the result loads again as the same vehicle."""
    converters = {'sdf': scenery_to_urdf if is_scenery else sdf_to_urdf, 'mujoco': mjcf_to_urdf}
    if top.xml.tag == 'fdm_config':
        raise top.error("this is an aircraft of JSBSim, whose files can't be read yet; describe "
                        'it in a URDF, with its coefficients in an <aerodynamics> element.')
    if top.xml.tag not in ('robot', *converters):
        raise top.error(f'the top element is <{top.xml.tag}>; a URDF starts with <robot>, an SDF '
                        'with <sdf>, and an MJCF with <mujoco>.')
    _check_counts(top, is_scenery)
    robot = top
    if top.xml.tag in converters:
        robot = converters[top.xml.tag](top, remarks, budget)
        _check_counts(robot, is_scenery)  # now with what it includes
    _quaternions_to_rpy(robot)
    if is_scenery:
        return robot
    properties, motors = gym_pybullet_drones.find_properties(robot), gazebo.find_motors(robot)
    if robot.xml.find('drone_sim/rotor') is not None:
        if properties or motors:
            remarks.notes.append("The <rotor> entries are used, and the other simulator's rotor "
                                 'constants are not.')
        for _, part in (*motors, *ardupilot.controls_of(robot, ('VELOCITY',))):
            part.skip()
    elif motors:
        gazebo.import_motors(robot, remarks)
    elif properties:
        gym_pybullet_drones.import_properties(robot, properties, remarks)
    else:
        ardupilot.import_rotors(robot, remarks)
    import_wings(robot, remarks)
    if top.xml.tag == 'sdf':
        import_friction(robot, remarks)
    return robot


def _check_counts(top: Element, is_scenery: bool) -> None:
    """Before the slow work on each part. A world has its own limit on shapes."""
    shapes = () if is_scenery else ('collision', 'visual')
    for path in ('model/link', *(f'link/{tag}' for tag in shapes)):
        if len(top.xml.findall(f'.//{path}')) > MAX_LINKS:
            raise top.error(f'there are more {path.split("/")[1]}s than the limit of {MAX_LINKS}; '
                            'merge parts that are fixed together.')


def _quaternions_to_rpy(robot: Element) -> None:
    """Older readers, in robot_state_publisher and rviz, would ignore quat_xyzw."""
    if robot.xml.find('.//origin[@quat_xyzw]') is None:
        return
    for part in robot.children():
        for origin in part.children('.//origin[@quat_xyzw]'):
            if 'rpy' not in origin:
                rpy = placed(origin.pose())['rpy']
                origin.xml.set('rpy', ' '.join(map(repr, rpy.tolist())))
                del origin.xml.attrib['quat_xyzw']
