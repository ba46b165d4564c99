"""Open-loop flights from logged states, on the logged rotor speeds, and how far they stray."""

from collections.abc import Mapping

import numpy as np

from drone_sim.analysis.playback import play
from drone_sim.logs.flights import Flights
from drone_sim.logs.repair.cable import hang_loads
from drone_sim.logs.repair.kinematics import rotation_between
from drone_sim.physics.model import STAGES, STEP, Phase
from drone_sim.physics.models.contact.cable_impulses import CABLE_IMPULSES
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    VELOCITY,
)
from drone_sim.physics.models.rotor.dc_motor import DC_MOTOR
from drone_sim.physics.models.rotor.motors import LOGGED_SPEEDS, MOTOR_LAG, MOTOR_LIMITS
from drone_sim.physics.order import LINKAGE, MODELS
from drone_sim.quantity import Array, Indices
from drone_sim.simulation import Simulation
from drone_sim.simulation.executive import lines_of
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.estimates import with_propellers_stated

# What is compared, with its unit.
ERRORS = {'position': 'm', 'velocity': 'm/s', 'attitude': 'rad', 'angular_velocity': 'rad/s'}

# A log's heights can have any origin, so the ground is out of reach unless it is set.
_NO_GROUND = {'ground.height': -1e5}
SPIN = lines_of([DC_MOTOR, MOTOR_LIMITS, MOTOR_LAG], STEP)
# What else runs after a step is contact and sensing.
_ON_COMMANDS = [*lines_of(MODELS, [Phase.BEFORE, *STAGES]), (CABLE_IMPULSES, Phase.AFTER)]
_ON_SPEEDS = [(LOGGED_SPEEDS if model is MOTOR_LAG else model, phase)
              for model, phase in _ON_COMMANDS if model is not MOTOR_LIMITS]


def as_flown(
    vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, count: int,
) -> Simulation:
    simulation = Simulation(with_propellers_stated(vehicle), count, flights.period, threads=1)
    unlimited = {f'rotor.{index}.max_rpm': 1e9 for index in range(len(vehicle.rotors))}
    simulation.update({**_NO_GROUND, **properties, **({} if flights.is_commanded else unlimited)})
    return simulation


class Rollouts:
    def __init__(
        self, vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, starts: Indices,
    ) -> None:
        self._flights, self._starts = flights, starts
        self.simulation = as_flown(vehicle, properties, flights, len(starts))
        # The logged angles have the servos' lag in them.
        self.simulation.update({f'servo.{index}.{name}': 0 for index in range(len(vehicle.servos))
                                for name in ('time_constant', 'integral_gain')})
        self._executive = self.simulation.batch.executive
        self._executive.tiles.separate(['servo.max_rate'])
        self._move_parts = self._executive.schedule(lines_of(LINKAGE, [Phase.OBSERVE]))

    def fly(self, marks: Indices, values: Mapping[str, float] | None = None) -> Array:
        """Return the motion after these counts of steps: (starts, marks, 13)."""
        flights, executive = self._flights, self._executive
        first = flights.motion[self._starts]
        if values:
            self.simulation.update(values)
        self.simulation.reset(first[:, POSITION], first[:, ORIENTATION], first[:, VELOCITY],
                              first[:, ANGULAR_VELOCITY],
                              flights.rpm[self._starts - flights.lead_in])
        if flights.servo_angles.size:
            executive.tiles.write('servo.angle', flights.servo_angles[self._starts])
            self._move_parts()
        if flights.swing is not None:
            hang_loads(executive.tiles, flights.swing[self._starts])
        motion = np.empty((len(marks), first.shape[1], len(first)))
        # A command holds from a step's start. A measured speed is reached by its end.
        arguments = (executive.program(SPIN),
                     executive.program(_ON_COMMANDS if flights.is_commanded else _ON_SPEEDS),
                     executive.programs(with_forces=False)[1], flights.rpm, flights.servo_angles,
                     self._starts, int(not flights.is_commanded), flights.lead_in, marks, motion)
        executive.bind(play, *arguments)(*arguments)
        executive.forget_state()
        return motion.transpose(2, 0, 1)


def deviations(flown: Array, logged: Array) -> Array:
    """(..., 4, 3): a vector for each of ERRORS. That of the attitude is the turn between them."""
    with np.errstate(all='ignore'):
        rotation = rotation_between(logged[..., ORIENTATION], flown[..., ORIENTATION])
        sine = np.sqrt((rotation[..., :3]**2).sum(axis=-1, keepdims=True)) + 1e-300
        angle = np.copysign(2 * np.arctan2(sine, abs(rotation[..., 3:])), rotation[..., 3:])
        difference = flown - logged
        return np.stack([difference[..., POSITION], difference[..., VELOCITY],
                         rotation[..., :3] * (angle / sine), difference[..., ANGULAR_VELOCITY]],
                        axis=-2)


def marks_up_to(steps: int, count: int) -> Indices:
    return np.unique(np.ceil(np.arange(1, count + 1) * steps / count).astype(np.intp))
