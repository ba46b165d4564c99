"""The state of every vehicle at one instant."""

from drone_sim.physics.models import report
from drone_sim.quantity import Array


class State:
    """The body frame's origin at one instant. Later steps don't change it.

    Each attribute is a new array with one row per vehicle.
    """

    __slots__ = ('_rows',)

    def __init__(self, rows: Array) -> None:
        self._rows = rows

    @property
    def position(self) -> Array:
        """(count, 3) in m, world frame."""
        return self._rows[:, report.POSITION].copy()

    @property
    def velocity(self) -> Array:
        """(count, 3) in m/s, world frame."""
        return self._rows[:, report.VELOCITY].copy()

    @property
    def orientation(self) -> Array:
        """(count, 4): the xyzw quaternion that turns body vectors into world vectors."""
        return self._rows[:, report.ORIENTATION].copy()

    @property
    def angular_velocity(self) -> Array:
        """(count, 3) in rad/s, body frame."""
        return self._rows[:, report.ANGULAR_VELOCITY].copy()

    @property
    def specific_force(self) -> Array:
        """(count, 3) in m/s², body frame: what an ideal accelerometer reads, +g on z at rest."""
        return self._rows[:, report.SPECIFIC_FORCE].copy()

    @property
    def rpm(self) -> Array:
        """(count, rotors): the actual speeds."""
        return self._rows[:, report.REPORT_ROWS:].copy()
