import pytest

from drone_sim import DescriptionError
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
    sim = on_battery('capacity_ah="0.01" voltage_empty="12" efficiency="1"', 4000)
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
                     'idle_power="0.01" efficiency="1"', 0)
    for steps in (1, 10, 1000):
        sim.step(8000, steps)
        volts, amperes = sim['battery.voltage'][0], sim['battery.current'][0]
        assert volts == pytest.approx(16 - resistance * amperes)
        assert (KM * sim.state.rpm**3 * RADPS).sum() + 0.01 == pytest.approx(volts * amperes)
    assert 0.8 < volts * amperes / (16**2 / (4 * resistance)) <= 1 + 1e-9


def volts_at(attributes, charges):
    sim = aloft(quad(f'<battery capacity_ah="1" {attributes}/>'), count=len(charges))
    sim['battery.initial_charge'] = charges
    return sim['battery.voltage']


def test_a_chemistry_has_a_plateau_and_a_knee():
    full, half, low, nearly_flat = volts_at('cells="3"', [1, 0.5, 0.1, 0.01]) / 3
    assert full == pytest.approx(4.2) and 3.7 < half < 3.85
    assert half - low < 0.15 < 0.4 < low - nearly_flat


@pytest.mark.parametrize('attributes', ['voltage_table="0 9  0.2 11  1 12.6"',
                                        'cells="4" voltage_table="0 2.25  0.2 2.75  1 3.15"'])
def test_a_table_is_followed(attributes):
    assert volts_at(attributes, [0.1, 0.2, 0.6, 1]) == pytest.approx([10, 11, 11.8, 12.6])


def test_stated_voltages_cut_the_curve_off():
    assert volts_at('voltage_table="0 9  0.2 11  1 12.6" voltage_empty="11" voltage_full="11.8"',
                    [1e-12, 0.5, 1]) == pytest.approx([11, 11.4, 11.8])


@pytest.mark.parametrize(('rotor', 'usual'), [('', 0.6), ('kv="900" resistance="0.1"', 0.8)])
def test_the_efficiency_is_estimated_however_the_battery_is_given(rotor, usual):
    motor = f'diameter="0.2" {rotor}'
    described = aloft(quad('<battery capacity_ah="1" cells="4"/>', motor))
    written = aloft(quad(rotor='diameter="0.2"'), {
        'battery.capacity_ah': 1, 'battery.voltage_full': 16, 'battery.voltage_empty': 14,
        **({'rotor.0.kv': 900, 'rotor.0.resistance': 0.1} if rotor else {})})
    assert described['battery.efficiency'] == written['battery.efficiency'] == usual


@pytest.mark.parametrize(('attributes', 'said'), [
    ('chemistry="lipo"', 'cells is missing'), ('cells="4" chemistry="lipoo"', 'lipo'),
    ('cells="4" voltage_full="25.2"', 'check the cells'), ('cells="4.5"', 'whole'),
    ('voltage_table="0 9 100 12"', 'end at 1'), ('voltage_table="0 12 1 9"', 'rise with'),
    ('chemistry="lipo" voltage_table="0 9 1 12"', 'keep one')])
def test_a_curve_that_cannot_be_is_refused(attributes, said):
    with pytest.raises(DescriptionError, match=said):
        quad(f'<battery capacity_ah="1" {attributes}/>')
