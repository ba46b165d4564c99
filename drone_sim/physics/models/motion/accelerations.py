"""Newton's and Euler's equations, about the centre of mass."""

from drone_sim.kernel.lanes import Lane, Tile, Vector, lanes
from drone_sim.kernel.vectors import add_cross, rotate, scale, times_symmetric
from drone_sim.physics.model import FORCES, Model
from drone_sim.quantity import STANDARD_GRAVITY, Quantity, Range
from drone_sim.vehicle.mass import adjugate


def angular_acceleration(tile: Tile, i: Lane, rate: Vector, torque: Vector) -> Vector:
    """The angular acceleration, in the body frame."""
    momentum = times_symmetric(tile.inertia[i], rate)
    return times_symmetric(tile.inverse_inertia[i], add_cross(torque, momentum, rate))


def accelerations(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        x, y, z = rotate(tile.orientation[i], scale(tile.inverse_mass[i], tile.force_body[i]))
        tile.acceleration_world[i] = x, y, z - tile.gravity[i]
        tile.angular_acceleration_body[i] = angular_acceleration(
            tile, i, tile.rate_body[i], tile.torque_body[i])


def _derive_inverses(tile: Tile) -> None:
    for i in lanes(tile):
        (xx, yy, zz, xy, xz, yz), det = adjugate(tile.inertia[i])
        tile.inverse_mass[i] = 1.0 / tile.mass[i]
        tile.inverse_inertia[i] = xx / det, yy / det, zz / det, xy / det, xz / det, yz / det


ACCELERATIONS = Model(
    accelerations, FORCES,
    quantities=(
        Quantity('gravity', 'm/s²', 'Acceleration of free fall, along -z, on the flat Earth',
                 Range(0, 1000), default=STANDARD_GRAVITY),
    ),
    outputs={'acceleration_world': 3, 'angular_acceleration_body': 3},
    constants={'inverse_mass': 1, 'inverse_inertia': 6},
    derive=_derive_inverses, direct=('gravity',))
