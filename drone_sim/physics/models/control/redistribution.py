"""Moving the rotors that have room, to make up for those that are at a limit.

The commands move along the least-norm direction until the aim is met or a rotor reaches a limit.
That rotor is pinned, and the rest go on. So they stay in range, and spoil nothing that was met.
"""

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.vectors import ZERO, add_scaled, cross, dot, scale


def _effect(rotor: Tile, i: Lane) -> Vector:
    """Thrust, roll and pitch per rpm²."""
    return rotor.known_thrust[i], *rotor.known_torque[i][:2]


def _solve(rows: tuple[Vector, Vector, Vector], right: Vector) -> tuple[Vector, Real]:
    """Cramer's rule for a symmetric matrix. It also says whether there is a solution."""
    a, b, c = rows
    determinant = dot(a, cross(b, c))
    solvable = determinant > 1e-6 * a[0] * b[1] * c[2] + 1e-200
    adjugate = dot(cross(b, c), right), dot(cross(c, a), right), dot(cross(a, b), right)
    return scale(1.0 / where(solvable, determinant, 1.0), adjugate), solvable


def _find_direction(tile: Tile, i: Lane, aim: Vector, yaw: Real, for_yaw: bool) -> Real:
    """Set each rotor's whole move. Return whether the free rotors can make it."""
    a, b, c, coupling, missing, yaw_norm = ZERO, ZERO, ZERO, ZERO, aim, 0.0
    for rotor in tile.rotors:
        effect, twist, weight = _effect(rotor, i), rotor.known_torque[i][2], rotor.freedom[i]
        a, b, c = (add_scaled(a, weight * effect[0], effect),
                   add_scaled(b, weight * effect[1], effect),
                   add_scaled(c, weight * effect[2], effect))
        coupling = add_scaled(coupling, weight * twist, effect)
        missing = add_scaled(missing, -rotor.mixed_rpm2[i], effect)
        yaw, yaw_norm = yaw - twist * rotor.mixed_rpm2[i], yaw_norm + weight * twist * twist

    factors, solvable = _solve((a, b, c), coupling if for_yaw else missing)
    per_twist = 0.0
    if for_yaw:
        # The part of yaw that thrust, roll and pitch leave free.
        free = yaw_norm - dot(coupling, factors)
        solvable = solvable & (free > 1e-4 * yaw_norm + 1e-200)
        per_twist = yaw / where(solvable, free, 1.0)
        factors = scale(-per_twist, factors)
    for rotor in tile.rotors:
        rotor.move[i] = rotor.freedom[i] * (
            dot(_effect(rotor, i), factors) + per_twist * rotor.known_torque[i][2])
    return solvable


def _room(rotor: Tile, i: Lane) -> Real:
    """The part of its move that a rotor can make."""
    (low, high), move, now = rotor.known_limits[i], rotor.move[i], rotor.mixed_rpm2[i]
    headroom = maximum(where(move > 0.0, high - now, now - low), 0.0)
    return where(abs(move) > 1e-9 * high + 1e-200, headroom / maximum(abs(move), 1e-200), 2.0)


def redistribute(
    tile: Tile, i: Lane, moving: Real, aim: Vector, yaw: Real, for_yaw: bool,
) -> None:
    """Go towards the thrust, roll and pitch of `aim`; or leave those, and go towards `yaw`."""
    for rotor in tile.rotors:
        top = rotor.known_limits[i][1]
        rotor.freedom[i] = top * top
    for _ in range(tile.rotor_count):
        if not any_lane(moving):
            break
        moving, step = moving & _find_direction(tile, i, aim, yaw, for_yaw), 1.0
        for rotor in tile.rotors:
            step = minimum(step, _room(rotor, i))
        for rotor in tile.rotors:
            rotor.freedom[i] = where(_room(rotor, i) <= step + 1e-9, 0.0, rotor.freedom[i])
            rotor.mixed_rpm2[i] += where(moving, step * rotor.move[i], 0.0)
        moving = moving & (step < 1.0)
