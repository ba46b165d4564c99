"""A rosbag2: an MCAP file, and a metadata.yaml that keeps up with it."""

from pathlib import Path
from typing import Any

import yaml

from drone_sim.logs.bag.mcap_file import McapFile

_FILE = 'bag.mcap'
_VERSION = 8  # the last that ROS 2 Humble reads


class BagFolder:
    """Its messages' times begin at 0, and never go back."""

    def __init__(self, path: Path, typestore: Any) -> None:
        path.mkdir()
        self._path, self._typestore, self._latest_ns = path, typestore, 0
        self._file = McapFile(path / _FILE, typestore)
        self._hashes: dict[str, str] = {}

    def add(self, topic: str, stamp_ns: int, message: Any, is_latched: bool) -> None:
        type_name, self._latest_ns = message.__msgtype__, stamp_ns
        if type_name not in self._hashes:
            self._hashes[type_name] = self._typestore.hash_rihs01(type_name)
        self._file.add(topic, type_name, stamp_ns,
                       bytes(self._typestore.serialize_cdr(message, type_name)), is_latched)

    def flush_if_due(self) -> None:
        if self._file.flush_if_due():
            self._write_metadata()

    def close(self) -> None:
        if self._file.is_open:
            self._file.close({'rosbag2': {'serialized_metadata': yaml.safe_dump(self._summary())}})
            self._write_metadata()

    def _write_metadata(self) -> None:
        draft = self._path.with_name(f'.{self._path.name}.metadata')
        try:
            draft.write_text(yaml.safe_dump({'rosbag2_bagfile_information': self._summary()}))
            draft.replace(self._path / 'metadata.yaml')
        finally:
            draft.unlink(missing_ok=True)

    def _summary(self) -> dict[str, object]:
        channels = self._file.channels

        def extent() -> dict[str, object]:
            return {'starting_time': {'nanoseconds_since_epoch': 0},
                    'duration': {'nanoseconds': self._latest_ns},
                    'message_count': sum(channel.count for channel in channels.values())}

        topics = [{'message_count': channel.count, 'topic_metadata': {
            'name': topic, 'type': channel.type_name, 'serialization_format': 'cdr',
            'offered_qos_profiles': channel.qos,
            'type_description_hash': self._hashes[channel.type_name]}}
            for topic, channel in channels.items()]
        return {'version': _VERSION, 'storage_identifier': 'mcap', 'ros_distro': 'jazzy',
                'compression_format': '', 'compression_mode': '', 'custom_data': None,
                'relative_file_paths': [_FILE], 'files': [{'path': _FILE, **extent()}],
                'topics_with_message_count': topics, **extent()}
