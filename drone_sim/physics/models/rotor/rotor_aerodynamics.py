"""What airflow through a rotor adds: drag, translational lift, flapping and rolling moments."""

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Lane, Tile, Vector, lanes
from drone_sim.kernel.vectors import add, add_cross, add_scaled, cross, dot, scale
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.rotor.thrust import Wrench, hub_airspeed, rotor_thrust
from drone_sim.quantity import RADPS_PER_RPM


def _add_rotor(tile: Tile, rotor: Tile, i: Lane, airspeed: Vector, wrench: Wrench) -> Wrench:
    arm, axis, density = rotor.arm[i], rotor.axis[i], tile.density_ratio[i]
    axial, in_plane = hub_airspeed(tile, rotor, i, axis, airspeed)
    turning = (density * RADPS_PER_RPM) * rotor.rpm[i]
    speed = abs(turning)

    # Capped at the static thrust, so that a stopped or failed rotor gives no lift.
    most = density * rotor.translational_lift[i] * dot(in_plane, in_plane)
    lift = clamp(rotor_thrust(tile, rotor, i), -most, most)
    at_hub = add_scaled(scale(-speed * rotor.drag_in_plane[i], in_plane),
                        lift - speed * rotor.drag_axial[i] * axial, axis)
    torque = add_scaled(add_cross(wrench[1], arm, at_hub), speed * rotor.flapping[i],
                        cross(axis, in_plane))
    # The advancing blade lifts more, so the moment turns over with the spin.
    rolling = turning * rotor.rolling_moment[i] * rotor.spin_sign[i]
    return add(wrench[0], at_hub), add_scaled(torque, -rolling, in_plane)


def rotor_aerodynamics(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        airspeed, wrench = airspeed_body(tile, i), (tile.force_body[i], tile.torque_body[i])
        for rotor in tile.rotors:
            wrench = _add_rotor(tile, rotor, i, airspeed, wrench)
        tile.force_body[i], tile.torque_body[i] = wrench


ROTOR_AERODYNAMICS = Model(rotor_aerodynamics, FORCES, switches=(
    'rotor.drag_in_plane', 'rotor.drag_axial', 'rotor.translational_lift', 'rotor.flapping',
    'rotor.rolling_moment'))
