"""The node's obstacles: markers for rviz, and a TF frame for each one that moves."""

import collections
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import Point, TransformStamped
from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from drone_sim.display.meshes import meshes_of
from drone_sim.messages.motion import WORLD_FRAME, put_pose, put_vector
from drone_sim.ros.simulator.recorder import Recorder
from drone_sim.ros.transport.conversion import to_transform
from drone_sim.ros.transport.inbox import LATCHED
from drone_sim.simulation.engine import Engine
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.pose import Pose
from drone_sim.world import Obstacle, World

_TYPES = {'box': Marker.CUBE, 'cylinder': Marker.CYLINDER, 'sphere': Marker.SPHERE,
          'mesh': Marker.MESH_RESOURCE}
_MOST_HEIGHTS_SHOWN = 65  # along each side
_MOST_TRIANGLES_SHOWN = 2 * (_MOST_HEIGHTS_SHOWN - 1)**2


def _marker(shape: Shape, frame: str, **fields: object) -> Marker:
    # rviz may turn glTF from y up to z up, which Gazebo and this simulator don't.
    if shape.kind in _TYPES and not shape.mesh.lower().endswith(('.glb', '.gltf')):
        marker = Marker(type=_TYPES[shape.kind], mesh_resource=shape.mesh, **fields)
        put_vector(marker.scale, [*map(float, shape.size)])
    else:
        marker = Marker(type=Marker.TRIANGLE_LIST, **fields)
        put_vector(marker.scale, (1.0,) * 3)
        marker.points = [Point(x=x, y=y, z=z) for x, y, z in _corners(shape)]
    marker.header.frame_id, marker.frame_locked = frame, frame != WORLD_FRAME
    put_pose(marker.pose, shape.pose.position.tolist(), shape.pose.quaternion.tolist())
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = shape.color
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
    def __init__(self, node: Node, engine: Engine, recorder: Recorder) -> None:
        self._engine, self._at_start = engine, engine.surroundings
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
        self._engine.set_surroundings(self._engine.surroundings.changed(change))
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

    def transforms(self, stamp_ns: int) -> list[TransformStamped]:
        return [to_transform(WORLD_FRAME, frame, obstacle.pose_at(self.time), stamp_ns)
                for obstacle, frame in self.frames.items()]

    def _publish(self) -> None:
        """It is latched, and clears what was shown before."""
        self.frames: dict[Obstacle, str] = {}
        markers, uses = [Marker(action=Marker.DELETEALL)], collections.Counter[str]()
        for obstacle in self.world.obstacles:
            frame, shapes = WORLD_FRAME, obstacle.visuals
            if obstacle.path is not None:
                frame = 'obstacles/' + re.sub(r'\W', '_', obstacle.name)
                uses[frame] += 1
                if uses[frame] > 1:
                    frame += f'/{uses[frame]}'
                self.frames[obstacle] = frame
                shapes = tuple(shape.moved(obstacle.pose.inverse) for shape in shapes)
            markers += [_marker(shape, frame, ns=obstacle.name, id=number)
                        for number, shape in enumerate(shapes, len(markers))]
        self._topic.publish(MarkerArray(markers=markers))
