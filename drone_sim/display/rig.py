"""A vehicle's picture, in the pieces that move against each other."""

from collections.abc import Callable, Sequence

import numpy as np

from drone_sim.display.meshes import Mesh, meshes_of
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.drawing import radius_of, rim_of
from drone_sim.vehicle.geometry.shapes import Shape, shapes_of
from drone_sim.vehicle.pose import Pose, rotation_about

FAILED_COLOR, _LOAD_COLOR = (224, 32, 26), (0.85, 0.6, 0.1, 1.0)
_NEGLIGIBLE = 0.001  # of a rotor's efficiency


class Rig:
    """Piece 0 is the body, and piece n + 1 is what hinge n carries. All are in the body frame."""

    def __init__(self, vehicle: Vehicle, most_triangles: int,
                 make_meshes: Callable[[Sequence[Shape], int], list[Mesh]] = meshes_of) -> None:
        self.vehicle, self.radius = vehicle, radius_of(vehicle)
        shapes = shapes_of(vehicle, 'visual') or shapes_of(vehicle, 'collision')
        spinning = {rotor.link for rotor in vehicle.rotors if rotor.joint}

        def meshes(chosen: list[Shape]) -> list[Mesh]:
            return make_meshes(chosen, most_triangles * len(chosen) // max(len(shapes), 1))

        fixed = [shape for shape in shapes if shape.link not in spinning]
        self.pieces = [meshes([shape for shape in fixed if self.piece_of(shape.link) == piece])
                       for piece in range(1 + len(vehicle.linkage.hinges))]
        # These spin about each rotor's axis, on its piece.
        self.propellers = [meshes([shape for shape in shapes if shape.link == rotor.link])
                           if rotor.joint else [] for rotor in vehicle.rotors]
        self.rims = [rim_of(rotor, rotor.diameter / 2 or 0.3 * self.radius, 25)
                     for rotor in vehicle.rotors]
        size = 2 * float(vehicle.constants.get('slung_load.radius', 0)) or 0.2 * self.radius
        self.load = meshes_of([Shape('sphere', (size,) * 3, color=_LOAD_COLOR)], 0)
        self.hook: Array = vehicle.constants.get('slung_load.hook', np.zeros(3))

    def piece_of(self, link: str) -> int:
        return self.vehicle.linkage.hinge_of.get(link, -1) + 1

    def poses(self, servo_angles: Sequence[float]) -> list[Pose]:
        """Of each piece, from where it is with every servo at zero."""
        poses = [Pose()]
        for hinge in self.vehicle.linkage.hinges:
            poses.append(poses[hinge.parent + 1] @ turned(
                hinge.position, hinge.axis, hinge.multiplier * servo_angles[hinge.servo]))
        return poses


def turned(point: Array, axis: Array, angle: float) -> Pose:
    rotation = rotation_about(axis, angle)
    return Pose(rotation, point - rotation @ point)


def has_failed(efficiency: float) -> bool:
    return efficiency < _NEGLIGIBLE


def rotor_condition(efficiency: float) -> str:
    """In words, such as "at 95%". It is empty for a sound rotor."""
    if has_failed(efficiency):
        return 'failed'
    return f'at {100 * efficiency:.3g}%' if efficiency < 1 - _NEGLIGIBLE else ''
