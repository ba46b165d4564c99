"""Running a scenario over grids and distributions. Finished parts are kept, so it can resume."""

import contextlib
import dataclasses
import hashlib
import json
import os
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError
from drone_sim.scenario import sweep_workers
from drone_sim.scenario.csv_log import CsvFile, as_text
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.folder import prepare_folder, writing
from drone_sim.scenario.staging import draw
from drone_sim.scenario.sweep_part import Part, split
from drone_sim.scenario.sweep_report import Summary, summarise
from drone_sim.simulation.simulation import count_threads

FORMAT_VERSION = 1
_FLOWN = ('duration', 'dt', 'seed', 'engine', 'controller', 'is_trimmed', 'values', 'variables',
          'neighbours', 'inputs', 'events', 'expectations', 'output_names', 'variations', 'runs')


def run_sweep(
    scenario: Scenario, output: str | os.PathLike[str], *, overwrite: bool = False,
    threads: int | None = None, scheduler: str | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> Summary:
    """Write runs.csv, report.html and junit.xml. The same sweep in that folder is resumed."""
    folder, parts, total = Path(output), split(scenario), scenario.total_runs
    threads = count_threads(threads)
    if not scenario.variations and total == 1:
        raise InputError(f'{scenario.source}: nothing is varied; add a sweep to the file, or give '
                         '--vary or --runs.')
    with writing(folder):
        _claim(folder, scenario, overwrite)
        missing = [runs for runs in parts if _load(folder, runs) is None]
        done = total - sum(map(len, missing))
        finished = sweep_workers.on_cluster(scenario, missing, scheduler) if scheduler else (
            sweep_workers.in_threads(scenario, missing, threads))
        on_progress = on_progress or (lambda _: None)
        on_progress(done)
        with contextlib.closing(finished):
            for runs, part in finished:
                np.savez_compressed(folder / 'parts' / 'unfinished.npz', **part)
                (folder / 'parts' / 'unfinished.npz').replace(_path(folder, runs))
                on_progress(done := done + len(runs))
        return summarise(scenario, _tabulated(scenario, folder, parts), folder)


def _fingerprint(scenario: Scenario) -> str:
    """Stored sweeps depend on this staying as it is. Add a new field only where it is used."""
    def plain(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            return [getattr(value, each.name) for each in dataclasses.fields(value)]
        return value.tolist()

    shapes = scenario.world.collisions if scenario.world else []
    digest = hashlib.sha256(json.dumps([
        *(getattr(scenario, name) for name in _FLOWN), scenario.vehicle.urdf,
        [(shape.kind, shape.size, shape.pose) for shape in shapes]], default=plain).encode())
    for shape in shapes:
        digest.update(shape.mesh_path.read_bytes() if shape.mesh_path else b'')
    return digest.hexdigest()


def _claim(folder: Path, scenario: Scenario, overwrite: bool) -> None:
    identity = {'version': FORMAT_VERSION, 'runs': scenario.total_runs,
                'fingerprint': _fingerprint(scenario)}
    with contextlib.suppress(FileNotFoundError, ValueError):
        if not overwrite and json.loads((folder / 'sweep.json').read_bytes()) == identity:
            (folder / 'parts').mkdir(exist_ok=True)
            return
    prepare_folder(folder, overwrite)
    (folder / 'sweep.json').write_text(json.dumps(identity))
    (folder / 'parts').mkdir(exist_ok=True)


def _path(folder: Path, runs: range) -> Path:
    return folder / 'parts' / f'{runs.start}-{runs.stop}.npz'


def _load(folder: Path, runs: range) -> Part | None:
    try:
        with _path(folder, runs).open('rb') as file, np.load(file) as part:
            return dict(part)
    except (FileNotFoundError, ValueError, EOFError, zipfile.BadZipFile):
        return None  # A damaged part is flown again.


def _tabulated(scenario: Scenario, folder: Path, parts: list[range]) -> Iterator[Part]:
    """Write the table while passing each part on, so that only one is in memory."""
    varied = [variation.name for variation in scenario.variations]
    with CsvFile(folder / 'runs.csv', ['run', *varied, 'result', 'failure', 'end_time', *(
            f'final.{name}' for name in scenario.output_names)]) as table:
        for runs in parts:
            part = _load(folder, runs)
            if part is None:
                raise InputError(f'{_path(folder, runs)} has gone; run the same command again.')
            results = np.where(part['stopped'], 'error', np.where(part['passed'], 'pass', 'fail'))
            columns = [runs, *(values.tolist() for values in draw(scenario, runs).values()),
                       results.tolist(), map(as_text, part['failure'].tolist()),
                       part['end_time'].tolist(), *part['final'].T.tolist()]
            for row in zip(*columns, strict=True):
                table.add(row)
            yield part
