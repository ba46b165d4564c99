"""What a sweep shows: the pass rate, the envelope, and the parameters that matter most."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drone_sim.display.page import write_page
from drone_sim.quantity import XYZ, Array, Mask
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.junit import write_junit
from drone_sim.scenario.rerun import command_for, overrides_text, values_text
from drone_sim.scenario.staging import draw
from drone_sim.scenario.sweeps.importance import Effect, effect_of, failing_range
from drone_sim.scenario.sweeps.part import Part, sample_steps
from drone_sim.simulation.properties import unit_of

_NOTABLE = 0.02  # the least importance that is worth a word
_Z_95, _LISTED_FAILURES, _DRAWN_FAILURES, _DRAWN_RUNS = 1.959964, 20, 30, 1000
_BY_RUN = ('passed', 'stopped', 'checks', 'traces', 'traces_passed', 'fired')
_FEWEST = 5  # passes, and failures, from which importance means something


@dataclass(frozen=True)
class Summary:
    """`importance` is the share of the variance of passing that each parameter explains alone."""

    runs: int
    passes: int
    errors: int  # runs that stopped short, as by diverging; they count as failed
    interval: tuple[float, float]  # of the pass rate, at 95%
    importance: dict[str, float]
    failures: tuple[tuple[int, str], ...]  # the first few runs that failed, and why
    findings: tuple[str, ...] = ()  # where it fails, in words
    notes: tuple[str, ...] = ()  # on events that never fired in some runs

    def __str__(self) -> str:
        low, high = self.interval
        stopped = f'; {self.errors} stopped short' if self.errors else ''
        return (f'{self.passes} of {self.runs} runs passed: {self.passes / self.runs:.1%} (95% '
                f'interval {low:.1%} to {high:.1%}){stopped}')


def wilson_interval(passes: int, runs: int) -> tuple[float, float]:
    spread = _Z_95 * math.sqrt(passes * (runs - passes) / runs + _Z_95**2 / 4)
    middle, total = passes + _Z_95**2 / 2, runs + _Z_95**2
    return max((middle - spread) / total, 0.0), min((middle + spread) / total, 1.0)


def _findings(scenario: Scenario, drawn: dict[str, Array], effects: dict[str, Effect],
              passed: Mask) -> list[str]:
    if passed.all() or not passed.any() or not effects:
        return []
    name = next(iter(effects))
    where = failing_range(name, unit_of(scenario.vehicle, name), drawn[name], passed)
    if _are_few(passed):
        return [f'With {(~passed).sum()} failed and {passed.sum()} passed, these are too few runs '
                f'to say what matters; add --runs. The best guess is {name}.', where]
    shares = ', '.join(f'{name} explains {effect.share:.0%}' for name, effect in effects.items()
                       if effect.share >= _NOTABLE)
    if not shares:
        return ['No parameter explains the failures by itself.']
    return [f'Of what passes and fails, {shares}.', where]


def _unfired(scenario: Scenario, fired: Mask) -> list[str]:
    counts = (~fired).sum(axis=0)
    return [f'The event "{event.name}" never fired in {count} of {len(fired)} runs.'
            for event, count in zip(scenario.events, counts, strict=True) if count]


def _are_few(passed: Mask) -> bool:
    return bool(min(passed.sum(), (~passed).sum()) < _FEWEST)


def summarise(scenario: Scenario, parts: Iterable[Part], page: Path, junit: Path) -> Summary:
    kept: list[Part] = []
    failures: list[tuple[int, str]] = []
    runs = 0
    for part in parts:
        kept.append({name: part[name] for name in (*_BY_RUN, 'lowest', 'highest')})
        for index in np.flatnonzero(~part['passed'])[:_LISTED_FAILURES - len(failures)]:
            failures.append((runs + int(index), str(part['failure'][index])))
        runs += len(part['passed'])
    passed, stopped, checks, traces, traces_passed, fired = (
        np.concatenate([part[name] for part in kept]) for name in _BY_RUN)
    drawn = draw(scenario, range(runs))
    effects = dict(sorted(((name, effect_of(values, passed)) for name, values in drawn.items()),
                          key=lambda item: (-item[1].share, -item[1].at_threshold)))
    summary = Summary(runs, int(passed.sum()), int(stopped.sum()),
                      wilson_interval(int(passed.sum()), runs),
                      {name: effect.share for name, effect in effects.items()}, tuple(failures),
                      tuple(_findings(scenario, drawn, effects, passed)),
                      tuple(_unfired(scenario, fired)))
    # Failures may be rare, so they are thinned by themselves.
    dots = np.sort(np.concatenate([group[::len(group) // _DRAWN_RUNS + 1] for group in (
        np.flatnonzero(passed), np.flatnonzero(~passed))]))

    cases = [(expectation.name, f'failed in {failed} of {runs} runs' if failed else '')
             for expectation, failed in zip(scenario.expectations, (~checks).sum(0), strict=True)]
    write_junit(junit, scenario.name, cases,
                f'{summary.errors} of {runs} runs stopped short' if summary.errors else '')
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')  # about times at which every run has ended
        bands = [np.fmin.reduce([part['lowest'] for part in kept]),
                 *np.nanpercentile(traces, [5, 50, 95], axis=0),
                 np.fmax.reduce([part['highest'] for part in kept])]
    write_page(page, ['sweep'], {
        'name': scenario.name, 'passed': summary.passes == runs, 'verdict': str(summary),
        'about': [f'{scenario.vehicle.name}; {scenario.duration:g} s each; seed {scenario.seed}',
                  *overrides_text(scenario)],
        'checks': [{'name': name, 'condition': expectation.text, 'passed': not why, 'detail': why}
                   for expectation, (name, why) in zip(scenario.expectations, cases, strict=True)],
        'notes': summary.notes,
        'times': np.array(sample_steps(scenario)) / scenario.rate, 'findings': summary.findings,
        'runs': dots, 'runs_passed': passed[dots],
        'effects': [{'name': name, 'unit': unit_of(scenario.vehicle, name),
                     'groups': effect.groups, 'share': None if _are_few(passed) else effect.share,
                     'values': drawn[name][dots]} for name, effect in effects.items()],
        'envelopes': [{'name': f'position.{axis}', 'bands': [band[:, index] for band in bands],
                       'failed': traces[~traces_passed][:_DRAWN_FAILURES, :, index]}
                      for index, axis in enumerate(XYZ)],
        'failures': [{'run': run, 'why': why, 'command': command_for(scenario, run),
                      'values': values_text(scenario, {name: drawn[name][run] for name in drawn})}
                     for run, why in failures]})
    return summary
