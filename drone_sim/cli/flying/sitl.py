"""Let a real autopilot's firmware fly a vehicle. Its parameters come from the description."""

import argparse
import contextlib
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import Link, step_with
from drone_sim.cli.arguments import add_vehicle, numbers_by_name
from drone_sim.cli.flying import sticks
from drone_sim.cli.flying.firmware_arguments import add_firmware_arguments, firmware_options
from drone_sim.cli.flying.keys import next_key, single_keys
from drone_sim.cli.flying.sitl_fleet import (
    Member,
    add_vehicles,
    listed_vehicles,
    named,
    naming_errors,
)
from drone_sim.cli.live import add_view, open_view, require_view
from drone_sim.cli.progress import StatusLine
from drone_sim.display import LiveView
from drone_sim.display.live.host import Host
from drone_sim.errors import FirmwareError, InputError
from drone_sim.files.output import whole
from drone_sim.simulation import Airspace

_STEPS_AT_ONCE = 20
_AWAITED_S = 1.0

Links = Mapping[str, Link]  # by the vehicle's name, which is empty if it flies alone


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('firmware', choices=FIRMWARES.names, type=str.lower, metavar='FIRMWARE',
                        help=', '.join(FIRMWARES.names))
    add_vehicle(parser)
    parser.set_defaults(usual_vehicle=parser.get_default('vehicle'))
    parser.add_argument('--fleet', metavar='FILE',
                        help='several vehicles in place of VEHICLE, each with its own firmware')
    parser.add_argument('--world', metavar='FILE', help="obstacles, or a shipped world's name")
    add_firmware_arguments(parser)
    parser.add_argument('--parameters', type=Path, metavar='FILE',
                        help="only write the firmware's parameters to this file")
    parser.add_argument('--overwrite', action='store_true', help='replace that file')
    parser.add_argument('--set', action='append', default=[], metavar='NAME=VALUE',
                        help='set a property, such as wind.x, or quad.mass for one of a fleet')
    parser.add_argument('--seed', type=int, default=0, metavar='N', help='of the noise (0)')
    add_view(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.view:
        require_view()
    kind = FIRMWARES.load(arguments.firmware)
    options = firmware_options(kind, arguments)
    properties = numbers_by_name(arguments.set)
    fleet = listed_vehicles(kind, arguments)
    airspace = Airspace(seed=arguments.seed, world=arguments.world or None)
    members = add_vehicles(airspace, kind, fleet, options, properties, arguments.seed)
    if arguments.parameters:
        _write_parameters(kind, members, arguments.parameters, arguments.overwrite)
        return
    if any(member.handle.is_controlled for member in members):
        raise InputError(f'{kind.NAME} commands the rotors; leave out control.mode.')
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        line = stack.enter_context(StatusLine())
        links = {member.name: stack.enter_context(contextlib.closing(_open(kind, member, line)))
                 for member in members}
        for name, link in links.items():
            line.print(named(name, link.instructions()))
        host = Host(airspace.engine, lambda: [member.handle for member in members])
        host.commander = kind.NAME
        if options.program:
            host.reset = lambda: _start_again(links)
        view = stack.enter_context(open_view(host, arguments.port)) if arguments.view else None
        _serve(links, airspace, line, view)


def _open(kind: type[Link], member: Member, line: StatusLine) -> Link:
    with naming_errors(member.name):
        link = kind(member.handle, member.options,
                    lambda news: line.print(f'{news.time:7.1f} s  {named(member.name, news)}'))
    link.on_restart = member.return_to_start
    return link


def _start_again(links: Links) -> None:
    """For a reset, since no estimator would follow the jump."""
    for link in links.values():
        link.start_program()


def _write_parameters(kind: type[Link], members: Sequence[Member], path: Path, overwrite: bool,
                      ) -> None:
    """Each of a fleet has its name in that of its file."""
    texts = {}
    for member in members:
        main = path.parent / f'{path.stem}_{member.name}{path.suffix}' if member.name else path
        files = kind.parameter_files(kind.setup_of(member.handle, member.options))
        for name, text in files.items():
            ending = '' if name == kind.PARAMETER_FILE else Path(name).suffix
            texts[Path(f'{main}{ending}')] = text
    with whole(*texts, overwrite=overwrite) as drafts:
        for draft, text in zip(drafts, texts.values(), strict=True):
            draft.write_text(text, 'utf-8')
    print(f'Wrote {" and ".join(map(str, texts))}.', file=sys.stderr)


def _serve(links: Links, airspace: Airspace, line: StatusLine, view: LiveView | None) -> None:
    first = next(iter(links.values()))
    has_keys = first.HAS_STICKS and sys.stdin.isatty()
    if has_keys:
        line.print(sticks.HELP)
    real, simulated, speed = time.monotonic(), airspace.time, 0.0
    with single_keys() if has_keys else contextlib.nullcontext():
        while (key := next_key(0) if has_keys else '') != 'x':
            sticks.press(first.handle, key)
            _step(links, airspace)
            if view:
                view.update()
            if (now := time.monotonic()) > real + 1:
                speed = (airspace.time - simulated) / (now - real)
                real, simulated = now, airspace.time
            if first.is_connected and line.is_due():
                if len(links) == 1:
                    clock, text = first.time, _link_text(first, has_keys)
                else:  # A firmware's own clock starts again when it reboots.
                    clock, text = airspace.time, _fleet_text(links)
                line.put(f'{clock:7.1f} s  {speed:.1f} x  {text}')


def _step(links: Links, airspace: Airspace) -> None:
    try:
        step_with(links.values(), airspace.step, _STEPS_AT_ONCE)
    except FirmwareError:
        for name, link in links.items():  # If one has ended, say whose it is.
            with naming_errors(name):
                if link.program:
                    link.program.check()
        raise


def _position(link: Link) -> list[float]:
    return [round(metres, 1) + 0.0 for metres in link.avionics.true_motion().position]


def _link_text(link: Link, has_keys: bool) -> str:
    x, y, z = _position(link)
    parts = [f'at {x} {y} {z} m']
    if has_keys:
        parts.append(sticks.sticks_text(link.handle))
    return '  '.join([*parts, str(link.status)])


def _fleet_text(links: Links) -> str:
    """It has room for each one's height. The news give the reasons not to arm."""
    parts = []
    for name, link in links.items():
        is_awaited = link.silence_s > _AWAITED_S or not link.is_connected
        state = 'awaited' if is_awaited else str(link.status).partition(':')[0]
        parts.append(f'{name} {_position(link)[2]} m {state}')
    return ' | '.join(parts)
