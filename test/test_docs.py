import re

import pytest

from drone_sim import Simulation
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.rotor import ROTOR_CONSTANTS
from support import ROOT, drone_sim, need

PAGES = [ROOT / 'README.md', *sorted((ROOT / 'docs').glob('*.md'))]


def blocks(language):
    return [pytest.param(block, id=f'{page.name}-{index}') for page in PAGES for index, block in
            enumerate(re.findall(rf'```{language}\n(.*?)```', page.read_text('utf-8'), re.S))]


@pytest.mark.parametrize('code', blocks('python'))
def test_python_examples_run(code):
    names = {}
    for module in re.findall('gymnasium|pybullet', code.replace('drone_sim.rl', 'gymnasium')):
        need(module)
    exec(code, names)
    sim = names['envs'].simulation if 'envs' in names else names.get('sim')
    assert sim.time > 0 if sim else names['result'].passed


@pytest.mark.parametrize('text', blocks('xml'))
def test_described_vehicles_fly(text):
    vehicle = vehicle_from_text(text, 'example.xacro')
    sim = Simulation(vehicle, controller='position')
    sim['setpoint.position.z'] = 1
    sim.step(steps=5000)
    assert vehicle.warnings == ()
    assert sim['position.z'][0] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize('text', [each for each in blocks('yaml') if 'vehicle' in each.values[0]])
def test_scenarios_pass(text, tmp_path):
    (tmp_path / 'a.yaml').write_text(text)
    assert run_scenario(load_scenario(tmp_path / 'a.yaml')).passed


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r'\]\(([^)#:]+)#?([^):]*)\)', page.read_text('utf-8')):
            text = (page.parent / target).read_bytes().lower().replace(b' ', b'-')
            assert not anchor or f'#-{anchor}\n'.encode() in re.sub(b'[`<>]', b'', text), anchor


def test_the_equations_cover_every_constant():
    page = (ROOT / 'docs' / 'equations.md').read_text('utf-8')
    names = [re.sub(r'.*\.(gyro_|accel_)?', '', each.name)
             for each in (*VEHICLE_CONSTANTS, *ROTOR_CONSTANTS)]
    assert [name for name in names if f'{name}`' not in page] == []


def test_the_walk_through_ends_in_a_flight(domain, tmp_path):
    need('tf2_msgs')
    page = (ROOT / 'docs' / 'your_drone.md').read_text('utf-8')
    description, commands = re.findall(r'```\w+\n(.*?)```', page, re.S)
    (tmp_path / 'my_drone.urdf.xacro').write_text(description)
    info, demo = (line.split()[1:] for line in commands.splitlines())

    report = drone_sim(*info, cwd=tmp_path).stdout
    assert '1.15 kg' in report and '4796.' in report and 'warning' not in report
    assert (tmp_path / 'my_drone.png').exists()
    flight = drone_sim(*demo, '--real-time-factor', 3, cwd=tmp_path)
    assert flight.returncode == 0, flight.stdout + flight.stderr


@pytest.mark.parametrize('text', blocks('console'))
def test_commands_print_what_is_shown(text):
    command, shown = text.split('\n', 1)
    assert drone_sim(*command.split()[2:]).stdout == shown
