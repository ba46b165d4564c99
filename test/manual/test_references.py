"""The pages and figures that restate the code agree with it."""

import ast
import re
from xml.etree import ElementTree

import numpy as np

from drone_sim import load_vehicle
from support import ROOT, need, run_python

DOCS = ROOT / 'docs'


def test_the_references_are_current(tmp_path):
    need('scipy'), need('tf2_msgs'), need('actuator_msgs'), need('simulation_interfaces')
    result = run_python('-m', 'tools.reference', tmp_path, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    committed, fresh = ({page.name: page.read_text('utf-8') for page in folder.iterdir()}
                        for folder in (DOCS / 'reference', tmp_path))
    assert committed == fresh, 'Run make docs, and commit docs/reference.'


def test_the_messages_in_troubleshooting_are_the_programs():
    texts = '\n'.join(node.value for path in (ROOT / 'drone_sim').rglob('*.py')
                      for node in ast.walk(ast.parse(path.read_bytes()))
                      if isinstance(node, ast.Constant) and isinstance(node.value, str))
    quoted = re.findall(r'^\| "(.*?)" \|', (DOCS / 'troubleshooting.md').read_text('utf-8'), re.M)
    assert len(quoted) > 15
    assert [part for text in quoted for part in text.split('…') if part.strip() not in texts] == []


def test_the_figure_has_each_presets_order_and_spins():
    groups = ElementTree.parse(DOCS / 'images' / 'frames.svg').findall('{*}g')
    assert len(groups) == 2
    for group in groups:
        discs = group.findall('{*}circle')
        numbers = {(label.get('x'), int(label.get('y')) - 4): label.text
                   for label in group.findall('{*}text')}
        assert [numbers[disc.get('cx'), int(disc.get('cy'))] for disc in discs] == [*'0123']
        # The nose points up the page, so x is up and y is to the left.
        places = -np.array([[float(disc.get('cy')), float(disc.get('cx'))] for disc in discs])
        for preset in group.get('class').split():
            rotors = load_vehicle(preset).rotors
            assert [disc.get('class') for disc in discs] == [rotor.spin for rotor in rotors]
            assert (np.sign(places - places.mean(axis=0))
                    == np.sign([rotor.position[:2] for rotor in rotors])).all()
