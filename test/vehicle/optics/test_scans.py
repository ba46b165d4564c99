import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import DescriptionError
from drone_sim.scenario import load_scenario
from drone_sim.scenario.sweeps.identity import differences, identity_of
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.optics.pattern_file import MAX_PATTERN_RAYS
from drone_sim.vehicle.summary import as_text
from support import quad, quad_text, scenario_file
from support.cameras import described
from support.damage import survives

LIDAR = '<lidar name="top" link="body" rate="10" max_range="30" {}/>'
LIVOX = 'Time/s,Azimuth/deg,Zenith/deg\n1,0,90\n2,90,90\n3,180,60\n4,270,90\n5,0,0\n'
RAYS = [(1, 0, 0), (0, 1, 0), (-math.sqrt(0.75), 0, 0.5), (0, -1, 0), (0, 0, 1)]
ROW = np.array(0)


def lidar(attributes):
    return quad(LIDAR.format(attributes)).optics[0]


def with_pattern(folder, text=LIVOX, more='columns="2"'):
    (folder / 'rays.csv').write_text(text)
    return described(folder, LIDAR.format(f'pattern="rays.csv" {more}'))


def rays_of(optic, count):
    return np.column_stack(optic.directions(ROW, np.arange(count)))


@pytest.mark.parametrize(('attributes', 'shares'), [
    ('', [0, 0, 0, 0]), ('spin="ccw"', [0, 0.25, 0.5, 0.75]), ('spin="cw"', [0.75, 0.5, 0.25, 0]),
    (f'spin="ccw" horizontal="0 {0.6 * math.pi}"', [0, 0.1, 0.2, 0.3])])
def test_a_column_is_taken_when_the_lidar_has_turned_to_it(attributes, shares):
    optic = lidar(f'columns="4" rows="2" vertical="0 0.1" {attributes}')
    assert_allclose(optic.shares(*np.ogrid[:2, :4]), [shares, shares])
    assert optic.is_scanning == bool(attributes)


def test_each_row_may_have_its_own_angle():
    optic = lidar('columns="2" rows="3" vertical="-0.4 -0.05 0.1"')
    assert_allclose(optic.directions(*np.ogrid[:3, :2])[2].T, [np.sin([-0.4, -0.05, 0.1])] * 2)
    assert_array_equal(optic.rings(*np.ogrid[:3, :2]), [[0, 0], [1, 1], [2, 2]])


def test_scans_follow_the_pattern_and_then_start_it_again(tmp_path):
    (optic,) = with_pattern(tmp_path).optics
    assert (optic.rows, optic.columns, optic.scan_count) == (1, 2, 3)
    assert_allclose(rays_of(optic, 6), [*RAYS, RAYS[0]], atol=1e-12)
    assert_array_equal(optic.shares(ROW, np.arange(6)), [0, 0.5] * 3)


def test_a_level_pattern_is_no_laser_scan(tmp_path):
    (optic,) = with_pattern(tmp_path, 'azimuth,elevation\n0,0\n1,0\n').optics
    assert (optic.is_scanning, optic.is_planar) == (True, False)


@pytest.mark.parametrize('text', [
    'ring,elevation,azimuth\n3,0.5235987756,3.1415926536\n1,0,0\n',
    '\ufeffA scan\r\n\r\nAzimuth (°);Elevation (°);Ring\r\n180,0;30,0;3\r\n0;0;1\r\n',
    'azimuth,elevation,ring\n[deg],[deg],-\n180,30,3\n0,0,1'])
def test_other_tables(tmp_path, text):
    (optic,) = with_pattern(tmp_path, text).optics
    assert_allclose(rays_of(optic, 2), [RAYS[2], RAYS[0]], atol=1e-9)
    assert_array_equal(optic.rings(ROW, np.arange(2)), [3, 1])


def test_a_spreadsheets_table_is_read_the_quick_way(tmp_path, monkeypatch):
    monkeypatch.delattr('drone_sim.vehicle.optics.pattern_file.read_table')
    (optic,) = with_pattern(tmp_path, '\ufeff' + LIVOX.replace('\n', '\r\n')).optics
    assert_allclose(rays_of(optic, 5), RAYS, atol=1e-12)


def test_the_text_loads_again_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = with_pattern(tmp_path.relative_to(tmp_path)).urdf
    monkeypatch.chdir('/')
    assert_allclose(rays_of(vehicle_from_text(text, 'robot_description').optics[0], 5), RAYS,
                    atol=1e-12)


def test_an_edited_pattern_is_read_again(tmp_path):
    with_pattern(tmp_path)
    assert with_pattern(tmp_path, LIVOX + '6,0,0\n7,0,0\n').optics[0].scan_count == 4


def test_the_summary_shows_the_spin_and_the_pattern(tmp_path):
    assert 'it spins cw' in as_text(quad(LIDAR.format('columns="4" spin="cw"')), 0.001)
    assert 'a pattern of 5 rays, which makes 3 scans' in as_text(with_pattern(tmp_path), 0.001)


@pytest.mark.parametrize(('attributes', 'said'), [
    ('spin="left"', 'use "ccw" or "cw"'), ('spin="cw" horizontal="-4 4"', 'the one turn'),
    ('rows="3" vertical="0 0.2 0.1"', 'sort them'), ('rows="4" vertical="0 1 1.2"', '2 or 4'),
    ('pattern="none.csv"', 'no such file')])
def test_a_wrong_scan_is_refused(attributes, said):
    with pytest.raises(DescriptionError, match=f'lidar "top": .*{said}'):
        lidar(f'columns="4" {attributes}')


REFUSED = {
    'has only 5 rays': (LIVOX, 'columns="6"'),
    '65,?535': (LIVOX, 'columns="65536"'),
    'remove spin': (LIVOX, 'columns="2" spin="cw"'),
    'Azimuth is 90 for ray 2.*call it "azimuth/deg"': (LIVOX.replace('/deg', ''),),
    'line 4: Zenith/deg is "nan"': (LIVOX.replace('60', 'nan'),),
    'must name an azimuth': ('x,y,z\n1,0,0\n',),
    'keep one': ('azimuth,zenith,elevation\n1,0,0\n',),
    'every ring': ('azimuth,zenith,ring\n1,0,0.5\n',),
    'limit of 2,000,000 rays': ('azimuth,zenith\n' + '0,0\n' * (MAX_PATTERN_RAYS + 1),)}


@pytest.mark.parametrize('said', REFUSED)
def test_a_wrong_pattern_is_refused(tmp_path, said):
    with pytest.raises(DescriptionError, match=f'lidar "top": .*{said}'):
        with_pattern(tmp_path, *REFUSED[said])


def test_a_damaged_pattern_is_read_or_refused(tmp_path):
    survives(tmp_path / 'rays.csv', LIVOX.encode(),
             lambda path: described(tmp_path, LIDAR.format('pattern="rays.csv" columns="2"')), 60)


def test_a_sweep_takes_its_pattern_along_and_notices_a_change(tmp_path):
    table = tmp_path / 'rays.csv'
    table.write_text(LIVOX)
    (tmp_path / 'own.urdf').write_text(quad_text(LIDAR.format('pattern="rays.csv" columns="2"')))
    path = scenario_file(tmp_path, 'vehicle: own.urdf')
    first = load_scenario(path)
    table.write_text(LIVOX.replace('60', '61'))
    assert differences(identity_of(first), identity_of(load_scenario(path))) == [
        'the vehicle has changed']
    table.unlink()
    assert identity_of(pickle.loads(pickle.dumps(first))) == identity_of(first)
