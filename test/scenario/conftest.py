import numpy as np
import pytest

from drone_sim.scenario import load_scenario, run_scenario
from support import read_csv, scenario_file


@pytest.fixture
def fly(tmp_path):
    """Run a scenario's text. Return the result, and the log by column."""
    def run(text, **overrides):
        result = run_scenario(load_scenario(scenario_file(tmp_path, text), overrides),
                              tmp_path / 'out', overwrite=True)
        rows = read_csv(tmp_path / 'out' / 'flight.csv')
        return result, {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}

    return run
