"""Steady flight for the vehicles of a batch, as a state to start from."""

from dataclasses import replace

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.newton import Trims
from drone_sim.analysis.rotor_trim import idle_rotors, solve_rotor_trim
from drone_sim.analysis.wing_trim import solve_wing_trim
from drone_sim.physics.models.control.settings import MODE, OFF
from drone_sim.quantity import Array
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.rigs.wind_tunnel import BatchTunnel
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy


def trim(batch: Batch, position: Array, attitude: Array, velocity: Array,
         hovering: int = 0) -> Trims:
    """Find the flight without acceleration. The batch is left in no particular state.

    On its wings, a vehicle points into the air. On its rotors, which is where the built-in
    controller flies it, it keeps the given yaw. The returned velocities are over the ground.
    The last `hovering` vehicles are not trimmed: they stay level, so that their wakes stand still.
    """
    vehicle, tunnel = batch.vehicle, BatchTunnel(batch, position, hovering)
    airspeed = velocity - tunnel.wind
    if not vehicle.wings:
        found = _on_rotors(tunnel, vehicle, airspeed, attitude[:, 2])
    else:
        found = on_wings = solve_wing_trim(tunnel.accelerations, airspeed, vehicle, tunnel.max_rpm)
        if vehicle.hover_rpm.any():
            found = _on_rotors(tunnel, vehicle, airspeed, attitude[:, 2])
            if flight_controls(vehicle).pushes.any() or vehicle.is_aeroplane:
                found.take(on_wings.is_steady & (batch[MODE.name] == OFF), on_wings)
    has_power = tunnel.can_sustain(quaternion_from_rpy(found.attitude), found.velocity, found.rpm,
                                   found.servo_angles)
    return replace(found, is_steady=found.is_steady & has_power,
                   velocity=velocity + (found.velocity - airspeed))


def _on_rotors(tunnel: BatchTunnel, vehicle: Vehicle, airspeed: Array, yaw: Array) -> Trims:
    """With all of them; or if that fails, without those that hovering doesn't need."""
    found = solve_rotor_trim(tunnel.accelerations, airspeed, yaw, vehicle, tunnel.max_rpm)
    is_idle = idle_rotors(vehicle)
    if is_idle.any() and not found.is_steady.all():
        max_rpm = tunnel.max_rpm.copy()
        max_rpm[:, is_idle] = 0
        found.take(~found.is_steady,
                   solve_rotor_trim(tunnel.accelerations, airspeed, yaw, vehicle, max_rpm))
    return found
