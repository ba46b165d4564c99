"""A link's <inertial> in SDF: as it is stated, or from its collision shapes."""

import functools

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE
from drone_sim.vehicle.geometry import solids
from drone_sim.vehicle.importers.reading import is_true
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope
from drone_sim.vehicle.importers.sdf.links import SOLID_SIZES, read_sizes
from drone_sim.vehicle.mass import INERTIA_ENTRIES, MassProperties, inertia_entries
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element

_DEFAULT_DENSITY = 1000.0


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
            if shape.xml.tag not in SOLID_SIZES:
                if 'mass' not in given:
                    return None
                raise shape.error('an automatic inertia needs plain solids; remove auto, and '
                                  'state the inertia, which drone-sim inertia mesh computes.')
            sizes = {key: size.squeeze().tolist() for key, size in read_sizes(shape).items()}
            solid = solids.SOLIDS[shape.xml.tag](**sizes)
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
