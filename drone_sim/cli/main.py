"""Parsing the command line, and turning errors into a message and an exit status."""

import argparse
import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from drone_sim.cli.progress import print_warning
from drone_sim.errors import DivergenceError, InputError, show_warnings
from drone_sim.share import version

# Each has a module of its name in the subject's folder. Only the chosen one is imported.
_SUBJECTS = {
    'vehicles': {
        'info': "a vehicle's mass properties, rotors and mistakes",
        'inertia': 'the inertia of a solid or a mesh',
        'properties': 'list the names of all quantities',
    },
    'flying': {
        'demo': 'fly a figure of eight over ROS 2, and plot it',
        'view': 'fly a vehicle by hand, in a browser or a window',
        'teleop': 'fly controller_node from the keyboard',
        'sitl': 'let ArduPilot, PX4 or Betaflight fly a vehicle',
    },
    'scenarios': {
        'run': 'fly a scenario, and check it',
        'sweep': 'fly a scenario over grids and distributions',
        'results': 'open the results of a stored sweep',
    },
    'measurements': {
        'fit': 'find constants from a thrust stand or from flights',
        'replay': 'score a description against flight logs',
        'report': 'open a flight log or a bag as a report, with its replay',
    },
    'installing': {
        'setup': "get the physics' compiler, and extras",
        'setup-ros': 'build the messages that the ROS wheels lack',
    },
}
COMMANDS = {name: summary for group in _SUBJECTS.values() for name, summary in group.items()}


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors='replace')  # for units such as m/s², on an ASCII terminal
    # SIGINT too, since a job that a script starts in the background would ignore it.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    show_warnings(print_warning)
    atexit.register(gc.freeze)  # Or Python would take a third of a second to collect at the end.
    try:
        arguments = _parse(sys.argv[1:] if words is None else words)
        status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
    except (InputError, DivergenceError) as error:
        print(f'drone-sim: {error}', file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except (KeyboardInterrupt, RuntimeError) as error:
        # Before Python 3.12, an interrupt while a class is made comes wrapped.
        if isinstance(error, RuntimeError) and not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        print('\ndrone-sim: interrupted.', file=sys.stderr)
        # If the interrupt came within exec(), as it may while a dataclass is made, Python notes
        # that, and python -m then ends by SIGINT. Another exec() clears the note.
        exec('')
        return 130
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python would try to flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


def parser_for(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog='drone-sim',
                                     description='Simulate a drone from its URDF.')
    parser.add_argument('--version', action='version', version=f'drone-sim {version()}')
    commands = parser.add_subparsers(required=True, metavar='COMMAND')
    for subject, group in _SUBJECTS.items():
        for name, summary in group.items():
            command = commands.add_parser(name, help=summary)
            if name == chosen:
                module = importlib.import_module(f'.{subject}.{name.replace("-", "_")}',
                                                 __package__)
                command.description = module.__doc__
                command.set_defaults(run=module.run)
                module.add_arguments(command)
    return parser


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = parser_for(words[0] if words else '')
    arguments, rest = parser.parse_known_args(words)
    if rest:
        # argparse stops taking name:=value words, or logs, at the first option.
        taken = vars(arguments).get('xacro_args', vars(arguments).get('logs'))
        if taken is None or any(word.startswith('-') for word in rest):
            parser.error(f'unrecognized arguments: {" ".join(rest)}')
        taken.extend(rest)
    return arguments
