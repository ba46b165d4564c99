"""A mission that is refused names the item, its command and its place."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_sim.autopilot.missions.files import read_mission
from drone_sim.autopilot.missions.items import ABOVE_HOME, Item
from drone_sim.autopilot.missions.px4_events import Event, event_in, event_number
from drone_sim.autopilot.missions.refusals import arming_refusal, event_refusal, upload_refusal
from drone_sim.scenario import load_scenario, run_scenario
from support import need_firmware, scenario_file
from support.autopilots import toy_program

# As PX4 sent it, for a third item that was outside its geofence.
OUTSIDE_THE_FENCE = 'fd0e00003002019a01002d352b01e81000000c00000063035624'
# The command, the metres north of home, and the height
TAKEOFF, WAYPOINT, FAR, LAND = (22, 0, 5), (16, 20, 5), (16, 300, 5), (21, 0, 0)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setenv('DRONE_SIM_ARDUPILOT', str(toy_program(tmp_path, 'choosy_ardupilot.py')))
    monkeypatch.setattr('drone_sim.autopilot.ground_station.mission_upload._PATIENCE_S', 1.5)


def error_of(*rows, firmware='ardupilot', parameters='', duration=0.5):
    """Item n is on line n + 2."""
    lines = ['QGC WPL 110', '0 1 0 16 0 0 0 0 47.4 8.5 0 1']
    for number, (command, north, height) in enumerate(rows, 1):
        place = f'{47.4 + north / 111e3} 8.5' if north else '0 0'
        lines.append(f'{number} 0 3 {command} 0 0 0 0 {place} {height} 1')
    Path('m.txt').write_text('\n'.join(lines))
    return run_scenario(load_scenario(scenario_file(Path(), f"""vehicle: f450
duration: {duration}
autopilot: {{firmware: {firmware}, mission: m.txt, parameters: {{{parameters}}}}}"""))).error


def items_of(*commands):
    return [Item(command, ABOVE_HOME, (47, 8, 5)) for command in commands]


def test_an_item_that_is_refused_in_the_upload_is_named(toy):
    error = error_of(TAKEOFF, (82, 20, 5))
    assert 'at item 2, command 82 (MAV_CMD_NAV_SPLINE_WAYPOINT), from ' in error
    assert 'm.txt: line 4, with MAV_MISSION_UNSUPPORTED' in error


def test_a_reason_not_to_arm_is_traced_to_its_item(toy, monkeypatch):
    monkeypatch.setenv('TOY_SAYS', 'Arm: VTOL land too short, min 39m')
    error = error_of(TAKEOFF, WAYPOINT, LAND)
    assert 'at item 3, command 21 (MAV_CMD_NAV_LAND), from ' in error
    assert 'm.txt: line 5, with "VTOL land too short, min 39m"' in error


def test_a_complaint_that_passes_is_no_error(toy, monkeypatch):
    monkeypatch.setenv('TOY_SAYS', 'Arm: VTOL land too short, min 39m')
    monkeypatch.setenv('TOY_RELENTS', '1')
    assert not error_of(TAKEOFF, WAYPOINT, LAND)


def test_an_event_that_rejects_the_mission_is_heard(toy, monkeypatch):
    monkeypatch.setenv('TOY_SENDS', OUTSIDE_THE_FENCE)
    assert 'm.txt: line 5, since it is outside the geofence' in error_of(TAKEOFF, WAYPOINT, FAR)


def test_disarming_on_the_ground_is_traced_to_a_missing_takeoff(toy):
    assert 'm.txt: line 3, and disarms without having left the ground' in error_of(WAYPOINT, LAND)


def test_a_mission_with_a_takeoff_is_not_blamed_for_disarming(toy):
    assert not error_of(TAKEOFF, LAND)


def test_an_item_of_a_plan_knows_its_place_in_a_survey():
    simple = {'type': 'SimpleItem', 'command': 16, 'frame': 3, 'params': [0, 0, 0, 0, 47, 8, 5]}
    survey = {'type': 'ComplexItem', 'TransectStyleComplexItem': {'Items': [simple, simple]}}
    Path('a.plan').write_text(json.dumps({'mission': {
        'plannedHomePosition': [47, 8, 0], 'items': [simple, survey]}}))
    assert upload_refusal('PX4', read_mission(Path('a.plan')).items, 3, 12) == (
        'PX4 refuses the mission at item 3, command 16 (MAV_CMD_NAV_WAYPOINT), from a.plan: item '
        '2, part 2, with MAV_MISSION_INVALID_PARAM7; change its param7.')


def test_a_refusal_of_the_count_names_no_item():
    assert upload_refusal('PX4', items_of(22), 0, 4) == (
        'PX4 refuses the mission with MAV_MISSION_NO_SPACE; shorten the mission.')


def test_an_event_has_the_number_that_px4s_build_lists():
    assert event_number('navigator_mis_takeoff_not_first') == 2**24 + 16663074


@pytest.mark.parametrize(('name', 'commands', 'numbers'), [
    ('takeoff_not_first', (178, 22, 16, 22, 21), [4]),
    ('takeoff_missing', (178, 16, 21), [2]),
    ('takeoff_or_land_missing', (22, 16, 16), [3]),
    ('takeoff_or_land_missing', (16, 16, 21), [1]),
    ('multiple_land', (22, 189, 16, 189, 21), [4]),
    ('glide_slope_too_steep', (22, 21, 16, 21), [2, 4]),
    ('vtol_items', (22, 3000, 16), [2])])
def test_an_event_without_a_number_is_traced_to_its_items(name, commands, numbers):
    said = event_refusal('PX4', items_of(*commands),
                         Event(event_number(f'navigator_mis_{name}'), 0))
    assert [number for number in range(9) if f'item {number},' in said] == numbers


def test_what_is_not_about_the_mission_is_not_blamed_on_it():
    assert not arming_refusal('ArduPilot', items_of(16), ['Need Position Estimate'])
    assert not event_refusal('PX4', items_of(16),
                             Event(event_number('navigator_mis_first_wp_far'), 1))


@given(st.integers(0, 60))
def test_a_packet_that_is_cut_short_gives_no_other_event(size):
    whole = bytes.fromhex(OUTSIDE_THE_FENCE)
    event = event_in(whole[:size])
    assert not event or event.number < 2**24 or event.number == event_in(whole).number


@pytest.mark.parametrize(('firmware', 'rows', 'parameters', 'said'), [
    ('px4', (WAYPOINT, TAKEOFF, LAND), '', 'item 2, command 22 (MAV_CMD_NAV_TAKEOFF)'),
    ('px4', (TAKEOFF, WAYPOINT, FAR, LAND), 'GF_MAX_HOR_DIST: 100.0', 'item 3, command 16'),
    ('px4', (TAKEOFF, (82, 20, 5), LAND), '', 'item 2, command 82'),
    ('ardupilot', (TAKEOFF, (4501, 20, 5), LAND), '', 'item 2, command 4501'),
    ('ardupilot', (WAYPOINT, LAND), '', 'item 1, command 16')])
def test_real_firmwares_refuse_these(firmware, rows, parameters, said):
    assert said in error_of(*rows, firmware=need_firmware(firmware), parameters=parameters,
                            duration=20)
