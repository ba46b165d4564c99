"""The built-in controller's models by themselves, fed with a state from outside."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.kernel.vectors import ZERO, point_position, point_velocity, up_in_body
from drone_sim.physics.locations import Property
from drone_sim.physics.models.control.settings import GAINS, MODE, OFF, POSITION
from drone_sim.physics.models.control.tuning import default_gains, require_hover
from drone_sim.physics.order import FLIGHT_CONTROL
from drone_sim.quantity import Array
from drone_sim.simulation.properties import catalogue, locate
from drone_sim.simulation.running.executive import Executive
from drone_sim.simulation.running.loading import tiles_for
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.wheel import wheel_points

USUAL_PERIOD_S = 0.004
_TUNABLE = ('gravity', 'ground.height', 'rotor.known_loss', *(gain.name for gain in GAINS))


@dataclass(frozen=True)
class Setpoint:
    """A yaw of None leaves the heading where the controller has turned it to."""

    mode: float
    position: Sequence[float] = ZERO
    yaw: float | None = None
    velocity: Sequence[float] = ZERO
    acceleration: Sequence[float] = ZERO
    jerk: Sequence[float] = ZERO
    yaw_rate: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0
    angular_velocity: Sequence[float] = ZERO
    thrust: float = 0.0
    on_ground: bool = False


def tunable_properties(vehicle: Vehicle) -> dict[str, Property]:
    return {name: location.description for name, location in catalogue(vehicle).items()
            if location.quantity.name in _TUNABLE}


class Controller:
    """Its gains follow the period and the delay of its states, unless they were set."""

    def __init__(self, vehicle: Vehicle) -> None:
        require_hover(vehicle)
        self._vehicle, self._tuning = vehicle, (USUAL_PERIOD_S, 0.0, 0.0)
        self._supports = np.vstack([vehicle.contact_points, wheel_points(vehicle.wheels)])
        self._center = tuple(vehicle.center_of_mass.tolist())
        self._tiles = tiles_for(vehicle, 1, USUAL_PERIOD_S)
        self._known = catalogue(vehicle)
        self._executive = Executive(self._tiles, vehicle, 1, FLIGHT_CONTROL)
        self._executive.write({MODE.name: POSITION})
        self._chosen: dict[str, float] = {}
        self.properties = tunable_properties(vehicle)

    def read(self, name: str) -> float:
        location = locate(name, self._known)
        return float(self._tiles.first(location.quantity.field, location.within))

    def update(self, values: Mapping[str, float]) -> None:
        self._executive.write(values)
        self._chosen.update(values)

    def tune(self, period: float, delay: float = 0.0, margin: float = 0.0) -> None:
        """`margin` softens the gains as further delay would."""
        if not 0.8 < period / self._tuning[0] < 1.25 or (delay, margin) != self._tuning[1:]:
            self._tuning = period, delay, margin
            self._tiles.write('control_latency', delay)
            for field, gain in default_gains(self._vehicle, period, delay + margin).items():
                self._tiles.write(field, gain)
            self.update(self._chosen)

    def clearance(self, position: Vector, orientation: Quaternion) -> float:
        """Odometry doesn't say when the vehicle touches the ground, but its shape does."""
        points = self._supports
        lowest = (points[:, :3] @ up_in_body(orientation) - points[:, 3]).min()
        return float(position[2] + lowest - self._tiles.view('ground_height')[0, 0])

    def expected_wrench(self) -> Array:
        """The thrust and the torque of its commands so far, after the described lag."""
        view = self._tiles.view
        squares = view('rotor.expected_rpm')[0, 0]**2 * view('control_running')[0, 0]
        return np.append(squares @ view('rotor.known_thrust')[0, 0],
                         squares @ view('rotor.known_torque')[0, 0])

    def servo_commands(self) -> list[float]:
        """Of the latest command. NaN for a servo that doesn't steer."""
        return [angle if sign else math.nan for angle, sign in zip(
            self._tiles.value('servo.steer'), self._vehicle.steering, strict=True)]

    def forget(self) -> None:
        """Drop what was learnt, as after a jump."""
        self._tiles.view('control_running')[0, 0] = 0

    def command(self, position: Vector, orientation: Quaternion, velocity_world: Vector,
                rate: Vector, setpoint: Setpoint, period: float) -> Sequence[float]:
        """The rpm for this motion of the body frame's origin, `period` after the one before."""
        if setpoint.mode == OFF:
            self.forget()
            return [0.0] * len(self._vehicle.rotors)
        view, center = self._tiles.view, self._center
        view('position_world')[0, 0] = point_position(position, orientation, center)
        view('velocity_world')[0, 0] = point_velocity(velocity_world, orientation, rate, center)
        view('orientation')[0, 0] = orientation
        view('rate_body')[0, 0] = rate
        view('control_period')[0, 0] = period
        view(MODE.field)[0, 0] = setpoint.mode
        view('on_ground')[0, 0] = setpoint.on_ground
        for name in ('position', 'velocity', 'acceleration', 'jerk', 'yaw', 'yaw_rate', 'roll',
                     'pitch', 'angular_velocity', 'thrust'):
            if (value := getattr(setpoint, name)) is not None:
                view(f'setpoint_{name}')[0, 0] = value
        self._executive.advance(1)
        rpm: list[float] = view('rotor.command_rpm')[0, 0].tolist()
        return rpm
