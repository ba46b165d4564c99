"""Everything that a description says about a vehicle."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from drone_sim.quantity import STANDARD_GRAVITY, Array, frozen
from drone_sim.vehicle.added_models import AddedModel
from drone_sim.vehicle.allocation import (
    allocation_matrix,
    center_of_weight,
    solve_hover,
    tilt_effects,
)
from drone_sim.vehicle.formulas.definition import Formulas
from drone_sim.vehicle.mass import point_inertia
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.parts.rotor import Rotor
from drone_sim.vehicle.parts.sensors import Sensor, default_sensor
from drone_sim.vehicle.parts.servo import Linkage, Servo
from drone_sim.vehicle.parts.wheel import Wheel
from drone_sim.vehicle.parts.wings import Wings
from drone_sim.vehicle.tree import Attachment

_LIFTING = 0.7  # the upward part of the axis of a rotor that is meant for hovering


@dataclass(frozen=True, eq=False)
class Vehicle:
    """A rigid aircraft, in SI units and the body frame. Make one with `load_vehicle`."""

    name: str
    source: str
    urdf: str = field(repr=False)  # expanded, as for robot_description
    body_frame: str
    mass: float
    center_of_mass: Array
    inertia: Array  # (3, 3), about the centre of mass
    rotors: tuple[Rotor, ...] = field(repr=False)
    constants: Mapping[str, Array] = field(repr=False)  # those stated, by property name
    sensors: Mapping[str, tuple[Sensor, ...]] = field(repr=False)  # those described, by kind
    contact_points: Array = field(repr=False)  # (points, 4): x, y, z, radius
    locked_joints: tuple[str, ...] = field(repr=False)  # movable, but held at zero
    attachments: Mapping[str, Attachment] = field(repr=False)  # by link, for TF
    warnings: tuple[str, ...]  # likely mistakes, and what can't be simulated
    notes: tuple[str, ...] = field(repr=False)  # what was assumed or left out, to no harm
    optics: tuple[Optic, ...] = field(repr=False)  # its cameras and lidars
    linkage: Linkage = field(repr=False)
    wings: Wings = field(repr=False)
    formulas: Formulas = field(repr=False)
    wheels: tuple[Wheel, ...] = field(repr=False)
    models: tuple[AddedModel, ...] = field(repr=False, compare=False)  # users' own
    # How many it has of each element of theirs that can be repeated.
    repeated: Mapping[str, int] = field(repr=False)
    # Rows of the charge, and of the share of the way from voltage_empty to voltage_full.
    battery_curve: Array = field(repr=False)
    estimated: tuple[str, ...] = field(default=(), repr=False)  # of the constants

    @property
    def servos(self) -> tuple[Servo, ...]:
        return self.linkage.servos

    def sensors_of(self, kind: str) -> tuple[Sensor, ...]:
        """If none is described, one that is off until it has a rate, at the body's origin."""
        return self.sensors.get(kind) or (default_sensor(kind, self.body_frame),)

    @property
    def slung_mass(self) -> float:
        """That of a load on a cable, which is no part of `mass`."""
        return float(self.constants.get('slung_load.mass', 0))

    @property
    def inertia_about_origin(self) -> Array:
        """(3, 3), about the body frame's origin."""
        return self.inertia + point_inertia(self.mass, self.center_of_mass)

    @functools.cached_property
    def max_rpm(self) -> Array:
        """The highest speed of each rotor."""
        return frozen([rotor.max_rpm for rotor in self.rotors])

    @functools.cached_property
    def allocation(self) -> Array:
        """(6, rotors): from squared rpm to force, and torque about the centre of mass."""
        if not self.rotors:
            return frozen(np.zeros((6, 0)))
        return frozen(allocation_matrix(self.rotors, self.center_of_mass))

    @functools.cached_property
    def hover_rpm(self) -> Array:
        """The speed of each rotor that carries the weight with no torque, in standard air."""
        return frozen(self._hover[0])

    @property
    def is_aeroplane(self) -> bool:
        """Whether it has wings, and no rotors for hovering."""
        return bool(self.wings) and not any(rotor.axis[2] > _LIFTING for rotor in self.rotors)

    @property
    def can_balance(self) -> bool:
        """Whether any rotor speeds, however high, lift the vehicle with no torque."""
        return self._hover[1] or (self.needs_steering and bool(np.allclose(
            self.allocation[3:5] @ self.hover_rpm**2, 0, atol=1e-6 * self.mass)))

    @functools.cached_property
    def tilt_effects(self) -> Array:
        return frozen(tilt_effects(self.rotors, self.linkage, self.center_of_mass))

    @functools.cached_property
    def steering(self) -> Array:
        """For each servo: the way in which it yaws a hover to the left; 0 if it hardly does."""
        torques = self.tilt_effects[:, 3:] @ self.hover_rpm**2
        least = np.maximum(0.8 * np.linalg.norm(torques, axis=1), 1e-6 * self.mass)
        return frozen(np.sign(torques[:, 2]) * (abs(torques[:, 2]) > least))

    @property
    def needs_steering(self) -> bool:
        """Whether only its servos can balance the yaw, as on a tricopter."""
        return bool(self.steering.any()) and not self._hover[1]

    @property
    def thrust_to_weight(self) -> float:
        """Full thrust along the body's z, over the weight with any slung load."""
        upward = self.allocation[2] > 0
        thrust = self.allocation[2, upward] @ self.max_rpm[upward]**2
        return float(thrust and thrust / ((self.mass + self.slung_mass) * STANDARD_GRAVITY))

    @functools.cached_property
    def _hover(self) -> tuple[Array, bool]:
        if not self.rotors or self.is_aeroplane:
            return np.zeros(len(self.rotors)), False
        center = center_of_weight(self.mass, self.center_of_mass, self.slung_mass,
                                  self.constants.get('slung_load.hook', np.zeros(3)))
        weight = (self.mass + self.slung_mass) * STANDARD_GRAVITY
        rpm, is_balanced = solve_hover(allocation_matrix(self.rotors, center)[None],
                                       np.array([weight]), self.max_rpm[None])
        return rpm[0], bool(is_balanced[0])
