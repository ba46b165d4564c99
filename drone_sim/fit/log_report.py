"""The report of a flight that was logged: its replay and its plots."""

from pathlib import Path

import numpy as np

from drone_sim.display.flight_page import MOST_SAMPLES, Track, write_flight_page
from drone_sim.files.table import Table
from drone_sim.fit.logs.kinematics import unit_rows
from drone_sim.fit.logs.recording import Recording
from drone_sim.quantity import XYZ, Array
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy, rpy_from_quaternion
from drone_sim.world import World

_POSITION = tuple(f'position.{axis}' for axis in XYZ)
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
            values = np.where(signal.covers(times)[:, None], signal.at(times), np.nan)
            plotted |= {f'{name}.{axis}': each for axis, each in zip(XYZ, values.T, strict=True)}
    plotted |= zip(_ATTITUDE, rpy_from_quaternion(orientation).T, strict=True)
    plotted |= {f'rotor.{n}.{"command_" * recording.is_commanded}rpm': each for n, each in
                enumerate(recording.rpm.at(times, hold=recording.is_commanded).T)}
    _write(path, vehicle, world, recording.source, times, np.hstack([position, orientation]),
           plotted, np.ptp(logged),
           [*['It has no position, so it only turns.'] * (not recording.has_position),
            *recording.notes])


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
    missing = [name for name in _POSITION + _ATTITUDE * (not has_quaternion)
               if name not in plotted]
    notes = [f'It has no {", ".join(missing)}, which the replay takes as 0; list each under '
             'output.properties in the scenario.'] if missing else []
    _write(path, vehicle, world, str(table.path), times,
           np.hstack([stacked(_POSITION), orientation]), plotted, np.ptp(logged), notes)
    return notes


def _write(
    path: Path, vehicle: Vehicle, world: World | None, source: str, times: Array, poses: Array,
    plotted: dict[str, Array], duration: float, notes: list[str],
) -> None:
    # A log's own zero may be anywhere, so without a world the ground is under its lowest point.
    ground = world.ground_height if world else min(0.0, float(poses[:, 2].min()))
    write_flight_page(
        path, vehicle, world, Track(times - times[0], poses[:, None], plotted, ground),
        {'name': Path(source).name,
         'about': [f'{duration:.4g} s of {source}, drawn as {vehicle.name}', *notes]})
