"""What wings with a planform do to each other, and what the propellers' wash does to them.

vehicle/lattice works out the numbers. Like the wind, the results are held over a step.
"""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.elementary import TINY_SQUARE, smooth_step
from drone_sim.kernel.lanes import Lane, Real, Tile, Vector, any_lane, lanes, maximum, sqrt, where
from drone_sim.kernel.vectors import ZERO, add_scaled, dot, in_axes, out_of_axes
from drone_sim.physics.model import INSTANTS, Model, Phase
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.airframe.surfaces import deflection, local_airspeed
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.lattice.interference import washed_shares
from drone_sim.vehicle.parts.rotor import MAX_ROTORS
from drone_sim.vehicle.parts.wing import MAX_WINGS, Spread

_CALM_MPS = 0.1  # Without it, the slope by the thrust would be endless at rest.


def _wash(tile: Tile, index: int, i: Lane, ahead: Real) -> Real:
    """Behind a propeller, the square of the speed is greater by 2T/ρA."""
    wing, pressure = tile.wings[index], 0.0
    for number in range(tile.rotor_count):
        rotor = tile.rotors[number]
        if rotor.washes[0] > 0.0:
            pressure += tile.wing_washes[index, number] * (
                rotor.thrust[i] * maximum(dot(rotor.axis[i], wing.axes[i][0:3]), 0.0))
    free, added = maximum(ahead, 0.0), pressure * (2.0 / tile.atmosphere_density[i])
    calm = free * free + _CALM_MPS**2
    return sqrt(calm + maximum(added, 0.0)) - sqrt(calm)


def _own_lift(tile: Tile, index: int, i: Lane) -> Vector:
    """Note its lift before it feels the others. Return its couple, over the air's density.

    Each lift here is a coefficient times the speed.
    """
    wing, rate = tile.wings[index], tile.rate_body[i]
    ahead, up, right = local_airspeed(wing, i, airspeed_body(tile, i), rate)
    wash = 0.0
    if wing.is_washed[0] > 0.0:
        wash = _wash(tile, index, i, ahead)
    ahead += wash
    speed = sqrt(ahead * ahead + up * up + TINY_SQUARE)
    attached, (onset, per_cosine) = 1.0, wing.stall[i]
    if any_lane(ahead < onset * speed):
        attached = where(ahead < onset * speed,
                         1.0 - smooth_step((onset - ahead / speed) * per_cosine), 1.0)

    (by_roll, by_pitch, plain_roll, flap_roll, roll_damping, plain_pitch, flap_pitch,
     pitch_damping, by_slip, variance) = wing.spread[i]
    roll, yaw, pitch = in_axes(wing.axes[i][0:9], rate)
    # In a turn, camber lifts the faster side more, as a roll would.
    twist = roll + wing.cl0[i] * wing.per_slope[i] * yaw
    plain = wing.cl0[i] * speed - wing.lift_slope[i] * up
    flap = wing.control_lift[i] * deflection(tile, wing, i) * speed
    turning = by_roll * twist + by_pitch * pitch
    lift, area = plain + flap + turning, attached * wing.area[i]
    wing.wash[i], wing.gained[i] = wash, turning
    wing.circulation[i] = lift * area * wing.per_area[i]

    rolling = (speed * (plain_roll * plain + flap_roll * flap + roll_damping * twist)
               + lift * (by_slip * right - variance * yaw))
    pitching = speed * (plain_pitch * plain + flap_pitch * flap + pitch_damping * pitch)
    return out_of_axes(wing.axes[i][0:9], (area * rolling, area * lift * variance * roll,
                                           area * pitching))


def interference(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        tile.wing_couple[i] = ZERO
    for index in range(tile.wing_count):
        for i in lanes(tile):
            tile.wings[index].circulation[i] = 0.0
            if tile.wings[index].has_planform[0] > 0.0:
                tile.wing_couple[i] = add_scaled(tile.wing_couple[i],
                                                 0.5 * tile.atmosphere_density[i],
                                                 _own_lift(tile, index, i))
    for index in range(tile.wing_count):
        wing = tile.wings[index]
        if wing.has_planform[0] > 0.0:
            for i in lanes(tile):
                gained = wing.gained[i]
                for other in range(tile.wing_count):
                    gained += tile.wing_coupling[index, other] * tile.wings[other].circulation[i]
                wing.gained[i] = gained


def _derive(tile: Tile) -> None:
    for i in lanes(tile):
        for wing in tile.wings:
            slope = wing.lift_slope[i]
            wing.per_slope[i] = where(slope > 0.1, 1.0 / maximum(slope, 0.1), 0.0)


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    panels = vehicle.wings.panels
    washes = washed_shares(panels, vehicle.rotors, vehicle.linkage.hinge_of)
    return {'has_planforms': any(wing.planform for wing in panels),
            'wing.spread': [wing.spread for wing in panels],
            'wing.has_planform': [bool(wing.planform) for wing in panels],
            'wing.per_area': [1 / wing.area for wing in panels],
            'wing.is_washed': washes.any(axis=1), 'rotor.washes': washes.any(axis=0),
            'wing_washes': np.pad(washes, ((0, 0), (0, MAX_ROTORS - len(vehicle.rotors)))),
            'wing_coupling': np.pad(vehicle.wings.coupling,
                                    ((0, 0), (0, MAX_WINGS - len(panels))))}


# per_area is of the area that was described.
INTERFERENCE = Model(
    interference, (Phase.STAGE_0, *INSTANTS), switches=('has_planforms',),
    scratch={'wing.wash': 1, 'wing.gained': 1, 'wing.circulation': 1, 'wing_couple': 3},
    constants={'has_planforms': 1, 'wing.per_slope': 1, 'wing.spread': len(Spread()),
               'wing.has_planform': 1, 'wing.per_area': 1, 'wing.is_washed': 1, 'rotor.washes': 1},
    tables={'wing_coupling': MAX_WINGS, 'wing_washes': MAX_ROTORS}, describe=_describe,
    derive=_derive)
