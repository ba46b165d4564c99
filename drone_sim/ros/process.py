"""The life of a node's process: one message for bad input, and status 0 on a signal."""

import contextlib
import gc
import importlib
import importlib.util
import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from drone_sim.errors import InputError, install_hint
from drone_sim.installation import drone_sim_command

# A list that mixes 0 and 1.5.
_LIST_OF_NUMBERS = re.compile(r'([\w.:/]+:=)\[([-+\d.eE,\s]*\.[-+\d.eE,\s]*)\]')
# A name such as rotor.0.efficiency, which rcl takes from a file and not from -p.
_NUMBERED_NAME = re.compile(r'([\w.]+\.\d[\w.]*):=(.*)')


def simulator_main() -> int:
    return _run('simulator_node', 'SimulatorNode')


def controller_main() -> int:
    return _run('controller_node', 'ControllerNode')


def require_ros(packages: Iterable[str] = ()) -> None:
    if importlib.util.find_spec('rclpy') is None:
        raise InputError('ROS 2 was not found. Source a distribution, or install its wheels. '
                         f'{install_hint("ros")} && {drone_sim_command()} setup-ros')
    for package in packages:
        if importlib.util.find_spec(package) is None:
            raise InputError(f'The ROS package {package} was not found. Install it from your '
                             'distribution, or with the ROS wheels run: '
                             f'{drone_sim_command()} setup-ros')


def _run(name: str, class_name: str) -> int:
    if {'-h', '--help'} & set(sys.argv[1:]):
        print(f'usage: {name} [--ros-args -p NAME:=VALUE ... --params-file FILE -r FROM:=TO]\n\n'
              f'The parameters are described in config/{name.removesuffix("_node")}.yaml.')
        return 0
    # An exception can't be relied on to pass through the compiler, and nothing is running yet.
    _on_signal(lambda *_: os._exit(0))
    gc.disable()  # All that is loaded stays, so collecting meanwhile only delays the start.
    try:
        require_ros(['tf2_msgs'])
        import rclpy
        _init_ros(sys.argv)
        try:
            module = f'drone_sim.ros.{name.removesuffix("_node")}.node'
            node = getattr(importlib.import_module(module), class_name)()
            # A full collection would take a tenth of a second to go through all that is loaded.
            gc.freeze()
            gc.enable()
            signals: list[int] = []
            _on_signal(lambda number, _: signals.append(number))
            while not signals and node.exit_status is None:
                node.spin_once()
            return node.exit_status or 0
        finally:
            # launch passes Ctrl-C on, so a second signal often follows the first.
            _on_signal(signal.SIG_IGN)
            rclpy.try_shutdown()
    except InputError as error:
        print(f'{name}: {error}', file=sys.stderr)
        return 2


def _on_signal(handler: Callable[[int, Any], object] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _can_write_logs() -> bool:
    folder = os.path.expanduser(os.getenv('ROS_LOG_DIR')
                                or os.path.join(os.getenv('ROS_HOME') or '~/.ros', 'log'))
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _mended(words: Sequence[str], folder: Path) -> list[str]:
    """Without two natural ways of typing that rcl would refuse. Its files go in `folder`."""
    mended: list[str] = []
    for word in words:
        if mended[-1:] in (['-p'], ['--param']):
            if match := _LIST_OF_NUMBERS.fullmatch(word):
                with contextlib.suppress(ValueError):
                    word = f'{match[1]}{[float(number) for number in match[2].split(",")]}'
            elif match := _NUMBERED_NAME.fullmatch(word):
                path = folder / f'{len(mended)}.yaml'
                path.write_text(f'/**:\n  ros__parameters:\n    {match[1]}: {match[2]}\n')
                mended[-1], word = '--params-file', str(path)
        mended.append(word)
    return mended


def _init_ros(words: Sequence[str]) -> None:
    import rclpy
    from rclpy.utilities import remove_ros_args
    with tempfile.TemporaryDirectory() as folder:
        words = _mended(words, Path(folder))
        if not _can_write_logs():
            print("ROS's log folder cannot be written, so there is no log file; set ROS_LOG_DIR "
                  'to keep one.', file=sys.stderr)
            words = [*words, '--ros-args', '--disable-external-lib-logs']
        try:
            rclpy.init(args=words, signal_handler_options=rclpy.SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(
                f'ROS could not start: {str(error).split(", at ")[0]}. Give parameters as '
                '--ros-args -p NAME:=VALUE. In a file, they go under "/**:" and '
                '"ros__parameters:", and all numbers of a list need a decimal point.') from None
        if others := remove_ros_args(words)[1:]:
            raise InputError(f'"{others[0]}" is not understood; write --ros-args -p NAME:=VALUE.')
