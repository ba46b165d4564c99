"""After a step: a cable that snaps taut, and a load that meets the ground. Neither rebounds."""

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
from drone_sim.kernel.vectors import ZERO, add, add_scaled, add_where, dot, set_where, subtract
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.airframe.slung_load import (
    SLACK,
    SWITCHES,
    TINY,
    cable,
    is_carried,
    resting_height,
    yielding,
)
from drone_sim.physics.models.contact.ground import friction_on_ground

_PASSES = 8  # between the cable and the ground


def _pull(tile: Tile, i: Lane, is_tight: Real, given: Real) -> Real:
    """Stop the ends from parting. Return the impulse of the whole step, of which `given` was."""
    _, direction, relative = cable(tile, i)
    closing, _, turning = yielding(tile, i, direction)
    more = where(is_tight, maximum(dot(relative, direction) / closing, -given), 0.0)
    tile.slung_load_velocity[i] = add_scaled(
        tile.slung_load_velocity[i], -more * tile.slung_load_inverse_mass[i], direction)
    add_where(is_tight, tile.velocity_world, i, more * tile.inverse_mass[i], direction)
    add_where(is_tight, tile.rate_body, i, more, turning)
    return given + more


def _rest(tile: Tile, i: Lane, is_down: Real, before: Vector) -> Vector:
    """Return the change of velocity that the ground makes, in place of `before`."""
    x, y, z = unheld = subtract(tile.slung_load_velocity[i], before)
    lift = where(is_down, maximum(-z, 0.0), 0.0)
    grip = minimum(friction_on_ground(tile, i) * lift / maximum(sqrt(x * x + y * y), TINY), 1.0)
    change = -grip * x, -grip * y, lift
    set_where(is_down, tile.slung_load_velocity, i, add(unheld, change))
    return change


def _keep_length(tile: Tile, i: Lane, is_tight: Real, is_pulling: Real, is_held: Real) -> None:
    """Both ends give way by their masses, which leaves the energy of height as it was."""
    distance, direction, _ = cable(tile, i)
    excess = distance - tile.slung_load_length[i]
    excess = where(is_pulling, excess, where(is_tight, maximum(excess, 0.0), 0.0))
    mobility = where(is_held, 0.0, tile.slung_load_inverse_mass[i])
    shift = excess / (mobility + tile.inverse_mass[i])
    tile.slung_load_position[i] = add_scaled(tile.slung_load_position[i], -shift * mobility,
                                             direction)
    add_where(is_tight, tile.position_world, i, shift * tile.inverse_mass[i], direction)


def cable_impulses(tile: Tile, phase: int) -> None:
    if phase == Phase.START:
        return
    for i in lanes(tile):
        floor, given = resting_height(tile, i), tile.cable_start_tension[i] * tile.dt
        is_down = (tile.slung_load_mass[i] > 0.0) & (
            tile.slung_load_position[i][2] <= floor + SLACK)
        is_tight = is_carried(tile, i) & (
            (given > 0.0) | (cable(tile, i)[0] > tile.slung_load_length[i] - SLACK))
        given, held = _pull(tile, i, is_tight, given), ZERO
        if any_lane(is_down):
            for _ in range(_PASSES):
                held = _rest(tile, i, is_down, held)
                given = _pull(tile, i, is_tight & is_down, given)
            held = _rest(tile, i, is_down, held)
            # Moved by its final velocity, a load that is gripped doesn't creep.
            x, y, z = add_scaled(tile.slung_load_start[i], tile.dt, tile.slung_load_velocity[i])
            z = where(held[2] > 0.0, floor, maximum(z, floor))
            set_where(is_down, tile.slung_load_position, i, (x, y, z))
        _keep_length(tile, i, is_tight, is_tight & (given > 0.0), held[2] > 0.0)
        tile.slung_load_on_ground[i] = where(held[2] > 0.0, 1.0, 0.0)
        tile.cable_last_tension[i] = where(is_tight, given / tile.dt, 0.0)


# It is listed for the start too, since only then does a start run, and hang the load.
CABLE_IMPULSES = Model(cable_impulses, (Phase.AFTER, Phase.START), SWITCHES)
