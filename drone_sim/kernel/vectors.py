"""Vectors and xyzw quaternions as tuples. The parts may be floats, lanes or numpy arrays."""

from typing import Any

from drone_sim.kernel.lanes import (
    Lane,
    Quaternion,
    Real,
    Vector,
    minus_product,
    plus_product,
    sqrt,
    where,
)

ZERO = (0.0, 0.0, 0.0)
UP = (0.0, 0.0, 1.0)


def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(k: Real, a: Vector) -> Vector:
    return k * a[0], k * a[1], k * a[2]


def add_scaled(a: Vector, k: Real, b: Vector) -> Vector:
    """a + k·b"""
    return plus_product(a[0], k, b[0]), plus_product(a[1], k, b[1]), plus_product(a[2], k, b[2])


def multiply(a: Vector, b: Vector) -> Vector:
    """Part by part."""
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


def absolute(a: Vector) -> Vector:
    return abs(a[0]), abs(a[1]), abs(a[2])


def dot(a: Vector, b: Vector) -> Real:
    return plus_product(plus_product(a[0] * b[0], a[1], b[1]), a[2], b[2])


def norm(a: Vector) -> Real:
    return sqrt(dot(a, a))


def cross(a: Vector, b: Vector) -> Vector:
    return (minus_product(a[1] * b[2], a[2], b[1]), minus_product(a[2] * b[0], a[0], b[2]),
            minus_product(a[0] * b[1], a[1], b[0]))


def add_cross(c: Vector, a: Vector, b: Vector) -> Vector:
    """c + a×b, in an order that takes six fused operations in place of nine."""
    return (minus_product(plus_product(c[0], a[1], b[2]), a[2], b[1]),
            minus_product(plus_product(c[1], a[2], b[0]), a[0], b[2]),
            minus_product(plus_product(c[2], a[0], b[1]), a[1], b[0]))


def choose(condition: Real, a: Vector, b: Vector) -> Vector:
    return where(condition, a[0], b[0]), where(condition, a[1], b[1]), where(condition, a[2], b[2])


def set_where(condition: Real, field: Any, i: Lane, a: Vector) -> None:
    field[i] = choose(condition, a, field[i])


def add_where(condition: Real, field: Any, i: Lane, k: Real, a: Vector) -> None:
    """Add k·a. The other lanes keep every bit."""
    set_where(condition, field, i, add_scaled(field[i], k, a))


def times_symmetric(matrix: tuple[Real, ...], a: Vector) -> Vector:
    """The matrix is given as xx, yy, zz, xy, xz, yz."""
    xx, yy, zz, xy, xz, yz = matrix
    return dot((xx, xy, xz), a), dot((xy, yy, yz), a), dot((xz, yz, zz), a)


def in_axes(axes: Any, a: Vector) -> Vector:
    """Its parts along three unit vectors, which are given as nine numbers."""
    return dot(axes[0:3], a), dot(axes[3:6], a), dot(axes[6:9], a)


def out_of_axes(axes: Any, a: Vector) -> Vector:
    return add_scaled(add_scaled(scale(a[0], axes[0:3]), a[1], axes[3:6]), a[2], axes[6:9])


def rotate(q: Quaternion, a: Vector) -> Vector:
    """From the body frame to the world, if q is the orientation."""
    axis = (q[0], q[1], q[2])
    return add_cross(a, add(axis, axis), add_cross(scale(q[3], a), axis, a))


def up_in_body(q: Quaternion) -> Vector:
    x, y, z, w = q
    return 2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y)


def rotate_back(q: Quaternion, a: Vector) -> Vector:
    return rotate((q[0], q[1], q[2], -q[3]), a)


def point_position(position: Vector, q: Quaternion, offset_body: Vector) -> Vector:
    """In the world, of the body's point that is `offset_body` from the one at `position`."""
    return add(position, rotate(q, offset_body))


def point_velocity(velocity: Vector, q: Quaternion, rate_body: Vector,
                   offset_body: Vector) -> Vector:
    """In the world, of the body's point that is `offset_body` from the one with `velocity`."""
    return add(velocity, rotate(q, cross(rate_body, offset_body)))


def quaternion_rate(q: Quaternion, rate_body: Vector) -> Quaternion:
    """½·q ⊗ ω"""
    axis, half = (q[0], q[1], q[2]), scale(0.5, rate_body)
    x, y, z = add_scaled(cross(axis, half), q[3], half)
    return x, y, z, -dot(axis, half)


def quaternion_product(a: Quaternion, b: Quaternion) -> Quaternion:
    u, v = (a[0], a[1], a[2]), (b[0], b[1], b[2])
    x, y, z = add_scaled(add_scaled(cross(u, v), a[3], v), b[3], u)
    return x, y, z, a[3] * b[3] - dot(u, v)


def add_scaled_quaternion(a: Quaternion, k: Real, b: Quaternion) -> Quaternion:
    return (plus_product(a[0], k, b[0]), plus_product(a[1], k, b[1]),
            plus_product(a[2], k, b[2]), plus_product(a[3], k, b[3]))


def normalized(q: Quaternion) -> Quaternion:
    length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    # length - length is NaN after an overflow, which would otherwise give a zero quaternion.
    k = (1.0 + (length - length)) / length
    return k * q[0], k * q[1], k * q[2], k * q[3]
