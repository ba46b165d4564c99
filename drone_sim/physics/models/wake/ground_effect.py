"""The extra thrust of a rotor over a surface: by a stated constant, or else from its diameter."""

import math

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    large_kernel,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.vectors import (
    cross,
    dot,
    norm,
    point_position,
    scale,
    subtract,
    up_in_body,
)
from drone_sim.physics.geometry.rays import cast_ray
from drone_sim.physics.model import FORCES, Model, Phase
from drone_sim.physics.models.air.wind import height_above_ground
from drone_sim.physics.models.rotor.thrust import apply_wrench, rotor_thrust
from drone_sim.quantity import STANDARD_DENSITY, STANDARD_GRAVITY

_LARGEST_STATED_GAIN = 4 / 15
# Fitted to the flights of Neural-Swarm2. The depth is in diameters.
_GAIN, _DEPTH = 0.275, 3.5
_LOOK_AGAIN = 0.125  # diameters


def _add_thrust(tile: Tile, rotor: Tile, i: Lane, up: Vector, gain: Real) -> None:
    # It fades from 60° of tilt to nothing at 90°, where the wake misses the ground.
    facing = where(rotor.rpm[i] < 0.0, -2.0, 2.0) * dot(rotor.axis[i], up)
    extra = clamp(facing, 0.0, 1.0) * gain * rotor_thrust(tile, rotor, i)
    apply_wrench(tile, i, scale(extra, rotor.axis[i]),
                 scale(extra, cross(rotor.arm[i], rotor.axis[i])))


def stated_ground_effect(tile: Tile, _: int) -> None:
    """After gym-pybullet-drones: ΔT = T·k·(R/4h)², up to 4/15 of T."""
    for i in lanes(tile):
        up = up_in_body(tile.orientation[i])
        for rotor in tile.rotors:
            height = height_above_ground(tile, i) - tile.surface_rise[i] + dot(rotor.arm[i], up)
            ratio = 0.125 * rotor.diameter[i] / maximum(height, 1e-6)
            _add_thrust(tile, rotor, i, up,
                        minimum(rotor.ground_effect[i] * ratio * ratio, _LARGEST_STATED_GAIN))


def ground_effect(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        height = height_above_ground(tile, i)
        if any_lane(height - tile.highest_rise[i] < tile.ground_effect_reach[i]):
            up, (x, y, _z) = up_in_body(tile.orientation[i]), subtract(tile.velocity_world[i],
                                                                       tile.wind_total[i])
            # At speed the wake is left behind, as Cheeseman and Bennett found.
            left = 1.0 / (1.0 + (x * x + y * y) * tile.per_squared_inflow[i])
            for rotor in tile.rotors:
                gain, per_depth = rotor.cushion[i]
                above = height - rotor.surface_rise[i] + dot(rotor.arm[i], up)
                near = clamp(1.0 - above * per_depth, 0.0, 1.0)
                _add_thrust(tile, rotor, i, up, left * gain * (near * near) * (near * near))


@large_kernel
def surfaces_below(tile: Tile, _: int) -> None:
    """Near an obstacle, a rotor looks down when it has moved, or the vehicle has looked."""
    for i in lanes(tile):
        tile.highest_rise[i] = 0.0
    for rotor in tile.rotors:
        is_any_due = False
        for i in lanes(tile):
            # The clearance is at most a quarter out of date, and is never said to be over 4 m.
            is_near = (0.75 * minimum(tile.clearance[i], 3.9) < tile.ground_effect_reach[i]) & (
                rotor.cushion[i][0] > 0.0)
            rotor.surface_rise[i] = where(is_near, rotor.surface_rise[i], 0.0)
            tile.is_wanted[i] = 0.0
            if any_lane(is_near):
                tile.hub[i] = point_position(tile.position_world[i], tile.orientation[i],
                                             rotor.arm[i])
                moved = norm(subtract(tile.hub[i], rotor.surveyed_at[i]))
                is_due = is_near & ((moved > _LOOK_AGAIN * rotor.diameter[i])
                                    | (tile.surveyed_step[i] == tile.world_steps[i]))
                tile.is_wanted[i] = where(is_due, 1.0, 0.0)
                is_any_due |= any_lane(is_due)
        for lane in range(tile.count if is_any_due else 0):
            if tile.is_wanted[lane] > 0.0:
                rotor.surveyed_at[lane] = hub = tile.hub[lane]
                height = hub[2] - tile.ground_height[lane]
                limit = min((_DEPTH + _LOOK_AGAIN) * rotor.diameter[lane], height)
                below = cast_ray(tile, lane, tile.world_steps[lane] * tile.dt, hub,
                                 (0.0, 0.0, -1.0), limit)[0]
                rotor.surface_rise[lane] = height - below if below < limit else 0.0
        for i in lanes(tile):
            tile.highest_rise[i] = maximum(tile.highest_rise[i], rotor.surface_rise[i])


def _derive(tile: Tile) -> None:
    for i in lanes(tile):
        reach, squares = 0.0, 0.0
        for rotor in tile.rotors:
            diameter = rotor.diameter[i]
            is_on = (diameter > 0.0) & (rotor.ground_effect[i] == 0.0)
            rotor.cushion[i] = (where(is_on, _GAIN * tile.wake_ground_effect[i], 0.0),
                                1.0 / (_DEPTH * where(is_on, diameter, 1.0)))
            arm = norm(subtract(rotor.rest_position[i], tile.center_of_mass[i]))
            # Twice the arm, since a servo may swing it.
            reach = maximum(reach, 2.0 * arm + (_DEPTH + _LOOK_AGAIN) * diameter)
            squares += diameter * diameter
        tile.ground_effect_reach[i] = reach
        tile.per_squared_inflow[i] = (0.5 * math.pi * STANDARD_DENSITY * squares
                                      / (STANDARD_GRAVITY * tile.mass[i]))


STATED_GROUND_EFFECT = Model(stated_ground_effect, FORCES, switches=('rotor.ground_effect',))
GROUND_EFFECT = Model(
    ground_effect, FORCES, switches=('wake_ground_effect',), derive=_derive,
    constants={'rotor.cushion': 2, 'ground_effect_reach': 1, 'per_squared_inflow': 1})
# A rise is the height above the ground of what is below.
SURFACES_BELOW = Model(
    surfaces_below, (Phase.AFTER, Phase.START), switches=('wake_ground_effect',),
    needs=('layouts',), state={'rotor.surface_rise': 1, 'highest_rise': 1},
    outputs={'rotor.surveyed_at': 3}, scratch={'hub': 3})
