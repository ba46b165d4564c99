"""Running nodes as child processes, on loopback and in a ROS domain that nothing else uses."""

import contextlib
import os
import random
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from drone_sim.errors import InputError

__all__ = ['node_command', 'private_domain', 'running']

# DDS gives each domain 250 ports from here on, and uses those at the start of each block.
_FIRST_PORT, _PORTS_PER_DOMAIN = 7400, 250


@contextlib.contextmanager
def private_domain() -> Iterator[dict[str, str]]:
    """Reserve a free domain, and yield the environment variables that select it."""
    for domain in random.SystemRandom().sample(range(1, 101), 100):
        block = _FIRST_PORT + _PORTS_PER_DOMAIN * domain
        with socket.socket(type=socket.SOCK_DGRAM) as reservation:
            try:
                reservation.bind(('127.0.0.1', block + _PORTS_PER_DOMAIN - 1))
                for port in range(block + 10, block + 20):
                    with socket.socket(type=socket.SOCK_DGRAM) as probe:
                        probe.bind(('127.0.0.1', port))
            except OSError:
                continue
            yield {'ROS_DOMAIN_ID': str(domain), 'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST',
                   # Humble knows only the older variable, and later releases warn about it.
                   **({'ROS_LOCALHOST_ONLY': '1'} if os.getenv('ROS_DISTRO') == 'humble' else {})}
            return
    raise InputError('Every ROS domain on this machine is in use; stop some nodes.')


def node_command(name: str, parameters: Mapping[str, object], namespace: str = '') -> list[str]:
    """The command that starts simulator_node or controller_node, wherever it is installed."""
    main = f'{name.removesuffix("_node")}_main'
    words = [sys.executable, '-c',
             f'from drone_sim.ros.process import {main}; raise SystemExit({main}())', '--ros-args']
    for key, value in parameters.items():
        # Single quotes are YAML's way to keep text as it is.
        text = "'{}'".format(value.replace("'", "''")) if isinstance(value, str) else value
        words += ['-p', f'{key}:={str(text).lower() if isinstance(text, bool) else text}']
    return [*words, '-r', f'__ns:=/{namespace}'] if namespace else words


@contextlib.contextmanager
def running(command: list[str], **options: Any) -> Iterator['subprocess.Popen[Any]']:
    """Start a process, and end it as Ctrl-C would."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
