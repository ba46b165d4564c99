"""The world's obstacles, as markers for rviz."""

from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from drone_sim.ros.inbox import LATCHED
from drone_sim.simulation.messages import WORLD_FRAME, put_quaternion, put_vector
from drone_sim.vehicle.world import World

_TYPES = {'box': Marker.CUBE, 'cylinder': Marker.CYLINDER, 'sphere': Marker.SPHERE,
          'mesh': Marker.MESH_RESOURCE}


def publish_obstacles(node: Node, world: World | None) -> None:
    """They never move, so this goes out once, latched. It clears an earlier run's."""
    markers = [Marker(action=Marker.DELETEALL)]
    for obstacle in world.obstacles if world else ():
        for shape in obstacle.visuals:
            marker = Marker(ns=obstacle.name, id=len(markers), type=_TYPES[shape.kind],
                            mesh_resource=shape.mesh)
            marker.header.frame_id = WORLD_FRAME
            put_vector(marker.pose.position, shape.pose.position.tolist())
            put_quaternion(marker.pose.orientation, shape.pose.quaternion.tolist())
            put_vector(marker.scale, shape.size)
            marker.color.r, marker.color.g, marker.color.b, marker.color.a = shape.color
            markers.append(marker)
    node.create_publisher(MarkerArray, 'obstacles', LATCHED).publish(MarkerArray(markers=markers))
