"""Fly a scenario over grids and distributions. Run it again to resume."""

import argparse
from pathlib import Path

from drone_sim.cli.progress import Progress
from drone_sim.cli.scenarios.scenario_arguments import add_scenario, chosen_scenario
from drone_sim.scenario import run_sweep
from drone_sim.scenario.rerun import command_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario(parser)
    parser.add_argument('--output', type=Path, metavar='DIR', required=True,
                        help='where runs.csv, report.html and junit.xml go')
    parser.add_argument('--threads', type=int, metavar='N', help='by default, every core')
    parser.add_argument('--scheduler', metavar='ADDRESS', help='run on this Dask cluster')


def run(arguments: argparse.Namespace) -> int:
    scenario = chosen_scenario(arguments)
    with Progress(scenario.total_runs, 'runs') as progress:
        summary = run_sweep(scenario, arguments.output, overwrite=arguments.overwrite,
                            threads=arguments.threads, scheduler=arguments.scheduler,
                            on_progress=progress.show)
    print(summary, *summary.notes, sep='\n')
    if summary.failures:
        row, why = summary.failures[0]
        print(*summary.findings, f'The first failure is run {row}: {why}',
              f'To see it: {command_for(scenario, row)}', sep='\n')
    print(f'The report is {arguments.output / "report.html"}')
    return 1 if summary.failures else 0
