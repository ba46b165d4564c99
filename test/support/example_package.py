"""The example package with a tether and a UWB sensor, installed as its user would."""

import os
import shutil
import sys

import pytest

from drone_sim.vehicle.added_models import INSTALLED
from support import ROOT, need, run_python

EXAMPLE = ROOT / 'examples' / 'tether_uwb'
TETHERED_QUAD = EXAMPLE / 'tethered_quad.urdf.xacro'


def forget_entry_points():
    vars(INSTALLED).pop('_entry_points', None)


@pytest.fixture(scope='session')
def example_site(tmp_path_factory):
    need('wheel')
    folder = tmp_path_factory.mktemp('example')
    result = run_python('-m', 'pip', 'install', shutil.copytree(EXAMPLE, folder / 'source'),
                        '--prefix', folder, '--no-deps', '--no-index', '--no-build-isolation')
    assert result.returncode == 0, result.stderr
    return next(folder.glob('lib*/python*/*-packages'))


@pytest.fixture
def example_package(example_site, monkeypatch):
    """For this process, and for all that it starts."""
    monkeypatch.setattr(sys, 'path', [*sys.path, str(example_site)])
    monkeypatch.setenv('PYTHONPATH', os.pathsep.join(
        filter(None, [os.getenv('PYTHONPATH'), str(example_site)])))
    forget_entry_points()
    yield example_site
    forget_entry_points()
