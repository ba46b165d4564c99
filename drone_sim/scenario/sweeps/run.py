"""Running a scenario over grids and distributions. Finished parts are kept, so it can resume."""

import contextlib
import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.errors import InputError
from drone_sim.files.output import results_folder, whole
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.run import RESULTS
from drone_sim.scenario.sweeps import workers as sweep_workers
from drone_sim.scenario.sweeps.identity import differences
from drone_sim.scenario.sweeps.part import Part, split, with_present_names
from drone_sim.scenario.sweeps.report import Summary, summarise
from drone_sim.scenario.sweeps.store import (
    Manifest,
    load_part,
    manifest_of,
    read_manifest,
    save_part,
    tabulated,
)
from drone_sim.simulation.inputs import count_threads


def run_sweep(
    scenario: Scenario, output: str | os.PathLike[str], *, overwrite: bool = False,
    threads: int | None = None, scheduler: str | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> Summary:
    """Write runs.csv, report.html and junit.xml. The same sweep in that folder is resumed."""
    total, threads = scenario.total_runs, count_threads(threads)
    if scenario.autopilot:
        threads = min(threads, FIRMWARES.load(scenario.autopilot.firmware).INSTANCES)
    if not scenario.variations and total == 1:
        raise InputError(f'{scenario.source}: nothing is varied; add a sweep to the file, or give '
                         '--vary or --runs.')
    manifest = manifest_of(scenario)
    if not overwrite:
        _refuse_another_sweep(Path(output), manifest)
    with results_folder(Path(output), RESULTS, overwrite,
                        can_resume=lambda folder: read_manifest(folder) == manifest) as folder:
        missing = [runs for runs in split(scenario) if not load_part(folder, manifest, runs)]
        done = total - sum(map(len, missing))
        if scheduler:
            finished = sweep_workers.on_cluster(scenario, manifest.identity, missing, scheduler)
        else:
            finished = sweep_workers.in_threads(scenario, missing, threads)
        on_progress = on_progress or (lambda _: None)
        on_progress(done)
        with contextlib.closing(finished):
            for runs, part in finished:
                save_part(folder, manifest, runs, part)
                done += len(runs)
                on_progress(done)
        with whole(*(folder / name for name in ('runs.csv', 'report.html', 'junit.xml'))) as (
                table, page, junit):
            parts = tabulated(table, manifest.varied, manifest.outputs,
                              _all_parts(scenario, folder, manifest))
            return summarise(scenario, parts, page, junit)


def _refuse_another_sweep(folder: Path, manifest: Manifest) -> None:
    stored = read_manifest(folder)
    if stored is None or stored == manifest:
        return
    if stored.version == 1:
        why = ('an earlier release of drone_sim stored it, without the numbers that it flew, so '
               'it cannot be shown to be the same')
    else:
        why = ', and '.join(differences(manifest.identity, stored.identity)) or (
            'its sweep.json has been edited')
    raise InputError(f'{folder} holds earlier results, of a sweep that is not resumed: {why}. '
                     'Choose another folder, or add --overwrite. To open those results, run: '
                     f'drone-sim results {shlex.quote(os.path.abspath(folder))}')


def _all_parts(
    scenario: Scenario, folder: Path, manifest: Manifest,
) -> Iterator[tuple[range, Part]]:
    for runs in split(scenario):
        part = load_part(folder, manifest, runs)
        if part is None:
            raise InputError(f'The results of the runs from {runs.start} have gone from parts/; '
                             'run the same command again.')
        yield runs, with_present_names(scenario, part)
