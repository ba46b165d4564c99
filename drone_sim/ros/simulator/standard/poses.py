"""Poses and twists that are given in the world's frame, or in an entity's."""

from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import Pose, Twist
from std_msgs.msg import Header

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.kernel.vectors import (
    ZERO,
    add,
    point_position,
    point_velocity,
    quaternion_product,
    rotate,
    rotate_back,
    subtract,
)
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    VELOCITY,
)
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.standard.results import RefusedError
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.ros.transport.conversion import get_quaternion, get_vector, is_world_frame
from drone_sim.world import Obstacle


@dataclass(frozen=True)
class Placement:
    """In the frames of `Simulation.state`."""

    position: Vector = ZERO
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    velocity: Vector = ZERO
    rate_body: Vector = ZERO


_AT_ORIGIN = Placement()


def present_placement(entities: Entities, entity: Entity | Obstacle) -> Placement:
    if isinstance(entity, Obstacle):
        time = entities.obstacles.time
        pose, (velocity, rate) = entity.pose_at(time), entity.twist_during(time, 1e-6)
        return Placement(*(tuple(part.tolist()) for part in (
            pose.position, pose.quaternion, velocity, rate @ pose.rotation)))
    report: Any = tuple(entity.handle.report())
    return Placement(report[POSITION], report[ORIENTATION], report[VELOCITY],
                     report[ANGULAR_VELOCITY])


def placement_of(entities: Entities, header: Header, pose: Pose | None, twist: Twist | None,
                 code: int, kept: Placement = _AT_ORIGIN) -> Placement:
    """Both are as seen from the header's frame. For one that is None, `kept` stands.

    `code` is that of a refusal.
    """
    position, orientation, velocity = kept.position, kept.orientation, kept.velocity
    rate_world = rotate(kept.orientation, kept.rate_body)
    try:
        frame = _frame(entities, header.frame_id.lstrip('/'))
        q = frame.orientation
        if pose is not None:
            position = point_position(frame.position, q, get_vector(pose.position))
            orientation = quaternion_product(q, get_quaternion(pose.orientation))
        if twist is not None:
            offset = rotate_back(q, subtract(position, frame.position))
            velocity = add(point_velocity(frame.velocity, q, frame.rate_body, offset),
                           rotate(q, get_vector(twist.linear)))
            rate_world = rotate(q, add(frame.rate_body, get_vector(twist.angular)))
    except InputError as error:
        raise RefusedError(code, f'The pose is refused: {error}') from None
    return Placement(position, orientation, velocity, rotate_back(orientation, rate_world))


def _frame(entities: Entities, name: str) -> Placement:
    if is_world_frame(name, entities.world_frame):
        return _AT_ORIGIN
    for entity in entities:
        if name in (entity.name, entity.entry.body_frame):
            if entity.handle.has_diverged:
                raise InputError(f'its frame is "{name}", which has diverged; reset first.')
            return present_placement(entities, entity)
    for obstacle in entities.obstacles.world.obstacles:
        if name in (obstacle.name, entities.obstacles.frames.get(obstacle)):
            return present_placement(entities, obstacle)
    raise InputError(f'its frame is "{name[:80]}"; give it in "{entities.world_frame}", in the '
                     "body frame of a vehicle, or by an obstacle's name.")
