"""What is written for wings and tilting rotors, read as the firmwares read it."""

import functools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from drone_sim import InputError, find_trim, load_vehicle
from drone_sim.analysis.envelope import envelope_of
from drone_sim.analysis.linear_model import linearize
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.layout import Kind, kind_of
from drone_sim.autopilot.px4.startup import startup_files
from drone_sim.autopilot.px4.tilts import pulses_of
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import rotation_about
from support import vtols
from support.autopilots import written_files

FRD = np.array([1, -1, -1])
AEROPLANE, QUADPLANE, TRICOPTER = map(load_vehicle, ('aeroplane', 'quadplane', 'tricopter'))
TILT_ROTOR, TAILSITTER, TWIN = vtols.tilt_rotor(), vtols.tailsitter(), vtols.tailsitter(2)


def airframe_for(firmware, vehicle):
    return FIRMWARES.load(firmware).airframe_of(vehicle)


@functools.cache
def written(firmware, vehicle):
    text = next(iter(written_files(firmware, vehicle).values()))
    rows = [line.split()[-3:-1] if firmware == 'px4' else line.split()
            for line in text.splitlines() if not line.startswith('#')]
    return {name: float(value) for name, value in rows}


def changed(vehicle, old, new):
    assert old in vehicle.urdf
    return vehicle_from_text(vehicle.urdf.replace(old, new), 'a.urdf')


def angles_at(airframe, pulses):
    """From the pulses by servo."""
    return np.array([np.interp(pulse, *table)
                     for pulse, table in zip(pulses, airframe.pulse_tables, strict=True)])


def hover_yaw_to_the_right(vehicle, angles):
    return -WindTunnel(vehicle, (1,)).accelerations((0, 0, 0, 1), 0, vehicle.hover_rpm,
                                                    angles)[0, 5]


def forward_lean(vehicle, rotor, angles):
    hinge, = vehicle.linkage.above(vehicle.rotors[rotor].link)
    x, _, z = rotation_about(hinge.axis, angles[hinge.servo]) @ vehicle.rotors[rotor].axis
    return math.atan2(x, z)


def px4_servo_pulses(values, airframe, outputs):
    """By servo, from PX4's outputs for its servos 1, 2 and so on."""
    pulses = []
    for channel in airframe.wiring.servos:
        output = outputs[int(values[f'PWM_MAIN_FUNC{channel + 1}']) - 201]
        is_reversed = int(values.get('PWM_MAIN_REV', 0)) >> channel & 1
        pulses.append(1500 + 500 * (-output if is_reversed else output))
    return pulses


def ardupilot_servo_pulses(values, airframe, shares):
    """By servo, from the share of its range for each function. Any other stays at its trim."""
    pulses = []
    for channel in airframe.wiring.servos:
        function, low, high, trim, is_reversed = (
            values[f'SERVO{channel + 1}_{name}']
            for name in ('FUNCTION', 'MIN', 'MAX', 'TRIM', 'REVERSED'))
        ends = (high, low) if is_reversed else (low, high)
        pulses.append(np.interp(shares[function], (0, 1), ends) if function in shares else trim)
    return pulses


def test_each_kind_is_told_from_the_description():
    vehicles = TRICOPTER, AEROPLANE, QUADPLANE, TILT_ROTOR, TAILSITTER
    assert [kind_of(vehicle) for vehicle in vehicles] == list(Kind)


def test_the_cruise_is_the_flight_that_the_simulation_trims():
    cruise = envelope_of(AEROPLANE).cruise
    trim = find_trim(AEROPLANE, cruise.speed)
    assert_allclose([cruise.pitch, cruise.push, *cruise.servo_angles],
                    [-trim.attitude[1], (trim.rpm[0] / 10000)**2, *trim.servo_angles], atol=1e-4)


def test_px4s_feed_forward_holds_a_rate_of_roll_in_the_linear_model():
    values = written('px4', AEROPLANE)
    model = linearize(AEROPLANE, values['FW_AIRSPD_TRIM'])
    row = model.states.index('angular_velocity.x')
    ailerons = model.b[row, 1:3] @ [0.4, -0.4]
    assert values['FW_RR_FF'] * ailerons == pytest.approx(-model.a[row, row], rel=0.05)


def test_both_firmwares_get_the_same_speeds_and_gains():
    px4, ardupilot = written('px4', QUADPLANE), written('ardupilot', QUADPLANE)
    assert px4['FW_AIRSPD_TRIM'] == ardupilot['AIRSPEED_CRUISE']
    # ArduPlane's full output is 45°.
    assert px4['FW_PR_P'] * math.pi / 4 == pytest.approx(ardupilot['PTCH_RATE_P'], rel=1e-6)


def test_a_slow_servo_gets_more_gain_where_the_air_damps_the_roll():
    """The gain at which the loop crosses over is then set by the damping."""
    values = written('px4', changed(AEROPLANE, 'time_constant="0.02"', 'time_constant="1"'))
    damping = envelope_of(AEROPLANE).damping[0]
    s = 1j * np.geomspace(0.1, 100, 500)
    plant = damping / values['FW_RR_FF'] / (s + damping) / (s + 1) * np.exp(-0.03 * s)
    loop = (values['FW_RR_P'] + values['FW_RR_I'] / s) * plant
    assert abs(s[abs(loop) > 1]).max() > 3 and abs(1 + loop).min() > 0.6


@pytest.mark.parametrize('vehicle', [AEROPLANE, TILT_ROTOR, TAILSITTER],
                         ids=['aeroplane', 'tilt-rotor', 'tailsitter'])
def test_px4s_surfaces_give_the_torque_that_it_asks_for(vehicle):
    values, airframe = written('px4', vehicle), airframe_for('px4', vehicle)
    count = int(values['CA_SV_CS_COUNT'])
    told = np.array([[values[f'CA_SV_CS{index}_TRQ_{axis}'] for index in range(count)]
                     for axis in 'RPY'])
    airspeed = values['FW_AIRSPD_TRIM'] * vehicle.wings.body_from_nose[:, 0]
    axes = np.flatnonzero(told.any(axis=1))
    assert len(axes) == (2 if vehicle is TAILSITTER else 3)
    for axis in axes:
        outputs = np.append(0.1 * np.linalg.pinv(told)[:, axis], [0, 0])
        assert abs(outputs).max() == pytest.approx(0.1)
        angles = [angles_at(airframe, px4_servo_pulses(values, airframe, way * outputs))
                  for way in (1, -1)]
        ahead, behind = WindTunnel(vehicle, (2,)).loads(airspeed, angles)[1] * FRD
        assert np.argmax(ahead - behind) == axis and (ahead - behind)[axis] > 0


def test_px4s_trims_hold_the_cruise():
    values, airframe = written('px4', AEROPLANE), airframe_for('px4', AEROPLANE)
    trim = find_trim(AEROPLANE, values['FW_AIRSPD_TRIM'])
    outputs = [values[f'CA_SV_CS{index}_TRIM'] for index in range(4)]
    assert_allclose(angles_at(airframe, px4_servo_pulses(values, airframe, outputs)),
                    trim.servo_angles, atol=1e-4)
    assert 10000 * math.sqrt(values['FW_THR_TRIM']) == pytest.approx(trim.rpm[0], rel=1e-3)


def test_px4_numbers_a_pusher_after_the_rotors_that_lift():
    pusher_first = replace(QUADPLANE, rotors=QUADPLANE.rotors[::-1])
    values = written('px4', pusher_first)
    assert [values[f'PWM_MAIN_FUNC{channel}'] for channel in range(1, 6)] == [
        105, 101, 102, 103, 104]
    assert (values['CA_ROTOR4_AX'], values['CA_ROTOR3_AZ']) == (1, -1)


@pytest.mark.parametrize(('vehicle', 'sourced'), [
    (TRICOPTER, []), (AEROPLANE, ['fw']), (TAILSITTER, ['vtol'])], ids=['mc', 'fw', 'vtol'])
def test_px4_starts_the_controllers_of_its_kind(vehicle, sourced):
    hook = startup_files(airframe_for('px4', vehicle), '127.0.0.1', 1, True)[
        'hooks/px4-rc.simulator']
    assert [kind for kind in ('fw', 'vtol') if f'rc.{kind}_defaults' in hook] == sourced


@pytest.mark.parametrize('axis', ['1 0 0', '-1 0 0'])
def test_ardupilots_tail_servo_yaws_to_the_right(axis):
    vehicle = changed(TRICOPTER, '<axis xyz="1 0 0"', f'<axis xyz="{axis}"')
    values, airframe = written('ardupilot', vehicle), airframe_for('ardupilot', vehicle)
    angles = angles_at(airframe, ardupilot_servo_pulses(values, airframe, {39: 1}))
    assert hover_yaw_to_the_right(vehicle, angles) > 0
    assert math.degrees(abs(angles[0])) == pytest.approx(values['MOT_YAW_SV_ANGLE'], abs=0.1)


def test_ardupilots_tricopter_has_its_motors_right_left_and_rear():
    values = written('ardupilot', TRICOPTER)
    assert [values[f'SERVO{channel}_FUNCTION'] for channel in (1, 2, 3)] == [33, 34, 36]
    assert (values['FRAME_CLASS'], values['FRAME_TYPE']) == (7, 0)


@pytest.mark.parametrize(('axis', 'bearing'), [('1 0 0', 90), ('-1 0 0', 270)])
def test_px4_is_told_which_way_the_tail_rotor_leans(axis, bearing):
    values = written('px4', changed(TRICOPTER, '<axis xyz="1 0 0"', f'<axis xyz="{axis}"'))
    assert (values['CA_AIRFRAME'], values['CA_ROTOR2_TILT']) == (8, 1)
    assert values['CA_SV_TL0_TD'] == bearing
    assert values['CA_SV_TL0_MAXA'] == pytest.approx(math.degrees(0.7))


@settings(max_examples=3)
@given(st.floats(0, 0.5))
def test_px4s_tilts_stand_upright_in_a_hover_and_level_in_the_cruise(back):
    vehicle = vtols.tilt_rotor(round(back, 3))
    values, airframe = written('px4', vehicle), airframe_for('px4', vehicle)
    for name, lean in (('VT_TILT_MC', 0), ('VT_TILT_FW', math.pi / 2)):
        outputs = [0, 0, 0, 0, 2 * values[name] - 1, 2 * values[name] - 1]
        angles = angles_at(airframe, px4_servo_pulses(values, airframe, outputs))
        assert_allclose([forward_lean(vehicle, rotor, angles) for rotor in (0, 1)], lean,
                        atol=1e-4)


def test_a_disarmed_px4_leaves_the_tilts_where_they_are():
    airframe = airframe_for('px4', TILT_ROTOR)
    assert pulses_of([0.0] * 16, airframe)[4:10] == [1500, 1500, 1500, 1500, 0, 0]


def test_arduplanes_tilts_stand_upright_in_a_hover_and_level_in_the_cruise():
    values, airframe = written('ardupilot', TILT_ROTOR), airframe_for('ardupilot', TILT_ROTOR)
    upright = values['Q_TILT_YAW_ANGLE'] / (90 + values['Q_TILT_YAW_ANGLE'])
    for share, lean in ((upright, 0), (1, math.pi / 2)):
        pulses = ardupilot_servo_pulses(values, airframe, {75: share, 76: share})
        assert_allclose([forward_lean(TILT_ROTOR, rotor, angles_at(airframe, pulses))
                         for rotor in (0, 1)], lean, atol=2e-3)


def test_arduplane_yaws_to_the_right_with_its_left_tilt_forward():
    values, airframe = written('ardupilot', TILT_ROTOR), airframe_for('ardupilot', TILT_ROTOR)
    pulses = ardupilot_servo_pulses(values, airframe, {75: 0.3, 76: 0})
    assert hover_yaw_to_the_right(TILT_ROTOR, angles_at(airframe, pulses)) > 1


def test_arduplanes_mask_has_the_motors_that_tilt():
    values = written('ardupilot', TILT_ROTOR)
    assert values['Q_TILT_MASK'] == sum(2**(values[f'SERVO{channel}_FUNCTION'] - 33)
                                        for channel in (1, 2))


def test_a_tailsitter_is_level_in_a_hover_for_px4_and_in_the_cruise_for_arduplane():
    assert_allclose(airframe_for('px4', TAILSITTER).body_from_nose[:, 0], [1, 0, 0])
    assert_allclose(airframe_for('ardupilot', TAILSITTER).body_from_nose[:, 0], [0, 0, 1])


def test_px4_steers_a_tailsitter_by_its_rotors_where_it_has_no_surface():
    assert written('px4', TAILSITTER)['VT_FW_DIFTHR_EN'] == 1  # It has elevons, and no rudder.


def test_arduplane_has_a_twins_left_and_right_throttle():
    values = written('ardupilot', TWIN)
    assert TWIN.rotors[0].position[1] < 0
    assert [values[name] for name in ('Q_FRAME_CLASS', 'SERVO1_FUNCTION', 'SERVO2_FUNCTION')] == [
        10, 74, 73]


@pytest.mark.parametrize(('firmware', 'make', 'said'), [
    ('ardupilot', lambda: vtols.tilt_rotor(servos=1, spins=('ccw', 'cw')), 'yaw it the wrong way'),
    ('px4', vtols.tricopter_quadplane, 'tilts a rotor only for yaw'),
    ('px4', lambda: vtols.tilt_rotor(right_back=0), 'their ranges differ'),
    ('px4', lambda: vtols.tailsitter(heading=math.pi / 2), 'belly has to face'),
    ('px4', lambda: changed(TWIN, ' 0.12"', ' -0.6"'), 'no surfaces in their wash'),
    ('ardupilot', lambda: changed(TRICOPTER, 'lower="-0.7"', 'lower="0"'), 'lean both ways')])
def test_what_a_firmware_has_no_mixer_for_is_refused(firmware, make, said):
    with pytest.raises(InputError, match=f'cannot fly it: .*{said}'):
        written(firmware, make())
