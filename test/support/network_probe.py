"""The programs of the test that a firmware is kept off the network. They need only Python.

    listen            stands for a firmware: it answers on every interface, and says when it does
    probe ADDRESS     prints the protocols over which that gets an answer
"""

import contextlib
import select
import socket
import sys
from pathlib import Path

PORT = 5501


def listen():
    """It hangs if its socket has lost SOCK_NONBLOCK. That UDP socket takes IPv4 too."""
    tcp = socket.create_server(('0.0.0.0', PORT))
    udp = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
    udp.bind(('::', PORT))
    with contextlib.suppress(BlockingIOError):
        udp.recv(1)
    Path('listening').touch()
    while True:
        if select.select([tcp, udp], [], [])[0] == [tcp]:
            with tcp.accept()[0] as connection:
                connection.send(b'!')
        else:
            udp.sendto(*udp.recvfrom(1))


def probe(address):
    for name, kind in (('tcp', socket.SOCK_STREAM), ('udp', socket.SOCK_DGRAM)):
        with socket.socket(type=kind) as peer, contextlib.suppress(ConnectionRefusedError):
            peer.settimeout(20)
            peer.connect((address, PORT))
            if name == 'udp':
                peer.send(b'!')
            if peer.recv(1) == b'!':
                print(name)


if __name__ == '__main__':
    {'listen': listen, 'probe': probe}[sys.argv[1]](*sys.argv[2:])
