"""Which readings a vehicle has for a firmware, and which of them that firmware cannot take."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from drone_sim.autopilot import FLOW, MOTION_CAPTURE
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.readings.battery import Battery
from drone_sim.autopilot.readings.device import Device
from drone_sim.autopilot.readings.gimbal import Gimbal, carried_camera, gimbal_of
from drone_sim.autopilot.readings.marker import MarkerCamera, sheets_in
from drone_sim.autopilot.readings.motion import FlowSensor, MotionCapture
from drone_sim.autopilot.readings.ranging import (
    DOWN,
    MOST_MISALIGNMENT_DEG,
    Lidar,
    RangeFinder,
)
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.parts.sensors import Sensor
from drone_sim.vehicle.pose import Pose

# The fields of Readings, and what a user calls them.
KINDS = {'battery': 'the battery', 'range_finders': 'the range finder',
         'flow': 'the optical flow', 'motion_capture': 'the motion capture', 'lidar': 'the lidar',
         'marker_camera': 'the landing marker', 'gimbal': 'the gimbal'}
FOR_HOVERING = {'lidar', 'marker_camera'}
MOST_RANGE_FINDERS = 4
_DOWNWARD = 0.7  # of a camera's axis, for landing
_UPRIGHT = 0.98  # of a flow sensor's z axis

SomeDevice = TypeVar('SomeDevice', bound=Device)


@dataclass(eq=False)
class Readings:
    battery: Battery | None = None
    range_finders: list[RangeFinder] = field(default_factory=list)  # the downward ones first
    flow: FlowSensor | None = None
    motion_capture: MotionCapture | None = None
    lidar: Lidar | None = None
    marker_camera: MarkerCamera | None = None
    gimbal: Gimbal | None = None
    left_out: list[str] = field(default_factory=list)  # each with the reason

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in KINDS if getattr(self, kind)]

    @property
    def downward_range_finder(self) -> RangeFinder | None:
        return next((finder for finder in self.range_finders if finder.orientation == DOWN), None)

    def missing_for(self, navigation: str) -> str:
        if navigation == FLOW and not (self.flow and self.downward_range_finder):
            return 'an optical_flow and a range_finder that look down'
        if navigation == MOTION_CAPTURE and not self.motion_capture:
            return 'a motion_capture'
        return ''


def readings_of(handle: VehicleHandle, airframe: Airframe, taken: Collection[str]) -> Readings:
    """As its properties are now, of the kinds that are `taken`."""
    search = _Search(handle, airframe)
    found = Readings(
        Battery(handle) if handle.latest('battery.capacity_ah') else None, search.range_finders(),
        search.flow(), search.motion_capture(), search.lidar(), search.marker_camera(),
        search.gimbal())
    refused = [f'{KINDS[kind]}, for which it has no input'
               for kind in found.kinds if kind not in taken]
    return Readings(**{kind: getattr(found, kind) for kind in found.kinds if kind in taken},
                    left_out=search.left_out + refused)


class _Search:
    def __init__(self, handle: VehicleHandle, airframe: Airframe) -> None:
        self._handle, self._airframe, self._vehicle = handle, airframe, handle.vehicle
        self._nose_from_body = Pose(airframe.body_from_nose, handle.vehicle.center_of_mass).inverse
        self.left_out: list[str] = []

    def range_finders(self) -> list[RangeFinder]:
        usable = []
        for finder in (*self._devices(RangeFinder, 'range_finder'),
                       *self._devices(RangeFinder, 'lidar', has_one_ray=True)):
            if finder.orientation is None:
                self._leave_out(finder, f'is over {MOST_MISALIGNMENT_DEG}° from looking up, down, '
                                'or level at a multiple of 45°')
            else:
                usable.append(finder)
        usable.sort(key=lambda finder: finder.orientation != DOWN)
        for finder in usable[MOST_RANGE_FINDERS:]:
            self._leave_out(finder, f'is past the limit of {MOST_RANGE_FINDERS} range finders')
        return usable[:MOST_RANGE_FINDERS]

    def flow(self) -> FlowSensor | None:
        usable = []
        for sensor in self._devices(FlowSensor, 'optical_flow'):
            if sensor.nose_from_sensor.rotation[2, 2] < _UPRIGHT:
                self._leave_out(sensor, 'does not look straight down')
            else:
                usable.append(sensor)
        return self._first(usable)

    def motion_capture(self) -> MotionCapture | None:
        return self._first(list(self._devices(MotionCapture, 'motion_capture')))

    def lidar(self) -> Lidar | None:
        usable = []
        for lidar in self._devices(Lidar, 'lidar'):
            if len(lidar.seen_sectors):
                usable.append(lidar)
            else:
                self._leave_out(lidar, 'has no level rays')
        return self._first(usable)

    def marker_camera(self) -> MarkerCamera | None:
        """Cameras have other uses, so nothing is said of those that don't serve."""
        if not sheets_in(self._handle.batch.engine.world):
            return None
        cameras = [camera for camera in self._devices(MarkerCamera, 'camera')
                   if -camera.nose_from_sensor.rotation[2, 0] > _DOWNWARD]
        return cameras[0] if cameras else None

    def gimbal(self) -> Gimbal | None:
        camera = carried_camera(self._airframe)
        if not camera or not self._airframe.wiring.servos:
            return None
        gimbal = gimbal_of(self._airframe, camera)
        if not gimbal:
            self.left_out.append(f'the gimbal of {camera.prefix}, whose joints are not a roll, a '
                                 'pitch and a yaw from a camera that looks ahead or down')
        return gimbal

    def _parts(self, kind: str) -> tuple[Sensor, ...] | tuple[Optic, ...]:
        return self._vehicle.optics if kind == 'optic' else self._vehicle.sensors_of(kind)

    def _devices(self, device_class: type[SomeDevice], element: str, has_one_ray: bool = False,
                 ) -> Iterator[SomeDevice]:
        """Those that are on, and fixed to the body."""
        kind = 'optic' if element in ('camera', 'lidar') else element
        parts: tuple[Sensor | Optic, ...] = self._parts(kind)
        for index, part in enumerate(parts):
            if isinstance(part, Optic) and (
                    part.kind != element or (part.rows * part.columns == 1) != has_one_ray):
                continue
            device = device_class(self._handle, kind, index,
                                  self._nose_from_body @ part.body_from_sensor)
            if not device['rate']:
                continue
            if part.link not in self._vehicle.linkage.hinge_of:
                yield device
            elif element != 'camera':
                self._leave_out(device, 'is moved by a servo')

    def _first(self, devices: list[SomeDevice]) -> SomeDevice | None:
        for device in devices[1:]:
            self._leave_out(device, 'is not the first of its kind')
        return devices[0] if devices else None

    def _leave_out(self, device: Device, reason: str) -> None:
        part = self._parts(device.kind)[device.index]
        name = part.prefix if isinstance(part, Optic) else part.prefixes[-1]
        self.left_out.append(f'{name}, which {reason}')
