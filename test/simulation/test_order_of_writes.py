"""Writes give the same vehicle in any order, and need no more than a description does."""

import sys

import pytest

from drone_sim import InputError, Simulation, load_vehicle
from drone_sim.vehicle.geomagnetism import earth_field
from support import quad

FIELD = {'magnetometer.earth_field.x': 1e-6, 'magnetometer.earth_field.y': 2e-5,
         'magnetometer.earth_field.z': -4e-5}


@pytest.fixture(scope='module')
def racer():
    return load_vehicle('racer')


@pytest.mark.parametrize('command', [{'rotor.0.throttle': 0.7}, {'rotor.0.pwm': 1700}])
@pytest.mark.parametrize('constant', [{'rotor.0.kv': 2400}, {'rotor.0.max_rpm': 20_000},
                                      {'battery.voltage_full': 30}, {'esc.expo': 0.3},
                                      {'esc.pwm_min': 1100}])
def test_a_held_throttle_follows_its_curve(racer, command, constant):
    first, second = Simulation(racer), Simulation(racer)
    for sim, writes in ((first, [command, constant]), (second, [constant, command])):
        for values in writes:
            sim.update(values)
    assert first['rotor.0.command_rpm'] == second['rotor.0.command_rpm']


def test_a_speed_that_replaced_a_throttle_stays(racer):
    sim = Simulation(racer, 2)
    sim['rotor.0.throttle'] = 1
    sim['rotor.0.command_rpm'] = [9000, sim['rotor.0.command_rpm'][1]]
    sim['rotor.0.max_rpm'] = 20_000
    assert sim['rotor.0.command_rpm'].tolist() == [9000, 20_000]


def test_a_magnetic_field_that_is_given_needs_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, 'pygeomag', None)
    earth_field.cache_clear()
    sim, rates = Simulation(quad()), {'gnss.rate': 5, 'magnetometer.rate': 50}
    with pytest.raises(InputError, match=r'needs magnetometer\.earth_field'):
        sim.update(rates)
    sim.update(rates | FIELD)
    assert {name: sim[name][0] for name in FIELD} == FIELD
