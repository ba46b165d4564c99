"""The node's obstacles: markers for rviz, and a TF frame for each one that moves."""

import collections
import functools
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import Point
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from drone_sim.display.meshes import meshes_of
from drone_sim.messages.frames import tf_fields
from drone_sim.messages.motion import pose_fields, pose_numbers
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.simulator.recorder import Recorder
from drone_sim.ros.transport.conversion import to_message
from drone_sim.ros.transport.inbox import LATCHED
from drone_sim.ros.transport.packing import Packed, pack_stamp
from drone_sim.simulation.engines.engine import Engine
from drone_sim.vehicle.appearance.dressing import own_materials
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.pose import Pose
from drone_sim.world import Obstacle, World

_TYPES = {'box': Marker.CUBE, 'cylinder': Marker.CYLINDER, 'sphere': Marker.SPHERE,
          'mesh': Marker.MESH_RESOURCE}
_MOST_HEIGHTS_SHOWN = 65  # along each side
_MOST_TRIANGLES_SHOWN = 2 * (_MOST_HEIGHTS_SHOWN - 1)**2


def _marker(shape: Shape, frame: str, moves: bool, name: str, number: int) -> Marker:
    fields = {'header': {'frame_id': frame}, 'frame_locked': moves, 'ns': name,
              'id': number, 'pose': pose_fields(pose_numbers(shape.pose)),
              'color': dict(zip('rgba', shape.color, strict=True))}
    # rviz may turn glTF from y up to z up, which Gazebo and this simulator don't.
    if shape.kind in _TYPES and not shape.mesh.lower().endswith(('.glb', '.gltf')):
        fields |= {'type': _TYPES[shape.kind], 'mesh_resource': shape.mesh, 'scale': shape.size}
        library = own_materials(shape)
        if library and library.materials:  # rviz would tint them with any colour but this.
            fields |= {'mesh_use_embedded_materials': True, 'color': dict.fromkeys('rgba', 0.0)}
        return to_message(Marker, fields)
    marker = to_message(Marker, fields | {'type': Marker.TRIANGLE_LIST, 'scale': (1, 1, 1)})
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in _corners(shape)]
    return marker


def _corners(shape: Shape) -> list[list[float]]:
    """Of its triangles, in the frame of the shape, thinned for a message."""
    if shape.heights is not None:
        kept = [np.linspace(0, side - 1, min(side, _MOST_HEIGHTS_SHOWN)).round().astype(int)
                for side in shape.heights.shape]
        thinned = replace(shape, heights=shape.heights[np.ix_(*kept)])
        return list(thinned.triangles().reshape(-1, 3).tolist())
    meshes = meshes_of([replace(shape, pose=Pose())], _MOST_TRIANGLES_SHOWN)
    return [corner for mesh in meshes for corner in mesh.vertices[mesh.faces.ravel()].tolist()]


class Obstacles:
    def __init__(self, node: BaseNode, engine: Engine, recorder: Recorder) -> None:
        self._engine, self._at_start = engine, engine.surroundings
        self._world_frame = node.parameters['world_frame']
        self._topic = recorder.tap(node.create_publisher(MarkerArray, 'obstacles', LATCHED))
        self._publish()

    @property
    def world(self) -> World:
        return self._engine.world or World('', ())

    @property
    def time(self) -> float:
        """Along their paths."""
        return self._engine.path_time

    def rewind(self) -> None:
        """Before every vehicle is reset."""
        before = self._engine.surroundings
        self._engine.rewind()
        if self._engine.surroundings is not before:
            self._publish()

    def change(self, change: Callable[[World], World]) -> None:
        self._engine.change_worlds(change)
        self._publish()

    def restore(self, with_deleted: bool) -> None:
        """Back to those that the node started with, or else to those of them that are left."""
        if self._engine.surroundings is not self._at_start:
            first = next(iter(self._at_start.worlds), World('', ()))
            names = {obstacle.name for obstacle in first.obstacles}
            left = tuple(obstacle for obstacle in self.world.obstacles if obstacle.name in names)
            self.change(lambda world: first if with_deleted else replace(world, obstacles=left))
            if with_deleted:
                self._at_start = self._engine.surroundings

    def transforms(self, stamp_ns: int) -> bytes:
        """Of those that move, as a serialized TFMessage."""
        numbers = []
        for obstacle in self.frames:
            numbers += pose_numbers(obstacle.pose_at(self.time))
        return self._transforms.pack(pack_stamp(stamp_ns), numbers)

    def _publish(self) -> None:
        """It is latched, and clears what was shown before."""
        self.frames: dict[Obstacle, str] = {}
        markers, uses = [Marker(action=Marker.DELETEALL)], collections.Counter[str]()
        for obstacle in self.world.obstacles:
            frame, shapes = self._world_frame, obstacle.visuals
            if obstacle.path is not None:
                frame = 'obstacles/' + re.sub(r'\W', '_', obstacle.name)
                uses[frame] += 1
                if uses[frame] > 1:
                    frame += f'/{uses[frame]}'
                self.frames[obstacle] = frame
                shapes = tuple(shape.moved(obstacle.pose.inverse) for shape in shapes)
            markers += [_marker(shape, frame, obstacle in self.frames, obstacle.name, number)
                        for number, shape in enumerate(shapes, len(markers))]
        self._topic.publish(MarkerArray(markers=markers))
        edges = [(self._world_frame, frame) for frame in self.frames.values()]
        self._transforms = Packed(TFMessage, functools.partial(tf_fields, edges), 7 * len(edges))
