"""Motors that are given by their KV, against the equations of a DC motor."""

import numpy as np
import pytest

from drone_sim import InputError
from drone_sim.vehicle.loader import vehicle_from_text
from support import HOVER, KM, RADPS, aloft, quad_text, record

KV, OHM, IDLE, INERTIA = 700, 0.2, 0.5, 5e-5
KT = 1 / (KV * RADPS)


def driven(rotor='', resistance=0.0):
    return vehicle_from_text(quad_text(
        f'<battery capacity_ah="1e6" voltage_full="16" voltage_empty="12" '
        f'resistance="{resistance}" efficiency="1"/>',
        f'kv="{KV}" resistance="{OHM}" idle_current="{IDLE}" spin_inertia="{INERTIA}" {rotor}',
    ).replace('max_rpm="8000"', ''), 'a.urdf')


def amperes(rpm):
    return KM * rpm**2 / KT + IDLE


@pytest.mark.parametrize(('resistance', 'charge'), [(0, 1), (0.03, 1), (0.03, 0.25)])
def test_at_full_throttle_the_voltages_balance(resistance, charge):
    vehicle = driven(resistance=resistance)
    sim = aloft(vehicle, {'battery.initial_charge': charge})
    sim.step(1e6, 2000)
    rpm, volts = sim.state.rpm[0, 0], sim['battery.voltage'][0]
    assert volts == pytest.approx(rpm / KV + OHM * amperes(rpm))
    assert sim['battery.current'][0] == pytest.approx(4 * amperes(rpm))
    assert volts == pytest.approx(12 + 4 * charge - resistance * 4 * amperes(rpm))
    assert (rpm == pytest.approx(vehicle.max_rpm[0])) == (not resistance)


def test_below_that_it_holds_the_command_and_draws_the_power_of_its_coils():
    sim = aloft(driven(resistance=0.03))
    sim.step(HOVER, 2000)
    assert sim.state.rpm == pytest.approx(HOVER)
    assert sim['battery.voltage'] * sim['battery.current'] == pytest.approx(
        4 * amperes(HOVER) * (HOVER / KV + OHM * amperes(HOVER)))


def test_it_spins_up_as_the_motors_own_equation_does():
    vehicle, rpm, expected = driven(), 1000.0, []
    for _ in range(100_000):
        rpm += 2e-6 * (KT * ((16 - rpm / KV) / OHM - IDLE) - KM * rpm**2) / INERTIA / RADPS
        expected.append(rpm)
    sim = aloft(vehicle, rpm=1000)
    sim.step(1e6)
    found = record(sim, lambda: sim.state.rpm[0, 0], 199)
    assert found == pytest.approx(expected[999::500], rel=2e-3)
    assert vehicle.rotors[0].time_constant_up == pytest.approx(
        INERTIA / (KT**2 / OHM + 2 * KM * HOVER / RADPS))


def test_a_climb_unloads_it_so_that_it_runs_faster_on_less_current():
    sim = aloft(driven('diameter="0.23" pitch="0.115"', 0.03), {'mass': 1e9, 'gravity': 0},
                count=2, velocity=[(0, 0, 0), (0, 0, 18)])
    sim.step(1e6, 1000)
    rpm, current = sim.state.rpm[:, 0], sim['battery.current']
    assert rpm[1] > 1.02 * rpm[0] and current[1] < 0.9 * current[0]
    assert sim['battery.voltage'] == pytest.approx(rpm / KV + OHM * current / 4)


def test_a_limit_or_a_lag_that_is_stated_or_written_stands():
    stated = aloft(driven('max_rpm="6000" time_constant="0.1"'))
    written = aloft(driven(), {'rotor.0.max_rpm': 6000, 'rotor.0.time_constant_up': 0.1})
    for sim in (stated, written):
        sim.step(1e6, 100)
        assert sim.state.rpm[0, 0] == pytest.approx(6000 * (1 - 1 / np.e))
    assert written.state.rpm[0, 1] > 7000


def test_on_a_weak_battery_it_takes_no_more_than_there_is():
    sim = aloft(driven(resistance=2))
    sim.step(1e6, 3000)
    rpm = sim.state.rpm[0, 0]
    assert 0.8 < 4 * amperes(rpm) * (rpm / KV + OHM * amperes(rpm)) / (16**2 / 8) < 1.002


def test_it_cannot_lose_its_battery():
    with pytest.raises(InputError, match='kv needs a voltage'):
        aloft(driven(), {'battery.capacity_ah': 0})
