"""Loading a vehicle from a preset's name, a file or a robot_description."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_sim.errors import DescriptionError, suggest
from drone_sim.quantity import frozen
from drone_sim.share import share_directory
from drone_sim.vehicle.checks import find_mistakes
from drone_sim.vehicle.contact import read_contact_points
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.expand import expand, parse_tree, read_file
from drone_sim.vehicle.extension import read_extension
from drone_sim.vehicle.mass import can_rotate, point_mass, read_mass_properties
from drone_sim.vehicle.tree import read_tree
from drone_sim.vehicle.vehicle import Vehicle

_PRESET_SUFFIX = '.urdf.xacro'


def presets() -> dict[str, Path]:
    paths = sorted((share_directory() / 'urdf').glob(f'*{_PRESET_SUFFIX}'))
    return {path.name.removesuffix(_PRESET_SUFFIX): path for path in paths}


def load_vehicle(
    source: str | os.PathLike[str], mappings: Mapping[str, object] | None = None,
) -> Vehicle:
    """Load a preset by name, or a URDF or xacro file. `mappings` sets xacro arguments."""
    path = _locate(os.fspath(source))
    return vehicle_from_text(read_file(path), str(path), mappings)


def vehicle_from_text(
    content: bytes | str, source: str, mappings: Mapping[str, object] | None = None,
) -> Vehicle:
    """Load a description that is already in memory. Messages call it `source`."""
    urdf = expand(content, source, mappings or {})
    robot = Element(parse_tree(urdf), source)
    if robot.xml.tag != 'robot':
        raise robot.error(f'the top element is <{robot.xml.tag}>; a URDF starts with <robot>.')

    warnings: list[str] = []
    tree = read_tree(robot, warnings)
    extension = read_extension(robot, tree)
    body = read_mass_properties(robot, tree, extension.measured)
    if not can_rotate(body.inertia):
        moments = ', '.join(f'{moment:.3g}' for moment in np.linalg.eigvalsh(body.inertia))
        raise robot.error(f'the principal moments of inertia are {moments} kg·m², and all must '
                          'be positive; give the main link the <inertia> of a solid.')
    if 'payload.mass' in extension.constants:
        body += point_mass(extension.constants['payload.mass'],
                           extension.constants['payload.position'])
    spinning = {rotor.joint for rotor in extension.rotors}
    vehicle = Vehicle(
        name=robot.xml.get('name', Path(source).stem), source=source, urdf=urdf,
        body_frame=tree.body_frame, mass=float(body.mass), center_of_mass=frozen(body.center),
        inertia=frozen(body.inertia), rotors=extension.rotors, constants=extension.constants,
        sensors=extension.sensors,
        contact_points=frozen(read_contact_points(tree, extension.rotors, warnings)),
        locked_joints=tuple(joint.name for joint in tree.joint_above.values()
                            if joint.has_position and joint.name not in spinning),
        warnings=())
    return replace(vehicle, warnings=(*warnings, *find_mistakes(vehicle)))


def parse_mappings(words: list[str]) -> dict[str, str]:
    """Read xacro arguments as they are typed: name:=value."""
    mappings = {}
    for word in words:
        name, equals, value = word.partition('=')
        if not equals:
            raise DescriptionError(f'"{word}" is not a xacro argument; write name:=value.')
        mappings[name.removesuffix(':')] = value
    return mappings


def _locate(source: str) -> Path:
    known = presets()
    if source in known:
        return known[source]
    path = Path(os.path.expanduser(source))
    if os.path.isdir(path):
        raise DescriptionError(f'"{source}" is not a file; name a URDF or xacro file, or a '
                               f'preset: {", ".join(known)}.')
    if not os.path.exists(path):
        remedy = 'Check the path.' if path.suffix or path.name != source else (
            suggest(source, known))
        raise DescriptionError(f'{source}: there is no such file or preset. {remedy}')
    return path
