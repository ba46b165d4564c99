"""Single cases of damage that the long runs have found, so that CI holds them too."""

import shutil

import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.fit.stand.propeller_tables import fit_propeller
from drone_sim.logs.flights import read_flights
from drone_sim.logs.formats import read_log
from drone_sim.logs.units import Hints
from drone_sim.scenario import load_scenario
from drone_sim.world import load_world, make_world
from support import ADDITIONS, CASES, STORED, need, quad, scenario_file
from support.flights import write_ulog

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')

MJCF = CASES / 'files' / 'quad_mjcf.xml'


def changed(source, old, new, folder):
    text = source.read_text()
    assert old in text
    (path := folder / source.name).write_text(text.replace(old, new, 1))
    return path


@pytest.mark.parametrize(('source', 'old', 'new', 'said'), [
    (ADDITIONS / 'vehicle.urdf', 'value="1.5"', 'value="1e-320"', 'mass'),
    (ADDITIONS / 'vehicle.urdf', 'pitch="0.11"', 'pitch="1e-320"', 'thrust constant is missing'),
    (ADDITIONS / 'vehicle.urdf.xacro', 'chord="0.1"', 'chord="${"', 'Correct that in the file'),
    (MJCF, 'gear="0 0', 'gear="1e308 0', 'actuator_gear is huge'),
    (MJCF, 'gear="0 0', 'gear="x 0', 'Correct that in the file')])
def test_a_description_is_refused(tmp_path, monkeypatch, source, old, new, said):
    if source is MJCF:
        need('mujoco'), monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f'{source.name}: .*{said}'):
        load_vehicle(changed(source, old, new, tmp_path))


def test_a_size_that_is_as_good_as_zero_is_refused(tmp_path):
    with pytest.raises(InputError, match=r'line 3: .* as good as 0'):
        load_world(changed(STORED / 'world.yaml', '[1, 2,', '[1e-320, 2,', tmp_path))


def test_a_mesh_with_a_corner_of_two_numbers_is_refused(tmp_path):
    need('trimesh')
    path = changed(ADDITIONS / 'world' / 'wedge.obj', 'v 0 2 0', 'v 0 2', tmp_path)
    with pytest.raises(InputError, match=r'wedge\.obj: .* three coordinates'):
        make_world([{'mesh': str(path)}])


def test_one_stray_time_is_left_out_and_a_log_that_leaps_for_good_is_named(tmp_path):
    need('scipy')
    sound, vehicle = STORED / 'flight' / 'flight.csv', load_vehicle(STORED / 'vehicle.urdf')
    path = changed(sound, '\n1.0,', '\n1e6,', tmp_path)
    flights = read_flights([path], vehicle, Hints(), 0.1)
    assert len(flights.usable) == 100 and '1 of its samples' in ' '.join(flights.notes)
    changed(path, '\n0.98,', '\n999999.98,', tmp_path)
    with pytest.raises(InputError, match=f'{path} lasts 1e'):
        read_flights([sound, path], vehicle, Hints(), 0.1)


def test_advance_ratios_that_hardly_differ_count_as_one(tmp_path):
    (path := tmp_path / 'a.txt').write_text('J CT CP\n0.2 0.1 0.05\n0 0.1 0.04\n1e-20 0.1 0.02\n')
    with pytest.raises(InputError, match='fewer than three values of J'):
        fit_propeller([path])


def test_a_parameter_of_px4s_whose_type_is_damaged_is_left_out(tmp_path):
    need('pyulog'), need('scipy')
    content = (ADDITIONS / 'logs' / 'px4.ulg').read_bytes()
    assert b'float CA_ROTOR0_KM' in content
    (path := tmp_path / 'a.ulg').write_bytes(
        content.replace(b'float CA_ROTOR0_KM', b'flout CA_ROTOR0_KM'))
    assert read_flights([path], quad(), Hints(), 0.1).usable.sum() == 97


def test_a_bag_that_starts_at_no_time_is_refused(tmp_path):
    need('rosbags'), need('scipy')
    bag = shutil.copytree(STORED / 'flight' / 'bag', tmp_path / 'bag')
    changed(bag / 'metadata.yaml', '    nanoseconds_since_epoch: 0\n  storage',
            f'    nanoseconds_since_epoch: {10**400}\n  storage', bag)
    with pytest.raises(InputError, match='bag: this is no rosbag2 that can be read'):
        read_flights([bag], quad(), Hints(), 0.1)


def test_a_range_that_falls_is_refused_with_a_remedy(tmp_path):
    with pytest.raises(InputError, match='put the lower one first'):
        load_scenario(scenario_file(tmp_path, 'sweep: {vary: {mass: {uniform: [2, 1]}}}'))


def test_an_esc_of_px4s_with_numbers_that_are_none_is_read_around(tmp_path):
    need('pyulog'), need('scipy')
    times, ones = np.arange(60) / 100, np.ones((60, 1))
    escs = (ones * np.tile((5000, 0), 4)).astype('<f4')
    escs.view('<u4')[30, :2] = 0x7f800001  # a signalling NaN, as speed and as function
    path = write_ulog(tmp_path / 'a.ulg', times, {
        'vehicle_local_position': ('float x;float y;float z;float vx;float vy;float vz',
                                   ones * np.zeros(6)),
        'vehicle_attitude': ('float[4] q', ones * (1, 0, 0, 0)),
        'esc_status': ('esc_report[4] esc', escs)})
    assert read_log(path, quad(), Hints()).rpm.values.tolist() == [[5000] * 4] * 59
