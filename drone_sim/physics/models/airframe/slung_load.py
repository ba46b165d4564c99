"""A point mass on a cable that doesn't stretch, and its pull on the vehicle.

While the cable is taut, its tension is what keeps its length, and Runge-Kutta integrates that.
What is sudden, such as the snap and the ground, is left to cable_impulses.py.
"""

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    where,
)
from drone_sim.kernel.vectors import (
    add,
    add_scaled,
    add_where,
    choose,
    cross,
    dot,
    norm,
    point_position,
    point_velocity,
    rotate,
    rotate_back,
    scale,
    set_where,
    subtract,
    times_symmetric,
)
from drone_sim.physics.model import FORCES, Model, Phase, refusing
from drone_sim.physics.models.earth.gravity import free_fall_at
from drone_sim.quantity import MODERATE, SWITCH, XYZ, Quantity
from drone_sim.vehicle.constants import CONFLICTS, constants_of

TINY = 1e-12
# In m, and in m/s. It is above the rounding of a position that is 1,000 km away.
SLACK = 1e-7


def hook_arm(tile: Tile, i: Lane) -> Vector:
    return subtract(tile.slung_load_hook[i], tile.center_of_mass[i])


def cable(tile: Tile, i: Lane) -> tuple[Real, Vector, Vector]:
    """From the hook to the load, in the world: the distance, the direction and the velocity."""
    arm, orientation = hook_arm(tile, i), tile.orientation[i]
    span = subtract(tile.slung_load_position[i],
                    point_position(tile.position_world[i], orientation, arm))
    distance = maximum(norm(span), TINY)
    return distance, scale(1.0 / distance, span), subtract(
        tile.slung_load_velocity[i],
        point_velocity(tile.velocity_world[i], orientation, tile.rate_body[i], arm))


def yielding(tile: Tile, i: Lane, direction: Vector) -> tuple[Real, Vector, Vector]:
    """For a unit pull: how fast the cable's ends close, the torque, and how the body turns."""
    torque = cross(hook_arm(tile, i), rotate_back(tile.orientation[i], direction))
    turning = times_symmetric(tile.inverse_inertia[i], torque)
    closing = tile.slung_load_inverse_mass[i] + tile.inverse_mass[i] + dot(torque, turning)
    return closing, torque, turning


def is_carried(tile: Tile, i: Lane) -> Real:
    return (tile.slung_load_mass[i] > 0.0) & (tile.slung_load_released[i] == 0.0)


def resting_height(tile: Tile, i: Lane) -> Real:
    return tile.ground_height[i] + tile.slung_load_radius[i]


def _free_acceleration(tile: Tile, i: Lane, position: Vector, velocity: Vector) -> Vector:
    airspeed = subtract(velocity, tile.wind_total[i])
    drag = scale(-tile.density_ratio[i] * tile.slung_load_drag[i] * norm(airspeed)
                 * tile.slung_load_inverse_mass[i], airspeed)
    return add(drag, free_fall_at(tile, i, position, velocity))


def _hang(tile: Tile, i: Lane) -> None:
    """After a reset it trails as in steady flight; or it lies on the ground, under the hook."""
    is_due = is_carried(tile, i) & (tile.slung_load_is_placed[i] == 0.0)
    if any_lane(is_due):
        hook = point_position(tile.position_world[i], tile.orientation[i], hook_arm(tile, i))
        velocity, floor = tile.velocity_world[i], resting_height(tile, i)
        pull = add(_free_acceleration(tile, i, hook, velocity), (0.0, 0.0, -TINY))
        hanging = add_scaled(hook, tile.slung_load_length[i] / norm(pull), pull)
        is_down = hanging[2] <= floor
        place = choose(is_down, (*hook[:2], floor), hanging)
        set_where(is_due, tile.slung_load_position, i, place)
        set_where(is_due, tile.slung_load_velocity, i, scale(where(is_down, 0.0, 1.0), velocity))
        tile.slung_load_on_ground[i] = where(is_due, where(is_down, 1.0, 0.0),
                                             tile.slung_load_on_ground[i])
        tile.slung_load_is_placed[i] = where(is_due, 1.0, tile.slung_load_is_placed[i])


def _hook_acceleration(tile: Tile, i: Lane) -> Vector:
    arm, rate = hook_arm(tile, i), tile.rate_body[i]
    return add(tile.acceleration_world[i], rotate(tile.orientation[i], add(
        cross(tile.angular_acceleration_body[i], arm), cross(rate, cross(rate, arm)))))


def slung_load(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        if phase == Phase.START:
            _hang(tile, i)
        distance, direction, relative = cable(tile, i)
        parting = dot(relative, direction)
        is_held = tile.slung_load_on_ground[i] + tile.on_ground[i] > 0.0
        # Within a step, it stays as it began.
        if phase in (Phase.STAGE_0, Phase.OBSERVE, Phase.START):
            pulls = (parting > -SLACK) | (is_held & (tile.cable_last_tension[i] > 0.0))
            tile.cable_is_taut[i] = where(
                is_carried(tile, i) & (distance > tile.slung_load_length[i] - SLACK) & pulls,
                1.0, 0.0)
        free = _free_acceleration(tile, i, tile.slung_load_position[i],
                                  tile.slung_load_velocity[i])
        closing, torque, turning = yielding(tile, i, direction)
        needed = (dot(subtract(free, _hook_acceleration(tile, i)), direction)
                  + (dot(relative, relative) - parting * parting) / distance) / closing
        # With the ground holding either end, the last step's tension is the better guess.
        needed = where(is_held, tile.cable_last_tension[i], needed)
        is_taut = tile.cable_is_taut[i] > 0.0
        tile.slung_load_tension[i] = tension = where(is_taut, maximum(needed, 0.0), 0.0)
        if phase == Phase.STAGE_0:
            tile.cable_start_tension[i] = tension
            tile.slung_load_start[i] = tile.slung_load_position[i]

        is_present = where(tile.slung_load_mass[i] > 0.0, 1.0, 0.0)
        tile.slung_load_position_slope[i] = scale(is_present, tile.slung_load_velocity[i])
        tile.slung_load_velocity_slope[i] = scale(is_present, add_scaled(
            free, -tension * tile.slung_load_inverse_mass[i], direction))
        add_where(is_taut, tile.acceleration_world, i, tension * tile.inverse_mass[i], direction)
        add_where(is_taut, tile.angular_acceleration_body, i, tension, turning)
        add_where(is_taut, tile.torque_body, i, tension, torque)


def _derive(tile: Tile) -> None:
    for i in lanes(tile):
        mass, is_released = tile.slung_load_mass[i], tile.slung_load_released[i]
        tile.slung_load_inverse_mass[i] = where(mass > 0.0, 1.0 / maximum(mass, TINY), 0.0)
        tile.slung_load_tension[i] = where(mass > 0.0, tile.slung_load_tension[i], 0.0)
        # One that is hooked on again, or that appears, is hung anew.
        is_kept = (mass > 0.0) & (is_released >= tile.slung_load_was_released[i])
        tile.slung_load_is_placed[i] = where(is_kept, tile.slung_load_is_placed[i], 0.0)
        tile.slung_load_was_released[i] = is_released


SWITCHES = ('slung_load_mass',)
SLUNG_LOAD = Model(
    slung_load, FORCES, SWITCHES,
    quantities=(
        Quantity('slung_load.released', '1', '1 lets go of it; back at 0, it hangs anew', SWITCH),
        Quantity('slung_load.position', 'm', "The load's centre, world frame", MODERATE, XYZ),
        Quantity('slung_load.velocity', 'm/s', 'Its velocity, world frame', MODERATE, XYZ),
        Quantity('slung_load.tension', 'N', "The cable's pull"),
        Quantity('slung_load.on_ground', '1', '1 while the ground bears some of the load')),
    integrated={'slung_load_position': 3, 'slung_load_velocity': 3},
    state={'slung_load_released': 1, 'slung_load_was_released': 1, 'slung_load_is_placed': 1,
           'slung_load_on_ground': 1, 'cable_last_tension': 1},
    outputs={'cable_start_tension': 1, 'slung_load_start': 3},
    scratch={'cable_is_taut': 1}, constants={'slung_load_inverse_mass': 1},
    derive=_derive,
    rules=(refusing(CONFLICTS['slung_load'], constants_of('slung_load')),))
