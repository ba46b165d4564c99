"""Rotor thrust kf·speed² and reaction torque km·speed². They start the sum of forces."""

from drone_sim.physics.kernel.lanes import Lane, Real, Tile, Vector, kernel, lanes
from drone_sim.physics.kernel.vectors import ZERO, add, add_scaled, scale
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import FRACTION, Quantity
from drone_sim.vehicle.allocation import wrench_per_rpm2

Wrench = tuple[Vector, Vector]


@kernel
def rotor_thrust(tile: Tile, rotor: Tile, i: Lane) -> Real:
    """In still air, far from the ground."""
    rpm = rotor.rpm[i]
    return tile.density_ratio[i] * rotor.thrust_per_rpm2[i] * rpm * rpm


@kernel
def is_upright(rotor: Tile) -> bool:
    """Most rotors are, and a model that is then given Z_AXIS for the axis is much quicker."""
    return bool(rotor.axis[0, 0] == 0.0 and rotor.axis[1, 0] == 0.0 and rotor.axis[2, 0] == 1.0)


@kernel
def apply_wrench(tile: Tile, i: Lane, force: Vector, torque: Vector) -> None:
    """Add to the sum, in the body frame and about the centre of mass."""
    tile.force_body[i] = add(tile.force_body[i], force)
    tile.torque_body[i] = add(tile.torque_body[i], torque)


def thrust(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        force, torque = ZERO, ZERO
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            rpm2 = rotor.rpm[i] * rotor.rpm[i]
            force = add_scaled(force, rpm2, rotor.force_per_rpm2[i])
            torque = add_scaled(torque, rpm2, rotor.torque_per_rpm2[i])
        density = tile.density_ratio[i]
        tile.force_body[i], tile.torque_body[i] = scale(density, force), scale(density, torque)


def _derive_wrenches(tiles: Tiles) -> None:
    arm = tiles.read('rotor.position') - tiles.read('center_of_mass')[:, None]
    wrench = wrench_per_rpm2(arm, *(tiles.read(f'rotor.{name}') for name in (
        'axis', 'spin_sign', 'kf_per_rpm2', 'km_per_rpm2')))
    efficiency = tiles.read('rotor.efficiency')
    wrench *= efficiency[..., None]
    tiles.write('rotor.arm', arm)
    tiles.write('rotor.thrust_per_rpm2', efficiency * tiles.read('rotor.kf_per_rpm2'))
    tiles.write('rotor.force_per_rpm2', wrench[..., :3])
    tiles.write('rotor.torque_per_rpm2', wrench[..., 3:])


THRUST = Model(
    thrust, FORCES,
    quantities=(Quantity('rotor.efficiency', '1',
                         'Factor on thrust and torque; 0 is a failed rotor', FRACTION,
                         default=1),),
    outputs={'force_body': 3, 'torque_body': 3,  # the torque is about the centre of mass
             'rotor.thrust_per_rpm2': 1, 'rotor.force_per_rpm2': 3, 'rotor.torque_per_rpm2': 3,
             'rotor.position': 3, 'rotor.arm': 3, 'rotor.axis': 3, 'rotor.spin_sign': 1},
    derive=_derive_wrenches,
    derived_from=('center_of_mass', 'rotor.kf_per_rpm2', 'rotor.km_per_rpm2', 'rotor.efficiency'))
