"""Open-loop flights from logged states, on the logged rotor speeds, and how far they stray."""

from collections.abc import Mapping

import numpy as np

from drone_sim.logs.flights import Flights
from drone_sim.logs.repair.kinematics import rotation_between
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    VELOCITY,
)
from drone_sim.quantity import Array, Indices
from drone_sim.simulation import Simulation
from drone_sim.simulation.rigs.playback import Playback
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.estimates import with_propellers_stated

# What is compared, with its unit.
ERRORS = {'position': 'm', 'velocity': 'm/s', 'attitude': 'rad', 'angular_velocity': 'rad/s'}

# A log's heights can have any origin, so the ground is out of reach unless it is set.
_NO_GROUND = {'ground.height': -1e5}


def as_flown(
    vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, count: int,
) -> Simulation:
    simulation = Simulation(with_propellers_stated(vehicle), count, flights.period, threads=1)
    unlimited = {f'rotor.{index}.max_rpm': 1e9 for index in range(len(vehicle.rotors))}
    simulation.update({**_NO_GROUND, **properties, **({} if flights.is_commanded else unlimited)})
    simulation['earth.round'] = 0  # The balance of forces takes one gravity for the whole log.
    return simulation


def start_from(simulation: Simulation, motion: Array, rpm: Array | float = 0) -> None:
    simulation.reset(motion[:, POSITION], motion[:, ORIENTATION], motion[:, VELOCITY],
                     motion[:, ANGULAR_VELOCITY], rpm)


class Rollouts:
    def __init__(
        self, vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, starts: Indices,
    ) -> None:
        self._flights, self._starts = flights, starts
        self.simulation = as_flown(vehicle, properties, flights, len(starts))
        # The logged angles have the servos' lag in them.
        self.simulation.update({f'servo.{index}.{name}': 0 for index in range(len(vehicle.servos))
                                for name in ('time_constant', 'integral_gain')})
        self._playback = Playback(self.simulation, flights.rpm, flights.servo_angles,
                                  flights.is_commanded, flights.lead_in)

    def fly(self, marks: Indices, values: Mapping[str, float] | None = None) -> Array:
        """Return the motion after these counts of steps: (starts, marks, 13)."""
        flights, starts = self._flights, self._starts
        if values:
            self.simulation.update(values)
        start_from(self.simulation, flights.motion[starts], flights.rpm[starts - flights.lead_in])
        return self._playback.fly(starts, flights.swing, marks)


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
