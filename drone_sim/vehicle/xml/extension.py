"""The <drone_sim> elements of a URDF, merged in document order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from drone_sim.errors import DescriptionError, InputError, suggest
from drone_sim.quantity import Array
from drone_sim.vehicle.added_models import INSTALLED, AddedModel, installed_models, schemas_of
from drone_sim.vehicle.constants import SCHEMAS
from drone_sim.vehicle.mass import MEASURED_ATTRIBUTES
from drone_sim.vehicle.parts.optics import MAX_RAYS
from drone_sim.vehicle.parts.rotor import MAX_ROTORS, Rotor, read_rotor
from drone_sim.vehicle.parts.sensors import Sensor, read_sensor
from drone_sim.vehicle.parts.servo import Linkage, read_linkage
from drone_sim.vehicle.parts.wings import WING_TAGS, Wings, read_wings
from drone_sim.vehicle.schema import Form, Schema
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.attributes import Stated, merge, read_constants
from drone_sim.vehicle.xml.element import Element

FORMAT_VERSION = '1'
_NUMBERED = ('servo', *WING_TAGS)
STANDARD_TAGS = ('rotor', *_NUMBERED, 'mass_properties', *SCHEMAS, *MAX_RAYS)
# Attributes that are no properties.
_SPECIAL = {'mass_properties': MEASURED_ATTRIBUTES, 'drag': ('from_shapes',)}


@dataclass(frozen=True)
class Extension:
    rotors: tuple[Rotor, ...]
    constants: dict[str, Array]
    sensors: dict[str, tuple[Sensor, ...]]
    measured: Stated  # of <mass_properties>
    optics: tuple[Element, ...]
    wants_drag: bool  # estimated from the shapes
    linkage: Linkage
    wings: Wings
    models: tuple[AddedModel, ...]
    repeated: dict[str, int]


def read_extension(robot: Element, tree: Tree, given: Sequence[AddedModel]) -> Extension:
    """`given` are the models that need not be installed."""
    blocks = _blocks(robot)
    models = _with_installed(blocks, given)
    entries = [entry for block in blocks for entry in block.children()]
    added = schemas_of(models)
    schemas: dict[str, Schema] = {}
    by_tag: dict[str, list[Element]] = defaultdict(list)
    for entry in entries:
        tag = entry.xml.tag
        by_tag[tag].append(entry)
        if tag in SCHEMAS or tag in _SPECIAL:
            schemas[tag] = SCHEMAS.get(tag, Schema(tag))
        elif tag not in STANDARD_TAGS:
            schemas[tag] = added.get(tag, Schema(tag))

    rotors = _read_rotors(robot, by_tag['rotor'], tree)
    stated = {tag: merge(schema, by_tag[tag], _SPECIAL.get(tag, ()))
              for tag, schema in schemas.items()}
    constants, sensors = _read_settings(robot, tree, schemas, stated)
    numbered = {tag: _numbered(robot, by_tag[tag]) for tag in _NUMBERED}
    spinning = {rotor.joint for rotor in rotors}
    linkage = read_linkage(numbered['servo'], tree, spinning)
    return Extension(
        rotors, constants, sensors, measured=stated.get('mass_properties', {}).get('', {}),
        optics=tuple(entry for entry in entries if entry.xml.tag in MAX_RAYS),
        wants_drag=_wants_drag(stated.get('drag', {}).get('', {})), linkage=linkage,
        wings=read_wings(numbered, tree, linkage, spinning), models=models,
        repeated={tag: len(stated[tag]) for tag in stated if schemas[tag].form is Form.REPEATED})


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
                models += installed_models(tag)
            except InputError as error:
                raise DescriptionError(f'{unknown[tag].place}: <{tag}>: {error}') from error
    known += schemas_of(models)
    for tag, block in unknown.items():
        if tag not in known and tag not in INSTALLED.names:
            raise block.error(
                f'unknown element <{tag}>. {suggest(tag, [*known, *INSTALLED.names])} If it '
                "belongs to a model from another package, install that, or pass the model in "
                "load_vehicle's models.")
    return tuple(dict.fromkeys(models))


def _read_rotors(robot: Element, elements: list[Element], tree: Tree) -> tuple[Rotor, ...]:
    if len(elements) > MAX_ROTORS:
        raise robot.error(f'there are more rotors than the limit of {MAX_ROTORS}; '
                          'merge rotors that always run together.')
    rotors = []
    for index, element in enumerate(elements):
        place = f'{robot.place}: rotor {index} (link "{element.xml.get("link", "")}")'
        rotors.append(read_rotor(Element(element.xml, place), tree))
    return tuple(rotors)


def _numbered(robot: Element, elements: list[Element]) -> list[Element]:
    """Errors then call each by its number."""
    numbered = []
    for index, element in enumerate(elements):
        tag = element.xml.tag
        label = tag if tag == 'aerodynamics' else f'{tag} {index}'
        numbered.append(Element(element.xml, f'{robot.place}: {label}'))
    return numbered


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
