"""Vehicles as rows of a table, for contact with anything but the ground alone."""

import math

from drone_sim.kernel.lanes import Quaternion, Tile, Vector, large_kernel
from drone_sim.kernel.vectors import (
    add,
    add_scaled,
    norm,
    point_position,
    rotate,
    rotate_back,
    subtract,
)
from drone_sim.physics.geometry.convex import Convex
from drone_sim.physics.geometry.tables import LAYOUT_ROOT, Table, axes_at, set_columns, vector_at
from drone_sim.physics.models.contact.impulses import Motion, turned
from drone_sim.physics.models.motion.propagate import set_motion

# bodies: the pose at the step's start, and the velocity and the rate at its end, all in the world.
POSITION, ORIENTATION, VELOCITY, RATE, CENTER_OF_MASS, INVERSE_INERTIA, INVERSE_IN_WORLD = (
    0, 3, 7, 10, 13, 16, 22)
(INVERSE_MASS, STIFFNESS, DAMPING, FRICTION, SAG, REACH, GROUND, GROUND_FRICTION, WORLD_ROOT, TIME,
 FIRST_PIECE, PIECES, FIRST_POINT, POINTS, IS_TOUCHED, IS_CARRIED, STATUS, CROWD_MARGIN,
 BODY_COLUMNS) = range(28, 47)
# pieces: a vehicle's convex shapes, in its body frame. Each is a core, with a margin around it.
(PIECE_KIND, FIRST_CORNER, CORNERS, MARGIN, RADIUS, PIECE_CENTER), PIECE_AXES = range(6), 8
PIECE_BITMASK = PIECE_AXES + 9
PIECE_COLUMNS = PIECE_BITMASK + 1

# Edges are rounded by this. The cores then stay apart, and their nearest points give the contact.
SKIN_M = 1e-3


def orientation_of(bodies: Table, body: int) -> Quaternion:
    x, y, z = vector_at(bodies, body, ORIENTATION)
    return x, y, z, bodies[body, ORIENTATION + 3]


def position_of(bodies: Table, body: int) -> Vector:
    return vector_at(bodies, body, POSITION)


def motion_of(bodies: Table, body: int) -> Motion:
    return vector_at(bodies, body, VELOCITY), vector_at(bodies, body, RATE)


def in_world(bodies: Table, body: int, point_body: Vector) -> Vector:
    return point_position(position_of(bodies, body), orientation_of(bodies, body),
                          subtract(point_body, vector_at(bodies, body, CENTER_OF_MASS)))


def travel_of(tile: Tile, body: int) -> float:
    """Twice the most that a point moves in the step, since an impact can speed up another."""
    velocity, rate = motion_of(tile.bodies, body)
    return 2.0 * tile.dt * (norm(velocity) + tile.bodies[body, REACH] * norm(rate))


@large_kernel
def piece_of(tile: Tile, body: int, piece: int) -> Convex:
    pieces, q = tile.pieces, orientation_of(tile.bodies, body)
    kind, first, count = vector_at(pieces, piece, PIECE_KIND)
    x, y, z = axes_at(pieces, piece, PIECE_AXES)
    return ((int(kind), int(first), int(count)),
            in_world(tile.bodies, body, vector_at(pieces, piece, PIECE_CENTER)),
            (rotate(q, x), rotate(q, y), rotate(q, z)))


def root_of(tile: Tile, lane: int) -> int:
    layouts = tile.layouts
    return int(layouts[int(tile.world_layout[lane]), LAYOUT_ROOT]) if len(layouts) else -1


def bitmask_of(tile: Tile) -> int:
    """It shares a bit with whatever a piece of the vehicle collides with."""
    mask = 0
    for piece in tile.pieces:
        mask |= int(piece[PIECE_BITMASK])
    return mask


@large_kernel
def load_body(tile: Tile, lane: int, bodies: Table, body: int, position: Vector, q: Quaternion,
              ) -> None:
    """With the velocity and the rate that the step has given it in free air."""
    set_columns(bodies, body, POSITION, (
        *position, *q, *tile.velocity_world[lane], *rotate(q, tile.rate_body[lane]),
        *tile.center_of_mass[lane], *tile.inverse_inertia[lane]))
    stiffness = tile.contact_stiffness[lane]
    set_columns(bodies, body, INVERSE_MASS, (
        tile.inverse_mass[lane], stiffness, tile.contact_damping[lane],
        tile.contact_friction[lane], tile.mass[lane] * tile.gravity[lane] / stiffness,
        tile.hull_reach[lane], tile.ground_height[lane], tile.ground_friction[lane],
        root_of(tile, lane), tile.world_steps[lane] * tile.dt, 0, len(tile.pieces), 0,
        len(tile.outline), 0, 0, tile.crowd_status[lane], math.inf))


def load_step(tile: Tile, lane: int, bodies: Table, body: int) -> None:
    load_body(tile, lane, bodies, body, tile.start_position[lane], tile.start_orientation[lane])


@large_kernel
def end_step(tile: Tile, lane: int, bodies: Table, body: int) -> None:
    """If it has met anything, its solved motion takes the place of the free one."""
    if bodies[body, IS_TOUCHED] > 0.0:
        q, (velocity, rate_world) = orientation_of(bodies, body), motion_of(bodies, body)
        free_rate = tile.rate_body[lane]
        rate = add(free_rate, rotate_back(turned(q, free_rate, 0.5 * tile.dt),
                                          subtract(rate_world, rotate(q, free_rate))))
        position = add_scaled(position_of(bodies, body), tile.dt, velocity)
        set_motion(tile, lane, (position, velocity, turned(q, rate, tile.dt), rate))
        tile.is_solved[lane], tile.is_carried[lane] = 1.0, bodies[body, IS_CARRIED]
