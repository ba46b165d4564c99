"""The law of contact: a spring, a damper and Coulomb friction, as impulses over one step.

It is solved implicitly, for the velocity at the end of the step, by projected Gauss-Seidel. So any
stiffness is stable at any step, and friction holds without creeping.
"""

from drone_sim.kernel.lanes import Quaternion, Real, Vector, maximum, minimum
from drone_sim.kernel.vectors import (
    add,
    add_scaled,
    add_scaled_quaternion,
    cross,
    dot,
    norm,
    normalized,
    quaternion_rate,
    scale,
    times_symmetric,
)

# Most steps settle in the first passes. A hard impact on high friction needs many, and would gain
# energy if it were cut short.
MAX_PASSES, FINE_TOLERANCE_MPS, COARSE_TOLERANCE_MPS = 1000, 1e-9, 1e-5
_TINY = 1e-300

Motion = tuple[Vector, Vector]  # a velocity and a rate, or a change in both
Inverses = tuple[Real, tuple[Real, ...]]  # of the mass and of the inertia
Response = tuple[Real, ...]


def turned(q: Quaternion, rate_body: Vector, duration: float) -> Quaternion:
    return normalized(add_scaled_quaternion(q, duration, quaternion_rate(q, rate_body)))


def pushed(inverses: Inverses, motion: Motion, arm: Vector, impulse: Vector) -> Motion:
    return (add_scaled(motion[0], inverses[0], impulse),
            add(motion[1], times_symmetric(inverses[1], cross(arm, impulse))))


def mobility(inverses: Inverses, arm: Vector, direction: Vector) -> Real:
    """The point's speed along a unit direction, per impulse along it."""
    lever = cross(arm, direction)
    return inverses[0] + dot(lever, times_symmetric(inverses[1], lever))


def response(stiffness: Real, damping: Real, dt: float, depth: Real, mobilities: Vector,
             ) -> Response:
    """The factors of `better_impulse`. The mobilities are along two tangents and the normal."""
    # F·dt = k·dt·(end depth) + c·(change of depth), where the end depth is depth - dt·rising.
    gain = stiffness * dt + damping
    at_rest = gain * depth - damping * maximum(depth, 0.0)
    share = 1.0 / (1.0 + gain * dt * mobilities[2])
    # The sum over two directions bounds the mobility in every direction of the plane.
    return 1.0 - share, share * at_rest, share * gain * dt, 1.0 / (mobilities[0] + mobilities[1])


def better_impulse(impulse: Vector, factors: Response, friction: Real, normal: Vector,
                   velocity: Vector) -> Vector:
    """The impulse that would be right if no other point's changed."""
    kept, at_rest, per_speed, sliding_mass = factors
    load = maximum(kept * dot(impulse, normal) + at_rest - per_speed * dot(velocity, normal), 0.0)
    holding = add_scaled(impulse, -sliding_mass, velocity)
    holding = add_scaled(holding, -dot(holding, normal), normal)
    grip = minimum(friction * load / maximum(norm(holding), _TINY), 1.0)
    return add_scaled(scale(grip, holding), load, normal)


def share_of_pass(count: int) -> float:
    """With high friction, whole corrections can flip between a hard push and none."""
    return 1.0 if count < 2 else 0.5
