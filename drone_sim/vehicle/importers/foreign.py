"""Recognising what a description is, and bringing it into our form.

Each importer is imported when a file needs it, so that a plain URDF does not wait for them.
"""

from drone_sim.vehicle.importers import gym_pybullet_drones
from drone_sim.vehicle.importers.writing import placed, update
from drone_sim.vehicle.tree import MAX_LINKS, Tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget

_JSBSIM_TAGS = ('fdm_config', 'FDM_CONFIG')  # The second is only recognised, to be refused.


def as_our_urdf(top: Element, remarks: Remarks, budget: Budget, is_scenery: bool) -> Element:
    """What is taken over is removed, so the result loads again as the same vehicle."""
    if top.xml.tag not in ('robot', 'sdf', 'mujoco', *_JSBSIM_TAGS):
        raise top.error(f'the top element is <{top.xml.tag}>; a URDF starts with <robot>, an SDF '
                        'with <sdf>, an MJCF with <mujoco>, and an aircraft of JSBSim with '
                        '<fdm_config>.')
    _check_counts(top, is_scenery)
    robot = top
    if top.xml.tag != 'robot':
        robot = _converted(top, remarks, budget, is_scenery)
        _check_counts(robot, is_scenery)  # now with what it includes
    _quaternions_to_rpy(robot)
    if robot.xml.find('gazebo[@reference]//material') is not None:
        from drone_sim.vehicle.importers.gazebo.materials import import_block_materials
        import_block_materials(robot, remarks, is_scenery)
    if is_scenery:
        return robot
    if robot.xml.find('gazebo') is not None or robot.xml.find('properties') is not None:
        _import_rotors_and_wings(robot, remarks)
    if top.xml.tag == 'sdf':
        from drone_sim.vehicle.importers.sdf.to_vehicle import import_friction
        import_friction(robot, remarks)
    return robot


def optics_in_gazebo_blocks(robot: Element, tree: Tree, remarks: Remarks) -> list[Element]:
    if robot.xml.find('gazebo/sensor') is None:
        return []
    from drone_sim.vehicle.importers.sdf.sensors import read_gazebo_blocks
    return read_gazebo_blocks(robot, tree, remarks)


def _converted(top: Element, remarks: Remarks, budget: Budget, is_scenery: bool) -> Element:
    if top.xml.tag == 'mujoco':
        from drone_sim.vehicle.importers.mjcf import mjcf_to_urdf
        return mjcf_to_urdf(top, remarks, budget)
    if top.xml.tag in _JSBSIM_TAGS:
        from drone_sim.vehicle.importers.jsbsim.to_vehicle import jsbsim_to_urdf
        return jsbsim_to_urdf(top, remarks, budget)
    if is_scenery:
        from drone_sim.vehicle.importers.sdf.to_scenery import scenery_to_urdf
        return scenery_to_urdf(top, remarks, budget)
    from drone_sim.vehicle.importers.sdf.to_vehicle import sdf_to_urdf
    return sdf_to_urdf(top, remarks, budget)


def _import_rotors_and_wings(robot: Element, remarks: Remarks) -> None:
    from drone_sim.vehicle.importers.gazebo import ardupilot_plugin, motor_plugins, wing_plugins

    properties = next(robot.children('properties[@kf]'), None)
    motors = motor_plugins.find_motors(robot)
    if robot.xml.find('drone_sim/rotor') is not None:
        if properties or motors:
            remarks.notes.append("The <rotor> entries are used, and the other simulator's rotor "
                                 'constants are not.')
        for _, part in (*motors, *ardupilot_plugin.controls_of(robot, ('VELOCITY',))):
            part.skip()
    elif motors:
        motor_plugins.import_motors(robot, motors, remarks)
    elif properties:
        gym_pybullet_drones.import_properties(robot, properties, remarks)
    else:
        ardupilot_plugin.import_rotors(robot, remarks)
    wing_plugins.import_wings(robot, remarks)


def _check_counts(top: Element, is_scenery: bool) -> None:
    """Before the slow work on each part. A world has its own limit on shapes."""
    shapes = () if is_scenery else ('link/collision', 'link/visual')
    for path in ('model/link', *shapes):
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
                update(origin.xml, rpy=placed(origin.pose())['rpy'])
                del origin.xml.attrib['quat_xyzw']
