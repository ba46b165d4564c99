"""The topics of a vehicle's sensors, as their models declare them, and of its battery."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from drone_sim.errors import InputError
from drone_sim.kernel.vectors import quaternion_product
from drone_sim.messages.fields import NewItem, put_fields
from drone_sim.physics.sensors.messages import WORLD_FRAME, Fields, Message, Read
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.vehicle.parts.sensors import Sensor, default_sensor

_BATTERY_RATE_HZ = 10.0
_POWER_SUPPLY_STATUS_DISCHARGING = 2


def _battery(read: Read) -> Fields:
    # The message counts charging as positive.
    return {'voltage': read('voltage'), 'current': -read('current'),
            'percentage': read('charge'), 'charge': read('charge') * read('capacity_ah')}


def _battery_constants(read: Read) -> Fields:
    return {'capacity': read('capacity_ah'), 'design_capacity': read('capacity_ah'),
            'temperature': math.nan, 'present': True,
            'power_supply_status': _POWER_SUPPLY_STATUS_DISCHARGING}


_BATTERY = Message('sensor_msgs/BatteryState', _battery, _battery_constants)


@dataclass(frozen=True)
class SensorSource:
    """What fills the messages of one topic. `read` is as of the vehicle's latest report."""

    name: str  # of the topic
    sensor: Sensor
    samples_per_step: float
    read: Read
    declared: Message

    def constants(self, message: object, frame_prefix: str = '',
                  world_frame: str = WORLD_FRAME) -> Fields:
        """With the sensor's frame, if this message has a header and no other frame is declared."""
        fields = dict(self.declared.constants(self.read))
        if fields.get('header') == {'frame_id': WORLD_FRAME}:
            fields['header'] = {'frame_id': world_frame}
        elif hasattr(message, 'header'):
            fields.setdefault('header', {'frame_id': frame_prefix + self.sensor.frame})
        return fields

    def put(self, message: Any, fields: Fields, new_item: NewItem) -> None:
        try:
            put_fields(message, fields, new_item)
        except InputError as error:
            raise InputError(f'The topic {self.name} is a {self.declared.type_name}, and {error}; '
                             f'correct the messages of the sensor {self.sensor.kind}.') from None


def declared_messages(handle: VehicleHandle) -> list[Message]:
    """All that it may come to send, whichever sensors are on now."""
    models = handle.batch.models.sensors.values()
    return [_BATTERY, *(message for model in models for message in model.messages)]


def sensors_that_are_on(handle: VehicleHandle) -> Iterator[SensorSource]:
    dt, vehicle = handle.batch.dt, handle.vehicle
    for kind, model in handle.batch.models.sensors.items():
        for index, rate in enumerate(handle.latest(f'{kind}.rate')):
            if rate <= 0:
                continue
            sensor = vehicle.sensors_of(kind)[index]
            read = _reader(handle, sensor, index)
            messages = [message for message in model.messages if message.applies(read)]
            for prefix in sensor.prefixes:
                for message in messages:
                    yield SensorSource(prefix.replace('.', '/') + message.suffix, sensor,
                                       min(rate * dt, 1), read, message)
    if handle.latest('battery.capacity_ah') > 0:
        yield SensorSource('battery_state', default_sensor('battery', vehicle.body_frame),
                           min(_BATTERY_RATE_HZ * dt, 1),
                           lambda word: handle.latest(f'battery.{word}'), _BATTERY)


def _reader(handle: VehicleHandle, sensor: Sensor, index: int) -> Read:
    # It is slow to work out, and few sensors need it.
    body_from_sensor = functools.cache(lambda: sensor.body_from_sensor.quaternion.tolist())
    measures_orientation = f'{sensor.kind}.orientation' in handle.batch.property_fields

    def read(word: str) -> Any:
        if word == 'orientation' and not measures_orientation:
            return list(quaternion_product(handle.latest('orientation'), body_from_sensor()))
        return handle.latest(f'{sensor.kind}.{word}')[index]

    return read
