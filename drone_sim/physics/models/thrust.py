"""Rotor thrust kf·speed² and reaction torque km·speed². They start the sum of forces."""

from drone_sim.physics.kernel.lanes import Tile, lanes
from drone_sim.physics.kernel.vectors import ZERO, add_scaled
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.tiles import Tiles
from drone_sim.vehicle.allocation import wrench_per_rpm2


def thrust(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        force, torque = ZERO, ZERO
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            rpm2 = rotor.rpm[i] * rotor.rpm[i]
            force = add_scaled(force, rpm2, rotor.force_per_rpm2[i])
            torque = add_scaled(torque, rpm2, rotor.torque_per_rpm2[i])
        tile.force_body[i], tile.torque_body[i] = force, torque


def _derive_wrenches(tiles: Tiles) -> None:
    arm = tiles.read('rotor.position') - tiles.read('center_of_mass')[:, None]
    wrench = wrench_per_rpm2(arm, *(tiles.read(f'rotor.{name}') for name in (
        'axis', 'spin_sign', 'kf_per_rpm2', 'km_per_rpm2')))
    tiles.write('rotor.force_per_rpm2', wrench[..., :3])
    tiles.write('rotor.torque_per_rpm2', wrench[..., 3:])


THRUST = Model(
    thrust, FORCES,
    outputs={'force_body': 3, 'torque_body': 3,  # the torque is about the centre of mass
             'rotor.force_per_rpm2': 3, 'rotor.torque_per_rpm2': 3,
             'rotor.position': 3, 'rotor.axis': 3, 'rotor.spin_sign': 1},
    derive=_derive_wrenches,
    derived_from=('center_of_mass', 'rotor.kf_per_rpm2', 'rotor.km_per_rpm2'))
