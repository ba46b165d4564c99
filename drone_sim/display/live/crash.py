"""Telling a crash from the frames that the live view draws. The physics knows of no damage."""

import math

import numpy as np

from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.vehicle.pose import rotation_from_quaternion

_HARD_MPS = 2.0
_LONGEST_LAPSE_S = 0.3  # In any longer, its rotors might have slowed it as much.
_OVERTURNED = math.cos(math.radians(110))  # A tail-sitter stands at 90°.


class CrashDetector:
    """A crash is a hard hit, or touching something while upside down."""

    def __init__(self, handle: VehicleHandle) -> None:
        self._handle, self._radius = handle, radius_of(handle.vehicle)
        self.crashed_at: float | None = None
        self._time, self._velocity, self._collisions = -math.inf, np.zeros(3), 0.0

    def observe(self) -> None:
        handle, state = self._handle, self._handle.state
        velocity, collisions = state.velocity[0], handle.latest('collision.count')
        is_on_ground = handle.latest('on_ground')
        is_hard = False
        if 0 < handle.time - self._time < _LONGEST_LAPSE_S:
            change = velocity - self._velocity
            is_low = state.position[0, 2] - handle.latest('ground.height') < 2 * self._radius
            has_bounced = is_low and self._velocity[2] < 0 < velocity[2]
            if collisions > self._collisions:
                is_hard = bool(np.linalg.norm(change) > _HARD_MPS)
            elif is_on_ground or has_bounced:  # An aeroplane lands fast, but sinks slowly.
                is_hard = change[2] > _HARD_MPS
        is_touching = is_on_ground or handle.latest('collision.active')
        is_overturned = is_touching and (
            rotation_from_quaternion(state.orientation[0])[2, 2] < _OVERTURNED)
        if self.crashed_at is None and (is_hard or is_overturned):
            self.crashed_at = handle.time
        self._time, self._velocity, self._collisions = handle.time, velocity, collisions
