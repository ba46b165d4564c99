"""Between our frames and those of autopilots. Each conversion is its own inverse.

Our world is east-north-up (ENU) and our body forward-left-up (FLU). Theirs are north-east-down
(NED) and forward-right-down (FRD).
"""

from drone_sim.kernel.lanes import Quaternion, Vector

_ROOT_HALF = 0.5**0.5


def swap_enu_ned(world: Vector) -> Vector:
    return world[1], world[0], -world[2]


def swap_flu_frd(body: Vector) -> Vector:
    return body[0], -body[1], -body[2]


def swap_orientation(q: Quaternion) -> Quaternion:
    """Between the xyzw quaternion of FLU in ENU and that of FRD in NED."""
    x, y, z, w = q  # between half turns about north-east and about forward, multiplied out
    return (-_ROOT_HALF * (x + y), _ROOT_HALF * (y - x), _ROOT_HALF * (z - w),
            -_ROOT_HALF * (w + z))
