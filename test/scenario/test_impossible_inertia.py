"""A scenario or a sweep that gives an inertia which no body has says so."""

import pytest

from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from support import scenario_file

SHORT = 'vehicle: f450\nduration: 0.01\n'


@pytest.mark.parametrize(('zz', 'is_warned'), [(0.01, False), (0.1, True)])
def test_a_scenario(tmp_path, caplog, zz, is_warned):
    run_scenario(load_scenario(scenario_file(tmp_path, SHORT), {'inertia.zz': zz}))
    assert ('as in no real body' in caplog.text) == is_warned


def test_a_sweep_counts_them(tmp_path, caplog):
    text = SHORT + 'sweep: {vary: {inertia.zz: [0.01, 0.1, 0.008, 0.02, 0.012]}}'
    run_sweep(load_scenario(scenario_file(tmp_path, text)), tmp_path / 'out', threads=1)
    assert 'in 2 of the first 5 runs' in caplog.text
