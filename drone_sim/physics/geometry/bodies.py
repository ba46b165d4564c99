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
from drone_sim.physics.geometry.tables import (
    LAYOUT_ROOT,
    Table,
    axes_at,
    set_vector,
    vector_at,
)
from drone_sim.physics.models.contact.impulses import turned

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


def travel_of(tile: Tile, body: int) -> float:
    """Twice the most that a point moves in the step, since an impact can speed up another."""
    bodies = tile.bodies
    return float(2.0 * tile.dt * (norm(vector_at(bodies, body, VELOCITY))
                                  + bodies[body, REACH] * norm(vector_at(bodies, body, RATE))))


@large_kernel
def piece_of(tile: Tile, body: int, piece: int) -> Convex:
    bodies, pieces, q = tile.bodies, tile.pieces, orientation_of(tile.bodies, body)
    x, y, z = axes_at(pieces, piece, PIECE_AXES)
    arm = subtract(vector_at(pieces, piece, PIECE_CENTER), vector_at(bodies, body, CENTER_OF_MASS))
    return ((int(pieces[piece, PIECE_KIND]), int(pieces[piece, FIRST_CORNER]),
             int(pieces[piece, CORNERS])),
            point_position(vector_at(bodies, body, POSITION), q, arm),
            (rotate(q, x), rotate(q, y), rotate(q, z)))


def in_lane(field: Table, lane: int) -> Vector:
    return field[0, lane], field[1, lane], field[2, lane]


def layout_of(tile: Tile, lane: int) -> int:
    return int(tile.world_layout[lane])


def root_of(tile: Tile, lane: int) -> int:
    return int(tile.layouts[layout_of(tile, lane), LAYOUT_ROOT]) if len(tile.layouts) else -1


def bitmask_of(tile: Tile) -> int:
    """It shares a bit with whatever a piece of the vehicle collides with."""
    mask = 0
    for piece in range(len(tile.pieces)):
        mask |= int(tile.pieces[piece, PIECE_BITMASK])
    return mask


@large_kernel
def load_body(tile: Tile, lane: int, bodies: Table, body: int, position: Vector, q: Quaternion,
              ) -> None:
    """With the velocity and the rate that the step has given it in free air."""
    set_vector(bodies, body, POSITION, position)
    for part in range(4):
        bodies[body, ORIENTATION + part] = q[part]
    for part in range(6):
        bodies[body, INVERSE_INERTIA + part] = tile.inverse_inertia[part, lane]
    set_vector(bodies, body, VELOCITY, in_lane(tile.velocity_world, lane))
    set_vector(bodies, body, RATE, rotate(q, in_lane(tile.rate_body, lane)))
    set_vector(bodies, body, CENTER_OF_MASS, in_lane(tile.center_of_mass, lane))
    stiffness = tile.contact_stiffness[lane]
    numbers = (tile.inverse_mass[lane], stiffness, tile.contact_damping[lane],
               tile.contact_friction[lane], tile.mass[lane] * tile.gravity[lane] / stiffness,
               tile.hull_reach[lane], tile.ground_height[lane], tile.ground_friction[lane],
               float(root_of(tile, lane)), tile.world_steps[lane] * tile.dt, 0.0,
               float(len(tile.pieces)), 0.0, float(len(tile.outline)), 0.0, 0.0,
               tile.crowd_status[lane], math.inf)
    for part in range(BODY_COLUMNS - INVERSE_MASS):
        bodies[body, INVERSE_MASS + part] = numbers[part]


def quaternion_in_lane(field: Table, lane: int) -> Quaternion:
    return field[0, lane], field[1, lane], field[2, lane], field[3, lane]


def load_step(tile: Tile, lane: int, bodies: Table, body: int) -> None:
    load_body(tile, lane, bodies, body, in_lane(tile.start_position, lane),
              quaternion_in_lane(tile.start_orientation, lane))


@large_kernel
def end_step(tile: Tile, lane: int, bodies: Table, body: int) -> None:
    """If it has met anything, its solved motion takes the place of the free one."""
    if bodies[body, IS_TOUCHED] > 0.0:
        q, velocity = orientation_of(bodies, body), vector_at(bodies, body, VELOCITY)
        free_rate = in_lane(tile.rate_body, lane)
        rate = add(free_rate, rotate_back(turned(q, free_rate, 0.5 * tile.dt), subtract(
            vector_at(bodies, body, RATE), rotate(q, free_rate))))
        position = add_scaled(vector_at(bodies, body, POSITION), tile.dt, velocity)
        q = turned(q, rate, tile.dt)
        for part in range(3):
            tile.position_world[part, lane] = position[part]
            tile.velocity_world[part, lane] = velocity[part]
            tile.rate_body[part, lane] = rate[part]
        for part in range(4):
            tile.orientation[part, lane] = q[part]
        tile.is_solved[lane], tile.is_carried[lane] = 1.0, bodies[body, IS_CARRIED]
