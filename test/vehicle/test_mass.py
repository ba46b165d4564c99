from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import DescriptionError
from drone_sim.vehicle.geometry.solids import SOLIDS
from drone_sim.vehicle.loader import vehicle_from_text
from support import quad, words

sizes = st.floats(0.01, 2)
triples = st.tuples(*[st.floats(-3, 3)] * 3)


def with_macros(body):
    return vehicle_from_text(
        '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">'
        f'<xacro:include filename="$(find drone_sim)/urdf/links.xacro"/>{body}</robot>', 'r.xacro')


def grid(*ranges):
    """Gauss-Legendre points over a box of coordinates, and the volume that each stands for."""
    nodes, weights = np.polynomial.legendre.leggauss(16)
    axes = np.meshgrid(*[low + (high - low) * (nodes + 1) / 2 for low, high in ranges])
    volumes = np.prod(np.meshgrid(*[weights * (high - low) / 2 for low, high in ranges]), axis=0)
    return np.column_stack([axis.ravel() for axis in axes]), volumes.ravel()


def block(*sides):
    return grid(*[(-side / 2, side / 2) for side in sides])


def turned(radius_at, low, high):
    """A solid of revolution about z."""
    points, volumes = grid((0, 1), (0, 2 * np.pi), (low, high))
    share, angle, z = points.T
    r = share * radius_at(z)
    return np.column_stack([r * np.cos(angle), r * np.sin(angle), z]), volumes * r * radius_at(z)


def ball(radius, low=-1, high=1, at=0):
    return turned(lambda z: np.sqrt(radius**2 - (z - at)**2), at + low * radius,
                  at + high * radius)


def can(radius, length):
    return turned(lambda z: radius + 0 * z, -length / 2, length / 2)


def joined(*parts, signs=(1, 1, 1)):
    return (np.concatenate([points for points, _ in parts]),
            np.concatenate([sign * part[1] for sign, part in zip(signs, parts, strict=False)]))


def less(whole, hole):
    return joined(whole, hole, signs=(1, -1))


# From three sizes: the macro's parameters, and the solid as points with volumes.
SHAPES = {
    'box': lambda a, b, c: ({'x': a, 'y': b, 'z': c}, block(a, b, c)),
    'hollow_box': lambda a, b,
    c: ({'x': a + 0.02, 'y': b + 0.02, 'z': c + 0.02, 'thickness': 0.01},
                                   less(block(a + 0.02, b + 0.02, c + 0.02), block(a, b, c))),
    'sphere': lambda a, b, c: ({'radius': a}, ball(a)),
    'hollow_sphere': lambda a, b, c: ({'radius': a + b, 'inner_radius': a},
                                      less(ball(a + b), ball(a))),
    'ellipsoid': lambda a, b, c: ({'a': a, 'b': b, 'c': c},
                                  (ball(1)[0] * (a, b, c), ball(1)[1] * a * b * c)),
    'cylinder': lambda a, b, c: ({'radius': a, 'length': c}, can(a, c)),
    'tube': lambda a, b, c: ({'radius': a + b, 'inner_radius': a, 'length': c},
                             less(can(a + b, c), can(a, c))),
    'capsule': lambda a, b, c: ({'radius': a, 'length': c}, joined(
        can(a, c), ball(a, 0, 1, c / 2), ball(a, -1, 0, -c / 2))),
    'cone': lambda a, b, c: ({'radius': a, 'length': c},
                             turned(lambda z: a * (0.5 - z / c), -c / 2, c / 2)),
}


def attributes(values):
    return ' '.join(f'{name}="{words(value)}"' for name, value in values.items())


def assert_is_cloud(vehicle, points, masses):
    center = masses @ points / masses.sum()
    spread = (points - center).T * masses @ (points - center)
    inertia = np.trace(spread) * np.eye(3) - spread
    assert vehicle.mass == pytest.approx(masses.sum(), rel=1e-12)
    assert_allclose(vehicle.center_of_mass, center, atol=1e-11)
    assert_allclose(vehicle.inertia, inertia, atol=1e-10 * inertia.max(), rtol=0)


@pytest.mark.parametrize('name', SHAPES)
@settings(max_examples=12)
@given(amount=sizes, by=st.sampled_from(['mass', 'density']), xyz=triples, rpy=triples,
       dimensions=st.tuples(sizes, sizes, sizes))
def test_macros_python_and_numerical_integration_agree(name, amount, by, dimensions, xyz, rpy):
    parameters, (points, volumes) = SHAPES[name](*dimensions)
    amount *= 1000 if by == 'density' else 1
    masses = amount * volumes / (volumes.sum() if by == 'mass' else 1)
    placed = Rotation.from_euler('xyz', rpy).apply(points) + xyz
    stated = attributes({**parameters, by: amount, 'xyz': xyz, 'rpy': rpy})
    for body in (f'<link name="a"><xacro:{name}_inertial {stated}/></link>',
                 f'<link name="a"/><xacro:{name}_link name="b" parent="a" {stated}/>'):
        assert_is_cloud(with_macros(body), placed, masses)

    values = list(parameters.values())
    solid = SOLIDS[name.replace('_', '-')](
        *([values[:3], *values[3:]] if 'radius' not in parameters else values))
    body = solid.weighing(masses.sum())
    assert solid.volume == pytest.approx(volumes.sum())
    assert_is_cloud(SimpleNamespace(mass=body.mass, center_of_mass=body.center,
                                    inertia=body.inertia), points, masses)


@given(start=triples, rpy=triples, length=sizes, radius=sizes)
def test_a_rod_lies_between_its_points(start, rpy, length, radius):
    (points, volumes), turn = can(radius, length), Rotation.from_euler('xyz', rpy)
    end = start + turn.apply((0, 0, length))
    stated = attributes({'start': start, 'end': end, 'radius': radius, 'density': 1000})
    vehicle = with_macros(f'<xacro:rod_link name="a" {stated}/>')
    assert_is_cloud(vehicle, turn.apply(points) + (start + end) / 2, 1000 * volumes)
    assert_allclose(SOLIDS['rod'](start, end, radius).weighing(vehicle.mass).inertia,
                    vehicle.inertia, atol=1e-10 * vehicle.inertia.max())


@pytest.mark.parametrize('name', SHAPES)
def test_a_links_picture_and_collision_have_the_solids_size(name):
    parameters, (points, _) = SHAPES[name](0.1, 0.2, 0.5)
    vehicle = with_macros(f'<xacro:{name}_link name="a" mass="1" {attributes(parameters)}/>')
    link = ElementTree.fromstring(vehicle.urdf).find('link')
    pictures, collisions = ([(shape.tag, shape.attrib)
                             for shape in link.findall(f'{tag}/geometry/*')]
                            for tag in ('visual', 'collision'))
    assert pictures == collisions
    assert_allclose((abs(vehicle.contact_points[:, :3]) + vehicle.contact_points[:,
                                                                                 3:]).max(axis=0),
                    abs(points).max(axis=0), rtol=0.06)


@pytest.mark.parametrize(('call', 'said'), [
    ('sphere_inertial radius="1"', 'either mass or density'),
    ('sphere_inertial radius="1" mass="1" density="1"', 'either mass or density'),
    ('tube_inertial radius="1" inner_radius="2" length="1" mass="1"', 'inner_radius'),
    ('box_inertial x="0,5" y="1" z="1" mass="1"', 'x="0,5" has a decimal comma'),
])
def test_a_bad_call_is_explained(call, said):
    with pytest.raises(DescriptionError, match=said):
        with_macros(f'<link name="a"><xacro:{call}/></link>')


@given(joints=st.lists(st.tuples(triples, triples, sizes), min_size=1, max_size=4))
def test_links_are_summed_through_the_joint_tree(joints):
    call, (points, weights) = 'box_inertial x="0.1" y="0.3" z="0.7"', block(0.1, 0.3, 0.7)
    body, turn, place = '<link name="0"/>', Rotation.identity(), np.zeros(3)
    clouds, masses = [], []
    for index, (xyz, rpy, mass) in enumerate(joints, 1):
        body += (f'<link name="{index}"><xacro:{call} mass="{mass}"/></link>'
                 f'<joint name="j{index}" type="fixed"><parent link="{index - 1}"/>'
                 f'<child link="{index}"/><origin xyz="{words(xyz)}" rpy="{words(rpy)}"/></joint>')
        place, turn = place + turn.apply(xyz), turn * Rotation.from_euler('xyz', rpy)
        clouds.append(turn.apply(points) + place)
        masses.append(mass * weights / weights.sum())
    assert_is_cloud(with_macros(body), np.concatenate(clouds), np.concatenate(masses))


def test_measured_mass_properties_win():
    vehicle = quad('<mass_properties mass="1.5" center_of_mass="0.01 0 0" '
                   'inertia="0.1 0.2 0.25"/>')
    assert vehicle.mass == 1.5
    assert_allclose(vehicle.center_of_mass, (0.01, 0, 0))
    assert_allclose(vehicle.inertia, np.diag([0.1, 0.2, 0.25]))
