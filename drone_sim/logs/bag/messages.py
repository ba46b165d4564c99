"""The messages of one vehicle in a rosbag2."""

import contextlib
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from drone_sim.errors import InputError, import_extra, start_of, suggest, warn

SUFFIXES = ('.mcap', '.db3')
_ODOMETRY = 'nav_msgs/msg/Odometry'

Message = Any  # rosbags makes their classes as it runs
_Raw = tuple[str, str, int, bytes]  # the topic, its type, the time of recording in ns, the data


def is_bag(path: Path) -> bool:
    return os.path.isdir(path) or (os.path.exists(path) and (
        path.suffix.lower() in SUFFIXES or path.name == 'metadata.yaml'))


def is_bag_folder(path: Path) -> bool:
    return os.path.exists(path / 'metadata.yaml')


def stamp_seconds(message: Message) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def read_messages(
    path: Path, namespace: str | None, topics: dict[str, str],
) -> dict[str, list[tuple[float, Message]]]:
    """By topic, each with the time at which it was recorded.

    `topics` gives the type that each must have, if only one will do.
    """
    types = import_extra('rosbags.typesys', 'fit')
    store, messages = types.get_typestore(types.Stores.ROS2_JAZZY), defaultdict(list)
    bag = path.parent if path.name == 'metadata.yaml' else path
    try:
        read = _of_cut_files if any(map(_is_cut, _files(bag))) else _of_whole_bag
        for topic, kind, arrival, data in read(bag, namespace, topics):
            messages[posixpath.basename(topic)].append(
                (float(arrival), _deserialized(store, data, kind)))
    except InputError:
        raise
    except Exception:  # A damaged bag fails in many ways.
        if not _files(bag):
            raise InputError(f'{bag}: the bag has no .mcap or .db3 file; copy all of its '
                             'folder.') from None
        raise InputError(f'{path}: this is no rosbag2 that can be read. If its recording was cut '
                         'short, run ros2 bag reindex on its folder; or else copy it '
                         'again.') from None
    return messages


def _files(bag: Path) -> list[Path]:
    if not bag.is_dir():
        return [bag]
    return sorted(path for path in bag.iterdir() if {*path.suffixes} & {*SUFFIXES})


def _is_cut(file: Path) -> bool:
    """A whole MCAP file ends as it begins. One whose recorder was killed doesn't."""
    magic = import_extra('mcap.writer', 'fit').MCAP0_MAGIC
    if start_of(file)[:len(magic)] != magic:
        return False
    with file.open('rb') as stream:
        stream.seek(-len(magic), 2)
        return bool(stream.read() != magic)


def _of_whole_bag(bag: Path, namespace: str | None, topics: dict[str, str]) -> list[_Raw]:
    with import_extra('rosbags.rosbag2', 'fit').Reader(bag) as reader:
        odometry = [connection.topic for connection in reader.connections
                    if connection.msgcount and connection.msgtype == _ODOMETRY]
        chosen = _namespace(bag, odometry, namespace)
        wanted = [connection for connection in reader.connections
                  if _is_wanted(connection.topic, connection.msgtype, chosen, topics)]
        return [(connection.topic, connection.msgtype, arrival - reader.start_time, data)
                for connection, arrival, data in (reader.messages(wanted) if wanted else ())]


def _of_cut_files(bag: Path, namespace: str | None, topics: dict[str, str]) -> list[_Raw]:
    """They have no index, so they are read from their start."""
    names = {'odom', *map(posixpath.basename, topics)}
    found = [raw for file in _files(bag) for raw in _until_damaged(file)
             if posixpath.basename(raw[0]) in names]
    if not found:
        raise InputError(f'{bag}: its recording was cut short before any odometry was written; '
                         'copy it again, or record anew.')
    chosen = _namespace(bag, [topic for topic, kind, *_ in found if kind == _ODOMETRY], namespace)
    warn(f'{bag}: its recording was cut short, and is read as far as it goes.')
    return sorted((raw for raw in found if _is_wanted(raw[0], raw[1], chosen, topics)),
                  key=lambda raw: raw[2])


def _until_damaged(file: Path) -> Iterator[_Raw]:
    reader = import_extra('mcap.reader', 'fit').NonSeekingReader
    # The error at the cut depends on what it falls in.
    with file.open('rb') as stream, contextlib.suppress(Exception):
        for schema, channel, message in reader(stream, True).iter_messages(log_time_order=False):
            yield channel.topic, schema.name, message.log_time, message.data


def _is_wanted(topic: str, kind: str, namespace: str, topics: dict[str, str]) -> bool:
    return any(topic == posixpath.join(namespace, name) and wanted in ('', kind)
               for name, wanted in topics.items())


def _deserialized(store: Any, data: bytes, kind: str) -> Message:
    """rclpy's serialize_message leaves spare bytes at the end, which deserialize_cdr refuses."""
    definition = store.get_msgdef(kind)
    read = definition.deserialize_cdr_le if data[1] else definition.deserialize_cdr_be
    return read(data[4:], 0, definition.cls, store)[0]


def _namespace(path: Path, topics: list[str], asked: str | None) -> str:
    found = sorted({posixpath.dirname(topic) for topic in topics if topic.endswith('/odom')})
    if not found:
        raise InputError(f'{path}: there is no odometry on a topic named odom; record that.')
    if asked is None and len(found) > 1:
        raise InputError(f'{path}: it holds several vehicles; add --namespace with one of '
                         f'{", ".join(found)}.')
    if (chosen := found[0] if asked is None else f'/{asked.strip("/")}') not in found:
        raise InputError(f'{path}: there is no odom in {chosen}. {suggest(chosen, found)}')
    return chosen
