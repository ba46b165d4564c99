"""The logs of ArduPilot, PX4, Betaflight and the Crazyflie, each of a flight that is known."""

import json

import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.cli.main import main
from drone_sim.logs.flights import read_flights
from drone_sim.logs.formats import logs_at, read_log
from drone_sim.logs.rotors import rotor_order
from drone_sim.logs.units import Hints
from drone_sim.vehicle.loader import vehicle_from_text
from support import CASES, need, quad, quad_text
from support.firmware_logs import (
    BETAFLIGHT,
    CRAZYFLIE,
    TORQUES,
    accelerometer,
    betaflight_log,
    dataflash,
    usd,
)
from support.flights import HEADER, as_ned, write_ulog

Rotation = need('scipy.spatial.transform').Rotation
FRD = np.array([1, -1, -1])


@pytest.fixture
def rows(flight):
    return flight[0][:400]


@pytest.fixture
def load(tmp_path):
    def read(data, vehicle=None, **hints):
        (tmp_path / 'log').write_bytes(data)
        return read_log(tmp_path / 'log', vehicle or quad(), Hints(**hints))

    return read


def said(recording):
    return ' '.join(recording.notes)


def turned_by(first, second):
    return (Rotation.from_quat(first).inv() * Rotation.from_quat(second)).magnitude().max()


def ardupilot_log(rows, parameters=(), without=(), **more):
    """Motors in Betaflight's order, on outputs 6, 5, 2 and 1, with speed linear in the pulse."""
    need('pymavlink')
    ned, times, speeds = as_ned(rows), 50 + rows[:, 0], rows[:, 14:] / 8000
    cores = np.arange(2 * len(rows)) % 2
    pulses = np.zeros((len(rows), 6))
    pulses[:, [5, 4, 1, 0]] = 1100 + 800 * speeds[:, BETAFLIGHT]
    angles = Rotation.from_quat(ned[:, 7:11]).as_euler('xyz', degrees=True)
    messages = {
        # The second core flew.
        'XKF1': ('C,PN,PE,PD,VN,VE,VD', 'Bffffff', times.repeat(2),
                 np.column_stack([cores, ned[:, 1:7].repeat(2, axis=0) * cores[:, None]])),
        'XKF4': ('PI', 'b', times[::10], np.ones((len(rows), 1))[::10]),
        'ATT': ('Roll,Pitch,Yaw', 'ccc', times[::10], angles[::10]),
        'ANG': ('Roll,Pitch,Yaw', 'fff', times, np.c_[angles[:, :2], angles[:, 2] % 360]),
        'IMU': ('I,GyrX,GyrY,GyrZ,AccX,AccY,AccZ', 'Bffffff', times,
                np.column_stack([0 * times, ned[:, 11:14], FRD * accelerometer(rows)])),
        'RATE': ('ROut,POut,YOut,AOut', 'ffff', times, np.column_stack(
            [speeds**2 @ (FRD * TORQUES), (speeds**2).mean(axis=1) + rows[:, 0] / 100])),
        'RCOU': ('C1,C2,C3,C4,C5,C6', 'HHHHHH', times[::10], pulses[::10]), **more}
    return dataflash({name: each for name, each in messages.items() if name not in without}, {
        'SERVO6_FUNCTION': 33, 'SERVO5_FUNCTION': 34, 'SERVO2_FUNCTION': 35, 'SERVO1_FUNCTION': 36,
        'MOT_PWM_MIN': 1100, 'MOT_PWM_MAX': 1900, 'MOT_SPIN_MIN': 0.1, 'MOT_SPIN_MAX': 1,
        'MOT_THST_EXPO': 0.81 / 0.99, 'SCHED_LOOP_RATE': 100, **dict(parameters)})


def test_ardupilots_outputs_are_worked_out_at_the_rate_of_its_controller(rows, load):
    log = load(ardupilot_log(rows))
    assert log.position.values == pytest.approx(rows[:, 1:4], abs=1e-5)
    assert log.velocity.values == pytest.approx(rows[:, 4:7], abs=1e-5)
    assert turned_by(log.orientation.values, rows[:, 7:11]) < 1e-5
    assert log.angular_velocity.values == pytest.approx(rows[:, 11:14], abs=1e-5)
    assert log.specific_force.values == pytest.approx(accelerometer(rows), abs=1e-5)
    assert log.is_commanded and log.are_all_logged and 'motors 2, 3, 4, 1' in said(log)
    known = np.rint(100 * (log.rpm.times - 50)).astype(int)
    assert abs(log.rpm.values - rows[known, 14:]).max() < 40  # A microsecond is 10 rpm.
    # After each new target, the rotors reach their limits.
    assert len(known) > 200 and rows[:, 14:].min() < 800 < rows[known, 14:].min()
    assert 'at its limit' in said(log)

    slow = load(ardupilot_log(rows, without=['RATE', 'ANG']), quad('<esc expo="0"/>'))
    assert 'motor 1 is taken as rotor 0' in said(slow) and 'LOG_BITMASK' in said(slow)
    assert turned_by(slow.orientation.values, rows[::10, 7:11]) < 2e-4
    assert slow.rpm.values**2 / 8000 == pytest.approx(rows[::10, 14:][:, BETAFLIGHT], abs=5.01)


@pytest.mark.parametrize('instances', [(5, 4, 1, 0), (3, 2, 1, 0)])
def test_ardupilots_measured_speeds_come_before_its_outputs(rows, load, instances):
    speeds = rows[:, 14:][:, BETAFLIGHT].ravel()
    data = ardupilot_log(rows, ESC=('Instance,RPM,RawRPM', 'Bff', (50 + rows[:, 0]).repeat(4),
                                    np.column_stack([instances * 400, 0 * speeds + 1, speeds])))
    log = load(data)
    assert not log.is_commanded and log.rpm.values == pytest.approx(rows[:, 14:], rel=1e-6)
    assert abs(log.commands.values**2 - (rows[:391, 14:] / 8000)**2).max() < 0.01
    assert load(data, units={'rotors': 'fraction'}).is_commanded


def test_ardupilots_trim_filters_resets_and_place_of_the_imu_count(rows, load):
    log = load(ardupilot_log(
        rows, {'AHRS_TRIM_X': 0.1, 'INS_GYRO_FILTER': 20},
        EV=('Id', 'B', np.array([51, 52]), np.array([[10], [62]]))))
    assert log.angular_velocity.values == pytest.approx(
        Rotation.from_rotvec([0.1, 0, 0]).apply(rows[:, 11:14]), abs=1e-5)
    assert log.angular_velocity.times[0] == pytest.approx(50 - 0.01125, abs=1e-5)
    assert log.estimator_resets == (52,)

    # Seen from a body whose origin is 0.1 m under the point that flew, with the IMU there too.
    lower = rows.copy()
    lower[:, 1:4] -= Rotation.from_quat(rows[:, 7:11]).apply([0, 0, 0.1])
    lower[:, 4:7] -= np.gradient(rows[:, 1:4] - lower[:, 1:4], 0.01, axis=0)
    log = load(ardupilot_log(rows), quad(center=(0, 0, 0.1)))
    assert log.position.values == pytest.approx(lower[:, 1:4], abs=1e-5)
    assert abs(log.velocity.values - lower[:, 4:7]).mean() < 1e-3
    assert abs(log.specific_force.values - accelerometer(lower)).mean() < 0.1 * abs(
        accelerometer(rows) - accelerometer(lower)).mean()
    log = load(ardupilot_log(rows, {'INS_POS1_Z': 0.1}), quad(center=(0, 0, 0.1)))
    assert log.specific_force.values == pytest.approx(accelerometer(rows), abs=1e-5)


def test_an_ardupilot_log_of_another_vehicle_or_without_outputs_is_refused(rows, load):
    with pytest.raises(InputError, match='4 motors, and the vehicle has 6 rotors'):
        load(ardupilot_log(rows), load_vehicle('f450_hexa'))
    with pytest.raises(InputError, match=r'no RCOU messages .* LOG_BITMASK'):
        load(ardupilot_log(rows, without=['RCOU']))
    with pytest.raises(InputError, match='give each rotor its max_rpm'):
        load(ardupilot_log(rows),
             vehicle_from_text(quad_text().replace('max_rpm="8000"', ''), 'a.urdf'))


def test_damage_to_an_ardupilot_log_is_told_and_nothing_is_printed(rows, load, capfd):
    data = ardupilot_log(rows)
    log = load(data[:30000] + bytes(2000) + data[32000:])
    assert 'It is damaged' in said(log) and log.position.times[-1] == pytest.approx(53.99)
    length = data.index(b'IMU\0') - 1
    with pytest.raises(InputError, match='It is damaged'):
        load(data[:length] + b'\0' + data[length + 1:])
    assert capfd.readouterr() == ('', '')


def crazyflie_log(rows, version=2, keep=lambda name: True):
    def group(pattern, parts, values):
        return dict(zip((pattern.replace('@', part) for part in parts), values.T, strict=True))

    speeds = rows[:, 14:][:, CRAZYFLIE]
    angles = Rotation.from_quat(rows[:, 7:11]).as_euler('xyz', degrees=True) * (1, -1, 1)
    variables = {
        **group('stateEstimate.@(f)', HEADER[1:11], rows[:, 1:11]),
        **group('stabilizer.@(f)', ('roll', 'pitch', 'yaw'), angles),
        **group('gyro.@(f)', 'xyz', np.degrees(rows[:, 11:14])),
        **group('acc.@(f)', 'xyz', accelerometer(rows) / 9.80665),
        **group('motor.m@(H)', '1234', speeds * 65535 / 8000),
        **group('motor.m@_rpm(H)', '1234', np.where(rows[:, :1] == 3.5, 65535, speeds))}
    return usd(version, {
        'estPose': (rows[::7, 0] + 9, {'locSrv.x(f)': rows[::7, 1], 'id(B)': 0 * rows[::7, 1]}),
        'fixedFrequency': (rows[:, 0] + 9, {name: values for name, values in variables.items()
                                            if keep(name)})})


@pytest.mark.parametrize('version', [1, 2])
def test_a_crazyflies_log_is_read_in_both_versions(rows, load, version):
    log = load(crazyflie_log(rows, version))
    assert log.position.times == pytest.approx(9 + rows[:, 0])
    assert np.hstack([each.values for each in (
        log.position, log.velocity, log.orientation, log.angular_velocity, log.specific_force)]
    ) == pytest.approx(np.hstack([rows[:, 1:14], accelerometer(rows)]), abs=1e-5)
    assert log.rpm.values == pytest.approx(np.delete(rows, 350, axis=0)[:, 14:], abs=0.51)
    assert log.commands.values == pytest.approx(rows[:, 14:] / 8000, abs=1e-5)
    assert log.notes == ["By their places, the description's rotors are its motors 1, 3, 4, 2."]


def test_a_crazyflies_log_makes_do_with_angles_commands_or_the_gyro(rows, load):
    log = load(crazyflie_log(rows, keep=lambda name: '.q' not in name and 'rpm' not in name))
    assert turned_by(log.orientation.values, rows[:, 7:11]) < 1e-5
    assert log.is_commanded and log.rpm.values == pytest.approx(rows[:, 14:], abs=0.1)
    assert not load(crazyflie_log(rows, keep=lambda name: 'state' not in name)).has_position
    with pytest.raises(InputError, match=r'no rotor speeds; add rpm\.m1'):
        load(crazyflie_log(rows, keep=lambda name: 'motor' not in name))


def test_a_blackbox_log_gives_the_turning_and_the_speeds(rows, load):
    # The firmware's clock wraps around after 71 minutes.
    log, known = load(betaflight_log(rows, start_us=2**32 - 1e6)), rows[:392]
    assert not log.has_position and not log.is_commanded
    assert log.rpm.times == pytest.approx(known[:, 0])
    assert log.angular_velocity.values == pytest.approx(known[:, 11:14], abs=1e-3)
    assert turned_by(log.orientation.values, known[:, 7:11]) < 0.01
    assert log.specific_force.values == pytest.approx(accelerometer(rows)[:392], abs=3e-3)
    assert log.rpm.values == pytest.approx(known[:, 14:], abs=8.4)
    assert log.commands.values == pytest.approx(known[:, 14:] / 8000, abs=3e-4)
    assert len(log.notes) == 2

    bare = load(betaflight_log(rows, ['axisP', 'eRPM', 'accSmooth']))
    assert bare.is_commanded and bare.rpm.values == pytest.approx(known[:, 14:], abs=2.1)
    assert 'Rotors 0, 1, 2, 3 spin the other way' in said(load(betaflight_log(rows, yaw=-1)))


def test_a_blackbox_files_logs_stay_apart_and_damaged_frames_are_left_out(rows, tmp_path):
    whole, path = betaflight_log(rows), tmp_path / 'a.bbl'
    path.write_bytes(whole + betaflight_log(rows[:3]) + whole[:9000] + whole[9100:])
    log = read_log(path, quad(), Hints())
    assert '1 of its logs have no frames' in said(log) and 'bytes are damaged' in said(log)
    second = log.rpm.times > 4
    index = np.rint(100 * (log.rpm.times[second] - log.rpm.times[second][0])).astype(int)
    assert 360 < len(index) < 392
    assert log.rpm.values[second] == pytest.approx(rows[index, 14:], abs=8.4)
    starts = read_flights([path], quad(), Hints(), 0.5).starts()
    assert starts.min() < 340 and starts.max() > 500 and not {*starts} & {*range(345, 490)}


def test_replay_scores_only_the_turning_of_a_log_without_position(rows, tmp_path, capsys):
    (tmp_path / 'LOG00001.BFL').write_bytes(betaflight_log(rows))
    (tmp_path / 'quad.urdf').write_text(quad_text(center=(0.004, -0.006, 0)))
    assert main(['replay', str(tmp_path / 'quad.urdf'), str(tmp_path), '--json']) == 0
    result = json.loads(capsys.readouterr().out)
    assert result['errors']['position'] is None and result['errors']['velocity'] is None
    assert result['errors']['attitude'] < 0.2 * result['held_constant']['attitude']


@pytest.mark.parametrize('write', [ardupilot_log, crazyflie_log, betaflight_log])
def test_a_log_that_is_cut_short_gives_what_it_has_or_says_what_it_is(rows, load, write):
    data = write(rows)
    for size in (-1, -3, -len(data) // 2):
        log = load(data[:size])
        assert len(rates := log.angular_velocity.values) > 150
        assert rates == pytest.approx(rows[:len(rates), 11:14], abs=1e-3)
    for size in (20, 100, 500):
        with pytest.raises(InputError, match=r'DataFlash|Blackbox|micro-SD'):
            load(data[:size])


def test_a_folder_stands_for_its_logs_whatever_their_names(rows, tmp_path, caplog):
    for name in ('log00', '._log00', 'log01.bin', 'log02.bin'):
        (tmp_path / name).write_bytes(crazyflie_log(rows[:20]))
    (tmp_path / 'log01.csv').touch(), (tmp_path / 'config').write_text('1 # version')
    assert [each.name for each in logs_at(tmp_path)] == ['log00', 'log01.csv', 'log02.bin']
    assert 'not read: log01.bin.' in caplog.text
    (tmp_path / 'bags/one').mkdir(parents=True), (tmp_path / 'bags/one/metadata.yaml').touch()
    assert logs_at(tmp_path / 'bags') == [tmp_path / 'bags/one']


def test_coaxial_rotors_are_told_apart_by_their_spins_and_another_layout_gets_a_note():
    text = quad_text()
    rotors = text[text.index('<rotor'):text.index('</drone_sim>')]
    lower = rotors.replace('"ccw"', '"x"').replace('"cw"', '"ccw"').replace('"x"', '"cw"')
    vehicle = vehicle_from_text(text.replace(rotors, rotors + lower), 'a.urdf')
    torques, notes = np.vstack([TORQUES * (1, 1, -1), TORQUES]), []
    assert rotor_order(torques, vehicle, notes) == [4, 5, 6, 7, 0, 1, 2, 3]
    plus = np.array([(0, 1, 1), (1, 0, -1), (0, -1, 1), (-1, 0, -1)])
    assert rotor_order(plus, quad(), notes) == [0, 1, 2, 3] and 'not laid out' in notes[1]


def px4_log(path, rows, parameters=(), **topics):
    need('pyulog')
    ned = as_ned(rows)
    return write_ulog(path / 'a.ulg', 100 + rows[:, 0], {
        'vehicle_local_position': ('float x;float y;float z;float vx;float vy;float vz',
                                   ned[:, 1:7]),
        'vehicle_attitude': ('float[4] q', ned[:, [10, 7, 8, 9]]), **topics},
        parameters).read_bytes()


@pytest.mark.parametrize(('parameters', 'low', 'high', 'pins'), [
    ({}, 1000, 2000, [0, 1, 2, 3]),
    ({'PWM_MAIN_MIN': 1075, 'PWM_MAIN_MAX': 1950, 'PWM_MAIN_MIN1': -1}, 1075, 1950, [0, 1, 2, 3]),
    ({'PWM_AUX_TIM0': -3, 'DSHOT_MIN': 0.05,
      **{f'PWM_AUX_FUNC{5 - n}': 101 + n for n in range(4)}}, 99.95, 1999, [4, 3, 2, 1])])
def test_px4s_outputs_are_read_by_its_parameters(
        rows, load, tmp_path, parameters, low, high, pins):
    outputs = np.zeros((len(rows), 5))
    outputs[:, pins] = low + (high - low) * rows[:, 14:] / 8000
    data = px4_log(tmp_path, rows, parameters, actuator_outputs=('float[5] output', outputs))
    assert load(data).rpm.values == pytest.approx(rows[:, 14:], abs=0.01)
    assert load(data[:-10]).rpm.values == pytest.approx(rows[:-1, 14:], abs=0.01)


def test_a_ulog_of_outputs_alone_needs_no_option():
    need('pyulog')
    flights = read_flights([CASES / 'files/logs/outputs_only.ulg'], quad(), Hints(), 0.5)
    assert flights.is_commanded and flights.rpm == pytest.approx(4000)


def test_px4s_geometry_orders_the_rotors_and_speeds_that_it_makes_up_are_not_used(
        rows, load, tmp_path):
    signals = rows[:, 14:][:, BETAFLIGHT] / 8000
    geometry = {'CA_ROTOR_COUNT': 4, **{
        f'CA_ROTOR{motor}_{name}': value for motor, rotor in enumerate(BETAFLIGHT)
        for name, value in zip(('PX', 'PY', 'KM'), [
            (0.2, 0.2, 0.05), (-0.2, -0.2, 0.05), (0.2, -0.2, -0.05), (-0.2, 0.2, -0.05)][rotor],
            strict=True)}}
    fields = ';'.join(f'float esc[{index}].esc_{name}' for name in ('rpm', 'temperature')
                      for index in range(4))
    for celsius, top_rpm in ((20 + 40 * signals, 8000), (0 * signals + 35, 6000)):
        log = load(px4_log(tmp_path, rows, geometry, actuator_motors=('float[4] control', signals),
                           esc_status=(fields, np.hstack([6000 * signals, celsius]))))
        assert log.rpm.values == pytest.approx(rows[:, 14:] * top_rpm / 8000, rel=1e-6)
        assert log.is_commanded == (top_rpm == 8000) and 'other way' not in said(log)
    assert log.commands.values == pytest.approx(rows[:, 14:] / 8000, rel=1e-6)
