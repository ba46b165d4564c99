"""A flight that ends badly keeps the part before."""

import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.fit.score import score
from drone_sim.logs.flights import read_flights
from drone_sim.logs.formats import read_log
from drone_sim.logs.units import Hints
from drone_sim.scenario import load_scenario, run_scenario
from support import need, quad, shared_file
from support.flights import HEADER, MOTION, write_csv

need('scipy')


def read(folder, rows):
    return read_flights([write_csv(folder / 'a.csv', HEADER, rows)], quad(), Hints(), 0.5)


@pytest.mark.parametrize('seed', range(8))
def test_rotors_that_stop_for_good_end_the_flight_there(flight, tmp_path, seed):
    random, rows = np.random.default_rng(seed), flight[0].copy()
    onset = random.integers(200, 1850)
    rows[onset:, 14 + random.choice(4, random.integers(1, 4), replace=False)] = 0
    flights = read(tmp_path, rows)
    assert flights.usable[:onset - 60].all() and not flights.usable[onset:].any()


def test_a_sensor_that_drops_out_and_comes_back_is_still_refused(flight, tmp_path):
    rows = flight[0].copy()
    rows[1200:1700, 15] = 0
    with pytest.raises(InputError, match=r'rotor 1 .* is broken'):
        read(tmp_path, rows)


def flown(folder, name, height, seconds, mishaps, commanded=False, sinking=0):
    """The flights, and the true description's error in position. The mishap is at 5 s."""
    vehicle = load_vehicle(name)
    speed = 'command_rpm' if commanded else 'rpm'
    names = [*MOTION, *(f'rotor.{index}.{speed}' for index in range(len(vehicle.rotors)))]
    (folder / 'a.yaml').write_text(f"""version: 1
vehicle: {name}
duration: {seconds}
controller: position
initial: {{position: [0, 0, {height}], trim: true}}
output: {{properties: [{', '.join(names)}]}}
events:
  - when: time >= 0
    firing: continuous
    set: {{setpoint.position.x: sin(2*time), setpoint.position.z: {height} - {sinking} * time}}
""" + ''.join(f'  - {{when: time >= {5 + index / 10}, set: {{{mishap}}}}}\n'
              for index, mishap in enumerate(mishaps)))
    run_scenario(load_scenario(folder / 'a.yaml'), folder)
    flights = read_flights([folder / 'flight.csv'], vehicle, Hints(), 0.5)
    return flights, score(vehicle, {}, flights, flights.starts()).mean()[0]


@pytest.mark.parametrize(('height', 'seconds'), [(8, 12), (0.7, 9), (60, 7)],
                         ids=['crash', 'low crash', 'the log ends in the fall'])
@pytest.mark.parametrize(('mishap', 'commanded'), [
    ('rotor.1.kf_per_rpm2: 1e-12', False),  # a propeller comes off, and its motor runs on
    ('rotor.1.max_rpm: 1', False), ('rotor.1.kf_per_rpm2: 1e-12', True)])
def test_the_fall_and_the_wreck_are_left_out(tmp_path, height, seconds, mishap, commanded):
    flights, error = flown(tmp_path, 'f450', height, seconds, [mishap], commanded)
    assert flights.usable[:430].all() and not flights.usable[501:].any(), flights.notes
    assert error < 1e-3


def test_a_crash_does_not_cost_the_ordinary_descent_before_it(tmp_path):
    flights, error = flown(tmp_path, 'f450', 12, 10, ['rotor.1.efficiency: 0'], sinking=0.8)
    assert flights.usable[:430].all() and not flights.usable[501:].any(), flights.notes
    assert error < 1e-3


@pytest.mark.parametrize('mishaps', [['rotor.0.efficiency: 0'],
                                     ['rotor.0.efficiency: 0', 'rotor.0.known_loss: 1']])
def test_a_hexacopter_that_flies_on_keeps_the_part_before_its_loss(tmp_path, mishaps):
    flights, error = flown(tmp_path, 'f450_hexa', 20, 8, mishaps)
    assert flights.usable[:430].all() and not flights.usable[501:].any(), flights.notes
    assert error < 1e-3


def test_a_real_race_has_no_bad_ending_wherever_its_log_stops(tmp_path):
    lines = shared_file('flights/racing/up_to_14_mps.csv').read_text().splitlines(keepends=True)
    vehicle = load_vehicle(shared_file('flights/racing/racer.urdf'))
    for start in range(1, 10_000, 2500):
        (tmp_path / 'a.csv').write_text(''.join([lines[0], *lines[start:start + 2500]]))
        flights = read_flights([tmp_path / 'a.csv'], vehicle, Hints(), 0.5)
        assert flights.usable.mean() > 0.99, flights.notes


def test_rotors_in_the_wrong_order_are_no_lost_thrust(flight, tmp_path):
    rows = flight[0].copy()
    rows[:, 14:] = rows[:, [16, 15, 14, 17]]
    assert read(tmp_path, rows).usable[:2000].all()


@pytest.mark.parametrize('columns', [slice(1, 4), slice(1, 14), slice(1, 18)])
def test_a_position_that_freezes_is_left_out(flight, tmp_path, columns):
    rows = flight[0].copy()
    rows[1750:, columns] = rows[1750, columns]
    flights = read(tmp_path, rows)
    assert flights.usable[:1690].all() and not flights.usable[1751:].any(), flights.notes


def test_a_run_that_diverges_keeps_the_part_before(flight, tmp_path):
    rows = flight[0][:1010].copy()
    rows[1000:, 1:7] *= np.array([1e4, 1e14, 1e40, 1e150, *[np.inf] * 3, *[np.nan] * 3])[:, None]
    flights = read(tmp_path, rows)
    assert flights.usable[:980].all() and not flights.usable[1000:].any()


@pytest.mark.parametrize('name', ['bag', 'bag/bag.mcap'])
def test_a_bag_that_is_cut_is_read_as_far_as_it_goes(tmp_path, monkeypatch, caplog, name):
    need('rosbags'), need('mcap')
    monkeypatch.setattr('drone_sim.logs.bag.mcap_file._CHUNK_BYTES', 20_000)
    run_scenario(load_scenario('gust', {'duration': 2}), tmp_path, bag=True)
    vehicle, file = load_scenario('gust').vehicle, tmp_path / 'bag' / 'bag.mcap'
    whole = read_log(file, vehicle, Hints()).position
    file.write_bytes(file.read_bytes()[:file.stat().st_size // 2])
    cut = read_log(tmp_path / name, vehicle, Hints()).position
    assert 50 < len(cut.times) < len(whole.times) and 'cut short' in caplog.text
    assert (cut.values == whole.values[:len(cut.times)]).all()
