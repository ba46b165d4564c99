"""Fly a scenario, and check its expectations."""

import argparse
from pathlib import Path

from drone_sim.cli.progress import Progress
from drone_sim.cli.scenarios import add_scenario, chosen_scenario
from drone_sim.errors import InputError
from drone_sim.scenario import run_scenario


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario(parser)
    parser.add_argument('--output', type=Path, metavar='DIR',
                        help='where flight.csv, report.html and junit.xml go')
    parser.add_argument('--bag', action='store_true', help='write a rosbag2 there too')
    parser.add_argument('--row', type=int, metavar='N', help='fly this run of the sweep')


def run(arguments: argparse.Namespace) -> int:
    if arguments.row is None and (arguments.vary or arguments.runs):
        raise InputError('--vary and --runs describe a sweep; add --row, or use drone-sim sweep.')
    scenario = chosen_scenario(arguments)
    with Progress(scenario.duration, 's', after_s=1) as progress:
        result = run_scenario(
            scenario, arguments.output, bag=arguments.bag, overwrite=arguments.overwrite,
            row=arguments.row, on_event=progress.print, on_progress=progress.show)
    print(*result.lines(), sep='\n')
    if arguments.output:
        print(f'The report is {arguments.output / "report.html"}')
    return 0 if result.passed else 1
