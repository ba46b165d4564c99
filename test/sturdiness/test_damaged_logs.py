"""Seeded damage to flights and measurements. Only our own errors may come out."""

import numpy as np
import pytest

from drone_sim import load_vehicle
from drone_sim.fit.stand.propeller_tables import fit_propeller
from drone_sim.fit.stand.thrust import fit_stand
from drone_sim.logs.bag.reader import described_in
from drone_sim.logs.flights import read_flights
from drone_sim.logs.units import Hints
from support import CASES, STORED, need, quad
from support.damage import damaged, damaged_bytes, survives, survives_in_place
from support.flights import HEADER, write_ulog

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')


def flown(path):
    return read_flights([path], load_vehicle(STORED / 'vehicle.urdf'), Hints(), 0.1)


@pytest.mark.parametrize(('name', 'count'), [('flight.csv', 60), ('bag/bag.mcap', 20)])
def test_a_scenarios_log(stored, name, count):
    need('scipy'), need('rosbags')
    survives_in_place(stored / 'flight' / name, flown, count)


def test_a_bags_metadata(stored):
    need('scipy'), need('rosbags')
    survives_in_place(stored / 'flight' / 'bag' / 'metadata.yaml',
                      lambda path: flown(path.parent), 5, long_count=500)


@pytest.mark.parametrize('name', ['recording.mcap', 'killed.mcap'])
def test_the_nodes_recordings(additions, name):
    def read(path):
        read_flights([path], described_in(path, None) or quad(), Hints(), 0.1)

    need('scipy'), need('rosbags')
    survives_in_place(additions / name, read, 5, damaged_bytes, 500)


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


@pytest.mark.parametrize(('name', 'damage'), [
    *((name, damaged_bytes) for name in ('ardupilot.bin', 'betaflight.bbl', 'crazyflie.usd',
                                         'px4.ulg')),
    ('betaflight.bbl', damaged)])  # Its header is text.
def test_the_firmwares_logs(additions, name, damage):
    need('scipy'), need('pyulog'), need('pymavlink')
    vehicle = quad()
    survives_in_place(additions / 'logs' / name,
                      lambda path: read_flights([path], vehicle, Hints(), 0.1), 10, damage, 600)


def test_a_thrust_table(tmp_path):
    need('scipy')
    rows = [f'{n / 100},{1000 + 500 * (n > 9)},{(rpm := 6000 - 3000 * 0.7**max(n - 10, 0)):.0f},'
            f'{rpm**2 / 1e5:.1f},{rpm**2 / 1e9:.4f}' for n in range(25)]
    survives(tmp_path / 'a.csv', '\n'.join(['t,pwm,rpm,thrust [g],torque [Nm]', *rows]).encode(),
             lambda path: fit_stand(path, Hints(), None), 60)


@pytest.mark.parametrize('name', ['prop_blocks.dat', 'prop_coefficients.txt'])
def test_propellers(tmp_path, name):
    survives(tmp_path / name, (CASES / 'files' / name).read_bytes(),
             lambda path: fit_propeller([path]), 40)


def test_a_propellers_table_against_the_advance_ratio(additions):
    survives_in_place(additions / 'propeller' / 'own_10x5_4000.txt',
                      lambda path: fit_propeller([path]), 50, long_count=5000)
