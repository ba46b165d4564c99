"""Seeded damage to good files. Only our own errors may come out, and no warning of numpy's."""

import contextlib

import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.fit.propeller_tables import fit_propeller
from drone_sim.fit.thrust import fit_stand
from drone_sim.logs.flights import read_flights
from drone_sim.logs.units import Hints
from drone_sim.ros.fleet_file import read_fleet
from drone_sim.scenario import load_scenario
from drone_sim.scenario.expression import parse
from drone_sim.world import load_world
from support import CASES, ROOT, STORED, jsbsim_plane, need, scaled
from support.damage import damaged, damaged_bytes, survives
from support.flights import HEADER, write_ulog

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')


def flown(path):
    return read_flights([path], load_vehicle(STORED / 'vehicle.urdf'), Hints(), 0.1)


@pytest.mark.parametrize(('name', 'read'), [
    ('vehicle.urdf', load_vehicle), ('vehicle.urdf.xacro', load_vehicle),
    ('scenario.yaml', load_scenario), ('fleet.yaml', lambda path: read_fleet(str(path))),
    ('world.yaml', load_world), ('flight/flight.csv', flown), ('flight/bag/bag.mcap', flown)])
def test_stored_files(tmp_path, name, read):
    if read is flown:
        need('scipy'), need('rosbags')
    for each in ('vehicle.urdf', 'inputs.csv'):
        (tmp_path / each).write_bytes((STORED / each).read_bytes())
    survives(tmp_path / f'a{"".join((STORED / name).suffixes)}', (STORED / name).read_bytes(),
             read,
             20 if 'bag' in name else 60)


def test_a_ulog(tmp_path):
    need('pyulog'), need('scipy')
    times, ones = np.arange(60) / 100, np.ones((60, 1))
    path = write_ulog(tmp_path / 'a.ulg', times, {
        'vehicle_local_position': (';'.join(f'float {name}' for name in HEADER[1:7]),
                                   times[:, None] * (1, 0, 0, 0, 0, 0) + (0, 0, 0, 1, 0, 0)),
        'vehicle_attitude': ('float[4] q', ones * (1, 0, 0, 0)),
        'vehicle_angular_velocity': ('float[3] xyz', ones * (0, 0, 0)),
        'esc_status': ('esc_report[4] esc', (5000 + times[:, None]) * np.tile((1, 0), 4))})
    content = path.read_bytes()
    survives(path, content, flown, 60)
    survives(path, content, flown, 10, damaged_bytes, 1500)


def test_a_thrust_table(tmp_path):
    need('scipy')
    rows = [f'{n / 100},{1000 + 500 * (n > 9)},{(rpm := 6000 - 3000 * 0.7**max(n - 10, 0)):.0f},'
            f'{rpm**2 / 1e5:.1f},{rpm**2 / 1e9:.4f}' for n in range(25)]
    survives(tmp_path / 'a.csv', '\n'.join(['t,pwm,rpm,thrust [g],torque [Nm]', *rows]).encode(),
             lambda path: fit_stand(path, Hints(), None), 60)


@pytest.mark.parametrize('name', ['prop_blocks.dat', 'prop_coefficients.txt', 'blade_rotors.sdf'])
def test_propellers(tmp_path, name):
    survives(tmp_path / name, (CASES / 'files' / name).read_bytes(),
             load_vehicle if 'sdf' in name else lambda path: fit_propeller([path]), 40)


@pytest.mark.parametrize('path', sorted((ROOT / 'test' / 'data' / 'gazebo').glob('*.sdf')),
                         ids=lambda path: path.stem)
def test_gazebos_aircraft(tmp_path, path):
    survives(tmp_path / path.name, path.read_bytes(), load_vehicle, 30)


def test_wings_and_coefficients(tmp_path):
    wing = '<wing link="body" span="2" chord="0.2" rpy="0 0 1.5" joint="rudder" cl0="0.3"/>'
    text = jsbsim_plane.urdf().replace('<rotor', f'{wing}<rotor')
    survives(tmp_path / 'a.urdf', text.encode(), load_vehicle, 100)


def test_expressions():
    parsed = 0
    for text in damaged(b'not abs(a.b - 1.5e3) ** -2 <= max(1, 2, x) % 3 and (y or -z)',
                        scaled(3000, 200_000)):
        with contextlib.suppress(InputError):
            parsed += parse(text.decode(errors='replace'), lambda _: None) is not None
    assert parsed > 100
