"""Keeping a program off the network. Firmwares listen on every interface, with no way to choose.

A seccomp filter hands each of the program's calls of socket() to us, and we give it a socket that
is tied to the loopback interface. Unlike a network namespace, that takes no privilege, works in a
container, and leaves its ports where this machine's other programs expect them.
"""

import ctypes
import errno
import fcntl
import os
import platform
import select
import socket
import struct
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from subprocess import Popen

from drone_sim.errors import InputError

OPEN_VARIABLE = 'DRONE_SIM_OPEN_FIRMWARE'

# By machine: its AUDIT_ARCH, and the numbers of the system calls socket and seccomp.
_MACHINES = {'x86_64': (0xC000003E, 41, 317), 'aarch64': (0xC00000B7, 198, 277)}
_OLDEST_LINUX = (5, 9)

# From linux/prctl.h, linux/filter.h and linux/seccomp.h
_PR_SET_NO_NEW_PRIVS, _SET_MODE_FILTER = 38, 1
_FLAG_SPEC_ALLOW, _FLAG_NEW_LISTENER = 4, 8
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_OFFSET, _ARCH_OFFSET, _FIRST_ARGUMENT_OFFSET = 0, 4, 16
_ALLOW, _NOTIFY, _KILL = 0x7FFF0000, 0x7FC00000, 0x80000000
_IOCTL_RECEIVE, _IOCTL_SEND, _IOCTL_ADD_FD = 0xC0502100, 0xC0182101, 0x40182103
_REQUEST = struct.Struct('=Q24xi4xi4xi28x')  # its id, and socket()'s three arguments
_RESPONSE = struct.Struct('=Qqi4x')  # the id, the result, and minus the error's number
_ADD_FD = struct.Struct('=Q4xI4xI')  # the id, our descriptor, and the flags of its copy


def start_confined(spawn: Callable[[], Popen[bytes]], cleanup: ExitStack) -> Popen[bytes]:
    """For one program, and all that it starts. Once `cleanup` is closed, they get no new sockets.

    A filter can't be taken off its thread, so `spawn` is called in one of its own.
    """
    with ThreadPoolExecutor(1) as filtered_thread:
        try:
            listener = filtered_thread.submit(_install_filter).result()
        except OSError as error:
            raise InputError(
                f'The firmware cannot be kept off the network here: {error.strerror}. To start it '
                f'anyway, open to anyone on your network, set {OPEN_VARIABLE}=1.') from None
        closed, closing = os.pipe()
        server = threading.Thread(target=_serve, args=(listener, closed), daemon=True)
        server.start()
        cleanup.callback(server.join)
        cleanup.callback(os.close, closing)
        return filtered_thread.submit(spawn).result()


def _install_filter() -> int:
    """On the calling thread. Return the descriptor on which its requests arrive."""
    version = tuple(int(part) for part in platform.release().replace('-', '.').split('.')[:2])
    if platform.system() != 'Linux' or version < _OLDEST_LINUX or (
            platform.machine() not in _MACHINES):
        raise OSError(errno.ENOSYS, 'that takes Linux 5.9 or later, on x86-64 or arm64')
    architecture, socket_call, seccomp_call = _MACHINES[platform.machine()]
    # An operation; how many to skip if it holds, and if not; and its operand.
    instructions = [
        (_LOAD, 0, 0, _ARCH_OFFSET),
        (_JUMP_IF_EQUAL, 1, 0, architecture),
        (_RETURN, 0, 0, _KILL),  # A 32-bit program's calls have other numbers.
        (_LOAD, 0, 0, _CALL_OFFSET),
        (_JUMP_IF_EQUAL, 0, 3, socket_call),
        (_LOAD, 0, 0, _FIRST_ARGUMENT_OFFSET),
        (_JUMP_IF_EQUAL, 2, 0, socket.AF_INET),
        (_JUMP_IF_EQUAL, 1, 0, socket.AF_INET6),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _NOTIFY)]
    code = ctypes.create_string_buffer(
        b''.join(struct.pack('=HBBI', *instruction) for instruction in instructions))
    program = struct.pack('HP', len(instructions), ctypes.addressof(code))
    libc, word = ctypes.CDLL(None, use_errno=True), ctypes.c_ulong
    libc.prctl(_PR_SET_NO_NEW_PRIVS, word(1), word(0), word(0), word(0))
    listener = libc.syscall(word(seccomp_call), word(_SET_MODE_FILTER),
                            word(_FLAG_NEW_LISTENER | _FLAG_SPEC_ALLOW), program)
    if listener < 0:
        number = ctypes.get_errno()
        raise OSError(number, f'the system refuses a seccomp filter ({os.strerror(number)})')
    return int(listener)


def _serve(listener: int, closed: int) -> None:
    poller = select.poll()
    poller.register(listener, select.POLLIN)
    poller.register(closed, select.POLLIN)
    while poller.poll() == [(listener, select.POLLIN)]:
        with suppress(FileNotFoundError):  # The caller has ended meanwhile.
            _answer(listener)
    os.close(listener)
    os.close(closed)


def _answer(listener: int) -> None:
    request = bytearray(_REQUEST.size)
    fcntl.ioctl(listener, _IOCTL_RECEIVE, request)
    request_id, family, kind, protocol = _REQUEST.unpack(request)
    try:
        with socket.socket(family, kind, protocol) as tied:
            tied.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b'lo')
            tied.setblocking(not kind & socket.SOCK_NONBLOCK)
            flags = os.O_CLOEXEC if kind & socket.SOCK_CLOEXEC else 0
            descriptor = fcntl.ioctl(listener, _IOCTL_ADD_FD,
                                     bytearray(_ADD_FD.pack(request_id, tied.fileno(), flags)))
        response = _RESPONSE.pack(request_id, descriptor, 0)
    except OSError as error:
        response = _RESPONSE.pack(request_id, 0, -(error.errno or errno.EIO))
    fcntl.ioctl(listener, _IOCTL_SEND, bytearray(response))
