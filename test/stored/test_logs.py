"""Stored flights and measurements keep opening, with the values that they state."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import load_vehicle
from drone_sim.fit.stand.propeller_tables import fit_propeller
from drone_sim.logs.bag.reader import described_in
from drone_sim.logs.flights import read_flights
from drone_sim.logs.formats import read_log
from drone_sim.logs.units import Hints
from support import ADDITIONS, STORED, need, quad
from support.firmware_logs import BETAFLIGHT


def test_a_stored_csv_log_and_bag_open_alike():
    need('scipy'), need('rosbags')
    table, bag = (read_flights([STORED / 'flight' / name], load_vehicle(STORED / 'vehicle.urdf'),
                               Hints(), 0.5) for name in ('flight.csv', 'bag'))
    assert table.usable.sum() == 101
    assert np.allclose(table.motion, bag.motion) and np.allclose(table.rpm, bag.rpm)


@pytest.mark.parametrize('name', ['recording.mcap', 'killed.mcap'])
def test_the_nodes_recordings(name):
    """It flew version_1/vehicle.urdf for 0.3 s, from (1, 2, 30) at 1 m/s, with 5000 rpm."""
    need('rosbags'), need('scipy')
    vehicle = described_in(ADDITIONS / name, None)
    log = read_log(ADDITIONS / name, vehicle, Hints())
    assert (vehicle.name, vehicle.mass) == ('stored', pytest.approx(1.1))
    assert_allclose(log.position.times, np.arange(16) / 50)
    assert_allclose(log.position.values[[0, -1]], [(1, 2, 30), (1.298, 2, 29.968)], atol=1e-3)
    assert_allclose(log.rpm.values, np.full((16, 4), 5000))


@pytest.mark.parametrize(('name', 'order'), [
    ('px4.ulg', range(4)), ('crazyflie.usd', range(4)), ('betaflight.bbl', range(4)),
    ('ardupilot.bin', BETAFLIGHT)])  # It is too short to show where its motors are.
def test_the_firmwares_logs_give_the_flight_that_they_were_written_from(name, order):
    need('scipy'), need('pyulog'), need('pymavlink')
    truth = np.loadtxt(ADDITIONS / 'logs' / 'truth.csv', delimiter=',', skiprows=1)[:96]
    log = read_log(ADDITIONS / 'logs' / name, quad(), Hints())
    assert_allclose(log.angular_velocity.values[:96], truth[:, 11:14], atol=1e-3)
    assert_allclose(log.rpm.values[:96], truth[:, 14:][:, order], atol=8.4)
    assert log.has_position == (name != 'betaflight.bbl')
    if log.has_position:
        assert_allclose(log.position.values[:96], truth[:, 1:4], atol=1e-4)


@pytest.mark.parametrize(('pattern', 'rows'), [
    ('*.txt', [(0.2, 0.1, 0.048), (0.4, 0.065, 0.04), (0.6, 0.02, 0.022)]),
    ('*.dat', [(0.35, 0.09, 0.04), (0.7, 0, 0.01)])], ids=['UIUC', 'APC'])
def test_propeller_tables(pattern, rows):
    fit = fit_propeller(sorted((ADDITIONS / 'propeller').glob(pattern)))
    assert fit.diameter == pytest.approx(0.254, abs=1e-4)
    assert_allclose(fit.table, [(0, 0.12, 0.05), *rows], atol=1e-4)
