"""Parsing the command line, and turning errors into a message and an exit status."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from drone_sim.cli import (
    demo,
    fit,
    inertia,
    info,
    properties,
    replay,
    run,
    setup_ros,
    sweep,
    teleop,
    view,
)
from drone_sim.errors import DivergenceError, InputError

_COMMANDS = {'demo': demo, 'fit': fit, 'inertia': inertia, 'info': info, 'properties': properties,
             'replay': replay,
             'run': run, 'setup-ros': setup_ros, 'sweep': sweep, 'teleop': teleop,
             'view': view}


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors='replace')  # for units such as m/s², on an ASCII terminal
    parser = argparse.ArgumentParser(prog='drone-sim',
                                     description='Simulate a multirotor from its URDF.')
    commands = parser.add_subparsers(required=True, metavar='COMMAND', dest='command')
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__,
                                                 description=module.__doc__))
    arguments, rest = parser.parse_known_args(words)
    # argparse stops taking name:=value words at the first option.
    if rest and ('xacro_args' not in arguments or any(word.startswith('-') for word in rest)):
        parser.error(f'unrecognized arguments: {" ".join(rest)}')
    if rest:
        arguments.xacro_args = [*arguments.xacro_args, *rest]
    # SIGINT too, since a job that a script starts in the background would ignore it.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        status: int = _COMMANDS[arguments.command].run(arguments)
        sys.stdout.flush()
    except (InputError, DivergenceError) as error:
        print(f'drone-sim: {error}', file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print('\ndrone-sim: interrupted.', file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python would try to flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
