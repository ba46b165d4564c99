import re
import runpy
import shlex
import shutil

import numpy as np
import pytest

from drone_sim import Simulation
from drone_sim.cli.main import parser_for
from drone_sim.ros.launch.arguments import ARGUMENTS
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.parts.rotor import ROTOR_CONSTANTS
from drone_sim.world import load_world
from support import (
    CASES,
    ROOT,
    drone_sim,
    need,
    need_firmware,
    quad_text,
    scenario_file,
)
from support.flights import HEADER, lively_flight, write_csv

PAGES = [ROOT / 'README.md', *sorted((ROOT / 'docs').glob('*.md'))]
# The scripts and the printed output of the tutorials are checked in manual/test_tutorials.py.
ALL_PAGES = [*PAGES, *sorted((ROOT / 'docs').glob('*/*.md'))]


def blocks(language, pages=PAGES):
    return [pytest.param(block, id=f'{page.name}-{index}') for page in pages for index, block in
            enumerate(re.findall(rf'```{language}\n(.*?)```', page.read_text('utf-8'), re.S))]


def block_of(page, language):
    text = (ROOT / 'docs' / f'{page}.md').read_text('utf-8')
    return re.search(rf'```{language}\n(.*?)```', text, re.S)[1]


@pytest.mark.parametrize('code', blocks('python'))
def test_python_examples_run(code, tmp_path):
    for module in re.findall('gymnasium|pybullet|casadi',
                             code.replace('drone_sim.rl', 'gymnasium')):
        need(module)
    if 'LiveView' in code:
        need('viser')
    (tmp_path / 'example.py').write_text(code)  # The compiler reads a model's source.
    names = runpy.run_path(str(tmp_path / 'example.py'))
    sim = names['envs'].simulation if 'envs' in names else names.get('sim')
    sim = names.get('airspace', sim)
    assert sim.time > 0 if sim else names['result'].passed


@pytest.mark.parametrize('text', blocks('xml', ALL_PAGES))
def test_described_vehicles_fly(text):
    vehicle = vehicle_from_text(text, 'example.xacro')
    sim = Simulation(vehicle, controller='position')
    sim['setpoint.position.z'] = 1
    sim.step(steps=5000)
    assert vehicle.warnings == ()
    assert sim['position.z'][0] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize('text', [case for case in blocks('yaml') if 'vehicle' in case.values[0]])
def test_scenarios_pass(text, tmp_path):
    (tmp_path / 'a.yaml').write_text(text)
    if 'firmware: ardupilot' in text:
        need('pymavlink')
        load_scenario(tmp_path / 'a.yaml')
        need_firmware('ardupilot')
    assert run_scenario(load_scenario(tmp_path / 'a.yaml')).passed


@pytest.mark.parametrize('text', blocks('xacro'))
def test_xacro_snippets_load(text, tmp_path):
    (tmp_path / 'from_cad.urdf').write_text(quad_text().partition('<drone_sim')[0].replace(
        '"body"', '"base_link"') + '</robot>')
    whole = text if text.startswith('<robot') else (
        f'<robot name="a" xmlns:xacro="http://www.ros.org/wiki/xacro">{text}</robot>')
    assert vehicle_from_text(whole, str(tmp_path / 'a.xacro')).mass >= 0.5


def test_the_world_and_the_sweep_that_are_shown_load(tmp_path):
    (tmp_path / 'world.yaml').write_text(block_of('worlds', 'yaml'))
    assert len(load_world(tmp_path / 'world.yaml').obstacles) == 4
    assert load_scenario(scenario_file(tmp_path, 'variables: {failure_time: 1}\n'
                                       + block_of('sweeps', 'yaml'))).total_runs == 1000


def commands_in(page):
    return [shlex.split(line, comments=True) for block in re.findall(
        r'```sh\n(.*?)```', page.read_text('utf-8'), re.S) for line in block.splitlines()]


@pytest.mark.parametrize('page', [page for page in ALL_PAGES if commands_in(page)],
                         ids=lambda page: page.name)
def test_commands_run(page, tmp_path, f450):
    """Those that need a screen, a cluster, DDS, firmware or pip are only parsed."""
    need('matplotlib')
    for name in ('my_quad.urdf.xacro', 'my_drone.urdf.xacro'):
        (tmp_path / name).write_text(block_of('tutorials/your_drone', 'xml'))
    (tmp_path / 'climb.yaml').write_text(block_of('scenarios', 'yaml'))
    if page.stem == 'fitting':
        need('scipy')
        (tmp_path / 'my_drone.urdf').write_text(quad_text())
        (tmp_path / 'stand.csv').write_text('rpm,thrust [N]\n1000,0.1\n2000,0.4\n3000,0.91\n')
        (tmp_path / 'discharge.csv').write_text('time,volts,amps\n' + ''.join(
            f'{10 * n},{16.8 - 0.03 * n - 0.5 * (n > 2)},{15 * (n > 2)}\n' for n in range(60)))
        shutil.copy(CASES / 'files' / 'prop_blocks.dat', tmp_path / 'PER3_8x4.dat')
        for number, rows in enumerate(np.split(lively_flight(6)[0], 3), 1):
            write_csv(tmp_path / f'flight{number}.csv', HEADER, rows)
    for words in commands_in(page):
        if words[:2] == ['ros2', 'launch']:
            package = ROOT if words[2] == 'drone_sim' else ROOT / 'examples' / words[2]
            assert (package / 'launch' / words[3]).is_file()
            assert {word.split(':=')[0] for word in words[4:]} <= {*ARGUMENTS, *catalogue(f450)}
        elif 'drone-sim' in words:
            words = words[words.index('drone-sim') + 1:]
            if {'view', '--view', 'teleop', 'demo', '--scheduler', 'sitl', 'setup',
                    '--program'} & {*words}:
                assert parser_for(words[0]).parse_args(words)
            else:
                result = drone_sim(*words, cwd=tmp_path)
                # The sweep shows runs that fail.
                allowed = (0, 1) if page.stem == 'sweeps' else (0,)
                assert result.returncode in allowed and result.stdout, result.stderr
                assert 'Traceback' not in result.stderr


def anchors_of(page):
    """As a git host makes them from the headings."""
    return {re.sub(r'[^\w -]', '', heading.lower()).replace(' ', '-')
            for heading in re.findall(r'^#+ (.*)', page.read_text('utf-8'), re.M)}


def test_links_lead_somewhere():
    for page in ALL_PAGES:
        for target, anchor in re.findall(r'\]\(([^)#:]*)#?([^):]*)\)', page.read_text('utf-8')):
            path = page.parent / target if target else page
            assert path.is_file() and (not anchor or anchor in anchors_of(path)), (page, anchor)


def test_the_equations_cover_every_constant():
    page = (ROOT / 'docs' / 'equations.md').read_text('utf-8')
    names = [re.sub(r'.*\.(gyro_|accel_)?', '', constant.name)
             for constant in (*VEHICLE_CONSTANTS, *ROTOR_CONSTANTS)]
    assert [name for name in names if f'{name}`' not in page] == []


@pytest.mark.parametrize('text', blocks('console'))
def test_commands_print_what_is_shown(text):
    command, shown = text.split('\n', 1)
    assert drone_sim(*command.split()[2:]).stdout == shown
