"""What all sensors share: when they sample, where they sit, and their errors."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from drone_sim.physics.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    floor,
    in_lanes,
    kernel,
    where,
)
from drone_sim.physics.kernel.noise import normal_vector
from drone_sim.physics.kernel.vectors import add, dot, multiply, rotate, subtract
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Quantity

_NEVER = 2**52
_START = int(Phase.START)


@kernel
def samples_taken(steps: Real, samples_per_step: Real) -> Real:
    """Each falls on the first step that ends at or after its time, so the mean rate is exact."""
    return floor(steps * samples_per_step + 1e-6)


def next_sample_step(step: int, samples_per_step: float) -> int:
    """The first step after `step` on which a sample falls."""
    taken = samples_taken(step, samples_per_step)
    found = max(step + 1, math.floor(min((taken + 1 - 1e-6) / samples_per_step, _NEVER)) - 1)
    while samples_taken(found, samples_per_step) == taken and found < _NEVER:
        found += 1
    return found


@kernel
def is_due(tile: Tile, i: Lane, rate: Real, has_sample: Real, phase: int) -> Real:
    """`has_sample` is the sensor's field of that name, which this keeps up to date."""
    steps, per_step = tile.step_count[i], rate * tile.dt
    if phase == _START:
        due = (rate > 0.0) & ((steps == 0.0) | (has_sample[i] == 0.0))
        has_sample[i] = where(rate > 0.0, 1.0, 0.0)
        return due
    return samples_taken(steps, per_step) > samples_taken(steps - 1.0, per_step)


@kernel
def mount_position(tile: Tile, i: Lane, mount: Vector) -> Vector:
    """A point of the body, in the world."""
    arm = subtract(mount, tile.center_of_mass[i])
    return add(tile.position_world[i], rotate(tile.orientation[i], arm))


@kernel
def error(
    tile: Tile, i: Lane, first_channel: int, noise: Vector, bias: Vector, bias_stddev: Vector,
) -> Vector:
    """White noise, the stated bias, and a bias that is drawn once for each random stream."""
    key, total = tile.random_key[i], bias
    if any_lane(dot(noise, noise) > 0.0):
        total = add(total, multiply(noise, normal_vector(key, tile.step_count[i], first_channel)))
    if any_lane(dot(bias_stddev, bias_stddev) > 0.0):
        draw = normal_vector(key, in_lanes(0.0), first_channel + 4)
        total = add(total, multiply(bias_stddev, draw))
    return total


@kernel
def scalar_error(
    tile: Tile, i: Lane, first_channel: int, noise: Real, bias: Real, bias_stddev: Real,
) -> Real:
    return error(tile, i, first_channel, (noise, noise, noise), (bias, bias, bias),
                 (bias_stddev, bias_stddev, bias_stddev))[0]


def sensor_model(
    name: str, run: Callable[[Tile, int], None], readings: tuple[Quantity, ...],
    state: Mapping[str, int] | None = None, phases: tuple[Phase, ...] = (),
) -> Model:
    """`mount` is the sensor's position in the body frame, and `turn` its quaternion there."""
    def forget_while_off(tiles: Tiles) -> None:
        on = tiles.read(f'{name}_rate') > 0
        tiles.write(f'{name}_has_sample', tiles.read(f'{name}_has_sample') * on)

    return Model(
        run, (*phases, Phase.AFTER, Phase.START), switches=(f'{name}_rate',),
        quantities=tuple(replace(reading, needs=f'{name}.rate') for reading in readings),
        state=state or {},
        outputs={f'{name}_mount': 3, f'{name}_turn': 4, f'{name}_has_sample': 1},
        derive=forget_while_off, derived_from=(f'{name}_rate',))
