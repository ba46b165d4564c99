"""The rotors' angular momentum H: the gyroscopic torque -Ω×H, and the reaction to spinning up.

The reaction -dH/dt is not sampled, since a short lag would make it spike between the stages. Its
integral is known: at any time in a step, the body's rate has changed by -I⁻¹·(H - H at its start).
"""

from drone_sim.kernel.lanes import Lane, Tile, Vector, lanes
from drone_sim.kernel.vectors import (
    ZERO,
    add,
    add_cross,
    add_scaled,
    scale,
    subtract,
    times_symmetric,
)
from drone_sim.physics.model import FORCES, Model, Phase
from drone_sim.quantity import RADPS_PER_RPM


def _momentum(tile: Tile, i: Lane) -> Vector:
    total = ZERO
    for rotor in tile.rotors:
        total = add_scaled(total, rotor.rpm[i], rotor.momentum_per_rpm[i])
    return total


def note_momentum(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        tile.start_momentum[i] = _momentum(tile, i)


def rotor_inertia(tile: Tile, stage: int) -> None:
    for i in lanes(tile):
        momentum = _momentum(tile, i)
        if stage <= 3:
            kick = times_symmetric(tile.inverse_inertia[i],
                                   subtract(tile.start_momentum[i], momentum))
            tile.rate_body[i] = add(tile.rate_body[i], kick)
            if stage == 0:  # A rotor without lag has jumped, and the step starts from there.
                tile.start_momentum[i] = momentum
            elif stage == 3:  # The sum of slopes is about to be multiplied by dt/6.
                tile.sum_rate[i] = add_scaled(tile.sum_rate[i], 6.0 / tile.dt, kick)
        tile.torque_body[i] = add_cross(tile.torque_body[i], momentum, tile.rate_body[i])


def _add_reaction(tile: Tile) -> None:
    """For dx/dt, where it has to be sampled after all."""
    for i in lanes(tile):
        for rotor in tile.rotors:
            change = scale(rotor.rpm_slope[i], rotor.momentum_per_rpm[i])
            if rotor.is_moved[0] > 0.0:
                change = add_cross(change, tile.hinges[int(rotor.hinge[0])].rate[i],
                                   scale(rotor.rpm[i], rotor.momentum_per_rpm[i]))
            tile.torque_body[i] = subtract(tile.torque_body[i], change)


def aim_momentum(rotor: Tile, i: Lane) -> None:
    rotor.momentum_per_rpm[i] = scale(RADPS_PER_RPM * rotor.spin_sign[i] * rotor.spin_inertia[i],
                                      rotor.axis[i])


def _derive(tile: Tile) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            aim_momentum(rotor, i)


_SWITCHES = ('rotor.spin_inertia',)
ROTOR_MOMENTUM = Model(note_momentum, (Phase.BEFORE,), _SWITCHES, outputs={'start_momentum': 3})
ROTOR_INERTIA = Model(rotor_inertia, FORCES, _SWITCHES, constants={'rotor.momentum_per_rpm': 3},
                      derive=_derive,
                      slopes=_add_reaction)
