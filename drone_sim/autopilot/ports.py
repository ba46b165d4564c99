"""Opening the ports on which we listen to a firmware."""

import errno
import socket
import struct

from drone_sim.errors import BusyPortError, InputError


def open_port(
    kind: socket.SocketKind, address: str, port: int, has_instances: bool,
) -> socket.socket:
    own = socket.socket(socket.AF_INET, kind)
    name = f'{"TCP" if kind == socket.SOCK_STREAM else "UDP"} port {port}'
    try:
        if kind == socket.SOCK_STREAM:  # For UDP, it would let two programs share the port.
            own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        own.bind((address, port))
        if kind == socket.SOCK_STREAM:
            own.listen()
    except (OSError, TypeError) as error:
        own.close()
        if getattr(error, 'errno', 0) == errno.EADDRINUSE:
            raise BusyPortError(
                f'{name} is in use, perhaps by another simulator or firmware; stop '
                f'that{", or choose another instance" * has_instances}.') from None
        raise InputError(f'{name} cannot be opened at "{address:.80}": {error}. Give an IPv4 '
                         'address of this machine.') from None
    return own


def wait_at_most(own: socket.socket, seconds: float) -> None:
    """A longer wait raises BlockingIOError. settimeout() would double the system calls."""
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        own.setsockopt(socket.SOL_SOCKET, option, struct.pack('ll', 0, round(1e6 * seconds)))
