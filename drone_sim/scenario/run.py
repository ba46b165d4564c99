"""Running one flight of a scenario, with whatever records it."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from drone_sim.errors import InputError
from drone_sim.scenario.bag import Bag
from drone_sim.scenario.csv_log import FlightLog
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director
from drone_sim.scenario.flight_report import FlightReport
from drone_sim.scenario.folder import prepare_folder, writing
from drone_sim.scenario.junit import write_junit
from drone_sim.scenario.outcome import Mark, Result
from drone_sim.scenario.staging import stage

_STEPS_AT_ONCE = 20_000  # between looks at the progress, and at Ctrl-C


class Recorder(Protocol):
    next_step: int

    def record(self, director: Director) -> None:
        """Called at `next_step` and at the end, and moves `next_step` on."""


def run_scenario(
    scenario: Scenario, output: str | os.PathLike[str] | None = None, *, bag: bool = False,
    overwrite: bool = False, row: int | None = None,
    on_event: Callable[[Mark], None] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Result:
    """Fly it. `output` is a folder for the log and the reports, and `row` a run of its sweep."""
    if row is not None and not 0 <= row < scenario.total_runs:
        raise InputError(f'The sweep has no row {row}; choose from 0 to '
                         f'{scenario.total_runs - 1}.')
    if bag and output is None:
        raise InputError('A bag needs a folder; give an output too.')
    director = stage(scenario, None if row is None else range(row, row + 1),
                     on_event or (lambda _: None))
    if output is None:
        return _fly(scenario, director, [], on_progress)

    folder, report = Path(output), FlightReport(scenario)
    with writing(folder), contextlib.ExitStack() as stack:
        bag_writer = Bag(scenario) if bag else None
        prepare_folder(folder, overwrite)
        recorders: list[Recorder] = [stack.enter_context(FlightLog(scenario, folder)), report]
        if bag_writer:
            recorders.append(stack.enter_context(bag_writer.open(folder / 'bag', director)))
        result = _fly(scenario, director, recorders, on_progress)
        report.write(folder / 'report.html', result)
        write_junit(folder / 'junit.xml', scenario.name,
                    [(check.name, '' if check.passed else check.detail)
                     for check in result.checks],
                    result.error)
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
        director.advance(min([director.step + _STEPS_AT_ONCE,
                              *(recorder.next_step for recorder in recorders)]))
    result = director.result(0)
    if not result.error:  # The state of a run that has diverged is no use to anyone.
        for recorder in recorders:
            recorder.record(director)
    return result
