import re

import numpy as np
import pytest

from drone_sim import InputError
from drone_sim.fit.stand.thrust import fit_stand
from drone_sim.logs.units import Hints
from support import CASES, G, drone_sim, need, quad_text, shared_file
from support.flights import write_csv

need('scipy')

RPM = np.linspace(2000, 9000, 15)


def stand(folder, header, *columns, rotors=None, **hints):
    path = write_csv(folder / 'a.csv', header.split(','), np.column_stack(columns))
    return fit_stand(path, Hints(**hints), rotors)


def test_steps_give_kf_km_and_both_lags_as_attributes_that_load(tmp_path):
    from scipy.integrate import solve_ivp

    from drone_sim.vehicle.loader import vehicle_from_text
    need('matplotlib')
    random = np.random.default_rng(0)
    times = np.sort(np.append(random.uniform(0, 4, 800), np.arange(8) / 2))
    levels = np.array([1200, 1700, 1300, 1900, 1100, 1500, 1800, 1250])

    def slope(time, rpm):
        gap = 250 * (levels[int(2 * time)] - 1000)**0.55 - rpm[0]
        return gap / (0.03 if gap > 0 else 0.07)

    rpm = solve_ivp(slope, (0, times[-1]), [3000], t_eval=times, max_step=1e-3).y[0]
    write_csv(tmp_path / 'a.csv', [
        'Time (s)', 'ESC signal (µs)', 'Torque (N·m)', 'Thrust (gf)',
        'Motor Electrical Speed (RPM)',
        'Motor Optical Speed (RPM)'], np.column_stack([
            times, levels[(2 * times).astype(int)], -2e-9 * rpm**2 + random.normal(0, 2e-3, 808),
            1e-7 * rpm**2 / G * 1000 + random.normal(0, 5, 808), rpm + random.normal(0, 10, 808),
            0 * rpm]))
    result = drone_sim('fit', 'thrust', 'a.csv', cwd=tmp_path)
    assert result.stderr == '' and (tmp_path / 'thrust_fit.png').exists()
    pasted = re.sub(r'kf_per_rpm2="\S+ km_per_rpm2="\S+"', re.search('kf_per.*', result.stdout)[0],
                    quad_text())
    rotor = vehicle_from_text(pasted, 'a.urdf').rotors[0]
    assert [rotor.kf_per_rpm2, rotor.km_per_rpm2, rotor.time_constant_up,
            rotor.time_constant_down] == pytest.approx([1e-7, 2e-9, 0.03, 0.07], 0.02, 0)


def test_the_uncertainty_is_the_scatter_of_repeated_measurements(tmp_path):
    random = np.random.default_rng(0)
    laws = [stand(tmp_path, 'rpm,thrust_N', RPM, 1e-7 * RPM**2 + random.normal(0, 0.1, 15)).thrust
            for _ in range(200)]
    assert np.mean([law.stddev for law in laws]) == pytest.approx(
        np.std([law.constant for law in laws]), 0.2, 0)


def test_several_rotors_an_outlier_and_an_offset(tmp_path):
    thrust = 4e-7 * RPM**2
    assert stand(tmp_path, 'speed,force', RPM / 60, thrust / G, rotors=4, units={
        'rotors': 'Hz', 'thrust': 'kg'}).thrust.constant == pytest.approx(1e-7, 1e-9, 0)
    spiked = stand(tmp_path, 'rpm,thrust [N]', RPM, thrust + 99 * (RPM == 3000))
    assert spiked.thrust.constant == pytest.approx(4e-7, 1e-9, 0)
    assert 'line 4' in spiked.warnings[0]
    assert 'zeroed' in stand(tmp_path, 'rpm,thrust [N]', RPM, thrust + 2).warnings[0]
    tared = stand(tmp_path, 'rpm,thrust [N]', [0, *RPM], np.append(0, thrust) + 0.5)
    assert tared.thrust.constant == pytest.approx(4e-7, 1e-9, 0)


@pytest.mark.parametrize(('header', 'thrust', 'message'), [
    ('rpm,weight[g]', 0 * RPM, r'"weight\[g\]" is 0 in every row'),
    ('rpm,thrust', RPM**2, '--unit thrust=N'), ('speed,thrust_g', RPM**2, '--unit rotors=rpm'),
    ('RPM (x1000),thrust_g', RPM**2, '--unit rotors=rpm'),
    ('pwm,thrust_g', RPM**2, 'no column was recognised as rotor.0')])
def test_a_table_that_cannot_be_fitted_says_why(tmp_path, header, thrust, message):
    with pytest.raises(InputError, match=message):
        stand(tmp_path, header, RPM, thrust)


@pytest.mark.parametrize('mark', '.,')
def test_a_mark_that_may_group_thousands_is_not_guessed(tmp_path, mark):
    (tmp_path
     / 'a.csv').write_text('RPM;Thrust (g)\n2.000;41\n3.000;92\n4.000;163\n'.replace('.', mark))
    with pytest.raises(InputError, match='could be the decimal mark or not'):
        fit_stand(tmp_path / 'a.csv', Hints(), None)


def test_a_command_in_place_of_a_speed_gives_a_warning(tmp_path):
    assert 'does not follow speed squared' in stand(tmp_path, 'rpm,thrust_g', RPM, RPM).warnings[0]


def test_the_public_tables_give_their_known_results():
    def fit(name):
        return fit_stand(shared_file(f'thrust_stand/{name}.csv'), Hints(), None)

    good, bent = fit('brushless_guards'), fit('not_quadratic')
    assert (good.thrust.constant, good.thrust.r_squared) == pytest.approx(
        (4.29e-10, 0.997), 1e-3, 0)
    assert good.warnings == [] and 'R² is 0.86' in bent.warnings[0]
    with pytest.raises(InputError, match='is 0 in every row'):
        fit('scale_reads_zero')


def test_settled_steps_give_no_time_constant():
    fit = fit_stand(CASES / 'files' / 'stand_settled_steps.csv', Hints(), None)
    assert fit.thrust.constant == pytest.approx(7e-10, 1e-4, 0)
    assert fit.lag is None and 'rows 3 s apart' in fit.warnings[0]


def test_a_stands_numbered_channels_are_recognised():
    fit = fit_stand(CASES / 'files' / 'stand_powertrain_headers.csv', Hints(), None)
    assert (fit.thrust.constant, fit.torque.constant) == pytest.approx((1e-7, 2e-9), 1e-9, 0)


def test_a_torque_or_a_row_that_is_not_used_is_named(tmp_path):
    fit = stand(tmp_path, 'rpm,thrust_N,shaft torque #2', np.where(RPM == 7000, 0, RPM),
                np.where(RPM == 3000, np.nan, 1e-7 * RPM**2), RPM)
    for said in ('"shaft torque #2" was not recognised', 'missing in 1 rows.*line 4',
                 'speed is 0 in 1 rows.*line 12'):
        assert re.search(said, '\n'.join(fit.warnings))
    assert fit.thrust.constant == pytest.approx(1e-7, 1e-9, 0)


def test_a_stand_without_a_tachometer_says_so():
    with pytest.raises(InputError, match='check the speed sensor'):
        fit_stand(CASES / 'files' / 'stand_no_tachometer.csv', Hints({}, {'thrust': 'N'}), None)
