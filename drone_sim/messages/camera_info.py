"""A camera's CameraInfo."""

import numpy as np

from drone_sim.physics.sensors.messages import Fields
from drone_sim.vehicle.parts.optics import Optic


def camera_info(optic: Optic) -> Fields:
    """All but the header."""
    lens = optic.lens
    assert lens
    projection = np.column_stack([lens.matrix, np.zeros(3)])
    return {'height': optic.rows, 'width': optic.columns, 'distortion_model': lens.model,
            'd': np.array(lens.distortion), 'k': lens.matrix.ravel(), 'r': np.eye(3).ravel(),
            'p': projection.ravel()}
