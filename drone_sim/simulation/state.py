"""The state of every vehicle at one instant."""

from collections.abc import Sequence
from typing import Any

from drone_sim.physics.models.motion import report
from drone_sim.quantity import Array

PART_STARTS = (*(part.start for part in (
    report.POSITION, report.VELOCITY, report.ORIENTATION, report.ANGULAR_VELOCITY,
    report.SPECIFIC_FORCE)), report.REPORT_ROWS)


class State:
    """The body frame's origin at one instant. Later steps don't change it.

    Each attribute is a new array with one row per vehicle.
    """

    __slots__ = ('_keys', '_numbers')

    def __init__(self, numbers: Any, keys: Sequence[Any]) -> None:
        """`keys` say where each part is among the numbers."""
        self._numbers, self._keys = numbers, keys

    @property
    def position(self) -> Array:
        """(count, 3) in m, world frame."""
        return self._numbers[self._keys[0]]

    @property
    def velocity(self) -> Array:
        """(count, 3) in m/s, world frame."""
        return self._numbers[self._keys[1]]

    @property
    def orientation(self) -> Array:
        """(count, 4): the xyzw quaternion that turns body vectors into world vectors."""
        return self._numbers[self._keys[2]]

    @property
    def angular_velocity(self) -> Array:
        """(count, 3) in rad/s, body frame."""
        return self._numbers[self._keys[3]]

    @property
    def specific_force(self) -> Array:
        """(count, 3) in m/s², body frame: what an ideal accelerometer reads, +g on z at rest."""
        return self._numbers[self._keys[4]]

    @property
    def rpm(self) -> Array:
        """(count, rotors): the actual speeds."""
        return self._numbers[self._keys[5]]
