"""The tutorial and the reference on users' models show what the package has."""

import re
import runpy
import shutil

import pytest

from drone_sim import extend
from drone_sim.vehicle.loader import vehicle_from_text
from support import ROOT, aloft, quad_text
from support.example_package import EXAMPLE
from support.manual import words_in_code
from support.tutorials import Tutorial

TUTORIAL = (ROOT / 'docs' / 'tutorials' / 'your_model.md').read_text('utf-8')
REFERENCE = (ROOT / 'docs' / 'own-models.md').read_text('utf-8')


def test_the_tutorial_prints_what_it_shows(tmp_path, example_package):
    tutorial = Tutorial('your_model', shutil.copytree(EXAMPLE, tmp_path / 'tether_uwb'))
    for command in ('python hang.py', 'drone-sim info', 'drone-sim run'):
        tutorial.run(command)
    assert tutorial.steps == []


def test_the_tutorials_listings_are_from_the_example():
    listings = re.findall(r'```(?:py|xacro|yaml)\n(.*?)```', TUTORIAL, re.S)
    names = ('tether_uwb/tether.py', 'tether_uwb/uwb.py', 'setup.py', 'tethered_quad.urdf.xacro',
             'on_a_tether.yaml')
    for listing, name in zip(listings, names, strict=True):
        assert listing in (EXAMPLE / name).read_text('utf-8')


def test_the_springs_of_the_reference_pull(tmp_path):
    (tmp_path / 'springs.py').write_text(re.search(r'```py\n(.*?)```', REFERENCE, re.S)[1])
    names = runpy.run_path(str(tmp_path / 'springs.py'), vars(extend))
    text = quad_text('<spring anchor="1 0 100" stiffness="2"/><spring stiffness="0.01"/>')
    sim = aloft(vehicle_from_text(text, 'quad.urdf', models=[names['SPRINGS']]))
    assert sim.state.specific_force[0] == pytest.approx([2, 0, -1])


def test_the_reference_shows_every_name():
    assert set(extend.__all__) - words_in_code(ROOT / 'docs' / 'own-models.md') == set()
