"""A part of a sweep: some runs, flown as one batch. It is what workers do, and what is saved."""

import contextlib
import threading
from typing import Any

import numpy as np

from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director
from drone_sim.scenario.staging import draw, stage

Part = dict[str, Any]  # of arrays: numbers, truths or texts
PART_NAMES = ('passed', 'stopped', 'checks', 'failure', 'end_time', 'final', 'lowest', 'highest',
              'traces', 'traces_passed', 'varied', 'expectations', 'fired')

_MOST_RUNS, _SAMPLES, _TRACES_IN_ALL = 1024, 60, 2000


def split(scenario: Scenario) -> list[range]:
    total = scenario.total_runs
    is_alone = scenario.autopilot or not scenario.is_batched
    size = 1 if is_alone else min(_MOST_RUNS, 32 * -(-total // (32 * 16)))
    return [range(first, min(first + size, total)) for first in range(0, total, size)]


def sample_steps(scenario: Scenario) -> list[int]:
    return sorted({round(scenario.steps * n / _SAMPLES) for n in range(_SAMPLES + 1)})


def fly_part(scenario: Scenario, runs: range, stop: threading.Event | None = None) -> Part:
    with contextlib.closing(stage(scenario, runs, stop=stop)) as director:
        return _fly(scenario, director, runs, stop)


def _fly(
    scenario: Scenario, director: Director, runs: range, stop: threading.Event | None,
) -> Part:
    positions = []
    for step in sample_steps(scenario):
        while director.step < step and not director.is_over:
            if stop and stop.is_set():
                return {}
            director.advance(min(step, director.step + director.steps_at_once))
        is_over = director.runs.end_times < step / scenario.rate
        positions.append(np.where(is_over[:, None], np.nan,
                                  director.batch.state.position[:len(runs)]))
    results = [director.result(index) for index in range(len(runs))]
    traces = np.stack(positions, axis=1)
    traces[[bool(result.error) for result in results]] = np.nan
    is_kept = np.array(runs) % -(-scenario.total_runs // _TRACES_IN_ALL) == 0
    passed = np.array([result.passed for result in results])
    return {
        'passed': passed, 'stopped': np.array([bool(result.error) for result in results]),
        'checks': np.array([[check.passed for check in result.checks] for result in results],
                           bool),
        'failure': np.array([result.error or next(
            (str(check) for check in result.checks if not check.passed), '')
                             for result in results]),
        'end_time': np.array([result.end_time for result in results]),
        'final': np.array([list(result.final.values()) for result in results], float),
        'lowest': np.fmin.reduce(traces), 'highest': np.fmax.reduce(traces),
        'traces': traces[is_kept], 'traces_passed': passed[is_kept],
        'fired': director.runs.firings > 0,
        'varied': np.reshape(list(draw(scenario, runs).values()), (-1, len(runs))).T,
        'expectations': np.array([expectation.name for expectation in scenario.expectations], str),
    }


def with_present_names(scenario: Scenario, part: Part) -> Part:
    """Expectations may have been renamed, or written otherwise, since the part was flown."""
    failures = part['failure'].tolist()
    for run in np.flatnonzero(~part['passed'] & ~part['stopped']):
        first = part['checks'][run].argmin()
        detail = failures[run].removeprefix(part['expectations'][first])
        failures[run] = scenario.expectations[first].name + detail
    return {**part, 'failure': np.array(failures)}
