"""Flights of vehicles whose servos and slung loads matter, against the constants that flew."""

import json

import numpy as np
import pytest

from drone_sim import InputError, Simulation, load_vehicle
from drone_sim.cli.main import main
from drone_sim.fit.score import score
from drone_sim.logs.flights import read_flights
from drone_sim.logs.formats import read_log
from drone_sim.logs.units import Hints
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.vehicle.loader import vehicle_from_text
from support import need
from support.firmware_logs import dataflash
from support.flights import MOTION, write_csv, write_ulog

need('scipy')
LOAD = [f'slung_load.position.{axis}' for axis in 'xyz']
LIVELY = """version: 1
controller: position
initial: {position: [0, 0, 30], trim: true}
events:
  - when: time >= 0
    firing: continuous
    set: {setpoint.position.x: sin(2*time), setpoint.position.y: sin(2.7*time),
          setpoint.position.z: 30+sin(3*time), setpoint.yaw: sin(1.9*time)}
"""


def fly(folder, name, columns, seconds=8, events=''):
    need('rosbags')
    (folder / 'a.yaml').write_text(f'vehicle: {name}\nduration: {seconds}\n{LIVELY}{events}')
    speeds = [f'rotor.{index}.rpm' for index in range(len(load_vehicle(name).rotors))]
    run_scenario(load_scenario(folder / 'a.yaml', {
        'output.properties': [*MOTION, *speeds, *columns]}), folder, bag=True)
    return folder


@pytest.fixture(scope='module')
def tilting(tmp_path_factory):
    return fly(tmp_path_factory.mktemp('tilting'), 'tricopter',
               ['servo.0.angle', 'servo.0.command'])


@pytest.fixture(scope='module')
def carrying(tmp_path_factory):
    return fly(tmp_path_factory.mktemp('carrying'), 'x500_slung_load', LOAD, 11,
               '  - {when: time >= 8, set: {slung_load.released: 1}}\n')


def replayed(name, log, **hints):
    vehicle = load_vehicle(name)
    flights = read_flights([log], vehicle, Hints(**hints), 0.5)
    return flights, score(vehicle, {}, flights, flights.starts()).mean()


def fitted(name, log, folder):
    assert main(['fit', 'flight', name, str(log), '--output', str(folder / 'a.urdf')]) == 0
    return load_vehicle(folder / 'a.urdf')


def changed_table(folder, path, without=(), **renamed):
    names = (folder / 'flight.csv').read_text().partition('\n')[0].split(',')
    kept = [index for index, name in enumerate(names) if name not in without]
    rows = np.loadtxt(folder / 'flight.csv', delimiter=',', skiprows=1)[:, kept]
    return write_csv(path, [renamed.get(names[index], names[index]) for index in kept], rows)


@pytest.mark.parametrize('log', ['bag', 'flight.csv'])
def test_a_tricopter_replays_on_its_logged_servo(tilting, log):
    flights, errors = replayed('tricopter', tilting / log)
    assert errors.max() < 2e-3 and flights.notes == []


def test_a_tricopters_fit_finds_the_constants_that_flew(tilting, tmp_path):
    truth, found = load_vehicle('tricopter'), fitted('tricopter', tilting / 'bag', tmp_path)
    assert [rotor.km_per_rpm2 for rotor in found.rotors] == pytest.approx(
        [rotor.km_per_rpm2 for rotor in truth.rotors], rel=0.01, abs=0)
    # An accelerometer that is taken as half its period too late makes this a quarter.
    assert Simulation(found)['drag.parasitic.z'] == pytest.approx(
        Simulation(truth)['drag.parasitic.z'], rel=0.05)
    assert found.inertia.diagonal() == pytest.approx(truth.inertia.diagonal(), rel=0.02)


@pytest.mark.parametrize('without', [['servo.0.angle'], ['servo.0.angle', 'servo.0.command']])
def test_a_tilting_rotor_whose_angle_is_not_logged_is_refused(tilting, tmp_path, without):
    """The command stays at 0, since what the controller steers is added to it."""
    with pytest.raises(InputError, match=r'servo tail\w*, which tilts a rotor.*servo\.0\.angle'):
        replayed('tricopter', changed_table(tilting, tmp_path / 'a.csv', without))


def test_a_servos_column_may_have_any_name_and_needs_a_unit(tilting, tmp_path):
    path = changed_table(tilting, tmp_path / 'a.csv', ['servo.0.command'],
                         **{'servo.0.angle': 'tail'})
    with pytest.raises(InputError, match='--unit servos=rad'):
        replayed('tricopter', path, columns={'servo.0': 'tail'})
    _, errors = replayed('tricopter', path, columns={'servo.0': 'tail'}, units={'servos': 'rad'})
    assert errors.max() < 2e-3


def test_a_command_that_may_lack_the_controllers_steering_is_told(tilting, tmp_path):
    path = changed_table(tilting, tmp_path / 'a.csv', ['servo.0.command'],
                         **{'servo.0.angle': 'servo.0.command'})
    assert 'they lack its steering' in replayed('tricopter', path)[0].notes[0]


def test_a_servo_that_is_not_needed_is_no_reason_to_refuse_a_log(tilting, tmp_path, capsys):
    path = changed_table(tilting, tmp_path / 'a.csv', ['servo.0.command'],
                         **{'servo.0.angle': 'servo1'})
    assert main(['report', str(path), '--vehicle', 'tricopter', '--output',
                 str(tmp_path / 'a.html')]) == 0
    assert '"servo1" has no unit of angle' in capsys.readouterr().err


def test_a_servos_command_passes_through_its_lag(tilting, tmp_path):
    names = (tilting / 'flight.csv').read_text().partition('\n')[0].split(',')
    rows = np.loadtxt(tilting / 'flight.csv', delimiter=',', skiprows=1)[:200]
    rows[:, -2] = np.degrees(0.1) * (rows[:, 0] > 0.995)
    path = write_csv(tmp_path / 'a.csv', [*names[:-2], 'Servo 1 cmd [deg]'], rows[:, :-1])
    angles = read_flights([path], load_vehicle('tricopter'), Hints(), 0.5).servo_angles
    assert angles[:200, 0] == pytest.approx(
        0.1 * (1 - np.exp(-np.maximum(rows[:, 0] - 1, 0) / 0.03)), abs=1e-9)


@pytest.mark.parametrize('log', ['bag', 'flight.csv'])
def test_a_slung_load_replays_before_and_after_it_is_let_go(carrying, log):
    flights, errors = replayed('x500_slung_load', carrying / log)
    assert errors.max() < 6e-3 and 'neither hangs nor is free' in flights.notes[0]
    assert flights.usable[:780].all() and flights.usable[830:1100].all()
    assert not flights.usable[800:810].any()


def test_a_flight_that_hovers_without_a_heavy_load_is_not_taken_for_standing(tmp_path, capsys):
    (tmp_path / 'a.yaml').write_text("""version: 1
vehicle: x500_slung_load
duration: 12
controller: position
properties: {slung_load.mass: 0.9}
initial: {position: [0, 0, 4], trim: true}
events:
  - {when: time < 7, firing: continuous, set: {setpoint.position.x: sin(time)}}
  - {when: time >= 7, set: {slung_load.released: 1}}
""")
    speeds = [f'rotor.{index}.rpm' for index in range(4)]
    run_scenario(load_scenario(tmp_path / 'a.yaml', {
        'output.properties': [*MOTION, *speeds, *LOAD]}), tmp_path)
    assert main(['replay', 'x500_slung_load', str(tmp_path / 'flight.csv'), '--json', '--set',
                 'slung_load.mass=0.9']) == 0
    result = json.loads(capsys.readouterr().out)
    assert result['starts'] > 1050 and result['errors']['position'] < 1e-3, result['notes']


def test_the_report_of_a_log_has_its_servos_and_its_load(tilting, carrying, tmp_path, monkeypatch):
    tracks = []
    monkeypatch.setattr('drone_sim.fit.log_report.write_flight_page',
                        lambda path, vehicle, world, track, words: (tracks.append(track),
                                                                    path.touch()))
    for folder in (tilting, carrying):
        assert main(['report', str(folder / 'bag'), '--output', str(tmp_path / 'a.html'),
                     '--overwrite']) == 0
    angles, load = (np.loadtxt(folder / 'flight.csv', delimiter=',', skiprows=1)[:, columns]
                    for folder, columns in ((tilting, [-2]), (carrying, [-3, -2, -1])))
    assert tracks[0].servo_angles == pytest.approx(angles)
    assert tracks[1].load.positions == pytest.approx(load)
    assert tracks[1].load.is_hooked[:800].all() and not tracks[1].load.is_hooked[830:].any()


def test_a_fit_with_a_slung_load_finds_the_constants_that_flew(carrying, tmp_path):
    truth = load_vehicle('x500_slung_load')
    found = fitted('x500_slung_load', carrying / 'bag', tmp_path)
    assert found.rotors[0].kf_per_rpm2 == pytest.approx(truth.rotors[0].kf_per_rpm2, 0.005, 0)
    assert found.inertia.diagonal() == pytest.approx(truth.inertia.diagonal(), rel=0.02)


def test_a_load_that_is_not_logged_is_refused_unless_it_did_not_fly(carrying, tmp_path, capsys):
    words = ['replay', 'x500_slung_load', str(changed_table(carrying, tmp_path / 'a.csv', LOAD))]
    assert main(words) == 2 and '--set slung_load.mass=0' in capsys.readouterr().err
    assert main([*words, '--set', 'slung_load.mass=0', '--json']) == 0
    assert json.loads(capsys.readouterr().out)['starts'] > 800


def test_a_cable_of_another_length_is_told(carrying, capsys):
    assert main(['replay', 'x500_slung_load', str(carrying / 'flight.csv'), '--set',
                 'slung_load.length=1.2']) == 2
    assert 'typically 1 m from the hook' in capsys.readouterr().err


def level_ardupilot_log(path, pulses, parameters):
    need('pymavlink')
    times = 10 + np.arange(100) / 50

    def steady(columns, values, kind='f'):
        return columns, kind * len(values), times, np.tile(values, (len(times), 1))

    path.write_bytes(dataflash({
        'XKF1': steady('PN,PE,PD,VN,VE,VD', [0, 0, -50, 0, 0, 0]),
        'ATT': steady('Roll,Pitch,Yaw', [0, 0, 0]),
        'IMU': steady('GyrX,GyrY,GyrZ,AccX,AccY,AccZ', [0, 0, 0, 0, 0, -9.8]),
        'RCOU': steady(','.join(f'C{n + 1}' for n in range(len(pulses))), pulses, 'H')},
        parameters))
    return path


def functions(*numbers):
    return {f'SERVO{index + 1}_FUNCTION': number for index, number in enumerate(numbers)}


def test_a_planes_motor_is_the_output_whose_function_is_the_throttle(tmp_path):
    plane = load_vehicle('aeroplane')
    path = level_ardupilot_log(tmp_path / 'a.bin', [2000, 1000, 1700, 1500, 1000],
                               functions(4, 4, 70, 19, 21))
    log = read_log(path, plane, Hints())
    assert log.rotor_names == ['RCOU.C3']
    assert log.rpm.values == pytest.approx(0.75 * plane.max_rpm[0])  # of 1100 to 1900
    assert [log.servos[index].angle.values[0, 0] for index in range(4)] == pytest.approx(
        [plane.servos[0].upper, plane.servos[1].lower, 0, plane.servos[3].lower])


def test_a_quadplanes_pusher_is_told_from_its_lifting_motors(tmp_path):
    vehicle = load_vehicle('quadplane')
    path = level_ardupilot_log(
        tmp_path / 'a.bin', [1500, 1500, 1300, 1500, 1200, 1400, 1600, 1800],
        {**functions(4, 19, 70, 21, 33, 34, 35, 36), 'Q_M_PWM_MIN': 1000, 'Q_M_PWM_MAX': 2000,
         'Q_M_SPIN_MIN': 0, 'Q_M_SPIN_MAX': 1, 'Q_M_THST_EXPO': 1})
    shares = read_log(path, vehicle, Hints()).rpm.values[0] / vehicle.max_rpm
    lifts = vehicle.hover_rpm > 0.1 * vehicle.hover_rpm.max()
    assert shares[lifts] == pytest.approx([0.2, 0.4, 0.6, 0.8])
    assert shares[~lifts] == pytest.approx([0.25])


def with_pwm_table():
    urdf = load_vehicle('tricopter').urdf
    return vehicle_from_text(urdf.replace('<servo ', '<servo pwm_table="1000 0.5 2000 -0.5" '),
                             'a.urdf')


def test_ardupilots_motor_7_is_a_tricopters_servo(tmp_path):
    path = level_ardupilot_log(tmp_path / 'a.bin', [1600, 1600, 0, 1600, 0, 0, 1700],
                               {**functions(33, 34, 0, 36, 0, 0, 39), 'FRAME_CLASS': 7})
    assert read_log(path, with_pwm_table(), Hints()).servos[0].angle.values == pytest.approx(-0.2)
    with pytest.raises(InputError, match='pwm_table'):
        read_flights([path], load_vehicle('tricopter'), Hints(), 0.5)


def test_px4s_servo_follows_the_range_and_the_sense_of_its_pin(tmp_path):
    need('pyulog')
    ones = np.ones((100, 1))
    path = write_ulog(tmp_path / 'a.ulg', 10 + np.arange(100) / 50, {
        'vehicle_local_position': ('float x;float y;float z;float vx;float vy;float vz',
                                   ones * np.zeros(6)),
        'vehicle_attitude': ('float[4] q', ones * [1, 0, 0, 0]),
        'actuator_motors': ('float[3] control', ones * [0.5, 0.5, 0.5]),
        'actuator_servos': ('float[2] control', ones * [np.nan, 0.5])},
        {'PWM_AUX_FUNC3': 202, 'PWM_AUX_MIN3': 1100, 'PWM_AUX_MAX3': 1900, 'PWM_AUX_REV': 4})
    log = read_log(path, with_pwm_table(), Hints(units={'rotors': 'fraction'}))
    assert log.servos[0].angle.values == pytest.approx(0.2)  # 1300 µs
