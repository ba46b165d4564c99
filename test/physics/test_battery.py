import pytest

from support import KM, RADPS, aloft, quad


def on_battery(attributes, rpm):
    return aloft(quad(f'<battery voltage_full="16" {attributes}/>'), {'gravity': 0}, rpm=rpm)


def test_it_drains_by_the_rotors_power_and_sags():
    sim = on_battery('capacity_ah="2" voltage_empty="16" resistance="0.1" efficiency="0.8" '
                     'idle_power="5"', 5000)
    sim.step(steps=10_000)
    watts = 4 * KM * 5000**3 * RADPS / 0.8 + 5
    volts, amperes = sim['battery.voltage'][0], sim['battery.current'][0]
    assert volts * amperes == pytest.approx(watts)
    assert volts == pytest.approx(16 - 0.1 * amperes)
    assert sim['battery.charge'][0] == pytest.approx(1 - amperes * 10 / 7200)


def test_the_voltage_limits_the_speed():
    sim = on_battery('capacity_ah="1000" voltage_empty="12" resistance="0.05"', 8000)
    sim['battery.initial_charge'] = 0.5
    sim.step(steps=1000)
    assert sim['battery.voltage'][0] < 13.5
    assert sim.state.rpm[0, 0] == pytest.approx(8000 * sim['battery.voltage'][0] / 16, rel=1e-5)


def test_it_goes_flat_when_its_energy_is_used_and_a_reset_recharges_it():
    sim = on_battery('capacity_ah="0.01" voltage_empty="12"', 4000)
    seconds = 0.01 * 3600 * 14 / (4 * KM * 4000**3 * RADPS)
    sim.step(steps=int(995 * seconds))
    assert sim.state.rpm.all()
    sim.step(steps=int(10 * seconds))
    assert not sim.state.rpm.any()
    sim.reset()
    assert sim['battery.charge'][0] == 1


@pytest.mark.parametrize('resistance', [1, 20, 1000])
def test_rotors_take_no_more_than_the_source_can_give(resistance):
    sim = on_battery(f'capacity_ah="1000" voltage_empty="16" resistance="{resistance}" '
                     'idle_power="0.01"', 0)
    for steps in (1, 10, 1000):
        sim.step(8000, steps)
        volts, amperes = sim['battery.voltage'][0], sim['battery.current'][0]
        assert volts == pytest.approx(16 - resistance * amperes)
        assert (KM * sim.state.rpm**3 * RADPS).sum() + 0.01 == pytest.approx(volts * amperes)
    assert 0.8 < volts * amperes / (16**2 / (4 * resistance)) <= 1 + 1e-9
