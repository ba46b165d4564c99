"""What the pictures of a vehicle share."""

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.parts.rotor import Rotor
from drone_sim.vehicle.parts.wheel import wheel_points
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.vehicle import Vehicle

SPIN_COLORS = {'ccw': '#2178e0', 'cw': '#e08000'}


def radius_of(vehicle: Vehicle) -> float:
    """From the origin to its furthest contact point, wheel or wing tip."""
    points = np.vstack([vehicle.contact_points, wheel_points(vehicle.wheels)])[:, :3]
    span = vehicle.wings.whole.span if vehicle.wings.whole else 0.0
    return max(float(np.linalg.norm(points, axis=1).max()), span / 2) or 0.1


def frame_of(rotor: Rotor) -> Pose:
    """At the hub, with z along the axis."""
    first = np.cross(np.eye(3)[abs(rotor.axis).argmin()], rotor.axis)
    first /= np.linalg.norm(first)
    return Pose(np.column_stack([first, np.cross(rotor.axis, first), rotor.axis]), rotor.position)


def rim_of(rotor: Rotor, radius: float, points: int) -> Array:
    """Once around its disc, with the spin, in the body frame."""
    angles = rotor.spin_sign * np.linspace(0, 2 * np.pi, points)
    return frame_of(rotor).apply(radius * np.column_stack(
        [np.cos(angles), np.sin(angles), 0 * angles]))
