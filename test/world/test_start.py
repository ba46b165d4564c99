import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.world import World, make_world
from support import HOVER, G, need, quad
from support.worlds import BOX, CUBE, among, save_stl

ENGINES = ['native', 'pybullet']
SHEET = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])[[(0, 1, 2), (0, 2, 3)], :]
STANDING = 0.05  # half the height of BOX


@pytest.fixture(scope='module')
def meshes(tmp_path_factory):
    folder = tmp_path_factory.mktemp('meshes')
    return {'cube': save_stl(folder / 'cube.stl', CUBE),
            'sheet': save_stl(folder / 'sheet.stl', SHEET)}


def floor(meshes, kind, top, thickness=0.2):
    middle = [0, 0, top - thickness / 2]
    return {
        'box': {'box': [8, 8, thickness], 'position': middle},
        'slab': {'mesh': {'file': meshes['cube'], 'scale': [4, 4, thickness / 2]},
                 'position': middle},
        'sheet': {'mesh': {'file': meshes['sheet'], 'scale': 4}, 'position': [0, 0, top]},
        'terrain': {'terrain': {'heights': np.full((3, 3), top), 'size': [8, 8]}}}[kind]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(kind=st.sampled_from(['box', 'slab', 'sheet', 'terrain']), top=st.floats(-3, 0.3),
       thickness=st.floats(0.01, 1.5), roof=st.sampled_from([None, 'box', 'slab', 'sheet']),
       pit=st.floats(5, 100))
def test_it_starts_on_the_floor_between_a_roof_and_a_pit(meshes, kind, top, thickness, roof, pit):
    entries = [floor(meshes, kind, top, thickness)]
    if roof:
        entries.append(floor(meshes, roof, 3))
    sim = Simulation(quad(link=BOX), world=World('hall', make_world(entries).obstacles, -pit))
    assert sim['position.z'][0] == pytest.approx(top + STANDING, abs=2e-4)
    sim.step(1.1 * HOVER, steps=500)
    assert sim['position.z'][0] == pytest.approx(top + STANDING + 0.21 * G * 0.5**2 / 2, abs=1e-3)


@pytest.mark.parametrize('engine', ENGINES)
@pytest.mark.parametrize('kind', ['slab', 'sheet', 'terrain'])
def test_skids_end_up_above_a_surface_that_runs_between_them_and_the_body(meshes, kind, engine):
    vehicle = load_vehicle('aeroplane')
    on_flat_ground = Simulation(vehicle)['position.z'][0]
    sim = among(floor(meshes, kind, 1, thickness=0.002), vehicle=vehicle, engine=engine)
    sim.reset((0, 0, 1 + 0.75 * on_flat_ground))
    sim.step(steps=500)
    assert sim['position.z'][0] == pytest.approx(1 + on_flat_ground, abs=2e-3)


def test_a_position_within_a_mesh_is_raised_only_if_there_is_no_room_to_fly(meshes):
    room = {'mesh': {'file': meshes['cube'], 'scale': 2}, 'position': [20, 0, 2]}
    sim = among(floor(meshes, 'slab', 1, thickness=0.3), room, count=2)
    sim.reset([(0, 0, 0.85), (20, 0, 3.8)])
    assert_allclose(sim['position.z'], [1 + STANDING, 3.8], atol=2e-4)


def test_it_starts_on_a_hill_of_mesh_but_under_a_pitched_roof(meshes):
    slope = {'mesh': {'file': meshes['sheet'], 'scale': 30}, 'position': [0, 0, 10],
             'attitude': [0.1, 0, 0]}
    wall = {'box': [0.2, 20, 10], 'position': [5, 0, 5]}
    assert among(slope)['position.z'][0] == pytest.approx(10 + STANDING + 0.02, abs=1e-3)
    assert among(slope, wall)['position.z'][0] == pytest.approx(STANDING, abs=1e-4)


def test_every_interface_starts_it_on_the_floor(tmp_path):
    (tmp_path / 'valley.yaml').write_text(
        'version: 1\nobstacles:\n'
        '  - {terrain: {heights: [[-2, -2, -2, -9], [-2, -2, -2, -9]], size: [30, 30]}}\n')
    vehicle, world = load_vehicle('f450'), str(tmp_path / 'valley.yaml')
    expected = Simulation(vehicle)['position.z'][0] - 2
    assert Simulation(vehicle, world=world)['position.z'][0] == pytest.approx(expected)
    assert Airspace(world=world).add('a', vehicle)['position.z'][0] == pytest.approx(expected)
    for more, z in (('', expected), ('properties: {ground.height: -50}\n', 0)):
        (tmp_path / 'start.yaml').write_text(
            f'version: 1\nvehicle: f450\nworld: valley.yaml\nduration: 0.002\n{more}'
            f'initial: {{position: [-3, 1, 0]}}\nexpect: [at_end: abs(position.z - {z}) < 1e-4]\n')
        assert run_scenario(load_scenario(tmp_path / 'start.yaml')).passed


@pytest.mark.parametrize('engine', ENGINES)
@pytest.mark.parametrize('by_ground', [False, True])
def test_a_raised_vehicle_takes_its_load_along(engine, by_ground):
    sim = among({'box': [1, 1, 1], 'position': [9, 0, 0]},
                vehicle=load_vehicle('x500_slung_load'), engine=engine)
    sim.step(steps=10)
    standing = sim['position.z'][0]
    if by_ground:
        sim['ground.height'] = 5
    else:
        sim.add_obstacle('house', box=(4, 4, 5), position=(0, 0, 2.5))
    assert sim['slung_load.position.z'][0] > 4
    sim.step(steps=300)
    assert sim['position.z'][0] == pytest.approx(5 + standing, abs=1e-3)


@pytest.mark.parametrize('engine', ENGINES)
def test_a_load_that_hangs_from_a_standing_vehicle_pulls_with_its_weight(engine):
    sim = among({'box': [1, 1, 0.1], 'position': [0, 0, 2.95]},
                vehicle=load_vehicle('x500_slung_load'), engine=engine)
    sim.reset((0, 0, 3.23))
    sim.step(steps=1000)
    assert sim['slung_load.tension'][0] == pytest.approx(0.4 * G, rel=1e-3)
    assert abs(sim['slung_load.velocity.z'][0]) < 1e-5


@pytest.mark.parametrize('kind', ['mesh', 'terrain'])
def test_pybullet_slides_over_the_seams_of_a_level_surface(tmp_path, kind):
    surface = {'terrain': {'heights': np.ones((11, 41)), 'size': [40, 10]}}
    if kind == 'mesh':
        triangles = make_world([surface]).collisions[0].triangles()
        surface = {'mesh': save_stl(tmp_path / 'runway.stl', triangles)}
    sim = among(surface, engine='pybullet')
    sim['contact.friction'] = 0.2
    sim.reset((-10, 0.3, 1), velocity=(5, 0, 0))
    sim.step(steps=3000)
    assert_allclose(sim.state.position[0, :2], [-10 + 5**2 / (2 * 0.2 * G), 0.3], atol=0.05)


def test_a_mesh_that_moves_carries_a_vehicle_under_pybullet(meshes):
    need('pybullet')
    deck = {**floor(meshes, 'slab', 1), 'path': [{'time': 2, 'position': [2, 0, 1.9]}]}
    sim = among(deck, engine='pybullet')
    sim.reset((0, 0, 1), velocity=(1, 0, 0.5))
    sim.step(steps=1000)
    assert_allclose(sim.state.position[0], [1, 0, 1.5 + STANDING], atol=5e-3)


@pytest.mark.parametrize('geometry', [
    '<ellipsoid><radii>5 5 4</radii></ellipsoid>',
    '<polyline><height>4</height><point>-3 -3</point><point>3 -3</point><point>0 3</point>'
    '</polyline>'])
def test_it_starts_on_top_of_a_solid_that_is_made_of_triangles(tmp_path, geometry):
    (tmp_path / 'a.sdf').write_text(
        '<sdf version="1.9"><world name="w"><include><uri>model://ground_plane</uri></include>'
        '<model name="m"><static>true</static><link name="l"><collision name="c"><geometry>'
        f'{geometry}</geometry></collision></link></model></world></sdf>')
    sim = Simulation(quad(link=BOX), world=str(tmp_path / 'a.sdf'))
    assert sim['position.z'][0] == pytest.approx(4 + STANDING, abs=1e-3)
