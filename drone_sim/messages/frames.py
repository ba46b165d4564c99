"""A vehicle's TF frames: its body in the world, its links, and its sensors on those."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_sim.kernel.vectors import quaternion_product
from drone_sim.messages.motion import WORLD_FRAME, pose_numbers
from drone_sim.messages.sensors import sensors_that_are_on
from drone_sim.physics.models.motion.report import ORIENTATION, POSITION
from drone_sim.physics.sensors.messages import Fields
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.vehicle import Vehicle

LOAD_FRAME = 'slung_load'
_UNTURNED = [0.0, 0.0, 0.0, 1.0]

Edge = tuple[str, str]  # a parent frame and its child


def tf_fields(edges: Sequence[Edge], numbers: Sequence[float]) -> Fields:
    """The edges' positions and quaternions follow one another in `numbers`."""
    return {'transforms': [
        {'header': {'frame_id': parent}, 'child_frame_id': child,
         'transform': {'translation': numbers[7 * n:7 * n + 3],
                       'rotation': numbers[7 * n + 3:7 * n + 7]}}
        for n, (parent, child) in enumerate(edges)]}


def _links_of(vehicle: Vehicle) -> tuple[list[str], list[str]]:
    """Those on a joint that can move and that carries a sensor, and the fixed ones between."""
    carrying = {sensor.link for sensors in vehicle.sensors.values() for sensor in sensors}
    carrying |= {optic.link for optic in vehicle.optics}
    for link, attachment in reversed(list(vehicle.attachments.items())):
        if link in carrying:
            carrying.add(attachment.parent)
    moving, fixed, reached = [], [], {vehicle.body_frame}
    for link, attachment in vehicle.attachments.items():
        if attachment.is_fixed and attachment.parent in reached:
            fixed.append(link)
            reached.add(link)
        elif link in carrying:
            moving.append(link)
            reached.add(link)
    return moving, fixed


class VehicleFrames:
    """An estimator may place the body instead, and robot_state_publisher the links."""

    def __init__(self, handle: VehicleHandle, prefix: str = '', world_frame: str = WORLD_FRAME,
                 has_pose: bool = True, has_links: bool = True) -> None:
        self._handle, self._prefix, self._has_pose = handle, prefix, has_pose
        self.has_links, vehicle = has_links, handle.vehicle
        self._has_load = has_pose and bool(vehicle.slung_mass)
        self._moving, fixed = _links_of(vehicle) if has_links else ([], [])
        self._at_rest = {link: pose_numbers(vehicle.attachments[link].parent_from_link)
                         for link in (*self._moving, *fixed)}
        self._fixed, self._hinges = fixed, vehicle.linkage.by_joint
        self.edges: list[Edge] = []  # those that move
        if has_pose:
            self.edges.append((world_frame, prefix + vehicle.body_frame))
        if self._has_load:
            self.edges.append((world_frame, prefix + LOAD_FRAME))
        self.edges += map(self._edge_to, self._moving)

    def poses(self, report: Any) -> list[float]:
        """Of the edges that move."""
        numbers = report[POSITION] + report[ORIENTATION] if self._has_pose else []
        if self._has_load:  # It is a point, so its frame has the world's axes.
            numbers += self._handle.latest('slung_load.position') + _UNTURNED
        for link in self._moving:
            numbers += self._link_pose(link)
        return numbers

    def static(self) -> Fields:
        """Each frame that a sensor has besides its link's, and the fixed links."""
        vehicle, poses = self._handle.vehicle, {}
        sensors = [source.sensor for source in sensors_that_are_on(self._handle)]
        mounts = {sensor.frame: (sensor.link, sensor.body_from_sensor)
                  for sensor in sensors if not sensor.is_link_frame}
        mounts |= {optic.frame: (optic.link, optic.body_from_frame) for optic in vehicle.optics}
        for frame, (link, body_from_frame) in mounts.items():
            parent, pose = vehicle.linkage.mount(link, vehicle.body_frame, body_from_frame)
            poses[self._prefix + parent, self._prefix + frame] = pose_numbers(pose)
        poses |= {self._edge_to(link): self._at_rest[link] for link in self._fixed}
        return tf_fields(list(poses), [number for pose in poses.values() for number in pose])

    def _edge_to(self, link: str) -> Edge:
        return self._prefix + self._handle.vehicle.attachments[link].parent, self._prefix + link

    def _link_pose(self, link: str) -> list[float]:
        """A joint without a servo is at zero, as it is for the sensor's readings."""
        vehicle, at_rest = self._handle.vehicle, self._at_rest[link]
        hinge = self._hinges.get(vehicle.attachments[link].joint)
        if hinge is None:
            return at_rest
        half = hinge.multiplier * self._handle.latest('servo.angle')[hinge.servo] / 2
        axis = hinge.axis @ vehicle.linkage.body_from_link[link].rotation
        turn: Any = (*(np.sin(half) * axis).tolist(), float(np.cos(half)))
        rest: Any = at_rest[3:]
        return [*at_rest[:3], *quaternion_product(rest, turn)]
