"""The impulses at a list of contacts, by the law in impulses.py. All is in the world frame."""

from drone_sim.kernel.lanes import Tile, Vector, large_kernel
from drone_sim.kernel.vectors import (
    add,
    add_cross,
    cross,
    dot,
    norm,
    rotate,
    rotate_back,
    scale,
    subtract,
    times_symmetric,
)
from drone_sim.physics.geometry import bodies as columns
from drone_sim.physics.geometry.bodies import (
    INVERSE_IN_WORLD,
    INVERSE_MASS,
    motion_of,
    orientation_of,
)
from drone_sim.physics.geometry.contacts import (
    ARM,
    BODY,
    CONTACT_FRICTION,
    DEPTH,
    GROUND,
    IMPULSE,
    NORMAL,
    OTHER,
    OTHER_ARM,
    RESPONSE,
)
from drone_sim.physics.geometry.tables import Table, axes_at, columns_at, set_columns, vector_at
from drone_sim.physics.models.contact import impulses
from drone_sim.physics.models.contact.impulses import Inverses, mobility

CARRYING = 0.5  # the least upward part of the normal of a surface on which a vehicle stands
_FINE_PASSES, _FINE_PASSES_UNGUESSED = 12, 100


def _inverses(bodies: Table, body: int) -> Inverses:
    return bodies[body, INVERSE_MASS], columns_at(bodies, body, INVERSE_IN_WORLD, 6)


@large_kernel
def prepare_body(tile: Tile, body: int) -> None:
    """Turn its inertia into the world, as it is in the middle of the step."""
    bodies, start = tile.bodies, orientation_of(tile.bodies, body)
    q = impulses.turned(start, rotate_back(start, motion_of(bodies, body)[1]), 0.5 * tile.dt)
    in_body = columns_at(bodies, body, columns.INVERSE_INERTIA, 6)
    x = rotate(q, times_symmetric(in_body, rotate_back(q, (1.0, 0.0, 0.0))))
    y = rotate(q, times_symmetric(in_body, rotate_back(q, (0.0, 1.0, 0.0))))
    zz = in_body[0] + in_body[1] + in_body[2] - x[0] - y[1]
    set_columns(bodies, body, INVERSE_IN_WORLD, (x[0], y[1], zz, x[1], x[2], y[2]))


@large_kernel
def _mobilities(bodies: Table, body: int, arm: Vector, normal: Vector) -> Vector:
    tangent = cross(normal, (1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else (0.0, 1.0, 0.0))
    tangent, inverses = scale(1.0 / norm(tangent), tangent), _inverses(bodies, body)
    return (mobility(inverses, arm, tangent), mobility(inverses, arm, cross(normal, tangent)),
            mobility(inverses, arm, normal))


def _in_series(a: float, b: float) -> float:
    return a * b / max(a + b, 1e-300)


def _prepare_contact(tile: Tile, row: int) -> None:
    bodies, contacts = tile.bodies, tile.contacts
    body, other = int(contacts[row, BODY]), int(contacts[row, OTHER])
    normal, arm, other_arm = axes_at(contacts, row, NORMAL)
    stiffness, damping, friction = vector_at(bodies, body, columns.STIFFNESS)
    mobilities = _mobilities(bodies, body, arm, normal)
    if other >= 0:
        mobilities = add(mobilities, _mobilities(bodies, other, other_arm, normal))
        stiffness = _in_series(stiffness, bodies[other, columns.STIFFNESS])
        damping = _in_series(damping, bodies[other, columns.DAMPING])
    factors = impulses.response(stiffness, damping, tile.dt, contacts[row, DEPTH], mobilities)
    set_columns(contacts, row, RESPONSE, factors)
    contacts[row, CONTACT_FRICTION] = min(friction, contacts[row, CONTACT_FRICTION])
    _apply(tile, row, vector_at(contacts, row, IMPULSE))


def _push(bodies: Table, body: int, arm: Vector, impulse: Vector) -> None:
    velocity, rate = impulses.pushed(_inverses(bodies, body), motion_of(bodies, body), arm,
                                     impulse)
    set_columns(bodies, body, columns.VELOCITY, (*velocity, *rate))


def _apply(tile: Tile, row: int, impulse: Vector) -> None:
    contacts, other = tile.contacts, int(tile.contacts[row, OTHER])
    _push(tile.bodies, int(contacts[row, BODY]), vector_at(contacts, row, ARM), impulse)
    if other >= 0:
        _push(tile.bodies, other, vector_at(contacts, row, OTHER_ARM), scale(-1.0, impulse))


def _improve(tile: Tile, row: int, share: float) -> float:
    """Return the square of the change that it makes in the body's velocity."""
    bodies, contacts = tile.bodies, tile.contacts
    body, other = int(contacts[row, BODY]), int(contacts[row, OTHER])
    normal, arm, other_arm = axes_at(contacts, row, NORMAL)
    moving = subtract(add_cross(*motion_of(bodies, body), arm),
                      add_cross(*motion_of(bodies, other), other_arm) if other >= 0 else other_arm)
    old, factors = vector_at(contacts, row, IMPULSE), columns_at(contacts, row, RESPONSE, 4)
    better = impulses.better_impulse(old, factors, contacts[row, CONTACT_FRICTION], normal, moving)
    extra = scale(share, subtract(better, old))
    set_columns(contacts, row, IMPULSE, add(old, extra))
    _apply(tile, row, extra)
    return dot(extra, extra) * bodies[body, INVERSE_MASS] * bodies[body, INVERSE_MASS]


@large_kernel
def solve(tile: Tile, count: int, is_guessed: bool) -> None:
    """Change the bodies' velocities and rates, and note which are touched and carried.

    With `is_guessed`, the contacts hold the last step's impulses, and the next step carries on.
    """
    fine_passes = _FINE_PASSES if is_guessed else _FINE_PASSES_UNGUESSED
    bodies, contacts = tile.bodies, tile.contacts
    for row in range(count):
        _prepare_contact(tile, row)
    for passes in range(impulses.MAX_PASSES):
        correction = 0.0
        for row in range(count):
            correction += _improve(tile, row, impulses.share_of_pass(passes))
        if not correction > (impulses.FINE_TOLERANCE_MPS if passes < fine_passes
                             else impulses.COARSE_TOLERANCE_MPS)**2:
            break
    for row in range(count):
        normal = vector_at(contacts, row, NORMAL)
        if dot(vector_at(contacts, row, IMPULSE), normal) > 0.0:
            for side in (BODY, OTHER):
                body = int(contacts[row, side])
                if body >= 0:
                    if contacts[row, OTHER] != GROUND:
                        bodies[body, columns.IS_TOUCHED] = 1.0
                    if (normal[2] if side == BODY else -normal[2]) > CARRYING:
                        bodies[body, columns.IS_CARRIED] = 1.0
