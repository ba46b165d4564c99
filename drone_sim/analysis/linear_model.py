"""Steady flight at an airspeed, and the linear model there, from the simulator's own equations."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.analysis.polar import polar_of
from drone_sim.analysis.trim import trim
from drone_sim.errors import InputError
from drone_sim.quantity import XYZ, Array
from drone_sim.simulation import inputs
from drone_sim.simulation.properties import Properties
from drone_sim.simulation.rigs.formulas import SETTLING_STEP_S, offset_drives, settle_differences
from drone_sim.simulation.rigs.wind_tunnel import BatchTunnel, away_from_ground
from drone_sim.simulation.simulation import Simulation
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy, rotation_from_rpy

STATES = (*(f'{name}.{axis}' for name in ('position', 'velocity') for axis in XYZ),
          'attitude.roll', 'attitude.pitch', 'attitude.yaw',
          *(f'angular_velocity.{axis}' for axis in XYZ))
_USUAL_STEP_S = 0.001
_CRUISES = (1.6, 2.2, 3.0, 4.0)  # times the stall speed, since the elevator may run out first


@dataclass(frozen=True, eq=False)
class Trim:
    """Straight and steady flight along the world's x, in still and standard air."""

    attitude: Array  # roll, pitch and yaw
    velocity: Array
    rpm: Array
    servo_angles: Array

    @property
    def orientation(self) -> Array:
        """The attitude, as an xyzw quaternion."""
        return quaternion_from_rpy(self.attitude)

    def start(self, simulation: Simulation, position: ArrayLike) -> None:
        """Reset a simulation to this flight."""
        simulation.reset(position, self.orientation, self.velocity, rpm=self.rpm)
        simulation.update({f'servo.{index}.{name}': angle for name in ('command', 'angle')
                           for index, angle in enumerate(self.servo_angles)})
        offset_drives(simulation.batch)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """dx/dt = a·x + b·u, for deviations x from `state`, and u from `rpm` and `servo_angles`."""

    a: Array
    b: Array
    state: Array
    rpm: Array
    servo_angles: Array

    @property
    def states(self) -> list[str]:
        """The property that each number of x is."""
        return list(STATES)

    @property
    def inputs(self) -> list[str]:
        """The property that each number of u is."""
        return [*(f'rotor.{n}.rpm' for n in range(len(self.rpm))),
                *(f'servo.{n}.angle' for n in range(len(self.servo_angles)))]


def find_trim(vehicle: Vehicle, airspeed: float = 0.0, climb_rate: float = 0.0, *,
              position: ArrayLike = (0, 0, 0), properties: Properties = None) -> Trim:
    """On its wings where they can carry it, and otherwise on its rotors. Speeds are in m/s.

    `airspeed` is along the path; or 0 for a flight straight up or down. A glider finds its own
    rate of descent. There is no ground, so `position` only matters to a model or a formula of
    your own, and to an atmosphere or an Earth that the description states. `properties` are
    written first, such as an input that lowers the flaps.
    """
    inputs.check_vehicle(vehicle)
    speed = float(inputs.per_vehicle('airspeed', airspeed, 1, ())[0])
    climb = float(inputs.per_vehicle('climb_rate', climb_rate, 1, ())[0])
    if speed < 0 or 0 < speed < abs(climb):
        raise InputError(f'The airspeed is {speed:g} m/s; it cannot be less than 0, or than the '
                         'rate of climb or descent.')
    velocity = np.array([[math.sqrt(speed**2 - climb**2) if speed else 0, 0, climb]])
    sim, place = _in_free_air(vehicle, inputs.per_vehicle('position', position, 1, (3,)),
                              properties)
    found = trim(sim.batch, place, np.zeros((1, 3)), velocity)
    if not found.is_steady[0]:
        raise InputError(f'{vehicle.source}: {_why_not(vehicle, speed)}')
    return Trim(found.attitude[0].round(12) + 0.0, found.velocity[0] + 0.0, found.rpm[0],
                found.servo_angles[0])


def _in_free_air(
    vehicle: Vehicle, positions: Array, properties: Properties, dt: float = _USUAL_STEP_S,
) -> tuple[Simulation, Array]:
    """A simulation of as many vehicles, and where they are to be in it."""
    sim = Simulation(vehicle, len(positions), dt)
    offset, sim['ground.height'] = away_from_ground(vehicle)
    sim.update({} if properties is None else properties)
    return sim, positions + offset


def cruise_speed(vehicle: Vehicle) -> float | None:
    """An airspeed at which an aeroplane does trim."""
    if not (vehicle.is_aeroplane and (polar := polar_of(vehicle))):
        return None
    speeds = np.array([float(f'{factor * polar.stall_speed:.2g}') for factor in _CRUISES])
    sim, places = _in_free_air(vehicle, np.zeros((len(speeds), 3)), None)
    found = trim(sim.batch, places, np.zeros((len(speeds), 3)), np.outer(speeds, (1, 0, 0)))
    return next(iter(speeds[found.is_steady].tolist()), None)


def _why_not(vehicle: Vehicle, airspeed: float) -> str:
    polar = polar_of(vehicle)
    cruise = cruise_speed(vehicle)
    other = f'give an airspeed such as {cruise:g}' if cruise else 'try another airspeed'
    if polar and vehicle.is_aeroplane and airspeed < polar.stall_speed:
        return (f'it stalls below {polar.stall_speed:.3g} m/s, so it cannot be trimmed at '
                f'{airspeed:g}; {other}.')
    if not airspeed:
        return 'it cannot hover, so it cannot be trimmed; drone-sim info says why.'
    return (f'nothing within the limits of its rotors and servos holds it steady at {airspeed:g} '
            f'm/s; {other}, or another rate of climb, and see drone-sim info.')


def linearize(vehicle: Vehicle, airspeed: float = 0.0, climb_rate: float = 0.0, *,
              position: ArrayLike = (0, 0, 0), properties: Properties = None) -> LinearModel:
    """At the flight that `find_trim` gives, by central differences."""
    inputs.check_vehicle(vehicle)
    if vehicle.slung_mass:
        raise InputError(f'{vehicle.source}: the linear model has no states for a slung load; '
                         'leave out <slung_load>.')
    found = find_trim(vehicle, airspeed, climb_rate, position=position, properties=properties)
    point = np.concatenate([np.ravel(position), found.velocity, found.attitude, np.zeros(3),
                            found.rpm, found.servo_angles])
    steps = np.diag([1e-6] * 12 + [1e-5 * found.rpm.max(initial=1)] * len(vehicle.rotors)
                    + [1e-6] * len(vehicle.servos))
    points = np.vstack([point + steps, point - steps])
    ahead, behind = np.split(_slopes(vehicle, points, properties), 2)
    jacobian = (ahead - behind).T / (2 * steps.diagonal())
    # Below this, it is rounding, or the drag that is quadratic and so has no slope at rest.
    jacobian *= abs(jacobian * steps.diagonal()) > 2e-12
    return LinearModel(jacobian[:, :12] + 0.0, jacobian[:, 12:] + 0.0, point[:12], found.rpm,
                       found.servo_angles)


def _slopes(vehicle: Vehicle, points: Array, properties: Properties) -> Array:
    """The derivative of the state, for each row of states, speeds and servo angles."""
    velocity, rpy, rate = points[:, 3:6], points[:, 6:9], points[:, 9:12]
    rpm, servo_angles = np.hsplit(points[:, 12:], [len(vehicle.rotors)])
    has_memories = bool(vehicle.formulas.memories)
    dt = SETTLING_STEP_S if has_memories else _USUAL_STEP_S
    sim, positions = _in_free_air(vehicle, points[:, :3], properties, dt)
    # A speed's range is no part of the slope.
    sim.update({f'rotor.{index}.max_rpm': 1e9 for index in range(len(vehicle.rotors))})
    tunnel = BatchTunnel(sim.batch, positions)
    tunnel.hold(quaternion_from_rpy(rpy), velocity, abs(rpm), servo_angles, rate)
    if has_memories:
        settle_differences(sim.batch)
    angular_acceleration = tunnel.observe()[:, 3:]
    # That of the body frame's origin, and not of the centre of mass.
    rotations = np.array([rotation_from_rpy(angles) for angles in rpy])
    acceleration = np.einsum('nij,nj->ni', rotations, sim.state.specific_force)
    acceleration += sim.batch.free_fall()
    roll, pitch = rpy[:, 0], rpy[:, 1]
    yawing = (rate[:, 1] * np.sin(roll) + rate[:, 2] * np.cos(roll)) / np.cos(pitch)
    rolling = rate[:, 0] + yawing * np.sin(pitch)
    pitching = rate[:, 1] * np.cos(roll) - rate[:, 2] * np.sin(roll)
    return np.column_stack([velocity, acceleration, rolling, pitching, yawing,
                            angular_acceleration])
