"""What all sensors share: when they sample, where they sit, and their errors."""

import functools
import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.elementary import cos_sin
from drone_sim.kernel.lanes import (
    Lane,
    Quaternion,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    where,
)
from drone_sim.kernel.noise import normal_vector
from drone_sim.kernel.vectors import (
    add,
    dot,
    multiply,
    norm,
    point_position,
    point_velocity,
    quaternion_product,
    scale,
    subtract,
)
from drone_sim.physics.delay_line import whole_steps
from drone_sim.physics.model import Model, Part, Phase, WriteRule, refusing
from drone_sim.physics.sensors.messages import Message
from drone_sim.quantity import FINITE, SWITCH, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.constants import SCHEMAS
from drone_sim.vehicle.parts.sensors import timing_constants
from drone_sim.vehicle.schema import Form, Schema

# What a sensor reads now: one value for each of its readings, or that value alone if it has one.
Measure = Callable[[Tile, Tile, Lane], Real]

_NEVER = 2**52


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


def falls_on(steps: Real, samples_per_step: Real) -> Real:
    return samples_taken(steps, samples_per_step) > samples_taken(steps - 1.0, samples_per_step)


def falls_due(tile: Tile, sensor: Tile, i: Lane) -> Real:
    """A sensor with a delay samples that much before it has to deliver."""
    return falls_on(tile.step_count[i] + sensor.delay_steps[i], sensor.rate[i] * tile.dt)


def is_due(tile: Tile, sensor: Tile, i: Lane, phase: int) -> Real:
    steps, rate = tile.step_count[i], sensor.rate[i]
    if phase == Phase.START:
        due = (rate > 0.0) & ((steps == 0.0) | (sensor.has_sample[i] == 0.0))
        sensor.has_sample[i] = where(rate > 0.0, 1.0, 0.0)
        return due
    return falls_due(tile, sensor, i)


def sensor_arm(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    """From the centre of mass, in the body frame."""
    return subtract(sensor.position[i], tile.center_of_mass[i])


def sensor_position_world(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    return point_position(tile.position_world[i], tile.orientation[i], sensor_arm(tile, sensor, i))


def sensor_orientation(tile: Tile, sensor: Tile, i: Lane) -> Quaternion:
    """From the sensor's frame to the world."""
    return quaternion_product(tile.orientation[i], sensor.body_from_sensor[i])


def sensor_velocity_world(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    return point_velocity(tile.velocity_world[i], tile.orientation[i], tile.rate_body[i],
                          sensor_arm(tile, sensor, i))


def sensor_key(tile: Tile, sensor: Tile, i: Lane) -> Real:
    return tile.random_key[i] + sensor.key_offset[i]


def with_noise(
    tile: Tile, sensor: Tile, i: Lane, first_channel: int, noise: Vector, value: Vector,
) -> Vector:
    if any_lane(dot(noise, noise) > 0.0):
        return add(value, multiply(noise, normal_vector(
            sensor_key(tile, sensor, i), tile.step_count[i], first_channel)))
    return value


def error(
    tile: Tile, sensor: Tile, i: Lane, first_channel: int, noise: Vector, bias: Vector,
    bias_stddev: Vector,
) -> Vector:
    """White noise, the stated bias, and a bias that is drawn once for each random stream."""
    total = with_noise(tile, sensor, i, first_channel, noise, bias)
    if any_lane(dot(bias_stddev, bias_stddev) > 0.0):
        draw = normal_vector(sensor_key(tile, sensor, i), 0.0, first_channel + 4)
        total = add(total, multiply(bias_stddev, draw))
    return total


def scalar_error(tile: Tile, sensor: Tile, i: Lane, first_channel: int) -> Real:
    return error_of_size(tile, sensor, i, first_channel, sensor.noise[i])


def error_of_size(tile: Tile, sensor: Tile, i: Lane, first_channel: int, noise: Real) -> Real:
    bias, bias_stddev = sensor.bias[i] + sensor.jump[i], sensor.bias_stddev[i]
    return error(tile, sensor, i, first_channel, (noise, noise, noise), (bias, bias, bias),
                 (bias_stddev, bias_stddev, bias_stddev))[0]


def noisy_orientation(tile: Tile, sensor: Tile, i: Lane, first_channel: int) -> Quaternion:
    """With an error about the world's axes."""
    true = sensor_orientation(tile, sensor, i)
    noise = sensor.orientation_noise[i]
    if not any_lane(dot(noise, noise) > 0.0):
        return true
    turn = multiply(noise, normal_vector(sensor_key(tile, sensor, i), tile.step_count[i],
                                         first_channel))
    angle = norm(turn)
    cosine, sine = cos_sin(0.5 * angle / math.tau)
    return quaternion_product((*scale(sine / maximum(angle, 1e-300), turn), cosine), true)


def _faults(kind: str, constants: Iterable[Quantity]) -> tuple[Quantity, ...]:
    return (
        Quantity(f'{kind}.failed', '1', 'While 1, it gives no samples, and reads NaN', SWITCH,
                 per_part=True),
        Quantity(f'{kind}.frozen', '1', 'While 1, it repeats its latest sample', SWITCH,
                 per_part=True),
        *(replace(bias, name=bias.name.removesuffix('bias') + 'jump', valid=FINITE, default=0.0,
                  meaning='A fault that is added to the readings', required=False)
          for bias in constants if bias.name.endswith('bias')))


def _hold(due: Real, reading: Tile, i: Lane, value: Real, rows: tuple[int, ...]) -> None:
    """Where a sample is due, the value replaces the reading."""
    held = reading[i]
    if len(rows) == 1:
        reading[i] = where(due, value, held)
    else:
        chosen: tuple[Real, ...] = ()
        for row in rows:
            chosen = (*chosen, where(due, value[row], held[row]))
        reading[i] = chosen


def _sampler(
    plural: str, measure: Measure, readings: Sequence[Quantity],
) -> Callable[[Tile, int], None]:
    places = tuple((n, reading.field.partition('.')[2], tuple(range(reading.size)))
                   for n, reading in enumerate(readings))

    def sample(tile: Tile, phase: int) -> None:
        for i in lanes(tile):
            for sensor in getattr(tile, plural):
                due = is_due(tile, sensor, i, phase)
                if any_lane(due):
                    measured = measure(tile, sensor, i)
                    for n, name, rows in places:
                        value = measured if len(places) == 1 else measured[n]
                        _hold(due, getattr(sensor, name), i, value, rows)

    return sample


def sensor_model(
    kind: str, plural: str, measure: Measure, readings: Sequence[Quantity],
    constants: Iterable[Quantity] = (), messages: tuple[Message, ...] = (),
    rules: tuple[WriteRule, ...] = (),
) -> Model:
    """A kind of sensor with a rate, a delay, faults, and an element that mounts it on a link."""
    model = sensor_kind(kind, plural, readings, constants)
    return replace(model, run=_sampler(plural, measure, model.readings), messages=messages,
                   rules=(*rules, *model.rules))


def sensor_kind(
    kind: str, plural: str, readings: Sequence[Quantity], constants: Iterable[Quantity] = (),
) -> Model:
    """All but its function. Each sensor is a part. A vehicle has one at least, perhaps off."""
    if not readings or not isinstance(readings, Sequence):
        raise InputError(f'The readings of the sensor "{kind}" are {readings!r:.80}; give a tuple '
                         'of one Quantity or more, with a comma after a single one.')
    constants = tuple(constants)
    for quantity in (*readings, *constants):
        if not isinstance(quantity, Quantity) or quantity.tag != kind or not quantity.attribute:
            raise InputError(f'The sensor "{kind}" has {quantity!r:.80}; give Quantities whose '
                             f'names begin with "{kind}.".')
        if (quantity.valid is None) != (quantity in readings):
            raise InputError(f'{quantity.name}: a reading has no range, and a constant needs one, '
                             'such as FINITE; correct its fourth argument.')
    readings = tuple(replace(reading, needs=f'{kind}.rate', per_part=True) for reading in readings)
    schema = SCHEMAS.get(kind) or Schema(
        kind, tuple(replace(constant, per_part=True)
                    for constant in (*timing_constants(kind), *constants)),
        Form.SENSOR, readings=tuple(reading.attribute for reading in readings))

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
            for sensor in getattr(tile, plural):
                sensor.has_sample[i] = where(sensor.rate[i] > 0.0, sensor.has_sample[i], 0.0)
                sensor.delay_steps[i] = whole_steps(sensor.delay[i], tile.dt)

    return Model(
        phases=(Phase.AFTER, Phase.START), switches=(f'{kind}.rate',),
        parts=(Part(kind, plural, prefixes),), sensor=schema,
        quantities=(*readings, *_faults(kind, schema.constants), *schema.constants),
        outputs={f'{kind}.has_sample': 1},
        constants={f'{kind}.position': 3, f'{kind}.body_from_sensor': 4, f'{kind}.key_offset': 1,
                   f'{kind}.delay_steps': 1},
        describe=describe, derive=derive,
        rules=(refusing(schema.conflicts, schema.constants),) if schema.conflicts else ())
