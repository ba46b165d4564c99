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
    assert [part for each in quoted for part in each.split('…') if part.strip() not in texts] == []


def test_the_figure_has_each_presets_order_and_spins():
    groups = ElementTree.parse(DOCS / 'images' / 'frames.svg').findall('{*}g')
    assert len(groups) == 2
    for group in groups:
        discs = group.findall('{*}circle')
        numbers = {(each.get('x'), int(each.get('y')) - 4): each.text
                   for each in group.findall('{*}text')}
        assert [numbers[each.get('cx'), int(each.get('cy'))] for each in discs] == [*'0123']
        # The nose points up the page, so x is up and y is to the left.
        places = -np.array([[float(each.get('cy')), float(each.get('cx'))] for each in discs])
        for preset in group.get('class').split():
            rotors = load_vehicle(preset).rotors
            assert [each.get('class') for each in discs] == [each.spin for each in rotors]
            assert (np.sign(places - places.mean(axis=0))
                    == np.sign([each.position[:2] for each in rotors])).all()
