"""The live view, as the subcommands offer it."""

import argparse
import contextlib
import os
import sys
import webbrowser
from collections.abc import Iterator

from drone_sim.display.live.host import Host
from drone_sim.display.live.view import USUAL_PORT, LiveView
from drone_sim.errors import import_extra
from drone_sim.simulation import Simulation


def add_view(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--view', action='store_true', help='show it live, in a browser')
    add_port(parser)


def add_port(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--port', type=int, default=USUAL_PORT, metavar='N',
                        help=f'of the live view ({USUAL_PORT}, or the next that is free)')


def require_view() -> None:
    import_extra('viser', 'view')


@contextlib.contextmanager
def open_view(source: Simulation | Host, port: int) -> Iterator[LiveView]:
    """Serve it, print its address, and open a browser if there is a desktop."""
    with LiveView(source, port) as view:
        print(f'The live view is at {view.url}', flush=True)
        # With no desktop, a browser would take over the terminal.
        display = os.getenv('DISPLAY') or os.getenv('WAYLAND_DISPLAY')
        if sys.stdout.isatty() and (display or sys.platform != 'linux'):
            webbrowser.open(view.url)
        yield view
