"""The live view's 3D picture: the world, and each vehicle with its trail and lidar points."""

import collections
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from drone_sim.display.live.crash import CrashDetector
from drone_sim.display.meshes import Mesh, meshes_of
from drone_sim.display.rig import FAILED_COLOR, Rig, has_failed, turned
from drone_sim.display.surfaces import Surfaces
from drone_sim.physics.models.motion.report import ORIENTATION, POSITION, REPORT_ROWS
from drone_sim.quantity import Array
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.engine import Engine
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion
from drone_sim.world import Obstacle, World

_VEHICLE_TRIANGLES, _WORLD_TRIANGLES, _TRAIL_POINTS, _MOST_POINTS = 200_000, 500_000, 600, 20_000
_TRAIL_COLOR, _POINT_COLOR, _GOAL_COLOR = (208, 80, 168), (20, 160, 184), (34, 160, 88)
_RAD_PER_REVOLUTION = 0.2  # At their true speed, propellers would only flicker.


def _put(node: Any, pose: Pose) -> None:
    node.position, node.wxyz = pose.position, np.roll(pose.quaternion, 1)


def _segments(points: Any) -> Array:
    return np.stack([points[:-1], points[1:]], axis=1)


class Scene:
    """To follow a vehicle, it moves the world, so that the user keeps control of the camera."""

    def __init__(self, api: Any) -> None:
        self.api, self._numbers = api, itertools.count()
        # viser's own light is a photograph, which freezes a page with no GPU for many seconds.
        api.configure_environment_map(None)
        api.add_light_hemisphere('/sky', ground_color=(130, 130, 130), intensity=2.6,
                                 position=(0, 0, 1))
        self.root = api.add_frame('/world', show_axes=False)
        self._ground = api.add_grid('/world/ground', infinite_grid=True, cell_size=1.0,
                                    section_size=5.0, shadow_opacity=0.25,
                                    cell_color=(150, 165, 180), section_color=(110, 125, 140))
        self._world: World | None = None
        self._still: Any = None
        self._still_meshes: list[Mesh] = []
        self._movers: list[tuple[Obstacle, list[Mesh], Any]] = []
        self.pictures: dict[VehicleHandle, Picture] = {}

    def frame(self, parent: Any, meshes: Iterable[Mesh] = ()) -> Any:
        """Nodes are numbered, since users' names might not be valid ones."""
        node = self.api.add_frame(self.name_under(parent), show_axes=False)
        for mesh in meshes:
            self.api.add_mesh_simple(
                self.name_under(node), mesh.vertices, mesh.faces, color=mesh.color[:3],
                opacity=mesh.color[3] if mesh.color[3] < 1 else None, flat_shading=True,
                side='double')
        return node

    def name_under(self, parent: Any) -> str:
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
                    rigs[handle.batch] = Rig(handle.vehicle, _VEHICLE_TRIANGLES)
                self.pictures[handle] = Picture(self, handle, rigs[handle.batch])
            self.pictures[handle].draw(handle is chosen, is_full_frame, after_gap)
        if chosen:
            self._ground.position = (0, 0, chosen.field('ground_height'))
            if follows:
                self.root.position = -self.pictures[chosen].body.position

    def surfaces(self, time: float) -> Surfaces:
        """The world as it is drawn, at this time of its paths."""
        moved = [Mesh(obstacle.displacement_at(time).apply(mesh.vertices), mesh.faces, mesh.color)
                 for obstacle, meshes, _ in self._movers for mesh in meshes]
        return Surfaces([*self._still_meshes, *moved], self._ground.position[2])

    def _draw_world(self, engine: Engine) -> None:
        if (world := engine.world) is not self._world:
            if self._still:
                self._still.remove()
            obstacles, self._world = world.obstacles if world else (), world
            self._still_meshes = meshes_of(
                [shape for each in obstacles if each.path is None for shape in each.visuals],
                _WORLD_TRIANGLES)
            self._still, self._movers = self.frame(self.root, self._still_meshes), []
            for obstacle in obstacles:
                if obstacle.path is not None:
                    meshes = meshes_of(obstacle.visuals, _VEHICLE_TRIANGLES)
                    self._movers.append((obstacle, meshes, self.frame(self._still, meshes)))
        for obstacle, _, node in self._movers:
            _put(node, obstacle.displacement_at(engine.path_time))


class Picture:
    """One vehicle, and what has become of it since its reset."""

    def __init__(self, scene: Scene, handle: VehicleHandle, rig: Rig) -> None:
        self._handle, self.rig, vehicle = handle, rig, handle.vehicle
        self.root = scene.frame(scene.root)
        self.body = scene.frame(self.root, rig.pieces[0])
        self._pieces = [self.body, *(scene.frame(self.body, each) for each in rig.pieces[1:])]
        carriers = [self._pieces[rig.piece_of(rotor.link)] for rotor in vehicle.rotors]
        self._propellers = [*map(scene.frame, carriers, rig.propellers)]

        def lines(parent: Any, points: Any, color: Any, pixels: float) -> Any:
            return scene.api.add_line_segments(scene.name_under(parent), _segments(points), color,
                                               thickness=pixels, thickness_units='screen')

        self._failures = [lines(carrier, rim, tuple(bytes.fromhex(FAILED_COLOR[1:])), 6)
                          for carrier, rim in zip(carriers, rig.rims, strict=True)]
        self._trail = lines(self.root, np.zeros((2, 3)), _TRAIL_COLOR, 2)
        self._load = vehicle.slung_mass and (scene.frame(self.root, rig.load),
                                             lines(self.root, np.zeros((2, 3)), (90, 90, 90), 2))
        self._clouds = {each: scene.api.add_point_cloud(
            scene.name_under(self.root), np.zeros((0, 3)), _POINT_COLOR, point_size=0.025,
            point_shape='circle', precision='float32')
            for each in vehicle.optics if each.kind == 'lidar'}
        if vehicle.optics:
            handle.batch.imaging.prepare()  # Or it would compile in the middle of the flight.
        self._flown: collections.deque[Array] = collections.deque(maxlen=_TRAIL_POINTS)
        self._time, self._spins = 0.0, np.zeros(len(vehicle.rotors))
        self._goal = scene.api.add_icosphere(scene.name_under(self.root), color=_GOAL_COLOR,
                                             radius=0.2 * radius_of(vehicle), visible=False)
        self.crash = CrashDetector(handle)

    def show_goal(self, position: Array) -> None:
        self._goal.position, self._goal.visible = position, True

    def start_over(self) -> None:
        self._flown.clear()
        self._goal.visible, self.crash = False, CrashDetector(self._handle)

    def draw(self, is_chosen: bool, is_full_frame: bool, after_gap: bool) -> None:
        handle, report = self._handle, np.array(self._handle.report())
        if not (abs(report) < 1e9).all():  # It has diverged.
            return
        pose = Pose(rotation_from_quaternion(report[ORIENTATION]), report[POSITION])
        _put(self.body, pose)
        moved = self.rig.poses(handle.field('servo.angle'))
        for node, own in zip(self._pieces[1:], moved[1:], strict=True):
            _put(node, own)
        lapse, self._time = handle.time - self._time, handle.time
        if lapse < 0:
            self.start_over()
        self.crash.observe()
        if after_gap and lapse > 0:
            self._flown.extend([np.full(3, np.nan), pose.position])
        if not self._flown or np.linalg.norm(self._flown[-1] - pose.position) > 0.02:
            self._flown.append(pose.position)
        if self._load:
            load = np.array(handle.field('slung_load_position'))
            self._load[0].position = load
            self._load[1].points = _segments([pose.apply(self.rig.hook), load])
            self._load[1].visible = not handle.field('slung_load_released')
        if is_chosen:
            self._spins += _RAD_PER_REVOLUTION * lapse * report[REPORT_ROWS:] / 60
            for node, rotor, spin in zip(self._propellers, handle.vehicle.rotors, self._spins,
                                         strict=True):
                _put(node, turned(rotor.position, rotor.axis, rotor.spin_sign * spin))
        if is_full_frame:
            trail = _segments([*self._flown, pose.position])
            self._trail.points = trail[np.isfinite(trail).all(axis=(1, 2))]
            for node, is_lost in zip(self._failures, has_failed(np.array(
                    handle.field('rotor.efficiency'))).tolist(), strict=True):
                node.visible = is_lost
            for optic, cloud in self._clouds.items():
                cloud.visible = is_chosen
                if is_chosen:
                    self._draw_points(optic, cloud, pose @ moved[self.rig.piece_of(optic.link)])

    def _draw_points(self, optic: Any, cloud: Any, world_from_piece: Pose) -> None:
        ranges = self._handle.batch.imaging.cast(optic, ['depth'], self._handle.chosen)['depth'][0]
        rows, columns = (each[::ranges.size // _MOST_POINTS + 1]
                         for each in np.nonzero(np.isfinite(ranges)))
        cloud.points = np.column_stack(optic.directions(rows, columns)) * ranges[rows, columns,
                                                                                 None]
        _put(cloud, world_from_piece @ optic.body_from_sensor)
