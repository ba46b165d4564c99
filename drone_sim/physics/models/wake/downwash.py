"""A vehicle's own wake, and the push of those that it is in."""

import math

from drone_sim.kernel.elementary import TINY_SQUARE
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.vectors import (
    ZERO,
    add_scaled,
    choose,
    cross,
    dot,
    norm,
    rotate,
    rotate_back,
    scale,
    subtract,
    up_in_body,
)
from drone_sim.physics.model import FORCES, LATER_STAGES, Model, Phase
from drone_sim.physics.models.rotor.thrust import apply_wrench, rotor_thrust
from drone_sim.physics.models.wake.shapes import BELL_LENGTH_M, JET_FIRST_WIDTH, JET_LENGTH
from drone_sim.physics.models.wake.table import FIXED_COLUMNS, MOVING_COLUMNS
from drone_sim.quantity import STANDARD_DENSITY, Quantity

_PUSH = 0.34  # fitted to the flights of Neural-Swarm2
_AREA_PER_DISC = 40.0  # With this, a bell pushes about as a jet of its width does.
_FAR_M = 1e9  # where one that has diverged is put


def _source(tile: Tile, i: Lane) -> tuple[Vector, Vector, Real]:
    """Its direction, its drift and its strength. That of a bell is the upward thrust."""
    thrust = ZERO
    for rotor in tile.rotors:
        thrust = add_scaled(thrust, rotor_thrust(tile, rotor, i), rotor.axis[i])
    thrust = rotate(tile.orientation[i], thrust)
    size = sqrt(dot(thrust, thrust) + TINY_SQUARE)
    direction = scale(-1.0 / size, thrust)
    # The jet carries the thrust as momentum, which fixes its speed times its width.
    strength = sqrt(size / (0.5 * math.pi * STANDARD_DENSITY * tile.density_ratio[i]))
    air = subtract(tile.wind_total[i], tile.velocity_world[i])
    drift = scale(1.0 / strength, add_scaled(air, -dot(air, direction), direction))
    is_bell = tile.downwash_spread[i] > 0.0
    has_jet = (tile.wake_downwash[i] > 0.0) & (size > 1e-6) & (dot(drift, drift) < 1e12)
    return (choose(is_bell, (0.0, 0.0, -1.0), direction), choose(is_bell, ZERO, drift),
            where(is_bell, thrust[2], where(has_jet, strength, 0.0)))


def wake_source(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        position, (direction, drift, strength) = tile.position_world[i], _source(tile, i)
        # The air has moved on, which must not show for the others.
        if phase == Phase.START:
            is_new, old = tile.was_changed[i] > 0.0, tile.wake[i]
            direction, drift = choose(is_new, direction, old[3:6]), choose(is_new, drift, old[6:9])
            strength = where(is_new, strength, old[9])
        is_placed = dot(position, position) < _FAR_M * _FAR_M
        tile.wake[i] = (*choose(is_placed, position, (_FAR_M, _FAR_M, _FAR_M)), *direction, *drift,
                        where(is_placed, strength, 0.0))
        for rotor in tile.rotors:
            rotor.arm_world[i] = rotate(tile.orientation[i], rotor.arm[i])


def _jet_wrench(tile: Tile, i: Lane) -> tuple[Vector, Vector]:
    """Air that comes through a rotor takes thrust away, and it drags whatever is there."""
    flow = rotate_back(tile.orientation[i], tile.wake_flow[i])
    direction, squares = scale(1.0 / maximum(norm(flow), 1e-30), flow), 0.0
    for rotor in tile.rotors:
        squares += rotor.squared_wake_speed[i]
    evenness = minimum(norm(flow) / maximum(squares, 1e-30), 1.0)
    density, total, moment = STANDARD_DENSITY * tile.density_ratio[i], 0.0, ZERO
    factor = _PUSH * where(tile.wake_downwash[i] > 0.0, tile.wake_downwash[i], 1.0)
    for rotor in tile.rotors:
        per_speed = 0.25 * math.pi * density * rotor.diameter[i] * rotor.diameter[i]  # ρ·A
        squared, facing = rotor.squared_wake_speed[i], dot(direction, rotor.axis[i])
        # ρ·A times the speeds of the jet and of the rotor's own inflow, which is √(T/2ρA).
        lost = abs(facing) * sqrt(0.5 * per_speed * squared * abs(rotor_thrust(tile, rotor, i)))
        push = factor * (evenness * lost + per_speed * squared)
        total, moment = total + push, add_scaled(moment, push, rotor.arm[i])
    return scale(total, direction), cross(moment, direction)


def downwash(tile: Tile, phase: int) -> None:
    """Like the wind, it is held over a step."""
    for i in lanes(tile):
        if phase not in LATER_STAGES:
            force, torque, up = ZERO, ZERO, up_in_body(tile.orientation[i])
            if any_lane(dot(tile.wake_flow[i], tile.wake_flow[i]) > 0.0):
                force, torque = _jet_wrench(tile, i)
            tile.wake_force[i] = add_scaled(force, -tile.wake_push[i], up)
            tile.wake_torque[i] = torque
            tile.downwash_force[i] = tile.wake_push[i] - dot(force, up)
        apply_wrench(tile, i, tile.wake_force[i], tile.wake_torque[i])


def _derive_sizes(tile: Tile) -> None:
    for i in lanes(tile):
        furthest, span, reach, squares = 0.01, 0.01, 0.0, 0.0
        for rotor in tile.rotors:
            (x, y, _), diameter = rotor.rest_position[i], rotor.diameter[i]
            arm = norm(subtract(rotor.rest_position[i], tile.center_of_mass[i]))
            furthest = maximum(furthest, sqrt(x * x + y * y))
            span = maximum(span, 2.0 * arm + diameter)
            reach, squares = maximum(reach, arm + diameter), squares + diameter * diameter
        is_bell, area = tile.downwash_spread[i] > 0.0, tile.downwash_area[i]
        usual_area = tile.wake_downwash[i] * _AREA_PER_DISC * 0.25 * math.pi * squares
        tile.wake_sizes[i] = (
            where(is_bell, BELL_LENGTH_M, JET_LENGTH * span),
            where(is_bell, furthest, JET_FIRST_WIDTH * span), tile.downwash_spread[i],
            tile.downwash_focus[i], where(area > 0.0, area, usual_area), reach,
            sqrt(squares / max(tile.rotor_count, 1)), 0.0 * area + tile.rotor_count)


# The engine sets in_wakes where one vehicle can push another, and was_changed before a start.
WAKE_SOURCE = Model(
    wake_source, (Phase.AFTER, Phase.START), switches=('in_wakes',),
    outputs={'wake': MOVING_COLUMNS, 'rotor.arm_world': 3},
    constants={'in_wakes': 1, 'was_changed': 1, 'wake_sizes': FIXED_COLUMNS}, derive=_derive_sizes)
DOWNWASH = Model(
    downwash, FORCES, switches=('in_wakes',),
    state={'wake_push': 1, 'wake_flow': 3, 'rotor.squared_wake_speed': 1},
    scratch={'wake_force': 3, 'wake_torque': 3},
    quantities=(Quantity('downwash.force', 'N', "Downward push of other vehicles' wakes"),))
