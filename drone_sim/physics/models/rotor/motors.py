"""Rotor speeds: limits, and a first-order lag that is solved exactly, so any step is stable."""

from drone_sim.kernel.elementary import clamp, is_settled, log
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    exact_exp,
    lanes,
    maximum,
    plus_product,
    where,
)
from drone_sim.physics.model import Model, Phase
from drone_sim.quantity import FINITE, Quantity

_SETTLED_RPM = 1e-9
_NO_LAG = 1e-13  # a decay that leaves no gap


def top_speed(rotor: Tile, i: Lane, supply: Real) -> Real:
    """At this share of the full voltage."""
    return where(rotor.kv[i] > 0.0, rotor.top_rpm[i], supply * rotor.max_rpm[i])


def within_limits(rotor: Tile, i: Lane, supply: Real) -> Real:
    """The command, at this share of the full voltage."""
    command = rotor.command_rpm[i]
    running = clamp(abs(command), rotor.min_rpm[i], top_speed(rotor, i, supply))
    return where(supply * command > 0.0, running,
                 where(supply * command * rotor.reversible[i] < 0.0, -running, 0.0))


def limit_commands(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        supply, powered = 1.0 - tile.battery_sag[i], 1.0 - tile.brownout[i]
        for rotor in tile.rotors:
            target, rpm = powered * within_limits(rotor, i, supply), rotor.rpm[i]
            decay = where(target > rpm, rotor.decay_up[i], rotor.decay_down[i])
            decay = where(rotor.kv[i] * rotor.lag_follows[i] > 0.0, rotor.motor_decay[i], decay)
            rotor.target_rpm[i], rotor.decay[i] = target, decay
            rotor.rpm[i] = where(
                (decay < _NO_LAG) | is_settled(decay * abs(target - rpm), _SETTLED_RPM),
                target, rpm)


def lagged(rpm: Real, target: Real, decay: Real) -> Real:
    """After a time t, for which decay is exp(-t/τ)."""
    return plus_product(target, decay, rpm - target)


def lag_rate(value: Real, target: Real, decay: Real, dt: float) -> Real:
    """The slope of `lagged`, for the decay of half a step."""
    return (2.0 / dt) * log(maximum(decay, _NO_LAG)) * (value - target)


def _slopes(tile: Tile) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            rotor.rpm_slope[i] = lag_rate(rotor.rpm[i], rotor.target_rpm[i], rotor.decay[i],
                                          tile.dt)


def follow_targets(tile: Tile, _: int) -> None:
    """Advance the speeds by half a step."""
    for i in lanes(tile):
        for rotor in tile.rotors:
            rotor.rpm[i] = lagged(rotor.rpm[i], rotor.target_rpm[i], rotor.decay[i])


def follow_log(tile: Tile, stage: int) -> None:
    """In place of limits and lag: a straight line to the measured speed at the step's end."""
    for i in lanes(tile):
        for rotor in tile.rotors:
            rotor.rpm[i] = lagged(rotor.rpm[i], rotor.command_rpm[i], 0.5 if stage == 1 else 0.0)


def half_step_decay(dt: float, time_constant: Real) -> Real:
    return where(time_constant > 0.0,
                 exact_exp(-dt / (2.0 * maximum(time_constant, 1e-12))), 0.0)


def _derive_decay(tile: Tile) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            rotor.decay_up[i] = half_step_decay(tile.dt, rotor.time_constant_up[i])
            rotor.decay_down[i] = half_step_decay(tile.dt, rotor.time_constant_down[i])


MOTOR_LIMITS = Model(
    limit_commands, (Phase.BEFORE,),
    quantities=(
        Quantity('rotor.rpm', 'rpm', 'Actual speed', per_part=True),
        Quantity('rotor.command_rpm', 'rpm', 'Command, before the limits', FINITE, per_part=True)),
    scratch={'rotor.target_rpm': 1, 'rotor.decay': 1, 'rotor.rpm_slope': 1}, slopes=_slopes,
    constants={'rotor.decay_up': 1, 'rotor.decay_down': 1},
    derive=_derive_decay,
    direct=('rotor.command_rpm',))
LOGGED_SPEEDS = Model(follow_log, ())
MOTOR_LAG = Model(follow_targets, (Phase.STAGE_1, Phase.STAGE_3),
                  switches=('rotor.time_constant_up', 'rotor.time_constant_down'))
