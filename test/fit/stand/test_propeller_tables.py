import re

import numpy as np
import pytest

from drone_sim import InputError
from drone_sim.fit.stand.propeller_tables import fit_propeller, is_propeller_table
from drone_sim.vehicle.loader import vehicle_from_text
from support import CASES, aloft, drone_sim, need, quad_text, shared_file

FILES = CASES / 'files'


def pasted(folder, *paths):
    """A quad with the attributes that are printed."""
    need('matplotlib')
    printed = drone_sim('fit', 'thrust', *paths, cwd=folder)
    assert (folder / 'thrust_fit.png').exists(), printed.stderr
    return vehicle_from_text(re.sub('kf_per_rpm2.*?km_per_rpm2="[^"]*"', ' '.join(
        re.findall(r'\w+="[^"]*"', printed.stdout)), quad_text()), 'a.urdf')


def test_apcs_blocks_give_constants_and_a_curve(tmp_path):
    vehicle = pasted(tmp_path, FILES / 'prop_blocks.dat')
    assert (vehicle.rotors[0].kf_per_rpm2, vehicle.rotors[0].km_per_rpm2) == pytest.approx(
        (4e-8, 6e-10), rel=1e-3, abs=0)
    sim = aloft(vehicle, rpm=5000, velocity=(0, 0, 5 * 0.44704))
    assert sim.state.specific_force[0, 2] / 4 == pytest.approx(0.19109 * 4.44822, rel=2e-3)


def test_apcs_newer_layout_with_rows_that_are_cut_gives_the_same(tmp_path):
    text = re.sub(r'(?m)^( +\d\.\d .*)$', r'\1 1.0 2.0', (FILES / 'prop_blocks.dat').read_text())
    (tmp_path / 'a.dat').write_text(text.replace('Torque    Thrust', 'Torque Thrust Torque Thrust')
                                    + '9.0 0.3 -NaN -NaN -NaN -NaN\n9.5 0.4\n', newline='\r\n')
    assert fit_propeller([tmp_path / 'a.dat']).ct == fit_propeller([FILES / 'prop_blocks.dat']).ct


def test_uiucs_static_table_gives_the_coefficients():
    assert not is_propeller_table(FILES / 'stand_settled_steps.csv')
    assert is_propeller_table(FILES / 'prop_coefficients.txt')
    fit = fit_propeller([FILES / 'prop_coefficients.txt'])
    assert (fit.ct, fit.cp, fit.diameter, len(fit.table)) == (0.12, 0.05, None, 0)


def test_uiucs_files_of_one_propeller_give_a_rotor_that_follows_them(tmp_path):
    paths = sorted(shared_file('propellers').glob('apce_8x4_*'))
    rows = np.loadtxt(paths[1], skiprows=1)
    sim = aloft(pasted(tmp_path, *paths), count=len(rows), rpm=6000,
                velocity=np.outer(rows[:, 0] * 100 * 0.2032, (0, 0, 1)))
    assert sim.state.specific_force[:, 2] / (4 * 1.225 * 100**2 * 0.2032**4) == pytest.approx(
        rows[:, 1], abs=0.006)


@pytest.mark.parametrize(('texts', 'said'), [
    ({'a_8x4_1': 'RPM CT CP\n1 0.1 0.1', 'a_9x4_1': 'RPM CT CP\n1 0.1 0.1'}, '2 sizes'),
    ({'a': 'J CT CP\n0.1 0.1 0.1\n0.2 0.1 0.1'}, 'fewer than three'),
    ({'a': 'RPM CT CP\n1000 12 5\n2000 12 5'}, 'no propeller has those'),
    ({'a': 'RPM CT CP\n1 0.1 0.1', 'b': 'rpm thrust\n1 2\n3 4'}, 'b: .* CT and CP'),
    ({'a': 'PROP RPM = 1\nV J Torque Thrust\n0 0 1 x'}, 'a: line 3: .* 4 plain numbers'),
    ({'a': 'PROP RPM = 1\nV J Torque Thrust\n0 0 1 1'}, 'rows with an airspeed')])
def test_tables_that_give_no_propeller_are_refused(tmp_path, texts, said):
    for name, text in texts.items():
        (tmp_path / name).write_text(text + '\n')
    with pytest.raises(InputError, match=said):
        fit_propeller([tmp_path / name for name in texts])


@pytest.mark.parametrize('header', ['CP,CT,RPM', 'Thrust test\nCp [-],Ct [-],rpm'])
def test_the_columns_may_come_in_any_order(tmp_path, header):
    path = tmp_path / 'own_9x4.5_static.csv'
    path.write_text(f'{header}\n0.0421,0.1012,2500\n0.0415,0.1069,4500\n0.0416,0.1102,6500\n')
    assert is_propeller_table(path)
    fit = fit_propeller([path])
    assert fit.ct * 1.225 * fit.diameter**4 / 3600 == pytest.approx(9.934e-8, rel=1e-4)
