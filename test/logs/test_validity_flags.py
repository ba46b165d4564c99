"""What a log says of its own samples is heeded."""

import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.cli.main import main
from drone_sim.logs.flights import read_flights
from drone_sim.logs.units import Hints
from support import RADPS, need, quad, quad_text
from support.firmware_logs import accelerometer, dataflash, usd
from support.flights import HEADER, TRUTH, as_ned, write_csv, write_ulog

Rotation = need('scipy.spatial.transform').Rotation
POSE = ';'.join(f'float {name}' for name in HEADER[1:7])
HEALTHY = 1 + 2 + 4 + 8 + 16 + 32


@pytest.fixture
def rows(flight):
    return flight[0][:600]


def read(path, **hints):
    return read_flights([path], quad(), Hints(**hints), 0.5)


def px4(folder, rows, is_valid, flag='xy_valid', parameters=(), escs=None):
    need('pyulog')
    ned = as_ned(rows)
    speeds = ';'.join(f'float esc[{index}].esc_rpm' for index in range(4))
    values = ~is_valid if flag == 'dead_reckoning' else is_valid
    return write_ulog(folder / 'a.ulg', 100 + rows[:, 0], {
        'vehicle_local_position': (f'{POSE};float {flag}', np.c_[ned[:, 1:7], values]),
        'vehicle_attitude': ('float[4] q', ned[:, [10, 7, 8, 9]]),
        'vehicle_angular_velocity': ('float[3] xyz', ned[:, 11:14]),
        'esc_status': (f'{speeds};float esc_online_flags', np.c_[
            rows[:, 14:] if escs is None else escs,
            np.where(is_valid | (flag != 'online'), 15, 13)])}, parameters)


def ardupilot(folder, rows, is_valid, status=HEALTHY, gyro_health=1):
    """The flags of the core that did not fly say the opposite."""
    need('pymavlink')
    ned, times, cores = as_ned(rows), 50 + rows[:, 0], np.arange(2 * len(rows)) % 2
    statuses = np.where(is_valid.repeat(2) == (cores == 0), HEALTHY, status)
    (folder / 'a.bin').write_bytes(dataflash({
        'XKF1': ('C,PN,PE,PD,VN,VE,VD', 'Bffffff', times, np.c_[0 * times, ned[:, 1:7]]),
        'XKF4': ('C,SS,PI', 'BIb', times.repeat(2), np.c_[cores, statuses, 0 * cores]),
        'ANG': ('Roll,Pitch,Yaw', 'fff', times,
                Rotation.from_quat(ned[:, 7:11]).as_euler('xyz', degrees=True)),
        'IMU': ('GyrX,GyrY,GyrZ,AccX,AccY,AccZ,GH', 'ffffffB', times, np.c_[
            ned[:, 11:14], accelerometer(rows) * (1, -1, -1), np.where(is_valid, 1, gyro_health)]),
        'ESC': ('Instance,RPM', 'Bf', times.repeat(4),
                np.c_[np.arange(4 * len(rows)) % 4, rows[:, 14:].ravel()])}, {}))
    return folder / 'a.bin'


def crazyflie(folder, rows, is_valid, name='kalman.varPY(f)', good=0.01, bad=4):
    variables = {
        **{f'stateEstimate.{part}(f)': rows[:, 1 + n] for n, part in enumerate(HEADER[1:11])},
        **{f'gyro.{axis}(f)': np.degrees(rows[:, 11 + n]) for n, axis in enumerate('xyz')},
        **{f'rpm.m{n + 1}(H)': rows[:, 14 + rotor] for n, rotor in enumerate([0, 3, 1, 2])},
        name: np.where(is_valid, good, bad)}
    (folder / 'log00').write_bytes(usd(2, {'fixedFrequency': (rows[:, 0] + 9, variables)}))
    return folder / 'log00'


OF_POSITION = [
    (px4, {}), (px4, {'flag': 'v_z_valid'}), (px4, {'flag': 'dead_reckoning'}),
    (ardupilot, {'status': 1 + 4 + 32 + 128}), (ardupilot, {'status': HEALTHY + 16384}),
    (crazyflie, {})]
OF_OTHERS = [
    (px4, {'flag': 'online'}), (ardupilot, {'gyro_health': 0}),
    (crazyflie, {'name': 'supervisor.info(H)', 'good': 30, 'bad': 30 + 32}),
    (crazyflie, {'name': 'sys.isTumbled(B)', 'good': 0, 'bad': 1})]


@pytest.mark.parametrize(('write', 'options'), OF_POSITION + OF_OTHERS)
def test_a_stretch_that_the_log_disowns_is_left_out(rows, tmp_path, write, options):
    is_valid = (np.arange(600) < 200) | (np.arange(600) >= 300)
    flights = read(write(tmp_path, rows, is_valid, **options))
    assert flights.has_position and any(': For 1 s ' in note for note in flights.notes)
    assert not flights.usable[200:300].any()
    assert flights.usable[:190].all() and flights.usable[310:599].all()


@pytest.mark.parametrize(('write', 'options'), OF_POSITION)
def test_a_position_that_is_never_valid_is_none(rows, tmp_path, write, options):
    flights = read(write(tmp_path, rows, np.zeros(600, bool), **options))
    assert not flights.has_position and not flights.motion[:, :6].any()
    assert flights.motion[:599, 10:] == pytest.approx(rows[:599, 11:14], abs=1e-4)


def test_a_position_that_is_never_valid_need_not_be_a_number(rows, tmp_path):
    rows = rows.copy()
    rows[:, 1:7] = np.nan
    flights = read(px4(tmp_path, rows, np.zeros(600, bool)))
    assert not flights.has_position and flights.usable[:599].all()


def test_a_fit_without_a_position_finds_the_centre_of_mass(flight, tmp_path, capsys):
    log = px4(tmp_path, flight[0][:1200], np.zeros(1200, bool))
    (tmp_path / 'guess.urdf').write_text(quad_text())
    assert main(['fit', 'flight', str(tmp_path / 'guess.urdf'), str(log), '--output',
                 str(tmp_path / 'a.urdf')]) == 0
    found = load_vehicle(tmp_path / 'a.urdf')
    assert found.center_of_mass == pytest.approx(TRUTH['center'], abs=1e-4)
    assert found.inertia == pytest.approx(quad().inertia, rel=0.005)
    assert 's better than holding the state constant, in attitude and' in capsys.readouterr().out


def test_a_long_wait_for_a_fix_does_not_cost_the_position(rows, tmp_path):
    waiting = np.tile(rows[0] * (np.arange(18) < 14), (3000, 1))
    waiting[:, 0] = np.arange(-3000, 0) / 100
    flights = read(px4(tmp_path, np.vstack([waiting, rows]), np.arange(3600) >= 3000))
    assert flights.motion[:599, :6] == pytest.approx(rows[:599, 1:7], abs=1e-4)
    assert flights.notes == []


def test_a_crazyflie_without_a_positioning_deck_has_no_position(rows, tmp_path):
    rows = rows.copy()
    rows[:, [1, 2, 4, 5]] = 0
    header = ['time [s]', *(f'stateEstimate.{part}' for part in HEADER[1:11]),
              *(f'gyro.{axis} [rad/s]' for axis in 'xyz'), *HEADER[14:]]
    for path in (crazyflie(tmp_path, rows, np.ones(600, bool)),
                 write_csv(tmp_path / 'a.csv', header, rows)):
        assert not read(path).has_position


@pytest.mark.parametrize('units', [{}, {'rotors': 'rad/s'}])
def test_px4s_gazebo_logs_its_commands_in_rad_per_s(rows, tmp_path, units):
    motors = [2, 0, 3, 1]
    path = px4(tmp_path, rows, np.ones(600, bool), escs=RADPS * rows[:, 14:][:, motors],
               parameters={f'SIM_GZ_EC_FUNC{n + 1}': 101 + motors[n] for n in range(4)})
    flights = read(path, units=units, commands='held')
    assert flights.is_commanded and flights.rpm[:599] == pytest.approx(rows[:599, 14:], rel=1e-6)


def test_speeds_that_only_make_sense_in_rad_per_s_are_refused_until_the_unit_is_given(
        rows, tmp_path):
    path = px4(tmp_path, rows, np.ones(600, bool), escs=RADPS * rows[:, 14:])
    with pytest.raises(InputError, match='--unit rotors=rad/s'):
        read(path)
    assert 'Are they in rad/s' in read(path, units={'rotors': 'rpm'}).notes[0]
