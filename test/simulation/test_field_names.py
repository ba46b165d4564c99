"""Only the simulation and the layers under it know the tiles' fields by their names."""

import ast

import pytest

from support import ROOT

# An export runs the models on symbols, so it is kernel code itself.
MAY_KNOW = {'kernel', 'physics', 'simulation', 'export'}
WAYS_IN = {'tiles', 'executive', 'placer'}


def reaches(text):
    """The lines that take hold of a batch's tiles, or that ask a handle for a field."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Attribute) and node.attr in WAYS_IN:
            yield node.lineno
        elif isinstance(node, ast.Call) and getattr(node.func, 'attr', '') == 'field':
            if ast.unparse(node.func) != 'dataclasses.field':
                yield node.lineno
        elif isinstance(node, ast.ImportFrom) and any(
                name.name in ('tiles_for', 'Executive') for name in node.names):
            yield node.lineno


def test_no_other_package_reaches_for_a_field():
    package = ROOT / 'drone_sim'
    found = [f'{path.relative_to(package)}:{line}' for path in sorted(package.rglob('*.py'))
             if path.relative_to(package).parts[0] not in MAY_KNOW
             for line in reaches(path.read_text('utf-8'))]
    assert found == []


@pytest.mark.parametrize('line', [
    "sim.batch.tiles.read('mass')", "handle.field('mass')", 'batch.executive.settle()',
    'from drone_sim.simulation.running.loading import tiles_for'])
def test_that_check_finds_one(line):
    assert list(reaches(line)) == [1]
