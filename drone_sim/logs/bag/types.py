"""ROS's message types without ROS, from the library rosbags."""

from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.physics.sensors.messages import Message

_ZEROS = {'string': '', 'bool': False, 'float32': 0.0, 'float64': 0.0}  # or else the int
_NUMPY_NAMES = {'byte': 'uint8', 'char': 'uint8'}


def full_name(type_name: str) -> str:
    """From sensor_msgs/Imu to sensor_msgs/msg/Imu."""
    words = type_name.split('/')
    return f'{words[0]}/msg/{words[-1]}'


class MessageTypes:
    def __init__(self, is_humble: bool = False) -> None:
        import_extra('mcap', 'bag')  # before anything is started for nothing
        self._nodes = import_extra('rosbags.interfaces', 'bag').Nodetype
        self._typesys = typesys = import_extra('rosbags.typesys', 'bag')
        self.store = typesys.get_typestore(
            typesys.Stores.ROS2_HUMBLE if is_humble else typesys.Stores.ROS2_JAZZY)

    def declare(self, message: Message) -> None:
        """Learn a sensor's type, unless it is one of ROS's own."""
        name = full_name(message.type_name)
        if name in self.store.types:
            return
        if not message.definition:
            raise InputError(f'{message.type_name} is not one of the types that come with ROS; '
                             "give the text of its .msg file as the Message's definition.")
        try:
            self.store.register(self._typesys.get_types_from_msg(message.definition, name))
            self.store.generate_msgdef(name, ros_version=2)  # It finds an unknown type within.
        except self._typesys.TypesysError:
            raise InputError(f'The definition of {message.type_name} cannot be read; give the '
                             "text of a .msg file that uses only ROS's own types.") from None

    def new(self, type_name: str) -> Any:
        """An empty message. rosbags has no defaults."""
        name = full_name(type_name)
        fields = {field: self._empty(*kind) for field, kind in self.store.fielddefs[name][1]}
        if name == 'geometry_msgs/msg/Quaternion':
            fields['w'] = 1.0
        return self.store.types[name](**fields)

    def new_item(self, message: Any, field: str) -> Any:
        """An empty item for one of a message's lists."""
        _, (item, _) = dict(self.store.fielddefs[message.__msgtype__][1])[field]
        return self._empty(*item)

    def _empty(self, node: int, detail: Any) -> Any:
        if node == self._nodes.NAME:
            return self.new(detail)
        if node == self._nodes.BASE:
            return _ZEROS.get(detail[0], 0)
        (item_node, item), bound = detail
        length = bound if node == self._nodes.ARRAY else 0
        if item_node == self._nodes.BASE and item[0] != 'string':
            return np.zeros(length, _NUMPY_NAMES.get(item[0], item[0]))
        return [self._empty(item_node, item) for _ in range(length)]
