"""What all sensors share: when they sample, where they sit, and their errors."""

import functools
import math
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    in_lanes,
    kernel,
    lanes,
    where,
)
from drone_sim.kernel.noise import normal_vector
from drone_sim.kernel.vectors import (
    add,
    dot,
    multiply,
    point_position,
    point_velocity,
    subtract,
)
from drone_sim.physics.delay_line import whole_steps
from drone_sim.physics.model import Model, Part, Phase, WriteRule, refusing
from drone_sim.quantity import FINITE, SWITCH, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.constants import SCHEMAS
from drone_sim.vehicle.parts.sensors import timing_constants
from drone_sim.vehicle.schema import Form, Schema

_NEVER = 2**52
_START = int(Phase.START)


@kernel
def samples_taken(steps: Real, samples_per_step: Real) -> Real:
    """Each falls on the first step that ends at or after its time, so the mean rate is exact."""
    return (steps * samples_per_step + 1e-6) // 1.0


@functools.lru_cache(64)  # Every vehicle of a fleet asks the same.
def next_sample_step(step: int, samples_per_step: float) -> int:
    """The first step after `step` on which a sample falls."""
    taken = samples_taken(step, samples_per_step)
    found = max(step + 1, math.floor(min((taken + 1 - 1e-6) / samples_per_step, _NEVER)) - 1)
    while samples_taken(found, samples_per_step) == taken and found < _NEVER:
        found += 1
    return found


@kernel
def falls_on(steps: Real, samples_per_step: Real) -> Real:
    return samples_taken(steps, samples_per_step) > samples_taken(steps - 1.0, samples_per_step)


@kernel
def falls_due(tile: Tile, sensor: Tile, i: Lane) -> Real:
    """A sensor with a delay samples that much before it has to deliver."""
    return falls_on(tile.step_count[i] + sensor.delay_steps[i], sensor.rate[i] * tile.dt)


@kernel
def is_due(tile: Tile, sensor: Tile, i: Lane, phase: int) -> Real:
    steps, rate = tile.step_count[i], sensor.rate[i]
    if phase == _START:
        due = (rate > 0.0) & ((steps == 0.0) | (sensor.has_sample[i] == 0.0))
        sensor.has_sample[i] = where(rate > 0.0, 1.0, 0.0)
        return due
    return falls_due(tile, sensor, i)


@kernel
def sensor_arm(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    """From the centre of mass, in the body frame."""
    return subtract(sensor.position[i], tile.center_of_mass[i])


@kernel
def sensor_position_world(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    return point_position(tile.position_world[i], tile.orientation[i], sensor_arm(tile, sensor, i))


@kernel
def sensor_velocity_world(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    return point_velocity(tile.velocity_world[i], tile.orientation[i], tile.rate_body[i],
                          sensor_arm(tile, sensor, i))


@kernel
def sensor_key(tile: Tile, sensor: Tile, i: Lane) -> Real:
    return tile.random_key[i] + sensor.key_offset[i]


@kernel
def with_noise(
    tile: Tile, sensor: Tile, i: Lane, first_channel: int, noise: Vector, value: Vector,
) -> Vector:
    if any_lane(dot(noise, noise) > 0.0):
        return add(value, multiply(noise, normal_vector(
            sensor_key(tile, sensor, i), tile.step_count[i], first_channel)))
    return value


@kernel
def error(
    tile: Tile, sensor: Tile, i: Lane, first_channel: int, noise: Vector, bias: Vector,
    bias_stddev: Vector,
) -> Vector:
    """White noise, the stated bias, and a bias that is drawn once for each random stream."""
    total = with_noise(tile, sensor, i, first_channel, noise, bias)
    if any_lane(dot(bias_stddev, bias_stddev) > 0.0):
        draw = normal_vector(sensor_key(tile, sensor, i), in_lanes(0.0), first_channel + 4)
        total = add(total, multiply(bias_stddev, draw))
    return total


@kernel
def scalar_error(tile: Tile, sensor: Tile, i: Lane, first_channel: int) -> Real:
    noise, bias_stddev = sensor.noise[i], sensor.bias_stddev[i]
    bias = sensor.bias[i] + sensor.jump[i]
    return error(tile, sensor, i, first_channel, (noise, noise, noise), (bias, bias, bias),
                 (bias_stddev, bias_stddev, bias_stddev))[0]


def _faults(kind: str, constants: Iterable[Quantity]) -> tuple[Quantity, ...]:
    return (
        Quantity(f'{kind}.failed', '1', 'While 1, it gives no samples, and reads NaN', SWITCH,
                 per_part=True),
        Quantity(f'{kind}.frozen', '1', 'While 1, it repeats its latest sample', SWITCH,
                 per_part=True),
        *(replace(bias, name=bias.name.removesuffix('bias') + 'jump', valid=FINITE, default=0.0,
                  meaning='A fault that is added to the readings', required=False)
          for bias in constants if bias.name.endswith('bias')))


def sensor_model(
    kind: str, plural: str, run: Callable[[Tile, int], None], readings: tuple[Quantity, ...],
    constants: Iterable[Quantity] = (), phases: tuple[Phase, ...] = (),
    rules: tuple[WriteRule, ...] = (), **more: Any,
) -> Model:
    """Each sensor of this kind is a part. A vehicle has at least one, which may be off."""
    readings = tuple(replace(reading, needs=f'{kind}.rate', per_part=True) for reading in readings)
    schema = SCHEMAS.get(kind) or Schema(
        kind, tuple(replace(constant, per_part=True)
                    for constant in (*timing_constants(kind), *constants)),
        Form.SENSOR, readings=tuple(reading.attribute for reading in readings))
    if schema.conflicts:
        rules += (refusing(schema.conflicts, schema.constants),)

    def prefixes(vehicle: Vehicle) -> list[tuple[str, ...]]:
        return [sensor.prefixes for sensor in vehicle.sensors_of(kind)]

    def describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
        sensors = vehicle.sensors_of(kind)
        poses = [sensor.body_from_sensor for sensor in sensors]
        return {
            f'{kind}.position': [pose.position for pose in poses],
            f'{kind}.body_from_sensor': [pose.quaternion for pose in poses],
            # Its noise follows its name, so that another sensor changes none of it.
            f'{kind}.key_offset': [2 + 2 * zlib.crc32(sensor.name.encode()) if sensor.name else 0
                                   for sensor in sensors]}

    def derive(tile: Tile) -> None:
        for i in lanes(tile):
            for index in range(getattr(tile, f'{kind}_count')):
                sensor = getattr(tile, plural)[index]
                sensor.has_sample[i] = where(sensor.rate[i] > 0.0, sensor.has_sample[i], 0.0)
                sensor.delay_steps[i] = whole_steps(sensor.delay[i], tile.dt)

    return Model(
        run, (*phases, Phase.AFTER, Phase.START), switches=(f'{kind}.rate',),
        parts=(Part(kind, plural, prefixes),), sensor=schema,
        quantities=(*readings, *_faults(kind, schema.constants), *schema.constants),
        outputs={f'{kind}.has_sample': 1},
        constants={f'{kind}.position': 3, f'{kind}.body_from_sensor': 4, f'{kind}.key_offset': 1,
                   f'{kind}.delay_steps': 1},
        describe=describe, derive=derive, derived_from=(f'{kind}.rate', f'{kind}.delay'),
        rules=rules, **more)
