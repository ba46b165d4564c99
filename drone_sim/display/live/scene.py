"""The live view's 3D picture: the world, and each vehicle with its trail and lidar points."""

import collections
import itertools
from collections.abc import Sequence

import numpy as np
import viser
from numpy.typing import ArrayLike, NDArray

from drone_sim.display.live.crash import CrashDetector
from drone_sim.display.live.gltf import glb_of, longest_side
from drone_sim.display.live.ground import Ground
from drone_sim.display.meshes import Mesh, still_and_moving
from drone_sim.display.rig import FAILED_COLOR, Rig, has_failed, turned
from drone_sim.display.skinned import SkinnedMesh, skinned_meshes
from drone_sim.display.surfaces import Surfaces
from drone_sim.quantity import Array
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.engines.engine import Engine
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion
from drone_sim.world import Obstacle, World
from drone_sim.world.world import USUAL_GROUND

_VEHICLE_TRIANGLES, _WORLD_TRIANGLES, _TRAIL_POINTS, _MOST_POINTS = 200_000, 500_000, 600, 20_000
_TRAIL_COLOR, _POINT_COLOR, _GOAL_COLOR = (208, 80, 168), (20, 160, 184), (34, 160, 88)
_RAD_PER_REVOLUTION = 0.2  # At their true speed, propellers would only flicker.

Node = viser.SceneNodeHandle


def _put(node: Node, pose: Pose) -> None:
    node.position, node.wxyz = pose.position, np.roll(pose.quaternion, 1)


def _segments(line: ArrayLike) -> NDArray[np.float32]:
    points = np.asarray(line, np.float32)
    return np.stack([points[:-1], points[1:]], axis=1)


class Scene:
    """To follow a vehicle, it moves the world, so that the user keeps control of the camera."""

    def __init__(self, api: viser.SceneApi) -> None:
        self.api, self._numbers = api, itertools.count()
        # viser's own light is a photograph, which freezes a page with no GPU for many seconds.
        api.configure_environment_map(None)
        api.add_light_hemisphere('/sky', ground_color=(130, 130, 130), intensity=2.6,
                                 position=(0, 0, 1))
        self.root = api.add_frame('/world', show_axes=False)
        self._ground = Ground(api, '/world/ground')
        self._world: World | None = None
        self._still: Node | None = None
        self._still_meshes: list[Mesh] = []
        self._movers: list[tuple[Obstacle, list[Mesh], Node]] = []
        self.pictures: dict[VehicleHandle, Picture] = {}

    def frame(self, parent: Node, meshes: Sequence[Mesh] = ()) -> Node:
        """Nodes are numbered, since users' names might not be valid ones."""
        node = self.api.add_frame(self.name_under(parent), show_axes=False)
        longest = longest_side(mesh for mesh in meshes if isinstance(mesh, SkinnedMesh))
        for mesh in meshes:
            if isinstance(mesh, SkinnedMesh):
                # With two sides, it would lie in its own shadow.
                self.api.add_glb(self.name_under(node), glb_of(mesh, longest),
                                 receive_shadow=False)
                continue
            red, green, blue, alpha = mesh.color
            self.api.add_mesh_simple(
                self.name_under(node), mesh.vertices, mesh.faces, color=(red, green, blue),
                opacity=alpha if alpha < 1 else None, flat_shading=True, side='double')
        return node

    def name_under(self, parent: Node) -> str:
        return f'{parent.name}/{next(self._numbers)}'

    def draw(self, engine: Engine, handles: Sequence[VehicleHandle],
             chosen: VehicleHandle | None, follows: bool, is_full_frame: bool,
             after_gap: bool) -> None:
        """Trails and points are large, and only drawn in a full frame."""
        self._draw_world(engine)
        for gone in self.pictures.keys() - {*handles}:
            self.pictures.pop(gone).root.remove()
        rigs = {handle.batch: picture.rig for handle, picture in self.pictures.items()}
        for handle in handles:
            if handle not in self.pictures:
                if handle.batch not in rigs:
                    rigs[handle.batch] = Rig(handle.vehicle, _VEHICLE_TRIANGLES, skinned_meshes)
                self.pictures[handle] = Picture(self, handle, rigs[handle.batch])
            self.pictures[handle].draw(handle is chosen, is_full_frame, after_gap)
        if chosen:
            if follows:
                self.root.position = -self.pictures[chosen].body.position
            self._ground.put(chosen.latest('ground.height'), -self.root.position)

    def surfaces(self, time: float) -> Surfaces:
        """The world as it is drawn, at this time of its paths."""
        moved = [Mesh(obstacle.displacement_at(time).apply(mesh.vertices), mesh.faces, mesh.color)
                 for obstacle, meshes, _ in self._movers for mesh in meshes]
        return Surfaces([*self._still_meshes, *moved], self._ground.height)

    def _draw_world(self, engine: Engine) -> None:
        self._ground.cover(engine.world.ground_material if engine.world else USUAL_GROUND)
        if engine.world is not self._world:
            if self._still:
                self._still.remove()
            self._world = engine.world
            shapes, movers = still_and_moving(self._world)
            self._still_meshes = skinned_meshes(shapes, _WORLD_TRIANGLES)
            self._still, self._movers = self.frame(self.root, self._still_meshes), []
            for obstacle in movers:
                meshes = skinned_meshes(obstacle.visuals, _VEHICLE_TRIANGLES)
                self._movers.append((obstacle, meshes, self.frame(self._still, meshes)))
        for obstacle, _, node in self._movers:
            _put(node, obstacle.displacement_at(engine.path_time))


class Picture:
    """One vehicle, and what has become of it since its reset."""

    def __init__(self, scene: Scene, handle: VehicleHandle, rig: Rig) -> None:
        self._handle, self.rig, vehicle = handle, rig, handle.vehicle
        self.root = scene.frame(scene.root)
        self.body = scene.frame(self.root, rig.pieces[0])
        self._pieces = [self.body, *(scene.frame(self.body, piece) for piece in rig.pieces[1:])]
        carriers = [self._pieces[rig.piece_of(rotor.link)] for rotor in vehicle.rotors]
        self._propellers = [*map(scene.frame, carriers, rig.propellers)]

        def lines(parent: Node, points: Array, color: tuple[int, int, int],
                  pixels: float) -> viser.LineSegmentsHandle:
            return scene.api.add_line_segments(scene.name_under(parent), _segments(points), color,
                                               thickness=pixels, thickness_units='screen')

        self._failures = [lines(carrier, rim, FAILED_COLOR, 6)
                          for carrier, rim in zip(carriers, rig.rims, strict=True)]
        self._trail = lines(self.root, np.zeros((2, 3)), _TRAIL_COLOR, 2)
        if vehicle.slung_mass:
            self._load = scene.frame(self.root, rig.load)
            self._cable = lines(self.root, np.zeros((2, 3)), (90, 90, 90), 2)
        self._clouds = {optic: scene.api.add_point_cloud(
            scene.name_under(self.root), np.zeros((0, 3)), _POINT_COLOR, point_size=0.025,
            point_shape='circle', precision='float32')
            for optic in vehicle.optics if optic.kind == 'lidar'}
        if vehicle.optics:
            handle.batch.imaging.prepare()  # Or it would compile in the middle of the flight.
        self._flown: collections.deque[Array] = collections.deque(maxlen=_TRAIL_POINTS)
        self._time, self._spins = 0.0, np.zeros(len(vehicle.rotors))
        self._goal = scene.api.add_icosphere(scene.name_under(self.root), color=_GOAL_COLOR,
                                             radius=0.2 * rig.radius, visible=False)
        self.crash = CrashDetector(handle)

    def show_goal(self, position: Array) -> None:
        self._goal.position, self._goal.visible = position, True

    def start_over(self) -> None:
        self._flown.clear()
        self._goal.visible, self.crash = False, CrashDetector(self._handle)

    def draw(self, is_chosen: bool, is_full_frame: bool, after_gap: bool) -> None:
        handle, state = self._handle, self._handle.state
        if not (abs(np.hstack([state.position, state.orientation, state.rpm])) < 1e9).all():
            return  # It has diverged.
        pose = Pose(rotation_from_quaternion(state.orientation[0]), state.position[0])
        _put(self.body, pose)
        moved = self.rig.poses(handle.latest('servo.angle'))
        for node, piece_pose in zip(self._pieces[1:], moved[1:], strict=True):
            _put(node, piece_pose)
        lapse, self._time = handle.time - self._time, handle.time
        if lapse < 0:
            self.start_over()
        self.crash.observe()
        if after_gap and lapse > 0:
            self._flown.extend([np.full(3, np.nan), pose.position])
        if not self._flown or np.linalg.norm(self._flown[-1] - pose.position) > 0.02:
            self._flown.append(pose.position)
        if handle.vehicle.slung_mass:
            self._load.position = load = np.array(handle.latest('slung_load.position'))
            self._cable.points = _segments([pose.apply(self.rig.hook), load])
            self._cable.visible = not handle.latest('slung_load.released')
        if is_chosen:
            self._spins += _RAD_PER_REVOLUTION * lapse * state.rpm[0] / 60
            for node, rotor, spin in zip(self._propellers, handle.vehicle.rotors, self._spins,
                                         strict=True):
                _put(node, turned(rotor.position, rotor.axis, rotor.spin_sign * spin))
        if is_full_frame:
            trail = _segments([*self._flown, pose.position])
            self._trail.points = trail[np.isfinite(trail).all(axis=(1, 2))]
            for rim, efficiency in zip(self._failures, handle.latest('rotor.efficiency'),
                                       strict=True):
                rim.visible = has_failed(efficiency)
            for optic, cloud in self._clouds.items():
                cloud.visible = is_chosen
                if is_chosen:
                    self._draw_points(optic, cloud, pose @ moved[self.rig.piece_of(optic.link)])

    def _draw_points(self, optic: Optic, cloud: viser.PointCloudHandle,
                     world_from_piece: Pose) -> None:
        ranges, points = self._handle.batch.imaging.scan(optic, self._handle.chosen, ['depth'])
        hits = points[np.isfinite(ranges)][::ranges.size // _MOST_POINTS + 1]
        cloud.points = np.column_stack([hits[axis] for axis in 'xyz'])
        _put(cloud, world_from_piece @ optic.body_from_sensor)
