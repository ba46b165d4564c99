"""What the controller knows: the description and its own commands, not the changed properties.

Its integral action is an observer. The motion that its commands don't explain is put down to an
unknown force and torque, which it then cancels. That neither winds up nor overshoots on a step.
"""

from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.vectors import (
    ZERO,
    add_scaled,
    choose,
    cross,
    rotate,
    scale,
    subtract,
    times_symmetric,
)
from drone_sim.physics.model import Model, Phase, Write, WriteRule
from drone_sim.physics.models.control.settings import GAINS, MODE, SETPOINTS, UNDER_CONTROL
from drone_sim.physics.models.control.tuning import (
    authority,
    compensated_lag,
    default_gains,
    require_hover,
)
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.mass import inertia_entries

SWITCHES = (MODE.field,)
_MOST_UNKNOWN = 3.0  # times gravity, unless the rotors can do more


def gyroscopic_torque(tile: Tile, i: Lane) -> Vector:
    rate = tile.rate_body[i]
    return cross(rate, times_symmetric(tile.known_inertia[i], rate))


def lag_share(lag: Real, period: Real) -> Real:
    """How much of the way to its command a rotor or a servo goes in one period."""
    return minimum(period / (lag + 0.5 * period), 1.0)


def lag_compensated(rotor: Tile, i: Lane, rpm: Real, period: Real) -> Real:
    """The command that brings a rotor to `rpm` as if its lag were shorter."""
    (up, down, short), now = rotor.known_lag[i], rotor.expected_rpm[i]
    lag = where(rpm > now, up, down)
    speedup = lag_share(minimum(short, lag), period) / lag_share(lag, period)
    return rpm + (rpm - now) * (speedup - 1.0)


def _expected_wrench(tile: Tile, i: Lane, running: Real) -> tuple[Real, Vector]:
    """The thrust and torque of the latest commands, after the described lag."""
    thrust, torque, period = 0.0, ZERO, tile.control_period[i]
    for rotor in tile.rotors:
        rpm, command = rotor.expected_rpm[i], rotor.command_rpm[i]
        up, down, _ = rotor.known_lag[i]
        share = lag_share(where(command > rpm, up, down), period)
        rpm = where(running, rpm + share * (command - rpm), rotor.rpm[i])
        rotor.expected_rpm[i] = rpm
        thrust += rotor.known_thrust[i] * rpm * rpm
        torque = add_scaled(torque, rpm * rpm, rotor.known_torque[i])
    return thrust, (torque[0], torque[1], torque[2] + tile.steering_torque[i])


def _as_seen(
    tile: Tile, i: Lane, running: Real, wrench: tuple[Real, Vector],
) -> tuple[Real, Vector]:
    """A state that is late shows an earlier wrench. A lag of that length stands in for it."""
    (thrust, torque), latency = wrench, tile.control_latency[i]
    is_late = running & (latency > 0.0)
    if any_lane(is_late):
        old, share = tile.seen_wrench[i], lag_share(latency, tile.control_period[i])
        thrust = where(is_late, old[0] + share * (thrust - old[0]), thrust)
        torque = choose(is_late, add_scaled(old[1:], share, subtract(torque, old[1:])), torque)
    tile.seen_wrench[i] = thrust, *torque
    return thrust, torque


def _nearer(old: Real, seen: Real, share: Real, most: Real) -> Real:
    return clamp(old + minimum(share, 0.5) * (seen - old), -most, most)


def _learnt(old: Vector, seen: Vector, gains: Vector, period: Real, most: Vector) -> Vector:
    return (_nearer(old[0], seen[0], gains[0] * period, most[0]),
            _nearer(old[1], seen[1], gains[1] * period, most[1]),
            _nearer(old[2], seen[2], gains[2] * period, most[2]))


def observe_disturbances(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        running, period = tile.control_running[i] > 0.0, tile.control_period[i]
        thrust, torque = _as_seen(tile, i, running, _expected_wrench(tile, i, running))
        velocity, rate = tile.velocity_world[i], tile.rate_body[i]

        x, y, z = add_scaled(scale(1.0 / period, subtract(velocity, tile.last_velocity[i])),
                             -thrust / tile.known_mass[i],
                             rotate(tile.orientation[i], tile.thrust_axis[i]))
        gain = tile.control_velocity_integral_gain[i]
        most = maximum(_MOST_UNKNOWN * tile.gravity[i], tile.top_acceleration[i])
        unknown = _learnt(tile.unknown_acceleration[i], (x, y, z + tile.gravity[i]),
                          (gain, gain, gain), period, (most, most, most))
        # What the ground does is not learnt. That it fails to rise, being heavier, is.
        unknown = choose(tile.on_ground[i] > 0.0, (0.0, 0.0, minimum(unknown[2], 0.0)), unknown)
        tile.unknown_acceleration[i] = choose(running, unknown, ZERO)

        impulse = times_symmetric(tile.known_inertia[i], subtract(rate, tile.last_rate[i]))
        seen = add_scaled(subtract(gyroscopic_torque(tile, i), torque), 1.0 / period, impulse)
        tile.unknown_torque[i] = choose(running, _learnt(
            tile.unknown_torque[i], seen, tile.control_rate_integral_gain[i], period,
            tile.torque_authority[i]), ZERO)

        tile.last_velocity[i], tile.last_rate[i] = velocity, rate
        tile.control_running[i] = where(tile.control_mode[i] > 0.0, 1.0, 0.0)


def _describe(vehicle: Vehicle, dt: float) -> dict[str, ArrayLike]:
    if not vehicle.hover_rpm.any():
        return {}
    able = authority(vehicle)
    return {
        **default_gains(vehicle, dt),
        'control_period': dt,
        'control_lag': max(map(compensated_lag, vehicle.rotors)),
        'known_mass': vehicle.mass,
        'known_inertia': inertia_entries(vehicle.inertia),
        'thrust_axis': able.thrust_axis,
        'top_acceleration': able.acceleration,
        'torque_authority': able.angular_acceleration * vehicle.inertia.diagonal(),
        'rotor.known_lag': [(rotor.time_constant_up, rotor.time_constant_down,
                             compensated_lag(rotor)) for rotor in vehicle.rotors],
    }


def _forget_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        tile.control_running[i] = where(tile.control_mode[i] > 0.0, tile.control_running[i], 0.0)


def _refuse_commands(write: Write) -> None:
    if write.tiles.read(MODE.field)[write.reached('rotor.command_rpm')].all():
        raise InputError(UNDER_CONTROL)


DISTURBANCE_OBSERVER = Model(
    observe_disturbances, (Phase.BEFORE,), SWITCHES, quantities=(MODE, *SETPOINTS, *GAINS),
    state={'control_running': 1, **{setpoint.field: setpoint.size for setpoint in SETPOINTS}},
    outputs={'seen_wrench': 4, 'last_velocity': 3, 'last_rate': 3, 'unknown_acceleration': 3,
             'unknown_torque': 3, 'rotor.expected_rpm': 1},
    constants={'control_period': 1, 'control_latency': 1, 'control_lag': 1, 'known_mass': 1,
               'known_inertia': 6, 'thrust_axis': 3, 'top_acceleration': 1, 'torque_authority': 3,
               'rotor.known_lag': 3},
    describe=_describe, derive=_forget_while_off,
    rules=(WriteRule(SWITCHES, lambda write: require_hover(write.vehicle), SWITCHES),
           WriteRule(('rotor.command_rpm',), _refuse_commands, SWITCHES)),
    direct=tuple(setpoint.field for setpoint in SETPOINTS))
