"""The page of one flight, simulated or logged: a replay, and plots that share its time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.display.meshes import Mesh, meshes_of
from drone_sim.display.page import write_page
from drone_sim.display.rig import FAILED_COLOR, Rig, has_failed
from drone_sim.quantity import Array
from drone_sim.simulation.properties import unit_of
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.drawing import SPIN_COLORS
from drone_sim.vehicle.pose import Pose
from drone_sim.world import World

MOST_SAMPLES = 4000
_VEHICLE_TRIANGLES, _WORLD_TRIANGLES, _MOST_SHAPES, _MOST_MOVERS = 4000, 30_000, 600, 20


@dataclass(frozen=True, eq=False)
class Track:
    """A row for each sample."""

    times: Array
    poses: Array  # (samples, vehicles, 7): the position, and the orientation as xyzw
    plotted: Mapping[str, Array]  # by property
    ground_height: float
    servo_angles: Array | None = None
    efficiencies: Array | None = None
    load_positions: Array | None = None


def write_flight_page(path: Path, vehicle: Vehicle, world: World | None, track: Track,
                      words: Mapping[str, Any]) -> None:
    failed = np.zeros((len(track.times), len(vehicle.rotors)), bool) if (
        track.efficiencies is None) else has_failed(track.efficiencies)
    write_page(path, ['replay', 'flight'], {
        'checks': [], 'events': [], 'firmware': [], **words, 'times': track.times,
        'failed_color': FAILED_COLOR, 'plots': _plots(vehicle, track, failed),
        'replay': _replay(vehicle, world, track, failed) if len(track.times) else None})


def _plots(vehicle: Vehicle, track: Track, failed: Array) -> list[dict[str, Any]]:
    plots: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for name, values in track.plotted.items():
        # A setpoint or an estimate shares the plot of what it is for, and rotors share one.
        family = re.sub(r'^(setpoint|estimate)\.|\.\d+|\.([xyzw]|roll|pitch|yaw)$|command_', '',
                        name)
        rotor = re.match(r'rotor\.(\d+)\.', name)
        index = int(rotor[1]) if rotor else len(vehicle.rotors)
        lost = np.flatnonzero(failed[:, index:index + 1])
        plots.setdefault((family, unit_of(vehicle, name)), []).append(
            {'name': name, 'values': values,
             'failed_at': track.times[lost[0]] if len(lost) else None})
    return [{'title': family, 'unit': unit, 'series': series}
            for (family, unit), series in plots.items()]


def _replay(vehicle: Vehicle, world: World | None, track: Track, failed: Array) -> dict[str, Any]:
    rig = Rig(vehicle, _VEHICLE_TRIANGLES)
    pieces = [list(each) for each in rig.pieces]
    for rotor, propeller in zip(vehicle.rotors, rig.propellers, strict=True):
        pieces[rig.piece_of(rotor.link)] += propeller
    moved = [rig.poses(angles) for angles in track.servo_angles] if (
        track.servo_angles is not None and vehicle.servos) else []
    return {
        'poses': track.poses.round(5), 'ground': track.ground_height, 'size': rig.radius,
        'pieces': [{'meshes': _plain(meshes), 'poses': [_numbers(poses[index]) for poses in moved]
                    if index and moved else None} for index, meshes in enumerate(pieces)],
        'rotors': [{'rim': rim.round(4), 'piece': rig.piece_of(rotor.link),
                    'color': SPIN_COLORS[rotor.spin], 'failed': 1 * lost if lost.any() else None}
                   for rotor, rim, lost in zip(vehicle.rotors, rig.rims, failed.T, strict=True)],
        'load': None if track.load_positions is None else {
            'meshes': _plain(rig.load), 'hook': rig.hook,
            'positions': track.load_positions.round(4)},
        **_world(world or World('', ()), track)}


def _world(world: World, track: Track) -> dict[str, Any]:
    """Of a large one, what is nearest to the flight."""
    flown = track.poses[::len(track.times) // 50 + 1, 0, :3]
    shapes = [shape for each in world.obstacles if each.path is None for shape in each.visuals]
    movers = [each for each in world.obstacles if each.path is not None]
    shapes.sort(key=lambda each: np.linalg.norm(flown - each.pose.position, axis=1).min()
                - max(each.size) / 2)
    return {
        'world': _plain(meshes_of(shapes[:_MOST_SHAPES], _WORLD_TRIANGLES)),
        'movers': [{'meshes': _plain(meshes_of(each.visuals, _VEHICLE_TRIANGLES)),
                    'poses': [_numbers(each.displacement_at(time)) for time in track.times]}
                   for each in movers[:_MOST_MOVERS]],
        'left_out': len(shapes[_MOST_SHAPES:]) + len(movers[_MOST_MOVERS:])}


def _numbers(pose: Pose) -> Array:
    return np.append(pose.position, pose.quaternion).round(5)


def _plain(meshes: list[Mesh]) -> list[dict[str, Any]]:
    return [{'vertices': each.vertices.round(4), 'faces': each.faces, 'color': each.color}
            for each in meshes]
