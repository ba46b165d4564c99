"""The wind at the vehicle: steady, with shear, a ramp, a gust and the turbulence.

They are summed in the local frame, which on the flat Earth is the world's.
"""

from drone_sim.kernel.elementary import clamp, cos_sin, power
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    floor,
    lanes,
    maximum,
    where,
)
from drone_sim.kernel.vectors import add, add_scaled, dot, rotate_back, subtract
from drone_sim.physics.model import INSTANTS, Model, Phase
from drone_sim.physics.models.earth.shape import SWITCHES, height_over_step, world_from_local
from drone_sim.quantity import FRACTION, NOT_NEGATIVE, POSITIVE, SWITCH, XYZ, Quantity, Range

_SPEED = Range(-200, 200)


def airspeed_body(tile: Tile, i: Lane) -> Vector:
    """The velocity of the centre of mass through the air."""
    return rotate_back(tile.orientation[i], subtract(tile.velocity_world[i], tile.wind_total[i]))


def height_above_ground(tile: Tile, i: Lane) -> Real:
    return tile.position_world[i][2] - tile.ground_height[i]


def _gust_share(tile: Tile, i: Lane, time: Real) -> Real:
    since, period = time - tile.wind_gust_start[i], tile.wind_gust_period[i]
    within = where(period > 0.0, since - period * floor(since / maximum(period, 1e-9)), since)
    turns = within / tile.wind_gust_duration[i]
    share = where(tile.wind_gust_is_square[i] > 0.0, 1.0, 0.5 - 0.5 * cos_sin(turns)[0])
    return where((since > 0.0) & (turns < 1.0), share, 0.0)


def wind(tile: Tile, phase: int) -> None:
    # The wind is held over a step, so the gust is taken at the step's middle.
    ahead = 0.5 if phase == Phase.BEFORE else 0.0
    for i in lanes(tile):
        shear, exponent = 1.0, tile.wind_shear_exponent[i]
        height = height_over_step(tile, i, phase) - tile.ground_height[i]
        if any_lane(exponent > 0.0):
            shear = power(maximum(height, 1e-3) / tile.wind_shear_height[i], exponent)
        x, y, z = tile.wind[i]
        tile.wind_mean[i] = shear * x, shear * y, z
        gradient = (tile.wind_gradient[i][0], tile.wind_gradient[i][1], 0.0)
        if any_lane(dot(gradient, gradient) > 0.0):
            tile.wind_mean[i] = add_scaled(tile.wind_mean[i], height, gradient)
        ramp = tile.wind_ramp[i]
        if any_lane(dot(ramp, ramp) > 0.0):
            since = (tile.step_count[i] + ahead) * tile.dt - tile.wind_ramp_start[i]
            share = clamp(since / tile.wind_ramp_duration[i], 0.0, 1.0)
            tile.wind_mean[i] = add_scaled(tile.wind_mean[i], share, ramp)
        total, gust = add(tile.wind_mean[i], tile.turbulence_world[i]), tile.wind_gust[i]
        if any_lane(dot(gust, gust) > 0.0):
            time = (tile.step_count[i] + ahead) * tile.dt
            total = add_scaled(total, _gust_share(tile, i, time), gust)
        tile.wind_total[i] = world_from_local(tile, i, total)


def _steady_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        tile.wind_total[i] = tile.wind[i]


_SWITCHES = ('wind_shear_exponent', 'wind_gradient', 'wind_ramp', 'wind_gust', 'wind_turbulence',
             *SWITCHES)

WIND = Model(
    wind, (Phase.BEFORE, *INSTANTS), switches=_SWITCHES,
    quantities=(
        Quantity('wind', 'm/s', 'Steady velocity of the air, world frame', _SPEED, XYZ),
        Quantity('wind.shear.exponent', '1',
                 'The horizontal wind grows as height to this power; 0.14 over open land',
                 FRACTION),
        Quantity('wind.shear.height', 'm', 'Height at which the sheared wind equals wind.x and .y',
                 POSITIVE, default=10),
        Quantity('wind.gradient', '1/s', 'What is added to the wind for each metre of height',
                 Range(-10, 10), ('x', 'y')),
        Quantity('wind.ramp', 'm/s', 'What is added to the wind by the end of the ramp', _SPEED,
                 XYZ),
        Quantity('wind.ramp.start', 's', 'Time at which the ramp begins', NOT_NEGATIVE),
        Quantity('wind.ramp.duration', 's', 'Time that the ramp takes', POSITIVE, default=10),
        Quantity('wind.gust', 'm/s', 'Peak of the gust, world frame', _SPEED, XYZ),
        Quantity('wind.gust.start', 's', 'Time at which the first gust begins', NOT_NEGATIVE),
        Quantity('wind.gust.duration', 's', 'Length of a gust, from calm to calm', POSITIVE,
                 default=2),
        Quantity('wind.gust.period', 's', 'Time between the starts of gusts; 0 for one gust',
                 NOT_NEGATIVE),
        Quantity('wind.gust.is_square', '1',
                 '1: a gust is at its peak throughout; 0: it rises and falls as 1 - cos', SWITCH),
        Quantity('wind.total', 'm/s', 'Velocity of the air at the vehicle, world frame',
                 components=XYZ)),
    outputs={'wind_mean': 3}, derive=_steady_while_off,
    direct=('wind', 'wind_shear_exponent', 'wind_shear_height', 'wind_gust', 'wind_gust_start',
            'wind_gust_duration', 'wind_gust_period'))
