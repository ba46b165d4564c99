"""Sending readings over MAVLink as they fall due. The firmwares differ in some of the messages."""

import abc
import math
from collections.abc import Callable
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot.link import Link
from drone_sim.autopilot.readings.device import Device
from drone_sim.autopilot.readings.marker import MarkerCamera
from drone_sim.autopilot.readings.motion import Flow, FlowSensor, MotionCapture
from drone_sim.autopilot.readings.ranging import SECTOR_DEG, Lidar, centimetres
from drone_sim.kernel.lanes import Vector

# The firmwares use no more, and an image or a scan takes long.
POSE_HZ, FLOW_HZ, RANGE_HZ, SCAN_HZ, MARKER_HZ = 50, 50, 50, 10, 15
_VARIANCES = (0, 6, 11, 15, 18, 20)  # the diagonal, in the upper triangle of a covariance

Protocol = Any  # pymavlink's has no types


class Feed(abc.ABC):
    def __init__(self, link: Link, sensor_port: Protocol, companion_port: Protocol) -> None:
        """A firmware takes some messages only as from a companion computer."""
        self.link, self.sensor_port, self.companion_port = link, sensor_port, companion_port
        self.readings = readings = link.setup.readings
        self._senders: list[tuple[Device, float, Callable[[Any], None]]] = []
        self._flow_time = 0.0
        self.add(readings.flow, FLOW_HZ, self._send_flow)
        self.add(readings.motion_capture, POSE_HZ, self._send_pose)
        self.add(readings.lidar, SCAN_HZ, self._send_scan)
        self.add(readings.marker_camera, MARKER_HZ, self._send_marker)

    @abc.abstractmethod
    def send_flow(self, flow: Flow, period: float) -> None: ...

    @abc.abstractmethod
    def send_target(self, place: Vector) -> None:
        """It is forward, right and down from the vehicle."""

    @property
    def now_us(self) -> int:
        return round(1e6 * self.link.time)

    def add(self, device: Device | None, highest_rate: float, send: Callable[[Any], None]) -> None:
        if device:
            self._senders.append((device, highest_rate, send))

    def service(self) -> None:
        for device, highest_rate, send in self._senders:
            if self.link.avionics.is_due(device.kind, device.index, highest_rate):
                send(device)

    def _send_flow(self, sensor: FlowSensor) -> None:
        before, self._flow_time = self._flow_time, self.link.time
        if before and (flow := sensor.read()):
            self.send_flow(flow, self._flow_time - before)

    def _send_pose(self, capture: MotionCapture) -> None:
        if pose := capture.read():
            (position, attitude), covariance = pose, [0.0] * 21
            errors = capture.errors
            for number, index in enumerate(_VARIANCES):
                covariance[index] = errors[number // 3]**2
            self.sensor_port.vision_position_estimate_send(self.now_us, *position, *attitude,
                                                           covariance)

    def _send_scan(self, lidar: Lidar) -> None:
        self.companion_port.obstacle_distance_send(
            self.now_us, mavlink.MAV_DISTANCE_SENSOR_LASER, lidar.distances_cm(), SECTOR_DEG,
            centimetres(lidar['min_range']), centimetres(lidar['max_range']), SECTOR_DEG, 0,
            mavlink.MAV_FRAME_BODY_FRD)

    def _send_marker(self, camera: MarkerCamera) -> None:
        if self.link.status.is_armed and (place := camera.target()):
            self.send_target(place)

    def send_landing_target(self, frame: int, place: Vector, seen: Vector) -> None:
        """`seen` is from the vehicle, and `place` in the message's frame."""
        forward, right, down = seen
        self.companion_port.landing_target_send(
            self.now_us, 0, frame, math.atan2(right, down), math.atan2(-forward, down),
            math.hypot(*seen), 0, 0, *place, (1, 0, 0, 0),
            mavlink.LANDING_TARGET_TYPE_VISION_FIDUCIAL, 1)
