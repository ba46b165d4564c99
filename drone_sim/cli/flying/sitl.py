"""Let a real autopilot's firmware fly a vehicle. Its parameters come from the description."""

import argparse
import contextlib
import sys
import time
from pathlib import Path

from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import Link, step_with
from drone_sim.autopilot.options import Options
from drone_sim.cli.arguments import (
    add_vehicle,
    chosen_vehicle,
    numbers_by_name,
    print_remarks,
)
from drone_sim.cli.flying import sticks
from drone_sim.cli.flying.firmware_arguments import add_firmware_arguments, firmware_options
from drone_sim.cli.flying.keys import next_key, single_keys
from drone_sim.cli.live import add_view, open_view, require_view
from drone_sim.cli.progress import StatusLine
from drone_sim.display import LiveView
from drone_sim.display.live.host import Host
from drone_sim.errors import InputError
from drone_sim.files.output import whole
from drone_sim.simulation import Airspace, VehicleHandle

_STEPS_AT_ONCE = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('firmware', choices=FIRMWARES.names, type=str.lower, metavar='FIRMWARE',
                        help=', '.join(FIRMWARES.names))
    add_vehicle(parser)
    add_firmware_arguments(parser)
    parser.add_argument('--parameters', type=Path, metavar='FILE',
                        help="only write the firmware's parameters to this file")
    parser.add_argument('--overwrite', action='store_true', help='replace that file')
    parser.add_argument('--set', action='append', default=[], metavar='NAME=VALUE',
                        help='set a property, such as wind.x')
    parser.add_argument('--seed', type=int, default=0, metavar='N', help='of the noise (0)')
    add_view(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.view:
        require_view()
    kind = FIRMWARES.load(arguments.firmware)
    options = firmware_options(kind, arguments)
    properties = numbers_by_name(arguments.set)
    vehicle, notes = kind.prepare(chosen_vehicle(arguments), navigation=options.navigation)
    print_remarks('note', [*vehicle.notes, *notes])
    airspace = Airspace(seed=arguments.seed)
    handle = airspace.add('vehicle', vehicle, properties=properties)
    if arguments.parameters:
        _write_parameters(kind, handle, options, arguments.parameters, arguments.overwrite)
        return
    if handle.is_controlled:
        raise InputError(f'{kind.NAME} commands the rotors; leave out control.mode.')
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        line = stack.enter_context(StatusLine())
        link = kind(handle, options, lambda news: line.print(f'{news.time:7.1f} s  {news}'))
        stack.callback(link.close)
        link.on_restart = handle.reset
        line.print(link.instructions())
        host = Host(airspace.engine, lambda: [handle])
        # No estimator would follow a jump, so a reset starts the firmware again.
        host.commander, host.reset = kind.NAME, link.start_program if options.program else None
        view = stack.enter_context(open_view(host, arguments.port)) if arguments.view else None
        _serve(link, airspace, line, view)


def _write_parameters(
    kind: type[Link], handle: VehicleHandle, options: Options, path: Path, overwrite: bool,
) -> None:
    files = kind.parameter_files(kind.setup_of(handle, options))
    paths = [path if name == kind.PARAMETER_FILE else Path(f'{path}{Path(name).suffix}')
             for name in files]
    with whole(*paths, overwrite=overwrite) as drafts:
        for draft, text in zip(drafts, files.values(), strict=True):
            draft.write_text(text, 'utf-8')
    print(f'Wrote {" and ".join(map(str, paths))}.', file=sys.stderr)


def _serve(link: Link, airspace: Airspace, line: StatusLine, view: LiveView | None) -> None:
    has_keys = link.HAS_STICKS and sys.stdin.isatty()
    if has_keys:
        line.print(sticks.HELP)
    real, simulated, speed = time.monotonic(), airspace.time, 0.0
    with single_keys() if has_keys else contextlib.nullcontext():
        while (key := next_key(0) if has_keys else '') != 'x':
            sticks.press(link.handle, key)
            step_with([link], airspace.step, _STEPS_AT_ONCE)
            if view:
                view.update()
            if (now := time.monotonic()) > real + 1:
                speed = (airspace.time - simulated) / (now - real)
                real, simulated = now, airspace.time
            if link.is_connected and line.is_due():
                line.put(_status_text(link, speed, has_keys))


def _status_text(link: Link, speed: float, has_keys: bool) -> str:
    x, y, z = (round(metres, 1) + 0.0 for metres in link.avionics.true_motion().position)
    parts = [f'{link.time:7.1f} s  {speed:.1f} x  at {x} {y} {z} m']
    if has_keys:
        parts.append(sticks.sticks_text(link.handle))
    return '  '.join([*parts, str(link.status)])
