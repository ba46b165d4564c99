"""The gap between two convex shapes, by the method of Gilbert, Johnson and Keerthi."""

import math

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Vector, large_kernel, maximum, sqrt, where
from drone_sim.kernel.vectors import (
    add,
    add_scaled,
    cross,
    dot,
    norm,
    scale,
    subtract,
)
from drone_sim.physics.geometry.tables import (
    CYLINDER,
    HULL,
    TRIANGLE,
    Axes,
    Table,
    along,
    combined,
    vector_at,
)

# Its kind, with the first and the count of a hull's corners; its centre; and its axes, which are
# as long as half of it. A triangle has a corner for its centre, and two edges and its normal for
# axes. A sphere is a box of no size, with a margin.
Convex = tuple[tuple[int, int, int], Vector, Axes]
# The gap, the direction from the second shape to the first, and on each the nearest point, from
# its centre.
Separation = tuple[float, Vector, Vector, Vector]

_MOST_STEPS, _TOLERANCE_M, _TINY = 48, 1e-10, 1e-150


@large_kernel
def support(corners: Table, shape: Convex, direction: Vector) -> Vector:
    """The point that lies furthest that way, from the centre."""
    (kind, first, count), _, axes = shape
    x, y, z = parts = along(axes, direction)
    unit = where(x < 0.0, -1.0, 1.0), where(y < 0.0, -1.0, 1.0), where(z < 0.0, -1.0, 1.0)
    if kind == CYLINDER:
        shrink = 1.0 / maximum(sqrt(x * x + y * y), _TINY)
        unit = shrink * x, shrink * y, unit[2]
    elif kind == TRIANGLE:
        unit = where(x > maximum(y, 0.0), 1.0, 0.0), where((y >= x) & (y > 0.0), 1.0, 0.0), 0.0
    elif kind == HULL:
        best = -math.inf
        for row in range(first, first + count):
            reach = dot(vector_at(corners, row, 0), parts)
            if reach > best:
                best, unit = reach, vector_at(corners, row, 0)
    return combined(axes, unit)


def moved(shape: Convex, distance: float, direction: Vector) -> Convex:
    return shape[0], add_scaled(shape[1], distance, direction), shape[2]


@large_kernel
def gap_along(corners: Table, a: Convex, b: Convex, normal: Vector) -> float:
    return dot(normal, add(subtract(a[1], b[1]), subtract(
        support(corners, a, scale(-1.0, normal)), support(corners, b, normal))))


@large_kernel
def _nearest_on_triangle(new: Vector, a: Vector, b: Vector) -> tuple[Vector, float, float]:
    """To the origin, with the shares of a and b. The edge between those is known to be worse."""
    to_a, to_b = subtract(a, new), subtract(b, new)
    normal, aa, bb = cross(to_a, to_b), dot(to_a, to_a), dot(to_b, to_b)
    area = dot(normal, normal)
    if area > 1e-18 * aa * bb:
        u, v = dot(cross(to_b, new), normal) / area, dot(cross(new, to_a), normal) / area
        if u >= 0.0 and v >= 0.0 and u + v <= 1.0:
            return scale(dot(new, normal) / area, normal), u, v
    u = clamp(-dot(new, to_a) / maximum(aa, _TINY), 0.0, 1.0)
    v = clamp(-dot(new, to_b) / maximum(bb, _TINY), 0.0, 1.0)
    on_a, on_b = add_scaled(new, u, to_a), add_scaled(new, v, to_b)
    return (on_a, u, 0.0) if dot(on_a, on_a) <= dot(on_b, on_b) else (on_b, 0.0, v)


@large_kernel
def separation(corners: Table, a: Convex, b: Convex, normal: Vector, enough: float) -> Separation:
    """`normal` is a guess. A gap of `enough` ends the search, and none above 0 means overlap."""
    apart = subtract(a[1], b[1])
    on_a = support(corners, a, scale(-1.0, normal))
    nearest = add(apart, subtract(on_a, support(corners, b, normal)))
    gap, distance = dot(normal, nearest), norm(nearest)
    # Each is a point of the shapes' difference, and the point of the first that it came from.
    simplex = (nearest, on_a), (nearest, on_a), (nearest, on_a)
    for _ in range(_MOST_STEPS):
        if gap > enough or distance < maximum(gap, 0.0) + _TOLERANCE_M:
            break
        trial = scale(1.0 / distance, nearest)
        new_on_a = support(corners, a, scale(-1.0, trial))
        new = add(apart, subtract(new_on_a, support(corners, b, trial)))
        if dot(trial, new) > gap:
            gap, normal = dot(trial, new), trial
        before, (first, second, third) = distance, simplex
        for _side in range(3):
            point, u, v = _nearest_on_triangle(new, first[0], second[0])
            if norm(point) < distance:
                nearest, distance, simplex = point, norm(point), ((new, new_on_a), first, second)
                on_a = combined((new_on_a, first[1], second[1]), (1.0 - u - v, u, v))
            first, second, third = second, third, first
        if not distance < before:
            break
    return gap, normal, on_a, subtract(add(apart, on_a), nearest)


@large_kernel
def separation_or_depth(
    corners: Table, a: Convex, b: Convex, normal: Vector, enough: float, clear: float,
) -> Separation:
    """Shapes that overlap are first parted by `clear`, along the best of their axes."""
    found = separation(corners, a, b, normal, enough)
    if found[0] > 0.01 * clear:
        return found
    best, away, is_flat = -math.inf, (0.0, 0.0, 1.0), b[0][0] == TRIANGLE
    for axis in (b[2][2], b[2][0], b[2][1], a[2][0], a[2][1], a[2][2], subtract(a[1], b[1]),
                 away):
        for sign in (1.0, -1.0):
            length = norm(axis)
            if length > 1e-9:
                trial = scale(sign / length, axis)
                gap = gap_along(corners, a, b, trial)
                if gap > best:
                    best, away = gap, trial
        if is_flat:  # A way out past its edge would lead into the next triangle.
            break
    gap, normal, on_a, on_b = separation(corners, moved(a, clear - best, away), b, away, math.inf)
    return gap - (clear - best) * dot(away, normal), normal, on_a, on_b
