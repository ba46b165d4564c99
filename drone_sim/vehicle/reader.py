"""From a URDF to a Vehicle. Its <drone_sim> elements are merged in document order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from drone_sim.errors import DescriptionError, InputError, suggest
from drone_sim.quantity import Array, frozen
from drone_sim.vehicle.added_models import INSTALLED, AddedModel, checked_models, schemas_of
from drone_sim.vehicle.checks import find_mistakes
from drone_sim.vehicle.constants import SCHEMAS
from drone_sim.vehicle.estimates import with_estimates
from drone_sim.vehicle.formulas.reader import FORMULA_TAGS, read_formulas
from drone_sim.vehicle.importers.foreign import optics_in_gazebo_blocks
from drone_sim.vehicle.importers.gazebo.unread import warn_of_unread
from drone_sim.vehicle.mass import (
    MEASURED_ATTRIBUTES,
    MassProperties,
    can_rotate,
    point_mass,
    read_mass_properties,
)
from drone_sim.vehicle.optics.calibration import apply_calibration
from drone_sim.vehicle.optics.files import portable_address
from drone_sim.vehicle.optics.reader import read_optics
from drone_sim.vehicle.parts.battery import CURVE_ATTRIBUTES, read_voltage_curve
from drone_sim.vehicle.parts.contact import read_contact_points
from drone_sim.vehicle.parts.optics import MAX_OPTICS, MAX_RAYS
from drone_sim.vehicle.parts.rotor import MAX_ROTORS, Rotor, read_rotor
from drone_sim.vehicle.parts.sensors import Sensor, read_sensor
from drone_sim.vehicle.parts.servo import read_linkage
from drone_sim.vehicle.parts.wheel import read_wheels
from drone_sim.vehicle.parts.wings import WING_TAGS, read_wings
from drone_sim.vehicle.schema import Form, Schema, Stated, merge, read_constants
from drone_sim.vehicle.tree import Tree, read_tree
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

FORMAT_VERSION = '1'
_PART_TAGS = ('rotor', 'servo', 'wheel', *WING_TAGS, *FORMULA_TAGS)
STANDARD_TAGS = (*_PART_TAGS, 'mass_properties', *SCHEMAS, *MAX_RAYS)
# Attributes that are no properties.
_SPECIAL = {'mass_properties': MEASURED_ATTRIBUTES, 'drag': ('from_shapes',),
            'battery': CURVE_ATTRIBUTES}
_MISPLACED = {'term': 'move it there', 'table': 'a table for formulas is a <lookup>'}
_OPTICS_FILES = ('drone_sim/camera[@calibration]', 'drone_sim/lidar[@pattern]',
                 'gazebo/sensor/plugin/csv_file_name')


def read_vehicle(
    robot: Element, urdf: str, given: Sequence[AddedModel], remarks: Remarks,
    may_be_unfinished: bool,
) -> Vehicle:
    """`given` are the models that need not be installed."""
    tree = read_tree(robot, remarks)
    given, blocks = checked_models(given), _blocks(robot)
    models = _with_installed(blocks, given)
    entries = [entry for block in blocks for entry in block.children()]
    by_tag: dict[str, list[Element]] = defaultdict(list)
    for entry in entries:
        by_tag[entry.xml.tag].append(entry)
    known = schemas_of(models) | SCHEMAS
    schemas = {tag: known.get(tag, Schema(tag)) for tag in by_tag
               if tag not in (*_PART_TAGS, *MAX_RAYS)}

    rotors = _read_rotors(robot, by_tag['rotor'], tree)
    stated = {tag: merge(schema, by_tag[tag], _SPECIAL.get(tag, ()))
              for tag, schema in schemas.items()}
    battery_curve = read_voltage_curve(stated.get('battery', {}).get('', {}))
    constants, sensors = _read_settings(robot, tree, schemas, stated)
    spinning = {rotor.joint for rotor in rotors}
    linkage = read_linkage(robot.numbered('drone_sim/servo'), tree, spinning)
    wants_drag = _wants_drag(stated.get('drag', {}).get('', {}))
    wings = read_wings(robot, tree, linkage, spinning, remarks.warnings)
    wheels = read_wheels(robot.numbered('drone_sim/wheel'), tree)

    body = read_mass_properties(tree, stated.get('mass_properties', {}).get('', {}))
    if flaw := _flaw(body):
        if rotors or wings or not may_be_unfinished:
            raise robot.error(flaw)
        remarks.warnings.append(flaw[0].upper() + flaw[1:])
    elif 'payload.mass' in constants:
        body += point_mass(constants['payload.mass'], constants['payload.position'])
    driven = spinning | {servo.joint for servo in linkage.servos}
    optics = [entry for entry in entries if entry.xml.tag in MAX_RAYS]
    names_files = any(robot.xml.find(path) is not None for path in _OPTICS_FILES)
    _resolve_optics_files(robot, optics, remarks)
    optics += optics_in_gazebo_blocks(robot, tree, remarks)
    if names_files:
        urdf = ElementTree.tostring(robot.xml, 'unicode')
    vehicle = Vehicle(
        name=robot.xml.get('name', Path(robot.place).stem), source=robot.place, urdf=urdf,
        body_frame=tree.body_frame, mass=float(body.mass), center_of_mass=frozen(body.center),
        inertia=frozen(body.inertia), rotors=rotors, constants=constants, sensors=sensors,
        contact_points=frozen(read_contact_points(tree, rotors, wheels, remarks)), wheels=wheels,
        locked_joints=tuple(joint.name for joint in tree.joint_above.values()
                            if joint.has_position and joint.name not in driven),
        attachments=tree.attachments(),
        optics=read_optics(optics, tree, remarks),
        linkage=linkage, wings=wings, models=models, warnings=(), notes=tuple(remarks.notes),
        battery_curve=battery_curve, formulas=read_formulas(robot, tree, linkage),
        repeated={tag: len(stated[tag]) for tag in stated if schemas[tag].form is Form.REPEATED})
    warn_of_unread(remarks, is_scenery=False)
    vehicle = with_estimates(vehicle, robot, tree, wants_drag)
    return replace(vehicle, warnings=(*dict.fromkeys(remarks.warnings),
                                      *find_mistakes(vehicle, tree)))


def _blocks(robot: Element) -> list[Element]:
    for parent in robot.children():
        if parent.xml.find('.//drone_sim') is not None:
            raise parent.error('it holds a <drone_sim>; move that directly under <robot>.')
    blocks = list(robot.children('drone_sim'))
    for block in blocks:
        version = block.xml.get('version', FORMAT_VERSION).strip()
        if version != FORMAT_VERSION:
            raise block.error(f'version is "{version}", and this release reads version '
                              f'"{FORMAT_VERSION}"; correct it, or update drone_sim.')
        block.allow_only(['version'], {child.tag for child in block.xml})
    return blocks


def _with_installed(blocks: list[Element], given: Sequence[AddedModel]) -> tuple[AddedModel, ...]:
    """Packages are only searched for an element that is neither ours nor a given model's."""
    known = [*STANDARD_TAGS, *schemas_of(given)]
    unknown = {child.tag: block for block in blocks for child in block.xml
               if child.tag not in known}
    models = list(given)
    # By name, so that the order of the elements changes no bit of a flight.
    for tag in sorted(unknown):
        if tag in INSTALLED.names:
            try:
                offer = INSTALLED.load(tag)
            except InputError as error:
                raise DescriptionError(f'{unknown[tag].place}: <{tag}>: {error}') from error
            models += offer if isinstance(offer, Sequence) else [offer]
    known += schemas_of(models)
    for tag, block in unknown.items():
        if tag not in known and tag not in INSTALLED.names:
            if tag in _MISPLACED:
                raise block.error(f'<{tag}> belongs in <aerodynamics>; {_MISPLACED[tag]}.')
            raise block.error(
                f'unknown element <{tag}>. {suggest(tag, [*known, *INSTALLED.names])} If it '
                "belongs to a model from another package, install that, or pass the model in "
                "load_vehicle's models.")
    return tuple(dict.fromkeys(models))


def _resolve_optics_files(robot: Element, optics: list[Element], remarks: Remarks) -> None:
    """Change the description so that it loads from its text, in any folder."""
    for optic in optics[:MAX_OPTICS + 1]:  # Reading stops there, with an error.
        attribute = 'calibration' if optic.xml.tag == 'camera' else 'pattern'
        if attribute in optic:
            optic.xml.set(attribute, portable_address(optic, attribute, Path(robot.place)))
            if attribute == 'calibration':
                apply_calibration(optic, remarks)


def _read_rotors(robot: Element, elements: list[Element], tree: Tree) -> tuple[Rotor, ...]:
    if len(elements) > MAX_ROTORS:
        raise robot.error(f'there are more rotors than the limit of {MAX_ROTORS}; '
                          'merge rotors that always run together.')
    rotors = []
    for index, element in enumerate(elements):
        place = f'{robot.place}: rotor {index} (link "{element.xml.get("link", "")}")'
        rotors.append(read_rotor(Element(element.xml, place), tree))
    return tuple(rotors)


def _read_settings(
    robot: Element, tree: Tree, schemas: Mapping[str, Schema],
    stated: Mapping[str, Mapping[str, Stated]],
) -> tuple[dict[str, Array], dict[str, tuple[Sensor, ...]]]:
    """Return the constants by property, and the sensors by kind."""
    constants: dict[str, Array] = {}
    sensors: dict[str, tuple[Sensor, ...]] = {}
    # A magnetometer may take its field from the home of a GNSS receiver.
    for tag in sorted(stated, key=lambda tag: tag == 'magnetometer'):
        # One without a name has no other way to be reached, so it is the first.
        for name in sorted(stated[tag], key=bool):
            attributes = stated[tag][name]
            values = read_constants(robot, schemas[tag], attributes, 'gnss' in sensors)
            prefixes: Sequence[str] = [f'{tag}.{name}' if name else tag]
            if schemas[tag].form is Form.SENSOR:
                sensor = read_sensor(attributes['link'], tree, is_first=tag not in sensors)
                sensors[tag], prefixes = (*sensors.get(tag, ()), sensor), sensor.prefixes
            constants |= {f'{prefix}.{attribute}': value for prefix in prefixes
                          for attribute, value in values.items()}
    return constants, sensors


def _wants_drag(stated: Stated) -> bool:
    wants = 'from_shapes' in stated and stated['from_shapes'].flag('from_shapes')
    if wants and 'parasitic' in stated:
        raise stated['parasitic'].error('from_shapes estimates what parasitic states; keep one.')
    return wants


def _flaw(body: MassProperties) -> str:
    if body.mass == 0:
        return ('no link has any mass; give one an <inertial>, for example with box_inertial from '
                '$(find drone_sim)/urdf/inertia.xacro.')
    if can_rotate(body.inertia):
        return ''
    moments = ', '.join(f'{moment:.3g}' for moment in np.linalg.eigvalsh(body.inertia))
    return (f'the principal moments of inertia are {moments} kg·m², and all must be positive; '
            'give the main link the <inertia> of a solid.')
