"""Running one flight of a scenario, with whatever records it."""

import contextlib
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from drone_sim.errors import InputError
from drone_sim.files.output import results_folder, whole
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director
from drone_sim.scenario.flight_report import FlightReport
from drone_sim.scenario.junit import write_junit
from drone_sim.scenario.outcome import Mark, Result
from drone_sim.scenario.recorders import Bag, FlightLog
from drone_sim.scenario.staging import stage

# Of a run and of a sweep, since either replaces the other.
RESULTS = ('flight.csv', 'runs.csv', 'report.html', 'junit.xml', 'bag/bag.mcap',
           'bag/metadata.yaml', 'parts/unfinished.npz', 'parts/[0-9]*-[0-9]*.npz',
           *(f'firmware/{name}' for name in (
               'console.txt', 'drone_sim.*', '*.BIN', '*.ulg', '*.BFL')), 'sweep.json')


class Recorder(Protocol):
    next_step: int

    def record(self, director: Director) -> None:
        """Called at `next_step` and at the end, and moves `next_step` on."""


def run_scenario(
    scenario: Scenario, output: str | os.PathLike[str] | None = None, *, bag: bool = False,
    overwrite: bool = False, row: int | None = None,
    on_event: Callable[[Mark], None] | None = None,
    on_progress: Callable[[float], None] | None = None,
    watch: Callable[[Director], Recorder] | None = None,
) -> Result:
    """Fly it. `output` is a folder for the log and the reports, and `row` a run of its sweep.

    `watch` is how `drone-sim run --view` attaches the live view.
    """
    if row is not None and not 0 <= row < scenario.total_runs:
        raise InputError(f'The sweep has no row {row}; choose from 0 to '
                         f'{scenario.total_runs - 1}.')
    if bag and output is None:
        raise InputError('A bag needs a folder; give an output too.')
    start = functools.partial(stage, scenario, None if row is None else range(row, row + 1),
                              on_event or (lambda _: None))
    if output is None:
        with contextlib.closing(start()) as director:
            return _fly(scenario, director, [watch(director)] if watch else [], on_progress)

    report, bag_writer = FlightReport(scenario, row), Bag(scenario) if bag else None
    with results_folder(Path(output), RESULTS, overwrite) as folder, (
            contextlib.ExitStack()) as stack:
        director, recorders = start(), list[Recorder]([report])
        stack.callback(director.close, folder)
        # Before any log is begun, since the user may give up while it waits for a browser.
        watchers = [watch(director)] if watch else []
        if bag_writer:
            recorders.append(stack.enter_context(bag_writer.open(folder / 'bag', director)))
        recorders.append(stack.enter_context(FlightLog(scenario, folder)))
        result = _fly(scenario, director, [*recorders, *watchers], on_progress)
        stack.close()  # There is a verdict only beside a complete log.
        with whole(folder / 'report.html', folder / 'junit.xml') as (page, junit):
            report.write(page, result)
            write_junit(junit, scenario.name, [(check.name, '' if check.passed else check.detail)
                                               for check in result.checks], result.error)
    return result


def _fly(
    scenario: Scenario, director: Director, recorders: list[Recorder],
    on_progress: Callable[[float], None] | None,
) -> Result:
    while not director.is_over:
        for recorder in recorders:
            if director.step >= recorder.next_step:
                recorder.record(director)
        if on_progress:
            on_progress(director.step / scenario.rate)
        director.advance(min([director.step + director.steps_at_once,
                              *(recorder.next_step for recorder in recorders)]))
    result = director.result(0)
    if not result.error:  # The state of a run that has diverged is no use to anyone.
        for recorder in recorders:
            recorder.record(director)
    return result
