"""A camera's CameraInfo."""

import numpy as np

from drone_sim.physics.sensors.messages import Fields
from drone_sim.vehicle.optics.lens import Rectification
from drone_sim.vehicle.parts.optics import Optic


def camera_info(optic: Optic) -> Fields:
    """All but the header."""
    lens = optic.lens
    assert lens, 'A lidar has no CameraInfo.'
    rectification = optic.rectification or Rectification(np.eye(3), lens.matrix @ np.eye(3, 4))
    return {'height': optic.rows, 'width': optic.columns, 'distortion_model': lens.model,
            'd': np.array(lens.distortion), 'k': lens.matrix.ravel(),
            'r': rectification.rotation.flatten(), 'p': rectification.projection.flatten()}
