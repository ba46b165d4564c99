"""drone-sim setup, with the real pip and no network, and the messages that lead to it."""

import json
import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from drone_sim.errors import install_hint
from support import ADDITIONS, ROOT, need, run_python

PYTHON = f'python{sys.version_info.major}.{sys.version_info.minor}'
INSTALLED = [('numpy', '1.21.5'), ('llvmlite', '0.38'), ('casadi', '3.5'), ('jax', '0.1')]
OFFERED = [('numpy', '2.0'), ('llvmlite', '0.45'), ('plotly', '5.4'), ('casadi', '3.6', 'numpy'),
           ('casadi', '3.7', 'numpy>=2'), ('jax', '0.6', 'numpy>=2')]
VERSIONS = ('import drone_sim, casadi, llvmlite, numpy;'
            'print(casadi.version, llvmlite.version, numpy.version)')


def write_wheel(folder, name, version, *needs):
    path, info = folder / f'{name}-{version}-py3-none-any.whl', f'{name}-{version}.dist-info'
    with zipfile.ZipFile(path, 'w') as wheel:
        wheel.writestr(f'{name}.py', f'version = "{version}"')
        wheel.writestr(f'{info}/WHEEL', 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n')
        wheel.writestr(f'{info}/RECORD', f'{name}.py,,\n{info}/METADATA,,\n')
        wheel.writestr(f'{info}/METADATA', '\n'.join([
            'Metadata-Version: 2.1', f'Name: {name}', f'Version: {version}',
            *(f'Requires-Dist: {needed}' for needed in needs)]))
    return path


@pytest.fixture
def system(tmp_path):
    """Run the Python that is outside any virtual environment, with a few old packages."""
    packages = tmp_path / 'user' / 'lib' / PYTHON / 'site-packages'
    for folder in (packages, tmp_path / 'index'):
        folder.mkdir(parents=True)
    for package in INSTALLED:
        zipfile.ZipFile(write_wheel(tmp_path, *package)).extractall(packages)
    for package in OFFERED:
        write_wheel(tmp_path / 'index', *package)
    (packages / 'pip').symlink_to(Path(need('pip').__file__).parent)
    variables = {'PYTHONPATH': ROOT, 'PYTHONUSERBASE': tmp_path / 'user', 'HOME': tmp_path,
                 'PIP_CONFIG_FILE': os.devnull, 'PIP_NO_INDEX': '1',
                 'PIP_FIND_LINKS': tmp_path / 'index',
                 'PIP_USER': '1'}  # A user's setting must not send anything elsewhere.

    def run(*words, python=Path(sys.base_prefix, 'bin', PYTHON)):
        return subprocess.run([python, *words], env=variables, cwd=tmp_path, text=True,
                              capture_output=True, check=False)

    return run


def test_beside_a_system_it_adds_what_suits_that_numpy_and_changes_nothing(system, tmp_path):
    result = system('-m', 'drone_sim', 'setup', 'casadi')
    assert result.returncode == 0, result.stderr
    assert system('-c', VERSIONS).stdout.split() == ['3.6', '0.45', '1.21.5']
    assert system('-c', VERSIONS.replace('drone_sim,', '')).stdout.split() == [
        '3.5', '0.38', '1.21.5']
    # Programs that pip installs there, such as Dask's workers, start with this Python.
    (private,) = tmp_path.glob('.local/share/drone_sim/*/bin/python')
    assert system('-c', VERSIONS, python=private).stdout.split() == ['3.6', '0.45', '1.21.5']


def test_an_extra_that_needs_another_numpy_is_refused(system, tmp_path):
    result = system('-m', 'drone_sim', 'setup', 'jax')
    assert result.returncode == 2 and 'a newer numpy than 1.21.5' in result.stderr
    assert not list(tmp_path.glob('.local/**/*.dist-info'))


def test_in_a_virtual_environment_it_installs_there(system, tmp_path):
    system('-m', 'venv', '--without-pip', '--system-site-packages', 'venv')
    result = system('-m', 'drone_sim', 'setup', python=tmp_path / 'venv' / 'bin' / 'python')
    assert result.returncode == 0, result.stderr
    assert {path.name for path in tmp_path.glob('venv/**/*.dist-info')} == {
        'llvmlite-0.45.dist-info', 'plotly-5.4.dist-info'}
    assert not (tmp_path / '.local').exists()


@pytest.mark.parametrize(('extra', 'said'), [('veiw', 'Did you mean "view"?'),
                                             ('ros', 'need a virtual environment')])
def test_a_wrong_extra_is_refused_before_anything_is_made(system, tmp_path, extra, said):
    result = system('-m', 'drone_sim', 'setup', extra)
    assert result.returncode == 2 and said in result.stderr
    assert not (tmp_path / '.local').exists()


@pytest.mark.parametrize(('installer', 'command'), [
    ('pip', [sys.executable, '-m', 'pip', 'install']),
    ('uv', ['uv', 'pip', 'install', '--python', sys.executable])])
def test_an_editable_checkout_stays_editable(tmp_path, monkeypatch, installer, command):
    info = tmp_path / 'drone_sim-1.dist-info'
    info.mkdir()
    (info / 'INSTALLER').write_text(installer)
    (info / 'direct_url.json').write_text(
        json.dumps({'url': ROOT.as_uri(), 'dir_info': {'editable': True}}))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, 'prefix', '/')  # so that numpy is this environment's own
    assert shlex.split(install_hint('view').partition('run: ')[2]) == [
        *command, '-e', f'{ROOT}[view]']
    monkeypatch.setattr(sys, 'prefix', str(tmp_path))
    assert install_hint('view').endswith(' setup view')
    for name in ('prefix', 'base_prefix'):  # A system's Python holds the system's numpy.
        monkeypatch.setattr(sys, name, '/')
    assert install_hint('view').endswith(' setup view')


@pytest.mark.parametrize(('module', 'extra', 'words'), [
    ('viser', 'view', 'view'), ('pybullet', 'pybullet', 'view --window'),
    ('viser', 'view', 'run gust --view'), ('mcap', 'bag', 'run gust --bag --output out'),
    ('distributed', 'dask', 'sweep gust --output out --scheduler inproc://none'),
    ('matplotlib', 'plot', 'info --plot a.png'), ('pymavlink', 'autopilot', 'sitl px4'),
    ('viser', 'view', 'sitl betaflight --view'), ('pyulog', 'fit', 'replay f450 LOG'),
    ('scipy', 'fit', 'fit flight f450 LOG --output a.urdf')])
def test_a_missing_extra_is_named_before_anything_is_compiled(tmp_path, module, extra, words):
    words = words.replace('LOG', shlex.quote(str(ADDITIONS / 'logs' / 'px4.ulg')))
    result = run_python(
        '-c', f'import sys; sys.modules["{module}"] = None; import drone_sim.__main__',
        *shlex.split(words), cwd=tmp_path, env={**os.environ, 'DRONE_SIM_CACHE': 'cache'})
    assert result.returncode == 2 and result.stderr.strip().endswith(install_hint(extra))
    assert not list(tmp_path.glob('cache/**/*.*'))


def test_the_command_that_completes_ros_works_without_an_activated_environment():
    result = run_python('-c', 'import sys; sys.modules["rclpy"] = None; import drone_sim.__main__',
                        'setup-ros')
    *program, verb = shlex.split(result.stderr.rpartition('&&')[2])
    assert (result.returncode, verb) == (2, 'setup-ros')
    subprocess.run([*program, '--version'], env={**os.environ, 'PATH': ''}, check=True)
