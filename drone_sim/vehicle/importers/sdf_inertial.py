"""A link's <inertial> in SDF: as it is stated, or from its collision shapes."""

import functools
from typing import Any

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE
from drone_sim.vehicle.geometry import solids
from drone_sim.vehicle.importers.sdf_model import Model, Scope, is_true
from drone_sim.vehicle.mass import INERTIA_ENTRIES, MassProperties, inertia_entries
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element

_DEFAULT_DENSITY = 1000.0
# SDF's defaults for the sizes of each solid.
_SIZES = {'box': {'size': [1.0] * 3}, 'sphere': {'radius': [1.0]},
          'ellipsoid': {'radii': [1.0] * 3}, 'capsule': {'radius': [0.5], 'length': [1.0]},
          **{kind: {'radius': [1.0], 'length': [1.0]} for kind in ('cylinder', 'cone')}}


def read_sizes(shape: Element) -> dict[str, Any]:
    given, sizes = shape.fields(), {}
    for name, default in _SIZES[shape.xml.tag].items():
        numbers = given.numbers(name, [len(default)], NOT_NEGATIVE) if name in given else default
        sizes[name] = np.squeeze(numbers).tolist()
    return sizes


def read_link_mass(
    model: Model, name: str, link: Element, scope: Scope,
) -> tuple[float, list[float], Pose] | None:
    """The mass, the inertia's entries, and their frame in the model. None if it has no mass."""
    inertial = link.first('inertial')
    if inertial is None:
        return None
    given = inertial.fields()
    if is_true(inertial.xml.get('auto')):
        inertial.skip('pose', 'inertia')  # Gazebo too computes them anew.
        body = _from_collisions(model, name, link, scope, given)
        return (float(body.mass), inertia_entries(body.inertia).tolist(),
                model.pose(name, link) @ Pose(position=body.center)) if body else None
    if 'mass' not in given:
        return None
    link.skip('inertial/density', 'collision/density')
    tensor = inertial.first('inertia')
    entries = [tensor.fields().number(f'i{axes}') if (
        tensor and (axes[0] == axes[1] or f'i{axes}' in tensor.fields())) else 0
        for axes in INERTIA_ENTRIES]
    return given.number('mass', NOT_NEGATIVE), entries, model.pose_of(inertial, scope, name)


def _from_collisions(
    model: Model, name: str, link: Element, scope: Scope, given: Element,
) -> MassProperties | None:
    """A stated mass scales the sum."""
    parts, link_from_model = [], model.pose(name, link).inverse
    for collision in link.children('collision'):
        density = next((each.number('density', POSITIVE) for each in (collision.fields(), given)
                        if 'density' in each), _DEFAULT_DENSITY)
        for shape in collision.children('geometry[1]/*'):
            if shape.xml.tag not in _SIZES:
                if 'mass' not in given:
                    return None
                raise shape.error('an automatic inertia needs plain solids; remove auto, and '
                                  'state the inertia, which drone-sim inertia mesh computes.')
            solid = solids.SOLIDS[shape.xml.tag](**read_sizes(shape))
            if solid.volume:
                parts.append(solid.weighing(density * solid.volume).moved(
                    link_from_model @ model.pose_of(collision, scope, name)))
    if not parts and 'mass' in given:
        raise given.error('an automatic inertia needs a <collision>; add one, or remove auto.')
    if not parts:
        return None
    total = functools.reduce(MassProperties.__add__, parts)
    scale = given.number('mass', NOT_NEGATIVE) / total.mass if 'mass' in given else 1
    return MassProperties(scale * total.mass, total.center, scale * total.inertia)
