"""Score a description against flight logs, by its open-loop error."""

import argparse
import json
import math
from pathlib import Path

from drone_sim.cli.measurements.log_arguments import add_flights, chosen_flights
from drone_sim.cli.progress import Progress
from drone_sim.files.output import results_folder, whole
from drone_sim.fit.report import HELD, Summary, score_rows, write_report
from drone_sim.fit.rollouts import ERRORS
from drone_sim.fit.score import against_holding, score, scored
from drone_sim.quantity import Array
from drone_sim.vehicle.summary import table

_FILES = ('report.html', 'replay.json')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flights(parser)
    parser.add_argument('--json', action='store_true', help='print JSON')
    parser.add_argument('--output', type=Path, metavar='DIR',
                        help='where report.html and replay.json go')
    parser.add_argument('--overwrite', action='store_true', help='replace earlier results')


def run(arguments: argparse.Namespace) -> None:
    if arguments.output is None:
        _replay(arguments, None)
        return
    with results_folder(arguments.output, _FILES, arguments.overwrite) as folder:
        _replay(arguments, folder)
    if not arguments.json:
        print(f'The report is {arguments.output / "report.html"}')


def _replay(arguments: argparse.Namespace, folder: Path | None) -> None:
    simulation, properties, flights = chosen_flights(arguments)
    vehicle, starts = simulation.vehicle, flights.starts()
    with Progress(len(starts), 'starts', after_s=1) as progress:
        flown = score(vehicle, properties, flights, starts, progress.show)
    held = score(None, {}, flights, starts)
    by_log = {source: flown.mean(span) for source, span in flights.logs}
    rows = score_rows({**(by_log if len(by_log) > 1 else {}), 'this description': flown.mean(),
                       HELD: held.mean()}, flights)
    shown = scored(flights)

    def named(errors: Array) -> dict[str, float | None]:
        return {name: error if name in shown and math.isfinite(error) else None
                for name, error in zip(ERRORS, errors.tolist(), strict=True)}

    text = json.dumps({
        'version': 1, 'vehicle': vehicle.source, 'horizon': arguments.horizon,
        'starts': len(starts), 'errors': named(flown.mean()),
        'held_constant': named(held.mean()),
        'logs': {source: named(errors) for source, errors in by_log.items()},
        'notes': flights.notes}, indent=2)
    title = f'Mean error after {arguments.horizon:g} s, from {len(starts):,} starts'
    verdict = against_holding('This description', flown.mean(), held.mean(), flights)
    print(text if arguments.json else '\n'.join([title, *table(rows), '', verdict.text]))
    if folder:
        with whole(*(folder / name for name in _FILES)) as (page, figures):
            figures.write_text(text + '\n')
            summary = Summary(
                f'Replay of {vehicle.name}', verdict, title,
                {'this description': flown, HELD: held}, flights.notes,
                by_log=by_log if len(by_log) > 1 else {})
            write_report(page, summary, vehicle, properties, flights)
