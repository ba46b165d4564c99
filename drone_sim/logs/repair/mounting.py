"""Readings that are taken away from the origin of the body, or along other axes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from drone_sim.kernel.vectors import rotate
from drone_sim.logs.recording import Recording, Signal
from drone_sim.logs.repair.kinematics import lever_arm_acceleration, unit_rows
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows


def at_body_origin(readings: Signal, rate: Signal | None, vehicle: Vehicle) -> Signal:
    """From the axes and the place of the description's first IMU."""
    mount = vehicle.sensors_of('imu')[0].body_from_sensor
    return _felt_at_origin(Signal(readings.times, readings.values @ mount.rotation.T), rate,
                           mount.position)


def from_center_of_mass(
    recording: Recording, vehicle: Vehicle, imu_frd: Sequence[float],
) -> Recording:
    """A firmware estimates the motion of the centre of mass, and places its IMU from there."""
    center, rate, force = vehicle.center_of_mass, recording.angular_velocity, (
        recording.specific_force)
    if not rate or not recording.velocity:
        return recording

    def moved(old: Signal, offsets: Array) -> Signal:
        attitude = unit_rows(recording.orientation.at(old.times))
        return Signal(old.times, old.values - on_rows(rotate, attitude, offsets))

    x, y, z = imu_frd
    place = center + swap_flu_frd((x, y, z))
    return replace(
        recording, position=moved(recording.position, center),
        velocity=moved(recording.velocity, np.cross(rate.at(recording.velocity.times), center)),
        specific_force=force and _felt_at_origin(force, rate, place), imu_position=place)


def _felt_at_origin(force: Signal, rate: Signal | None, place: Array) -> Signal:
    if not rate or not place.any():
        return force
    rates = rate.at(force.times)
    return Signal(force.times, force.values - lever_arm_acceleration(
        rates, np.gradient(rates, force.times, axis=0), place))
