"""A flight that ends badly keeps the part before."""

import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.fit.logs.flights import read_flights
from drone_sim.fit.logs.units import Hints
from drone_sim.fit.score import score
from drone_sim.scenario import load_scenario, run_scenario
from support import need, quad
from support.flights import HEADER, write_csv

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


@pytest.mark.parametrize(('mishap', 'commanded'), [
    ('rotor.1.kf_per_rpm2: 1e-12', False),  # a propeller comes off, and its motor runs on
    ('rotor.1.max_rpm: 1', False), ('rotor.1.kf_per_rpm2: 1e-12', True)])
def test_the_fall_and_the_wreck_are_left_out(tmp_path, mishap, commanded):
    names = [*(f'{name}.{axis}' for name in ('position', 'velocity', 'angular_velocity')
               for axis in 'xyz'), *(f'orientation.{part}' for part in 'xyzw'),
             *(f'rotor.{index}.{"command_" * commanded}rpm' for index in range(4))]
    (tmp_path / 'a.yaml').write_text(f"""version: 1
vehicle: f450
duration: 12
controller: position
initial: {{position: [0, 0, 8], trim: true}}
output: {{properties: [{', '.join(names)}]}}
events:
  - {{when: time >= 0, firing: continuous, set: {{setpoint.position.x: sin(2*time)}}}}
  - {{when: time >= 5, set: {{{mishap}}}}}
""")
    run_scenario(load_scenario(tmp_path / 'a.yaml'), tmp_path)
    vehicle = load_vehicle('f450')
    flights = read_flights([tmp_path / 'flight.csv'], vehicle, Hints(), 0.5)
    assert flights.usable[:430].all() and not flights.usable[501:].any(), flights.notes
    assert score(vehicle, {}, flights, flights.starts()).mean()[0] < 1e-3
