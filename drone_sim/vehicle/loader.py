"""Loading a vehicle from a preset's name, a file or a robot_description."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.errors import DescriptionError, suggest
from drone_sim.files.document import Entry
from drone_sim.share import share_directory
from drone_sim.vehicle.added_models import AddedModel
from drone_sim.vehicle.geometry.pictures import resolve_meshes, resolve_textures
from drone_sim.vehicle.importers.foreign import as_our_urdf
from drone_sim.vehicle.importers.gazebo.unread import warn_of_unread
from drone_sim.vehicle.importers.sdf.model_files import TEMPLATE_SUFFIXES, model_in, render_first
from drone_sim.vehicle.reader import read_vehicle
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.expand import expand, parse_tree, read_file
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget
from drone_sim.vehicle.xml.typos import find_typos

_PRESET_SUFFIX = '.urdf.xacro'


def presets() -> dict[str, Path]:
    paths = sorted((share_directory() / 'urdf').glob(f'*{_PRESET_SUFFIX}'))
    return {path.name.removesuffix(_PRESET_SUFFIX): path for path in paths}


def load_vehicle(
    source: str | os.PathLike[str], mappings: Mapping[str, object] | None = None, *,
    models: Sequence[AddedModel] = (),
) -> Vehicle:
    """Load a preset by name, or a URDF, xacro, SDF, MJCF or JSBSim file, with xacro arguments.

    The vehicle brings `models` wherever it flies, and its description may have their elements.
    """
    path = locate_description(source)
    return vehicle_from_text(read_file(path), str(path), mappings, models=models)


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
    with entry.locating_errors():
        return load_vehicle(source, mappings)


def inspect_vehicle(source: str, mappings: Mapping[str, object]) -> Vehicle:
    """Like load_vehicle, but a file without rotors may lack mass or inertia too."""
    path = locate_description(source)
    return vehicle_from_text(read_file(path), str(path), mappings, may_be_unfinished=True)


def vehicle_from_text(
    content: bytes | str, source: str, mappings: Mapping[str, object] | None = None, *,
    may_be_unfinished: bool = False, may_run_xacro: bool = True,
    models: Sequence[AddedModel] = (),
) -> Vehicle:
    """Load a description that is already in memory. Messages call it `source`."""
    if not isinstance(mappings, Mapping | None):
        raise DescriptionError(f'mappings is {mappings!r:.80}; give a dict of xacro arguments.')
    remarks = Remarks()
    robot, urdf = _read_robot(content, source, mappings or {}, remarks, Budget(may_run_xacro),
                              is_scenery=False)
    return read_vehicle(robot, urdf, models, remarks, may_be_unfinished)


def load_scenery(
    source: str, mappings: Mapping[str, object], remarks: Remarks,
    content: bytes | str | None = None, may_run_xacro: bool = True,
) -> Element:
    """A description that is only wanted for its shapes, as URDF. It may be in memory already."""
    if content is None:
        path = locate_description(source)
        source, content = str(path), read_file(path)
    robot = _read_robot(content, source, mappings, remarks, Budget(may_run_xacro), True)[0]
    warn_of_unread(remarks, is_scenery=True)
    return robot


def _read_robot(
    content: bytes | str, source: str, mappings: Mapping[str, object], remarks: Remarks,
    budget: Budget, is_scenery: bool,
) -> tuple[Element, str]:
    """Return it as our URDF: parsed, and as text."""
    try:
        urdf = expand(content, source, mappings, budget)
        robot = Element(parse_tree(urdf), source)
        remarks.files.append(robot.xml)
        as_read = ElementTree.tostring(robot.xml, 'unicode')
        is_converted = robot.xml.tag != 'robot'
        robot = as_our_urdf(robot, remarks, budget, is_scenery)
    except DescriptionError as error:
        if source.endswith(TEMPLATE_SUFFIXES):
            raise DescriptionError(render_first(Path(source))) from None
        raise error if source in str(error) else type(error)(f'{source}: {error}') from None
    resolve_meshes(robot, Path(source), remarks)
    resolve_textures(robot, Path(source), remarks)
    remarks.warnings.extend(() if is_scenery and is_converted else find_typos(robot))
    # The user's own text, comments and all, unless something had to be rewritten.
    rewritten = ElementTree.tostring(robot.xml, 'unicode')
    return robot, urdf if rewritten == as_read else rewritten


def parse_mappings(words: list[str]) -> dict[str, str]:
    """Read xacro arguments as they are typed: name:=value."""
    mappings = {}
    for word in words:
        name, equals, value = word.partition('=')
        if not equals:
            raise DescriptionError(f'"{word}" is not a xacro argument; write name:=value.')
        mappings[name.removesuffix(':')] = value
    return mappings


def locate_description(given: str | os.PathLike[str], may_run_xacro: bool = True) -> Path:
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
        if listed := model_in(path, Budget(may_run_xacro)) or _aircraft_in(path):
            return listed
        raise DescriptionError(f'"{source}" is not a file; name a URDF or xacro file, or a '
                               f'preset: {", ".join(known)}.')
    if not os.path.exists(path):
        remedy = 'Check the path.' if path.suffix or path.name != source else (
            suggest(source, known))
        raise DescriptionError(f'{source}: there is no such file or preset. {remedy}')
    return path


def _aircraft_in(folder: Path) -> Path | None:
    """JSBSim names an aircraft's file after its folder."""
    path = folder / f'{Path(os.path.abspath(folder)).name}.xml'
    return path if os.path.isfile(path) else None
