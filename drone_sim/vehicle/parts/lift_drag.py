"""A surface that acts as Gazebo's LiftDrag plugin does. The kernel uses these formulas too."""

import math
from dataclasses import dataclass

from drone_sim.kernel.lanes import Real, Vector
from drone_sim.quantity import FINITE, POSITIVE, SWITCH, constant, constants_in, frozen
from drone_sim.vehicle.parts.servo import Linkage, read_pushrod
from drone_sim.vehicle.parts.wing import Surface
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element


@dataclass(frozen=True, eq=False)
class LiftDrag(Surface):
    """The names and the defaults are the plugin's."""

    a0: float = constant('rad', 'Added to the angle of attack', FINITE)
    cla: float = constant('1/rad', 'Slope of the lift coefficient', FINITE, 1.0)
    cda: float = constant('1/rad', 'Slope of the drag coefficient', FINITE, 0.01)
    cma: float = constant('m/rad', 'Slope of the moment over dynamic pressure and area', FINITE)
    alpha_stall: float = constant('rad', 'Angle at which the slopes change', default=math.pi / 2)
    cla_stall: float = constant('1/rad', 'cla, past the stall', FINITE)
    cda_stall: float = constant('1/rad', 'cda, past the stall', FINITE, 1.0)
    cma_stall: float = constant('m/rad', 'cma, past the stall', FINITE)
    control_joint_rad_to_cl: float = constant(
        '1/rad', "Lift coefficient over its joint's angle", FINITE, 4.0)
    cm_delta: float = constant('m/rad', "Like cma, for its joint's angle", FINITE)
    air_density: float = constant('kg/m³', 'The density that stands for that at sea level',
                                  default=1.2041)
    reversible: float = constant('1', '1: air from behind gives a force too', SWITCH)


LIFT_DRAG_CONSTANTS = constants_in(LiftDrag)


def read_lift_drag(element: Element, tree: Tree, linkage: Linkage) -> LiftDrag:
    element.allow_only(('link', 'xyz', 'rpy', 'joint',
                        *(quantity.name for quantity in LIFT_DRAG_CONSTANTS)))
    pose = element.link_pose(tree.body_from_link)
    return LiftDrag(
        element.text('link'), frozen(pose.position), frozen(pose.rotation[:, 0]),
        frozen(pose.rotation[:, 2]),
        read_pushrod(element, 'joint', linkage) if 'joint' in element else None,
        **element.constants(LIFT_DRAG_CONSTANTS) | {'area': element.number('area', POSITIVE)})


def positive_part(x: Real) -> Real:
    return 0.5 * (x + abs(x))


def coefficients(alpha: Real, stall: Real, slopes: Vector, stalled_slopes: Vector) -> Vector:
    """Of lift, drag and moment. In a stall, the first and the last fall no further than to 0."""
    beyond = positive_part(alpha - stall) - positive_part(-alpha - stall)
    attached, side = alpha - beyond, beyond / (abs(beyond) + 1e-15)
    lift = slopes[0] * attached + stalled_slopes[0] * beyond
    moment = slopes[2] * attached + stalled_slopes[2] * beyond
    return (lift + side * positive_part(-side * lift),
            abs(slopes[1] * attached + stalled_slopes[1] * beyond),
            moment + side * positive_part(-side * moment))
