"""The page of one flight, simulated or logged: a replay, and plots that share its time."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drone_sim.display.framing import EYE, Box, box_around, framed, is_hidden
from drone_sim.display.meshes import Mesh, joined, meshes_of, placed_meshes, still_and_moving
from drone_sim.display.page import write_page
from drone_sim.display.rig import FAILED_COLOR, Rig, rotor_condition
from drone_sim.quantity import Array, Mask
from drone_sim.simulation.properties import unit_of
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.drawing import SPIN_COLORS
from drone_sim.vehicle.pose import Pose
from drone_sim.world import World

MOST_SAMPLES = 4000
_VEHICLE_TRIANGLES, _WORLD_TRIANGLES, _MOST_SHAPES, _MOST_MOVERS = 4000, 30_000, 600, 20

Data = dict[str, object]  # for the page's script


@dataclass(frozen=True, eq=False)
class Load:
    """A slung load. Each array has a row for each sample."""

    positions: Array
    hooks: Array  # in the body frame
    exists: Mask
    is_hooked: Mask


@dataclass(frozen=True, eq=False)
class Track:
    """A row for each sample."""

    times: Array
    poses: Array  # (samples, vehicles, 7): the position, and the orientation as xyzw
    plotted: Mapping[str, Array]  # by property
    ground_height: float
    servo_angles: Array | None = None
    efficiencies: Array | None = None
    load: Load | None = None


def write_flight_page(path: Path, vehicle: Vehicle, world: World | None, track: Track,
                      words: Mapping[str, object]) -> None:
    write_page(path, ['replay', 'flight'], {
        'checks': [], 'events': [], 'unfired': [], 'firmware': [], **words, 'times': track.times,
        'failed_color': f'#{bytes(FAILED_COLOR).hex()}', 'plots': _plots(vehicle, track),
        'replay': _replay(vehicle, world, track) if len(track.times) else None})


def _conditions(track: Track, rotor: int) -> list[str]:
    """At each sample. It is empty for a rotor that is sound throughout."""
    if track.efficiencies is None:
        return []
    conditions = [rotor_condition(efficiency) for efficiency in track.efficiencies[:, rotor]]
    return conditions if any(conditions) else []


def _worst_spell(track: Track, rotor: int) -> str:
    """Such as "at 95% from 2 s to 3 s"."""
    conditions = _conditions(track, rotor)
    if track.efficiencies is None or not conditions:
        return ''
    worst = conditions[track.efficiencies[:, rotor].argmin()]
    first = conditions.index(worst)
    start = f'{track.times[first]:.4g} s'
    for time, condition in zip(track.times[first:], conditions[first:], strict=True):
        if condition != worst:
            return f'{worst} from {start} to {time:.4g} s'
    return f'failed at {start}' if worst == 'failed' else f'{worst} from {start}'


def _plots(vehicle: Vehicle, track: Track) -> list[Data]:
    plots: dict[tuple[str, str], list[Data]] = {}
    for name, values in track.plotted.items():
        # A setpoint or an estimate shares the plot of what it is for, and rotors share one.
        family = re.sub(r'^(setpoint|estimate)\.|\.\d+|\.([xyzw]|roll|pitch|yaw)$|command_', '',
                        name)
        rotor = re.match(r'rotor\.(\d+)\.', name)
        plots.setdefault((family, unit_of(vehicle, name)), []).append(
            {'name': name, 'values': values,
             'fault': _worst_spell(track, int(rotor[1])) if rotor else ''})
    return [{'title': family, 'unit': unit, 'series': series}
            for (family, unit), series in plots.items()]


def _replay(vehicle: Vehicle, world: World | None, track: Track) -> Data:
    rig = Rig(vehicle, _VEHICLE_TRIANGLES)
    flown, load = track.poses[..., :3].reshape(-1, 3), track.load
    if load:
        flown = np.vstack([flown, load.positions[load.exists]])
    scenery, still, obstacles = _scenery(world, track)
    box = framed(flown, rig.radius, track.ground_height, obstacles)
    rotors = [{'rim': rig.rims[index].round(4), 'piece': rig.piece_of(rotor.link),
               'color': SPIN_COLORS[rotor.spin], 'conditions': _conditions(track, index)}
              for index, rotor in enumerate(vehicle.rotors)]
    return {
        'poses': track.poses.round(5), 'ground': track.ground_height, 'size': rig.radius,
        'box': box, 'eye': EYE, 'world': _plain(still),
        'is_hidden': is_hidden(track.poses[:, 0, :3], box, still),
        'pieces': _pieces(rig, track), 'rotors': rotors,
        'load': load and {
            'meshes': _plain(rig.load), 'positions': load.positions.round(4),
            'hooks': load.hooks.round(4), 'exists': load.exists.astype(int),
            'has_cable': (load.exists & load.is_hooked).astype(int)},
        **scenery}


def _pieces(rig: Rig, track: Track) -> list[Data]:
    """The body comes first. The others have their poses in it, if the servos' angles are known."""
    meshes = [list(piece) for piece in rig.pieces]
    for rotor, propeller in zip(rig.vehicle.rotors, rig.propellers, strict=True):
        meshes[rig.piece_of(rotor.link)] += propeller
    pieces: list[Data] = [{'meshes': _plain(piece), 'poses': None} for piece in meshes]
    if track.servo_angles is not None and rig.vehicle.servos:
        by_sample = [rig.poses(angles) for angles in track.servo_angles]
        for index in range(1, len(pieces)):
            pieces[index]['poses'] = [_numbers(poses[index]) for poses in by_sample]
    return pieces


def _scenery(world: World | None, track: Track) -> tuple[Data, list[Mesh], list[Box]]:
    """Of a large world, what is nearest to the flight: what moves, what stands, and all boxes."""
    stride = len(track.times) // 50 + 1
    flown = track.poses[::stride, 0, :3]
    shapes, moving = still_and_moving(world)
    shapes.sort(key=lambda shape: np.linalg.norm(flown - shape.pose.position, axis=1).min()
                - max(shape.size) / 2)
    movers, boxes = [], []
    for obstacle in moving[:_MOST_MOVERS]:
        meshes = meshes_of(obstacle.visuals, _VEHICLE_TRIANGLES)
        poses = [obstacle.displacement_at(time) for time in track.times]
        movers.append({'meshes': _plain(meshes), 'poses': [_numbers(pose) for pose in poses]})
        if meshes:
            box = box_around(np.vstack([mesh.vertices for mesh in meshes]))
            corners = np.array(list(itertools.product(*box.T)))
            boxes.append(box_around(np.vstack([pose.apply(corners) for pose in poses[::stride]])))
    still = placed_meshes(shapes[:_MOST_SHAPES], _WORLD_TRIANGLES)
    boxes += [box_around(mesh.vertices) for mesh in still]
    left_out = len(shapes[_MOST_SHAPES:]) + len(moving[_MOST_MOVERS:])
    return {'movers': movers, 'left_out': left_out}, joined(still), boxes


def _numbers(pose: Pose) -> Array:
    return np.append(pose.position, pose.quaternion).round(5)


def _plain(meshes: list[Mesh]) -> list[Data]:
    return [{'vertices': mesh.vertices.round(4), 'faces': mesh.faces, 'color': mesh.color}
            for mesh in meshes]
