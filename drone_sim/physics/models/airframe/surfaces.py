"""What both kinds of lifting surface share: their place, the air there, and their wrench.

A surface feels the air in the plane of its chord and its normal, and none along its span.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import Lane, Real, Tile, Vector, lanes
from drone_sim.kernel.vectors import add, add_scaled, cross, in_axes, rotate, subtract
from drone_sim.physics.model import FORCES, Model, numbered_part
from drone_sim.physics.models.airframe.servos import MOVING, moved_point
from drone_sim.quantity import Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.wing import Surface


def local_airspeed(wing: Tile, i: Lane, airspeed: Vector, rate: Vector) -> Vector:
    """Its own velocity through the air: forward, up and right."""
    axes = wing.axes[i]
    return add(in_axes(axes[0:9], airspeed), in_axes(axes[9:18], rate))


def deflection(tile: Tile, wing: Tile, i: Lane) -> Real:
    if wing.gearing[0] == 0.0:
        return wing.gearing[i]
    return wing.gearing[i] * tile.servos[int(wing.servo[0])].angle[i]


def apply_loads(tile: Tile, wing: Tile, i: Lane, flow: tuple[Real, Real], loads: Vector) -> None:
    """`loads` are the lift and the drag, each over the speed of `flow`; and the moment."""
    (ahead, up), (lift, drag, moment), axes = flow, loads, wing.axes[i]
    forward, upward = -lift * up - drag * ahead, lift * ahead - drag * up
    force = add_scaled(add_scaled(tile.force_body[i], forward, axes[0:3]), upward, axes[3:6])
    torque = add_scaled(add_scaled(tile.torque_body[i], forward, axes[9:12]), upward, axes[12:15])
    tile.force_body[i], tile.torque_body[i] = force, add_scaled(torque, moment, axes[6:9])


def _aim(tile: Tile, wing: Tile, i: Lane, position: Vector, forward: Vector, up: Vector) -> None:
    """Forward, up and right; and the torque of a unit force along each."""
    arm, right = subtract(position, tile.center_of_mass[i]), cross(forward, up)
    wing.axes[i] = forward + up + right + cross(arm, forward) + cross(arm, up) + cross(arm, right)


def surface_mounts(tile: Tile, _: int) -> None:
    for wings in (tile.wings, tile.lift_drags):
        for wing in wings:
            if wing.hinge[0] > 0.0:
                hinge = tile.hinges[int(wing.hinge[0]) - 1]
                for i in lanes(tile):
                    rest, turn = wing.rest[i], hinge.turn[i]
                    _aim(tile, wing, i, moved_point(hinge, i, rest[0:3]), rotate(turn, rest[3:6]),
                         rotate(turn, rest[6:9]))


def surface_model(
    kind: str, run: Callable[[Tile, int], None], constants: Sequence[Quantity],
    surfaces_of: Callable[[Vehicle], Sequence[Surface]],
) -> Model:
    def describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
        wings, hinge_of = surfaces_of(vehicle), vehicle.linkage.hinge_of
        return {
            **{f'{kind}.{constant.name}': [getattr(wing, constant.name) for wing in wings]
               for constant in constants},
            f'{kind}.rest': [(*wing.position, *wing.forward, *wing.upward) for wing in wings],
            f'{kind}.hinge': [hinge_of.get(wing.link, -1) + 1 for wing in wings],
            f'{kind}.servo': [wing.control.servo if wing.control else 0 for wing in wings],
            f'{kind}.gearing': [wing.control.gearing if wing.control else 0 for wing in wings]}

    def derive(tile: Tile) -> None:
        for i in lanes(tile):
            for wing in getattr(tile, f'{kind}s'):
                _aim(tile, wing, i, wing.rest[i][0:3], wing.rest[i][3:6], wing.rest[i][6:9])

    return Model(
        run, FORCES, switches=(f'{kind}.area',),
        parts=(numbered_part(kind, surfaces_of),),
        quantities=tuple(replace(constant, name=f'{kind}.{constant.name}', per_part=True)
                         for constant in constants),
        constants={f'{kind}.{name}': rows for name, rows in (
            ('rest', 9), ('axes', 18), ('hinge', 1), ('servo', 1), ('gearing', 1))},
        describe=describe, derive=derive)


SURFACE_MOUNTS = Model(surface_mounts, MOVING, ('wing.hinge', 'lift_drag.hinge'),
                       outputs={'wing.axes': 18, 'lift_drag.axes': 18})
