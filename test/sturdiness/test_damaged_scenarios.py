"""Seeded damage to scenarios, missions and parameters. Only our own errors may come out."""

import contextlib

import pytest

from drone_sim import InputError
from drone_sim.autopilot.missions.files import read_mission
from drone_sim.kernel.expression import parse
from drone_sim.ros.launch.arguments import ARGUMENTS, Arguments
from drone_sim.scenario import load_scenario
from support import need, scaled
from support.damage import damaged, survives_in_place

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')


def test_a_scenario(stored):
    survives_in_place(stored / 'scenario.yaml', load_scenario, 60)


def test_a_scenario_with_an_autopilot(additions):
    need('pymavlink')
    survives_in_place(additions / 'autopilot.yaml', load_scenario, 20, long_count=1500)


def test_a_scenarios_inputs(stored):
    survives_in_place(stored / 'inputs.csv', lambda _: load_scenario(stored / 'scenario.yaml'),
                      15, long_count=1500)


def test_expressions():
    parsed = 0
    for text in damaged(b'not abs(a.b - 1.5e3) ** -2 <= max(1, 2, x) % 3 and (y or -z)',
                        scaled(3000, 200_000)):
        with contextlib.suppress(InputError):
            parsed += parse(text.decode(errors='replace'), lambda _: None) is not None
    assert parsed > 100


@pytest.mark.parametrize('name', ['mission.plan', 'mission.waypoints'])
def test_missions(additions, name):
    survives_in_place(additions / name, read_mission, 200, long_count=20_000)


def test_a_file_of_parameters(additions):
    def read(path):
        given = {name: default for name, (default, _) in ARGUMENTS.items()}
        return Arguments(given | {'params_file': str(path), 'namespace': 'team'}).for_simulator()

    survives_in_place(additions / 'parameters.yaml', read, 50, long_count=5000)
