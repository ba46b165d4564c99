"""The commands, from their parsers."""

import argparse
from collections.abc import Iterator

from drone_sim.cli.main import COMMANDS, parser_for
from tools.reference.markdown import code, prose, table

_REPEATS = {None: '{}', '?': '[{}]', '*': '[{} ...]', '+': '{} ...'}


def blocks() -> Iterator[str]:
    yield '# Commands'
    yield ('Each command is `drone-sim COMMAND`, and `--help` after it prints what is here. In a '
           'colcon workspace, write `ros2 run drone_sim drone-sim COMMAND`. A value in '
           'parentheses is the default.')
    yield ('The exit status is 0 for success, 1 for a flight that failed, 2 for bad input, and '
           '130 for a command that was interrupted.')
    yield table(('Command', 'What it does'), (
        (f'[`{name}`](#drone-sim-{name})', summary) for name, summary in COMMANDS.items()))
    for name in COMMANDS:
        yield from _command(_inner(parser_for(name))[name], f'drone-sim {name}', '##')


def _inner(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    return {name: inner for action in parser._actions
            if isinstance(action, argparse._SubParsersAction)
            for name, inner in action.choices.items()}


def _command(parser: argparse.ArgumentParser, words: str, level: str) -> Iterator[str]:
    yield f'{level} {words}'
    yield prose(parser.description or '').strip()
    yield table(('Argument', 'Meaning'), (
        (code(_spelling(action)), _meaning(action)) for action in parser._actions
        if not isinstance(action, argparse._HelpAction | argparse._SubParsersAction)))
    for name, inner in _inner(parser).items():
        yield from _command(inner, f'{words} {name}', f'{level}#')


def _spelling(action: argparse.Action) -> str:
    name = action.metavar or (f'{{{",".join(action.choices)}}}' if action.choices
                              else action.dest.upper())
    value = (' '.join([f'{name}'] * action.nargs) if isinstance(action.nargs, int)
             else _REPEATS[action.nargs].format(name))
    return ' '.join([*action.option_strings[-1:], value]).strip()


def _meaning(action: argparse.Action) -> str:
    meaning = (action.help or '') % vars(action)
    return f'{meaning} (required)' if action.option_strings and action.required else meaning
