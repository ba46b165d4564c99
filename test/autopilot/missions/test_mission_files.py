"""Mission files give the items that their ground stations would send, or say why they can't."""

import json
import math
import random
import re

import pytest
from numpy.testing import assert_equal

from drone_sim import InputError
from drone_sim.autopilot.missions.files import read_mission
from support import need

NAN = math.nan
HOME_ROW = '0 1 0 16 0 0 0 0 46.5 7.25 612.5 1'
ROWS = ['1 0 3 22 0 0 0 0 0 0 12 1', '2 0 3 16 0 0 0 0 46.5004 7.2503 20 1']
TAKEOFF = {'type': 'SimpleItem', 'doJumpId': 1, 'command': 22, 'frame': 3,
           'params': [15, 0, 0, None, 46.501, 7.25, 40]}
PATTERN = {'type': 'ComplexItem', 'complexItemType': 'fwLandingPattern', 'version': 2,
           'altitudesAreRelative': True, 'landCoordinate': [46.5, 7.25, 0],
           'landingApproachCoordinate': [46.504, 7.25, 40], 'loiterRadius': 75,
           'loiterClockwise': True, 'useLoiterToAlt': True}
LANDING_START = (189, 2, 0, 0, 0, 0, 0, 0, 0)
LOITER, LANDING = (31, 3, 1, 75, 0, 1, 46.504, 7.25, 40), (21, 3, 0, 0, 0, 0, 46.5, 7.25, 0)


def waypoints(*rows, version=110):
    return '\n'.join([f'QGC WPL {version}', *rows])


def plan(*items, home=(46.5, 7.25, 612.5), **sections):
    return json.dumps({'mission': {'plannedHomePosition': home, 'items': items}, **sections},
                      indent=1)


def table(mission):
    return [(item.command, item.frame, *item.numbers, *item.place) for item in mission.items]


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / 'm').write_text(text)
        return read_mission(tmp_path / 'm')
    return read_text


def test_without_a_row_0_every_row_is_an_item(read, caplog):
    mission = read(waypoints('1 0 0 16 0 0 0 0 46.5004 7.2503 640 1',
                             '2 0 0 16 0 0 0 0 46.5008 7.2501 650 1'))
    assert [item.place[2] for item in mission.items] == [640, 650]
    assert (mission.home, mission.elevation) == ((46.5004, 7.2503), None)
    assert 'states no home' in caplog.text and 'no altitude for home' in caplog.text


@pytest.mark.parametrize('frame_and_command', ['0 16', '3 16', '0 0'])
def test_row_0_is_home_in_any_frame(read, caplog, frame_and_command):
    mission = read(waypoints(HOME_ROW.replace('0 16', frame_and_command), *ROWS))
    assert (len(mission.items), mission.home, caplog.text) == (2, (46.5, 7.25, 612.5), '')


def test_version_120_has_no_home_and_its_jumps_count_from_0(read):
    mission = read(waypoints('0 0 3 22 0 0 0 0 0 0 12 1', '1 0 3 16 0 0 0 0 46.5004 7.2503 20 1',
                             '2 0 2 177 1 3 0 0 0 0 0 1', version=120))
    assert [item.command for item in mission.items] == [22, 16, 177]
    assert mission.items[2].numbers[:2] == (2, 3)
    assert mission.home == (46.5004, 7.2503)


def test_a_jump_among_rows_that_are_out_of_order_is_warned_of(read, caplog):
    read(waypoints(HOME_ROW, ROWS[0], '5' + ROWS[1][1:], '6 0 2 177 2 1 0 0 0 0 0 1'))
    assert 'line 5: the rows are not numbered in order' in caplog.text


@pytest.mark.parametrize(('separator', 'point'), [
    (',', '.'), (', ', '.'), (';', ','), ('\t', ','), ('   ', '.')])
def test_separators_and_decimal_commas_change_nothing(read, separator, point):
    rows = [row.replace('.', point).replace(' ', separator) for row in (HOME_ROW, *ROWS)]
    assert read(waypoints(*rows)) == read(waypoints(HOME_ROW, *ROWS))


def test_random_missions_that_pymavlink_saves_are_read_as_it_reads_them(tmp_path):
    mavwp, mavutil = need('pymavlink.mavwp'), need('pymavlink.mavutil')
    chooser, loader = random.Random(1), mavwp.MAVWPLoader()
    for _ in range(20):
        loader.clear()
        for index in range(chooser.randint(2, 30)):
            command = chooser.choice([16, 19, 21, 22, 178, 206]) if index else 16
            loader.add(mavutil.mavlink.MAVLink_mission_item_message(
                0, 0, index, chooser.choice([0, 3, 10]), command, 0, 1,
                *(chooser.uniform(-80, 80) for _ in range(7))), chooser.choice(['', 'a remark']))
        loader.save(str(tmp_path / 'm'))
        loader.load(str(tmp_path / 'm'))
        home, *items = [(item.command, item.frame, item.param1, item.param2, item.param3,
                         item.param4, item.x, item.y, item.z) for item in loader.wpoints]
        mission = read_mission(tmp_path / 'm')
        assert (table(mission), mission.home) == (items, home[-3:])


def test_a_home_without_an_altitude_leaves_the_elevation_open(read, caplog):
    mission = read(plan(TAKEOFF, home=[46.5, 7.25, None]))
    assert (mission.home, mission.elevation, caplog.text) == ((46.5, 7.25), None, '')


@pytest.mark.parametrize('text', [
    waypoints(HOME_ROW, ROWS[0], ROWS[1][:-1] + '0'),
    plan(TAKEOFF, {**TAKEOFF, 'autoContinue': False})], ids=['text', 'plan'])
def test_an_item_may_wait_for_the_operator(read, text):
    assert [item.autocontinue for item in read(text).items] == [True, False]


def test_an_older_item_keeps_its_place_apart(read):
    older = {**TAKEOFF, 'params': TAKEOFF['params'][:4], 'coordinate': TAKEOFF['params'][4:]}
    assert_equal(table(read(plan(older))), table(read(plan(TAKEOFF))))


@pytest.mark.parametrize(('changes', 'expected'), [
    ({}, [LANDING_START, LOITER, LANDING]),
    ({'loiterClockwise': False, 'altitudesAreRelative': False},
     [LANDING_START, (31, 0, 1, -75, *LOITER[4:]), (21, 0, *LANDING[2:])]),
    ({'complexItemType': 'vtolLandingPattern', 'useLoiterToAlt': False},
     [LANDING_START, (16, 3, 0, 0, 0, NAN, 46.504, 7.25, 40),
      (85, 3, 0, 0, 0, NAN, 46.5, 7.25, 0)]),
    ({'useDoChangeSpeed': True, 'finalApproachSpeed': 14.5, 'stopTakingPhotos': True,
      'stopVideoPhotos': True},
     [LANDING_START, (178, 2, 0, 14, -1, 0, 0, 0, 0), (206, 2, *[0] * 7), (2001, 2, 0, *[NAN] * 6),
      (2501, 2, 0, *[NAN] * 6), LOITER, LANDING]),
    ({'version': 1, 'altitudesAreRelative': None, 'landingApproachCoordinate': None,
      'useLoiterToAlt': None, 'loiterCoordinate': [46.504, 7.25, 40],
      'loiterAltitudeRelative': True, 'landAltitudeRelative': True},
     [LANDING_START, LOITER, LANDING])], ids=['plain', 'left', 'vtol', 'options', 'version 1'])
def test_a_landing_pattern_is_written_out(read, changes, expected):
    pattern = {name: value for name, value in (PATTERN | changes).items() if value is not None}
    assert_equal(table(read(plan(TAKEOFF, pattern)))[1:], expected)


def test_a_jump_counts_the_items_of_a_pattern_before_its_target(read):
    jump = {**TAKEOFF, 'doJumpId': 10, 'command': 177, 'frame': 2, 'params': [9, 1, 0, 0, 0, 0, 0]}
    assert read(plan(PATTERN, {**TAKEOFF, 'doJumpId': 9}, jump)).items[-1].numbers[0] == 4


def test_a_fence_and_rally_points_are_warned_of(read, caplog):
    read(plan(TAKEOFF, geoFence={'polygon': [[46, 7]]}, rallyPoints={'points': [[46, 7, 9]]}))
    assert 'its fence is left out' in caplog.text and 'rally points are left out' in caplog.text


@pytest.mark.parametrize(('text', 'message'), [
    (waypoints('0' + ROWS[0][1:], ROWS[1]), 'line 2: row 0 is home, which is never flown'),
    (waypoints(HOME_ROW, ROWS[0].replace('12', '12m')), 'line 3: the altitude is "12m"'),
    (waypoints('0 0 0 5001 8 0 0 0 40 -105 0 0'), 'line 2: command 5001 belongs to a fence'),
    (waypoints(HOME_ROW, '1 0 1 16 0 0 0 0 5 5 -5 1'), 'line 3: frame 1 is not one for'),
    (waypoints(HOME_ROW, ROWS[0], '2 0 2 177 1.5 1 0 0 0 0 0 1'), 'line 4: a jump leads to no'),
    (waypoints(HOME_ROW, *ROWS * 351), 'more than 700 items'),
    (plan(TAKEOFF, {'type': 'ComplexItem', 'complexItemType': 'survey',
                    'TransectStyleComplexItem': {'Items': []}}), 'item 2: the survey was saved'),
    (plan(TAKEOFF, {**TAKEOFF, 'command': 'land'}), 'item 2: "command" must be a number'),
    (plan({**TAKEOFF, 'params': [1, 2]}), 'item 1: "params" must be 7 numbers'),
    (plan(TAKEOFF, 5), 'item 2: it must be an object'),
    (plan({**PATTERN, 'landCoordinate': [None, None, 0]}), '"landCoordinate" is not complete'),
    (plan(TAKEOFF, home=[46.5, None, 1]), 'home is at 46.5, nan'),
    (plan(TAKEOFF).replace('22,', '22'), 'line 13, column 5: this is not valid JSON'),
    ('{"items": []}', 'this is no plan')], ids=lambda value: value[:20])
def test_what_cannot_be_flown_as_written_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


def test_the_parameters_of_a_command_without_a_place_are_not_taken_for_degrees(read):
    script = '3 0 3 42702 1 60 0 0 200 300 0 1'  # Mission Planner gives every item a frame.
    assert table(read(waypoints(HOME_ROW, *ROWS, script)))[-1] == (
        42702, 3, 1, 60, 0, 0, 200, 300, 0)


def test_a_waypoint_whose_frame_would_round_its_place_is_refused(read):
    with pytest.raises(InputError, match='line 4: it leads to a place, but frame 2'):
        read(waypoints(HOME_ROW, ROWS[0], '2 0 2 16 0 0 0 0 46.5004 7.2503 20 1'))
