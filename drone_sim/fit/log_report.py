"""The report of a flight that was logged: its replay and its plots."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_sim.display.flight_page import MOST_SAMPLES, Load, Track, write_flight_page
from drone_sim.files.table import Table
from drone_sim.kernel.vectors import point_position
from drone_sim.logs.recording import Recording
from drone_sim.logs.repair.kinematics import unit_rows
from drone_sim.quantity import XYZ, Array
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows, quaternion_from_rpy, rpy_from_quaternion
from drone_sim.world import World

_POSITION = tuple(f'position.{axis}' for axis in XYZ)
_LOAD = tuple(f'slung_load.{name}' for name in _POSITION)
_ATTITUDE = ('attitude.roll', 'attitude.pitch', 'attitude.yaw')
_ORIENTATION = tuple(f'orientation.{part}' for part in 'xyzw')


def write_log_report(path: Path, recording: Recording, vehicle: Vehicle,
                     world: World | None) -> None:
    logged = recording.orientation.times
    times = logged[::len(logged) // MOST_SAMPLES + 1]
    position = recording.position.at(times)
    orientation = unit_rows(recording.orientation.at(times))
    plotted: dict[str, Array] = {}
    for name, signal in (('position', recording.position if recording.has_position else None),
                         ('velocity', recording.velocity if recording.has_position else None),
                         ('angular_velocity', recording.angular_velocity),
                         ('specific_force', recording.specific_force)):
        if signal:
            plotted |= zip((f'{name}.{axis}' for axis in XYZ), signal.with_gaps(times).T,
                           strict=True)
    plotted |= zip(_ATTITUDE, rpy_from_quaternion(orientation).T, strict=True)
    if recording.is_commanded:
        name, speeds = 'command_rpm', recording.rpm.at(times, hold=True)
    else:
        name, speeds = 'rpm', recording.rpm.with_gaps(times)
    plotted |= {f'rotor.{index}.{name}': rpm for index, rpm in enumerate(speeds.T)}
    angles = np.zeros((len(times), len(vehicle.servos)))
    for index, servo in sorted(recording.servos.items()):
        angles[:, index] = servo.angle.at(times, hold=servo.is_commanded)[:, 0]
        plotted[f'servo.{index}.{"command" if servo.is_commanded else "angle"}'] = angles[:, index]
    load = None
    if recording.load and recording.has_position:
        load = _load(recording.load.at(times), position, orientation, vehicle)
        plotted |= zip(_LOAD, recording.load.with_gaps(times).T, strict=True)
    notes = [] if recording.has_position else ['It has no position, so it only turns.']
    poses = np.hstack([position, orientation])[:, None]
    track = Track(times, poses, plotted, 0, angles, load=load)
    _write(path, vehicle, world, recording.source, track, np.ptp(logged),
           [*notes, *recording.notes])


def _load(positions: Array, position: Array, orientation: Array, vehicle: Vehicle) -> Load:
    """A log doesn't say when it was let go, so the cable is drawn wherever it can reach."""
    hook = np.asarray(vehicle.constants.get('slung_load.hook', np.zeros(3)))
    span = positions - on_rows(point_position, position, orientation, hook)
    reaches = np.linalg.norm(span, axis=1) < 1.05 * vehicle.constants['slung_load.length']
    return Load(positions, np.tile(hook, (len(span), 1)), np.ones(len(span), bool), reaches)


def is_scenario_log(table: Table, vehicle: Vehicle) -> bool:
    """Whether its columns are named after properties, which fixes their units and frames."""
    known = catalogue(vehicle)
    return 'time' in table.names and any('.' in name and name in known for name in table.names)


def write_scenario_log_report(path: Path, table: Table, vehicle: Vehicle,
                              world: World | None) -> list[str]:
    """A scenario may log any properties, so this plots what there is. Return the notes."""
    logged, rows = np.unique(table.numbers(table.names.index('time'), may_be_missing=False),
                             return_index=True)
    stride = len(rows) // MOST_SAMPLES + 1
    times = logged[::stride]
    plotted = {name: table.numbers(index)[rows[::stride]]
               for index, name in enumerate(table.names) if name not in ('time', '')}

    def stacked(names: tuple[str, ...]) -> Array:
        return np.nan_to_num(np.column_stack([plotted.get(name, 0 * times) for name in names]))

    has_quaternion = {*_ORIENTATION} <= {*plotted}
    orientation = unit_rows(stacked(_ORIENTATION)) if has_quaternion else (
        quaternion_from_rpy(stacked(_ATTITUDE)))
    needed, notes = _POSITION if has_quaternion else _POSITION + _ATTITUDE, []
    if missing := [name for name in needed if name not in plotted]:
        notes.append(f'It has no {", ".join(missing)}, which the replay takes as 0; list each '
                     'under output.properties in the scenario.')
    track = Track(times, np.hstack([stacked(_POSITION), orientation])[:, None], plotted, 0)
    _write(path, vehicle, world, str(table.path), track, np.ptp(logged), notes)
    return notes


def _write(
    path: Path, vehicle: Vehicle, world: World | None, source: str, track: Track, duration: float,
    notes: list[str],
) -> None:
    # A log's own zero may be anywhere, so without a world the ground is under its lowest point.
    ground = world.ground_height if world else min(0.0, float(track.poses[..., 2].min()))
    write_flight_page(
        path, vehicle, world,
        replace(track, times=track.times - track.times[0], ground_height=ground),
        {'name': Path(source).name,
         'about': [f'{duration:.4g} s of {source}, drawn as {vehicle.name}', *notes]})
