"""Seeded damage to the files in test/data/version_1_additions, and to Gazebo's and MuJoCo's."""

import functools
import itertools
import os
import shutil

import numpy as np
import pytest

from drone_sim import load_vehicle
from drone_sim.autopilot.mission_files import read_mission
from drone_sim.display.meshes import meshes_of
from drone_sim.fit.propeller_tables import fit_propeller
from drone_sim.logs.bag import described_in
from drone_sim.logs.flights import read_flights
from drone_sim.logs.units import Hints
from drone_sim.ros.launch.params_file import read_sections
from drone_sim.scenario import load_scenario
from drone_sim.vehicle.geometry.mesh_solid import mesh_solid
from drone_sim.world import load_world, make_world
from support import ADDITIONS, CASES, STORED, need, quad
from support.damage import damaged, damaged_bytes, survives

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(STORED, tmp_path / STORED.name)
    return shutil.copytree(ADDITIONS, tmp_path / ADDITIONS.name)


def check(path, read, count, damage=damaged, long_count=1500):
    survives(path, path.read_bytes(), read, count, damage, long_count)


def drawn(world):
    assert all(np.isfinite(each.vertices).all() for each in meshes_of(world.visuals, 1000))


@pytest.mark.parametrize(('name', 'count'), [
    ('vehicle.urdf', 40), ('vehicle.urdf.xacro', 5), ('model.sdf', 30)])
def test_descriptions(folder, name, count):
    check(folder / name, load_vehicle, count, long_count=100 * count)


@pytest.mark.parametrize('name', ['px4_classic_motor.sdf', 'quad_mjcf.xml'])
def test_other_simulators_descriptions(tmp_path, name, monkeypatch):
    need('mujoco')
    monkeypatch.chdir(tmp_path)  # MuJoCo leaves a log there.
    survives(tmp_path / name, (CASES / 'files' / name).read_bytes(), load_vehicle, 15,
             long_count=1500)


@pytest.mark.parametrize(('name', 'world'), [
    ('world.yaml', 'world.yaml'), ('world.sdf', 'world.sdf'), ('post/model.sdf', 'world.sdf'),
    ('post/model.config', 'world.sdf')])
def test_worlds_and_what_they_include(folder, name, world):
    need('trimesh'), need('PIL')
    check(folder / 'world' / name, lambda _: drawn(load_world(folder / 'world' / world)), 15)


def as_obstacle(path):
    drawn(make_world([{'mesh': str(path)}]))


def as_hull(path):
    quad(link=f'<collision><geometry><mesh filename="file://{path}"/></geometry></collision>')
    mesh_solid(path, (1, 1, 1), False, [])


@pytest.mark.parametrize('use', [as_obstacle, as_hull])
@pytest.mark.parametrize(('name', 'damage'), [
    ('wedge.stl', damaged_bytes), ('wedge.obj', damaged), ('wedge.dae', damaged)])
def test_meshes(folder, name, damage, use):
    def read(path):
        os.utime(path, (0, next(seconds)))  # A mesh is not read again while its time is the same.
        use(path)

    need('trimesh'), need('collada')
    seconds = itertools.count()
    check(folder / 'world' / name, read, 10, damage, 750)


def test_a_height_map(folder):
    need('PIL')
    check(folder / 'world' / 'hill.png', lambda path: drawn(make_world([
        {'terrain': {'heights': str(path), 'size': [1, 1, 1]}}])), 20, damaged_bytes)


def test_a_scenario_with_an_autopilot(folder):
    need('pymavlink')
    check(folder / 'autopilot.yaml', load_scenario, 20)


def test_a_scenarios_inputs(folder):
    stored = folder.with_name(STORED.name)
    check(stored / 'inputs.csv', lambda _: load_scenario(stored / 'scenario.yaml'), 15)


@pytest.mark.parametrize('name', ['mission.plan', 'mission.waypoints'])
def test_missions(folder, name):
    check(folder / name, read_mission, 200, long_count=20_000)


def test_a_file_of_parameters(folder):
    check(folder / 'parameters.yaml', functools.partial(
        read_sections, namespace='team', keys=['vehicle', 'autopilot']), 50, long_count=5000)


def test_a_propellers_table_against_the_advance_ratio(folder):
    check(folder / 'propeller' / 'own_10x5_4000.txt', lambda path: fit_propeller([path]), 50,
          long_count=5000)


@pytest.mark.parametrize(('name', 'damage'), [
    *((name, damaged_bytes) for name in ('ardupilot.bin', 'betaflight.bbl', 'crazyflie.usd',
                                         'px4.ulg')),
    ('betaflight.bbl', damaged)])  # Its header is text.
def test_the_firmwares_logs(folder, name, damage):
    need('scipy'), need('pyulog'), need('pymavlink')
    vehicle = quad()
    check(folder / 'logs' / name, lambda path: read_flights([path], vehicle, Hints(), 0.1), 10,
          damage, 600)


@pytest.mark.parametrize('name', ['recording.mcap', 'killed.mcap'])
def test_the_nodes_recordings(folder, name):
    def read(path):
        read_flights([path], described_in(path, None) or quad(), Hints(), 0.1)

    need('scipy'), need('rosbags')
    check(folder / name, read, 5, damaged_bytes, 500)


def test_a_bags_metadata(folder):
    need('scipy'), need('rosbags')
    vehicle = load_vehicle(STORED / 'vehicle.urdf')
    check(folder.with_name(STORED.name) / 'flight' / 'bag' / 'metadata.yaml',
          lambda path: read_flights([path.parent], vehicle, Hints(), 0.1), 5, long_count=500)
