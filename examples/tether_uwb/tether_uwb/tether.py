"""An elastic tether from an anchor to the centre of mass, on a drum that slips under load."""

from drone_sim.extend import (
    FINITE,
    FORCES,
    NOT_NEGATIVE,
    XYZ,
    ZERO,
    Model,
    Quantity,
    Tile,
    apply_wrench,
    lanes,
    maximum,
    norm,
    rotate_back,
    scale,
    subtract,
)


def tether(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        to_anchor = subtract(tile.tether_anchor[i], tile.position_world[i])
        distance = maximum(norm(to_anchor), 1e-9)
        stretch = distance - tile.tether_length[i] - tile.tether_slipped[i]
        tension = tile.tether_stiffness[i] * maximum(stretch, 0.0)
        force_world = scale(tension / distance, to_anchor)
        apply_wrench(tile, i, rotate_back(tile.orientation[i], force_world), ZERO)
        tile.tether_tension[i] = tension
        tile.tether_slipped_slope[i] = tile.tether_slip[i] * tension


TETHER = Model(
    tether, FORCES, switches=('tether_stiffness',), integrated={'tether_slipped': 1},
    quantities=(
        Quantity('tether.length', 'm', 'Length at the start', NOT_NEGATIVE, required=True),
        Quantity('tether.stiffness', 'N/m', 'Tension over stretch', NOT_NEGATIVE, required=True),
        Quantity('tether.slip', '(m/s)/N', 'Speed of the drum over the tension', NOT_NEGATIVE),
        Quantity('tether.anchor', 'm', 'Where the drum is, world frame', FINITE, XYZ),
        Quantity('tether.slipped', 'm', 'Length that the drum has let out'),
        Quantity('tether.tension', 'N', 'Force along the tether')))
