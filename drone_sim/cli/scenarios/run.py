"""Fly a scenario, and check its expectations."""

import argparse
import contextlib
from pathlib import Path

from drone_sim.cli.live import add_view, open_view, require_view
from drone_sim.cli.progress import Progress
from drone_sim.cli.scenarios.scenario_arguments import add_scenario, chosen_scenario
from drone_sim.display import LiveView
from drone_sim.errors import InputError
from drone_sim.scenario.director import Director
from drone_sim.scenario.run import run_scenario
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
    if arguments.view:
        require_view()
    scenario = chosen_scenario(arguments)
    view: LiveView | None = None

    def watch(director: Director) -> Watcher:
        nonlocal view
        view = stack.enter_context(open_view(scenario_host(scenario, director), arguments.port))
        print('The flight starts when that page is open.', flush=True)
        view.wait_for_browser()
        return Watcher(scenario, view)

    with contextlib.ExitStack() as stack:
        with Progress(scenario.duration, 's', after_s=1) as progress:
            result = run_scenario(
                scenario, arguments.output, bag=arguments.bag, overwrite=arguments.overwrite,
                row=arguments.row, on_event=progress.print, on_progress=progress.show,
                watch=watch if arguments.view else None)
        print(*result.lines(), sep='\n')
        if arguments.output:
            print(f'The report is {arguments.output / "report.html"}')
        if view:
            print('Close the page or press Ctrl-C to end.', flush=True)
            *checks, verdict = result.lines()
            view.show_verdict('\n'.join([verdict, *checks]), result.passed)
    return 0 if result.passed else 1
