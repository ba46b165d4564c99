"""Seeded damage to descriptions and fleets. Only our own errors may come out."""

import shutil

import pytest

from drone_sim import load_vehicle
from drone_sim.physics.model_set import models_of
from drone_sim.ros.configuration.fleet_file import read_fleet
from support import CASES, ROOT, jsbsim_control, jsbsim_plane, need
from support.damage import survives, survives_in_place
from support.jsbsim_files import shipped

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')


@pytest.mark.parametrize('name', ['vehicle.urdf', 'vehicle.urdf.xacro'])
def test_a_quadrotor(stored, name):
    survives_in_place(stored / name, load_vehicle, 60)


@pytest.mark.parametrize(('name', 'count'), [
    ('vehicle.urdf', 40), ('vehicle.urdf.xacro', 5), ('model.sdf', 30)])
def test_descriptions(additions, name, count):
    survives_in_place(additions / name, load_vehicle, count, long_count=100 * count)


@pytest.mark.parametrize('name', ['px4_classic_motor.sdf', 'quad_mjcf.xml'])
def test_other_simulators_descriptions(tmp_path, name, monkeypatch):
    need('mujoco')
    monkeypatch.chdir(tmp_path)  # MuJoCo leaves a log there.
    survives(tmp_path / name, (CASES / 'files' / name).read_bytes(), load_vehicle, 15,
             long_count=1500)


def test_gazebos_blades(tmp_path):
    name = 'blade_rotors.sdf'
    survives(tmp_path / name, (CASES / 'files' / name).read_bytes(), load_vehicle, 40)


@pytest.mark.parametrize('path', sorted((ROOT / 'test' / 'data' / 'gazebo').glob('*.sdf')),
                         ids=lambda path: path.stem)
def test_gazebos_aircraft(tmp_path, path):
    survives(tmp_path / path.name, path.read_bytes(), load_vehicle, 30)


def test_wings_and_coefficients(tmp_path):
    wing = '<wing link="body" span="2" chord="0.2" rpy="0 0 1.5" joint="rudder" cl0="0.3"/>'
    text = jsbsim_plane.urdf().replace('<rotor', f'{wing}<rotor')
    survives(tmp_path / 'a.urdf', text.encode(), load_vehicle, 100)


def test_formulas_and_wheels(additions):
    """The names in its formulas are only checked when its models are made."""
    survives_in_place(additions / 'rover.urdf', lambda path: models_of(load_vehicle(path)), 40)


def test_an_aircraft_of_jsbsim(tmp_path):
    survives(tmp_path / 'a.xml', (ROOT / 'examples' / 'jsbsim_trainer.xml').read_bytes(),
             load_vehicle, 40)


def test_every_component_of_jsbsims_control_system(tmp_path):
    survives_in_place(jsbsim_control.every_component(tmp_path), load_vehicle, 20, long_count=1500)


@pytest.mark.parametrize('name', ['Aero.xml', 'Mass.xml', 'FlightControl.xml'])
def test_the_files_that_jsbsims_quadrotor_includes(tmp_path, name):
    folder = shutil.copytree(shipped() / 'aircraft' / 'F450', tmp_path / 'F450')
    shutil.copytree(shipped() / 'engine', folder / 'Engines', dirs_exist_ok=True)
    shutil.copytree(shipped() / 'systems', folder / 'Systems', dirs_exist_ok=True)
    survives_in_place(folder / name, lambda _: load_vehicle(folder), 8, long_count=500)


def test_a_fleet(stored):
    survives_in_place(stored / 'fleet.yaml', lambda path: read_fleet(str(path)), 60)
