"""Scripted flight tests: events and expectations, logs, reports and sweeps."""

from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.outcome import Check, Result
from drone_sim.scenario.reading.reader import load_scenario
from drone_sim.scenario.run import run_scenario
from drone_sim.scenario.sweeps.report import Summary
from drone_sim.scenario.sweeps.run import run_sweep

__all__ = ['Check', 'Result', 'Scenario', 'Summary', 'load_scenario', 'run_scenario',
           'run_sweep']
