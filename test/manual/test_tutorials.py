import os
import re
import shutil

import pytest

from drone_sim import load_vehicle
from drone_sim.scenario import load_scenario
from support import ROOT, need, need_firmware, need_program, shared_file
from support.tutorials import Tutorial, agrees

FASTER = ('--real-time-factor', 3)
# How far off the demo is depends on when its requests arrive.
CENTIMETRES = {r'([\d.]+) cm': 1.8}


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """It opens a tutorial, of which the test has to run every command."""
    monkeypatch.setenv('ROS_LOG_DIR', str(tmp_path))
    monkeypatch.setenv('PYTHONUNBUFFERED', '1')  # as on a terminal, for the order of the lines
    opened = []

    def open_page(name):
        opened.append(Tutorial(name, tmp_path))
        return opened[-1]

    yield open_page
    assert [step for tutorial in opened for step in tutorial.steps] == []


def test_first_flight(domain, follow, tmp_path):
    need('tf2_msgs'), need('viser')
    tutorial = follow('first_flight')
    demo = tutorial.run('drone-sim demo', *FASTER, near=CENTIMETRES)
    assert 0 < max(map(float, re.findall(r'([\d.]+) cm', demo))) < 2
    for stage in ('taking off', 'figure of eight', 'landing'):
        assert f' left  {stage}\n' in demo
    assert need('matplotlib.image').imread(tmp_path / 'demo_flight.png').std() > 0.05
    with tutorial.running('simulator_node'):
        tutorial.run('python hop.py', near={r'([\d.]+) m/s': 0.25})


def test_your_drone(domain, follow, tmp_path):
    need('tf2_msgs'), need('matplotlib')
    tutorial = follow('your_drone')
    assert 'warning' not in tutorial.run('drone-sim info')
    assert (tmp_path / 'my_drone.png').exists()
    tutorial.run('drone-sim demo', *FASTER, near=CENTIMETRES)


def test_your_controller(domain, follow):
    need('tf2_msgs')
    tutorial = follow('your_controller')
    with tutorial.running('simulator_node'):
        tutorial.run('python hold_height.py')


def test_your_package(follow, tmp_path, monkeypatch):
    need('tf2_msgs'), need('scipy')
    monkeypatch.setenv('PATH', os.path.dirname(need_program('colcon')), prepend=os.pathsep)
    shutil.copytree(ROOT / 'examples' / 'my_drone', tmp_path / 'src' / 'my_drone')
    tutorial = follow('your_package')
    tutorial.run('colcon build')
    tutorial.run('colcon test')
    assert 'Summary: 0 tests' not in tutorial.run('colcon test-result')
    for name in ('lib/my_drone/estimator', 'lib/my_drone/controller',
                 'share/my_drone/launch/flight.launch.py'):
        assert (tmp_path / 'install' / 'my_drone' / name).is_file()


def test_autopilots_first_step_needs_no_log_and_no_firmware(tmp_path, monkeypatch):
    need('pygeomag')
    monkeypatch.setenv('PYTHONUNBUFFERED', '1')
    tutorial = Tutorial('autopilot', tmp_path)
    tutorial.run('drone-sim sitl')
    tutorial.run('grep')


def test_autopilots_flight_test_can_be_read(tmp_path):
    need('pymavlink')
    Tutorial('autopilot', tmp_path)
    (tmp_path / 'fitted.urdf').write_text(load_vehicle(tmp_path / 'guess.urdf.xacro').urdf)
    assert load_scenario(tmp_path / 'tuning.yaml').autopilot.firmware == 'px4'


def test_autopilot(follow, tmp_path, monkeypatch):
    need_firmware('px4')
    if not (log := shared_file('flights/ekf_failure.ulg')).is_file():
        pytest.skip(f'the log that the tutorial downloads is not at {log}')
    shutil.copy(log, tmp_path)
    monkeypatch.setenv('PATH', os.path.dirname(need_program('ulog_params')), prepend=os.pathsep)
    tutorial = follow('autopilot')
    for start in ('drone-sim sitl', 'grep', 'drone-sim fit', 'ulog_params', 'grep'):
        tutorial.run(start)
    tutorial.run('drone-sim run', status=1,
                 near={r'([\d.]+) s: PX4: Landing detected': 3, r'at t = ([\d.]+) s': 3})
    tutorial.run('drone-sim run', near={r'([\d.]+) s of flight': 3})


def test_every_tutorial_has_its_test():
    tests = ''.join(path.read_text('utf-8') for path in (ROOT / 'test').rglob('test_*.py'))
    followed = set(re.findall(r"(?:follow|Tutorial)\('(\w+)'", tests))
    assert {page.stem for page in (ROOT / 'docs' / 'tutorials').iterdir()} == followed


@pytest.mark.parametrize(('printed', 'is_alike'), [
    ('at /a/b.urdf\n1.0 cm\nend\n', True), ('at /b.urdf\nmore\n1.4 cm\nend\n', True),
    ('at /a/b.urdf\n1.6 cm\nend\n', False), ('at /a/b.sdf\n1.0 cm\nend\n', False),
    ('at /a/b.urdf\n1.0 cm\n', False), ('at /a/b.urdf\n1.0 cm\nend\nwarning\n', False),
    ('at /a/b.urdf\nend\n', False)])
def test_output_that_differs_from_what_is_shown_is_noticed(printed, is_alike):
    assert agrees(printed, 'at .../b.urdf\n...\n1.0 cm\nend\n', {r'([\d.]+) cm': 0.5}) == is_alike
