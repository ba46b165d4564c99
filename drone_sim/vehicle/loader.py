"""Loading a vehicle from a preset's name, a file or a robot_description."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from drone_sim.document import Entry
from drone_sim.errors import DescriptionError, suggest
from drone_sim.quantity import frozen
from drone_sim.share import share_directory
from drone_sim.vehicle.checks import find_mistakes
from drone_sim.vehicle.contact import read_contact_points
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.expand import expand, parse_tree, read_file
from drone_sim.vehicle.extension import read_extension
from drone_sim.vehicle.importers.foreign import as_our_urdf
from drone_sim.vehicle.mass import MassProperties, can_rotate, point_mass, read_mass_properties
from drone_sim.vehicle.packages import resolve_uri
from drone_sim.vehicle.pictures import resolve_meshes
from drone_sim.vehicle.remarks import Remarks
from drone_sim.vehicle.tree import read_tree
from drone_sim.vehicle.typos import find_typos
from drone_sim.vehicle.vehicle import Vehicle

_PRESET_SUFFIX = '.urdf.xacro'


def presets() -> dict[str, Path]:
    paths = sorted((share_directory() / 'urdf').glob(f'*{_PRESET_SUFFIX}'))
    return {path.name.removesuffix(_PRESET_SUFFIX): path for path in paths}


def load_vehicle(
    source: str | os.PathLike[str], mappings: Mapping[str, object] | None = None,
) -> Vehicle:
    """Load a preset by name, or a URDF, xacro or SDF file. `mappings` sets xacro arguments."""
    path = _locate(source)
    return vehicle_from_text(read_file(path), str(path), mappings)


def load_listed_vehicle(entry: Entry, arguments: Mapping[str, Entry]) -> Vehicle:
    """Load the vehicle that a YAML file names: a preset, or a path relative to that file."""
    source, beside = entry.text(), entry.relative_path()
    if not source:
        raise entry.error("vehicle is empty; give a preset's name or a path.")
    # A bare word that is no file is taken for a preset's name, so that a typo gets a suggestion.
    if source not in presets() and '://' not in source and (
            os.path.exists(beside) or not source.isidentifier()):
        source = str(beside)
    mappings = {name: value.text() for name, value in arguments.items()}
    try:
        return load_vehicle(source, mappings)
    except DescriptionError as error:
        raise entry.error(str(error)) from None


def inspect_vehicle(source: str, mappings: Mapping[str, object]) -> Vehicle:
    """Like load_vehicle, but a file without rotors may lack mass or inertia too."""
    path = _locate(source)
    return vehicle_from_text(read_file(path), str(path), mappings, may_be_unfinished=True)


def vehicle_from_text(
    content: bytes | str, source: str, mappings: Mapping[str, object] | None = None, *,
    may_be_unfinished: bool = False,
) -> Vehicle:
    """Load a description that is already in memory. Messages call it `source`."""
    if not isinstance(mappings, Mapping | None):
        raise DescriptionError(f'mappings is {mappings!r:.80}; give a dict of xacro arguments.')
    remarks = Remarks()
    urdf = expand(content, source, mappings or {})
    robot = Element(parse_tree(urdf), source)
    as_read = ElementTree.tostring(robot.xml, 'unicode')
    robot = as_our_urdf(robot, remarks)
    resolve_meshes(robot, Path(source), remarks)
    # The user's own text, comments and all, unless something had to be rewritten.
    if (rewritten := ElementTree.tostring(robot.xml, 'unicode')) != as_read:
        urdf = rewritten

    remarks.warnings.extend(find_typos(robot))
    tree = read_tree(robot, remarks)
    extension = read_extension(robot, tree)
    body = read_mass_properties(tree, extension.measured)
    if flaw := _flaw(body):
        if extension.rotors or not may_be_unfinished:
            raise robot.error(flaw)
        remarks.warnings.append(flaw[0].upper() + flaw[1:])
    elif 'payload.mass' in extension.constants:
        body += point_mass(extension.constants['payload.mass'],
                           extension.constants['payload.position'])
    spinning = {rotor.joint for rotor in extension.rotors}
    vehicle = Vehicle(
        name=robot.xml.get('name', Path(source).stem), source=source, urdf=urdf,
        body_frame=tree.body_frame, mass=float(body.mass), center_of_mass=frozen(body.center),
        inertia=frozen(body.inertia), rotors=extension.rotors, constants=extension.constants,
        sensors=extension.sensors,
        contact_points=frozen(read_contact_points(tree, extension.rotors, remarks)),
        locked_joints=tuple(joint.name for joint in tree.joint_above.values()
                            if joint.has_position and joint.name not in spinning),
        warnings=(), notes=tuple(remarks.notes))
    return replace(vehicle, warnings=(*remarks.warnings, *find_mistakes(vehicle, tree)))


def _flaw(body: MassProperties) -> str:
    if body.mass == 0:
        return ('no link has any mass; give one an <inertial>, for example with box_inertial from '
                '$(find drone_sim)/urdf/inertia.xacro.')
    if can_rotate(body.inertia):
        return ''
    moments = ', '.join(f'{moment:.3g}' for moment in np.linalg.eigvalsh(body.inertia))
    return (f'the principal moments of inertia are {moments} kg·m², and all must be positive; '
            'give the main link the <inertia> of a solid.')


def parse_mappings(words: list[str]) -> dict[str, str]:
    """Read xacro arguments as they are typed: name:=value."""
    mappings = {}
    for word in words:
        name, equals, value = word.partition('=')
        if not equals:
            raise DescriptionError(f'"{word}" is not a xacro argument; write name:=value.')
        mappings[name.removesuffix(':')] = value
    return mappings


def _locate(given: str | os.PathLike[str]) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise DescriptionError(f"The vehicle is {given!r:.80}; give a preset's name or a path.")
    source, known = os.fspath(given), presets()
    if source in known:
        return known[source]
    path = ('://' in source
            and resolve_uri(source, Path('any'))) or Path(os.path.expanduser(source))
    if os.path.isfile(path / 'model.sdf'):
        return path / 'model.sdf'
    if os.path.isdir(path):
        raise DescriptionError(f'"{source}" is not a file; name a URDF or xacro file, or a '
                               f'preset: {", ".join(known)}.')
    if not os.path.exists(path):
        remedy = 'Check the path.' if path.suffix or path.name != source else (
            suggest(source, known))
        raise DescriptionError(f'{source}: there is no such file or preset. {remedy}')
    return path
