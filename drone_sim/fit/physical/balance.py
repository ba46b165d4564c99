"""The model's forces and torques at logged states, beside those that the logged motion shows.

Nothing is integrated, so an error in one constant can't hide in another over a flight. All is
given between neighbouring samples, where their difference is the derivative.
"""

import itertools
from collections.abc import Mapping

import numpy as np

from drone_sim.errors import import_extra
from drone_sim.fit.rollouts import as_flown, start_from
from drone_sim.kernel.vectors import rotate_back
from drone_sim.logs.flights import Flights
from drone_sim.logs.repair.faults import runs
from drone_sim.physics.models.motion.report import ANGULAR_VELOCITY, ORIENTATION, VELOCITY
from drone_sim.quantity import XYZ, Array, Mask
from drone_sim.simulation.rigs.playback import ForceProbe, rotor_speeds
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows

LONGEST_DELAY_S = 0.05
_LONGEST_PIECE_S, _SHORTEST_PIECE_S = 4.0, 0.25
_MOST_SAMPLES = 50_000


class Balance:
    """It covers pieces of the flights, end to end. `spans` says where each is in the results."""

    def __init__(
        self, vehicle: Vehicle, properties: Mapping[str, float], flights: Flights,
        pieces: list[range],
    ) -> None:
        self.flights, self.delays = flights, np.zeros(len(flights.logs))
        self._rows = np.concatenate(pieces)
        self.has_delay = np.zeros(len(flights.logs), bool)
        # Each sample but the last of its piece.
        self._left = np.flatnonzero(~np.isin(self._rows, [piece[-1] for piece in pieces]))
        ends = np.cumsum([0, *(len(piece) - 1 for piece in pieces)])
        self.spans = [slice(*pair) for pair in itertools.pairwise(ends.tolist())]
        self.samples = self._rows[self._left]
        self.logs = np.searchsorted([span.stop for _, span in flights.logs],
                                    [piece.start for piece in pieces], 'right')
        self._log_of_row = np.repeat(self.logs, [*map(len, pieces)])

        self.model = as_flown(vehicle, properties, flights, 1)
        if self.model['battery.capacity_ah'][0]:  # Logs don't say when it was charged.
            self.model['battery.capacity_ah'] = 1e9
        many = as_flown(vehicle, properties, flights, len(self._rows))
        motion = flights.motion[self._rows]
        start_from(many, motion)
        swing = None if flights.swing is None else flights.swing[self._rows]
        self._probe = ForceProbe(self.model, many, swing)
        self._orientation, self._gravity = motion[:, ORIENTATION], (0, 0, self.model['gravity'][0])
        self._values: dict[str, float] = {}

        self.rate = self._between(motion[:, ANGULAR_VELOCITY])
        self.angular_acceleration = self._slope(motion[:, ANGULAR_VELOCITY])
        wind = np.column_stack([self.model[f'wind.{axis}'] for axis in XYZ])
        self.airspeed = self._between(self._in_body(motion[:, VELOCITY] - wind))
        rise = self._slope(motion[:, VELOCITY]) + self._gravity
        derived = sum(on_rows(rotate_back, self._orientation[self._left + side], rise)
                      for side in (0, 1)) / 2
        felt = self._between(flights.specific_force[self._rows])
        self.has_accelerometer = bool(np.isfinite(felt).any())
        self.specific_force = np.where(np.isfinite(felt), felt, derived)
        self.follow_speeds()

    def set_constants(self, values: Mapping[str, float]) -> None:
        changed = dict(values.items() - self._values.items())
        self._probe.set_constants(changed)
        self._values |= changed

    def follow_speeds(self) -> None:
        """After the delays or the lag have changed."""
        flights = self.flights
        rpm = rotor_speeds(self.model, flights.rpm) if flights.is_commanded else flights.rpm
        places = self._rows - self.delays[self._log_of_row] / flights.period
        self._probe.set_parts(_between_rows(rpm, places),
                              _between_rows(flights.servo_angles, places))

    def loads(self) -> tuple[Array, Array]:
        """The model's specific force, and its torque less what the logged turning takes."""
        linear, angular = self._probe.accelerations()
        residual = (self._between(angular) - self.angular_acceleration) @ self.inertia
        if (momentum := self._probe.rotor_momentum()) is not None:
            residual -= self._slope(momentum)
        return self._between(self._in_body(linear + self._gravity)), residual

    @property
    def inertia(self) -> Array:
        return self._probe.inertia

    @property
    def center_of_mass(self) -> Array:
        return np.array([self.model[f'center_of_mass.{axis}'][0] for axis in XYZ])

    def _in_body(self, vectors: Array) -> Array:
        return on_rows(rotate_back, self._orientation, vectors)

    def _between(self, values: Array) -> Array:
        return (values[1:] + values[:-1]).take(self._left, axis=0) / 2

    def _slope(self, values: Array) -> Array:
        return np.diff(values, axis=0).take(self._left, axis=0) / self.flights.period


def _between_rows(values: Array, places: Array) -> Array:
    """By a spline, since a straight line between samples would take away some of what is quick."""
    spline = import_extra('scipy.ndimage', 'fit').map_coordinates
    found = np.empty((len(places), values.shape[1]))
    for index, column in enumerate(values.T):
        found[:, index] = spline(column, [places], order=3, mode='nearest')
    return found


def pieces_of(flights: Flights, within: Mask) -> list[range]:
    """Runs of usable samples. Of too many, each log keeps those in which it turns the most."""
    period, margin = flights.period, round(LONGEST_DELAY_S / flights.period)
    flaws = np.convolve(~flights.usable, np.ones(2 * margin + flights.lead_in + 1))[margin:]
    pieces = []
    for start, stop in runs(within & (flaws[:len(within)] == 0)):
        if (duration := (stop - start) * period) >= _SHORTEST_PIECE_S:
            edges = np.linspace(start, stop, int(duration / _LONGEST_PIECE_S) + 2).astype(int)
            pieces += [range(*pair) for pair in itertools.pairwise(edges.tolist())]
    if (share := _MOST_SAMPLES / max(sum(map(len, pieces)), 1)) >= 1:
        return pieces
    kept = []
    for _, span in flights.logs:
        of_log = sorted((piece for piece in pieces if span.start <= piece.start < span.stop),
                     key=lambda piece: -flights.motion[piece, ANGULAR_VELOCITY].std(axis=0).sum())
        kept += of_log[:int(share * len(of_log)) + 1]
    return sorted(kept, key=lambda piece: piece.start)
