"""What makes two sweeps the same: the numbers that fly, and the code that flies them.

Every field of a scenario, its vehicle and its world counts, unless it is named here or is declared
with `compare=False`. So a new field can at worst stop a sweep from resuming.
"""

import dataclasses
import functools
import hashlib
from collections.abc import Mapping, Set
from pathlib import Path

import numpy as np

import drone_sim
from drone_sim.autopilot.program import find_program
from drone_sim.autopilot.readings.marker import sheets_in
from drone_sim.physics.model_set import models_of
from drone_sim.scenario.definition import Autopilot, Event, Expectation, Inputs, Scenario
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.shapes import MeshKey, Shape
from drone_sim.vehicle.parts.contact import collision_shapes
from drone_sim.vehicle.parts.servo import Linkage
from drone_sim.world.world import Obstacle, World

Identity = dict[str, str]  # a digest for each aspect

# Each aspect, and what to say when it differs.
DIFFERENCES = {
    'release': 'another release of drone_sim flew it, whose results may differ',
    'vehicle': 'the vehicle has changed',
    'models': 'the code of an added model has changed',
    'shapes': "the vehicle's collision shapes or meshes have changed",
    'world': 'the world has changed',
    'seen': "the shapes or markers that the autopilot's cameras and lidars see have changed",
    'inputs': 'the inputs have changed',
    'autopilot': "the autopilot's mission or parameters have changed",
    'firmware': 'another build of the firmware flew it',
    'scenario': "the scenario's values, events, expectations, outputs or sweep have changed",
}

_TEXT_IN_ANY = ('source', 'warnings', 'notes', 'joint')
_NOT_FLOWN: dict[type, tuple[str, ...]] = {
    # Its first four are aspects of their own.
    Scenario: ('vehicle', 'world', 'inputs', 'autopilot', 'name', 'named_as', 'overrides',
               'output_rate', 'variables'),  # Each variable is in `values` too.
    Event: ('name', 'message'),
    Expectation: ('name', 'text'),
    Autopilot: ('program',),
    Vehicle: ('name', 'urdf', 'body_frame', 'locked_joints', 'attachments'),
    Linkage: ('hinge_of', 'body_from_link'),
    Obstacle: ('name', 'visuals', 'label'),
    Shape: ('color', 'material', 'is_lit', 'mesh', 'link'),
    World: ('ground_material',),
}


@functools.cache
def source_digest() -> str:
    """Of all the package's source. It is the same wherever one release is installed."""
    paths = sorted(Path(drone_sim.__file__).parent.rglob('*.py'))
    return hashlib.sha256(b''.join(path.read_bytes() for path in paths)).hexdigest()


def identity_of(scenario: Scenario) -> Identity:
    vehicle, autopilot = scenario.vehicle, scenario.autopilot
    digest = _Digester(vehicle).digest
    # The machine that drives a cluster need not have the firmware.
    program = find_program(autopilot.firmware, autopilot.program) if autopilot else None
    aspects = {'release': source_digest(), 'vehicle': vehicle,
               'models': models_of(vehicle).digest, 'shapes': collision_shapes(vehicle),
               'world': scenario.world, 'inputs': _columns(scenario.inputs),
               'autopilot': autopilot, 'firmware': program.read_bytes() if program else None,
               'seen': _seen(scenario), 'scenario': scenario}
    return {name: digest(value).hex() for name, value in aspects.items()}


def differences(identity: Identity, other: Identity) -> list[str]:
    if identity['release'] != other.get('release'):  # Its other digests can't be compared.
        return [DIFFERENCES['release']]
    return [text for name, text in DIFFERENCES.items() if identity[name] != other.get(name)]


def _seen(scenario: Scenario) -> object:
    """Only a firmware acts on what cameras and lidars see."""
    if not (scenario.autopilot and scenario.vehicle.optics and scenario.world):
        return None
    return scenario.world.visuals, [sheet.marker.name for sheet in sheets_in(scenario.world)]


def _columns(inputs: Inputs | None) -> object:
    """By name, since their order in the file has no effect."""
    if inputs is None:
        return None
    return inputs.is_linear, dict(zip(('time', *inputs.names), inputs.rows.T, strict=True))


@functools.cache
def _flown_fields(kind: type) -> list[str]:
    left_out = (*_TEXT_IN_ANY, *_NOT_FLOWN.get(kind, ()))
    return [field.name for field in dataclasses.fields(kind)
            if field.compare and field.name not in left_out]


class _Digester:
    def __init__(self, vehicle: Vehicle) -> None:
        self._hinge_of = vehicle.linkage.hinge_of
        self._meshes: dict[MeshKey, bytes] = {}  # A world may place one mesh many times.

    def digest(self, value: object) -> bytes:
        return hashlib.sha256(self._encoded(value)).digest()

    def _encoded(self, value: object) -> bytes:
        """Each kind of value begins differently, so that no two are taken for each other."""
        if value is None or isinstance(value, str):
            return ascii(value).encode()
        if isinstance(value, bytes):
            return b'bytes' + value
        if isinstance(value, int | float | np.ndarray | np.generic):
            numbers = np.asarray(value, float)
            numbers = np.where(np.isnan(numbers), np.nan, numbers + 0.0)  # one NaN, and no -0
            return f'numbers{numbers.shape}'.encode() + numbers.tobytes()
        if isinstance(value, tuple | list):
            return b'list' + b''.join(map(self.digest, value))
        if isinstance(value, Mapping | Set):
            items = value.items() if isinstance(value, Mapping) else value
            return b'set' + b''.join(sorted(map(self.digest, items)))
        return b'fields' + b''.join(map(self.digest, self._fields(value)))

    def _fields(self, value: object) -> list[object]:
        kind: type = type(value)
        # All that a link's name tells the physics is which hinge carries the part.
        fields = [self._hinge_of.get(getattr(value, name)) if name == 'link'
                  else getattr(value, name) for name in _flown_fields(kind)]
        if isinstance(value, Shape) and value.mesh:
            if value.mesh_key not in self._meshes:
                self._meshes[value.mesh_key] = self.digest(value.triangles())
            fields.append(self._meshes[value.mesh_key])
        return fields
