"""All that a user's own force, state or sensor needs. See docs/own-models.md."""

from drone_sim.kernel.elementary import atan2, clamp, cos_sin, exp, log, power
from drone_sim.kernel.lanes import (
    Lane,
    Quaternion,
    Real,
    Tile,
    Vector,
    any_lane,
    floor,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.noise import channel, normal_vector, uniform
from drone_sim.kernel.vectors import (
    UP,
    ZERO,
    add,
    add_scaled,
    choose,
    cross,
    dot,
    multiply,
    norm,
    point_position,
    point_velocity,
    quaternion_product,
    rotate,
    rotate_back,
    scale,
    subtract,
)
from drone_sim.physics.model import FORCES, Model, Part, Phase, refusing
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.earth.gravity import gravity_world
from drone_sim.physics.models.earth.place import altitude
from drone_sim.physics.models.earth.shape import local_from_world
from drone_sim.physics.models.rotor.thrust import apply_wrench
from drone_sim.physics.sensors.messages import Fields, Message, Read, is_missing
from drone_sim.physics.sensors.sampling import (
    scalar_error,
    sensor_arm,
    sensor_model,
    sensor_position_world,
    sensor_velocity_world,
)
from drone_sim.quantity import (
    FINITE,
    FRACTION,
    NOT_NEGATIVE,
    POSITIVE,
    SWITCH,
    XYZ,
    Quantity,
    Range,
)
from drone_sim.vehicle.parts.sensors import error_constants

__all__ = [
    'FINITE', 'FORCES', 'FRACTION', 'NOT_NEGATIVE', 'POSITIVE', 'SWITCH', 'UP', 'XYZ', 'ZERO',
    'Fields', 'Lane', 'Message', 'Model', 'Part', 'Phase', 'Quantity', 'Quaternion', 'Range',
    'Read', 'Real', 'Tile', 'Vector', 'add', 'add_scaled', 'airspeed_body', 'altitude', 'any_lane',
    'apply_wrench', 'atan2', 'channel', 'choose', 'clamp', 'cos_sin', 'cross', 'dot',
    'error_constants', 'exp', 'floor', 'gravity_world', 'is_missing', 'lanes', 'local_from_world',
    'log', 'maximum', 'minimum', 'multiply', 'norm', 'normal_vector', 'point_position',
    'point_velocity', 'power', 'quaternion_product', 'refusing', 'rotate', 'rotate_back',
    'scalar_error', 'scale', 'sensor_arm', 'sensor_model', 'sensor_position_world',
    'sensor_velocity_world', 'sqrt', 'subtract', 'uniform', 'where',
]
