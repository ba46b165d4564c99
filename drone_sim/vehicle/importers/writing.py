"""Writing XML elements from numbers."""

from typing import Any
from xml.etree import ElementTree

import numpy as np

from drone_sim.vehicle.pose import Pose, rpy_from_quaternion


def add(parent: ElementTree.Element, tag: str, **attributes: Any) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {
        name: value if isinstance(value, str) else ' '.join(map(repr, np.ravel(value).tolist()))
        for name, value in attributes.items()})


def placed(pose: Pose) -> dict[str, object]:
    return {'xyz': pose.position + 0.0,
            'rpy': rpy_from_quaternion(pose.quaternion).round(15) + 0.0}
