"""What the simulator's node and the controller's have in common."""

from rclpy.exceptions import NameValidationException
from rclpy.node import Node

from drone_sim.errors import InputError, show_warnings
from drone_sim.ros.configuration.parameters import Parameters
from drone_sim.ros.transport.conversion import Complaints
from drone_sim.ros.transport.inbox import Inbox


class BaseNode(Node):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        try:
            # Unknown names have to reach Parameters, which can say what was meant.
            super().__init__(name, allow_undeclared_parameters=True,
                             automatically_declare_parameters_from_overrides=True)
        except NameValidationException as error:
            raise InputError(str(error)) from None
        show_warnings(lambda text: self.get_logger().warning(text))
        self.parameters, self.inbox = Parameters(self), Inbox(self)
        self.complaints = Complaints(self)
