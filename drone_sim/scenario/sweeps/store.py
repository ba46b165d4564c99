"""A sweep's folder. sweep.json says which sweep it is, and parts/ holds the finished runs.

Format 1 has only a digest of the files' text, and neither the names of the columns nor the varied
values. Format 2 has the identity and all that the table needs.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from drone_sim.files.output import whole
from drone_sim.logs.csv.writer import CsvFile, as_text
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.sweeps.identity import Identity, identity_of
from drone_sim.scenario.sweeps.part import PART_NAMES, Part

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Manifest:
    """The contents of sweep.json."""

    version: int
    runs: int
    fingerprint: str  # Each part has it too.
    identity: Identity = field(default_factory=dict)
    varied: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)


def manifest_of(scenario: Scenario) -> Manifest:
    identity = identity_of(scenario)
    fingerprint = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    return Manifest(FORMAT_VERSION, scenario.total_runs, fingerprint, identity,
                    [variation.name for variation in scenario.variations],
                    list(scenario.output_names))


def read_manifest(folder: Path) -> Manifest | None:
    """None if it is missing, damaged, or in a later format."""
    try:
        manifest = Manifest(**json.loads((folder / 'sweep.json').read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    is_sound = all(isinstance(value, kind) for value, kind in (
        (manifest.identity, dict), (manifest.varied, list), (manifest.outputs, list)))
    return manifest if is_sound and manifest.version in (1, FORMAT_VERSION) else None


def save_part(folder: Path, manifest: Manifest, runs: range, part: Part) -> None:
    if read_manifest(folder) != manifest:
        with whole(folder / 'sweep.json') as (draft,):
            draft.write_text(json.dumps(asdict(manifest), indent=2) + '\n')
    with whole(_path(folder, runs), make_parents=True) as (draft,):
        np.savez_compressed(draft, **part, origin=f'{manifest.fingerprint} {runs}')


def load_part(folder: Path, manifest: Manifest, runs: range) -> Part | None:
    """None for a part that is missing, damaged or another sweep's."""
    try:
        with _path(folder, runs).open('rb') as file, np.load(file) as stored:
            part = dict(stored)
    except Exception:  # A damaged archive fails in many ways.
        return None
    origin = f'{manifest.fingerprint} {runs}'
    if manifest.version == 1:
        nothing = np.zeros((len(runs), 0))
        part = {'origin': origin, 'varied': nothing, 'fired': nothing, 'expectations': [], **part}
    return part if part.get('origin') == origin and {*PART_NAMES} <= {*part} else None


def stored_parts(folder: Path, manifest: Manifest) -> Iterator[tuple[range, Part]]:
    """Those that are sound, in the order of their runs."""
    spans = []
    for path in folder.glob('parts/*-*.npz'):
        start, _, stop = path.stem.partition('-')
        if start.isdecimal() and stop.isdecimal():
            spans.append(range(int(start), int(stop)))
    for runs in sorted(spans, key=lambda runs: runs.start):
        if part := load_part(folder, manifest, runs):
            yield runs, part


def tabulated(
    path: Path, varied: Iterable[str], outputs: Iterable[str], parts: Iterable[tuple[range, Part]],
) -> Iterator[Part]:
    """Write the table while passing each part on, so that only one is in memory."""
    with CsvFile(path, ['run', *varied, 'result', 'failure', 'end_time',
                        *(f'final.{name}' for name in outputs)]) as table:
        for runs, part in parts:
            results = np.where(part['stopped'], 'error', np.where(part['passed'], 'pass', 'fail'))
            columns = [runs, *part['varied'].T.tolist(), results.tolist(),
                       map(as_text, part['failure'].tolist()), part['end_time'].tolist(),
                       *part['final'].T.tolist()]
            for row in zip(*columns, strict=True):
                table.add(row)
            yield part


def _path(folder: Path, runs: range) -> Path:
    return folder / 'parts' / f'{runs.start}-{runs.stop}.npz'
