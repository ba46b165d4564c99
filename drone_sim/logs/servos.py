"""The servos' angles in a log: as measured, or from what they were told."""

from collections.abc import Mapping

import numpy as np

from drone_sim.autopilot.wiring import pulse_table
from drone_sim.logs.recording import LoggedServo, Recording, Signal
from drone_sim.quantity import Array
from drone_sim.simulation import Simulation
from drone_sim.simulation.rigs.playback import servo_angles
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.servo import Pushrod
from drone_sim.vehicle.xml.remarks import listing


def _tilting_servos(vehicle: Vehicle) -> set[int]:
    return {hinge.servo for rotor in vehicle.rotors for hinge in vehicle.linkage.above(rotor.link)}


def _surface_servos(vehicle: Vehicle) -> set[int]:
    surfaces, whole = vehicle.wings.surfaces, vehicle.wings.whole
    controls: list[object] = [surface.control for surface in surfaces]
    if whole:
        controls += [pushrod for pushrod, _ in whole.surfaces]
        controls += [part for table in whole.tables for part in (table.against, table.times)]
    return {control.servo for control in controls if isinstance(control, Pushrod)} | {
        hinge.servo for surface in surfaces for hinge in vehicle.linkage.above(surface.link)}


def servos_of_pulses(
    vehicle: Vehicle, pulses: Mapping[int, Signal], notes: list[str],
) -> dict[int, LoggedServo]:
    """`pulses` has those of a firmware's outputs that drive servos, by channel from 1.

    Servos that state no channel take the others in turn, if there are as many.
    """
    stated = [servo.channel for servo in vehicle.servos]
    free = sorted({*pulses} - {*stated})
    if len(free) != stated.count(0):
        free = []
    channels = [channel or (free.pop(0) if free else 0) for channel in stated]
    found, matches = {}, []
    for index, (servo, channel) in enumerate(zip(vehicle.servos, channels, strict=True)):
        # A guess of the way in which a rotor tilts would spoil all the rest.
        if channel not in pulses or (index in _tilting_servos(vehicle) and not servo.pwm_table):
            continue
        widths = pulses[channel]
        angles = np.interp(widths.values, *pulse_table(servo))
        found[index] = LoggedServo(Signal(widths.times, angles), is_commanded=True,
                                   is_output=True)
        matches.append(f'{servo.joint} is {channel}')
    if matches:
        notes.append(f"The servos' angles follow from its outputs ({listing(matches)}), and are "
                     "only as right as each one's channel and pwm_table.")
    return found


def servos_in_flight(recording: Recording, vehicle: Vehicle) -> dict[int, LoggedServo]:
    """Those that change the forces. A gimbal's don't."""
    tilting, found, unknown, steered = _tilting_servos(vehicle), {}, [], []
    for index in sorted(tilting | _surface_servos(vehicle)):
        logged, joint = recording.servos.get(index), vehicle.servos[index].joint
        # What our own controller steers is no part of the command.
        if logged and logged.is_commanded and not logged.is_output and vehicle.steering[index]:
            if vehicle.needs_steering and not np.ptp(logged.angle.values):
                logged = None
            else:
                steered.append(joint)
        if logged:
            found[index] = logged
            if index in tilting and len(logged.angle.times) > 1 and logged.angle.period > 0.021:
                recording.notes.append(
                    f'The servo {joint} is logged at {1 / logged.angle.period:.2g} Hz; under 50 '
                    'Hz, the turning that it causes is blurred.')
        elif index in tilting:
            raise recording.lacks(
                f'the angle of the servo {joint}, which tilts a rotor. Log it as the column '
                f"servo.{index}.angle, or in joint_states; for ArduPilot's or PX4's log, give the "
                '<servo> its channel and its pwm_table.', 'servo')
        else:
            unknown.append(joint)
    if steered:
        recording.notes.append(
            f"It gives only the commands of the servos {listing(steered)}. If drone_sim's own "
            'controller flew, they lack its steering and every result is wrong; log the angles.')
    if unknown:
        recording.notes.append(
            f'It does not give the angles of the servos {listing(unknown)}, so those are taken as '
            '0, which is wrong wherever the wings matter. Log them, or give each its channel.')
    return found


def angles_on_grid(
    servos: Mapping[int, LoggedServo], vehicle: Vehicle, grid: Array, period: float,
) -> Array:
    """(samples, servos). A command passes through the servo's lag and its top rate."""
    angles = np.zeros((len(grid), len(vehicle.servos)))
    commands = angles.copy()
    for index, logged in servos.items():
        if logged.is_commanded:
            commands[:, index] = logged.angle.held_over(grid, period)[:, 0]
    if commands.any():
        angles = servo_angles(Simulation(vehicle, dt=period, threads=1), commands)
    for index, logged in servos.items():
        if not logged.is_commanded:
            angles[:, index] = logged.angle.at(grid)[:, 0]
    return angles
