"""Every parameter that is written is read back, under the name that the firmware's version has."""

import pytest

from drone_sim.autopilot.ardupilot.sensors import sensor_paths
from drone_sim.autopilot.ardupilot.versions import RENAMED
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.ground_station.readback import Readback
from drone_sim.autopilot.options import Options
from drone_sim.errors import FirmwareError
from drone_sim.scenario import flight_test, load_scenario, run_scenario
from support import quad, scenario_file
from support.autopilots import HOP, toy_program, written_files


def parameter_file(firmware, **overrides):
    kind = FIRMWARES.load(firmware)
    vehicle = quad('<gnss link="body" xyz="0.1 0.2 0.3" rate="10" delay="0.1204" '
                   'home_latitude="50" home_longitude="10"/>')
    return written_files(firmware, vehicle, overrides)[kind.PARAMETER_FILE]


def test_ardupilot_gets_the_names_and_units_of_each_version():
    lines = parameter_file('ardupilot', WPNAV_SPEED='800', RTL_ALT_M='5').splitlines()
    values = {name: float(value) for name, value in map(str.split, lines)}
    assert (values['WP_SPD'], values['RTL_ALT'], values['AHRS_EKF_TYPE']) == (8, 500, 3)
    assert (values['GPS_TYPE'], values['GPS_POS1_Y'], values['GPS_DELAY_MS']) == (14, -0.2, 130)
    assert values['ATC_ANGLE_MAX'] == values['ANGLE_MAX'] / 100 == 35
    assert values['ATC_ACC_R_MAX'] == pytest.approx(values['ATC_ACCEL_R_MAX'] / 100)
    assert values['PSC_D_ACC_I'] == pytest.approx(0.2 * values['MOT_THST_HOVER'])


def test_px4_gets_the_names_and_types_of_each_version():
    rows = {tuple(line.split()[2:]) for line in parameter_file('px4').splitlines()}
    assert rows >= {('EKF2_GPS_DELAY', '120.4', '9'), ('SENS_GPS0_DELAY', '120', '6'),
                    ('SENS_GNSS0_DELAY', '120', '6'), ('SENS_GPS0_OFFX', '0.1', '9'),
                    ('SENS_GNSS0_OFFZ', '-0.3', '9')}


def read_back(written, held, given=()):
    readback = Readback('ArduPilot', RENAMED.under_all_names(written),
                        Options(parameters=dict.fromkeys(given, '')), RENAMED, sensor_paths())
    for name, value in held.items():
        readback.note_held(name, value, isinstance(value, int))
    readback.conclude()


def test_one_name_of_a_renamed_parameter_is_enough(caplog):
    read_back({'ANGLE_MAX': '3000', 'GPS1_TYPE': '14', 'TRIM_THROTTLE': '43.7'},
              {'ATC_ANGLE_MAX': 30.0, 'GPS_TYPE': 14, 'TRIM_THROTTLE': 43})
    assert caplog.text == ''


def test_what_is_missing_or_held_otherwise_is_named(caplog):
    read_back({'MOT_THST_EXPO': '0.5', 'ANGLE_MAX': '3000', 'MOT_SPIN_MIN': '0.1', 'OWN': '2.5'},
              {'MOT_SPIN_MIN': 0.15, 'OWN': 2}, ['OWN'])
    assert 'has no parameter ANGLE_MAX, MOT_THST_EXPO,' in caplog.text
    assert 'MOT_SPIN_MIN at 0.15, in place of 0.1; OWN at 2, in place of 2.5' in caplog.text


@pytest.mark.parametrize(('name', 'value'), [
    ('AHRS_EKF_TYPE', 10), ('GPS1_TYPE', 1), ('GPS_TYPE', 1), ('GPS2_TYPE', 100),
    ('SIM_BARO_COUNT', 2), ('SIM_MAG2_DEVID', 131874), ('SIM_MAG8_DEVID', 131874),
    ('BCN_TYPE', 10)])
def test_a_way_round_our_sensors_is_an_error_whoever_set_it(name, value):
    with pytest.raises(FirmwareError, match=f'has {name} at {value}, .* would not reach it'):
        read_back({}, {name: value})


@pytest.mark.parametrize(('overrides', 'lacks', 'error'), [
    ({'autopilot.parameters.GPS1_TYPE': 1}, '', 'uses a GNSS receiver of its own'),
    ({}, 'SIM_BARO_GLITCH', 'has no parameter SIM_BARO_GLITCH, without which'),
    ({'gnss.failed': 1}, '', 'drone_sim waits for its estimator to have a position from GNSS')])
def test_a_flight_test_that_would_test_nothing_fails(
        tmp_path, monkeypatch, overrides, lacks, error):
    monkeypatch.setenv('DRONE_SIM_ARDUPILOT', str(toy_program(tmp_path)))
    monkeypatch.setenv('TOY_LACKS', lacks)
    monkeypatch.setattr('drone_sim.autopilot.ground_station.station._PARAMETER_S', 0.3)
    monkeypatch.setattr(flight_test, '_LONGEST_START_S', 2)
    result = run_scenario(load_scenario(scenario_file(tmp_path, HOP), overrides))
    assert error in result.error and not result.passed
