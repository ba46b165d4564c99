"""The model's forces and torques at logged states, beside those that the logged motion shows.

Nothing is integrated, so an error in one constant can't hide in another over a flight. All is
given between neighbouring samples, where their difference is the derivative.
"""

import itertools
from collections.abc import Mapping

import numpy as np

from drone_sim.analysis.playback import spin
from drone_sim.errors import import_extra
from drone_sim.fit.rollouts import SPIN, as_flown
from drone_sim.kernel.vectors import rotate_back
from drone_sim.logs.flights import Flights
from drone_sim.logs.repair.cable import hang_loads
from drone_sim.physics.model import Phase
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    VELOCITY,
)
from drone_sim.physics.models.rotor.battery import BATTERY, BROWNOUT
from drone_sim.physics.models.rotor.rotor_inertia import ROTOR_MOMENTUM
from drone_sim.physics.order import FORCE_MODELS
from drone_sim.quantity import Array, Mask
from drone_sim.simulation.executive import lines_of
from drone_sim.simulation.settings import write_properties
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.mass import inertia_matrix
from drone_sim.vehicle.pose import on_rows

LONGEST_DELAY_S = 0.05
_LONGEST_PIECE_S, _SHORTEST_PIECE_S = 4.0, 0.25
_MOST_SAMPLES = 50_000
# The momentum is noted once the servos have tilted the rotors.
_LINES = [*lines_of(FORCE_MODELS, [Phase.OBSERVE]), (ROTOR_MOMENTUM, Phase.BEFORE)]
# The battery's sag limits the speeds.
_SPIN = [(BROWNOUT, Phase.BEFORE), *SPIN, (BATTERY, Phase.AFTER)]
_MOTION_FIELDS = {'position_world', 'velocity_world', 'start_velocity'}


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
        self._left = np.flatnonzero(~np.isin(self._rows, [each[-1] for each in pieces]))
        ends = np.cumsum([0, *(len(each) - 1 for each in pieces)])
        self.spans = [slice(*pair) for pair in itertools.pairwise(ends.tolist())]
        self.samples = self._rows[self._left]
        self.logs = np.searchsorted([span.stop for _, span in flights.logs],
                                    [each.start for each in pieces], 'right')
        self._log_of_row = np.repeat(self.logs, [*map(len, pieces)])

        # Constants are worked out on one vehicle, and then copied to all at no cost.
        self.model = as_flown(vehicle, properties, flights, 1)
        if self.model['battery.capacity_ah'][0]:  # Logs don't say when it was charged.
            self.model['battery.capacity_ah'] = 1e9
        many = as_flown(vehicle, properties, flights, len(self._rows))
        motion = flights.motion[self._rows]
        many.reset(motion[:, POSITION], motion[:, ORIENTATION], motion[:, VELOCITY],
                   motion[:, ANGULAR_VELOCITY])
        self._executive = many.batch.executive
        self._hang_loads()
        self._evaluate = self._executive.schedule(_LINES)
        self._orientation, self._gravity = motion[:, ORIENTATION], (0, 0, self.model['gravity'][0])
        self._values: dict[str, float] = {}

        self.rate = self._between(motion[:, ANGULAR_VELOCITY])
        self.angular_acceleration = self._slope(motion[:, ANGULAR_VELOCITY])
        wind = self.model.batch.tiles.read('wind')
        self.airspeed = self._between(self._in_body(motion[:, VELOCITY] - wind))
        rise = self._slope(motion[:, VELOCITY]) + self._gravity
        derived = sum(on_rows(rotate_back, self._orientation[self._left + side], rise)
                      for side in (0, 1)) / 2
        felt = self._between(flights.specific_force[self._rows])
        self.has_accelerometer = bool(np.isfinite(felt).any())
        self.specific_force = np.where(np.isfinite(felt), felt, derived)
        self.follow_speeds()

    def set_constants(self, values: Mapping[str, float]) -> None:
        batch, tiles = self.model.batch, self._executive.tiles
        changed = dict(values.items() - self._values.items())
        fields = write_properties(batch.tiles, batch.vehicle, batch.catalogue, changed)
        self._values |= changed
        batch.executive.refresh(fields)
        for field in fields - _MOTION_FIELDS:
            tiles.write(field, batch.tiles.read(field)[0])
        self._executive.refresh(fields)
        if 'center_of_mass' in fields:  # The hook has moved.
            self._hang_loads()

    def _hang_loads(self) -> None:
        if self.flights.swing is not None:
            hang_loads(self._executive.tiles, self.flights.swing[self._rows])

    def follow_speeds(self) -> None:
        """After the delays or the lag have changed."""
        flights, rpm = self.flights, self.flights.rpm
        if flights.is_commanded:
            executive = self.model.batch.executive
            self.model.reset((0, 0, 0), rpm=rpm[0])
            arguments = executive.program(_SPIN), flights.rpm, (rpm := np.empty_like(rpm))
            executive.bind(spin, *arguments)(*arguments)
        places = self._rows - self.delays[self._log_of_row] / flights.period
        # A straight line between samples would take away some of what is quick.
        spline = import_extra('scipy.ndimage', 'fit').map_coordinates
        for field, columns in (('rotor.rpm', rpm.T), ('servo.angle', flights.servo_angles.T)):
            if len(columns):
                self._executive.tiles.write(field, np.column_stack(
                    [spline(column, [places], order=3, mode='nearest') for column in columns]))

    def loads(self) -> tuple[Array, Array]:
        """The model's specific force, and its torque less what the logged turning takes."""
        tiles = self._executive.tiles
        self._evaluate()
        residual = (self._between(tiles.read('angular_acceleration_body'))
                    - self.angular_acceleration) @ self.inertia
        if ROTOR_MOMENTUM in self._executive.on:
            residual -= self._slope(tiles.read('start_momentum'))
        force = self._in_body(tiles.read('acceleration_world') + self._gravity)
        return self._between(force), residual

    @property
    def inertia(self) -> Array:
        return np.asarray(inertia_matrix(self.model.batch.tiles.read('inertia'))[0])

    def _in_body(self, vectors: Array) -> Array:
        return on_rows(rotate_back, self._orientation, vectors)

    def _between(self, values: Array) -> Array:
        return np.asarray((values[1:] + values[:-1]).take(self._left, axis=0) / 2)

    def _slope(self, values: Array) -> Array:
        return np.asarray(np.diff(values, axis=0).take(self._left, axis=0) / self.flights.period)


def pieces_of(flights: Flights, within: Mask) -> list[range]:
    """Runs of usable samples. Of too many, each log keeps those in which it turns the most."""
    period, margin = flights.period, round(LONGEST_DELAY_S / flights.period)
    flaws = np.convolve(~flights.usable, np.ones(2 * margin + flights.lead_in + 1))[margin:]
    edges = np.flatnonzero(np.diff(within & (flaws[:len(within)] == 0), prepend=False,
                                   append=False))
    pieces = [range(*pair) for start, stop in edges.reshape(-1, 2).tolist()
              if (stop - start) * period >= _SHORTEST_PIECE_S for pair in itertools.pairwise(
                  np.linspace(start, stop, int((stop - start) * period / _LONGEST_PIECE_S) + 2)
                  .astype(int).tolist())]
    if (share := _MOST_SAMPLES / max(sum(map(len, pieces)), 1)) >= 1:
        return pieces
    kept = []
    for _, span in flights.logs:
        own = sorted((each for each in pieces if span.start <= each.start < span.stop),
                     key=lambda each: -flights.motion[each, ANGULAR_VELOCITY].std(axis=0).sum())
        kept += own[:int(share * len(own)) + 1]
    return sorted(kept, key=lambda each: each.start)
