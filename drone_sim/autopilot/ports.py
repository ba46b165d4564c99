"""Opening the ports on which we listen to a firmware."""

import errno
import socket
import struct

from drone_sim.errors import BusyPortError, InputError

Address = tuple[str, int]  # a host and a port


def open_port(
    kind: socket.SocketKind, address: str, port: int, has_instances: bool,
) -> socket.socket:
    opened = socket.socket(socket.AF_INET, kind)
    name = f'{"TCP" if kind == socket.SOCK_STREAM else "UDP"} port {port}'
    try:
        if kind == socket.SOCK_STREAM:  # For UDP, it would let two programs share the port.
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        opened.bind((address, port))
        if kind == socket.SOCK_STREAM:
            opened.listen()
    except (OSError, TypeError) as error:
        opened.close()
        if getattr(error, 'errno', 0) == errno.EADDRINUSE:
            remedy = 'stop that, or choose another instance' if has_instances else 'stop that'
            raise BusyPortError(f'{name} is in use, perhaps by another simulator or firmware; '
                                f'{remedy}.') from None
        raise InputError(f'{name} cannot be opened at "{address:.80}": {error}. Give an IPv4 '
                         'address of this machine.') from None
    return opened


def wait_at_most(opened: socket.socket, seconds: float) -> None:
    """A longer wait raises BlockingIOError. settimeout() would double the system calls."""
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        opened.setsockopt(socket.SOL_SOCKET, option, struct.pack('ll', 0, round(1e6 * seconds)))
