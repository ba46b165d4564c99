"""A link's <inertial> in SDF: as it is stated, or from its collision shapes."""

import functools

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE
from drone_sim.vehicle.geometry import solids
from drone_sim.vehicle.importers.reading import is_true, numbers_or
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope
from drone_sim.vehicle.mass import INERTIA_ENTRIES, MassProperties, inertia_entries
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element

_DEFAULT_DENSITY = 1000.0
# SDF's defaults for the sizes of each solid.
_SIZES = {'box': {'size': [1.0] * 3}, 'sphere': {'radius': [1.0]},
          'ellipsoid': {'radii': [1.0] * 3}, 'capsule': {'radius': [0.5], 'length': [1.0]},
          **{kind: {'radius': [1.0], 'length': [1.0]} for kind in ('cylinder', 'cone')}}


def _read_sizes(shape: Element) -> dict[str, object]:
    given = shape.fields()
    return {name: numbers_or(given, name, default, NOT_NEGATIVE).squeeze().tolist()
            for name, default in _SIZES[shape.xml.tag].items()}


def read_link_mass(
    model: FlatModel, name: str, link: Element, scope: Scope,
) -> tuple[float, list[float], Pose] | None:
    """The mass, the inertia's entries, and their frame in the model. None if it has no mass."""
    inertial = link.first('inertial')
    if inertial is None:
        return None
    given = inertial.fields()
    if is_true(inertial.xml.get('auto')):
        inertial.skip('pose', 'inertia')  # Gazebo too computes them anew.
        body = _from_collisions(model, name, link, scope, given)
        if body is None:
            return None
        frame = model.pose(name, link) @ Pose(position=body.center)
        return float(body.mass), inertia_entries(body.inertia).tolist(), frame
    if 'mass' not in given:
        return None
    link.skip('inertial/density', 'collision/density')
    entries: list[float] = [0] * len(INERTIA_ENTRIES)
    if tensor := inertial.first('inertia'):
        stated = tensor.fields()
        entries = [stated.number(f'i{axes}') if axes[0] == axes[1]
                   else stated.number_or(f'i{axes}', 0) for axes in INERTIA_ENTRIES]
    return given.number('mass', NOT_NEGATIVE), entries, model.pose_of(inertial, scope, name)


def _from_collisions(
    model: FlatModel, name: str, link: Element, scope: Scope, given: Element,
) -> MassProperties | None:
    """A stated mass scales the sum."""
    parts = []
    for collision in link.children('collision'):
        stating = collision.fields() if 'density' in collision.fields() else given
        density = stating.number_or('density', _DEFAULT_DENSITY, POSITIVE)
        for shape in collision.children('geometry[1]/*'):
            if shape.xml.tag not in _SIZES:
                if 'mass' not in given:
                    return None
                raise shape.error('an automatic inertia needs plain solids; remove auto, and '
                                  'state the inertia, which drone-sim inertia mesh computes.')
            solid = solids.SOLIDS[shape.xml.tag](**_read_sizes(shape))
            if solid.volume:
                pose = model.pose_in_link(collision, scope, name, link)
                parts.append(solid.weighing(density * solid.volume).moved(pose))
    if not parts and 'mass' in given:
        raise given.error('an automatic inertia needs a <collision>; add one, or remove auto.')
    if not parts:
        return None
    total = functools.reduce(MassProperties.__add__, parts)
    scale = given.number('mass', NOT_NEGATIVE) / total.mass if 'mass' in given else 1
    return MassProperties(scale * total.mass, total.center, scale * total.inertia)
