"""What airflow through a rotor adds: drag, translational lift, flapping and rolling moments."""

from drone_sim.physics.kernel.lanes import Tile, lanes, minimum
from drone_sim.physics.kernel.vectors import ZERO, add, add_scaled, cross, dot, scale
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.thrust import apply_wrench, rotor_thrust
from drone_sim.physics.models.wind import airspeed_body
from drone_sim.quantity import RADPS_PER_RPM


def rotor_aerodynamics(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        airspeed, rate, density = airspeed_body(tile, i), tile.rate_body[i], tile.density_ratio[i]
        force, torque = ZERO, ZERO
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            arm, axis = rotor.arm[i], rotor.axis[i]
            hub_airspeed = add(airspeed, cross(rate, arm))
            axial = dot(hub_airspeed, axis)
            in_plane = add_scaled(hub_airspeed, -axial, axis)
            speed = (density * RADPS_PER_RPM) * rotor.rpm[i]

            # Capped at the static thrust, so that a stopped or failed rotor gives no lift.
            lift = minimum(density * rotor.translational_lift[i] * dot(in_plane, in_plane),
                           rotor_thrust(tile, rotor, i))
            at_hub = add_scaled(scale(-speed * rotor.drag_in_plane[i], in_plane),
                                lift - speed * rotor.drag_axial[i] * axial, axis)
            force = add(force, at_hub)
            torque = add(torque, cross(arm, at_hub))
            torque = add_scaled(torque, speed * rotor.flapping[i], cross(axis, in_plane))
            # The advancing blade lifts more, so the moment turns over with the spin.
            rolling = speed * rotor.rolling_moment[i] * rotor.spin_sign[i]
            torque = add_scaled(torque, -rolling, in_plane)
        apply_wrench(tile, i, force, torque)


ROTOR_AERODYNAMICS = Model(rotor_aerodynamics, FORCES, switches=(
    'rotor.drag_in_plane', 'rotor.drag_axial', 'rotor.translational_lift', 'rotor.flapping',
    'rotor.rolling_moment'))
