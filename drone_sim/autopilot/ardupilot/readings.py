"""ArduPilot's parameters and messages for the readings that only some vehicles have."""

import math

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot import FLOW, GNSS, MOTION_CAPTURE
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.ground_station.readback import SensorPath
from drone_sim.autopilot.options import Setup
from drone_sim.autopilot.readings.battery import Battery
from drone_sim.autopilot.readings.device import Device
from drone_sim.autopilot.readings.feed import Feed
from drone_sim.autopilot.readings.gimbal import Gimbal
from drone_sim.autopilot.readings.inventory import Readings
from drone_sim.autopilot.readings.motion import Flow
from drone_sim.autopilot.readings.ranging import RangeFinder
from drone_sim.errors import warn
from drone_sim.kernel.lanes import Vector

_LOW_CHARGE, _CRITICAL_CHARGE = 0.2, 0.1
_ESC_MONITOR, _JSON_RANGE_FINDER, _MAVLINK_FLOW = 9, 100, 5
_GIMBAL_FUNCTIONS = {'YAW': 6, 'PITCH': 7, 'ROLL': 8}
_SOURCES = {  # for the position, the velocity, the height, the climb and the heading
    FLOW: {'POSXY': 0, 'VELXY': 5, 'POSZ': 1, 'VELZ': 0, 'YAW': 1},
    MOTION_CAPTURE: {'POSXY': 6, 'VELXY': 0, 'POSZ': 6, 'VELZ': 0, 'YAW': 6}}
_LONGEST_DELAYS_MS = {'optical_flow': 127, 'motion_capture': 250}
_LINK_DELAY_MS = 10


def reading_parameters(setup: Setup) -> dict[str, float]:
    readings = setup.readings
    values: dict[str, float] = {}
    if readings.battery:
        values |= _battery(readings.battery, setup.airframe)
    for number, finder in enumerate(readings.range_finders, 1):
        values |= _range_finder(finder, f'RNGFND{number}')
    if flow := readings.flow:
        values |= {'FLOW_TYPE': _MAVLINK_FLOW, **flow.position_parameters('FLOW_POS'),
                   'EK3_FLOW_DELAY': _delay_ms(flow)}
    if capture := readings.motion_capture:
        position_error, angle_error = capture.errors
        values |= {'VISO_TYPE': 1, 'VISO_POS_M_NSE': max(position_error, 0.1),
                   'VISO_YAW_M_NSE': max(angle_error, 0.05),
                   'VISO_DELAY_MS': _delay_ms(capture)}
    if readings.lidar:
        values |= {'PRX1_TYPE': 2, 'OA_TYPE': 1}  # It plans its way round what it sees.
    if readings.marker_camera:
        values |= {'PLND_ENABLED': 1, 'PLND_TYPE': 1}
    if readings.gimbal:
        values |= _gimbal(readings.gimbal)
    if setup.options.navigation != GNSS:
        values['GPS1_TYPE'] = 0
        values |= {f'EK3_SRC1_{name}': source
                   for name, source in _SOURCES[setup.options.navigation].items()}
    return values


def _delay_ms(device: Device) -> int:
    return min(round(device.delay_ms) + _LINK_DELAY_MS, _LONGEST_DELAYS_MS[device.kind])


def check_delays(readings: Readings) -> None:
    for device in filter(None, (readings.flow, readings.motion_capture)):
        if (allowed := _delay_ms(device)) < device.delay_ms:
            warn(f'{device.kind}.delay is {device.delay_ms:g} ms, and ArduPilot allows for '
                 f'{allowed} at most, so its estimate will lag.')


def _battery(battery: Battery, airframe: Airframe) -> dict[str, float]:
    """It returns when the charge is low, and lands when that is critical."""
    capacity, (low, critical) = battery.capacity_mah, (2, 1)
    if airframe.is_plane:  # With no rotors to land on, it takes the mission's landing, if any.
        low, critical = 1, 4 if airframe.count else 2
    return {'BATT_MONITOR': _ESC_MONITOR, 'BATT_CAPACITY': round(capacity),
            'BATT_LOW_VOLT': battery['voltage_empty'], 'BATT_LOW_MAH': _LOW_CHARGE * capacity,
            'BATT_CRT_MAH': _CRITICAL_CHARGE * capacity,
            'BATT_FS_LOW_ACT': low, 'BATT_FS_CRT_ACT': critical}


def _range_finder(finder: RangeFinder, prefix: str) -> dict[str, float]:
    assert finder.orientation is not None
    return {f'{prefix}_TYPE': _JSON_RANGE_FINDER, f'{prefix}_ORIENT': finder.orientation,
            f'{prefix}_MIN': finder['min_range'], f'{prefix}_MAX': finder['max_range'],
            **finder.position_parameters(f'{prefix}_POS')}


def _gimbal(gimbal: Gimbal) -> dict[str, float]:
    values: dict[str, float] = {'MNT1_TYPE': 1}
    for name, axis in gimbal.items():
        values[f'MNT1_{name}_MIN'], values[f'MNT1_{name}_MAX'] = axis.limits_deg
        values |= {f'SERVO{axis.channel + 1}_{setting}': value for setting, value in (
            ('FUNCTION', _GIMBAL_FUNCTIONS[name]), ('MIN', 1000), ('MAX', 2000), ('TRIM', 1500),
            ('REVERSED', 0))}
    return values


def reading_paths(readings: Readings) -> dict[str, SensorPath]:
    paths = {f'RNGFND{number}_TYPE': SensorPath((_JSON_RANGE_FINDER, 0),
                                                'uses a range finder of its own')
             for number in range(1, len(readings.range_finders) + 1)}
    if readings.battery:
        paths['BATT_MONITOR'] = SensorPath((_ESC_MONITOR, 0), 'watches a battery of its own')
    if readings.flow:
        paths['FLOW_TYPE'] = SensorPath((_MAVLINK_FLOW, 0), 'uses a flow sensor of its own')
    return paths


def range_field(number: int, finder: RangeFinder) -> bytes:
    """For the line of JSON. It takes NaN for no data, and tells the limits by itself."""
    distance = finder.distance()
    if math.isinf(distance):
        distance = finder['max_range'] + 1 if distance > 0 else 0.0
    return b'"rng_%d":%.3f,' % (number, distance)


class ArduPilotFeed(Feed):
    _left_over = (0.0, 0.0)

    def send_flow(self, flow: Flow, period: float) -> None:
        """Older versions take only whole counts, which they multiply by the period.

        What is rounded off goes into the next sample, as it does in a real sensor's pixels.
        """
        x, y = flow.x / period + self._left_over[0], flow.y / period + self._left_over[1]
        self._left_over = x - round(x), y - round(y)
        counts = (min(max(round(part), -32767), 32767) for part in (x, y))
        self.sensor_port.optical_flow_send(self.now_us, 0, *counts, 0, 0,
                                           flow.quality or int(self._is_at_start), -1, flow.x,
                                           flow.y)

    @property
    def _is_at_start(self) -> bool:
        """Too near the ground to focus, it needs some quality all the same, or it fails safe."""
        assert self.readings.flow
        rise = self.link.avionics.true_motion().position[2] - self.link.start[2]
        return bool(abs(rise) < self.readings.flow['min_range'])

    def send_target(self, place: Vector) -> None:
        self.send_landing_target(mavlink.MAV_FRAME_BODY_FRD, place, place)
