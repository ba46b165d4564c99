"""Fly a scenario, and check its expectations."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path

from drone_sim.cli.live import add_view, open_view
from drone_sim.cli.progress import Progress
from drone_sim.cli.scenarios import add_scenario, chosen_scenario
from drone_sim.errors import InputError
from drone_sim.scenario.director import Director
from drone_sim.scenario.run import run_watched
from drone_sim.scenario.watching import Watcher, scenario_host


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario(parser)
    parser.add_argument('--output', type=Path, metavar='DIR',
                        help='where flight.csv, report.html and junit.xml go')
    parser.add_argument('--bag', action='store_true', help='write a rosbag2 there too')
    parser.add_argument('--row', type=int, metavar='N', help='fly this run of the sweep')
    add_view(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.row is None and (arguments.vary or arguments.runs):
        raise InputError('--vary and --runs describe a sweep; add --row, or use drone-sim sweep.')
    scenario = chosen_scenario(arguments)

    @contextlib.contextmanager
    def watch(director: Director) -> Iterator[Watcher]:
        with open_view(scenario_host(scenario, director), arguments.port) as view:
            yield Watcher(scenario, view)

    with Progress(scenario.duration, 's', after_s=1) as progress:
        result = run_watched(scenario, arguments.output, arguments.bag, arguments.overwrite,
                             arguments.row, progress.print, progress.show,
                             watch if arguments.view else None)
    print(*result.lines(), sep='\n')
    if arguments.output:
        print(f'The report is {arguments.output / "report.html"}')
    return 0 if result.passed else 1
