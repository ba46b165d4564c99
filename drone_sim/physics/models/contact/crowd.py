"""Contact between vehicles that share the air, in the middle of a step of all of them.

Each has a margin of half the gap to its nearest neighbour. While none has used that up, none
can touch another, and the steps need no pause.
"""

import math
from collections.abc import Sequence

from drone_sim.kernel.lanes import WIDTH, Tile, any_lane, lanes, where
from drone_sim.kernel.vectors import dot, norm, subtract
from drone_sim.physics.geometry import bodies as columns
from drone_sim.physics.geometry import contacts
from drone_sim.physics.geometry.bodies import CROWD_MARGIN, REACH, STATUS, position_of, travel_of
from drone_sim.physics.geometry.solver import prepare_body, solve
from drone_sim.physics.geometry.tables import TOP_SPEED
from drone_sim.physics.model import Model
from drone_sim.quantity import SWITCH, Array, Indices, Quantity

# One that was put into another passes through the others until it is clear of them all.
JUST_PLACED, PASSING, SOLID, APART = range(4)

_LONGEST_MARGIN_M = 0.5
_ACROSS = (0.8, 0.48, 0.36)  # Vehicles are sorted along this, in which no formation lines up.


def is_near_margin(tile: Tile) -> bool:
    """Whether the next step could take one past its margin."""
    dt, does_any = tile.dt, False
    for i in lanes(tile):
        offset = subtract(tile.position_world[i], tile.crowd_margin_from[i])
        length = tile.crowd_margin[i]
        left = length - 2.0 * dt * norm(tile.velocity_world[i]) - (0.01 + 200.0 * dt * dt)
        is_near = dot(offset, offset) > left * abs(left)
        tile.is_wanted[i] = where(is_near, 1.0, 0.0)
        does_any |= any_lane(is_near)
    count = 0.0
    for lane in range(tile.count if does_any else 0):  # The other lanes may hold anything.
        count += tile.is_wanted[lane]
    return count > 0.0


def gather(tiles: Sequence[Tile], common: Sequence[Tile], first: int, first_piece: int,
           first_point: int, keys: Array) -> None:
    """Put the vehicles into the common table of bodies, from the row `first` on."""
    bodies = common[0].bodies
    for number in range(len(tiles)):
        tile = tiles[number]
        for lane in range(tile.count):
            body = first + number * WIDTH + lane
            columns.load_step(tile, lane, bodies, body)
            bodies[body, columns.FIRST_PIECE] = first_piece
            bodies[body, columns.FIRST_POINT] = first_point
            keys[body] = dot(position_of(bodies, body), _ACROSS)
            if not (tile.collision_with_vehicles[lane] > 0.0
                    and abs(keys[body]) + travel_of(common[0], body) < 1e9):
                bodies[body, STATUS], keys[body] = APART, math.inf


def scatter(tiles: Sequence[Tile], common: Sequence[Tile], first: int) -> None:
    bodies = common[0].bodies
    for number in range(len(tiles)):
        tile = tiles[number]
        for lane in range(tile.count):
            body = first + number * WIDTH + lane
            columns.end_step(tile, lane, bodies, body)
            tile.crowd_margin[lane], status = bodies[body, CROWD_MARGIN], bodies[body, STATUS]
            tile.crowd_status[lane] = JUST_PLACED if status == APART else status
            tile.crowd_margin_from[lane] = position_of(bodies, body)


def _gap(tile: Tile, a: int, b: int) -> float:
    """Between the spheres around them."""
    bodies = tile.bodies
    distance = norm(subtract(position_of(bodies, a), position_of(bodies, b)))
    return distance - bodies[a, REACH] - bodies[b, REACH]


def _are_near(tile: Tile, a: int, b: int) -> bool:
    return (tile.bodies[a, STATUS] == SOLID and tile.bodies[b, STATUS] == SOLID
            and _gap(tile, a, b) < travel_of(tile, a) + travel_of(tile, b))


def _set_margins(tile: Tile, order: Indices, keys: Array, count: int, window: float) -> None:
    bodies, first = tile.bodies, 0
    for rank in range(count):
        body, margin = order[rank], _LONGEST_MARGIN_M
        while keys[order[first]] < keys[body] - window:
            first += 1
        status, bodies[body, STATUS] = bodies[body, STATUS], SOLID
        for other_rank in range(first, count):
            other = order[other_rank]
            if keys[other] > keys[body] + window:
                break
            if other != body:
                gap = _gap(tile, body, other)
                margin = min(margin, 0.5 * gap)
                if gap < 0.0 and status != SOLID and (status == PASSING or contacts.overlaps(
                        tile, contacts.meet_body(tile, 0, body, other), body)):
                    bodies[body, STATUS] = PASSING
                    break
        bodies[body, CROWD_MARGIN] = margin


def _join(groups: Indices, a: int, b: int) -> None:
    """A group is known by its first rank, and each member names the next."""
    a, b = min(groups[a, 0], groups[b, 0]), max(groups[a, 0], groups[b, 0])
    if a != b:
        last = a
        while groups[last, 1] >= 0:
            last = groups[last, 1]
        groups[last, 1] = b
        while b >= 0:
            groups[b, 0], b = a, groups[b, 1]


def _solve_group(tile: Tile, order: Indices, groups: Indices, rank: int) -> None:
    count, top_speed = 0, tile.layouts[0, TOP_SPEED] if len(tile.layouts) else 0.0
    while rank >= 0:
        body, later = order[rank], groups[rank, 1]
        prepare_body(tile, body)
        count = contacts.meet_ground(tile, contacts.meet_world(tile, count, body, top_speed), body)
        rank = later
        while later >= 0:
            if _are_near(tile, body, order[later]):
                count = contacts.meet_body(tile, count, body, order[later])
            later = groups[later, 1]
    solve(tile, count, False)


def collide(common: Sequence[Tile], order: Indices, keys: Array, groups: Indices) -> None:
    """Those that touch are solved as a group, so that no other vehicle changes their bits."""
    tile, count, widest, fastest = common[0], 0, 0.0, 0.0
    while count < len(order) and keys[order[count]] < math.inf:
        widest = max(widest, tile.bodies[order[count], REACH])
        fastest = max(fastest, travel_of(tile, order[count]))
        groups[count, 0], groups[count, 1] = count, -1
        count += 1
    _set_margins(tile, order, keys, count, 2.0 * (widest + _LONGEST_MARGIN_M))
    for rank in range(count):
        body = order[rank]
        if tile.bodies[body, STATUS] == SOLID and tile.bodies[body, CROWD_MARGIN] <= min(
                fastest, _LONGEST_MARGIN_M):
            for later in range(rank + 1, count):
                if keys[order[later]] > keys[body] + 2.0 * (widest + fastest):
                    break
                if _are_near(tile, body, order[later]) and contacts.meet_body(
                        tile, 0, body, order[later]):
                    _join(groups, rank, later)
    for rank in range(count):
        if groups[rank, 0] == rank and groups[rank, 1] >= 0:
            _solve_group(tile, order, groups, rank)


CROWD = Model(
    quantities=(Quantity('collision.with_vehicles', '1', 'On the native engine, at 0 it passes '
                         'through other vehicles', SWITCH, default=1),),
    state={'crowd_status': 1}, outputs={'crowd_margin': 1, 'crowd_margin_from': 3})
