"""PX4's parameters and messages for the readings that only some vehicles have."""

import math

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot import FLOW, GNSS, MOTION_CAPTURE
from drone_sim.autopilot.ground_station.station import Station, new_protocol
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.options import Setup
from drone_sim.autopilot.readings.battery import Battery
from drone_sim.autopilot.readings.feed import RANGE_HZ, Feed, Protocol
from drone_sim.autopilot.readings.gimbal import Axis, Gimbal
from drone_sim.autopilot.readings.motion import Flow
from drone_sim.autopilot.readings.ranging import SECTORS, RangeFinder, centimetres
from drone_sim.kernel.lanes import Vector
from drone_sim.kernel.vectors import add, rotate

_GIMBAL_FUNCTIONS = {'ROLL': 420, 'PITCH': 421, 'YAW': 422}
_BATTERY_PERIOD_S, _MOST_CELLS, _NO_CELL = 0.1, 10, 65535
_CLEARANCE_M = 1.5  # from the vehicle's outline to an obstacle
_POSITION_AND_HEADING = 0b1011  # in EKF2_EV_CTRL


def reading_parameters(setup: Setup) -> dict[str, float]:
    """A whole number among them is an int."""
    readings, navigation = setup.readings, setup.options.navigation
    values: dict[str, float] = {}
    if battery := readings.battery:
        # Some versions take the time that is left to be 0, and would return, or pause, at once.
        values |= {'SIM_BAT_ENABLE': 0, 'BAT1_N_CELLS': battery.cells, 'COM_FLTT_LOW_ACT': 1}
    if finder := readings.downward_range_finder:
        values |= {'EKF2_RNG_DELAY': finder.delay_ms, **finder.position_parameters('EKF2_RNG_POS')}
    if flow := readings.flow:
        values |= {'EKF2_OF_CTRL': 1, 'EKF2_OF_DELAY': flow.delay_ms,
                   'SENS_FLOW_MINHGT': flow['min_range'], 'SENS_FLOW_MAXHGT': flow['max_range'],
                   'SENS_FLOW_MAXR': flow['max_flow'], **flow.position_parameters('EKF2_OF_POS')}
    if capture := readings.motion_capture:
        values |= {'EKF2_EV_DELAY': capture.delay_ms, 'EKF2_EV_CTRL': 0}
    if lidar := readings.lidar:
        values |= {'CP_DIST': _CLEARANCE_M + lidar.handle.outline_radius,
                   'CP_GO_NO_DATA': int(len(lidar.seen_sectors) < SECTORS)}
    if readings.marker_camera:
        values['RTL_PLD_MD'] = 1  # A return lands on a marker if it sees one.
    if readings.gimbal:
        values |= _gimbal(readings.gimbal)
    if navigation != GNSS:
        values |= {'SYS_HAS_GPS': 0, 'EKF2_GPS_CTRL': 0, 'EKF2_HGT_REF': 0}
    if navigation == FLOW:
        # If flow starts after the origin is set, this stays its error. At 10 m it never arms.
        values['EKF2_NOAID_NOISE'] = 2.0
    if navigation == MOTION_CAPTURE:
        values |= {'EKF2_EV_CTRL': _POSITION_AND_HEADING, 'EKF2_HGT_REF': 3, 'EKF2_OF_CTRL': 0}
    return values


def gimbal_reach_deg(axis: Axis) -> float:
    """Its range has the angle 0 in the middle."""
    return float(max(map(abs, axis.limits_deg)))


def _gimbal(gimbal: Gimbal) -> dict[str, float]:
    values: dict[str, float] = {'MNT_MODE_IN': 4, 'MNT_MODE_OUT': 0, 'MNT_DO_STAB': 1}
    for name, axis in gimbal.items():
        values[f'MNT_RANGE_{name}'] = 2 * gimbal_reach_deg(axis)
        values[f'PWM_MAIN_FUNC{axis.channel + 1}'] = _GIMBAL_FUNCTIONS[name]
    return values


class Px4Feed(Feed):
    def __init__(self, link: Link, sensor_port: Protocol, station: Station) -> None:
        companion = new_protocol(station, 0, mavlink.MAV_COMP_ID_ONBOARD_COMPUTER)
        super().__init__(link, sensor_port, companion)
        self._station, self._battery_at = station, 0.0
        for finder in self.readings.range_finders:
            self.add(finder, RANGE_HZ, self._send_range)

    def service(self) -> None:
        # It takes a battery only from its own system.
        self.companion_port.srcSystem = self._station.target[0]
        super().service()
        if self.readings.battery and self.link.time >= self._battery_at:
            self._battery_at = self.link.time + _BATTERY_PERIOD_S
            self._send_battery(self.readings.battery)

    def send_flow(self, flow: Flow, period: float) -> None:
        turns = (rate * period for rate in (flow.x, flow.y, *flow.angular_velocity))
        self.sensor_port.hil_optical_flow_send(self.now_us, 0, round(1e6 * period), *turns, 2500,
                                               flow.quality, 0, -1)

    def send_target(self, place: Vector) -> None:
        """It wants it in its own frame, so this goes by its estimate."""
        position = self._station.latest.get('LOCAL_POSITION_NED')
        attitude = self._station.latest.get('ATTITUDE_QUATERNION')
        if position and attitude:
            offset = rotate((attitude.q2, attitude.q3, attitude.q4, attitude.q1), place)
            self.send_landing_target(mavlink.MAV_FRAME_LOCAL_NED,
                                     add((position.x, position.y, position.z), offset), place)

    def _send_range(self, finder: RangeFinder) -> None:
        distance = finder.distance()
        if math.isnan(distance):
            return
        assert finder.orientation is not None
        nearest, furthest = centimetres(finder['min_range']), centimetres(finder['max_range'])
        reading = min(centimetres(max(distance, 0)), furthest + 1)
        half_yaw = finder.orientation * math.pi / 8  # It reads this only for the diagonals.
        self.sensor_port.distance_sensor_send(
            self.now_us // 1000 % 2**32, nearest, furthest, reading,
            mavlink.MAV_DISTANCE_SENSOR_LASER, self.readings.range_finders.index(finder),
            finder.orientation, 0, 0, 0, (math.cos(half_yaw), 0, 0, math.sin(half_yaw)),
            100 if math.isfinite(distance) else 1)

    def _send_battery(self, battery: Battery) -> None:
        cells = min(battery.cells, _MOST_CELLS)
        millivolts = min(round(1000 * battery['voltage'] / cells), _NO_CELL - 1)
        self.companion_port.battery_status_send(
            0, mavlink.MAV_BATTERY_FUNCTION_ALL, mavlink.MAV_BATTERY_TYPE_UNKNOWN, 25,
            [millivolts] * cells + [_NO_CELL] * (_MOST_CELLS - cells),
            min(round(100 * battery['current']), 32767), round(battery.used_mah), -1,
            round(100 * battery['charge']))
