"""Poses and twists that are given in the world's frame, or in a vehicle's."""

from dataclasses import dataclass
from typing import Any

from drone_sim.errors import InputError
from drone_sim.messages.motion import WORLD_FRAME
from drone_sim.physics.kernel.lanes import Quaternion, Vector
from drone_sim.physics.kernel.vectors import (
    ZERO,
    add,
    point_position,
    point_velocity,
    quaternion_product,
    rotate,
    rotate_back,
)
from drone_sim.physics.models.report import ANGULAR_VELOCITY, ORIENTATION, POSITION, VELOCITY
from drone_sim.ros.entities import Entities
from drone_sim.ros.messages import get_quaternion, get_vector
from drone_sim.ros.settings import WORLD_FRAMES
from drone_sim.ros.standard.results import RefusedError


@dataclass(frozen=True)
class Placement:
    """In the frames of `Simulation.state`."""

    position: Vector = ZERO
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    velocity: Vector = ZERO
    rate_body: Vector = ZERO


def placement_of(entities: Entities, header: Any, pose: Any, twist: Any, code: int) -> Placement:
    """The twist is as seen from the header's frame, or None. `code` is that of a refusal."""
    try:
        frame = _frame(entities, header.frame_id.lstrip('/'))
        offset, relative = get_vector(pose.position), get_quaternion(pose.orientation)
        linear, angular = (get_vector(twist.linear), get_vector(twist.angular)) if twist else (
            ZERO, ZERO)
    except InputError as error:
        raise RefusedError(code, f'The pose is refused: {error}') from None
    q = frame.orientation
    return Placement(
        point_position(frame.position, q, offset), quaternion_product(q, relative),
        add(point_velocity(frame.velocity, q, frame.rate_body, offset), rotate(q, linear)),
        rotate_back(relative, add(frame.rate_body, angular)))


def _frame(entities: Entities, name: str) -> Placement:
    if name in WORLD_FRAMES:
        return Placement()
    for entity in entities:
        if name in (entity.handle.name, entity.entry.body_frame):
            if entity.handle.field('diverged'):
                raise InputError(f'its frame is "{name}", which has diverged; reset first.')
            report: Any = tuple(entity.handle.report())
            return Placement(report[POSITION], report[ORIENTATION], report[VELOCITY],
                             report[ANGULAR_VELOCITY])
    raise InputError(f'its frame is "{name[:80]}"; give it in "{WORLD_FRAME}", or in the body '
                     'frame of a vehicle.')
