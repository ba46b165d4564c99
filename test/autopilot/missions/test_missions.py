"""Reading a scenario's autopilot, and the ground stations' mission files."""

import json
import math
import re

import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError
from drone_sim.autopilot.missions.files import read_mission
from drone_sim.autopilot.missions.items import on_earth
from drone_sim.scenario import load_scenario
from support import scenario_file

ROWS = [(22, 3, [0, 0, 0, 0, 0, 0, 10]), (16, 3, [2, 0, 0, 0, -35.3629, 149.1651, 20]),
        (177, 2, [2, 1, 0, 0, 0, 0, 0]), (20, 2, [0] * 7)]
HOME = [-35.3632, 149.1652, 584]
WAYPOINTS = 'QGC WPL 110\n' + ''.join(
    '\t'.join(map(str, [n, int(n == 0), frame, command, *values, 1])) + '\n'
    for n, (command, frame, values) in enumerate([(16, 0, [0, 0, 0, 0, *HOME]), *ROWS]))
PLAN = json.dumps({'fileType': 'Plan', 'mission': {'plannedHomePosition': HOME, 'items': [
    {'type': 'SimpleItem', 'command': command, 'frame': frame, 'params': values, 'doJumpId': n}
    for n, (command, frame, values) in enumerate(ROWS, 1)]}}, indent=1)


@pytest.mark.parametrize('text', [WAYPOINTS, PLAN], ids=['waypoints', 'plan'])
@pytest.mark.parametrize('encoding', ['utf-8', 'utf-8-sig', 'utf-16'])
def test_both_kinds_of_file_give_the_mission_and_its_home(tmp_path, text, encoding):
    (tmp_path / 'm').write_bytes(text.replace('\n', '\r\n').encode(encoding))
    scenario = load_scenario(scenario_file(tmp_path, 'autopilot: {firmware: px4, mission: m}'))
    assert [(each.command, each.frame, [*each.numbers, *each.place])
            for each in scenario.autopilot.mission] == ROWS
    assert scenario.vehicle.constants['gnss.home_longitude'] == HOME[1]


@pytest.mark.parametrize(('text', 'message'), [
    ('', 'this is no mission'), ('QGC WPL 110', 'has 0 items'),
    (WAYPOINTS.replace('\t20\t1', '\t20'), 'line 4: it has 11 values'),
    (WAYPOINTS.replace('-35.3629', '-353629000'), 'line 4: the latitude'),
    (WAYPOINTS.replace('177\t2', '177\t9'), 'a jump leads to no item'),
    (PLAN[:-9], 'cut short'), (PLAN.replace('"params"', '"p"'), 'item 1: "params" is missing'),
    (PLAN.replace('SimpleItem', 'ComplexItem'), 'lists no waypoints')], ids=lambda each: each[:20])
def test_a_broken_file_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / 'm').write_text(text)
    with pytest.raises(InputError, match=message):
        read_mission(tmp_path / 'm')


def test_a_mission_in_the_world_is_laid_on_the_earth(tmp_path):
    scenario = load_scenario(scenario_file(tmp_path, """autopilot:
      firmware: ardupilot
      mission: [{takeoff: 12}, {goto: [71.696, 222.458, 22]}, {hold: 3}, land]"""))
    items = on_earth(scenario.autopilot.mission, (50, 10, 0), (0, 0, 2))
    assert [(each.command, each.frame, each.numbers[0]) for each in items] == [
        (22, 3, 0), (16, 3, 0), (16, 3, 3), (21, 3, 0)]
    assert_allclose([each.place for each in items], [
        (50, 10, 10), (50.002, 10.001, 20), (50.002, 10.001, 20), (50.002, 10.001, 0)], atol=1e-7,
        rtol=0)
    assert math.isnan(items[1].numbers[3])  # The firmware chooses the heading.


PX4 = 'autopilot: {firmware: px4, mission: [{takeoff: 2}]}\n'


@pytest.mark.parametrize(('text', 'message'), [
    ('autopilot: {firmware: px4, program: /bin/sh}', 'unknown name "program"'),
    ('autopilot: {firmware: ardu}', 'Did you mean "ardupilot"'),
    ('autopilot: {mission: [land]}', 'has no firmware'),
    ('autopilot: {firmware: px4}', 'needs a mission'),
    ('autopilot: {firmware: betaflight, mission: [land]}', 'flies no missions'),
    ('autopilot: {firmware: px4, mission: [land]}', 'put {takeoff: HEIGHT} first'),
    ('autopilot: {firmware: px4, mission: [{takeoff: 1}, land, land]}', 'never flown'),
    ('autopilot: {firmware: px4, mission: [{takeoff: 1}, {goto: [1, 2]}]}', 'a list of 3'),
    ('autopilot: {firmware: px4, mission: [takeoff]}', 'is no item of a mission'),
    ('autopilot: {firmware: px4, mission: gone.plan}', 'No such file'),
    (PX4[:-2] + ', parameters: {A: $(id)}}', 'give a number'),
    (PX4 + 'sweep: {vary: {autopilot.parameters.A;B: [1]}}', 'not the name of a parameter'),
    (PX4 + 'controller: position', 'no effect beside an autopilot'),
    (PX4 + 'properties: {rotor.0.throttle: 1}', 'no effect beside an autopilot'),
    (PX4 + 'properties: {rc.arm: 1}', 'no meaning under PX4'),
    (PX4 + 'initial: {velocity: [1, 0, 0]}', 'starts at rest'),
    (PX4 + 'dt: 0.003', 'does not divide'),
    ('expect: [{always: estimate.position.z < 1}]', 'add an autopilot')])
def test_a_mistake_in_the_autopilot_is_told_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=rf'test.yaml: line \d: .*{re.escape(message)}'):
        load_scenario(scenario_file(tmp_path, text))


@pytest.mark.parametrize('name', ['mission', 'motor_loss', 'gnss_outage', 'sticks'])
def test_the_shipped_ones_load(name):
    assert load_scenario(f'autopilot_{name}').expectations


def test_a_landing_may_name_its_place(tmp_path):
    text = 'autopilot: {firmware: ardupilot, mission: [{takeoff: 9}, {land: %s}]}'
    landing = load_scenario(scenario_file(tmp_path, text % '[30, -40]')).autopilot.mission[-1]
    assert tuple(landing.place[:2]) == (30, -40)
    with pytest.raises(InputError, match='line 1'):
        load_scenario(scenario_file(tmp_path, text % '[30]'))
