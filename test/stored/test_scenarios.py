"""Stored scenarios, missions and parameters keep opening, with the values that they state."""

import math

import pytest
from numpy.testing import assert_allclose

from drone_sim.autopilot.missions.files import read_mission
from drone_sim.ros.launch.arguments import ARGUMENTS, Arguments
from drone_sim.scenario import load_scenario, run_scenario
from support import ADDITIONS, STORED, need, read_csv

NAN = math.nan


def test_a_stored_scenario_flies_as_its_stored_log_says():
    result = run_scenario(load_scenario(STORED / 'scenario.yaml'))
    last = read_csv(STORED / 'flight' / 'flight.csv')[-1]
    assert result.passed and result.final == pytest.approx(
        {name: float(last[name]) for name in result.final}, rel=1e-6, abs=1e-6)


def test_a_scenario_with_an_autopilot():
    need('pymavlink')
    scenario = load_scenario(ADDITIONS / 'autopilot.yaml')
    autopilot, (variation,) = scenario.autopilot, scenario.variations
    assert (autopilot.firmware, autopilot.parameters) == (
        'ardupilot', {'WPNAV_SPEED': '800', 'ATC_INPUT_TC': '0.2'})
    assert_allclose([(item.command, item.numbers[0], *item.place) for item in autopilot.mission], [
        (22, 0, NAN, NAN, 10), (16, 0, 15, 20, 12), (16, 3, NAN, NAN, NAN), (21, 0, 5, -5, NAN)])
    assert (variation.name, variation.numbers) == ('autopilot.parameters.WPNAV_SPEED', (500, 800))
    assert (len(scenario.events), len(scenario.expectations)) == (2, 1)
    assert any(obstacle.path is not None for obstacle in scenario.world.obstacles)


@pytest.mark.parametrize('name', ['mission.plan', 'mission.waypoints'])
def test_missions(name):
    mission = read_mission(ADDITIONS / name)
    assert mission.home == (50, 10, 300)
    assert_allclose([(item.command, item.frame, *item.numbers, *item.place)
                     for item in mission.items], [
        (22, 3, 0, 0, 0, NAN, 50, 10, 15), (16, 3, 2, 0, 0, 90, 50.001, 10.002, 20),
        (177, 2, 2, 3, 0, 0, 0, 0, 0), (20, 2, 0, 0, 0, 0, 0, 0, 0)])


def test_a_file_of_parameters():
    given = {name: default for name, (default, _) in ARGUMENTS.items()} | {
        'params_file': str(ADDITIONS / 'parameters.yaml'), 'namespace': 'team'}
    assert Arguments(given).for_simulator() == {'autopilot': 'px4', 'world': 'yard',
                                                'vehicle': 'x500', 'record': 'flight.mcap'}
