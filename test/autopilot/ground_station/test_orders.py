"""Modes, parameters, the radio and the ground link, as a flight test changes them."""

import math
import struct

import pytest

from drone_sim import InputError
from drone_sim.scenario import load_scenario, run_scenario
from support import scenario_file
from support.autopilots import HOP, toy_program

SCRIPTED = {'is_scripted': True, 'has_radio': True}


def test_a_mode_is_asked_for_by_the_firmwares_own_number(peer):
    status = peer.start().link.status
    peer.handle['autopilot.requested_mode'] = status.modes['RETURN']
    peer.fly(0.1)
    assert (status.mode, peer.mode) in (('RTL', 6), ('RETURN', 0x05040000))
    assert peer.handle['autopilot.mode'] == status.modes['RTL']
    assert peer.handle['autopilot.requested_mode'] == -1


def test_a_mode_that_is_refused_is_not_reported_as_held(px4, caplog):
    status = px4.start().link.status
    px4.obeys, px4.handle['autopilot.requested_mode'] = False, status.modes['LAND']
    px4.fly(3.1)
    assert px4.handle['autopilot.mode'] != status.modes['LAND']
    assert 'PX4 does not enter the mode LAND' in caplog.text


def test_px4_gets_a_whole_number_in_the_bits_of_the_float(px4):
    px4.start().tell_parameter('NAV_RCL_ACT', 0, 6)
    px4.fly(0.04)
    px4.link.set_parameter('NAV_RCL_ACT', 3.0)
    message, = px4.fly(0.3)['PARAM_SET']
    assert (message.param_type, struct.pack('<f', message.param_value)) == (6, b'\3\0\0\0')
    assert px4.link.held_parameter('NAV_RCL_ACT') == 3


def test_a_parameter_is_set_under_the_name_and_in_the_unit_of_the_version(ardupilot):
    ardupilot.start().tell_parameter('WP_SPD', 10)
    ardupilot.fly(0.02)
    assert ardupilot.link.held_parameter('WPNAV_SPEED') == pytest.approx(1000)
    ardupilot.link.set_parameter('WPNAV_SPEED', 250)
    message, = ardupilot.fly(0.02)['PARAM_SET']
    assert (message.param_id, message.param_value) == ('WP_SPD', 2.5)


def test_a_parameter_is_sent_again_and_at_last_warned_of(px4, caplog):
    px4.start().obeys = False
    px4.link.set_parameter('MPC_XY_P', 2)
    assert len(px4.fly(3.1)['PARAM_SET']) > 20
    assert 'PX4 does not take 2 for MPC_XY_P' in caplog.text


STICKS = {'rc.roll': 0.2, 'rc.pitch': 0.4, 'rc.throttle': 0.6, 'rc.yaw': -0.8}


def test_px4_gets_the_sticks_until_the_radio_is_cut(px4):
    sticks = px4.start(options=SCRIPTED, properties=STICKS).fly(0.1)['MANUAL_CONTROL'][-1]
    assert (sticks.x, sticks.y, sticks.z, sticks.r) == (400, 200, 600, -800)
    px4.handle['rc.failed'] = 1
    assert not px4.fly(0.2)['MANUAL_CONTROL']


def test_ardupilots_receiver_gets_the_sticks_until_the_radio_is_cut(ardupilot):
    ardupilot.start(options=SCRIPTED, properties=STICKS)
    # Its pitch is low for a dive, and the channel of the mode is left alone.
    assert struct.unpack('<8H', ardupilot.radio.recv(99))[:5] == (1600, 1300, 1600, 1100, 0)
    ardupilot.handle['rc.failed'] = 1
    message, = ardupilot.fly(0.02)['PARAM_SET']
    assert (message.param_id, message.param_value) == ('SIM_RC_FAIL', 1)


def test_the_ground_link_falls_silent_and_comes_back(px4):
    px4.start(options=SCRIPTED).handle['ground_link.failed'] = 1
    assert not px4.fly(1.2)['HEARTBEAT']
    px4.handle['ground_link.failed'] = 0
    assert px4.fly(0.1)['HEARTBEAT'][0].get_srcSystem() == 255


def hop(folder, events, expect='[]', **overrides):
    text = HOP.replace('events: [', f'expect: {expect}\nevents: [{events}, ')
    return load_scenario(scenario_file(folder, text), overrides)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setenv('DRONE_SIM_ARDUPILOT', str(toy_program(tmp_path)))


def test_events_set_a_parameter_from_the_firmwares_value_and_change_the_mode(tmp_path, toy):
    result = run_scenario(hop(
        tmp_path, '{when: time > 0.1, set: {autopilot.parameters.TOY_SPEED: {by: -1.5}}}, '
        '{when: time > 0.7, set: {autopilot.mode: brake}}',
        '[{always: autopilot.mode == AUTO, during: [0, 0.7]}, {at_end: autopilot.mode == RTL}]',
        **{'autopilot.parameters.TOY_SPEED': 2, 'duration': 1}))
    assert 'TOY_SPEED = 0.50' in [mark.message for mark in result.firmware]
    assert result.final['velocity.z'] == pytest.approx(0.5, abs=0.15)
    held, wrong = result.checks
    assert held.passed and wrong.detail.endswith('autopilot.mode = BRAKE')


def test_an_events_parameter_that_the_firmware_lacks_stops_the_test_before_it_flies(
        tmp_path, toy, monkeypatch):
    monkeypatch.setattr('drone_sim.autopilot.ground_station.station._PARAMETER_S', 0.5)
    result = run_scenario(hop(tmp_path, '{when: time > 1, set: {autopilot.parameters.NONE: 1}}'))
    assert 'has no parameter NONE' in result.error and math.isclose(result.end_time, 0)


@pytest.mark.parametrize(('event', 'said'), [
    ('{when: time > 1, set: {autopilot.mode: LIOTER}}', 'mode "LIOTER". Did you mean "LOITER"'),
    ('{when: autopilot.mode == rtl, end: true}', 'no flight mode "rtl". Did you mean "RTL"'),
    ('{when: autopilot.mode == "RTL", end: true}', 'write names without quotes'),
    ('{when: time > 1, set: {autopilot.parameters.A-B: 1}}', 'not the name of a parameter'),
    ('{when: time > 1, set: {rc.arm: 1}}', 'rc.arm has no meaning under ArduPilot'),
    ('{when: autopilot.mode == FBWA, end: true}', 'no flight mode "FBWA"')])
def test_a_mistake_is_named_before_any_firmware_starts(tmp_path, event, said):
    with pytest.raises(InputError, match=f'line .*{said}'):
        hop(tmp_path, event)
