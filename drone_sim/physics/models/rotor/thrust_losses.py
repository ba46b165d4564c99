"""Thrust that is lost in another rotor's wake, or to airspeed as in PX4's Gazebo Classic."""

from drone_sim.kernel.lanes import Lane, Real, Tile, lanes, maximum, minimum, where
from drone_sim.kernel.vectors import cross, scale
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.rotor.thrust import apply_wrench, hub_airspeed, rotor_thrust
from drone_sim.vehicle.parts.coaxial import upper_rotors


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
    for i in lanes(tile):
        airspeed = airspeed_body(tile, i)
        for rotor in tile.rotors:
            axial = hub_airspeed(tile, rotor, i, rotor.axis[i], airspeed)[0]
            limit = rotor.zero_thrust_airspeed[i]
            share = where(limit > 0.0, minimum(abs(axial) / maximum(limit, 1e-9), 1.0), 0.0)
            _lose(tile, rotor, i, share * rotor_thrust(tile, rotor, i))


COAXIAL_LOSS = Model(
    coaxial_loss, FORCES, switches=('rotor.coaxial_loss',), constants={'rotor.upper': 1},
    describe=lambda vehicle, _: {'rotor.upper': upper_rotors(vehicle.rotors)})
AXIAL_FADE = Model(axial_fade, FORCES, switches=('rotor.zero_thrust_airspeed',))
