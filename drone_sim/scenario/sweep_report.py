"""What a sweep shows: the pass rate, the envelope, and the parameters that matter most."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.display.page import write_page
from drone_sim.quantity import XYZ, Array
from drone_sim.scenario.definition import Scenario, unit_of
from drone_sim.scenario.junit import write_junit
from drone_sim.scenario.staging import draw
from drone_sim.scenario.sweep_part import Part, sample_steps

_Z_95, _BINS, _LISTED_FAILURES, _DRAWN_FAILURES = 1.959964, 10, 20, 30


@dataclass(frozen=True)
class Summary:
    """`importance` is the share of the variance of passing that each parameter explains alone."""

    runs: int
    passes: int
    errors: int
    interval: tuple[float, float]  # of the pass rate, at 95%
    importance: dict[str, float]
    failures: tuple[tuple[int, str], ...]  # the first few runs that failed, and why

    def __str__(self) -> str:
        low, high = self.interval
        stopped = f'; {self.errors} stopped short' * (self.errors > 0)
        return (f'{self.passes} of {self.runs} runs passed: {self.passes / self.runs:.1%} (95% '
                f'interval {low:.1%} to {high:.1%}){stopped}')


def wilson_interval(passes: int, runs: int) -> tuple[float, float]:
    spread = _Z_95 * math.sqrt(passes * (runs - passes) / runs + _Z_95**2 / 4)
    middle, total = passes + _Z_95**2 / 2, runs + _Z_95**2
    return max((middle - spread) / total, 0.0), min((middle + spread) / total, 1.0)


def _effect(values: Array, passed: Any) -> dict[str, Any]:
    """The pass rate in bins of a parameter, and the variance that they explain beyond chance."""
    edges = np.unique(values)
    if len(edges) > 2 * _BINS:
        edges = np.quantile(values, np.arange(_BINS) / _BINS)
    _, bins, counts = np.unique(np.searchsorted(edges, values, 'right'), return_inverse=True,
                                return_counts=True)
    rates, share = np.bincount(bins, passed) / counts, 0.0
    if passed.var() > 0 and len(values) > len(counts):
        within = (counts * rates * (1 - rates)).sum() / (len(values) - len(counts))
        share = max(0.0, 1 - within / passed.var(ddof=1))
    return {'share': float(share), 'values': np.bincount(bins, values) / counts,
            'rates': 100 * rates}


def summarise(scenario: Scenario, parts: Iterable[Part], page: Path, junit: Path) -> Summary:
    kept: dict[str, list[Any]] = {name: [] for name in (
        'passed', 'stopped', 'checks', 'lowest', 'highest', 'traces', 'traces_passed')}
    failures: list[tuple[int, str]] = []
    runs = 0
    for part in parts:
        for name, arrays in kept.items():
            arrays.append(part[name])
        failures += [(runs + int(index), str(part['failure'][index])) for index in
                     np.flatnonzero(~part['passed'])[:_LISTED_FAILURES - len(failures)]]
        runs += len(part['passed'])
    passed, stopped, checks, traces, traces_passed = (np.concatenate(kept[name]) for name in (
        'passed', 'stopped', 'checks', 'traces', 'traces_passed'))
    effects = sorted(({'name': name, 'unit': unit_of(scenario, name), **_effect(values, passed)}
                      for name, values in draw(scenario, range(runs)).items()),
                     key=lambda effect: -effect['share'])
    summary = Summary(runs, int(passed.sum()), int(stopped.sum()),
                      wilson_interval(int(passed.sum()), runs),
                      {effect['name']: effect['share'] for effect in effects}, tuple(failures))

    cases = [(each.name, f'failed in {failed} of {runs} runs' * (failed > 0))
             for each, failed
             in zip(scenario.expectations, (~checks).sum(axis=0).tolist(), strict=True)]
    write_junit(junit, scenario.name, cases,
                f'{summary.errors} of {runs} runs stopped short' * (summary.errors > 0))
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')  # about times at which every run has ended
        bands = [np.fmin.reduce(kept['lowest']), *np.nanpercentile(traces, [5, 50, 95], axis=0),
                 np.fmax.reduce(kept['highest'])]
    write_page(page, ['sweep'], {
        'name': scenario.name, 'passed': summary.passes == runs, 'verdict': str(summary),
        'about': f'{scenario.vehicle.name}; {scenario.duration:g} s each; seed {scenario.seed}',
        'checks': [{'name': name, 'passed': not why, 'detail': why} for name, why in cases],
        'times': np.array(sample_steps(scenario)) / scenario.rate, 'effects': effects,
        'envelopes': [{'name': f'position.{axis}', 'bands': [band[:, index] for band in bands],
                       'failed': traces[~traces_passed][:_DRAWN_FAILURES, :, index]}
                      for index, axis in enumerate(XYZ)],
        'failures': failures})
    return summary
