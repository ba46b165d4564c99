"""What the package's nodes, launch file and tests share."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from ament_index_python import get_package_share_directory
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from scipy.spatial.transform import Rotation

GRAVITY = np.array([0, 0, 9.80665])


def description() -> str:
    return str(Path(get_package_share_directory('my_drone'), 'urdf', 'my_drone.urdf.xacro'))


def seconds(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def vector(message: Any) -> np.ndarray:
    return np.array([message.x, message.y, message.z])


def rotation(message: Any) -> Rotation:
    return Rotation.from_quat([message.x, message.y, message.z, message.w])


def spin(make_node: Callable[[], Node]) -> None:
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(make_node())
