"""Scores and estimates, as tables and as a page."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drone_sim.display.page import write_page
from drone_sim.fit.estimate import Estimate
from drone_sim.fit.rollouts import ERRORS, Rollouts
from drone_sim.fit.score import Score, Verdict, scored, short_name
from drone_sim.logs.flights import Flights
from drone_sim.physics.models.motion.report import ANGULAR_VELOCITY, VELOCITY
from drone_sim.quantity import RADPS_PER_RPM, XYZ, Array, Indices
from drone_sim.vehicle import Vehicle

Rows = list[tuple[str, ...]]

HELD = 'state held constant'
_SHOWN_ROLLOUTS = 12
_ESTIMATE_HEAD = ('constant', 'stated', 'fitted', '± one sigma', 'unit', '')
_FAR, _POOR = 'FAR from the stated value', 'poorly determined, but the fit needs it'


def score_rows(scores: Mapping[str, Array], flights: Flights) -> Rows:
    names = scored(flights)
    return [('', *(f'{short_name(name)}, {ERRORS[name]}' for name in names)),
            *((label, *(f'{error:.4g}' if math.isfinite(error) else 'diverged'
                        for error in errors[-len(names):])) for label, errors in scores.items())]


def delay_rows(flights: Flights, delays: Sequence[float]) -> Rows:
    return [('log', 'delay'), *(
        (source, 'not determined' if math.isnan(delay) else f'{round(1e3 * delay, 1) + 0.0} ms')
        for (source, _), delay in zip(flights.logs, delays, strict=True))]


def estimate_rows(estimates: Sequence[Estimate]) -> Rows:
    def remark(estimate: Estimate) -> str:
        if not estimate.is_fitted:
            is_sharp = estimate.stddev < 0.1 * estimate.unknown.scale
            return ('no different in the data' if is_sharp else
                    'not determined by the data') + '; kept as stated'
        name, stated = estimate.unknown.name, estimate.unknown.stated
        remarks = []
        if name == 'kf':
            remarks.append(f'{estimate.value / RADPS_PER_RPM**2:.3g} per (rad/s)²')
        if estimate.is_far:
            remarks.append(f'{_FAR}: {estimate.value / stated:.2g} times it' if stated else _FAR)
        if not estimate.is_determined:
            remarks.append(_POOR)
        return '; '.join(remarks)

    return [_ESTIMATE_HEAD,
            *((estimate.unknown.name, f'{estimate.unknown.stated + 0.0:.4g}',
               f'{estimate.value:.4g}' if estimate.is_fitted else '',
               f'{estimate.stddev:.2g}' if math.isfinite(estimate.stddev) else '',
               estimate.unknown.unit, remark(estimate)) for estimate in estimates)]


def _class_of(estimate_row: tuple[str, ...]) -> str:
    _, _, fitted, *_, remark = estimate_row
    return 'doubtful' if _FAR in remark or _POOR in remark else 'changed' if fitted else 'kept'


@dataclass(frozen=True, eq=False)
class Summary:
    """What a report says before its plots. Tables are by their titles."""

    title: str
    verdict: Verdict
    scores_title: str
    scores: Mapping[str, Score]  # The first is of the description that is drawn.
    notes: Sequence[str]
    constants: Mapping[str, Rows] = field(default_factory=dict)
    tables: Mapping[str, Rows] = field(default_factory=dict)
    by_log: dict[str, Array] = field(default_factory=dict)  # the mean errors


def write_report(
    path: Path, summary: Summary, vehicle: Vehicle, properties: Mapping[str, float],
    flights: Flights,
) -> None:
    scores = summary.scores
    first = next(iter(scores.values()))
    curves = [{'title': name.replace('_', ' '), 'unit': unit, 'series': [
        {'name': label, 'values': np.append(0, score.curves[:, column])}
        for label, score in scores.items()]} for column, (name, unit) in enumerate(ERRORS.items())
        if name in scored(flights)]
    means = {summary.scores_title: {label: score.mean() for label, score in scores.items()}}
    if summary.by_log:
        means['By log'] = summary.by_log
    write_page(path, ['fit'], {
        'name': summary.title, 'checks': [], 'remarks': list(summary.notes),
        'verdict': summary.verdict.text, 'passed': summary.verdict.is_good,
        'about': [f'{len(first.starts):,} starts, each flown open loop for {first.times[-1]:g} s'],
        'scores': [{'title': title, 'rows': score_rows(errors, flights)}
                   for title, errors in means.items()],
        'constants': [{'title': title, 'rows': rows, 'classes': [*map(_class_of, rows[1:])]}
                      for title, rows in summary.constants.items()],
        'tables': [{'title': title, 'rows': rows} for title, rows in summary.tables.items()],
        'horizons': np.append(0, first.times), 'curves': curves,
        **_rollouts(vehicle, properties, flights, first.starts)})


def _rollouts(
    vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, scored_starts: Indices,
) -> dict[str, object]:
    """Few starts are held out of a fit to one log, so those around them are drawn too."""
    middle = int(scored_starts[len(scored_starts) // 2])
    source, span = next(log for log in flights.logs if log[1].stop > middle)
    starts, marks = flights.starts(), np.arange(1, flights.steps + 1)
    # One after another, and around the middle one, within its log.
    starts = starts[(starts >= span.start) & (starts < span.stop)]
    starts = starts[(starts - middle) % flights.steps == 0]
    chosen = np.sort(starts[np.argsort(abs(starts - middle), kind='stable')[:_SHOWN_ROLLOUTS]])
    flown = np.concatenate([flights.motion[chosen, None],
                            Rollouts(vehicle, properties, flights, chosen).fly(marks)], axis=1)
    is_scored = np.isin(chosen, scored_starts)
    groups = {'simulated': is_scored} if is_scored.all() else {
        'held out': is_scored, 'fitted on': ~is_scored}
    # Of the log, only what was flown is drawn, with a break at each gap.
    rows = np.unique(chosen[:, None] + np.arange(flights.steps + 2))
    logged = np.where(np.isin(rows, chosen[:, None] + np.arange(flights.steps + 1))[:, None],
                      flights.motion[rows], np.nan)
    return {
        'source': source, 'times': (rows - span.start) * flights.period,
        'flown_times': (chosen[:, None] + np.append(0, marks) - span.start) * flights.period,
        'groups': [{'name': name, 'rollouts': np.flatnonzero(members)}
                   for name, members in groups.items()],
        'traces': [{'title': f'{name}.{axis}', 'unit': ERRORS[name],
                    'logged': logged[:, columns.start + index],
                    'flown': flown[..., columns.start + index]}
                   for index, axis in enumerate(XYZ)
                   for name, columns in (('velocity', VELOCITY),
                                         ('angular_velocity', ANGULAR_VELOCITY))
                   if name in scored(flights)]}
