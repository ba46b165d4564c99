import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim.vehicle.loader import vehicle_from_text
from support import quad, words

sizes = st.floats(0.01, 2)
triples = st.tuples(*[st.floats(-3, 3)] * 3)


def with_macros(body):
    return vehicle_from_text(
        '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">'
        f'<xacro:include filename="$(find drone_sim)/urdf/inertia.xacro"/>{body}</robot>',
        'r.xacro')


def grid(*ranges):
    """Gauss-Legendre points and weights over a box of coordinates."""
    nodes, weights = np.polynomial.legendre.leggauss(24)
    axes = np.meshgrid(*[low + (high - low) * (nodes + 1) / 2 for low, high in ranges])
    return [axis.ravel() for axis in axes], np.prod(np.meshgrid(*[weights] * 3), axis=0).ravel()


def box(x, y, z):
    axes, weights = grid((-x / 2, x / 2), (-y / 2, y / 2), (-z / 2, z / 2))
    return f'box_inertial x="{x}" y="{y}" z="{z}"', np.column_stack(axes), weights


def cylinder(radius, length, _):
    (r, angle, z), weights = grid((0, radius), (0, 2 * np.pi), (-length / 2, length / 2))
    return (f'cylinder_inertial radius="{radius}" length="{length}"',
            np.column_stack([r * np.cos(angle), r * np.sin(angle), z]), weights * r)


def sphere(radius, *_):
    (r, angle, height), weights = grid((0, radius), (0, 2 * np.pi), (-1, 1))
    ring = r * np.sqrt(1 - height**2)
    return (f'sphere_inertial radius="{radius}"',
            np.column_stack([ring * np.cos(angle), ring * np.sin(angle), r * height]),
            weights * r**2)


def assert_is_cloud(vehicle, points, masses):
    center = masses @ points / masses.sum()
    spread = (points - center).T * masses @ (points - center)
    inertia = np.trace(spread) * np.eye(3) - spread
    assert vehicle.mass == pytest.approx(masses.sum(), rel=1e-12)
    assert_allclose(vehicle.center_of_mass, center, atol=1e-11)
    assert_allclose(vehicle.inertia, inertia, atol=1e-10 * inertia.max(), rtol=0)


@pytest.mark.parametrize('solid', [box, cylinder, sphere])
@given(mass=sizes, dimensions=st.tuples(sizes, sizes, sizes), xyz=triples, rpy=triples)
def test_macros_agree_with_numerical_integration(solid, mass, dimensions, xyz, rpy):
    call, points, weights = solid(*dimensions)
    vehicle = with_macros(f'<link name="a"><xacro:{call} mass="{mass}" xyz="{words(xyz)}" '
                          f'rpy="{words(rpy)}"/></link>')
    assert_is_cloud(vehicle, Rotation.from_euler('xyz', rpy).apply(points) + xyz,
                    mass * weights / weights.sum())


@given(joints=st.lists(st.tuples(triples, triples, sizes), min_size=1, max_size=4))
def test_links_are_summed_through_the_joint_tree(joints):
    call, points, weights = box(0.1, 0.3, 0.7)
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
