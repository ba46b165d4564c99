"""A vehicle among obstacles: what it touches, and what is below it.

A vehicle notes how far the nearest obstacle is, and looks again once it has used up part of that.
So in free flight, obstacles cost a few operations a step.
"""

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    large_kernel,
    maximum,
    where,
)
from drone_sim.kernel.vectors import absolute, dot, norm, subtract
from drone_sim.physics.geometry import bodies, contacts
from drone_sim.physics.geometry.distances import clearance
from drone_sim.physics.geometry.rays import cast_ray
from drone_sim.physics.geometry.solver import prepare_body, solve
from drone_sim.physics.geometry.tables import LAYOUT_COLUMNS, SCENE_TABLES, TOP_SPEED
from drone_sim.physics.model import Model, Phase, Write, WriteRule
from drone_sim.quantity import Quantity, Range

MAX_LAYOUTS = 65_536

_FURTHEST_M = 4.0  # Looking further would cost more than looking again.
_LOOK_AGAIN = 0.25  # of the clearance
_MOST_GUESSED = 24


def _size(vector: Vector) -> Real:
    """At least its length, and quicker."""
    return dot(absolute(vector), (1.0, 1.0, 1.0))


def top_obstacle_speed(tile: Tile, lane: int) -> float:
    return tile.layouts[int(tile.world_layout[lane]), TOP_SPEED]


def _solve_alone(tile: Tile, lane: int, count: int) -> None:
    """While the contacts stay as many, they mostly are the same ones."""
    kept = 3 * count if count <= _MOST_GUESSED else 0
    is_guessed = tile.collision_active[lane] > 0.0 and tile.guessed_count[lane] == count
    for part in range(kept if is_guessed else 0):
        tile.contacts[part // 3, contacts.IMPULSE + part % 3] = tile.guessed_impulses[part, lane]
    prepare_body(tile, 0)
    solve(tile, count, is_guessed)
    bodies.end_step(tile, lane, tile.bodies, 0)
    tile.guessed_count[lane] = kept // 3
    for part in range(kept):
        tile.guessed_impulses[part, lane] = tile.contacts[part // 3, contacts.IMPULSE + part % 3]


def want_those_near(tile: Tile) -> bool:
    """Mark those that may meet an obstacle in this step, and return whether there are any."""
    is_any_near = False
    for i in lanes(tile):
        travel = 2.0 * tile.dt * (_size(tile.velocity_world[i]) + tile.obstacle_speed[i]
                                  + tile.hull_reach[i] * _size(tile.rate_body[i]))
        is_near = (travel >= (1.0 - _LOOK_AGAIN) * tile.clearance[i]) & (travel < 1e6)
        tile.is_wanted[i] = where(is_near, 1.0 - tile.is_solved[i], 0.0)
        is_any_near |= any_lane(is_near)
    return is_any_near


@large_kernel
def obstacles(tile: Tile, _: int) -> None:
    for lane in range(tile.count if want_those_near(tile) else 0):
        if tile.is_wanted[lane] > 0.0:
            bodies.load_step(tile, lane, tile.bodies, 0)
            count = contacts.meet_world(tile, 0, 0, top_obstacle_speed(tile, lane))
            if count:
                _solve_alone(tile, lane, contacts.meet_ground(tile, count, 0))


def note_collision(tile: Tile, i: Lane, is_colliding: Real) -> None:
    tile.collision_count[i] += is_colliding * (1.0 - tile.collision_active[i])
    tile.collision_active[i] = is_colliding


def touches(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        if any_lane(tile.is_solved[i] + tile.collision_active[i] > 0.0):
            note_collision(tile, i, tile.is_solved[i])
            tile.on_ground[i] = maximum(tile.on_ground[i], tile.is_solved[i] * tile.is_carried[i])
            tile.is_solved[i] = 0.0


@large_kernel
def survey(tile: Tile, phase: int) -> None:
    passed, is_any_due = 1.0 if phase == Phase.AFTER else 0.0, False
    for i in lanes(tile):
        tile.world_steps[i] += passed
        offset = subtract(tile.position_world[i], tile.surveyed_at[i])
        margin = _LOOK_AGAIN * tile.clearance[i] - tile.dt * tile.obstacle_speed[i] * (
            tile.world_steps[i] - tile.surveyed_step[i])
        is_due = dot(offset, offset) >= margin * abs(margin)
        tile.is_wanted[i] = where(is_due, 1.0, 0.0)
        is_any_due |= any_lane(is_due)
    for lane in range(tile.count if is_any_due else 0):
        if tile.is_wanted[lane] > 0.0:
            tile.surveyed_at[lane] = position = tile.position_world[lane]
            time, height = tile.world_steps[lane] * tile.dt, position[2] - tile.ground_height[lane]
            tile.clearance[lane] = clearance(tile, lane, time, position, _FURTHEST_M)
            below = cast_ray(tile, lane, time, position, (0.0, 0.0, -1.0), height)[0]
            tile.surface_rise[lane] = height - below
            tile.surveyed_step[lane] = tile.world_steps[lane]
            tile.obstacle_speed[lane] = top_obstacle_speed(tile, lane)


def _derive_reach(tile: Tile) -> None:
    for i in lanes(tile):
        radius = maximum(tile.hull_radius[i], tile.wheel_reach[i])
        tile.hull_reach[i] = radius + norm(tile.center_of_mass[i])


def _check_layout(write: Write) -> None:
    layouts, highest = len(write.tiles.tables['layouts']), write.tiles.read('world_layout').max()
    if 0 < layouts <= highest:
        raise InputError(f'world.layout must be below {layouts}, the number of worlds that were '
                         'given; pass a list of more as the world.')
    if highest and not layouts:
        raise InputError('world.layout must be 0, since no world was given; pass a list of worlds '
                         'as the world.')


def _look_again(write: Write) -> None:
    reached = [write.reached(name) for name in _SURVEYED if name in write.given]
    write.tiles.write('clearance', 0, np.flatnonzero(np.any(reached, axis=0)))


_SURVEYED = ('world_layout', 'ground_height', 'center_of_mass', 'payload_mass', 'payload_position',
             'rotor.diameter', 'wake_ground_effect', 'rotor.ground_effect')

OBSTACLES = Model(
    obstacles, (Phase.AFTER,), needs=('layouts',), state={'guessed_count': 1},
    outputs={'is_solved': 1, 'is_carried': 1, 'guessed_impulses': 3 * _MOST_GUESSED},
    scratch={'is_wanted': 1}, constants={'hull_radius': 1, 'hull_reach': 1},
    tables={'pieces': bodies.PIECE_COLUMNS, 'corners': 3},
    workspaces={'bodies': bodies.BODY_COLUMNS, 'contacts': contacts.CONTACT_COLUMNS},
    derive=_derive_reach)
TOUCHES = Model(
    touches, (Phase.AFTER,), needs=('pieces',),
    quantities=(
        Quantity('collision.active', '1', '1 while it touches an obstacle or another vehicle'),
        Quantity('collision.count', '1', 'How often such a touch has begun since the reset')),
    state={'collision_active': 1, 'collision_count': 1, 'is_solved': 1}, outputs={'is_carried': 1})
SURVEY = Model(
    survey, (Phase.AFTER, Phase.START), needs=('layouts',),
    quantities=(Quantity('world.layout', '1', 'Which of a list of worlds it flies in',
                         Range(0, MAX_LAYOUTS - 1, whole=True)),),
    # surface_rise is the height above the ground of what is below.
    state={'world_steps': 1, 'clearance': 1, 'surface_rise': 1},
    outputs={'surveyed_at': 3, 'surveyed_step': 1, 'obstacle_speed': 1},
    tables={**SCENE_TABLES, 'layouts': LAYOUT_COLUMNS}, workspaces={'stack': 1},
    rules=(WriteRule(('world_layout',), _check_layout),
           WriteRule(_SURVEYED, _look_again, switches=('clearance',))))
