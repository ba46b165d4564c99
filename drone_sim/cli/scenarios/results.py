"""Open the results of a stored sweep, finished or not. It needs no scenario, and flies nothing."""

import argparse
from pathlib import Path

from drone_sim.cli.arguments import print_remarks
from drone_sim.errors import InputError
from drone_sim.files.output import whole
from drone_sim.scenario.sweeps.store import Manifest, read_manifest, stored_parts, tabulated


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('folder', type=Path, metavar='DIR', help="the sweep's output")
    parser.add_argument('--output', type=Path, metavar='FILE',
                        help='write the table of its runs to this new CSV file')


def run(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f'{folder} has no sweep.json that this release can read; name the folder '
                         'that drone-sim sweep was given as --output.')
    if arguments.output and arguments.output.is_file():
        raise InputError(f'{arguments.output} exists; choose another name.')
    flown = passes = errors = width = 0
    for runs, part in stored_parts(folder, manifest):
        flown += len(runs)
        passes += part['passed'].sum()
        errors += part['stopped'].sum()
        width = part['final'].shape[1]
    table = folder / 'runs.csv'
    if table.exists() and flown < manifest.runs:
        print(f'It was finished, and its table has all {manifest.runs} runs. Only {flown} are '
              'left in parts/.')
    else:
        print(f'{flown} of {manifest.runs} runs are stored: {passes} passed, '
              f'{flown - passes - errors} failed, and {errors} stopped short.')
    if arguments.output:
        with whole(arguments.output, overwrite=False) as (draft,):
            if table.exists():
                draft.write_bytes(table.read_bytes())
            else:
                _write_table(draft, folder, manifest, width)
        table = arguments.output
    print(f'The table is {table}' if table.exists() else 'For their table, add --output FILE.')
    if (folder / 'report.html').exists():
        print(f'The report is {folder / "report.html"}')


def _write_table(path: Path, folder: Path, manifest: Manifest, width: int) -> None:
    outputs = manifest.outputs
    if manifest.version == 1:
        outputs = [str(column) for column in range(width)]
        print_remarks('note', [
            'The release that stored it kept no names and no varied values until a sweep was '
            "finished. The outputs are numbered in the scenario's order, and the report of "
            "drone-sim run --row N gives a run's values."])
    for _ in tabulated(path, manifest.varied, outputs, stored_parts(folder, manifest)):
        pass
