"""PX4's optical-flow sensor, which Gazebo works out from the images of a camera on its link."""

import math
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE
from drone_sim.vehicle.importers.reading import left_out_if_wrong
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel
from drone_sim.vehicle.importers.writing import add, add_entries, placed
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

# Gazebo's cameras look along their x, and ours along its -z.
_CAMERA_FROM_SENSOR = Pose(rotation_from_rpy(np.array([0, -math.pi / 2, 0])))


def add_optical_flow(robot: ElementTree.Element, model: FlatModel, remarks: Remarks) -> None:
    """Take the first, unless the description has one of its own."""
    for name, link, scope in model.named_parts('link'):
        for sensor in filter(_is_optical_flow, link.children('sensor[@type="custom"]')):
            if robot.find('drone_sim/optical_flow') is not None:
                sensor.leave_out()
                continue
            with left_out_if_wrong(sensor, remarks, ''):
                camera = next(link.children('sensor[@name="flow_camera"]'), None)
                if camera is None:
                    raise sensor.error('its link has no camera named "flow_camera"; add one.')
                pose = model.pose_in_link(camera, scope, name, link) @ _CAMERA_FROM_SENSOR
                # It can't be quicker than its images.
                rate = min(part.fields().number_or('update_rate', 0, NOT_NEGATIVE) or math.inf
                           for part in (sensor, camera))
                if math.isinf(rate):
                    raise sensor.error('update_rate is missing; add it.')
                limits = _limits(camera)
                add(add_entries(robot), 'optical_flow', link=name, rate=rate, **placed(pose),
                    **limits)


def _is_optical_flow(sensor: Element) -> bool:
    """By its gz:type, whatever became of that prefix."""
    return any(name != 'type' and name.endswith('type') and value == 'optical_flow'
               and sensor.xml.get(name) for name, value in sensor.xml.attrib.items())


def _limits(camera: Element) -> dict[str, float]:
    """The defaults are SDF's."""
    clip = next(camera.children('camera/clip'), None)
    if clip is None:
        return {'min_range': 0.1, 'max_range': 100.0}
    near = clip.fields().number_or('near', 0.1, NOT_NEGATIVE)
    far = clip.fields().number_or('far', 100.0, POSITIVE)
    if far <= near:
        raise clip.error('far must be above near; raise it.')
    return {'min_range': near, 'max_range': far}
