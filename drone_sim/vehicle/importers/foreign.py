"""Recognising what a description is, and bringing it into our form."""

from drone_sim.vehicle.element import Element
from drone_sim.vehicle.importers import gazebo, gym_pybullet_drones
from drone_sim.vehicle.importers.sdf import sdf_to_urdf
from drone_sim.vehicle.remarks import Remarks


def as_our_urdf(top: Element, remarks: Remarks) -> Element:
    """What is taken over is removed, so the result loads again as the same vehicle."""
    if top.xml.tag not in ('robot', 'sdf'):
        raise top.error(f'the top element is <{top.xml.tag}>; a URDF starts with <robot>, and an '
                        'SDF with <sdf>.')
    robot = sdf_to_urdf(top, remarks) if top.xml.tag == 'sdf' else top
    properties, motors = gym_pybullet_drones.find_properties(robot), gazebo.find_motors(robot)
    if robot.xml.find('drone_sim/rotor') is not None:
        if properties or motors:
            remarks.notes.append("The <rotor> entries are used, and the other simulator's rotor "
                                 'constants are not.')
    elif motors:
        gazebo.import_motors(robot, remarks)
    elif properties:
        gym_pybullet_drones.import_properties(robot, properties, remarks)
    gazebo.report_others(robot, remarks)
    return robot
