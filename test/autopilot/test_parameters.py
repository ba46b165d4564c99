"""The written parameters, read as each firmware documents them, against the simulated vehicle."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from drone_sim import InputError, Simulation, find_trim, load_vehicle
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.vehicle.loader import vehicle_from_text
from support import INERTIA, PRESETS, G, aloft, drone_sim, quad, quad_text, shared_file, wrench
from support.autopilots import LOPSIDED, layout_text, written_files
from support.parts import with_servos

# From ArduPilot's motor diagrams, by FRAME_CLASS and FRAME_TYPE: the bearings, and which are ccw.
DIAGRAMS = {(1, 1): ([45, -135, -45, 135], {1, 2}), (1, 0): ([90, -90, 0, 180], {1, 2}),
            (2, 1): ([90, -90, -30, 150, 30, -150], {2, 4, 5}),
            (4, 1): ([45, -45, -135, 135, -45, 45, 135, -135], {1, 3, 5, 7})}
VEHICLES = [*PRESETS, *itertools.product((4, 6, 8), ('x', 'plus'), (False, True))]


def vehicle_of(name):
    return load_vehicle(name) if isinstance(name, str) else (
        vehicle_from_text(layout_text(*name), 'a.xacro'))


def written(firmware, vehicle, **overrides):
    kind = FIRMWARES.load(firmware)
    airframe = kind.airframe_of(kind.prepare(vehicle)[0])
    text, *others = written_files(firmware, vehicle, overrides).values()
    if firmware == 'betaflight':
        return text, airframe
    rows = [line.split()[-3:-1] if firmware == 'px4' else line.split()
            for line in text.splitlines() if not line.startswith('#')]
    return {name: float(value) for name, value in rows} | {'script': ''.join(others)}, airframe


def frd_wrench(airframe, shares):
    """Lift, and the torques in a firmware's frame, for shares of full thrust by output."""
    vehicle = airframe.vehicle
    _, _, lift, roll, pitch, yaw = vehicle.allocation @ (
        vehicle.max_rpm**2 * np.take(shares, airframe.outputs))
    return np.array([lift, roll, -pitch, -yaw])


def assert_each_axis_turns_its_own_way(airframe, columns, leak=0.25):
    torques = np.array([frd_wrench(airframe, column)[1:] for column in columns.T])
    assert (np.diag(torques) > 0).all()
    assert_allclose(torques / np.diag(torques)[None], np.eye(3), atol=leak)


@pytest.mark.parametrize('name', ['f450', 'crazyflie', 'x500', 'crazyflie_plus', 'f450_hexa',
                                  (4, 'x', True)])
def test_ardupilots_motors_are_where_its_diagrams_have_them(name):
    values, airframe = written('ardupilot', vehicle_of(name))
    kind = int(values['FRAME_CLASS']), int(values['FRAME_TYPE'])
    # Types 3 and 6 are 1 and 0 with every spin reversed.
    bearings, ccw = DIAGRAMS[kind[0], {3: 1, 6: 0}.get(kind[1], kind[1])]
    motors = [int(values[f'SERVO{n + 1}_FUNCTION']) - 32 for n in range(airframe.count)]
    assert sorted(motors) == list(range(1, len(bearings) + 1))
    for rotor, motor in zip(airframe.vehicle.rotors, motors, strict=True):
        x, y, _ = rotor.position
        assert np.cos(np.arctan2(-y, x) - np.radians(bearings[motor - 1])) > 0.97
        assert (rotor.spin == 'ccw') == ((motor in ccw) != (kind[1] in (3, 6)))


def test_a_layout_that_ardupilot_has_no_frame_for_gets_a_script():
    values, airframe = written('ardupilot', vehicle_from_text(LOPSIDED, 'a.urdf'))
    assert (values['FRAME_CLASS'], values['SCR_ENABLE']) == (15, 1)
    factors = np.array(re.findall(r'add_motor_raw\(\d+, (\S+), (\S+), (\S+),', values['script']),
                       float)
    assert_each_axis_turns_its_own_way(airframe, factors, 1e-3)
    lift = np.array(re.findall(r'throttle_factor\(\d+, ([\d.]+)', values['script']), float)
    assert_allclose(frd_wrench(airframe, lift)[1:], 0, atol=1e-4)


@pytest.mark.parametrize('name', VEHICLES, ids=str)
def test_px4_and_betaflight_are_told_what_each_output_does(name):
    values, airframe = written('px4', vehicle := vehicle_of(name))
    told = []
    for n in range(int(values['CA_ROTOR_COUNT'])):
        position, axis = (np.array([values[f'CA_ROTOR{n}_{kind}{each}'] for each in 'XYZ'])
                          for kind in 'PA')
        told.append(values[f'CA_ROTOR{n}_CT'] * np.array(
            [-axis[2], *np.cross(position, axis) - values[f'CA_ROTOR{n}_KM'] * axis]))
        assert values[f'PWM_MAIN_FUNC{n + 1}'] == 101 + n
    true = np.array([frd_wrench(airframe, shares) for shares in np.eye(len(told))])
    assert_allclose(np.array(told) / told[0][0], true / true[0, 0], atol=1e-6)
    assert frd_wrench(airframe, [values['MPC_THR_HOVER']] * len(told))[0] == pytest.approx(
        vehicle.mass * G, rel=1e-3)

    text, airframe = written('betaflight', vehicle)
    mixer = np.array(re.findall(r'mmix \d+ \S+ (\S+) (\S+) (\S+)', text), float)
    # Its pitch is positive nose down, and its yaw factor for a rotor that spins ccw.
    assert_each_axis_turns_its_own_way(airframe, mixer * [1, -1, 1], 1e-3)


@given(st.floats(0, 1), st.floats(0.05, 0.8))
def test_ardupilots_hover_throttle_hovers_through_its_own_curve(expo, load):
    text = quad_text(f'<esc expo="{expo}" pwm_min="1100" pwm_max="1900"/>')
    values, airframe = written('ardupilot', vehicle_from_text(
        text.replace('<mass value="1.0"', f'<mass value="{load * 25.6 / G}"'), 'a.urdf'))
    curve, hover = values['MOT_THST_EXPO'], values['MOT_THST_HOVER']
    low, high = values['MOT_SPIN_MIN'], values['MOT_SPIN_MAX']
    throttle = low + (high - low) * 2 * hover / (
        1 - curve + np.sqrt((1 - curve)**2 + 4 * curve * hover))
    pwm = values['MOT_PWM_MIN'] + (values['MOT_PWM_MAX'] - values['MOT_PWM_MIN']) * throttle
    sim = aloft(airframe.vehicle)
    sim.update({f'rotor.{n}.pwm': pwm for n in range(4)})
    sim.step()
    assert wrench(sim)[0][2] == pytest.approx(load * 25.6, rel=1e-3) and 0.125 < hover < 0.9


@pytest.mark.parametrize(('firmware', 'name'), [('ardupilot', 'ATC_RAT_RLL_P'),
                                                ('px4', 'MC_ROLLRATE_P')])
def test_rate_gains_grow_with_the_inertia_and_fall_with_the_lag(firmware, name):
    usual, heavy, slow, late = (written(firmware, each)[0][name] for each in (
        quad(), quad(inertia=3 * INERTIA), quad(rotor='time_constant="0.1"'),
        quad('<esc delay="0.03"/>')))
    assert heavy == pytest.approx(3 * usual) and max(slow, late) < 0.7 * usual


@pytest.mark.parametrize('firmware', FIRMWARES.names)
@pytest.mark.parametrize(('text', 'reason'), [
    (layout_text(3), 'it has 3 rotors'),
    (quad_text().replace('"cw"', '"ccw"'), 'cannot control yaw'),
    (quad_text().replace(' -0.2 0"', ' 0.2 0"'), 'cannot control roll'),
    (quad_text().replace('spin=', 'rpy="0 1.2 0" spin=', 1), 'rotor 0 leans'),
    (quad_text(center=(0.25, 0, 0)), 'no mix of its rotors'),
    (quad_text().replace('8000', '5000'), 'hovering takes 98%')], ids=lambda each: each[:20])
def test_what_a_firmware_cannot_fly_is_refused_with_the_reason(firmware, text, reason):
    with pytest.raises(InputError, match=f'a.xacro: .* cannot fly it: .*{reason}'):
        FIRMWARES.load(firmware).prepare(vehicle_from_text(text, 'a.xacro'))


def test_what_is_supplied_is_told_and_what_is_described_is_kept(equipped):
    prepare = FIRMWARES.load('px4').prepare
    bare, notes = prepare(vehicle_from_text(quad_text().replace('max_rpm="8000"', ''), 'a.urdf'))
    assert 'no imu, gnss, barometer, magnetometer' in notes[0] and 'max_rpm' in notes[-1]
    assert bare.thrust_to_weight == pytest.approx(4)
    kept = prepare(equipped)[0]
    assert all(np.array_equal(kept.constants[name], value)
               for name, value in equipped.constants.items())
    assert 'share one' in prepare(vehicle_of((8, 'x', True)))[1][-1]


@pytest.mark.parametrize(('firmware', 'name', 'value'), [
    ('px4', 'A;reboot', '1'), ('px4', 'A', '1; reboot'), ('px4', 'A', '$(id)'),
    ('ardupilot', 'A', 'nan'), ('ardupilot', 'A' * 17, '1'), ('betaflight', 'a', '1\nsave')])
def test_an_override_cannot_hold_anything_but_a_name_and_a_value(firmware, name, value):
    with pytest.raises(InputError):
        FIRMWARES.load(firmware).checked_parameter(name, value)


def test_the_command_writes_them_and_keeps_an_earlier_file(tmp_path):
    (tmp_path / 'a.urdf').write_text(LOPSIDED)
    words = ['sitl', 'ardupilot', 'a.urdf', '--parameters', 'a.parm', '--param', 'angle_max=2000']
    result = drone_sim(*words, cwd=tmp_path)
    assert result.returncode == 0 and 'typical ones are supplied' in result.stderr
    assert re.findall('.*ANGLE_MAX .*', (tmp_path / 'a.parm').read_text()) == [
        'ANGLE_MAX 2000', 'ATC_ANGLE_MAX 20']
    assert 'MotorsMatrix:init(4)' in (tmp_path / 'a.parm.lua').read_text()
    result = drone_sim(*words, cwd=tmp_path)
    assert result.returncode == 2 and 'add --overwrite' in result.stderr


def test_px4s_servos_are_its_actuator_sets():
    values = written('px4', with_servos())[0]
    assert [values[f'PWM_MAIN_FUNC{n}'] for n in (4, 5, 6)] == [104, 301, 302]


@pytest.mark.parametrize('name', ['aeroplane', 'quadplane', 'px4_more/rc_cessna',
                                  'px4_more/standard_vtol'])
def test_each_of_arduplanes_functions_turns_it_the_way_that_its_manual_says(name):
    """A longer pulse rolls right, pitches up or yaws right, unless the output is reversed."""
    vehicle = load_vehicle(shared_file(f'descriptions/{name}') if '/' in name else name)
    values, airframe = written('ardupilot', vehicle)
    trim, turned = find_trim(vehicle, values['AIRSPEED_CRUISE']), set()
    axes = {4: (1, 0, 0), 19: (0, 1, 0), 21: (0, 0, 1), 77: (-1, 1, 0), 78: (1, 1, 0)}
    for index, channel in enumerate(airframe.wiring.servos):
        if function := values[f'SERVO{channel + 1}_FUNCTION']:
            sim = Simulation(vehicle)
            trim.start(sim, (0, 0, 100))
            nudge = -0.1 if values[f'SERVO{channel + 1}_REVERSED'] else 0.1
            sim.update({f'servo.{index}.{key}': trim.servo_angles[index] + nudge
                        for key in ('angle', 'command')})
            sim.step(steps=20)
            effect = sim.state.angular_velocity[0] * (1, -1, -1) * axes[function]
            assert (effect[np.flatnonzero(axes[function])] > 0).all()
            turned |= {*np.flatnonzero(axes[function])}
    assert turned >= {0, 1}
    assert values['AIRSPEED_STALL'] < values['AIRSPEED_MIN'] < values['AIRSPEED_CRUISE']
    assert values.get('Q_ENABLE', 0) == (len(vehicle.rotors) == 5)
    assert not any(key.startswith(('ATC_', 'MOT_', 'PSC_')) for key in values)
    assert all(np.isfinite(value) for key, value in values.items() if key != 'script')


def changed(name, old, new):
    return vehicle_from_text(load_vehicle(name).urdf.replace(old, new), 'a.urdf')


@pytest.mark.parametrize(('firmware', 'make', 'said'), [
    ('betaflight', lambda: load_vehicle('aeroplane'), 'flies on wings; use ArduPilot or PX4'),
    ('betaflight', lambda: load_vehicle('tricopter'), 'yaws by tilting a rotor'),
    ('px4', lambda: changed('aeroplane', '"10000', '"1000'), 'nothing holds it level'),
    ('ardupilot', lambda: changed('aeroplane', '"10000', '"1000'), 'nothing holds it level'),
    ('ardupilot', lambda: with_servos('channel="7"', 'channel="7"'), 'have the channel 7')])
def test_what_cannot_be_set_up_is_refused(firmware, make, said):
    with pytest.raises(InputError, match=said):
        written(firmware, make())
