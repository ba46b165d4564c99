"""A real vehicle's parameter files, and whose value holds for each name."""

import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.missions.items import Item
from drone_sim.scenario import load_scenario, run_scenario
from support import drone_sim, scenario_file
from support.autopilots import HOP, toy_program, written_files

PLANNER = 'ATC_RAT_RLL_P,0.08\nATC_RAT_PIT_D,5.2E-03\nCOMPASS_OFS_X,-55\nBRD_SAFETY_MASK,16368\n'
VALUES = {'ATC_RAT_RLL_P': 0.08, 'ATC_RAT_PIT_D': 0.0052, 'COMPASS_OFS_X': -55,
          'BRD_SAFETY_MASK': 16368}


def read(folder, content):
    path = folder / 'real.param'
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    saved = FIRMWARES.load('ardupilot').read_parameter_files([path])
    return {name: float(text) for name, text in saved.items()}


@pytest.mark.parametrize('content', [
    PLANNER, PLANNER.replace(',', '   '), PLANNER.replace(',', '='), PLANNER.replace(',', ';'),
    ('#NOTE: 2027\n\n' + PLANNER.replace('\n', '  # für später\r\n')).encode('utf-8-sig'),
    PLANNER.replace('\n', ' @READONLY\n').lower().encode('utf-16'),
    '# Vehicle-Id Component-Id Name Value Type\n1\t154\tGMB_OWN\t1\t6\n' + ''.join(
        f'1\t1\t{name}\t{value:.18f}\t9\n' for name, value in VALUES.items())],
    ids=['planner', 'mavproxy', 'equals', 'semicolons', 'comments', 'utf-16', 'qgroundcontrol'])
def test_each_way_of_saving_gives_the_same(tmp_path, content):
    assert read(tmp_path, content) == VALUES


@pytest.mark.parametrize(('content', 'said'), [
    ('A,1\nB,0,15\n', 'line 2: "B,0,15" is not a parameter and its value; .*decimal point'),
    ('A,one\n', 'line 1: A is "one"; give a number'),
    ('A$(reboot),1\n', 'line 1: .* not the name'),
    ('# nothing\n', 'has no parameters'), ('A,1\n' * 300_000, 'past the limit of 1 MB'),
    (''.join(f'A{n},1\n' for n in range(5001)), 'past the limit of 5000')],
    ids=range(6))
def test_a_bad_file_names_the_place_and_the_remedy(tmp_path, content, said):
    with pytest.raises(InputError, match=f'real.param: .*{said}'):
        read(tmp_path, content)


def values_of(firmware, parameters=None, **options):
    text = written_files(firmware, load_vehicle('f450'), parameters, **options)[
        FIRMWARES.load(firmware).PARAMETER_FILE]
    rows = [line.split()[2:4] or line.split() for line in text.splitlines() if line[0] != '#']
    return {name: float(value) for name, value in rows}


def test_a_name_goes_over_a_file_and_a_file_over_ours_in_each_versions_unit():
    values = values_of('ardupilot', {'ATC_RAT_PIT_P': '0.3'}, saved_parameters={
        'ATC_RAT_RLL_P': '0.08', 'ATC_RAT_PIT_P': '0.09', 'ATC_ANGLE_MAX': '20'})
    assert (values['ATC_RAT_RLL_P'], values['ATC_RAT_PIT_P'], values['ANGLE_MAX']) == (
        0.08, 0.3, 2000)
    assert values['ATC_RAT_YAW_P'] == values_of('ardupilot')['ATC_RAT_YAW_P']


@pytest.mark.parametrize(('firmware', 'tuning'), [
    ('ardupilot', ('ATC_', 'PSC_', 'MOT_SPIN', 'MOT_THST', 'ANGLE_', 'INS_GYRO_FILTER', 'AUTO_')),
    ('px4', ('MC_', 'MPC_', 'THR_MDL', 'IMU_GYRO_CUTOFF'))])
def test_a_file_changes_all_our_tuning_and_none_of_our_wiring(firmware, tuning):
    ours, random = values_of(firmware), np.random.default_rng(0)
    saved = {name: str(random.integers(3000, 4000)) for name in ours}
    values = values_of(firmware, saved_parameters=saved)
    assert {name for name in ours if values[name] != ours[name]} == {
        name for name in ours if name.startswith(tuning)}


@pytest.mark.parametrize(('firmware', 'gain', 'kept'), [
    ('ardupilot', 'ATC_RAT_RLL_P', 'MOT_THST_HOVER'), ('px4', 'MC_ROLLRATE_P', 'MPC_THR_HOVER')])
def test_stock_gains_are_left_to_the_firmware(firmware, gain, kept):
    ours, stock = values_of(firmware), values_of(firmware, has_stock_gains=True)
    assert gain in ours and stock[kept] == ours[kept]
    assert not [name for name in stock if name.startswith(('ATC_', 'PSC_', 'MC_'))]


def test_a_flight_test_still_takes_off_with_no_pilot():
    saved = {'saved_parameters': {'AUTO_OPTIONS': '4'}}
    assert values_of('ardupilot', **saved)['AUTO_OPTIONS'] == 4
    assert values_of('ardupilot', mission=[Item(22)], **saved)['AUTO_OPTIONS'] == 7


def fly(folder, monkeypatch, saved, lacks=''):
    monkeypatch.setenv('DRONE_SIM_ARDUPILOT', str(toy_program(folder)))
    monkeypatch.setenv('TOY_LACKS', lacks)
    monkeypatch.setattr('drone_sim.autopilot.ground_station.station._PARAMETER_S', 0.3)
    (folder / 'real.param').write_text(saved)
    text = HOP.replace('  mission', '  parameters: [real.param, {px4: {A: 1}, ardupilot: {B: 2}}]'
                       '\n  mission')
    return run_scenario(load_scenario(scenario_file(folder, text), {'duration': 0.1}),
                        folder / 'out')


def test_what_is_skipped_or_lacking_is_listed_and_the_rest_flies(tmp_path, monkeypatch, caplog):
    result = fly(tmp_path, monkeypatch, PLANNER + 'GPS_TYPE,1\nQUIK_AXES,7\nFLOW_TYPE,2\n', 'QUIK')
    skipped = ['COMPASS_OFS_X', 'BRD_SAFETY_MASK', 'GPS_TYPE', 'FLOW_TYPE']
    assert result.passed and result.firmware[0].message.endswith(', '.join(sorted(skipped)))
    assert (tmp_path / 'out/firmware/skipped_parameters.txt').read_text().split() == skipped
    assert 'lacks 1 of the saved parameters, and skips them: QUIK_AXES.' in caplog.text
    assert 'The parameters use the optical flow' in caplog.text
    written = (tmp_path / 'out/firmware/drone_sim.parm').read_text().splitlines()
    assert {'ATC_RAT_RLL_P 0.08', 'B 2'} < set(written) and 'A 1' not in written


def test_another_firmwares_file_is_an_error(tmp_path, monkeypatch):
    result = fly(tmp_path, monkeypatch, ''.join(f'MPC_{n},1\n' for n in range(9)), 'MPC')
    assert 'are they for another firmware' in result.error


def test_sitl_takes_a_file_stock_gains_and_a_navigation(tmp_path):
    (tmp_path / 'real.param').write_text(PLANNER)
    drone_sim('sitl', 'ardupilot', 'f450', '--param-file', tmp_path / 'real.param',
              '--stock-gains', '--navigation', 'flow', '--parameters', tmp_path / 'out.parm')
    lines = (tmp_path / 'out.parm').read_text().splitlines()
    assert {'ATC_RAT_RLL_P 0.08', 'FLOW_TYPE 5', 'EK3_SRC1_VELXY 5'} < set(lines)
    assert not [line for line in lines if line.startswith(('ATC_RAT_YAW', 'BRD_'))]


def test_an_odd_value_of_the_hardwares_is_skipped_with_the_rest(tmp_path):
    (tmp_path / 'a.params').write_text('_HASH_CHECK,7\nCAL_ACC0_TEMP,nan\nMC_ROLL_P,5\n')
    saved = FIRMWARES.load('px4').read_parameter_files([tmp_path / 'a.params'])
    values = values_of('px4', saved_parameters=saved)
    assert values['MC_ROLL_P'] == 5 and not {'_HASH_CHECK', 'CAL_ACC0_TEMP'} & values.keys()


def test_a_file_for_flight_without_gnss_is_warned_of_in_a_flight_with_it(ardupilot, caplog):
    ardupilot.start(options={'saved_parameters': {'EK3_SRC1_POSXY': '6'}})
    assert 'choose the navigation flow or motion_capture' in caplog.text


@pytest.mark.parametrize(('firmware', 'name'), [
    ('ardupilot', 'TKOFF_THR_MINACC'), ('px4', 'RWTO_TKOFF'), ('px4', 'VT_TILT_TRANS')])
def test_a_launch_by_hand_and_a_real_tilts_travel_are_skipped(firmware, name):
    assert name not in values_of(firmware, saved_parameters={name: '0'})
