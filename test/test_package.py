import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import ROOT, need, need_program, run_python

LAYERS = ['files', 'kernel', 'vehicle', 'world', 'physics', 'simulation', 'control', 'analysis',
          'export', 'messages', 'autopilot', 'logs', 'display', 'scenario', 'fit', 'rl', 'ros',
          'cli']
SOURCES = [*(ROOT / 'drone_sim').rglob('*.py'), *(ROOT / 'launch').glob('*.py')]
HINT = 'from drone_sim.errors import install_hint; print(install_hint("view"))'
FIND_DATA = """
import importlib.metadata, json, drone_sim
from drone_sim.share import share_directory
mass = drone_sim.load_vehicle('f450').mass
installed = importlib.metadata.distribution('drone_sim')
offered = [f'{point.group} {point.name}' for point in installed.entry_points]
print(json.dumps([drone_sim.__file__, str(installed.locate_file('')), str(share_directory()), mass,
                  offered]))
"""


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split('.') for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split('.'), alias.name] for alias in node.names)


def test_a_layer_imports_only_those_above_it_and_only_ros_imports_rclpy():
    for path in (ROOT / 'drone_sim').glob('*/**/*.py'):
        layer = path.relative_to(ROOT).parts[1]
        for top, *rest in imports(path):
            if top == 'drone_sim' and rest and rest[0] in LAYERS:
                assert LAYERS.index(rest[0]) <= LAYERS.index(layer), path
            assert layer == 'ros' or not top.endswith(('rclpy', '_msgs', '_interfaces')), path


def test_nothing_reaches_into_the_private_attributes_of_another_object():
    for path in SOURCES:
        reached = {node.attr for node in ast.walk(ast.parse(path.read_bytes()))
                   if isinstance(node, ast.Attribute) and re.fullmatch('_[a-z_]*[a-z]', node.attr)
                   and ast.unparse(node.value) not in ('self', 'super()')}
        # These two are the standard library's.
        assert reached <= {'_exit', '_negative_number_matcher'}, path


def test_importing_and_loading_need_nothing_heavy():
    loaded = run_python('-c', 'import sys; from drone_sim import *; load_vehicle("f450");'
                              'print(*sys.modules)').stdout.split()
    assert 'xacro' in loaded and not {'rclpy', 'llvmlite', 'matplotlib', 'scipy'} & set(loaded)


def test_the_manifest_declares_all_that_is_imported():
    declared = {tag.text for tag in ElementTree.parse(ROOT / 'package.xml').iter('exec_depend')}
    # llvmlite comes from drone-sim setup, pytest loads its plug-in, and the others are optional.
    used = {parts[0] for path in SOURCES for parts in imports(path)} - {
        *sys.stdlib_module_names, 'drone_sim', 'llvmlite', 'pytest', 'gymnasium', 'pymavlink',
        'viser', 'websockets', 'msgspec'}
    assert {name for name in used if not {name, f'python3-{name}'} & declared} == set()


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(ROOT, tmp_path / 'src' / 'drone_sim', ignore=shutil.ignore_patterns(
        '.*', 'build', 'install', 'log', '*.egg-info', '__pycache__'))


def assert_is_installed(prefix, executables):
    site = next(prefix.glob('lib*/python*/*-packages'))
    environment = {**os.environ, 'PYTHONPATH': os.pathsep.join(
        filter(None, [str(site), os.getenv('PYTHONPATH')]))}
    result = run_python('-c', FIND_DATA, cwd=prefix, env=environment)
    code, metadata, share, mass, offered = json.loads(result.stdout)
    assert Path(code).is_relative_to(prefix) and mass == pytest.approx(1)
    assert Path(metadata).is_relative_to(prefix)
    assert {'drone_sim.firmwares px4', 'drone_sim.log_formats csv'} <= {*offered}
    assert Path(share) == prefix / 'share' / 'drone_sim'
    for name in ('urdf/families/airsim.xacro', 'config/sim.rviz', 'launch/sim.launch.py',
                 'config/scenarios/gust.yaml', '../ament_index/resource_index/packages/drone_sim',
                 'package.xml'):
        assert Path(share, name).is_file()
    assert (site / 'drone_sim' / 'display' / 'assets' / 'page.html').is_file()
    assert (site / 'drone_sim/ros/transport/definitions/tf2_msgs/msg/TFMessage.msg').is_file()
    for name in ('drone-sim', 'simulator_node', 'controller_node'):
        assert os.access(prefix / executables / name, os.X_OK)
    return environment


@pytest.mark.parametrize('source', ['wheel', 'git'])
def test_pip_installs_it_with_its_data_and_it_flies(copy, tmp_path, domain, source):
    need('wheel')

    def pip(*arguments):
        result = run_python('-m', 'pip', *arguments, '--no-deps', '--no-index',
                            '--no-build-isolation')
        assert result.returncode == 0, result.stderr

    if source == 'wheel':
        pip('wheel', copy, '--wheel-dir', tmp_path)
        (target,) = tmp_path.glob('*.whl')
    else:
        target = f'drone_sim[plot] @ git+file://localhost{copy}@main'
        for words in ('init -b main', 'add .',
                      '-c user.name=test -c user.email=test@invalid commit -m a'):
            subprocess.run([need_program('git'), *words.split()], cwd=copy, check=True,
                           capture_output=True)
    pip('install', target, '--ignore-installed', '--prefix', tmp_path / 'prefix')
    environment = assert_is_installed(tmp_path / 'prefix', 'bin')
    origin = f"'{target}[view]'" if source == 'wheel' else f'[view] @ git+file://localhost{copy}@'
    hint = run_python('-c', HINT, cwd=tmp_path, env=environment).stdout
    assert ' -m pip install ' in hint and origin in hint
    commands = ['run rotor_failure --set duration=0.2 --output out']
    if source == 'wheel':
        need('tf2_msgs')
        commands.append('demo --real-time-factor 10')
    for words in commands:
        result = run_python(tmp_path / 'prefix' / 'bin' / 'drone-sim', *words.split(),
                            cwd=tmp_path, env=environment)
        assert result.returncode == 0, result.stdout + result.stderr
    assert (tmp_path / 'out' / 'report.html').is_file()


def test_colcon_builds_and_tests_it(copy, tmp_path):
    # Only some of the tests, or this one would start itself.
    for words in ('build', 'test --pytest-args test/vehicle/test_presets.py', 'test-result --all'):
        result = subprocess.run([need_program('colcon'), *words.split()], cwd=tmp_path, text=True,
                                capture_output=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
    assert ' 0 errors, 0 failures' in result.stdout and 'Summary: 0 tests' not in result.stdout
    environment = assert_is_installed(tmp_path / 'install' / 'drone_sim', 'lib/drone_sim')
    assert run_python('-c', HINT, cwd=tmp_path, env=environment).stdout.endswith(
        'run: ros2 run drone_sim drone-sim setup view\n')


def test_the_aeroplane_example_flies_its_square():
    need('scipy')
    legs = re.findall(r'(\S+) m high, at (\S+) m/s, heading (\S+)°',
                      run_python(ROOT / 'examples' / 'fly_aeroplane.py').stdout)
    assert [abs(float(number)) for leg in legs for number in leg] == pytest.approx(
        [60, 15, 0, 60, 15, 90, 50, 15, 180, 50, 15, 90], abs=1)


def test_the_batch_example_runs():
    result = run_python(ROOT / 'examples' / 'batch.py')
    assert float(result.stdout.split()[-3]) < 5
