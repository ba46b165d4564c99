"""A connection to Bullet, and rigid bodies made from shapes."""

import contextlib
import ctypes
import math
import os
import sys
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError, import_extra
from drone_sim.quantity import Array
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape
from drone_sim.vehicle.importers.writing import add, placed
from drone_sim.vehicle.pose import Pose


@contextlib.contextmanager
def silenced(stream: int) -> Iterator[None]:
    """Bullet's C code prints its build time, and much about OpenGL."""
    sys.stdout.flush()
    sys.stderr.flush()
    saved = os.dup(stream)
    try:
        with open(os.devnull, 'wb') as nowhere:
            os.dup2(nowhere.fileno(), stream)
        yield
    finally:
        if os.name == 'posix':
            ctypes.CDLL(None).fflush(None)
        os.dup2(saved, stream)
        os.close(saved)


def import_pybullet() -> Any:
    with contextlib.nullcontext() if 'pybullet' in sys.modules else silenced(2):
        return import_extra('pybullet', 'pybullet')


class Client:
    """Without `window_options` it has no window. It disconnects when it is let go."""

    def __init__(self, window_options: str | None = None) -> None:
        self.api = api = import_pybullet()
        self.id: int = api.connect(api.DIRECT) if window_options is None else (
            api.connect(api.GUI, options=window_options))
        if self.id < 0:
            raise InputError('Bullet takes no more connections; delete some Simulations.')
        self.close = weakref.finalize(self, _disconnect, api, self.id)

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        return getattr(self.api, name)(*arguments, **options, physicsClientId=self.id)

    def put(self, body: int, position: ArrayLike, orientation: ArrayLike) -> None:
        self.api.resetBasePositionAndOrientation(body, position, orientation, self.id)

    def load(self, tag: str, shapes: Sequence[Shape], is_fixed: bool,
             is_hollow: bool = False) -> int:
        """One body of collision or visual shapes. Only a URDF can hold more than 16 of them."""
        if tag == 'collision' and (is_fixed or is_hollow) and shapes[0].kind not in SOLID_KINDS:
            return self._load_surface(shapes[0], is_fixed)
        robot = ElementTree.fromstring(
            '<robot name="body"><link name="body"><inertial><mass value="1"/>'
            '<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link></robot>')
        with tempfile.TemporaryDirectory() as folder:
            for number, shape in enumerate(shapes):
                robot[0].append(_element(tag, _readable(shape, Path(folder, f'{number}.obj'))))
            ElementTree.indent(robot)  # Bullet cuts long lines.
            ElementTree.ElementTree(robot).write(path := Path(folder, 'body.urdf'), 'utf-8')
            return int(self.call('loadURDF', str(path), useFixedBase=is_fixed,
                                 useMaximalCoordinates=tag == 'collision',
                                 flags=self.api.URDF_USE_IMPLICIT_CYLINDER))

    def _load_surface(self, shape: Shape, is_fixed: bool) -> int:
        """An obstacle's mesh, with its hollows.

        Bullet smooths the seams between triangles only in a multibody, which a shape with a pose
        of its own would undo. Without that, a skid trips on every seam of a level runway.
        """
        # It is turned beforehand, since Bullet rounds a multibody's attitude anew in each step.
        position = shape.pose.position * is_fixed
        triangles = Pose(shape.pose.rotation, shape.pose.position - position).apply(
            shape.triangles())
        with tempfile.TemporaryDirectory() as folder:
            _write_obj(path := Path(folder, 'surface.obj'), triangles)
            surface = self.call('createCollisionShape', self.api.GEOM_MESH, fileName=str(path),
                                flags=self.api.GEOM_FORCE_CONCAVE_TRIMESH
                                | self.api.GEOM_CONCAVE_INTERNAL_EDGE)
            return int(self.call('createMultiBody', 0 if is_fixed else 1, surface,
                                 basePosition=position))

    def can_read(self, mesh: Shape) -> bool:
        """In place of most meshes that it can't read, Bullet loads a speck."""
        try:
            body = self.load('collision', [replace(mesh, size=(1e3,) * 3, pose=Pose())], False)
        except self.api.error:
            return False
        low, high = self.call('getAABB', body)
        self.call('removeBody', body)
        return math.dist(low, high) > 0.1


def _is_for_bullet(path: Path) -> bool:
    if path.suffix.lower() == '.stl':
        return b'endfacet' not in path.read_bytes()
    return path.suffix.lower() in ('.obj', '.dae')


def _readable(shape: Shape, spare: Path) -> Shape:
    """What Bullet does not read, such as terrain or glTF, goes into `spare` as OBJ."""
    path = shape.mesh_path
    if shape.kind in SOLID_KINDS or (path and shape.kind == 'mesh' and _is_for_bullet(path)):
        return shape
    _write_obj(spare, shape.triangles())
    return replace(shape, kind='mesh', size=(1, 1, 1), mesh=f'file://{spare}')


def _write_obj(path: Path, triangles: Array) -> None:
    corners = triangles.reshape(-1, 3)
    with path.open('w', encoding='ascii') as file:
        np.savetxt(file, corners, 'v %.9g %.9g %.9g')
        np.savetxt(file, 1 + np.arange(len(corners)).reshape(-1, 3), 'f %d %d %d')


def _disconnect(api: Any, client: int) -> None:
    with contextlib.suppress(api.error):  # Its window has been closed.
        api.disconnect(client)


def _element(tag: str, shape: Shape) -> ElementTree.Element:
    part = ElementTree.Element(tag)
    add(part, 'origin', **placed(shape.pose))
    radius = shape.size[0] / 2
    sizes: dict[str, dict[str, ArrayLike]] = {
        'box': {'size': shape.size},
        'cylinder': {'radius': radius, 'length': shape.size[2]},
        'sphere': {'radius': radius},
        'mesh': {'filename': str(shape.mesh_path), 'scale': shape.size}}
    add(add(part, 'geometry'), shape.kind, **sizes[shape.kind])
    if tag == 'visual':
        add(add(part, 'material', name=shape.color), 'color', rgba=shape.color)
    return part
