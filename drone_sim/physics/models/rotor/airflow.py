"""What the air around a rotor adds to its static thrust, and what it takes away."""

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Lane, Real, Tile, lanes, maximum, minimum, where
from drone_sim.kernel.vectors import add, add_cross, add_scaled, cross, dot, scale
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.rotor.thrust import apply_wrench, hub_airspeed, rotor_thrust
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.vehicle.parts.coaxial import upper_rotors


def rotor_aerodynamics(tile: Tile, _: int) -> None:
    """Drag, translational lift, and the moments of flapping and rolling."""
    for i in lanes(tile):
        airspeed, density = airspeed_body(tile, i), tile.density_ratio[i]
        force, torque = tile.force_body[i], tile.torque_body[i]
        for rotor in tile.rotors:
            axis, (axial, in_plane) = rotor.axis[i], hub_airspeed(tile, rotor, i, airspeed)
            turning = (density * RADPS_PER_RPM) * rotor.rpm[i]
            speed = abs(turning)
            # Capped at the static thrust, so that a stopped or failed rotor gives no lift.
            most = density * rotor.translational_lift[i] * dot(in_plane, in_plane)
            lift = clamp(rotor_thrust(tile, rotor, i), -most, most)
            at_hub = add_scaled(scale(-speed * rotor.drag_in_plane[i], in_plane),
                                lift - speed * rotor.drag_axial[i] * axial, axis)
            torque = add_scaled(add_cross(torque, rotor.arm[i], at_hub), speed * rotor.flapping[i],
                                cross(axis, in_plane))
            # The advancing blade lifts more, so the moment turns over with the spin.
            rolling = turning * rotor.rolling_moment[i] * rotor.spin_sign[i]
            force, torque = add(force, at_hub), add_scaled(torque, -rolling, in_plane)
        tile.force_body[i], tile.torque_body[i] = force, torque


def _lose(tile: Tile, rotor: Tile, i: Lane, thrust: Real) -> None:
    force = scale(-thrust, rotor.axis[i])
    apply_wrench(tile, i, force, cross(rotor.arm[i], force))


def coaxial_loss(tile: Tile, _: int) -> None:
    """The wake's speed follows the upper rotor's, and a blade loses lift in proportion to it."""
    for index in range(tile.rotor_count):
        rotor = tile.rotors[index]
        if int(rotor.upper[0]) != index:
            upper = tile.rotors[int(rotor.upper[0])]
            for i in lanes(tile):
                wake = tile.density_ratio[i] * upper.efficiency[i] * upper.rpm[i]
                _lose(tile, rotor, i,
                      rotor.coaxial_loss[i] * wake * rotor.thrust_per_rpm2[i] * abs(rotor.rpm[i]))


def axial_fade(tile: Tile, _: int) -> None:
    """Thrust is lost to airspeed, as in PX4's Gazebo Classic."""
    for i in lanes(tile):
        airspeed = airspeed_body(tile, i)
        for rotor in tile.rotors:
            axial = hub_airspeed(tile, rotor, i, airspeed)[0]
            limit = rotor.zero_thrust_airspeed[i]
            share = where(limit > 0.0, minimum(abs(axial) / maximum(limit, 1e-9), 1.0), 0.0)
            _lose(tile, rotor, i, share * rotor_thrust(tile, rotor, i))


ROTOR_AERODYNAMICS = Model(rotor_aerodynamics, FORCES, switches=(
    'rotor.drag_in_plane', 'rotor.drag_axial', 'rotor.translational_lift', 'rotor.flapping',
    'rotor.rolling_moment'))
COAXIAL_LOSS = Model(
    coaxial_loss, FORCES, switches=('rotor.coaxial_loss',), constants={'rotor.upper': 1},
    describe=lambda vehicle, _: {'rotor.upper': upper_rotors(vehicle.rotors)})
AXIAL_FADE = Model(axial_fade, FORCES, switches=('rotor.zero_thrust_airspeed',))
